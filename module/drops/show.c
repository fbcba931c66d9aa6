// SPDX-License-Identifier: GPL-2.0
/* The drops and totals files. */
#include <linux/kernel.h>

#include "core/registry.h"
#include "drops/classes.h"
#include "drops/files.h"
#include "drops/protocols.h"
#include "drops/reasons.h"
#include "drops/rows.h"

static int by_count_noise_last(const void *left, const void *right)
{
	const struct ndm_drop_row *a = left, *b = right;

	return (a->key.class == NDM_NOISE) - (b->key.class == NDM_NOISE) ?:
	       ndm_compare(b->sums.count, a->sums.count) ?:
	       ndm_compare(a->id, b->id);
}

static int by_class_and_reason(const void *left, const void *right)
{
	const struct ndm_drop_row *a = left, *b = right;

	return ndm_compare(a->key.class, b->key.class) ?:
	       ndm_compare(a->key.reason, b->key.reason);
}

static void cells_sums(struct ndm_text *text, const struct ndm_drop_sums *sums)
{
	ndm_cell_u64(text, sums->count);
	ndm_cell_u64(text, sums->packets);
	ndm_cell_u64(text, sums->bytes);
}

static void cell_proto(struct ndm_text *text, u32 proto)
{
	const char *name = ndm_proto_name(proto);

	if (name)
		ndm_cell(text, "%s", name);
	else
		ndm_cell(text, "0x%04x", ntohs((__force __be16)proto));
}

/* Write the cells of NDM_ROW_KEY_COLUMNS. */
void ndm_cells_row_key(struct ndm_text *text, const struct ndm_row_key *key)
{
	ndm_cell(text, "%s", ndm_class_name(key->class));
	ndm_cell_reason(text, key->reason);
	ndm_cells_iface(text, key->iface);
	cell_proto(text, key->proto);
	ndm_cell_location(text, key->location);
	ndm_cell(text, "%s", ndm_symbol_module(key->location.symbol));
}

void ndm_show_drops(struct ndm_text *text)
{
	const struct ndm_drop_row *row;

	ndm_text_header(text, "ID COUNT PACKETS BYTES AGE_MS " NDM_ROW_KEY_COLUMNS);
	ndm_table_sort(&ndm_rows.table, by_count_noise_last);
	ndm_table_for_each(row, &ndm_rows.table) {
		if (!row->sums.count)
			continue;
		ndm_cell_u64(text, row->id);
		cells_sums(text, &row->sums);
		ndm_cell_age(text, row->last);
		ndm_cells_row_key(text, &row->key);
	}
}

/* A fold keeps class and reason, so the rows always add up to the totals. */
void ndm_show_totals(struct ndm_text *text)
{
	const struct ndm_drop_row *row, *end;
	struct ndm_drop_sums sums = {};

	ndm_text_header(text, "CLASS REASON COUNT PACKETS BYTES");
	ndm_table_sort(&ndm_rows.table, by_class_and_reason);
	end = ndm_table_end(&ndm_rows.table);
	ndm_table_for_each(row, &ndm_rows.table) {
		ndm_sums_add(&sums, &row->sums);
		if (!sums.count ||
		    (row + 1 < end && !by_class_and_reason(row, row + 1)))
			continue;
		ndm_cell(text, "%s", ndm_class_name(row->key.class));
		ndm_cell_reason(text, row->key.reason);
		cells_sums(text, &sums);
		sums = (struct ndm_drop_sums){};
	}
}
