// SPDX-License-Identifier: GPL-2.0
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_conntrack_common.h>

#include "host/firewall/judge.h"

struct trial {
	struct judgement *judgement;
	const struct scene *scene;
	const struct sample *sample;
	struct packet packet;	/* without devices */
};

static struct packet packet_at(const struct trial *trial, const struct hook *hook)
{
	struct packet packet = trial->packet;

	sample_devices(trial->sample, hook, &packet);
	return packet;
}

static void search_hooks(const struct trial *trial, bool doubt_sets)
{
	struct search *search = &trial->judgement->search;
	struct packet packet;

	search->doubt_sets = doubt_sets;
	search->may_pass = false;
	search->count = 0;
	for (int i = 0; i < NR_HOOKS; i++) {
		if (!(trial->judgement->hooks & 1 << i))
			continue;
		packet = packet_at(trial, &netfilter_hooks[i]);
		find_suspects(search, &netfilter_hooks[i], &packet);
	}
}

static void merge_suspect(struct suspect_rule *into, const struct suspect_rule *other)
{
	if (!into->path || !other->path || !streq(into->path, other->path))
		into->path = NULL;
	if (into->sender != other->sender)
		into->sender = NULL;
	if (into->element != other->element)
		into->element = NULL;
	into->hooks |= other->hooks;
}

/* A chain that two hooks jump to has each of its rules found twice. */
static void merge_repeats(struct search *search)
{
	struct suspect_rule *suspects = search->suspects;
	size_t kept = 0, same;

	for (size_t i = 0; i < search->count; i++) {
		for (same = 0; same < kept && suspects[same].rule != suspects[i].rule;)
			same++;
		if (same == kept)
			suspects[kept++] = suspects[i];
		else
			merge_suspect(&suspects[same], &suspects[i]);
	}
	search->count = kept;
}

static bool counted_nothing(const struct rule *rule)
{
	return rule->counter.kind != COUNTS_NOTHING && !rule->counter.packets;
}

static uint64_t counted_drops(const struct rule *rule)
{
	return rule->counter.kind == COUNTS_EXACTLY ? rule->counter.packets : 0;
}

/* In iptables any packet is counted somewhere, unless the table is newer than it. */
static bool is_cleared_by_counter(const struct rule *rule)
{
	const struct rule_table *table = rule->chain->table;

	return counted_nothing(rule) && (table->tool == TOOL_NFT || table->has_counted);
}

/*
 * A rule that has counted nothing has dropped nothing, unless it was reloaded
 * since. So one that surely fits is cleared only if others account for the drops.
 */
static void narrow_by_counters(struct search *search, uint64_t samples)
{
	struct suspect_rule *suspects = search->suspects;
	uint64_t accounted = 0;
	size_t kept = 0;

	for (size_t i = 0; i < search->count; i++)
		accounted = add_u64(accounted, counted_drops(suspects[i].rule));
	for (size_t i = 0; i < search->count; i++)
		if (!is_cleared_by_counter(suspects[i].rule) ||
		    (suspects[i].is_sure && accounted < samples))
			suspects[kept++] = suspects[i];
	/* With none kept, nothing has been overwritten. */
	search->count = kept ?: search->count;
}

static bool all_counted_nothing(const struct search *search)
{
	for (size_t i = 0; i < search->count; i++)
		if (!counted_nothing(search->suspects[i].rule))
			return false;
	return search->count;
}

/* Whether the packet cannot have got past the rules, to be dropped by another. */
static bool cannot_pass(const struct judgement *judgement)
{
	const struct search *search = &judgement->search;

	/* What conntrack drops has no entry, and looks invalid to the rules behind it. */
	for (size_t i = 0; i < search->count; i++)
		if ((judgement->others & OTHER_CONNTRACK) && search->suspects[i].after_conntrack &&
		    (search->suspects[i].hook->number == NF_INET_PRE_ROUTING ||
		     search->suspects[i].hook->number == NF_INET_LOCAL_OUT))
			return false;
	return !search->may_pass;
}

static bool has_evidence(const struct search *search)
{
	for (size_t i = 0; i < search->count; i++)
		if (search->suspects[i].is_sure || counted_drops(search->suspects[i].rule))
			return true;
	return false;
}

/* The matches of iptables drop such a packet themselves, whatever their rule says. */
static bool is_cut_short(const struct sample *sample)
{
	uint64_t len, offset, header = cell_is(sample->flow, "L4PROTO", "tcp") ? 20 : 8;

	return has_word("tcp udp", cell(sample->flow, "L4PROTO")) &&
	       !cell_is(sample->detail, "FRAG", "later") &&
	       parse_u64(cell(sample->detail, "MIN_LEN"), &len) &&
	       parse_u64(cell(sample->detail, "L4_OFFSET"), &offset) && len < offset + header;
}

static enum truth weigh(const struct trial *trial)
{
	struct judgement *judgement = trial->judgement;
	struct search *search = &judgement->search;
	bool must_be_rule = trial->scene->rules_only || cannot_pass(judgement);

	merge_repeats(search);
	judgement->nr_cleared = search->count;
	narrow_by_counters(search, cell_u64(trial->sample->flow, "SAMPLES") ?:
				   !!trial->sample->flow);
	judgement->nr_cleared -= search->count;
	if (all_counted_nothing(search)) {
		judgement->doubt = "counters";
		search->count = must_be_rule ? search->count : 0;
	}
	if (!search->count)
		judgement->doubt = NULL;
	if (!search->count)
		return judgement->others & (OTHER_EBTABLES | OTHER_ARPTABLES) ? MAYBE : NO;
	if (judgement->doubt || is_cut_short(trial->sample))
		return MAYBE;
	if (must_be_rule || (!(judgement->others & LIKELY_OTHERS) && has_evidence(search)))
		return YES;
	return MAYBE;
}

