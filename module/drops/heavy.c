// SPDX-License-Identifier: GPL-2.0
/*
 * Items are added until the table is full. Then a quarter of them go: those
 * that rank lowest within their own drop row. So the row with the most items
 * pays first, and a flood cannot take another row's.
 */
#include <linux/math64.h>

#include "core/text.h"
#include "drops/classes.h"
#include "drops/heavy.h"
#include "drops/reasons.h"

/**
 * ndm_heavy_record() - count a sample in this CPU's buffer
 * @heavy: flows or stacks; a buffer's row is its key, then struct ndm_weights
 * @key: the drop's key, then the item
 * @weight: the drops that the sample stands for
 * @busy: its drop row is, so it leaves the buffer's reserve to the others
 *
 * Context: any but NMI.
 */
void ndm_heavy_record(struct ndm_heavy *heavy, const void *key, u64 weight,
		      bool busy)
{
	struct ndm_weights *weights;
	unsigned long flags;
	u64 *row;

	local_irq_save(flags);
	ndm_count(heavy->total, 1);
	row = ndm_cpu_table_get(&heavy->cpu_table, key,
				busy ? NDM_PRIORITY_NORMAL : NDM_PRIORITY_RESERVE);
	if (row) {
		weights = (void *)(row + heavy->cpu_table.key_words);
		weights->estimate += weight;
		weights->samples++;
		weights->last = jiffies;
	} else {
		ndm_count(heavy->lost, 1);
	}
	local_irq_restore(flags);
}

/*
 * One sample proves nothing, whatever its weight: in a flood from spoofed
 * sources, each of them stands for thousands. So leave one out.
 */
static u64 proven(const struct ndm_weights *weights)
{
	return weights->estimate - div64_u64(weights->estimate, weights->samples);
}

static int newest_first(const struct ndm_heavy_row *a,
			const struct ndm_heavy_row *b)
{
	return ndm_compare(b->weights.last, a->weights.last);
}

static int by_row_then_proof(const void *left, const void *right)
{
	const struct ndm_heavy_row *a = left, *b = right;

	return ndm_compare(a->id, b->id) ?:
	       ndm_compare(proven(&b->weights), proven(&a->weights)) ?:
	       newest_first(a, b);
}

static int by_rank(const void *left, const void *right)
{
	const struct ndm_heavy_row *a = left, *b = right;

	return ndm_compare(a->rank, b->rank) ?: newest_first(a, b);
}

static int by_estimate_noise_last(const void *left, const void *right)
{
	const struct ndm_heavy_row *a = left, *b = right;

	return (a->owner.class == NDM_NOISE) - (b->owner.class == NDM_NOISE) ?:
	       ndm_compare(b->weights.estimate, a->weights.estimate) ?:
	       ndm_compare(a->id, b->id);
}

static bool owner_was_folded(const void *data)
{
	const struct ndm_heavy_row *row = data;
	const struct ndm_drop_row *owner;

	owner = ndm_table_find(&ndm_rows.table, &row->owner);
	return !owner || owner->id != row->id;
}

static void remove_orphans(struct ndm_heavy *heavy)
{
	const struct ndm_heavy_row *row;

	ndm_table_for_each(row, &heavy->table)
		if (owner_was_folded(row))
			ndm_count(heavy->lost, row->weights.samples);
	ndm_table_remove_if(&heavy->table, owner_was_folded);
}

static void prune(struct ndm_heavy *heavy)
{
	struct ndm_table *table = &heavy->table;
	struct ndm_heavy_row *row, *before = NULL;
	u32 keep = table->capacity / 4 * 3, i;

	remove_orphans(heavy);
	if (table->used <= keep)
		return;

	ndm_table_sort(table, by_row_then_proof);
	ndm_table_for_each(row, table) {
		row->rank = before && before->id == row->id ?
			    before->rank + 1 : 0;
		before = row;
	}
	ndm_table_sort(table, by_rank);

	for (i = keep; i < table->used; i++) {
		row = ndm_table_row(table, i);
		ndm_count(heavy->lost, row->weights.samples);
	}
	ndm_table_truncate(table, keep);
}

/**
 * ndm_heavy_merge() - add drained samples to the table
 * @heavy: flows or stacks
 * @new: a row of which only the item is set
 * @drop: the drop that the samples are of
 * @weights: the samples
 *
 * Context: under the collector's lock.
 */
void ndm_heavy_merge(struct ndm_heavy *heavy, struct ndm_heavy_row *new,
		     const struct ndm_drop_key *drop,
		     const struct ndm_weights *weights)
{
	const struct ndm_drop_row *owner = ndm_row_for(drop);
	struct ndm_heavy_row *row;

	new->id = owner->id;
	row = ndm_table_get(&heavy->table, &new->id);
	if (!row) {
		prune(heavy);
		row = ndm_table_get(&heavy->table, &new->id);
	}
	row->weights.last = max(row->weights.last, ndm_widen_jiffy(weights->last));
	row->owner = owner->key;
	row->weights.estimate += weights->estimate;
	row->weights.samples += weights->samples;
}

/* Put the table in the order of its file. */
void ndm_heavy_sort(struct ndm_heavy *heavy)
{
	remove_orphans(heavy);
	ndm_table_sort(&heavy->table, by_estimate_noise_last);
}

/* The cells of NDM_HEAVY_COLUMNS. */
void ndm_cells_heavy(struct ndm_text *text, const struct ndm_heavy_row *row)
{
	ndm_cell_u64(text, row->id);
	ndm_cell_u64(text, row->weights.estimate);
	ndm_cell_u64(text, row->weights.samples);
	ndm_cell_age(text, row->weights.last);
	ndm_cell(text, "%s", ndm_class_name(row->owner.class));
	ndm_cell_reason(text, row->owner.reason);
}
