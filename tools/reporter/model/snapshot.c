// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "model/snapshot.h"
#include "output/text.h"

struct table_index {
	const struct table *table;
	const char *columns;
	size_t nr_rows;		/* of the table, when @rows was filled */
	struct map rows;
	struct table_index *next;
};

struct snapshot *snapshot_new(void)
{
	return xalloc(1, sizeof(struct snapshot));
}

struct snapshot *snapshot_copy(const struct snapshot *snapshot)
{
	struct snapshot *copy = snapshot_new();

	for (struct table *from = snapshot->tables; from; from = from->next) {
		const char *columns = "";
		struct table *to;

		for (size_t i = 0; i < from->nr_columns; i++)
			columns = strf("%s %s", columns, from->columns[i]);
		to = snapshot_add(copy, from->name, columns);
		for_each_row(row, from)
			table_add_copy(to, row);
	}
	return copy;
}

void snapshot_forget_indexes(struct snapshot *snapshot)
{
	for (struct table_index *index = snapshot->indexes; index; index = index->next)
		map_free(&index->rows);
	snapshot->indexes = NULL;
}

void snapshot_free(struct snapshot *snapshot)
{
	if (!snapshot)
		return;
	snapshot_forget_indexes(snapshot);
	arena_free(&snapshot->arena);
	free(snapshot);
}

struct table *snapshot_add(struct snapshot *snapshot, const char *name,
			   const char *columns)
{
	struct table **last = &snapshot->tables;

	while (*last)
		last = &(*last)->next;
	*last = table_new(&snapshot->arena, name, columns);
	return *last;
}

struct table *snapshot_add_schema(struct snapshot *snapshot,
				  const struct schema *schema)
{
	return snapshot_add(snapshot, schema->name, schema_columns(schema, 0));
}

static struct table *find_table(const struct snapshot *snapshot,
				const char *name)
{
	struct table *table = snapshot->tables;

	while (table && (*table->name != *name || strcmp(table->name, name)))
		table = table->next;
	return table;
}

bool snapshot_has(const struct snapshot *snapshot, const char *name)
{
	return find_table(snapshot, name);
}

struct table *snapshot_table(const struct snapshot *snapshot, const char *name)
{
	static struct table absent = { .name = "", .arena = &scratch };

	return find_table(snapshot, name) ?: &absent;
}

/* Returns NULL if there is no such table. */
static struct table_index *index_of(struct snapshot *snapshot, const char *table,
				    const char *columns)
{
	struct table_index *index;

	for (index = snapshot->indexes; index; index = index->next)
		if (*index->table->name == *table && streq(index->table->name, table) &&
		    streq(index->columns, columns))
			return index;
	if (!snapshot_has(snapshot, table))
		return NULL;
	index = arena_alloc(&snapshot->arena, sizeof(*index));
	index->table = find_table(snapshot, table);
	index->columns = arena_strndup(&snapshot->arena, columns, strlen(columns));
	index->next = snapshot->indexes;
	snapshot->indexes = index;
	return index;
}

const struct row *snapshot_find(const struct snapshot *snapshot,
				const char *table, const char *columns,
				const char *key)
{
	/* An index is only a cache, and leaves the content as it is. */
	struct table_index *index = index_of((struct snapshot *)snapshot, table,
					     columns);

	if (!index)
		return NULL;
	if (index->nr_rows != index->table->nr_rows) {
		/* @key may be the result of row_key(), which indexing reuses. */
		key = strf("%s", key);
		map_free(&index->rows);
		table_index(index->table, columns, &index->rows);
		index->nr_rows = index->table->nr_rows;
	}
	return map_get(&index->rows, key);
}

const char *snapshot_value(const struct snapshot *snapshot, const char *table,
			   const char *key)
{
	return table_value(snapshot_table(snapshot, table), key);
}

uint64_t snapshot_u64(const struct snapshot *snapshot, const char *table,
		      const char *key)
{
	uint64_t value = 0;

	parse_u64(snapshot_value(snapshot, table, key), &value);
	return value;
}

void snapshot_set(struct snapshot *snapshot, const char *table, const char *key,
		  const char *value)
{
	struct table *pairs = find_table(snapshot, table) ?:
			      snapshot_add(snapshot, table, "KEY VALUE");
	struct row *row = table_find(pairs, "KEY", key) ?: table_add(pairs);

	row_set(row, "KEY", key);
	row_set(row, "VALUE", value);
}

uint64_t snapshot_span_ns(const struct snapshot *snapshot)
{
	uint64_t now = snapshot_u64(snapshot, "host", "monotonic_ns");
	uint64_t since = snapshot_u64(snapshot, "status", "since_ns");

	if (is_period(snapshot))
		return snapshot->period.to - snapshot->period.from;
	if (snapshot->is_difference)
		return snapshot_u64(snapshot, "host", "interval_ns");
	return now > since ? now - since : 0;
}

const char *scope_words(const struct snapshot *snapshot)
{
	const char *filter = snapshot_value(snapshot, "host", "filter");
	const char *span = format_ns(snapshot_span_ns(snapshot));

	if (is_period(snapshot))
		span = snapshot->period_words;
	else if (snapshot->is_difference)
		span = strf("in %s", span);
	else
		span = strf("in the %s since load or reset", span);
	return is_known(filter) ? strf("%s %s", filter, span) : span;
}
