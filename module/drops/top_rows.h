/* SPDX-License-Identifier: GPL-2.0 */
/* What the tables of flows and of stacks share: each row has a drop row. */
#ifndef NDM_DROPS_TOP_ROWS_H
#define NDM_DROPS_TOP_ROWS_H

#include "core/top.h"
#include "drops/count.h"
#include "drops/rows.h"

/**
 * struct ndm_drop_top_row - the start of a flow's or a stack's merged row
 * @top: its group is the id of the drop row
 * @owner: the key of that drop row
 */
struct ndm_drop_top_row {
	struct ndm_top_row top;
	struct ndm_row_key owner;
};

/* A busy row leaves the last quarter of a per-CPU table or log to the quiet ones. */
static inline enum ndm_priority
ndm_sample_priority(const struct ndm_drop_sample *sample)
{
	return sample->busy ? NDM_PRIORITY_NORMAL : NDM_PRIORITY_RESERVE;
}

/* These need the collector's lock. */
bool ndm_drop_top_is_orphan(const void *row);
bool ndm_drop_top_has_ended(const void *row);
void ndm_drop_top_sort(struct ndm_top *top);

#define NDM_DROP_TOP_COLUMNS "ID ESTIMATE SAMPLES AGE_MS CLASS REASON"
void ndm_cells_drop_top(struct ndm_text *text,
			const struct ndm_drop_top_row *row);

#endif
