// SPDX-License-Identifier: GPL-2.0
/*
 * Where the NAT rules would send a connection now. Rules see only its first
 * packet, so an entry that disagrees with them is older than they are. And a
 * refused TCP connection leaves no entry, so only a rule can tell of its NAT.
 */
#include <arpa/inet.h>
#include <unistd.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_conntrack_common.h>

#include "host/firewall/sample.h"
#include "host/firewall/services.h"
#include "host/firewall/suspects.h"
#include "host/firewall/walk.h"
#include "host/state/inquiry.h"
#include "model/address.h"
#include "model/connection.h"
#include "output/text.h"

#define MAX_TARGETS	4	/* that are listed */

/**
 * struct retrial - a new connection like that of @entry, on its way through the rules
 * @walk: first, for the callbacks
 * @inquiry: the visit
 * @entry: a row of "connections"
 * @targets: where rules may send it, in words
 * @nr_targets: how many rules may translate it
 * @may_agree: one of them may send it where @entry does
 */
struct retrial {
	struct walk walk;
	const struct inquiry *inquiry;
	const struct row *entry;
	const char *targets;
	unsigned int nr_targets;
	bool may_agree;
};

/* Cells, for the rule that has just run. What it does not change is as in @sent. */
static struct tuple target_of(struct run *run, const struct rule *rule, struct tuple sent)
{
	struct bits address = run_register(run, REGISTER_A, address_parse(sent.dst).size);
	struct bits port = run_register(run, REGISTER_B, 2);

	if (rule->dnat & DNAT_LOCAL)
		sent.dst = "localhost";
	if (rule->dnat & DNAT_ADDRESS)
		sent.dst = bits_are_known(address) ? address_text(address.value, address.len) : "-";
	if (rule->dnat & DNAT_PORT)
		sent.dport = bits_are_known(port) ? strf("%u", port.value[0] << 8 | port.value[1]) :
						    "-";
	return sent;
}

static bool may_be(const char *target, const char *actual)
{
	return !is_known(target) || streq(target, actual);
}

static void note_target(struct walk *walk, const struct rule *rule)
{
	struct retrial *retrial = (struct retrial *)walk;
	struct tuple actual = connection_tuple(retrial->entry, AFTER_DNAT);
	struct tuple target = target_of(&walk->run, rule,
					connection_tuple(retrial->entry, BEFORE_NAT));
	const char *words = is_known(target.dst) ? address_and_port(target.dst, target.dport) :
						   "one of several servers";
	bool same_host = rule->dnat & DNAT_LOCAL ? inquiry_owns(retrial->inquiry, actual.dst) :
						   may_be(target.dst, actual.dst);

	retrial->may_agree |= same_host && may_be(target.dport, actual.dport);
	if (!retrial->nr_targets++)
		retrial->targets = words;
	else if (retrial->nr_targets <= MAX_TARGETS && !strstr(retrial->targets, words))
		retrial->targets = strf("%s or %s", retrial->targets, words);
	else if (retrial->nr_targets == MAX_TARGETS + 1)
		retrial->targets = strf("%s or others", retrial->targets);
}

static void ignore_drop(struct walk *walk, const struct rule *rule, const struct trail *trail,
			const struct packet *packet)
{
}

/* The first packet of a connection, with what is known of it. */
static struct packet first_packet(struct tuple tuple, const struct row *in)
{
	struct table *rows = table_new(&scratch, "", "PROTO L4PROTO SRC SPORT DST DPORT");
	struct device_fields device = { cell_u64(in, "IFINDEX") };
	struct row *row = table_add(rows);
	struct packet packet;

	row_set(row, "PROTO", strchr(tuple.dst, ':') ? "ipv6" : "ipv4");
	row_set(row, "L4PROTO", tuple.proto);
	row_set(row, "SRC", tuple.src);
	row_set(row, "SPORT", tuple.sport);
	row_set(row, "DST", tuple.dst);
	row_set(row, "DPORT", tuple.dport);
	sample_packet(&(struct sample){ .drop = row, .flow = row }, &packet);
	packet_set(&packet, has_ct, true);
	packet_set(&packet, ct.state, NF_CT_STATE_BIT(IP_CT_NEW));
	strncpy(device.name, text_unescape(cell(in, "DEV")), sizeof(device.name) - 1);
	if (in)
		bits_set(packet_bits(&packet, FIELD(in)), &device);
	return packet;
}

/* Known only if the connection's own packets found no socket here, untranslated. */
static const struct row *input_device(const struct inquiry *inquiry, struct tuple sent)
{
	const char *key = tuple_key(sent);

	for_each_lead(lead, inquiry->own)
		if (lead->symptom == SYMPTOM_NO_SOCKET &&
		    cell_is(lead->flow, "SPORT", sent.sport) &&
		    streq(tuple_key(flow_tuple(lead->flow)), key))
			return inquiry_link(inquiry, cell_u64(lead->flow, "IFINDEX"));
	return NULL;
}

/* Returns whether it may get through untranslated. */
static bool walk_nat_chains(struct retrial *retrial, struct ruleset *ruleset)
{
	struct tuple sent = connection_tuple(retrial->entry, BEFORE_NAT);
	bool is_local = inquiry_owns(retrial->inquiry, sent.src);
	struct hook hook = {
		.layer = LAYER_IP,
		.number = is_local ? NF_INET_LOCAL_OUT : NF_INET_PRE_ROUTING,
	};
	struct path path = {
		true, first_packet(sent, is_local ? NULL : input_device(retrial->inquiry, sent)),
	};

	ruleset->lost_track = false;
	retrial->walk = (struct walk){
		.run = { ruleset, hook.number },
		.drops = ignore_drop,
		.translates = note_target,
		.work_limit = work_limit(ruleset),
	};
	for (const struct chain *chain = ruleset->base_chains; chain; chain = chain->next_base)
		if (path.is_open && chain->is_nat && chain_sees(chain, &hook, &path.packet) != NO)
			walk_base_chain(&retrial->walk, chain, &path, true);
	return path.is_open;
}

