// SPDX-License-Identifier: GPL-2.0
/*
 * The module saw the packet as it was when it was dropped. Before that, on the
 * same hook, rules may have marked it, conntrack may have given it an entry and
 * NAT another address. So the walk starts with all of that unknown, learns it
 * again on the way, and a rule is a suspect only if the packet that reaches it
 * can be the one that was seen.
 */
#include <netinet/in.h>
#include <sys/param.h>
#include <linux/netfilter/nf_conntrack_common.h>
#include <linux/netfilter_ipv4.h>

#include "host/firewall/sample.h"
#include "host/firewall/suspects.h"

#define MAX_STEPS		256
#define MAX_SECOND_WALKS	4
#define MAX_PATH_SHOWN		16
#define GOLDEN_RATIO		0x9e3779b97f4a7c15ULL
#define INET_INGRESS		5
#define LOOPBACK_INDEX		1

/* One of the things that netfilter calls at a hook. */
struct step {
	enum { STEP_CHAIN, STEP_CONNTRACK, STEP_NAT } kind;
	int priority;
	const struct chain *chain;
};

struct passage {
	struct walk walk;	/* first, for the callback */
	struct search *search;
	const struct hook *hook;
	struct packet dropped;
	struct step steps[MAX_STEPS];
	size_t nr_steps;
	struct fields writes;		/* what the hook's rules can change */
	struct fields nat_writes;	/* and those in its NAT chains */
	/* Of the walk that is under way. */
	struct packet blurred;	/* @dropped, less what rules may have changed */
	struct fields written;
	bool after_conntrack;
	size_t first;		/* the search's first suspect from this hook */
	bool is_second_walk;
	bool confirmed[MAX_SUSPECTS];	/* the suspects that a second walk has reached */
};

uint64_t work_limit(const struct ruleset *ruleset)
{
	return MIN(ruleset->work + WORK_FOR_ONE, WORK_FOR_ALL);
}

static void add_bits(struct fields *to, const struct fields *bits)
{
	for (size_t i = 0; i < sizeof(*to); i++)
		((uint8_t *)to)[i] |= ((const uint8_t *)bits)[i];
}

static bool same_bits(const struct fields *a, const struct fields *b)
{
	return !memcmp(a, b, sizeof(*a));
}

static bool has_bits(const struct fields *bits)
{
	static const struct fields none;

	return !same_bits(bits, &none);
}

static void forget(struct packet *packet, const struct fields *bits)
{
	bits_forget_some(packet_bits(packet, ALL_FIELDS), bits);
}

static void copy_field(struct packet *to, const struct packet *from, struct field field)
{
	bits_copy(packet_bits(to, field), packet_bits(from, field));
}

static enum truth is_on_device(const struct chain *chain, struct bits device)
{
	enum { NAME = 1, PREFIX };
	struct span list = chain->devices, name;
	enum truth truth = NO;
	unsigned int type;

	while (span_next(&list, &type, &name)) {
		char text[DEVICE_NAME_SIZE];

		span_copy(name, text, sizeof(text));
		device.len = type == PREFIX ? strnlen(text, sizeof(text)) : sizeof(text);
		truth = either(truth, bits_equal(device, text, NULL));
	}
	return truth;
}

enum truth chain_sees(const struct chain *chain, const struct hook *hook,
		      const struct packet *packet)
{
	struct bits device = packet_bits(packet, hook->number ? FIELD(out.name) : FIELD(in.name));
	uint8_t family = chain->table->family;

	if (family == NFPROTO_INET && chain->hook == INET_INGRESS)
		return hook->layer != LAYER_NETDEV || hook->number ? NO :
		       both(is_on_device(chain, device), packet_flag(packet, FIELD(has_l4proto)));
	if (chain->hook != hook->number)
		return NO;
	switch (hook->layer) {
	case LAYER_NETDEV:
		return family == NFPROTO_NETDEV ? is_on_device(chain, device) : NO;
	case LAYER_BRIDGE:
		return truth_of(family == NFPROTO_BRIDGE);
	case LAYER_ARP:
		return truth_of(family == NFPROTO_ARP);
	}
	if (family != NFPROTO_IPV4 && family != NFPROTO_IPV6)
		return truth_of(family == NFPROTO_INET);
	return bits_equal(packet_bits(packet, FIELD(nfproto)), &family, NULL);
}

