// SPDX-License-Identifier: GPL-2.0
#include <linux/ktime.h>
#include <linux/math64.h>

#include "core/alloc.h"
#include "core/collector.h"
#include "core/counter.h"
#include "core/history.h"
#include "core/text.h"

#define TICK_JIFFIES	(10 * HZ)
#define HOUR_NS		(NDM_HOUR * NDM_TICK_NS)
/*
 * The collector comes a little after the end of a step. What a flood has added
 * by then must not take its whole count into the next one.
 */
#define GRACE_NS	NSEC_PER_SEC
/* What is this late goes to the step in which the collector catches up. */
#define LATEST		(NDM_TALLY_STEPS - 1)

unsigned int ndm_history_kib = NDM_HISTORY_KIB_DEFAULT;

static struct ndm_counter records;
static struct ndm_counter undated_records = NDM_LOST("history_times", &records);

static struct ndm_archive archive;
/* The load or the last reset. */
static u64 start_ns;
/* Added to CLOCK_BOOTTIME, this makes steps start when the wall clock's hours do. */
static u64 phase_ns;
/* When the last collection began. All that is drained now happened after it. */
static struct ndm_moment collected;
/* The tick of that moment, which is the first step of every tally. */
static u32 open_tick;

static struct ndm_history *history_at(unsigned int number)
{
	return container_of(archive.shelves[number], struct ndm_history, shelf);
}

static u32 tick_of(u64 boot_ns)
{
	return div64_u64(boot_ns + phase_ns, NDM_TICK_NS);
}

/* The first steps may have begun before the host did. */
static u64 time_of(u32 tick)
{
	return max_t(u64, tick * NDM_TICK_NS, phase_ns) - phase_ns;
}

/* Return the first time past @after_ns that cuts a tick into @parts equal parts. */
u64 ndm_history_next_edge(u64 after_ns, u32 parts)
{
	u64 part_ns = div_u64(NDM_TICK_NS, parts);

	return (div64_u64(after_ns + phase_ns, part_ns) + 1) * part_ns - phase_ns;
}

/*
 * Return by how many steps the jiffy @last follows the open one. Jiffies stand
 * still in a suspend, and a collection follows each at once. So what was counted
 * before a suspend stays there.
 */
static u32 steps_ahead(unsigned long last)
{
	u64 ns;

	if (time_before_eq(last, collected.jiffy))
		return 0;
	ns = collected.boot_ns + jiffies64_to_nsecs(last - collected.jiffy);
	if (ns < time_of(open_tick + 1) + GRACE_NS)
		return 0;
	return min_t(u32, tick_of(ns) - open_tick, LATEST);
}

/**
 * ndm_history_add() - note what the collector has just taken from a CPU
 * @history: the history
 * @row: one of its rows
 * @last: the jiffy of the latest event in @row, or the present one if unknown
 */
void ndm_history_add(struct ndm_history *history, const void *row, unsigned long last)
{
	u32 ahead;

	if (!archive.size)
		return;
	ahead = steps_ahead(last);
	ndm_count(&records, 1);
	/* If the collector is late, or this row is, some events may be of earlier steps. */
	if (ahead || time_before(last + TICK_JIFFIES, collected.jiffy))
		ndm_count(&undated_records, 1);
	history->events += ndm_row_events(&history->type, row);
	ndm_tally_add(&history->shelf.tally, ahead, row);
}

/* Return a number that changes when a step ends. */
u32 ndm_history_open_step(void)
{
	return open_tick;
}

/* A CPU's row could not be looked at, so its events will be noted late. */
void ndm_history_count_undated(void)
{
	ndm_count(&records, 1);
	ndm_count(&undated_records, 1);
}

/* All that happened before @began has been added, so earlier steps are over. */
void ndm_history_collected(struct ndm_moment began)
{
	u32 now = tick_of(began.boot_ns), steps[NDM_TALLY_STEPS], i;

	collected = began;
	if (now == open_tick || !archive.size)
		return;

	for (i = 0; i < NDM_TALLY_STEPS; i++)
		steps[i] = open_tick + i;
	steps[LATEST] = max(steps[LATEST], now);
	for (i = 0; i < archive.shelves_used; i++)
		ndm_archive_store(&archive, archive.shelves[i], steps, NDM_TALLY_STEPS);
	open_tick = now;
	ndm_archive_age(&archive, now);
}

/*
 * Visit the archived rows, and then those of the step in progress. @visit may add
 * to any history, as the latter are visited in a copy.
 */
static void walk(struct ndm_history *history, ndm_visit_row_t *visit, void *arg)
{
	struct ndm_tally open = { .type = &history->type };
	const struct ndm_entry *entry;

	if (!archive.size)
		return;
	ndm_tally_init(&open, archive.scratch, NDM_MAX_TALLY_SIZE);
	ndm_table_for_each(entry, &history->shelf.tally.table)
		ndm_tally_add(&open, entry->step, entry->row);
	ndm_tally_rank(&open);

	ndm_archive_walk(&archive, &history->shelf, visit, arg);
	ndm_table_for_each(entry, &open.table)
		visit(open_tick + entry->step, entry->row, arg);
}

