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

#define LONG_WAIT_NS	10000000

/* Costly evidence is read only where a drop or a counter calls for it. */
enum need {
	ALWAYS		= 0,
	NEED_DETAIL	= 0x01,	/* settings, idle qdiscs, bridge VLANs */
	NEED_UDP	= 0x02,
	NEED_LISTENERS	= 0x04,
	NEED_STREAMS	= 0x08,
	NEED_CHAINS	= 0x10,
	NEED_NFTABLES	= 0x20,	/* nftables dropped, so asking loads nothing */
	NEED_VLANS	= 0x4000,	/* a bridge filters by VLAN */
	NEED_STALLED	= 0x8000,	/* TCP has had a timeout */
	NEED_TRAPS	= 0x40000,	/* there is a NIC, which may have devlink traps */
	NEED_ANY	= 0x7fff,
};

/* The visit to one namespace, which is the process's current one. */
struct visit {
	struct snapshot *snapshot;
	const char *netns;
	unsigned int needs;
	const struct row_list *drops;	/* the namespace's rows of "drops" */
	const struct row_list *flows;	/* and its rows of "flows" */
	bool is_first;			/* no namespace was visited before it */
	struct map links;		/* rows of "links" by ifindex */
};

/*
 * Adds the host's evidence to a live snapshot that has its other tables. It
 * leaves out the namespaces that a survey has marked.
 */
void gather_evidence(struct snapshot *snapshot);

/* As visit_again() below, for each row of "namespaces" that is @wanted. */
void visit_each(struct snapshot *snapshot,
		bool (*wanted)(const struct row *netns, void *context),
		void (*read)(struct visit *visit, void *context), void *context);

/*
 * For a reader of the whole host: calls @read inside the namespace @netns, and
 * comes back. That visit has only its snapshot and netns. Returns 0, or else
 * the errno with which the namespace could not be entered.
 */
int visit_again(struct snapshot *snapshot, const char *netns,
		void (*read)(struct visit *visit, void *context), void *context);

/* Adds a row to that table, with the visit's namespace as its NETNS. */
struct row *visit_add(struct visit *visit, const char *table);
/* The row of "links", or NULL. */
struct row *visit_link(struct visit *visit, unsigned int ifindex);
/* Records that @what could not be read, unless @error is 0. */
void visit_failed(struct visit *visit, const char *what, int error);
/* A file of /proc/net as scratch, or "" if this kernel has none. */
char *visit_read(struct visit *visit, const char *name);
/* Keeps a row of "settings". */
void visit_set(struct visit *visit, const char *key, const char *value);
/*
 * Keeps a counter of the namespace, or of its @link. Pass zeroes too: they take
 * no row, but they record that this kernel has the counter. It is then taken to
 * have been read in every namespace, unless visit_failed() was called there
 * with a @what that begins with "counters".
 */
void visit_count(struct visit *visit, const struct row *link, const char *name,
		 uint64_t value);

#define EACH_NAMESPACE(name, needs)	void name(struct visit *visit);
#define WHOLE_HOST(name)		void name(struct visit *visit);
#include "host/readers.def"
#undef EACH_NAMESPACE
#undef WHOLE_HOST

/* Keeps those sysctls, which are named as in model/kernel_names.c. */
void read_sysctls(struct visit *visit, const char *const *names);

/* Like gather_links(), but it passes over virtual devices other than the loopback. */
void gather_nics(struct visit *visit);
/* Adds only what the metrics need, in place of gather_evidence(). */
void gather_vitals(struct snapshot *snapshot);

/* gather_links() calls this for each device that has an XDP program. */
void gather_xdp_drops(struct visit *visit, const struct row *link);

#endif