static void add_step(struct passage *passage, struct step step)
{
	size_t i = passage->nr_steps;

	if (i == MAX_STEPS) {
		passage->search->ruleset->lost_track = true;
		return;
	}
	for (; i && passage->steps[i - 1].priority > step.priority; i--)
		passage->steps[i] = passage->steps[i - 1];
	passage->steps[i] = step;
	passage->nr_steps++;
}

/* The first hook of a packet's way tracks it, and translates its destination. */
static bool is_first_hook(const struct hook *hook)
{
	return hook->number == NF_INET_PRE_ROUTING || hook->number == NF_INET_LOCAL_OUT;
}

/* NAT runs its chains itself, whatever their priorities. */
static void list_steps(struct passage *passage)
{
	const struct chain *chain = passage->search->ruleset->base_chains;
	const struct hook *hook = passage->hook;
	bool has_nat = false;

	for (; chain; chain = chain->next_base) {
		if (chain_sees(chain, hook, &passage->dropped) == NO)
			continue;
		has_nat |= chain->is_nat;
		add_bits(&passage->writes, &chain->table->writes);
		if (chain->is_nat)
			add_bits(&passage->nat_writes, &chain->table->writes);
		else
			add_step(passage, (struct step){ STEP_CHAIN, chain->priority, chain });
		/* Later chains are not told of a new route. */
		if (hook->number == NF_INET_LOCAL_OUT && chain->reroutes && chain->nr_rules &&
		    has_bits(&chain->table->writes))
			bits_forget(packet_bits(&passage->dropped, FIELD(out)));
	}
	if ((hook->layer == LAYER_IP && is_first_hook(hook)) ||
	    (hook->layer == LAYER_BRIDGE && hook->number == NF_INET_PRE_ROUTING))
		add_step(passage, (struct step){ STEP_CONNTRACK, NF_IP_PRI_CONNTRACK });
	else
		passage->after_conntrack = hook->layer == LAYER_IP;
	if (hook->layer == LAYER_IP && hook->number != NF_INET_FORWARD &&
	    (has_nat || packet_flag(&passage->dropped, FIELD(has_ct)) == YES))
		add_step(passage, (struct step){
			STEP_NAT, is_first_hook(hook) ? NF_IP_PRI_NAT_DST : NF_IP_PRI_NAT_SRC,
		});
}

static bool has_step(const struct passage *passage, unsigned int kind)
{
	for (size_t i = 0; i < passage->nr_steps; i++)
		if (passage->steps[i].kind == kind)
			return true;
	return false;
}

/* A packet that the loopback or a VRF brings has been through these hooks before. */
static bool is_fresh(const struct passage *passage)
{
	const struct packet *packet = &passage->dropped;

	return passage->hook->layer == LAYER_IP && passage->hook->number == NF_INET_PRE_ROUTING &&
	       packet->known.in.index && packet->value.in.index != LOOPBACK_INDEX &&
	       packet_flag(packet, FIELD(in_vrf)) != YES;
}

static enum end translated_end(const struct passage *passage)
{
	return is_first_hook(passage->hook) ? DESTINATION : SOURCE;
}

/* Whether NAT's chains run, and fill in the connection's entry. */
static bool may_be_first_packet(const struct packet *packet)
{
	const uint32_t states = NF_CT_STATE_BIT(IP_CT_NEW) | NF_CT_STATE_BIT(IP_CT_RELATED);
	const uint32_t confirmed = IPS_CONFIRMED;

	return bits_any(packet_bits(packet, FIELD(ct.state)), &states) != NO &&
	       bits_any(packet_bits(packet, FIELD(ct.status)), &confirmed) != YES;
}

/* @own is the field as the connection's entry has it before NAT, and @other after. */
static void undo_translation(const struct passage *passage, struct packet *packet,
			     struct field field, struct field own, struct field other)
{
	const struct packet *seen = &passage->blurred;
	struct bits before = packet_bits(seen, own), after = packet_bits(seen, other);
	struct bits bits = packet_bits(packet, field);

