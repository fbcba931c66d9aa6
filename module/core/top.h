/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A top table keeps the heaviest items of each group in fixed memory. The drops
 * source has one of flows and one of stacks, and there a group is a drop row. A
 * group is only a number to this code, and an item is only bytes.
 *
 * A probe counts its sample in a per-CPU table. The collector hands each drained
 * row to the source, which works out the group and calls ndm_top_merge(). Flows,
 * which come in a per-CPU log, are written into the merged table by their source.
 *
 * Items are added until the table is full. Then a quarter of them go: those
 * that rank lowest within their own group. So the group with the most items
 * pays first, and a flood in one group cannot push out the items of another.
 *
 * A group ends when what it describes is gone, such as a deleted device. The
 * items of such groups go before any others, oldest first. Only the newest few
 * are spared that, since they may say why a pod has just died.
 */
#ifndef NDM_TOP_H
#define NDM_TOP_H

#include <linux/math64.h>

#include "core/counter.h"
#include "core/cpu_table.h"
#include "core/table.h"

/**
 * struct ndm_weights - the samples of one item
 * @estimate: the number of events that they stand for
 * @samples: how many they are
 * @last: the jiffy of the latest
 */
struct ndm_weights {
	u64 estimate;
	u64 samples;
	u64 last;
};

/*
 * Return the estimate without one average sample. A single sample proves
 * nothing, whatever its weight: in a flood from spoofed sources, each source is
 * sampled once and seems to stand for thousands of packets.
 */
static inline u64 ndm_proven(u64 estimate, u64 samples)
{
	return estimate - div64_u64(estimate, samples);
}

/* Add one sample, in a probe. */
static __always_inline void ndm_weights_add(struct ndm_weights *weights, u64 weight)
{
	weights->estimate += weight;
	weights->samples++;
	weights->last = jiffies;
}

/* Add the weights of a drained row to those of a merged one. */
static inline void ndm_weights_merge(struct ndm_weights *to, const struct ndm_weights *more)
{
	to->estimate += more->estimate;
	to->samples += more->samples;
	to->last = max(to->last, ndm_widen_jiffy(more->last));
}

/**
 * struct ndm_top_row - the start of each row of the merged table
 * @weights: the item's samples
 * @rank: its position within its group; only used while making room
 * @whole: the exact count of its group; the source sets it to show the row
 * @group: its group. The row's key starts here, and goes on with the item.
 */
struct ndm_top_row {
	struct ndm_weights weights;
	union {
		u64 rank;
		u64 whole;
	};
	u64 group;
};

/**
 * struct ndm_top - a top table
 * @cpu_table: each of its rows is a key, then a struct ndm_weights, and then
 *	whatever the source wants. A source with a per-CPU log leaves this out.
 * @table: from NDM_TOP_TABLE(). The source calls ndm_table_init() on it.
 * @total: counts all samples
 * @lost: counts the samples that found no room, or whose row was given up
 * @is_orphan: optional; says whether the group of a row no longer exists
 * @has_ended: optional; says whether the group of a row has ended
 * @aged: goes with @has_ended, and counts in place of @lost for such rows
 */
struct ndm_top {
	struct ndm_cpu_table cpu_table;
	struct ndm_table table;
	struct ndm_counter *total;
	struct ndm_counter *lost;
	bool (*is_orphan)(const void *row);
	bool (*has_ended)(const void *row);
	struct ndm_counter *aged;
};

/*
 * @type starts with a struct ndm_top_row, and its key ends with the member
 * named item. The key must have no padding. Members after item are not in it.
 */
#define NDM_TOP_TABLE(type) {						\
	.row_size = sizeof(type),					\
	.key_offset = offsetof(struct ndm_top_row, group),		\
	.key_size = offsetofend(type, item) -				\
		    offsetof(struct ndm_top_row, group),		\
}

void *ndm_top_record(struct ndm_top *top, const void *key, u64 weight,
		     enum ndm_priority priority);

/*
 * Count a sample in the @weights of a per-CPU row that the caller has found
 * itself, or as lost if @weights is NULL. Interrupts must be off.
 */
static __always_inline void ndm_top_count(struct ndm_top *top,
					  struct ndm_weights *weights, u64 weight)
{
	ndm_count(top->total, 1);
	if (likely(weights))
		ndm_weights_add(weights, weight);
	else
		ndm_count(top->lost, 1);
}

/* These need the collector's lock. */
void *ndm_top_merge(struct ndm_top *top, const struct ndm_top_row *new,
		    const struct ndm_weights *weights);
void ndm_top_make_room(struct ndm_top *top, const struct ndm_top_row *new);
void ndm_top_sort(struct ndm_top *top, cmp_func_t compare);

#endif
