/* SPDX-License-Identifier: GPL-2.0 */
/* What is being diagnosed, and the indexed snapshot that its facts come from. */
#ifndef WHY_SUSPECT_H
#define WHY_SUSPECT_H

#include "model/index.h"
#include "model/snapshot.h"

/* A fault that has been quiet this long is probably not today's incident. */
#define STALE_MS	(15 * 60 * 1000)

/**
 * struct evidence - a snapshot, and what has been worked out from it
 * @snapshot: the only source of facts
 * @knowledge: the causes and reasons to apply
 * @cache: the indexes built so far, and what remembered() holds
 * @nr_faults: findings of loss or policy that earlier causes have given
 */
struct evidence {
	const struct snapshot *snapshot;
	const struct knowledge *knowledge;
	struct evidence_cache *cache;
	uint64_t nr_faults;
};

/**
 * struct suspect - one flow's share of a drop row, or an object with counters
 * @evidence: where its facts come from
 * @row: the drop row, or the row that an "each" line examines
 * @flow: the flow within a drop row, or NULL
 * @netns: the inode of its namespace if that is alive, and otherwise "-"
 * @count: how many events it stands for
 * @explained: an earlier "each" of the cause has a finding in its namespace, or
 *	its finding follows from another
 * @listing: the relation that a "for" line is going through, or NULL
 * @listed: the row of @listing that the line has reached
 */
struct suspect {
	const struct evidence *evidence;
	const struct row *row, *flow;
	const char *netns;
	uint64_t count;
	bool explained;
	const struct relation *listing;
	const struct row *listed;
};

/**
 * struct index - how to find rows without searching a table for each suspect
 * @table: the table to index
 * @key: its columns whose cells, joined by spaces, are the key
 * @build: instead of those two, fills @map from keys to lists of rows
 *
 * A topic declares its own as static constants. Each is built at first use.
 */
struct index {
	const char *table, *key;
	void (*build)(const struct snapshot *snapshot, struct map *map);
};

void evidence_open(struct evidence *evidence, const struct snapshot *snapshot,
		   const struct knowledge *knowledge);
void evidence_close(struct evidence *evidence);

/* The rows whose key is the formatted text, in the table's order. */
__printf(3, 4) const struct row_list *look_up(const struct suspect *suspect,
					      const struct index *index,
					      const char *format, ...);

static inline const struct row *first_row(const struct row_list *list)
{
	return list ? list->row : NULL;
}

/*
 * A place to keep a result for the rest of the report, under the formatted
 * key. It holds NULL at first. Facts are asked for many times, so one that is
 * costly keeps its answer here.
 */
__printf(2, 3) const void **remembered(const struct suspect *suspect,
				       const char *format, ...);

struct suspect suspect_of(const struct evidence *evidence,
			  const struct row *row);
/* Whether the suspect's row is from that table. */
bool suspect_is(const struct suspect *suspect, const char *table);

/* Whether its row is one of the module's exact counts of drops. */
static inline bool suspect_is_drop(const struct suspect *suspect)
{
	return suspect_is(suspect, "drops") || suspect_is(suspect, "bypass");
}

/* A fact by its name in the knowledge, as a cell; "-" if it is unknown. */
const char *fact(const struct suspect *suspect, const char *name);
/* The row that a name such as "dev" or "socket" stands for, or NULL. */
const struct row *related_row(const struct suspect *suspect, const char *name);

#endif
