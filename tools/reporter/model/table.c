// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <stdlib.h>
#include <sys/param.h>

#include "model/table.h"
#include "output/text.h"

#define LIST_MAX_BYTES	600

static const char *keep_text(struct table *table, const char *text)
{
	return arena_strndup(table->arena, text, strlen(text));
}

static size_t hint_slot(const char *name, size_t len)
{
	return len ? (name[0] * 9U + name[len - 1] * 5U + name[len / 2] + len) % TABLE_HINTS : 0;
}

struct table *table_new(struct arena *arena, const char *name,
			const char *columns)
{
	struct table *table = arena_alloc(arena, sizeof(*table));
	const char *rest = columns, *column;
	size_t count = 0;
	uint8_t *hint;

	while (next_word(&rest))
		count++;
	table->arena = arena;
	table->name = keep_text(table, name);
	table->schema = *name ? schema_find(name) : NULL;
	table->columns = arena_alloc(arena, count * sizeof(*table->columns));
	table->types = arena_alloc(arena, count * sizeof(*table->types));
	while ((column = next_word(&columns))) {
		table->types[table->nr_columns] = schema_column(table->schema, column);
		table->columns[table->nr_columns++] = keep_text(table, column);
		hint = &table->hints[hint_slot(column, strlen(column))];
		*hint = *hint ?: MIN(table->nr_columns, UINT8_MAX);
	}
	return table;
}

static bool is_column(const char *column, const char *name, size_t len)
{
	size_t i = 0;

	while (i < len && column[i] == name[i])
		i++;
	return i == len && !column[i];
}

static int search_columns(const struct table *table, const char *name, size_t len)
{
	for (size_t i = 0; i < table->nr_columns; i++)
		if (*table->columns[i] == *name && is_column(table->columns[i], name, len))
			return i;
	return -1;
}

/* Every cell is found by name, and some tables have forty columns. */
static int find_column(const struct table *table, const char *name, size_t len)
{
	size_t hint = table->hints[hint_slot(name, len)];

	if (!hint)
		return -1;
	if (is_column(table->columns[hint - 1], name, len))
		return hint - 1;
	return search_columns(table, name, len);
}

int table_column(const struct table *table, const char *column)
{
	return find_column(table, column, strlen(column));
}

bool table_has_events(const struct table *table)
{
	return table->schema && table->schema->origin == ORIGIN_MODULE &&
	       table_column(table, "NETNS") >= 0 && table_column(table, "AGE_MS") >= 0;
}

struct row *table_row(const struct table *table, size_t i)
{
	return i < table->nr_rows ? table->rows[i] : NULL;
}

struct row *table_add(struct table *table)
{
	struct row *row, **rows;

	if (table->nr_rows == table->capacity) {
		table->capacity = 2 * table->capacity ?: 8;
		rows = arena_alloc(table->arena, table->capacity * sizeof(row));
		for (size_t i = 0; i < table->nr_rows; i++)
			rows[i] = table->rows[i];
		table->rows = rows;
	}
	row = arena_alloc(table->arena,
			  sizeof(*row) + table->nr_columns * sizeof(char *));
	row->table = table;
	for (size_t i = 0; i < table->nr_columns; i++)
		row->cells[i] = "-";
	table->rows[table->nr_rows++] = row;
	return row;
}

struct row *table_add_copy(struct table *table, const struct row *from)
{
	struct row *row = table_add(table);

	for (size_t i = 0; i < table->nr_columns; i++)
		row->cells[i] = keep_text(table, cell(from, table->columns[i]));
	return row;
}

const char *cell(const struct row *row, const char *column)
{
	int i = row ? table_column(row->table, column) : -1;

	return i < 0 ? "-" : row->cells[i];
}

uint64_t cell_u64(const struct row *row, const char *column)
{
	uint64_t value = 0;

	parse_u64(cell(row, column), &value);
	return value;
}

bool cell_is(const struct row *row, const char *column, const char *value)
{
	return streq(cell(row, column), value);
}

bool is_known(const char *text)
{
	return (*text != '-' && *text != '*') || text[1];
}

/* A file from another release may lack the column: then nothing is set. */
void row_set(struct row *row, const char *column, const char *text)
{
	int i = table_column(row->table, column);

	if (i >= 0)
		row->cells[i] = keep_text(row->table, text);
}

void row_set_raw(struct row *row, const char *column, const char *raw)
{
	row_set(row, column, text_escape(raw));
}

void row_set_u64(struct row *row, const char *column, uint64_t value)
{
	char digits[21] = "", *first = digits + sizeof(digits) - 1;

	do {
		*--first = '0' + value % 10;
	} while (value /= 10);
	row_set(row, column, first);
}

const char *row_key(const struct row *row, const char *columns)
{
	static size_t size;
	static char *key;
	size_t used = 0;

	while (*columns) {
		size_t len = strcspn(columns, " ");
		int i = row ? find_column(row->table, columns, len) : -1;
		const char *text = i < 0 ? "-" : row->cells[i];

		if (used + strlen(text) + 1 > size) {
			size = 2 * (used + strlen(text) + 1);
			key = xresize(key, size, 1);
		}
		used = stpcpy(key + used, text) - key;
		key[used++] = ' ';
		columns += len + strspn(columns + len, " ");
	}
	if (!used)
		return "";
	key[used - 1] = '\0';
	return key;
}

void table_index(const struct table *table, const char *columns,
		 struct map *index)
{
	for_each_row(row, table) {
		void **slot = map_slot(index, row_key(row, columns));

		if (!*slot)
			*slot = row;
	}
}

struct row *table_find(const struct table *table, const char *column,
		       const char *value)
{
	for_each_row(row, table)
		if (cell_is(row, column, value))
			return row;
	return NULL;
}

