// SPDX-License-Identifier: GPL-2.0
#include <linux/bug.h>
#include <linux/jhash.h>
#include <linux/overflow.h>
#include <linux/string.h>

#include "core/tally.h"

/*
 * Each heavier row of its group makes a row count 64 times less. So a flood's
 * many rows do not push out the only row of another group.
 */
#define RANK_SHIFT	6

/* An entry of any type, for the stack. */
union any_entry {
	struct ndm_entry entry;
	u8 bytes[sizeof(struct ndm_entry) + NDM_MAX_ROW_WORDS * sizeof(u64)];
};

/* Set up an empty tally, with as many rows as fit in the caller's @memory. */
void ndm_tally_init(struct ndm_tally *tally, void *memory, size_t size)
{
	struct ndm_table *table = &tally->table;

	table->row_size = sizeof(struct ndm_entry) + tally->type->size;
	table->key_offset = offsetof(struct ndm_entry, step);
	table->key_size = sizeof(u8) + tally->type->key_size;
	ndm_table_init_in(table, memory, size);
	tally->folded = 0;
	tally->worst.weight = 0;
}

void ndm_tally_clear(struct ndm_tally *tally)
{
	if (tally->table.used)
		ndm_table_truncate(&tally->table, 0);
	tally->worst.weight = 0;
}

static bool has_more_than(const struct ndm_row_type *type, const void *row, size_t size)
{
	return memchr_inv(row + size, 0, type->key_size - size);
}

static void appraise(const struct ndm_row_type *type, struct ndm_entry *entry)
{
	entry->weight = ndm_row_events(type, entry->row);
	entry->group = jhash(entry->row, type->group_size, entry->step);
	if (type->only_heaviest || has_more_than(type, entry->row, type->group_size))
		entry->grade = type->appraise(entry->row, &entry->weight);
	else if (has_more_than(type, entry->row, type->kind_size))
		entry->grade = NDM_GRADE_GROUP;
	else
		entry->grade = NDM_GRADE_KIND;
}

/* A row that is left out loses its events, and so is not put back. */
static void fold(struct ndm_tally *tally, struct ndm_entry *entry)
{
	const struct ndm_row_type *type = tally->type;
	size_t kept = entry->grade > NDM_GRADE_GROUP ? type->group_size : type->kind_size;
	void *row = entry->row;

	if (entry->grade > NDM_GRADE_GROUP)
		tally->folded += ndm_row_events(type, row);
	if (type->only_heaviest)
		memset(row, 0, type->size);
	else
		memset(row + kept, 0, type->key_size - kept);
}

/* A sum that gets to U64_MAX stays there. */
static void add_row(const struct ndm_row_type *type, u64 *to, const u64 *more)
{
	u32 first = type->key_size / sizeof(u64), i;

	if (!ndm_row_events(type, to)) {
		memcpy(to, more, type->size);
		return;
	}
	for (i = first; i < first + type->sums; i++)
		if (check_add_overflow(to[i], more[i], &to[i]))
			to[i] = U64_MAX;
	if (type->merge_rest)
		type->merge_rest(to, more);
}

/* Return false if @new needs a row, and the table is full. */
static bool put(struct ndm_tally *tally, const struct ndm_entry *new)
{
	struct ndm_entry *entry;

	if (!ndm_row_events(tally->type, new->row))
		return true;
	entry = ndm_table_get(&tally->table, &new->step);
	if (entry)
		add_row(tally->type, entry->row, new->row);
	return entry;
}

/*
 * Add up the entries whose keys have become equal. This works in place, because
 * none is put back further on than it was.
 */
static void combine(struct ndm_tally *tally)
{
	struct ndm_table *table = &tally->table;
	u32 used = table->used, i;
	union any_entry copy;

	ndm_tally_clear(tally);
	for (i = 0; i < used; i++) {
		memcpy(&copy, ndm_table_row(table, i), table->row_size);
		put(tally, &copy.entry);
	}
}

static int by_worth(const void *left, const void *right)
{
	const struct ndm_entry *a = left, *b = right;

	return ndm_compare(a->grade, b->grade) ?: ndm_compare(b->weight, a->weight) ?:
	       ndm_compare(a->rank, b->rank);
}