struct showing {
	const struct ndm_history *history;
	struct ndm_text *text;
};

static void show_row(u32 step, const void *row, void *arg)
{
	const struct showing *showing = arg;

	ndm_cell_u64(showing->text, time_of(step));
	ndm_cell_u64(showing->text, time_of(ndm_step_end(&archive.steps, step)));
	showing->history->cells(showing->text, row);
	ndm_collector_drain_crowded();
}

/* Write the rows of a file whose header starts with NDM_STEP_COLUMNS. */
void ndm_history_show(struct ndm_history *history, struct ndm_text *text)
{
	struct showing showing = { .history = history, .text = text };

	walk(history, show_row, &showing);
}

/* Return 0, or an error with nothing left behind. */
int ndm_history_attach(struct ndm_history *history)
{
	struct ndm_shelf *shelf = &history->shelf;
	void *memory;

	if (WARN_ON_ONCE(archive.shelves_used == NDM_MAX_SHELVES ||
			 history->tally_size > NDM_MAX_TALLY_SIZE ||
			 history->type.size > NDM_MAX_ROW_WORDS * sizeof(u64)))
		return -EINVAL;

	*shelf = (struct ndm_shelf){
		.tally.type = &history->type,
		.assured = history->assured,
		.number = archive.shelves_used,
	};
	history->events = 0;
	if (archive.size) {
		memory = ndm_alloc(history->tally_size);
		if (!memory)
			return -ENOMEM;
		ndm_tally_init(&shelf->tally, memory, history->tally_size);
	}
	archive.shelves[archive.shelves_used++] = shelf;
	return 0;
}

/* Undo the latest attach. Nothing may be collected or shown after this. */
void ndm_history_detach(struct ndm_history *history)
{
	archive.shelves_used = history->shelf.number;
	ndm_free(history->shelf.tally.table.rows, history->tally_size);
}

/* @wall_ns is what the wall clock is ahead of CLOCK_BOOTTIME. */
static void restart(struct ndm_moment now, s64 wall_ns)
{
	struct ndm_history *history;
	unsigned int i;

	/* A wall clock that was never set can be behind. */
	div64_u64_rem(max_t(s64, wall_ns, 0), HOUR_NS, &phase_ns);
	start_ns = now.boot_ns;
	collected = now;
	open_tick = tick_of(now.boot_ns);
	ndm_archive_clear(&archive, open_tick);

	for (i = 0; i < archive.shelves_used; i++) {
		history = history_at(i);
		ndm_tally_clear(&history->shelf.tally);
		history->shelf.tally.folded = 0;
		history->shelf.expired = 0;
		history->events = 0;
	}
}

static s64 wall_offset_ns(void)
{
	return ktime_mono_to_real(0) - ktime_mono_to_any(0, TK_OFFS_BOOT);
}

static void history_reset(void)
{
	restart(ndm_now(), wall_offset_ns());
}

static void history_status(struct ndm_text *text)
{
	u64 from_ns = max(start_ns, time_of(archive.steps.hours_from));
	u64 now_ns = ktime_get_boottime_ns();
	const struct ndm_history *history;
	unsigned int i;

	ndm_text_add(text, "boottime_ns: %llu\nrealtime_ns: %llu\n", now_ns,
		     now_ns + wall_offset_ns());
	ndm_text_add(text, "history_bytes: %zu\nhistory_used_bytes: %zu\n", archive.size,
		     archive.used);
	ndm_text_add(text, "history_start_ns: %llu\nhistory_from_ns: %llu\n", start_ns,
		     from_ns);
	ndm_text_add(text, "history_minutes_from_ns: %llu\nhistory_seconds_from_ns: %llu\n",
		     max(from_ns, time_of(archive.steps.minutes_from)),
		     max(from_ns, time_of(archive.steps.ticks_from)));
	ndm_text_add(text, "history_phase_ns: %llu\n", phase_ns);

	for (i = 0; i < archive.shelves_used; i++) {
		history = history_at(i);
		ndm_text_add(text, "lost_%s: %llu\ntotal_%s: %llu\n", history->name,
			     history->shelf.tally.folded, history->name, history->events);
	}
}

static int history_init(void)
{
	history_reset();
	return ndm_history_kib ? ndm_archive_init(&archive, ndm_history_kib * SZ_1K) : 0;
}

static void history_exit(void)
{
	ndm_archive_destroy(&archive);
}

struct ndm_component ndm_history_component = {
	.counters = NDM_COUNTERS(&records, &undated_records),
	.init = history_init,
	.exit = history_exit,
	.reset = history_reset,
	.status = history_status,
};
