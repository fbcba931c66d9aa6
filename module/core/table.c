// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/random.h>
#include <linux/sched.h>
#include <linux/string.h>

#include "core/alloc.h"
#include "core/table.h"

static size_t rows_size(const struct ndm_table *table)
{
	return table->capacity * table->row_size;
}

static size_t index_size(const struct ndm_table *table)
{
	return 2 * table->capacity * sizeof(*table->index);
}

static void *key_of(const struct ndm_table *table, u32 number)
{
	return ndm_table_row(table, number) + table->key_offset;
}

static u32 first_slot(const struct ndm_table *table, const void *key)
{
	if (table->hash)
		return ndm_table_first_slot(table, table->hash(key));
	return ndm_table_first_slot(table, hsiphash(key, table->key_size, &table->index_secret));
}

/* Return the slot that holds @key, or else the free one where it belongs. */
static u32 *slot_for(const struct ndm_table *table, const void *key)
{
	u32 at = first_slot(table, key);

	while (table->index[at] &&
	       memcmp(key_of(table, table->index[at] - 1), key,
		      table->key_size))
		at = ndm_table_next_slot(table, at);
	return &table->index[at];
}

static void choose_secrets(struct ndm_table *table)
{
	get_random_bytes(&table->index_secret, sizeof(table->index_secret));
	get_random_bytes(&table->secret, sizeof(table->secret));
}

int ndm_table_init(struct ndm_table *table, u32 capacity)
{
	table->capacity = capacity;
	table->used = 0;
	table->rows = ndm_alloc(rows_size(table) + index_size(table));
	if (!table->rows)
		return -ENOMEM;
	table->index = table->rows + rows_size(table);
	choose_secrets(table);
	return 0;
}

void ndm_table_destroy(struct ndm_table *table)
{
	ndm_free(table->rows, rows_size(table) + index_size(table));
}

void *ndm_table_find(const struct ndm_table *table, const void *key)
{
	u32 slot = *slot_for(table, key);

	return slot ? ndm_table_row(table, slot - 1) : NULL;
}

/**
 * ndm_table_get() - find a row, or add it with all but its key zeroed
 * @table: the table
 * @key: the row's key
 *
 * Return: the row, which stays in place until rows are removed or sorted, or
 * NULL if the table is full.
 */
void *ndm_table_get(struct ndm_table *table, const void *key)
{
	u32 *slot = slot_for(table, key);

	if (!*slot) {
		if (table->used == table->capacity)
			return NULL;
		memset(ndm_table_end(table), 0, table->row_size);
		memcpy(key_of(table, table->used), key, table->key_size);
		*slot = ++table->used;
	}
	return ndm_table_row(table, *slot - 1);
}

static void clear_index(struct ndm_table *table)
{
	size_t size = index_size(table), at;

	for (at = 0; at < size; at += PAGE_SIZE) {
		memset((void *)table->index + at, 0,
		       min_t(size_t, size - at, PAGE_SIZE));
		cond_resched();
	}
}

/* Set a table up in the caller's @memory, with as many rows as fit. */
void ndm_table_init_in(struct ndm_table *table, void *memory, size_t size)
{
	table->capacity = size / (table->row_size + 2 * sizeof(*table->index));
	table->used = 0;
	table->rows = memory;
	table->index = memory + rows_size(table);
	choose_secrets(table);
	clear_index(table);
}

/* Keep only the first @rows rows. Their keys all differ, so none is compared. */
void ndm_table_truncate(struct ndm_table *table, u32 rows)
{
	u32 i, at;

	table->used = min(table->used, rows);
	clear_index(table);
	for (i = 0; i < table->used; i++) {
		at = first_slot(table, key_of(table, i));
		while (table->index[at])
			at = ndm_table_next_slot(table, at);
		table->index[at] = i + 1;
		ndm_table_yield(i);
	}
}

/*
 * Remove the rows that @unwanted picks, and keep the order of the others.
 * @unwanted must not search this table, whose index is stale meanwhile.
 */
void ndm_table_remove_if(struct ndm_table *table,
			 bool (*unwanted)(const void *row))
{
	u32 kept = 0;
	void *row;

	ndm_table_for_each(row, table) {
		if (!unwanted(row))
			memmove(ndm_table_row(table, kept++), row,
				table->row_size);
		cond_resched();
	}
	if (kept < table->used)
		ndm_table_truncate(table, kept);
}

struct sorting {
	const struct ndm_table *table;
	cmp_func_t compare;
	u32 *rounds;
};

/* sort() never reschedules, and the largest table has millions of rows. */
static int compare_numbered(const void *a, const void *b, const void *data)
{
	const struct sorting *sorting = data;

	ndm_table_yield(++*sorting->rounds);
	return sorting->compare(ndm_table_row(sorting->table, *(const u32 *)a),
				ndm_table_row(sorting->table, *(const u32 *)b));
}

static void swap_rows(struct ndm_table *table, u32 first, u32 second)
{
	u32 *a = ndm_table_row(table, first), *b = ndm_table_row(table, second);
	size_t i;

	for (i = 0; i < table->row_size / sizeof(u32); i++)
		swap(a[i], b[i]);
}

/* Move each row to its place. @order has, for each place, the row that belongs there. */
static void rearrange(struct ndm_table *table, u32 *order)
{
	u32 start, at, from;

	for (start = 0; start < table->used; start++) {
		/* The row that was at @start is passed along its cycle, to the end. */
		for (at = start; order[at] != start; at = from) {
			from = order[at];
			swap_rows(table, at, from);
			order[at] = at;
			ndm_table_yield(at);
		}
		order[at] = at;
	}
}

/* Rows are large, so their numbers are sorted instead, in the memory of the index. */
void ndm_table_sort(struct ndm_table *table, cmp_func_t compare)
{
	u32 *order = table->index, rounds = 0, i;
	const struct sorting sorting = { table, compare, &rounds };

	for (i = 0; i < table->used; i++)
		order[i] = i;
	sort_r(order, table->used, sizeof(*order), compare_numbered, NULL, &sorting);
	rearrange(table, order);
	ndm_table_truncate(table, table->used);
}
