// SPDX-License-Identifier: GPL-2.0
/*
 * Changes to a saved file that keep it valid. Random bytes would seldom spell a
 * table that the seeds lack, or a row that joins another table. These changes
 * follow the schemas, so a new table is reached without a seed of its own.
 */
#include <stdlib.h>

#include "cells.h"
#include "model/saved.h"

#define MAX_CELL_BYTES	200

static const struct row *any_row(const struct table *table)
{
	return table->nr_rows ? table->rows[random() % table->nr_rows] : NULL;
}

static struct table *any_table(struct snapshot *snapshot)
{
	const struct schema *chosen = NULL;
	size_t count = 0;

	for_each_schema(schema)
		if (random() % ++count == 0)
			chosen = schema;
	return snapshot_has(snapshot, chosen->name) ?
	       snapshot_table(snapshot, chosen->name) :
	       snapshot_add_schema(snapshot, chosen);
}

static const char *any_value(const struct column *column, const struct row *flow)
{
	static const char *const numbers[] = { "0", "1", "2", "18446744073709551615" };

	if (column && column->type == COLUMN_ADDRESS)
		return cell(flow, random() % 2 ? "SRC" : "DST");
	if (column && column->type == COLUMN_PORT)
		return cell(flow, random() % 2 ? "SPORT" : "DPORT");
	return column_is_numeric(column) ? numbers[random() % ARRAY_SIZE(numbers)] : "-";
}

/* The row takes what it can from one dropped flow, so that it joins that flow. */
static void add_row(struct snapshot *snapshot, struct table *table)
{
	const struct row *flow = any_row(snapshot_table(snapshot, "flows"));
	const struct row *twin = any_row(table);
	struct row *row = table_add(table);

	for (size_t i = 0; i < table->nr_columns; i++) {
		row->cells[i] = cell(flow, table->columns[i]);
		if (!is_known(row->cells[i]))
			row->cells[i] = twin ? twin->cells[i] :
					       any_value(table->types[i], flow);
	}
}

/* libFuzzer's own changes bring in the words that cells were compared with. */
static void change_cell(struct table *table)
{
	struct row *row = (struct row *)any_row(table);
	size_t i = random() % table->nr_columns, len;
	char text[MAX_CELL_BYTES + 1] = "";

	if (column_is_numeric(table->types[i]) && random() % 2) {
		row->cells[i] = any_value(table->types[i], NULL);
		return;
	}
	strncpy(text, row->cells[i], MAX_CELL_BYTES);
	len = LLVMFuzzerMutate((uint8_t *)text, strlen(text), MAX_CELL_BYTES);
	text[len] = '\0';
	row_set_raw(row, table->columns[i], text);
}

/* Returns the length, or 0 if it does not fit. Checksums would bar later changes. */
static size_t write_out(struct snapshot *snapshot, uint8_t *data, size_t max_size)
{
	char *text = save_and_free(snapshot), *at = text;
	size_t len = strlen(text);

	while ((at = strstr(at, "] crc32=")))
		memset(++at, ' ', strlen(" crc32="));
	if (len <= max_size)
		memcpy(data, text, len);
	free(text);
	return len <= max_size ? len : 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size,
			       unsigned int seed)
{
	struct snapshot *snapshot = NULL;
	struct error error;
	size_t len = 0;

	srandom(seed);
	if (random() % 4)
		snapshot = saved_parse((const char *)data, size, &error);
	if (snapshot) {
		struct table *table = any_table(snapshot);

		if (!table->nr_rows || random() % 8 == 0)
			add_row(snapshot, table);
		change_cell(table);
		len = write_out(snapshot, data, max_size);
	}
	arena_free(&scratch);
	return len ?: LLVMFuzzerMutate(data, size, max_size);
}
