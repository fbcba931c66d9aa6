/* SPDX-License-Identifier: GPL-2.0 */
/* What is being diagnosed, and the facts that can be asked about it. */
#ifndef WHY_SUSPECT_H
#define WHY_SUSPECT_H

#include "model/index.h"
#include "model/snapshot.h"

enum index_name {
	INDEX_FLOWS, INDEX_STACKS, INDEX_DEVICE_DROPS, INDEX_BUCKETS,
	INDEX_PLACES, INDEX_LINKS, INDEX_PAIRS, INDEX_QDISCS, INDEX_COUNTERS,
	INDEX_SETTINGS, INDEX_PORTS, INDEX_SOCKETS, INDEX_ROUTES, INDEX_CHAINS,
	INDEX_READERS, INDEX_RECENT_WAITS, NR_INDEXES
};

/* A fault that has been quiet this long is probably not today's incident. */
#define STALE_MS	(15 * 60 * 1000)
#define NS_PER_MS	1000000ULL

/* A snapshot, indexed so that no fact needs a search of the whole host. */
struct evidence {
	const struct snapshot *snapshot;
	struct map indexes[NR_INDEXES];
	struct map *choices;	/* what related.c has worked out */
	uint64_t nr_faults;	/* findings of loss or policy of earlier causes */
};

/**
 * struct suspect - one flow's share of a drop row, or an object with counters
 * @evidence: where its facts come from
 * @row: the drop row, or the place, socket, latency or napi row
 * @flow: the flow within a drop row, or NULL
 * @netns: the inode of its namespace if that is alive, and otherwise "-"
 * @count: how many events it stands for
 * @explained: an earlier "each" of the cause has a finding in its namespace
 */
struct suspect {
	const struct evidence *evidence;
	const struct row *row, *flow;
	const char *netns;
	uint64_t count;
	bool explained;
};

/* evidence.c */
void evidence_open(struct evidence *evidence, const struct snapshot *snapshot);
void evidence_close(struct evidence *evidence);
/* The rows whose key is the formatted text; evidence.c lists the keys. */
__printf(3, 4) const struct row_list *look_up(const struct suspect *suspect,
					      enum index_name index,
					 const char *format, ...);
struct suspect suspect_of(const struct evidence *evidence,
			  const struct row *row);
/* Whether its row is from that table. */
bool suspect_is(const struct suspect *suspect, const char *table);

/* related.c: the row that a name such as "dev" or "socket" stands for. */
const struct row *related_row(const struct suspect *suspect, const char *name);

/* facts.c: a fact as a cell, or "-" if it is unknown. */
const char *fact(const struct suspect *suspect, const char *name);
/* @name with its "?" replaced by "6" for IPv6, and otherwise removed. */
const char *counter_name(const struct suspect *suspect, const char *name);

/* hooks.c: the facts about the firewall. */
const char *fact_hooks(const struct suspect *suspect);
const char *fact_hook(const struct suspect *suspect);
const char *fact_family(const struct suspect *suspect);
const char *fact_chains(const struct suspect *suspect);
const char *fact_selector(const struct suspect *suspect);

#endif
