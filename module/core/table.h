/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A merged table holds what the collector has gathered from all CPUs. It is a
 * preallocated array of rows with a hash index. It has no lock of its own, as
 * the collector and the readers all hold the collector's. Rows go away in
 * batches, so removing and sorting simply rebuild the index.
 */
#ifndef NDM_TABLE_H
#define NDM_TABLE_H

#include <linux/kernel.h>
#include <linux/sched.h>
#include <linux/siphash.h>

#include "compat/sort.h"

/**
 * struct ndm_table - the caller sets the first four; NDM_TABLE() helps
 * @row_size: bytes in a row, a multiple of four
 * @key_offset: where a row's key starts
 * @key_size: bytes in the key, which has no padding left unset
 * @hash: optional; a keyed hash of a key that is cheaper than hsiphash
 * @capacity: rows allocated
 * @used: rows in use, all at the start of @rows
 * @rows: the array
 * @index: twice @capacity slots, each a row's number plus one, or 0
 * @index_secret: keys the hash of @index, since remote senders choose some keys
 * @secret: for a caller that makes its keys by hashing
 */
struct ndm_table {
	size_t row_size;
	size_t key_offset;
	size_t key_size;
	u32 (*hash)(const void *key);
	u32 capacity;
	u32 used;
	void *rows;
	u32 *index;
	hsiphash_key_t index_secret;
	siphash_key_t secret;
};

/* For a row type with a member named key. */
#define NDM_TABLE(type) {				\
	.row_size = sizeof(type),			\
	.key_offset = offsetof(type, key),		\
	.key_size = sizeof_field(type, key),		\
}

static inline void *ndm_table_row(const struct ndm_table *table, u32 number)
{
	return table->rows + number * table->row_size;
}

static inline void *ndm_table_end(const struct ndm_table *table)
{
	return ndm_table_row(table, table->used);
}

/* Call this in each round of a loop over rows. Most rounds cost less than a yield. */
static __always_inline void ndm_table_yield(u32 round)
{
	if (unlikely(!(round % 32)))
		cond_resched();
}

/* The body may add rows, which are visited too. */
#define ndm_table_for_each(row, table)					\
	for ((row) = (table)->rows; (void *)(row) < ndm_table_end(table); \
	     (row) = (void *)(row) + (table)->row_size)

/* A search of the index starts at this slot, and ends at a free one. */
static __always_inline u32 ndm_table_first_slot(const struct ndm_table *table, u32 hash)
{
	return reciprocal_scale(hash, 2 * table->capacity);
}

static __always_inline u32 ndm_table_next_slot(const struct ndm_table *table, u32 at)
{
	return at + 1 < 2 * table->capacity ? at + 1 : 0;
}

int ndm_table_init(struct ndm_table *table, u32 capacity);
void ndm_table_init_in(struct ndm_table *table, void *memory, size_t size);
void ndm_table_destroy(struct ndm_table *table);
void *ndm_table_find(const struct ndm_table *table, const void *key);
void *ndm_table_get(struct ndm_table *table, const void *key);
void ndm_table_remove_if(struct ndm_table *table,
			 bool (*unwanted)(const void *row));
void ndm_table_truncate(struct ndm_table *table, u32 rows);
void ndm_table_sort(struct ndm_table *table, cmp_func_t compare);

/**
 * ndm_table_commit() - add a row that was written in place, unless its key has one
 * @table: a table that is not full
 * @new: the row at ndm_table_end()
 * @hash: what the table's own function gives for its key
 * @have_same_key: compares two rows, and is inlined
 *
 * Return: the older row with that key, or NULL if @new was added.
 */
static __always_inline void *ndm_table_commit(struct ndm_table *table, const void *new, u32 hash,
					      bool (*have_same_key)(const void *a, const void *b))
{
	u32 at = ndm_table_first_slot(table, hash);
	void *row;

	for (; table->index[at]; at = ndm_table_next_slot(table, at)) {
		row = ndm_table_row(table, table->index[at] - 1);
		if (have_same_key(row, new))
			return row;
	}
	table->index[at] = ++table->used;
	return NULL;
}

/* Return -1, 0 or 1, as a comparison function for sorting does. */
static inline int ndm_compare(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

#endif