	if (bits_are_known(after) && bits_equal(before, after.value, NULL) == YES)
		return;
	if (is_fresh(passage) && bits_are_known(bits) && bits_equal(after, bits.value, NULL) == YES)
		bits_copy(bits, before);
	else
		bits_join(bits, before);
}

static void undo_nat(const struct passage *passage, struct packet *packet)
{
	const uint32_t nat_bits = IPS_NAT_MASK | IPS_NAT_DONE_MASK | IPS_SEQ_ADJUST;
	bool ipv6 = packet->value.nfproto == NFPROTO_IPV6, reply = packet->value.ct.direction;
	enum end end = translated_end(passage);

	if (!has_step(passage, STEP_NAT) || packet_flag(packet, FIELD(has_ct)) == NO)
		return;
	/* The entry of an ICMP error tells nothing of the error's own addresses. */
	if (!packet->known.ct.direction || !packet->known.ct.l4proto) {
		bits_forget(packet_bits(packet, address_field(ipv6, end)));
		if (bits_are_known(packet_bits(packet, DESTINATION_PORT)))
			bits_forget(packet_bits(packet, port_field(end)));
	} else {
		undo_translation(passage, packet, address_field(ipv6, end),
				 tuple_address(ipv6, reply, end),
				 tuple_address(ipv6, !reply, !end));
		if (bits_are_known(packet_bits(packet, DESTINATION_PORT)))
			undo_translation(passage, packet, port_field(end), tuple_port(reply, end),
					 tuple_port(!reply, !end));
	}
	if (!may_be_first_packet(packet))
		return;
	bits_forget_some(packet_bits(packet, FIELD(ct.status)), &nat_bits);
	bits_forget(packet_bits(packet, FIELD(ct.tuples[1])));
}

static void undo_conntrack(const struct passage *passage, struct packet *packet)
{
	struct packet untracked = *packet;

	if (!has_step(passage, STEP_CONNTRACK) || packet_flag(packet, FIELD(has_ct)) == NO)
		return;
	packet_set_untracked(&untracked, NF_CT_STATE_INVALID_BIT);
	if (is_fresh(passage))
		*packet = untracked;
	else
		packet_join(packet, &untracked);
}

static void track(const struct passage *passage, struct packet *packet)
{
	struct packet tracked = passage->blurred;

	/* An entry outweighs any "notrack" that may have come before. */
	if (packet_flag(&tracked, FIELD(has_ct)) == YES)
		copy_field(&tracked, &passage->dropped, FIELD(ct.state));
	if (packet_flag(&tracked, FIELD(has_ct)) == NO)
		return;
	undo_nat(passage, &tracked);
	copy_field(packet, &tracked, FIELD(has_ct));
	copy_field(packet, &tracked, FIELD(ct));
}

static void translate(const struct passage *passage, struct packet *packet)
{
	bool ipv6 = packet->value.nfproto == NFPROTO_IPV6;
	enum end end = translated_end(passage);

	copy_field(packet, &passage->blurred, address_field(ipv6, end));
	copy_field(packet, &passage->blurred, port_field(end));
	copy_field(packet, &passage->blurred, FIELD(ct.status));
	copy_field(packet, &passage->blurred, FIELD(ct.tuples));
}

static const char *path_of(const struct trail *trail)
{
	const char *path = trail->chain->name;

	for (int shown = 1; (trail = trail->caller); shown++) {
		if (shown < MAX_PATH_SHOWN - 1 || !trail->caller)
			path = strf("%s > %s", trail->chain->name, path);
		else if (shown == MAX_PATH_SHOWN - 1)
			path = strf("... > %s", path);
	}
	return path;
}

/* A rule that changes nothing saw the packet just as the module did. */
static bool matches_as_seen(struct passage *passage, const struct rule *rule)
{
	struct packet packet = passage->dropped;
	struct run run = {
		passage->search->ruleset, passage->hook->number, &packet,
		.doubt_sets = passage->search->doubt_sets,
	};

	for (unsigned int i = 0; i < rule->nr_ops; i++)
		if (rule->ops[i].kind == OP_STORE ||
		    (rule->ops[i].kind == OP_LOOKUP && rule->ops[i].number))
			return true;
	return run_rule(&run, rule) != NO;
}

