/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A history says when the events of one per-CPU table happened. The collector
 * feeds it as it drains that table, so a probe knows nothing of it.
 *
 * A history adds the rows of the step in progress up in a tally (core/tally.h).
 * The collector runs just as a step ends, and then moves them to the archive
 * (core/archive.h). All histories share that, and the steps (core/steps.h).
 *
 * Everything here needs the collector's lock, once the collector has started.
 */
#ifndef NDM_HISTORY_H
#define NDM_HISTORY_H

#include <linux/jiffies.h>
#include <linux/ktime.h>

#include "core/archive.h"
#include "core/component.h"

#define NDM_HISTORY_KIB_MIN	256
#define NDM_HISTORY_KIB_DEFAULT	1240
#define NDM_HISTORY_KIB_MAX	8192

/* The first columns of every history's file. */
#define NDM_STEP_COLUMNS "FROM_NS TO_NS"

/**
 * struct ndm_history - the source sets the first five, and its component names it
 * @name: the status file has "lost_" and "total_" with this name, in events
 * @type: its rows
 * @tally_size: the memory for the step in progress; at most NDM_MAX_TALLY_SIZE
 * @assured: see struct ndm_shelf
 * @cells: writes the cells of a row that follow NDM_STEP_COLUMNS
 * @shelf: its part of the archive
 * @events: all that it was given
 */
struct ndm_history {
	const char *name;
	struct ndm_row_type type;
	size_t tally_size;
	u32 assured;
	void (*cells)(struct ndm_text *text, const void *row);
	struct ndm_shelf shelf;
	u64 events;
};

/* One moment, by the clock that goes on in a suspend and by the probes' clock. */
struct ndm_moment {
	u64 boot_ns;
	unsigned long jiffy;
};

static inline struct ndm_moment ndm_now(void)
{
	return (struct ndm_moment){ .boot_ns = ktime_get_boottime_ns(), .jiffy = jiffies };
}

extern struct ndm_component ndm_history_component;
/* The history parameter: the size of the archive in KiB, or 0 for no history. */
extern unsigned int ndm_history_kib;

/* For sources. */
void ndm_history_add(struct ndm_history *history, const void *row, unsigned long last);
void ndm_history_show(struct ndm_history *history, struct ndm_text *text);
u32 ndm_history_open_step(void);

/* Count @events whose row the source does not add, as the tally is crowded. */
static inline void ndm_history_leave_out(struct ndm_history *history, u64 events)
{
	history->events += events;
	history->shelf.tally.folded += events;
}

/* For the core. */
int ndm_history_attach(struct ndm_history *history);
void ndm_history_detach(struct ndm_history *history);
void ndm_history_collected(struct ndm_moment began);
u64 ndm_history_next_edge(u64 after_ns, u32 parts);
void ndm_history_count_undated(void);

#endif
