/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A table of text, with columns found by name.
 *
 * Every cell is in the module's escaped form: printable ASCII, never empty,
 * with \xNN for anything else, and spaces in the last column only. "-" is
 * unknown and "*" is several. So a cell is safe to print as it is.
 *
 * Lists of columns are one string, split by spaces: "NETNS DEV".
 */
#ifndef MODEL_TABLE_H
#define MODEL_TABLE_H

#include "model/map.h"
#include "model/schema.h"

#define TABLE_MAX_COLUMNS	128
#define TABLE_HINTS		128

struct table {
	const char *name;
	const struct schema *schema;	/* found by @name, or NULL */
	const char **columns;
	const struct column **types;	/* for each column; NULL if unknown */
	struct row **rows;
	size_t nr_columns, nr_rows, capacity;
	struct arena *arena;	/* holds the table, its rows and its cells */
	struct table *next;	/* in the snapshot */
	/* By a hash of a name: the first column that has that hash, from 1; or 0. */
	uint8_t hints[TABLE_HINTS];
};

struct row {
	struct table *table;
	const char *cells[];
};

/* Declares @it, a row. Rows that are added meanwhile are visited too. */
#define for_each_row(it, table) \
	for (struct row *it, *it##_at = NULL; \
	     (it = table_row(table, (uintptr_t)it##_at)); \
	     it##_at = (struct row *)((uintptr_t)it##_at + 1))

/* NULL past the last row. */
struct row *table_row(const struct table *table, size_t i);

/*
 * Makes a table that lives in @arena, such as &scratch. If a schema has that
 * name, the columns take their types from it. See also snapshot_add().
 */
struct table *table_new(struct arena *arena, const char *name,
			const char *columns);
/* The column's position, or -1. */
int table_column(const struct table *table, const char *column);
/* Whether it is one of the module's that count events by place, and date the latest. */
bool table_has_events(const struct table *table);
/* Appends a row of "-". */
struct row *table_add(struct table *table);
/* Appends a copy of another table's row, matching the columns by name. */
struct row *table_add_copy(struct table *table, const struct row *from);

/* "-" if there is no such column, or @row is NULL. */
const char *cell(const struct row *row, const char *column);
/* 0 unless the cell is a decimal number. */
uint64_t cell_u64(const struct row *row, const char *column);
bool cell_is(const struct row *row, const char *column, const char *value);
/* Neither "-" nor "*". */
bool is_known(const char *text);

/* Each setter copies its text. This one takes text that is already escaped. */
void row_set(struct row *row, const char *column, const char *text);
/* Escapes @raw; NULL and "" give "-". */
void row_set_raw(struct row *row, const char *column, const char *raw);
void row_set_u64(struct row *row, const char *column, uint64_t value);

/* Joins cell() of those columns by spaces. The next call overwrites the result. */
const char *row_key(const struct row *row, const char *columns);
/* Makes @index map each row_key() to its first row. Call map_free() after. */
void table_index(const struct table *table, const char *columns,
		 struct map *index);
/* The first row with that cell, by a linear search, or NULL. */
struct row *table_find(const struct table *table, const char *column,
		       const char *value);
/* In a table of KEY and VALUE: the value, or "-". */
const char *table_value(const struct table *table, const char *key);
uint64_t table_sum(const struct table *table, const char *column);
/* Sorts @table, and gives "a, b, c and 7 more" or "none", for a message. */
const char *table_list(struct table *table, const char *column);

/* Removes the rows for which @keep is false. */
void table_keep(struct table *table,
		bool (*keep)(const struct row *row, const void *context),
		const void *context);
/* Keeps all the rows that COLUMN_BINDS_ROWS ties to a row that is @wanted. */
void table_keep_bound(struct table *table,
		      bool (*wanted)(const struct row *row, const void *context),
		      const void *context);
/* The sort is stable. Numbers sort by value, and "-COUNT" is descending. */
void table_sort(struct table *table, const char *columns);
/*
 * Returns a scratch table with a row for each distinct @keys, in order of
 * appearance. @sums are added up, unless the schema says COLUMN_LEAST or
 * COLUMN_GREATEST. A sum with an unknown part is unknown.
 */
struct table *table_group(const struct table *table, const char *keys,
			  const char *sums);
/* The same, by the schema's key and with the columns that grow. */
struct table *table_group_by_key(const struct table *table);

#endif
