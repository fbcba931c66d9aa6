/* SPDX-License-Identifier: GPL-2.0 */
/* Weighing a flow's suspects against their counters, and against who else can drop. */
#ifndef HOST_FIREWALL_JUDGE_H
#define HOST_FIREWALL_JUDGE_H

#include "host/firewall/sample.h"
#include "host/firewall/suspects.h"

/* others.c: what drops at a hook without being a rule. */
enum other {
	OTHER_CONNTRACK	= 0x01,
	OTHER_IPVS	= 0x02,
	OTHER_EBTABLES	= 0x04,
	OTHER_ARPTABLES	= 0x08,
	OTHER_BPF	= 0x10,
	/* These seldom drop, and so cast no doubt on a rule that fits. */
	OTHER_NAT	= 0x20,
	OTHER_SELINUX	= 0x40,
	OTHER_APPARMOR	= 0x80,
};

#define LIKELY_OTHERS	(OTHER_NAT - 1)

/* Who is in the namespace that is being visited. */
struct others {
	unsigned int present;
	unsigned int bpf_hooks;	/* the IP hooks that have a program, by number */
};

struct others find_others(struct visit *visit);
/* The value for @bpf_hooks, which that leaves at 0. */
unsigned int hooks_with_programs(void);
/* Those of them that can drop such a packet at @hook. */
unsigned int others_at(const struct others *others, const struct ruleset *ruleset,
		       const struct hook *hook, const struct packet *packet);
/* "conntrack ipvs", or NULL. */
const char *others_words(unsigned int others);

/**
 * struct judgement - what dropped one flow
 * @search: with the suspects that are left
 * @is_complete: the packet could be followed; otherwise only @hooks holds
 * @explains: whether one of the suspects dropped it
 * @hooks: where it can have been dropped
 * @others: who else can have, unless @explains is YES
 * @nr_cleared: how many more suspects there were, whose counters are 0
 * @doubt: why the ruleset may have changed since: "counters", "sets" or NULL
 * @symptom: what conntrack made of the packet, if the one suspect dropped it only for
 *	that: "invalid", "untracked", "midstream" or NULL
 * @near_miss: if the one suspect is a default
 */
struct judgement {
	struct search search;
	bool is_complete;
	enum truth explains;
	unsigned int hooks, others;
	size_t nr_cleared;
	const char *doubt;
	const char *symptom;
	struct near_miss near_miss;
};

/* What is known of a drop row as a whole. */
struct scene {
	unsigned int hooks;	/* that its call paths show */
	unsigned int tools;	/* see struct search */
	bool rules_only;	/* nothing but nftables frees a packet there */
};

/* judge.c */
void judge(struct judgement *judgement, const struct others *others, const struct scene *scene,
	   const struct sample *sample);

#endif