const char *table_value(const struct table *table, const char *key)
{
	return cell(table_find(table, "KEY", key), "VALUE");
}

uint64_t table_sum(const struct table *table, const char *column)
{
	uint64_t sum = 0;

	for_each_row(row, table)
		sum = add_u64(sum, cell_u64(row, column));
	return sum;
}

const char *table_list(struct table *table, const char *column)
{
	const char *list = "none";

	table_sort(table, column);
	for (size_t i = 0; i < table->nr_rows; i++) {
		const char *name = cell(table->rows[i], column);

		if (strlen(list) > LIST_MAX_BYTES)
			return strf("%s and %zu more", list, table->nr_rows - i);
		list = i ? strf("%s, %s", list, name) : name;
	}
	return list;
}

void table_keep(struct table *table,
		bool (*keep)(const struct row *row, const void *context),
		const void *context)
{
	size_t kept = 0;

	for_each_row(row, table)
		if (keep(row, context))
			table->rows[kept++] = row;
	table->nr_rows = kept;
}

struct bound_rows {
	const char *column;
	struct map wanted;
};

static bool is_bound_to_wanted(const struct row *row, const void *context)
{
	const struct bound_rows *bound = context;

	return map_get(&bound->wanted, cell(row, bound->column));
}

void table_keep_bound(struct table *table,
		      bool (*wanted)(const struct row *row, const void *context),
		      const void *context)
{
	struct bound_rows bound = {};

	for (size_t i = 0; i < table->nr_columns; i++)
		if (column_has(table->types[i], COLUMN_BINDS_ROWS))
			bound.column = table->columns[i];
	if (!bound.column) {
		table_keep(table, wanted, context);
		return;
	}
	for_each_row(row, table)
		if (wanted(row, context))
			*map_slot(&bound.wanted, cell(row, bound.column)) = row;
	table_keep(table, is_bound_to_wanted, &bound);
	map_free(&bound.wanted);
}

struct sort_order {
	struct {
		int column, sign;
	} keys[TABLE_MAX_COLUMNS];
	size_t nr_keys;
};

struct sort_item {
	struct row *row;
	size_t place;
	uint64_t first;	/* the first key as a number, or 0; a quick test */
};

static size_t digits_of(const char *text)
{
	size_t len = 0;

	while (text[len] >= '0' && text[len] <= '9')
		len++;
	return text[len] ? 0 : len;
}

/* Text sorts before numbers, and a longer number is a greater one. */
static int compare_cells(const char *a, const char *b)
{
	size_t a_digits = digits_of(a), b_digits = digits_of(b);

	if (a_digits != b_digits)
		return a_digits < b_digits ? -1 : 1;
	return strcmp(a, b);
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct sort_item *a = left, *b = right;
	const struct sort_order *order = context;

	if (a->first && b->first && a->first != b->first)
		return (a->first < b->first ? -1 : 1) * order->keys[0].sign;
	for (size_t i = 0; i < order->nr_keys; i++) {
		int column = order->keys[i].column;
		int result = compare_cells(a->row->cells[column],
					   b->row->cells[column]);

		if (result)
			return result * order->keys[i].sign;
	}
	return (a->place > b->place) - (a->place < b->place);
}

void table_sort(struct table *table, const char *columns)
{
	struct sort_item *items = xalloc(table->nr_rows, sizeof(*items));
	struct sort_order order = {};
	const char *name;

	while ((name = next_word(&columns))) {
		int column = table_column(table, name + (*name == '-'));

		if (column < 0)
			continue;
		assert(order.nr_keys < ARRAY_SIZE(order.keys));
		order.keys[order.nr_keys].column = column;
		order.keys[order.nr_keys++].sign = *name == '-' ? -1 : 1;
	}
	for (size_t i = 0; i < table->nr_rows; i++) {
		const char *first = table->rows[i]->cells[order.keys[0].column];

		items[i] = (struct sort_item){ table->rows[i], i };
		if (order.nr_keys && *first != '0')
			parse_u64(first, &items[i].first);
	}
	qsort_r(items, table->nr_rows, sizeof(*items), compare_rows, &order);
	for (size_t i = 0; i < table->nr_rows; i++)
		table->rows[i] = items[i].row;
	free(items);
}

static void merge_cell(struct row *sum, const struct row *row, size_t i)
{
	const struct column *type = sum->table->types[i];
	const char *column = sum->table->columns[i];
	uint64_t a = 0, b = 0;
	bool known = parse_u64(cell(sum, column), &a);

	known &= parse_u64(cell(row, column), &b);
	if (column_has(type, COLUMN_GREATEST)) {
		if (b > a)
			row_set_u64(sum, column, b);
	} else if (!known) {
		row_set(sum, column, "-");
	} else if (column_has(type, COLUMN_LEAST)) {
		row_set_u64(sum, column, a < b ? a : b);
	} else {
		row_set_u64(sum, column, add_u64(a, b));
	}
}

struct table *table_group(const struct table *table, const char *keys,
			  const char *sums)
{
	struct table *groups = table_new(&scratch, table->name,
					 strf("%s %s", keys, sums));
	size_t nr_keys = table_new(&scratch, "", keys)->nr_columns;
	struct map index = {};

	for_each_row(row, table) {
		void **slot = map_slot(&index, row_key(row, keys));

		if (!*slot) {
			*slot = table_add_copy(groups, row);
			continue;
		}
		for (size_t i = nr_keys; i < groups->nr_columns; i++)
			merge_cell(*slot, row, i);
	}
	map_free(&index);
	return groups;
}

struct table *table_group_by_key(const struct table *table)
{
	return table_group(table, schema_columns(table->schema, COLUMN_KEY),
			   schema_columns(table->schema, COLUMN_GROWS));
}
