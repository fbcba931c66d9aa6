/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Following a packet through a base chain and those that it jumps to. Where a
 * rule only may match, both ways are taken, and where they meet again only what
 * holds on both stays known. So every rule that the packet can reach is reached.
 */
#ifndef HOST_FIREWALL_WALK_H
#define HOST_FIREWALL_WALK_H

#include "host/firewall/run.h"

/* The ways that lead to one point. */
struct path {
	bool is_open;	/* there is any */
	struct packet packet;
};

/* How the packet came to a chain. */
struct trail {
	const struct chain *chain;
	const struct trail *caller;	/* NULL in the base chain */
	const struct rule *sender;	/* the latest jump that has a test, or NULL */
	const char *element;	/* the comment of the latest verdict map's element */
	unsigned int depth;
	bool is_sure;		/* unless it has had a verdict, it comes here */
};

/**
 * struct walk - what to do on the way
 * @run: set up by the caller; holds the rule that was run last
 * @drops: called for a rule or a policy that may drop @packet
 * @misses: called for a rule that would accept but for @run.failed, or NULL.
 *	    Returns whether to go on looking.
 * @translates: if not NULL, called for a rule that may translate the destination,
 *	    which then is no way out
 * @work_limit: the value of ruleset->work at which to give up
 * @accepted: the ways out of the base chain
 */
struct walk {
	struct run run;
	void (*drops)(struct walk *walk, const struct rule *rule,
		      const struct trail *trail, const struct packet *packet);
	bool (*misses)(struct walk *walk, const struct rule *rule);
	void (*translates)(struct walk *walk, const struct rule *rule);
	uint64_t work_limit;
	struct path accepted;
};

void path_merge(struct path *path, const struct packet *packet);
/* Leaves in @path what the chain accepts. May set ruleset->lost_track. */
void walk_base_chain(struct walk *walk, const struct chain *chain, struct path *path,
		     bool is_sure);

#endif
