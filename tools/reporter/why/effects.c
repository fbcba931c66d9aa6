// SPDX-License-Identifier: GPL-2.0
/*
 * One fault can leave several findings: a rule drops a connection's segments,
 * and the connection stalls. A "follows" line says which cause can follow from
 * which, and what the two must share. Here each finding is filed under keys for
 * all that it could share, and those that can follow look their own keys up.
 */
#include <sys/param.h>

#include "match.h"
#include "why/effects.h"
#include "why/evaluate.h"
#include "why/network.h"

/* So much of a finding's traffic must be the root's. The rest may be unsampled. */
#define SHARED_PERCENT	80
/* Of the findings under one key and of one cause, so many are considered. */
#define MAX_ROOTS	8

struct roots {
	struct finding *all[MAX_ROOTS];
	size_t count;
};

static void add_key(struct keys *keys, const char *key)
{
	if (keys->count < MAX_KEYS)
		keys->all[keys->count++] = key;
}

const char *host_key(const struct suspect *part, const char *address)
{
	return strf("%s@%s", address, address_owner(part, address) ?: "");
}

/* The keys of one form of a flow, whose columns' names begin with @prefix. */
static void add_flow_keys(struct keys *keys, enum shared shared,
			  const struct suspect *part, const char *prefix)
{
	const char *src = fact(part, strf("%sSRC", prefix));
	const char *dst = fact(part, strf("%sDST", prefix));
	const char *proto = cell(part->flow, "L4PROTO");
	const char *sport = "", *dport = "";

	if (!is_known(src) || !is_known(dst))
		return;
	if (shared == SHARED_FLOW) {
		sport = strf("%s %s", proto, fact(part, strf("%sSPORT", prefix)));
		dport = strf("%s %s", proto, fact(part, strf("%sDPORT", prefix)));
	}
	/* Either end may be the service, and a client's port does not matter. */
	src = host_key(part, src);
	dst = host_key(part, dst);
	add_key(keys, strf("%s > %s %s", src, dst, dport));
	add_key(keys, strf("%s > %s %s", dst, src, sport));
}

const char *port_key(const char *netns, const char *proto, const char *port)
{
	return strf("port %s %s %s", netns, proto, port);
}

static const char *neighbour_key(const char *netns, const char *address)
{
	return strf("neighbour %s %s", netns, address);
}

/* A lost ARP request or reply keeps each of its two hosts from finding the other. */
static void add_arp_keys(struct keys *keys, const struct suspect *part)
{
	const char *src = cell(part->flow, "SRC"), *dst = cell(part->flow, "DST");

	if (!cell_is(part->flow, "L4PROTO", "arp") &&
	    !matches("13[56]/*", cell(part->flow, "ICMP")))
		return;
	if (address_owner(part, src))
		add_key(keys, neighbour_key(address_owner(part, src), dst));
	if (address_owner(part, dst))
		add_key(keys, neighbour_key(address_owner(part, dst), src));
}

/* The ICMP error that tells a sender to send smaller packets. */
static bool is_too_big_error(const struct row *flow)
{
	return cell_is(flow, "ICMP", cell_is(flow, "L4PROTO", "icmp") ? "3/4" : "2/0");
}

struct keys keys_of(const struct suspect *part, enum shared shared, bool as_root)
{
	const char *netns = row_key(part->row, "NETNS GONE"), *owner, *pid;
	struct keys keys = {};

	netns = is_known(part->netns) ? part->netns : strf("%s", netns);
	if (shared == SHARED_HOST) {
		add_key(&keys, "host");
	} else if (shared == SHARED_NAMESPACE) {
		add_key(&keys, netns);
	} else if (shared == SHARED_DEVICE) {
		if (is_known(cell(part->row, "DEV")))
			add_key(&keys, strf("%s %s", netns, cell(part->row, "DEV")));
	} else if (shared == SHARED_PROCESS) {
		pid = fact(part, suspect_is(part, "latency") ? "reader.PID" : "socket.PID");
		if (is_known(pid))
			add_key(&keys, pid);
	} else if (shared == SHARED_TOO_BIG) {
		if (!as_root || is_too_big_error(part->flow))
			add_key(&keys, host_key(part, cell(part->flow, as_root ? "DST" : "SRC")));
	} else if (shared == SHARED_NEXT_HOP) {
		if (as_root)
			add_arp_keys(&keys, part);
		else
			add_key(&keys, neighbour_key(netns, fact(part, "next_hop")));
	} else {
		add_flow_keys(&keys, shared, part, "flow.");
		add_flow_keys(&keys, shared, part, "detail.ORIG_");
		add_flow_keys(&keys, shared, part, "detail.NAT_");
		add_flow_keys(&keys, shared, part, "conn.ORIG_");
		add_flow_keys(&keys, shared, part, "conn.NAT_");
	}
	if (shared != SHARED_FLOW)
		return keys;

