/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A tally adds up the rows of a step of the history, and always has room. When
 * it is full, it folds the rows that are worth least.
 *
 * A row is its key, then its sums, and then whatever else its source wants. The
 * key goes from the general to the particular:
 *
 *   | kind | rest of the group | detail | sums ... | rest ... |
 *
 * Folding a row zeroes its detail, so that it adds up with the other folded rows
 * of its group. Should there be too many groups, they fold into their kinds.
 *
 * Everything here needs the collector's lock.
 */
#ifndef NDM_TALLY_H
#define NDM_TALLY_H

#include "core/table.h"

#define NDM_MAX_ROW_WORDS	32
/* A tally can hold the rows of this many steps at once, and keeps them apart. */
#define NDM_TALLY_STEPS		6

/* Rows are folded from the last grade to the first. */
enum ndm_grade {
	NDM_GRADE_KIND,		/* folded twice */
	NDM_GRADE_GROUP,	/* folded once */
	NDM_GRADE_MAJOR,	/* what an incident is made of */
	NDM_GRADE_MINOR,	/* what may as well be background */
	NDM_GRADE_TRIVIAL,	/* what a healthy host has all the time */
	NDM_GRADES
};

/**
 * struct ndm_row_type - the rows of one history; NDM_ROW_TYPE() helps
 * @size: bytes in a row, which has no padding left unset
 * @key_size: bytes in its key. Like @size, it is a whole number of u64.
 * @kind_size: bytes of the key that are never given up. There may be only a few
 *	kinds: a tally must have two rows for each, for each of its steps.
 * @group_size: bytes of the key that folding keeps. Only a folded row has
 *	nothing but zeros after them.
 * @sums: how many u64 follow the key. The first counts events, and is never 0.
 * @only_heaviest: a row is left out instead of being folded
 * @merge_rest: optional; merges what follows the sums
 * @appraise: returns the grade of a row, from NDM_GRADE_MAJOR on. It may also
 *	change @weight, which orders the rows of a grade and starts as the first sum.
 */
struct ndm_row_type {
	u16 size;
	u16 key_size;
	u16 kind_size;
	u16 group_size;
	u16 sums;
	bool only_heaviest;
	void (*merge_rest)(void *to, const void *more);
	enum ndm_grade (*appraise)(const void *row, u64 *weight);
};

/*
 * For a row that starts with a member named key. The other arguments name the
 * last member of its kind, of its group and of its sums.
 */
#define NDM_ROW_TYPE(type, kind, group, last_sum)			\
	.size = sizeof(type),						\
	.key_size = sizeof_field(type, key),				\
	.kind_size = offsetofend(type, kind),				\
	.group_size = offsetofend(type, group),				\
	.sums = (offsetofend(type, last_sum) - sizeof_field(type, key)) / sizeof(u64)

/**
 * struct ndm_entry - a row in a tally
 * @weight: from the row's appraisal, and less for each heavier row of its group
 * @group: a hash of its group and @step
 * @rank: how many such rows there are
 * @grade: an enum ndm_grade
 * @step: below NDM_TALLY_STEPS. The table's key starts here.
 * @row: the source's row
 *
 * ndm_tally_rank() sets the first four.
 */
struct ndm_entry {
	u64 weight;
	u32 group;
	u16 rank;
	u8 grade;
	u8 step;
	u64 row[];
};

/* The members of an entry that say what it is worth, before it is ranked. */
struct ndm_worth {
	u64 weight;
	u32 group;
	u8 grade;
};

/**
 * struct ndm_tally - the caller sets @type
 * @type: its rows
 * @table: of struct ndm_entry
 * @folded: the events whose detail it has given up
 * @worst: of the last row when it was last full; until then its weight is 0
 */
struct ndm_tally {
	const struct ndm_row_type *type;
	struct ndm_table table;
	u64 folded;
	struct ndm_worth worst;
};

/* How many rows of detail may come before one of each grade, itself included. */
struct ndm_quota {
	u32 rows[NDM_GRADES];
};

static inline u64 ndm_row_events(const struct ndm_row_type *type, const u64 *row)
{
	return row[type->key_size / sizeof(u64)];
}

/* A tally that was never set up is not crowded. */
static inline bool ndm_tally_is_crowded(const struct ndm_tally *tally)
{
	return tally->table.used >= tally->table.capacity / 4 * 3 && tally->table.used;
}

/* Return whether the tally is crowded, or has been full since it was last emptied. */
static inline bool ndm_tally_lacks_room(const struct ndm_tally *tally)
{
	return ndm_tally_is_crowded(tally) || tally->worst.weight;
}

void ndm_tally_init(struct ndm_tally *tally, void *memory, size_t size);
void ndm_tally_add(struct ndm_tally *tally, unsigned int step, const void *row);
void ndm_tally_rank(struct ndm_tally *tally);
bool ndm_tally_is_within(const struct ndm_tally *tally, unsigned int step,
			 const struct ndm_quota *quota);
void ndm_tally_trim(struct ndm_tally *tally, const struct ndm_quota *quota);
void ndm_tally_clear(struct ndm_tally *tally);

#endif
