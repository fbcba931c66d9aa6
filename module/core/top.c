// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>

#include "core/top.h"

#define SCAN_PART_BITS 6

/**
 * ndm_top_record() - count a sample in this CPU's table
 * @top: the table
 * @key: the key of a per-CPU row
 * @weight: the number of events that the sample stands for
 * @priority: how much of the per-CPU table a new row may use
 *
 * Context: interrupts off, until the caller is done with the row. Not NMI.
 * Return: the per-CPU row, or NULL if the sample was counted as lost.
 */
void *ndm_top_record(struct ndm_top *top, const void *key, u64 weight,
		     enum ndm_priority priority)
{
	u64 *row = ndm_cpu_table_get(&top->cpu_table, key, priority);

	ndm_top_count(top, row ? (void *)(row + top->cpu_table.key_words) : NULL,
		      weight);
	return row;
}

static u64 proven(const struct ndm_weights *weights)
{
	return ndm_proven(weights->estimate, weights->samples);
}

static int newest_first(const struct ndm_top_row *a, const struct ndm_top_row *b)
{
	return ndm_compare(b->weights.last, a->weights.last);
}

static int by_group_then_weight(const void *left, const void *right)
{
	const struct ndm_top_row *a = left, *b = right;

	return ndm_compare(a->group, b->group) ?:
	       ndm_compare(proven(&b->weights), proven(&a->weights)) ?:
	       newest_first(a, b);
}

static int by_rank(const void *left, const void *right)
{
	const struct ndm_top_row *a = left, *b = right;

	return ndm_compare(a->rank, b->rank) ?: newest_first(a, b);
}

static bool has_ended(const struct ndm_top *top, const struct ndm_top_row *row)
{
	return top->has_ended && top->has_ended(row);
}

static void count_given_up(struct ndm_top *top, const struct ndm_top_row *row)
{
	ndm_count(has_ended(top, row) ? top->aged : top->lost,
		  row->weights.samples);
}

static void remove_orphans(struct ndm_top *top)
{
	const struct ndm_top_row *row;

	if (!top->is_orphan)
		return;
	ndm_table_for_each(row, &top->table)
		if (top->is_orphan(row))
			count_given_up(top, row);
	ndm_table_remove_if(&top->table, top->is_orphan);
}

/* Keep the @keep rows with the lowest ranks, and of equal ranks the newest. */
static void keep_best(struct ndm_top *top, u32 keep)
{
	struct ndm_table *table = &top->table;
	u32 i;

	if (table->used <= keep)
		return;
	ndm_table_sort(table, by_rank);
	for (i = keep; i < table->used; i++)
		count_given_up(top, ndm_table_row(table, i));
	ndm_table_truncate(table, keep);
}

/* This many items of groups that have ended need not go first. */
static u32 spared(const struct ndm_top *top)
{
	return top->table.capacity / 16;
}

static void remove_ended(struct ndm_top *top, u32 keep)
{
	struct ndm_top_row *row;
	u32 live = 0;

	ndm_table_for_each(row, &top->table) {
		row->rank = has_ended(top, row);
		live += !row->rank;
	}
	keep_best(top, max(keep, live + spared(top)));
}

static void remove_lightest(struct ndm_top *top, u32 keep)
{
	struct ndm_top_row *row, *before = NULL;

	ndm_table_sort(&top->table, by_group_then_weight);
	ndm_table_for_each(row, &top->table) {
		row->rank = before && before->group == row->group ?
			    before->rank + 1 : 0;
		before = row;
	}
	keep_best(top, keep);
}

static bool is_orphan(const struct ndm_top *top, const struct ndm_top_row *row)
{
	return top->is_orphan && top->is_orphan(row);
}

/**
 * struct scan - the unproven rows of one group, of which the oldest must go
 * @group: the group
 * @first: those before this jiffy go
 * @last: those after this one stay
 * @rows: how many are from @first to @last
 * @excess: how many of these go
 */
struct scan {
	u64 group;
	u64 first;
	u64 last;
	u32 rows;
	u32 excess;
};

static bool is_of_scan(const struct ndm_top_row *row, const struct scan *scan)
{
	return row->group == scan->group && row->weights.samples == 1;
}

