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

/* Return whether the device or the module of the drop row is gone. */
bool ndm_drop_top_has_ended(const void *data)
{
	const struct ndm_drop_top_row *row = data;

	return ndm_iface_table_has_ended(&ndm_rows, &row->owner);
}

/*
 * A sample stands for a whole block of drops, of which some may never come. And
 * its drop may have been counted just after the drain that the sample made. So
 * cut both figures down to the count of the drop row. Unlike scaling, that never
 * makes them fall from one read to the next.
 */
static u64 estimate_of(const struct ndm_drop_top_row *row)
{
	return min(row->top.weights.estimate, row->top.whole);
}

static u64 samples_of(const struct ndm_drop_top_row *row)
{
	return min(row->top.weights.samples, row->top.whole);
}

static int by_estimate_noise_last(const void *left, const void *right)
{
	const struct ndm_drop_top_row *a = left, *b = right;

	return (a->owner.class == NDM_NOISE) - (b->owner.class == NDM_NOISE) ?:
	       ndm_compare(estimate_of(b), estimate_of(a)) ?:
	       ndm_compare(a->top.group, b->top.group);
}

/* Put the table in the order of its file. */
void ndm_drop_top_sort(struct ndm_top *top)
{
	const struct ndm_drop_row *owner;
	struct ndm_drop_top_row *row;

	ndm_table_for_each(row, &top->table) {
		owner = ndm_table_find(&ndm_rows.table, &row->owner);
		row->top.whole = owner ? owner->sums.count : 0;
	}
	ndm_top_sort(top, by_estimate_noise_last);
}

/* Write the cells of NDM_DROP_TOP_COLUMNS, after ndm_drop_top_sort(). */
void ndm_cells_drop_top(struct ndm_text *text,
			const struct ndm_drop_top_row *row)
{
	ndm_cell_u64(text, row->top.group);
	ndm_cell_u64(text, estimate_of(row));
	ndm_cell_u64(text, samples_of(row));
	ndm_cell_age(text, row->top.weights.last);
	ndm_cell(text, "%s", ndm_class_name(row->owner.class));
	ndm_cell_reason(text, row->owner.reason);
}
