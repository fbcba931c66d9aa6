/* SPDX-License-Identifier: GPL-2.0 */
/* The heaviest items of each drop row: its flows, or its stacks. */
#ifndef NDM_DROPS_HEAVY_H
#define NDM_DROPS_HEAVY_H

#include "core/counter.h"
#include "core/cpu_table.h"
#include "drops/count.h"
#include "drops/rows.h"

struct ndm_weights {
	u64 estimate;
	u64 samples;
	u64 last;
};

/**
 * struct ndm_heavy_row - what each item starts with; the item itself follows
 * @owner: the key of its drop row
 * @weights: its samples
 * @rank: its place among the items of that row, during a pruning
 * @id: that row's id. With the item, it is the key.
 */
struct ndm_heavy_row {
	struct ndm_row_key owner;
	struct ndm_weights weights;
	u64 rank;
	u64 id;
};

struct ndm_heavy {
	struct ndm_cpu_table cpu_table;
	struct ndm_table table;
	struct ndm_counter *total;
	struct ndm_counter *lost;
};

/* For a type with the members head, a struct ndm_heavy_row, and item. */
#define NDM_HEAVY_TABLE(type) {						\
	.row_size = sizeof(type),					\
	.key_offset = offsetof(type, head.id),				\
	.key_size = sizeof(u64) + sizeof_field(type, item),		\
}

void ndm_heavy_record(struct ndm_heavy *heavy, const void *key, u64 weight,
		      bool busy);
void ndm_heavy_merge(struct ndm_heavy *heavy, struct ndm_heavy_row *new,
		     const struct ndm_drop_key *drop,
		     const struct ndm_weights *weights);
void ndm_heavy_sort(struct ndm_heavy *heavy);

#define NDM_HEAVY_COLUMNS "ID ESTIMATE SAMPLES AGE_MS CLASS REASON"
void ndm_cells_heavy(struct ndm_text *text, const struct ndm_heavy_row *row);

#endif