/* Whether the suspect could drop the packet if its connection were in that state. */
static bool drops_in_state(const struct trial *trial, const struct suspect_rule *suspect,
			   enum ip_conntrack_info state)
{
	struct ruleset *ruleset = trial->judgement->search.ruleset;
	struct packet packet = packet_at(trial, suspect->hook);
	static struct search search;
	bool found = false;

	bits_forget(packet_bits(&packet, FIELD(ct)));
	packet_set(&packet, has_ct, true);
	packet_set(&packet, ct.state, NF_CT_STATE_BIT(state));
	search.ruleset = ruleset;
	search.tools = trial->scene->tools;
	search.count = 0;
	find_suspects(&search, suspect->hook, &packet);
	for (size_t i = 0; i < search.count; i++)
		found |= search.suspects[i].rule == suspect->rule;
	return found || ruleset->lost_track;
}

/* A TCP segment that conntrack takes for a new connection, though it opens none. */
static bool is_midstream(const struct packet *packet)
{
	const uint8_t ack = TH_ACK, flags = TH_SYN | TH_ACK;

	return packet->value.ct.state == NF_CT_STATE_BIT(IP_CT_NEW) &&
	       packet->value.l4proto == IPPROTO_TCP &&
	       bits_equal(packet_bits(packet, TCP_FLAGS), &ack, &flags) == YES;
}

/* The rule is only a symptom if it would have spared a packet of a known connection. */
static const char *find_symptom(const struct trial *trial, const struct suspect_rule *suspect)
{
	const struct packet *packet = &trial->packet;
	const char *symptom = NULL;

	if (!trial->judgement->search.ruleset->tracks || !suspect->after_conntrack)
		return NULL;
	if (packet->value.ct.state == NF_CT_STATE_UNTRACKED_BIT)
		symptom = "untracked";
	else if (is_midstream(packet))
		symptom = "midstream";
	else if (packet->value.ct.state == NF_CT_STATE_INVALID_BIT ||
		 (!packet->known.ct.state && !drops_in_state(trial, suspect, IP_CT_NEW) &&
		  !drops_in_state(trial, suspect, IP_CT_RELATED)))
		symptom = "invalid";
	return symptom && !drops_in_state(trial, suspect, IP_CT_ESTABLISHED) ? symptom : NULL;
}

static void describe_culprit(const struct trial *trial, const struct suspect_rule *suspect)
{
	struct judgement *judgement = trial->judgement;
	struct packet packet = packet_at(trial, suspect->hook);

	judgement->symptom = find_symptom(trial, suspect);
	if (is_default(suspect->rule) && !judgement->symptom)
		judgement->near_miss = find_near_miss(judgement->search.ruleset, suspect->base,
						      &packet);
}

static unsigned int hooks_of_suspects(const struct search *search)
{
	unsigned int hooks = 0;

	for (size_t i = 0; i < search->count; i++)
		hooks |= search->suspects[i].hooks;
	return hooks;
}

/* Inside nftables, masquerade and redirect drop too, if the device has no address. */
static unsigned int rivals_at(const struct trial *trial, const struct others *others,
			      const struct hook *hook)
{
	unsigned int rivals = others_at(others, trial->sample->ruleset, hook, &trial->packet);

	if (!trial->scene->rules_only)
		return rivals;
	return hook->number == NF_INET_PRE_ROUTING || hook->number == NF_INET_POST_ROUTING ?
	       rivals & OTHER_NAT : 0;
}

/* Only nftables has a use for these. */
static unsigned int netdev_hooks(void)
{
	unsigned int hooks = 0;

	for (int i = 0; i < NR_HOOKS; i++)
		hooks |= (netfilter_hooks[i].layer == LAYER_NETDEV) << i;
	return hooks;
}

void judge(struct judgement *judgement, const struct others *others, const struct scene *scene,
	   const struct sample *sample)
{
	struct trial trial = { judgement, scene, sample };
	struct search *search = &judgement->search;
	struct ruleset *ruleset = sample->ruleset;

	memset(&judgement->is_complete, 0,
	       sizeof(*judgement) - offsetof(struct judgement, is_complete));
	search->ruleset = ruleset;
	search->tools = scene->tools;
	ruleset->lost_track = false;
	sample_packet(sample, &trial.packet);
	judgement->hooks = sample_hooks(sample, &trial.packet, scene->hooks,
					others->present & OTHER_IPVS);
	if (!(scene->tools & NFTABLES_TOOLS))
		judgement->hooks = judgement->hooks & ~netdev_hooks() ?: judgement->hooks;
	for (int i = 0; i < NR_HOOKS; i++)
		if (judgement->hooks & 1 << i)
			judgement->others |= rivals_at(&trial, others, &netfilter_hooks[i]);
	search_hooks(&trial, false);
	/* A ban may have ended since, or an allowed address been added. */
	if (!search->count && !ruleset->lost_track && !(judgement->others & LIKELY_OTHERS)) {
		search_hooks(&trial, true);
		judgement->doubt = search->count ? "sets" : NULL;
	}
	judgement->is_complete = !ruleset->lost_track;
	if (!judgement->is_complete)
		return;
	judgement->explains = weigh(&trial);
	if (search->count && (judgement->explains == YES || scene->rules_only))
		judgement->hooks = hooks_of_suspects(search);
	if (search->count == 1 && search->suspects->path && sample->flow)
		describe_culprit(&trial, search->suspects);
}