static struct suspect_rule *suspect_for(struct passage *passage, const struct rule *rule)
{
	struct search *search = passage->search;

	for (size_t i = passage->first; i < search->count; i++)
		if (search->suspects[i].rule == rule)
			return &search->suspects[i];
	return NULL;
}

/* A rule can be reached very many times, so its ways are compared by a hash. */
static void note_way(struct suspect_rule *suspect, const struct trail *trail, bool is_first)
{
	uint64_t way = 0;

	for (const struct trail *at = trail; at; at = at->caller) {
		way = (way ^ (uintptr_t)at->chain) * GOLDEN_RATIO;
		suspect->base = at->chain;
	}
	if (is_first) {
		suspect->way = way;
		suspect->path = path_of(trail);
		suspect->sender = trail->sender;
		suspect->element = trail->element;
		suspect->is_sure = false;
	}
	if (suspect->way != way)
		suspect->path = NULL;
	if (suspect->element != trail->element)
		suspect->element = NULL;
	if (suspect->sender != trail->sender)
		suspect->sender = NULL;
	suspect->is_sure |= trail->is_sure;
}

static void note_drop(struct walk *walk, const struct rule *rule, const struct trail *trail,
		      const struct packet *packet)
{
	struct passage *passage = (struct passage *)walk;
	struct suspect_rule *suspect = suspect_for(passage, rule);
	struct search *search = passage->search;
	bool is_first = !suspect;

	if (!(search->tools & 1 << rule->chain->table->tool) ||
	    bits_conflict(packet_bits(packet, ALL_FIELDS),
			  packet_bits(&passage->dropped, ALL_FIELDS)) ||
	    !matches_as_seen(passage, rule))
		return;
	if (passage->is_second_walk) {
		if (suspect && same_bits(&suspect->written, &passage->writes)) {
			note_way(suspect, trail, !passage->confirmed[suspect - search->suspects]);
			passage->confirmed[suspect - search->suspects] = true;
		}
		return;
	}
	if (is_first && search->count == MAX_SUSPECTS) {
		search->ruleset->lost_track = true;
		return;
	}
	suspect = suspect ?: &search->suspects[search->count++];
	suspect->rule = (struct rule *)rule;
	suspect->hook = passage->hook;
	suspect->hooks = 1 << (passage->hook - netfilter_hooks);
	suspect->after_conntrack = passage->after_conntrack;
	suspect->written = passage->written;
	note_way(suspect, trail, is_first);
}

static void take_chain(struct passage *passage, const struct chain *chain, struct path *path,
		       enum truth runs)
{
	struct packet bypass = path->packet;

	walk_base_chain(&passage->walk, chain, path, runs == YES);
	if (runs != YES)
		path_merge(path, &bypass);
}

static void take_nat_chains(struct passage *passage, struct path *path)
{
	const struct chain *chain = passage->search->ruleset->base_chains;

	if (!may_be_first_packet(&path->packet))
		return;
	forget(&path->packet, &passage->nat_writes);
	add_bits(&passage->written, &passage->nat_writes);
	for (; chain; chain = chain->next_base)
		if (chain->is_nat && (chain->table->can_drop || chain->drops_by_policy) &&
		    chain_sees(chain, passage->hook, &passage->dropped) != NO)
			take_chain(passage, chain, path, MAYBE);
}

/* What conntrack or NAT does to the packet. */
static void change_packet(struct passage *passage, const struct step *step, struct packet *packet)
{
	if (step->kind == STEP_CONNTRACK) {
		track(passage, packet);
		passage->after_conntrack = true;
	} else if (step->kind == STEP_NAT) {
		translate(passage, packet);
	}
}

static void take_step(struct passage *passage, const struct step *step, struct path *path)
{
	if (step->kind == STEP_CHAIN)
		take_chain(passage, step->chain, path,
			   chain_sees(step->chain, passage->hook, &passage->dropped));
	if (step->kind == STEP_NAT)
		take_nat_chains(passage, path);
	change_packet(passage, step, &path->packet);
}

