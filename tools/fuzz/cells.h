/* SPDX-License-Identifier: GPL-2.0 */
/* What the reports rely on, whichever parser made a snapshot. */
#ifndef FUZZ_CELLS_H
#define FUZZ_CELLS_H

#include "fuzz.h"
#include "model/saved.h"

static inline void check_cell(const char *text, bool is_last)
{
	assert(*text);
	for (; *text; text++)
		assert((*text > ' ' && *text <= '~') || (*text == ' ' && is_last));
}

static inline void check_cells(const struct snapshot *snapshot)
{
	for (struct table *table = snapshot->tables; table; table = table->next)
		for (size_t i = 0; i < table->nr_columns; i++) {
			check_cell(table->columns[i], false);
			for_each_row(row, table)
				check_cell(row->cells[i],
					   i + 1 == table->nr_columns);
		}
}

/* Returns the saved file's text, which the caller frees. */
static inline char *save_and_free(struct snapshot *snapshot)
{
	size_t len;
	char *text;
	FILE *out = open_memstream(&text, &len);

	saved_print(out, snapshot);
	fclose(out);
	snapshot_free(snapshot);
	return text;
}

#endif
