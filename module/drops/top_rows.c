// SPDX-License-Identifier: GPL-2.0
#include "core/text.h"
#include "drops/classes.h"
#include "drops/reasons.h"
#include "drops/top_rows.h"

/* Return whether the drop row was folded. A new one may have its key by now. */
bool ndm_drop_top_is_orphan(const void *data)
{
	const struct ndm_drop_top_row *row = data;
	const struct ndm_drop_row *owner;

	owner = ndm_table_find(&ndm_rows.table, &row->owner);
	return !owner || owner->id != row->top.group;
}

/**
 * ndm_drop_top_merge() - add drained samples to the items of their drop row
 * @top: the flows or the stacks
 * @new: a row of which only the item is set
 * @drop: the drop of which they are samples
 * @weights: the samples
 *
 * Return: the merged row.
 */
void *ndm_drop_top_merge(struct ndm_top *top, struct ndm_drop_top_row *new,
			 const struct ndm_drop_key *drop,
			 const struct ndm_weights *weights)
{
	const struct ndm_drop_row *owner = ndm_row_for(drop);

	new->top.group = owner->id;
	new->owner = owner->key;
	return ndm_top_merge(top, &new->top, weights);
}

static int by_estimate_noise_last(const void *left, const void *right)
{
	const struct ndm_drop_top_row *a = left, *b = right;

	return (a->owner.class == NDM_NOISE) - (b->owner.class == NDM_NOISE) ?:
	       ndm_compare(b->top.weights.estimate, a->top.weights.estimate) ?:
	       ndm_compare(a->top.group, b->top.group);
}

/* Put the table in the order of its file. */
void ndm_drop_top_sort(struct ndm_top *top)
{
	ndm_top_sort(top, by_estimate_noise_last);
}

/* Write the cells of NDM_DROP_TOP_COLUMNS. */
void ndm_cells_drop_top(struct ndm_text *text,
			const struct ndm_drop_top_row *row)
{
	ndm_cell_u64(text, row->top.group);
	ndm_cell_u64(text, row->top.weights.estimate);
	ndm_cell_u64(text, row->top.weights.samples);
	ndm_cell_age(text, row->top.weights.last);
	ndm_cell(text, "%s", ndm_class_name(row->owner.class));
	ndm_cell_reason(text, row->owner.reason);
}
