// SPDX-License-Identifier: GPL-2.0
#include <endian.h>

#include "host/firewall/walk.h"

/* nftables allows 16, and iptables-legacy has no limit. */
#define MAX_DEPTH	256

void path_merge(struct path *path, const struct packet *packet)
{
	if (path->is_open)
		packet_join(&path->packet, packet);
	else
		path->packet = *packet;
	path->is_open = true;
}

static inline __attribute__((always_inline)) bool fails(const struct sieve_test *test,
							const struct packet *packet)
{
	uint32_t value, known;

	memcpy(&value, (char *)&packet->value + test->offset, sizeof(value));
	if ((be32toh(value) & test->mask) - test->low <= test->span)
		return false;
	memcpy(&known, (char *)&packet->known + test->offset, sizeof(known));
	return !(~be32toh(known) & test->mask);
}

/* The first rule from @i on that the packet may match. Most time is spent here. */
static unsigned int sift(const struct chain *chain, unsigned int i,
			 const struct packet *packet)
{
	for (; i < chain->nr_rules; i++) {
		const struct sieve_test *tests = chain->sieves[i].tests;

		if (!fails(tests, packet) && !fails(tests + 1, packet) &&
		    !fails(tests + 2, packet) && !fails(tests + 3, packet))
			break;
	}
	return i;
}

static bool may_be_near_miss(const struct sieve *sieve, const struct packet *packet)
{
	int failed = 0;

	for (int i = 0; i < SIEVE_TESTS && failed < 2; i++)
		if (fails(&sieve->tests[i], packet))
			failed += sieve->tests[i].offset == DESTINATION_PORT.offset ? 2 : 1;
	return failed < 2;
}

/* Looks among the rules from @first to @last, none of which has accepted the packet. */
static void find_near_misses(struct walk *walk, const struct chain *chain, unsigned int first,
			     unsigned int last, const struct packet *packet)
{
	struct run *run = &walk->run;
	struct packet copy;

	for (unsigned int i = first; walk->misses && i <= last && i < chain->nr_rules; i++) {
		if (!may_be_near_miss(&chain->sieves[i], packet) || !chain->rules[i]->opens_port)
			continue;
		copy = *packet;
		run->packet = &copy;
		run->forgiving = true;
		if (run_rule(run, chain->rules[i]) == YES && run->failed && run->names_port &&
		    !walk->misses(walk, chain->rules[i]))
			walk->misses = NULL;
		run->forgiving = false;
	}
}

/* A chain that is being walked. */
struct frame {
	struct trail trail;
	struct path *path;	/* to its next rule */
	struct path returned;	/* out of it, other than by its end */
};

static void walk_chain(struct walk *walk, struct trail trail, struct path *path);

static void follow(struct walk *walk, struct frame *frame, const struct rule *rule,
		   struct verdict verdict, const struct packet *packet, bool matches)
{
	struct trail trail = frame->trail;
	struct path inner;

	walk->run.ruleset->work++;
	trail.is_sure &= matches;
	trail.element = verdict.comment ?: trail.element;
	switch (verdict.action) {
	case ACTION_CONTINUE:
		path_merge(frame->path, packet);
		break;
	case ACTION_DROP:
		walk->drops(walk, rule, &trail, packet);
		break;
	case ACTION_ACCEPT:
		if (rule->dnat && walk->translates)
			walk->translates(walk, rule);
		else
			path_merge(&walk->accepted, packet);
		break;
	case ACTION_RETURN:
		path_merge(&frame->returned, packet);
		frame->trail.is_sure = false;
		break;
	case ACTION_JUMP:
	case ACTION_GOTO:
		inner = (struct path){ true, *packet };
		trail.chain = verdict.chain;
		trail.caller = &frame->trail;
		trail.sender = rule->is_catch_all ? trail.sender : rule;
		trail.depth++;
		walk_chain(walk, trail, &inner);
		if (!inner.is_open)
			break;
		path_merge(verdict.action == ACTION_JUMP ? frame->path : &frame->returned,
			   &inner.packet);
		frame->trail.is_sure &= verdict.action == ACTION_JUMP;
		break;
	}
}

static void follow_verdicts(struct walk *walk, struct frame *frame, const struct rule *rule)
{
	const struct verdict *verdicts = walk->run.verdicts;
	size_t count = walk->run.nr_verdicts;
	struct packet packet = *walk->run.matched;
	bool matches = walk->run.truth == YES;

	frame->path->is_open = !matches;
	for (size_t i = 0; i < count && !walk->run.ruleset->lost_track; i++)
		follow(walk, frame, rule, verdicts[i], &packet, matches && count == 1);
}

/* Leaves in @path what returns from the chain. */
static void walk_chain(struct walk *walk, struct trail trail, struct path *path)
{
	struct ruleset *ruleset = walk->run.ruleset;
	const struct chain *chain = trail.chain;
	struct frame frame;

	frame.trail = trail;
	frame.path = path;
	frame.returned.is_open = false;
	ruleset->work += chain->nr_rules / 32;
	for (unsigned int i = 0, next; path->is_open && i < chain->nr_rules; i = next + 1) {
		if (trail.depth > MAX_DEPTH || ruleset->work > walk->work_limit)
			ruleset->lost_track = true;
		if (ruleset->lost_track)
			return;
		next = sift(chain, i, &path->packet);
		find_near_misses(walk, chain, i, next, &path->packet);
		if (next == chain->nr_rules)
			break;
		walk->run.packet = &path->packet;
		if (run_rule(&walk->run, chain->rules[next]) != NO && walk->run.nr_verdicts)
			follow_verdicts(walk, &frame, chain->rules[next]);
	}
	if (frame.returned.is_open)
		path_merge(path, &frame.returned.packet);
}

void walk_base_chain(struct walk *walk, const struct chain *chain, struct path *path,
		     bool is_sure)
{
	struct trail trail = { .chain = chain, .is_sure = is_sure };

	walk->accepted.is_open = false;
	walk_chain(walk, trail, path);
	if (path->is_open && chain->drops_by_policy) {
		walk->drops(walk, &chain->policy, &trail, &path->packet);
		path->is_open = false;
	}
	if (walk->accepted.is_open)
		path_merge(path, &walk->accepted.packet);
}
