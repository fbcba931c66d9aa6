/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Everything that a report may read: a set of named tables, which come from
 * the live host, from a saved file, or from the difference of two snapshots.
 *
 * Each debugfs file is the table of that name. Beside them are:
 *   status, parameters	KEY VALUE, from the module
 *   host		KEY VALUE: name, kernel, realtime_ns, monotonic_ns;
 *			of a difference, interval_ns; after a filter, filter
 *			(in words) and left_out (drops that it could not place)
 *   namespaces		NETNS KIND PID NAME, see netns.h
 * and the evidence that gather_evidence() adds.
 */
#ifndef MODEL_SNAPSHOT_H
#define MODEL_SNAPSHOT_H

#include "model/table.h"

struct snapshot {
	struct table *tables;
	struct arena arena;
	struct map names;	/* of namespaces; filled at the first look-up */
	bool is_difference;
};

/* How differences and filters treat a table. Saved files need one for each. */
struct table_spec {
	const char *name;
	const char *keys;	/* columns that identify a row over time */
	const char *counters;	/* columns that only grow, or NULL */
	unsigned int flags;
	const char *fold_keeps;	/* if rows fold into "*", the columns that stay */
};

/* A difference removes the rows whose counters all stood still. */
#define TABLE_DROP_IDLE		0x1
/* --netns leaves it alone; otherwise it applies to a NETNS column. */
#define TABLE_ANY_NETNS		0x2
/* --dev leaves it alone; otherwise it applies to a DEV column. */
#define TABLE_ANY_DEV		0x4

struct snapshot *snapshot_new(void);
struct snapshot *snapshot_copy(const struct snapshot *snapshot);
void snapshot_free(struct snapshot *snapshot);

/* Adds an empty table. Its name is lower-case letters, digits and "_". */
struct table *snapshot_add(struct snapshot *snapshot, const char *name,
			   const char *columns);
bool snapshot_has(const struct snapshot *snapshot, const char *name);
/* Never NULL: a table that is absent has no columns and no rows. */
struct table *snapshot_table(const struct snapshot *snapshot, const char *name);
/* A value of a KEY VALUE table, such as ("status", "epoch"), or "-". */
const char *snapshot_value(const struct snapshot *snapshot, const char *table,
			   const char *key);
uint64_t snapshot_u64(const struct snapshot *snapshot, const char *table,
		      const char *key);
/* Sets or adds such a value, which is a cell already. */
void snapshot_set(struct snapshot *snapshot, const char *table, const char *key,
		  const char *value);
/* The time that the counts cover: a difference's, or since load or reset. */
uint64_t snapshot_span_ns(const struct snapshot *snapshot);
/* "on eth0 in the 5m03s since load or reset", to end a sentence. */
const char *scope_words(const struct snapshot *snapshot);
const struct table_spec *table_spec_of(const char *name);

/*
 * Leaves in @now what happened since @before. A row that is new, or whose
 * counter fell because its object was made again, keeps its whole count.
 */
int snapshot_subtract(struct snapshot *now, const struct snapshot *before,
		      struct error *error);

struct filter {
	const char *dev, *netns;	/* cells, or NULL for any */
	bool live_netns;		/* not an earlier owner of the inode */
};

/* From what the user typed. Fails, listing what exists, if nothing matches. */
int filter_resolve(struct filter *filter, const struct snapshot *snapshot,
		   const char *dev, const char *netns, struct error *error);
void snapshot_filter(struct snapshot *snapshot, const struct filter *filter);

/* Keeps the timeline's chains in which @wanted is true of any event. */
void timeline_keep(struct table *timeline,
		   bool (*wanted)(const struct row *row, const void *context),
		   const void *context);

#endif
