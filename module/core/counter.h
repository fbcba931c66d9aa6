/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Per-CPU counters for the status file. Most of them count what could not be
 * recorded, or the total of which that is a share. A component defines its own
 * counters, and lists them in its struct ndm_component.
 */
#ifndef NDM_COUNTER_H
#define NDM_COUNTER_H

#include <linux/percpu.h>

struct ndm_text;

/**
 * struct ndm_counter - a counter; define it __read_mostly if probes use it
 * @lost: optional. The status file shows the counter as "lost_" and this name.
 * @total: goes with @lost, and is shown as "total_" and the same name
 * @aged: optional, in place of @lost. The counter is shown as "aged_" and this
 *	name: detail that was given up because what it described is gone.
 * @survives_reset: what it counts is still missing after a reset
 * @cpus: each CPU's count
 * @at_reset: the sum of @cpus at the last reset
 */
struct ndm_counter {
	const char *lost;
	const struct ndm_counter *total;
	const char *aged;
	bool survives_reset;
	u64 __percpu *cpus;
	u64 at_reset;
};

/* The initializer of a counter of what was lost out of @of_total. */
#define NDM_LOST(name, of_total) { .lost = name, .total = of_total }

/* The same for what has aged. Its total is that of the lost counter @name. */
#define NDM_AGED(name) { .aged = name }

/* A list of pointers to counters, for struct ndm_component. */
#define NDM_COUNTERS(...) ((struct ndm_counter *const []){ __VA_ARGS__, NULL })

/* This may be called in any context. */
static inline void ndm_count(const struct ndm_counter *counter, u64 amount)
{
	this_cpu_add(*counter->cpus, amount);
}

u64 ndm_counter_read(const struct ndm_counter *counter);

/* Each takes a list from NDM_COUNTERS(), or NULL. */
int ndm_counters_init(struct ndm_counter *const *list);
void ndm_counters_destroy(struct ndm_counter *const *list);
void ndm_counters_reset(struct ndm_counter *const *list);
void ndm_counters_status(struct ndm_counter *const *list, struct ndm_text *text);

#endif