/* Open vSwitch and tc translate with conntrack too, by rules that are not read here. */
static bool others_may_translate(void)
{
	return !access("/sys/module/openvswitch", F_OK) || !access("/sys/module/act_ct", F_OK);
}

static void retry(const struct inquiry *inquiry, struct ruleset *ruleset, struct row *entry)
{
	struct retrial retrial = { .inquiry = inquiry, .entry = entry, .targets = "none" };
	bool may_pass = walk_nat_chains(&retrial, ruleset), is_stale;

	if (ruleset->lost_track || (!retrial.nr_targets && others_may_translate()))
		return;
	is_stale = !retrial.may_agree && (has_dnat(entry) || (retrial.nr_targets && !may_pass));
	row_set(entry, "STALE", is_stale ? "yes" : "no");
	row_set(entry, "TARGETS", retrial.targets);
}

static void keep_target(struct inquiry *inquiry, const struct rule *rule, struct tuple target)
{
	struct row *row = visit_add(inquiry->visit, "nat_targets");

	row_set(row, "ADDR", target.dst);
	row_set(row, "PORT", target.dport);
	row_set_raw(row, "TOOL", tool_name(rule->chain->table));
	row_set_raw(row, "TABLE", rule->chain->table->name);
	row_set_raw(row, "CHAIN", rule->chain->name);
	row_set_u64(row, "NUMBER", rule->number);
	row_set_raw(row, "COMMENT", rule->comment);
}

/* Whether @rule can send some TCP connection to the destination of @refused. */
static bool leads_to(struct ruleset *ruleset, const struct rule *rule, struct tuple refused)
{
	struct packet packet = first_packet(refused, NULL);
	struct run run = { ruleset, NF_INET_PRE_ROUTING, &packet };
	struct tuple target;

	bits_forget(packet_bits(&packet, FIELD(network)));
	if (rule->dnat & DNAT_PORT)
		bits_forget(packet_bits(&packet, FIELD(transport)));
	if (run_rule(&run, rule) == NO)
		return false;
	target = target_of(&run, rule, refused);
	return streq(target.dst, refused.dst) && streq(target.dport, refused.dport);
}

/* A quick test, since a node of a large cluster has a rule for every endpoint. */
static bool has_constant(const struct rule *rule, const struct address *address)
{
	for (unsigned int i = 0; i < rule->nr_ops; i++)
		if (rule->ops[i].kind == OP_CONSTANT && rule->ops[i].len == address->size &&
		    !memcmp(rule->ops[i].a, address->bytes, address->size))
			return true;
	return false;
}

static const struct rule *rule_to(struct ruleset *ruleset, struct tuple refused)
{
	struct address address = address_parse(refused.dst);

	for (const struct chain *chain = ruleset->chains; chain; chain = chain->next) {
		for (unsigned int i = 0; i < chain->nr_rules; i++) {
			const struct rule *rule = chain->rules[i];

			if (rule->dnat & DNAT_ADDRESS && has_constant(rule, &address) &&
			    leads_to(ruleset, rule, refused))
				return rule;
		}
	}
	return NULL;
}

static bool was_refused_elsewhere(const struct inquiry *inquiry, const struct lead *lead)
{
	return lead->symptom == SYMPTOM_NO_SOCKET && cell_is(lead->flow, "L4PROTO", "tcp") &&
	       !cell_is(lead->flow, "NETNS", inquiry->visit->netns);
}

static void find_targets(struct inquiry *inquiry, struct ruleset *ruleset)
{
	struct map asked = {};

	for_each_lead(lead, inquiry->leads) {
		const char *key = strf("%s", row_key(lead->flow, "DST DPORT"));
		const struct rule *rule;

		if (!was_refused_elsewhere(inquiry, lead) || map_get(&asked, key))
			continue;
		*map_slot(&asked, key) = inquiry;
		rule = rule_to(ruleset, flow_tuple(lead->flow));
		if (rule)
			keep_target(inquiry, rule, flow_tuple(lead->flow));
	}
	map_free(&asked);
}

static bool has_nat_chains(const struct ruleset *ruleset)
{
	for (const struct chain *chain = ruleset->base_chains; chain; chain = chain->next_base)
		if (chain->is_nat)
			return true;
	return false;
}

void ask_nat_rules(struct inquiry *inquiry, size_t first)
{
	const struct table *entries = snapshot_table(inquiry->visit->snapshot, "connections");
	bool wanted = first < entries->nr_rows && inquiry->symptoms & ~SYMPTOM_HOOK;
	struct ruleset ruleset = {};
	int error;

	for_each_lead(lead, inquiry->leads)
		wanted |= was_refused_elsewhere(inquiry, lead);
	if (!wanted || access("/proc/sys/net/netfilter/nf_conntrack_count", F_OK))
		return;
	error = ruleset_read(&ruleset, kernel_has("nf_tables"));
	visit_failed(inquiry->visit, "NAT rules", error);
	if (!error && has_nat_chains(&ruleset)) {
		for (size_t i = first; i < entries->nr_rows; i++)
			retry(inquiry, &ruleset, entries->rows[i]);
		find_targets(inquiry, &ruleset);
		record_services(inquiry->visit, &ruleset);
	}
	ruleset_free(&ruleset);
}