/* Leaves in @packet what holds both before and after @step. */
static void blur_by(struct passage *passage, const struct step *step, struct packet *packet)
{
	const struct fields *writes = step->chain ? &step->chain->table->writes :
				      step->kind == STEP_NAT ? &passage->nat_writes : NULL;
	struct packet after = *packet;

	change_packet(passage, step, &after);
	packet_join(packet, &after);
	if (writes) {
		forget(packet, writes);
		add_bits(&passage->written, writes);
	}
}

/* Steps of one priority run in the order of their making, which nothing tells. */
static void take_equal_steps(struct passage *passage, const struct step *steps, size_t count,
			     struct path *path)
{
	bool passes = true;

	for (size_t i = 0; i < count; i++) {
		struct path own = *path;

		for (size_t other = 0; other < count; other++)
			if (other != i)
				blur_by(passage, &steps[other], &own.packet);
		take_step(passage, &steps[i], &own);
		passes &= own.is_open;
	}
	for (size_t i = 0; i < count; i++)
		blur_by(passage, &steps[i], &path->packet);
	for (size_t i = 0; i < count; i++)
		change_packet(passage, &steps[i], &path->packet);
	path->is_open = passes;
}

/* Assumes that rules changed nothing but passage->writes. Returns whether it may pass. */
static bool take_steps(struct passage *passage)
{
	const struct step *step = passage->steps, *end = step + passage->nr_steps;
	struct path path = { true };
	size_t count;

	passage->blurred = passage->dropped;
	forget(&passage->blurred, &passage->writes);
	path.packet = passage->blurred;
	undo_nat(passage, &path.packet);
	undo_conntrack(passage, &path.packet);
	for (; path.is_open && step < end; step += count) {
		for (count = 1; step + count < end && step[count].priority == step->priority;)
			count++;
		if (count == 1)
			take_step(passage, step, &path);
		else
			take_equal_steps(passage, step, count, &path);
	}
	return path.is_open;
}

/*
 * If a suspect is the one, then what no rule before it can change was from the
 * start as it was seen. A walk that knows as much must still reach it.
 */
static void confirm_suspects(struct passage *passage)
{
	struct search *search = passage->search;
	struct suspect_rule *suspects = search->suspects;
	bool *confirmed = passage->confirmed, walked = false;
	struct fields all = passage->writes;
	size_t kept = passage->first;
	int walks = 0;

	passage->is_second_walk = true;
	for (size_t i = passage->first; i < search->count; i++) {
		if (!same_bits(&suspects[i].written, &passage->writes)) {
			passage->writes = suspects[i].written;
			walked = !same_bits(&passage->writes, &all) && walks++ < MAX_SECOND_WALKS;
			if (walked)
				take_steps(passage);
		}
		confirmed[i] |= !walked;
	}
	for (size_t i = passage->first; i < search->count; i++)
		if (confirmed[i])
			suspects[kept++] = suspects[i];
	search->count = kept;
}

static bool was_rerouted_by_nat(const struct passage *passage)
{
	const uint32_t nat = IPS_NAT_MASK;
	const struct packet *packet = &passage->dropped;

	return passage->hook->number == NF_INET_LOCAL_OUT && has_step(passage, STEP_NAT) &&
	       both(packet_flag(packet, FIELD(has_ct)),
		    bits_any(packet_bits(packet, FIELD(ct.status)), &nat)) != NO;
}

void find_suspects(struct search *search, const struct hook *hook,
		   const struct packet *dropped)
{
	struct passage passage = {
		.walk.run = { search->ruleset, hook->number, .doubt_sets = search->doubt_sets },
		.walk.drops = note_drop,
		.walk.work_limit = work_limit(search->ruleset),
		.search = search,
		.hook = hook,
		.dropped = *dropped,
		.first = search->count,
	};

	passage.walk.run.written = &passage.written;
	list_steps(&passage);
	if (was_rerouted_by_nat(&passage))
		bits_forget(packet_bits(&passage.dropped, FIELD(out)));
	search->may_pass |= take_steps(&passage);
	confirm_suspects(&passage);
}
