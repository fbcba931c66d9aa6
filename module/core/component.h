/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A component is a piece of the module that holds data, such as one table with
 * its counters. The core has a few, and each source brings its own.
 */
#ifndef NDM_COMPONENT_H
#define NDM_COMPONENT_H

#include <linux/list.h>

struct ndm_counter;
struct ndm_cpu_log;
struct ndm_cpu_table;
struct ndm_history;
struct ndm_text;

/**
 * struct ndm_component - the life cycle of one piece of the module
 * @counters: its counters, from NDM_COUNTERS(). They can be used from @init on.
 * @init: set it up. On failure it must leave nothing behind.
 * @exit: undo @init
 * @cpu_table: where its probes count. The table is allocated after @init,
 *	drained after @collect, and cleared before @reset.
 * @cpu_log: may take the place of @cpu_table, in all that is said here
 * @history: the past of @cpu_table, whose merge function feeds it
 * @glance: feeds @history alone, from a row that stays on an isolated CPU. A
 *	table's row is a copy, and the first word after its key must count its
 *	events. A log's row is the one that the probes may be changing.
 * @collect: bring its merged tables up to date with everything but @cpu_table
 * @reset: empty its merged tables; a @collect has just run
 * @status: add its lines to the status file
 * @link: private to the collector
 *
 * Every member is optional, and every function may sleep. All but @init and
 * @exit run under the collector's lock. Components are set up and collected in
 * the order in which they are listed, and exit in reverse.
 */
struct ndm_component {
	struct ndm_counter *const *counters;
	int (*init)(void);
	void (*exit)(void);
	struct ndm_cpu_table *cpu_table;
	struct ndm_cpu_log *cpu_log;
	struct ndm_history *history;
	void (*glance)(const void *row);
	void (*collect)(void);
	void (*reset)(void);
	void (*status)(struct ndm_text *text);
	struct list_head link;
};

int ndm_component_init(struct ndm_component *component,
		       void (*on_crowded)(void));
void ndm_component_exit(struct ndm_component *component);

#endif
