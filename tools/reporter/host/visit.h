/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading the host's evidence into tables of a snapshot. Nothing here judges,
 * and nothing outside looks at the host, so a saved file gives the same answer
 * anywhere.
 */
#ifndef HOST_VISIT_H
#define HOST_VISIT_H

#include "model/index.h"
#include "model/snapshot.h"

/* Costly evidence is read only where a drop or a counter calls for it. */
enum need {
	NEED_DETAIL	= 0x01,	/* settings, idle qdiscs, bridge VLANs */
	NEED_UDP	= 0x02,
	NEED_LISTENERS	= 0x04,
	NEED_STREAMS	= 0x08,
	NEED_CHAINS	= 0x10,
	NEED_NFTABLES	= 0x20,	/* it dropped, so it is in the kernel */
};

/* The visit to one namespace, which is the process's current one. */
struct visit {
	struct snapshot *snapshot;
	const char *netns;
	unsigned int needs;
	const struct row_list *flows;	/* of the namespace's drops */
	struct map links;		/* rows of "links" by ifindex */
};

/* Adds the host's evidence to a live snapshot that has its other tables. */
void gather_evidence(struct snapshot *snapshot);

/* A new row of that table, with its NETNS. */
struct row *visit_add(struct visit *visit, const char *table);
/* The row of "links", or NULL. */
struct row *visit_link(struct visit *visit, unsigned int ifindex);
/* Records that @what could not be read, unless @error is 0. */
void visit_failed(struct visit *visit, const char *what, int error);
/* A file of /proc/net as scratch, or "" if this kernel has none. */
char *visit_read(struct visit *visit, const char *name);
/* Keeps a row of "settings". */
void visit_set(struct visit *visit, const char *key, const char *value);
/* Keeps a counter of the namespace, or of its @link, unless it is 0. */
void visit_count(struct visit *visit, const struct row *link, const char *name,
		 uint64_t value);

void gather_links(struct visit *visit);
void gather_xdp_drops(struct visit *visit, const struct row *link);
void gather_qdiscs(struct visit *visit);
/* Adds to visit->needs. */
void gather_counters(struct visit *visit);
void gather_settings(struct visit *visit);
void gather_sockets(struct visit *visit);
void gather_routes(struct visit *visit);
void gather_chains(struct visit *visit);
/* These two are about the whole host, and have "-" for their namespace. */
void gather_host(struct visit *visit);
void gather_owners(struct visit *visit);

#endif
