/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Everything that a report may read: a set of named tables, which come from
 * the live host, from a saved file, or from the difference of two snapshots.
 * model/tables/ has the schema of each.
 */
#ifndef MODEL_SNAPSHOT_H
#define MODEL_SNAPSHOT_H

#include "model/filter.h"
#include "model/table.h"

/* A stretch of time on the history's clock, which ends just before @to. */
struct period {
	uint64_t from, to;
};

struct snapshot {
	struct table *tables;
	struct arena arena;
	struct table_index *indexes;	/* built by snapshot_find() */
	struct filter filter;		/* what the user asked for; zeroed for all */
	struct period period;		/* the steps that it was narrowed to, or zeroed */
	const char *period_words;	/* "from 03:10:00 to 03:20:00" */
	bool period_is_cut;		/* the history begins later than was asked for */
	bool is_difference;
};

/* Then the module's counts are a period's, but the host's evidence is not. */
static inline bool is_period(const struct snapshot *snapshot)
{
	return snapshot->period.to;
}

struct snapshot *snapshot_new(void);
struct snapshot *snapshot_copy(const struct snapshot *snapshot);
void snapshot_free(struct snapshot *snapshot);

/* Adds an empty table. Its name is lower-case letters, digits and "_". */
struct table *snapshot_add(struct snapshot *snapshot, const char *name,
			   const char *columns);
/* Adds an empty table with all the columns of its schema. */
struct table *snapshot_add_schema(struct snapshot *snapshot,
				  const struct schema *schema);
bool snapshot_has(const struct snapshot *snapshot, const char *name);
/* Never NULL: a table that is absent has no columns and no rows. */
struct table *snapshot_table(const struct snapshot *snapshot, const char *name);
/*
 * Returns the first row whose row_key() for @columns is @key, or NULL. The
 * index is built at the first call, and again if the table's length changes.
 */
const struct row *snapshot_find(const struct snapshot *snapshot,
				const char *table, const char *columns,
				const char *key);
/* To be called when a table's rows have been replaced. */
void snapshot_forget_indexes(struct snapshot *snapshot);
/* A value of a KEY VALUE table, such as ("status", "epoch"), or "-". */
const char *snapshot_value(const struct snapshot *snapshot, const char *table,
			   const char *key);
uint64_t snapshot_u64(const struct snapshot *snapshot, const char *table,
		      const char *key);
/* Sets or adds such a value, which is a cell already. */
void snapshot_set(struct snapshot *snapshot, const char *table, const char *key,
		  const char *value);
/* The time that the counts cover: a period's, a difference's, or since the load. */
uint64_t snapshot_span_ns(const struct snapshot *snapshot);
/* "on eth0 in the 5m03s since load or reset", to end a sentence. */
const char *scope_words(const struct snapshot *snapshot);

/* Whether a key of status is a count since the load or reset. */
bool status_key_grows(const char *key);
/*
 * Leaves in @now what happened since @before. A row that is new, or whose
 * counter fell because its object was made again, keeps its whole count.
 */
int snapshot_subtract(struct snapshot *now, const struct snapshot *before,
		      struct error *error);

#endif