static int by_group_then_worth(const void *left, const void *right)
{
	const struct ndm_entry *a = left, *b = right;

	return ndm_compare(a->group, b->group) ?: by_worth(a, b);
}

/* Put the rows that are worth most first. */
void ndm_tally_rank(struct ndm_tally *tally)
{
	struct ndm_entry *entry, *before = NULL;

	ndm_table_for_each(entry, &tally->table) {
		appraise(tally->type, entry);
		entry->rank = 0;
	}
	ndm_table_sort(&tally->table, by_group_then_worth);
	ndm_table_for_each(entry, &tally->table) {
		if (before && before->group == entry->group && before->grade == entry->grade)
			entry->rank = before->rank + 1;
		entry->weight >>= min(entry->rank * RANK_SHIFT, 63);
		before = entry;
	}
	ndm_table_sort(&tally->table, by_worth);
}

/* Fold the worse half. That frees nothing if all are of different groups. */
static void make_room(struct ndm_tally *tally)
{
	struct ndm_table *table = &tally->table;
	struct ndm_entry *entry;
	struct ndm_worth worst;
	bool folded;
	u32 i;

	do {
		ndm_tally_rank(tally);
		entry = ndm_table_row(table, table->used - 1);
		appraise(tally->type, entry);
		worst = (struct ndm_worth){ entry->weight, entry->group, entry->grade };

		folded = false;
		for (i = table->capacity / 2; i < table->used; i++) {
			entry = ndm_table_row(table, i);
			folded |= entry->grade != NDM_GRADE_KIND;
			fold(tally, entry);
		}
		combine(tally);
	} while (folded && table->used > table->capacity / 4 * 3);
	tally->worst = worst;
}

/*
 * A scan, or a node of many pods, brings new rows without end that would be the
 * next to fold. Return whether @new is one, so that it causes no sorting.
 */
static bool is_hopeless(const struct ndm_tally *tally, struct ndm_entry *new)
{
	const struct ndm_worth *worst = &tally->worst;

	if (!ndm_tally_lacks_room(tally))
		return false;
	appraise(tally->type, new);
	if (ndm_tally_is_crowded(tally) && new->grade == NDM_GRADE_TRIVIAL)
		return true;
	return new->grade > NDM_GRADE_GROUP && new->group == worst->group &&
	       new->grade >= worst->grade && new->weight <= worst->weight;
}

/* Add @row to the rows of @step. Other rows may move, or be folded. */
void ndm_tally_add(struct ndm_tally *tally, unsigned int step, const void *row)
{
	union any_entry new;

	new.entry.step = step;
	memcpy(new.bytes + sizeof(new.entry), row, tally->type->size);

	if (is_hopeless(tally, &new.entry) && !ndm_table_find(&tally->table, &new.entry.step))
		fold(tally, &new.entry);
	if (put(tally, &new.entry))
		return;
	make_room(tally);
	WARN_ON_ONCE(!put(tally, &new.entry));
}

/* Go through ranked entries with this. @details starts as 0. */
static bool is_over(const struct ndm_entry *entry, const struct ndm_quota *quota,
		    u32 *details)
{
	return entry->grade > NDM_GRADE_GROUP && ++*details > quota->rows[entry->grade];
}

/* Return whether @quota would fold no row of @step. The tally must be ranked. */
bool ndm_tally_is_within(const struct ndm_tally *tally, unsigned int step,
			 const struct ndm_quota *quota)
{
	const struct ndm_entry *entry;
	u32 details = 0;

	ndm_table_for_each(entry, &tally->table)
		if (entry->step == step && is_over(entry, quota, &details))
			return false;
	return true;
}

/* Fold what is over @quota in a tally of one step, and leave it ranked. */
void ndm_tally_trim(struct ndm_tally *tally, const struct ndm_quota *quota)
{
	struct ndm_entry *entry;
	u32 details = 0;

	ndm_tally_rank(tally);
	ndm_table_for_each(entry, &tally->table)
		if (is_over(entry, quota, &details))
			fold(tally, entry);
	combine(tally);
	ndm_tally_rank(tally);
}