/* Fill @scan in. Return whether all the rows that must go are of it. */
static bool survey(const struct ndm_top *top, struct scan *scan, u32 keep)
{
	const struct ndm_top_row *row;
	u32 others = 0, ended = 0;

	ndm_table_for_each(row, &top->table) {
		if (is_of_scan(row, scan)) {
			scan->first = min(scan->first, row->weights.last);
			scan->last = max(scan->last, row->weights.last);
			scan->rows++;
		} else if (row->group != scan->group) {
			ended += has_ended(top, row);
			if (++others > keep / 2 || ended > spared(top) || is_orphan(top, row))
				return false;
			cond_resched();
		}
	}
	return scan->rows >= scan->excess;
}

/* Cut the scan's time into parts, and leave it with the one in which the excess ends. */
static void narrow(const struct ndm_top *top, struct scan *scan)
{
	u32 shift = max(fls64(scan->last - scan->first) - SCAN_PART_BITS, 0);
	u32 rows[1 << SCAN_PART_BITS] = {}, part;
	const u64 first = scan->first, span = scan->last - first;
	const struct ndm_top_row *row;

	ndm_table_for_each(row, &top->table)
		if (is_of_scan(row, scan) && row->weights.last - first <= span)
			rows[(row->weights.last - first) >> shift]++;
	for (part = 0; rows[part] < scan->excess; part++)
		scan->excess -= rows[part];

	scan->rows = rows[part];
	scan->first += (u64)part << shift;
	scan->last = min(scan->last, scan->first + BIT_ULL(shift) - 1);
	cond_resched();
}

static bool must_go(const struct ndm_top_row *row, struct scan *scan)
{
	if (!is_of_scan(row, scan) || row->weights.last > scan->last)
		return false;
	if (row->weights.last < scan->first)
		return true;
	/* The rows come from the end, and of those in doubt the last were added last. */
	return scan->rows-- <= scan->excess;
}

/* The last row takes the place of one that goes, so that most rows stay where they are. */
static void remove_excess(struct ndm_table *table, struct scan *scan)
{
	u32 used = table->used, i = used;
	void *row;

	while (i--) {
		row = ndm_table_row(table, i);
		if (must_go(row, scan) && i != --used)
			memcpy(row, ndm_table_row(table, used), table->row_size);
		ndm_table_yield(i);
	}
	ndm_table_truncate(table, used);
}

/*
 * A scan, or a flood from spoofed sources, fills the table with single samples of
 * one group, over and over. The oldest of those are what remove_lightest() would
 * pick, and can be found without sorting. Return false if this is no such case.
 */
static bool remove_oldest_of_scan(struct ndm_top *top, const struct ndm_top_row *new,
				  u32 keep)
{
	u32 excess = top->table.used - keep;
	struct scan scan = { .group = new->group, .first = U64_MAX, .excess = excess };

	if (is_orphan(top, new) || has_ended(top, new) || !survey(top, &scan, keep))
		return false;

	/* It is not worth another pass to tell which of a few rows are the older. */
	while (scan.first < scan.last && scan.rows > excess / 8)
		narrow(top, &scan);
	remove_excess(&top->table, &scan);
	ndm_count(top->lost, excess);
	return true;
}

/* Free a quarter of the full table, for the sake of @new. That may be in it. */
void ndm_top_make_room(struct ndm_top *top, const struct ndm_top_row *new)
{
	u32 keep = top->table.capacity / 4 * 3;

	if (remove_oldest_of_scan(top, new, keep))
		return;
	remove_orphans(top);
	remove_ended(top, keep);
	if (top->table.used > keep)
		remove_lightest(top, keep);
}

/**
 * ndm_top_merge() - add the samples of a drained row to the merged table
 * @top: the table, whose other rows may move
 * @new: a row of which only the key, from its group to its item, is set
 * @weights: the samples
 *
 * Return: the merged row, never NULL. If it is new, all that follows its key is
 * zero.
 */
void *ndm_top_merge(struct ndm_top *top, const struct ndm_top_row *new,
		    const struct ndm_weights *weights)
{
	struct ndm_top_row *row = ndm_table_get(&top->table, &new->group);

	if (!row) {
		ndm_top_make_room(top, new);
		row = ndm_table_get(&top->table, &new->group);
	}
	ndm_weights_merge(&row->weights, weights);
	return row;
}

/* Prepare the table to be shown: remove its orphans, and sort the rest. */
void ndm_top_sort(struct ndm_top *top, cmp_func_t compare)
{
	remove_orphans(top);
	ndm_table_sort(&top->table, compare);
}
