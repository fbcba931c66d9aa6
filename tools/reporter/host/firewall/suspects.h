/* SPDX-License-Identifier: GPL-2.0 */
/* Which rules can have dropped a packet at one hook. */
#ifndef HOST_FIREWALL_SUSPECTS_H
#define HOST_FIREWALL_SUSPECTS_H

#include "host/firewall/walk.h"
#include "model/hooks.h"

#define MAX_SUSPECTS	256
/* Rules that may be run for one packet at one hook, and for a whole namespace. */
#define WORK_FOR_ONE	200000
#define WORK_FOR_ALL	20000000

struct suspect_rule {
	struct rule *rule;
	const struct hook *hook;	/* the first of @hooks */
	unsigned int hooks;
	const char *path;	/* "INPUT > A > B", or NULL if there are several ways */
	uint64_t way;		/* a hash of the chains on the first of them */
	const struct chain *base;
	/* See struct trail. They too are NULL if the ways differ in them. */
	const struct rule *sender;
	const char *element;
	bool is_sure;		/* it drops the packet if nothing before it decides */
	bool after_conntrack;
	struct fields written;	/* what rules can have changed before it */
};

/**
 * struct search - the search for one packet's rule, over the hooks that it can be at
 * @ruleset: the rules
 * @tools: the tools whose drops are freed where this one was, as bits
 * @doubt_sets: see struct run
 * @may_pass: at some hook, the rules may let the packet through
 * @count: how many @suspects there are
 * @suspects: in the order in which the packet meets them
 */
struct search {
	struct ruleset *ruleset;
	unsigned int tools;
	bool doubt_sets;
	bool may_pass;
	size_t count;
	struct suspect_rule suspects[MAX_SUSPECTS];
};

/* Adds those of @hook. May set ruleset->lost_track. */
void find_suspects(struct search *search, const struct hook *hook,
		   const struct packet *dropped);

/* near_miss.c: a rule that opens the packet's port, but for the one test that it failed. */
struct near_miss {
	struct rule *rule;	/* NULL unless there is exactly one */
	struct field failed;
};

/* Whether the rule is one for what is left, and picks out no sender or service. */
bool is_default(const struct rule *rule);
struct near_miss find_near_miss(struct ruleset *ruleset, const struct chain *chain,
				const struct packet *dropped);

/* Whether the base chain is at that hook for such a packet. */
enum truth chain_sees(const struct chain *chain, const struct hook *hook,
		      const struct packet *packet);
/* The value of ruleset->work at which to give up on one packet. */
uint64_t work_limit(const struct ruleset *ruleset);

#endif