	/* A full listener has no flows, but shares those that go to its port. */
	owner = as_root ? NULL : address_owner(part, cell(part->flow, "DST"));
	if (owner)
		add_key(&keys, port_key(owner, cell(part->flow, "L4PROTO"),
					cell(part->flow, "DPORT")));
	if (as_root && suspect_is(part, "sockets"))
		add_key(&keys, port_key(netns, cell(part->row, "PROTO"),
					cell(part->row, "PORT")));
	return keys;
}

const struct flow_part *parts_of(const struct finding *finding)
{
	struct flow_part *whole;

	if (finding->flows)
		return finding->flows;
	whole = arena_alloc(&scratch, sizeof(*whole));
	whole->suspect = finding->suspect;
	return whole;
}

static void file_root(struct map *map, const char *key, struct finding *finding)
{
	void **slot = map_slot(map, key);
	struct roots *roots = *slot ?: arena_alloc(&scratch, sizeof(*roots));

	*slot = roots;
	if (roots->count < MAX_ROOTS &&
	    (!roots->count || roots->all[roots->count - 1] != finding))
		roots->all[roots->count++] = finding;
}

/* Files the findings that @line may follow. */
static void file_roots(struct map *map, const struct findings *findings,
		       const struct cause *cause, const struct line *line)
{
	for (size_t i = 0; i < findings->count; i++) {
		struct finding *root = findings->all[i];

		if (root->cause == cause || !matches(line->argument, root->cause->name))
			continue;
		for (const struct flow_part *at = parts_of(root); at; at = at->next) {
			struct keys keys = keys_of(&at->suspect, line->shared, true);

			for (size_t k = 0; k < keys.count; k++)
				file_root(map, keys.all[k], root);
		}
	}
}

/* What ended long ago, or may have, does not explain what happens now. */
static bool can_explain(const struct finding *root, const struct finding *effect)
{
	if ((is_stale(root) && !is_stale(effect)) ||
	    (root->undated && !root->current && !effect->undated))
		return false;
	for (; root; root = root->root)
		if (root == effect)
			return false;
	return true;
}

/* The largest of the findings that share something with @part. */
static struct finding *root_of_part(const struct map *map, enum shared shared,
				    const struct finding *effect,
				    const struct suspect *part)
{
	struct keys keys = keys_of(part, shared, false);
	struct finding *best = NULL;

	for (size_t k = 0; k < keys.count; k++) {
		const struct roots *roots = map_get(map, keys.all[k]);

		for (size_t i = 0; roots && i < roots->count; i++)
			if (can_explain(roots->all[i], effect) &&
			    (!best || roots->all[i]->count > best->count))
				best = roots->all[i];
	}
	return best;
}

/* The root of the heaviest part, if it accounts for nearly all of @effect. */
static struct finding *root_of(const struct map *map, enum shared shared,
			       const struct finding *effect)
{
	struct finding *root = root_of_part(map, shared, effect, &effect->suspect);
	double all = 0, explained = 0;

	for (const struct flow_part *at = parts_of(effect); root && at; at = at->next) {
		all += at->suspect.count;
		if (root_of_part(map, shared, effect, &at->suspect) == root)
			explained += at->suspect.count;
	}
	return 100 * explained >= SHARED_PERCENT * all ? root : NULL;
}

static void apply_line(const struct findings *findings, const struct cause *cause,
		       const struct line *line)
{
	struct map roots = {};
	bool filed = false;

	for (size_t i = 0; i < findings->count; i++) {
		struct finding *effect = findings->all[i];

		if (effect->cause != cause || effect->root ||
		    !condition_holds(line->condition, &effect->suspect))
			continue;
		if (!filed)
			file_roots(&roots, findings, cause, line);
		filed = true;
		effect->root = root_of(&roots, line->shared, effect);
	}
	map_free(&roots);
}

/* The root answers for the harm that its effects do. */
static void fold(struct finding *effect)
{
	struct finding *root = effect->root;

	while (root->root)
		root = root->root;
	effect->suspect.explained = true;
	root->in_scope |= effect->in_scope;
	effect->next_effect = root->effects;
	root->effects = effect;
	root->current |= effect->current;
	if (effect->minor && effect->harm != HARM_OUTAGE)
		return;
	root->harm = MIN(root->harm, effect->harm);
	root->minor = false;
	if (streq(root->class, "stray") && streq(effect->class, "loss"))
		root->class = "loss";
}

void link_effects(const struct findings *findings)
{
	if (!findings->count)
		return;
	for_each_cause(cause, findings->all[0]->suspect.evidence->knowledge)
		for_each_line(line, cause, KEY_FOLLOWS)
			apply_line(findings, cause, line);
	for (size_t i = findings->count; i--;)
		if (findings->all[i]->root)
			fold(findings->all[i]);
}
