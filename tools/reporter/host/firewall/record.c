// SPDX-License-Identifier: GPL-2.0
#include <netinet/in.h>
#include <linux/netfilter.h>

#include "host/firewall/questions.h"
#include "host/firewall/record.h"

/* Of more suspects than this, those with the highest counters are named. */
#define MAX_NAMED	8

static const char *joined(const char *list, const char *separator, const char *item)
{
	return list ? strf("%s%s%s", list, separator, item) : item;
}

/* NULL for a field that has no name here. */
static const char *field_name(struct field field, bool ipv6)
{
	const struct {
		struct field field;
		const char *name;
	} names[] = {
		{ address_field(ipv6, SOURCE), "source-address" },
		{ address_field(ipv6, DESTINATION), "destination-address" },
		{ SOURCE_PORT, "source-port" },
		{ DESTINATION_PORT, "destination-port" },
		{ FIELD(l4proto), "protocol" },
		{ FIELD(nfproto), "ip-version" },
		{ FIELD(in), "input-device" },
		{ FIELD(out), "output-device" },
		{ FIELD(mark), "mark" },
		{ FIELD(ct.state), "connection-state" },
		{ FIELD(reverse_path), "reverse-path" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (is_part_of(field, names[i].field))
			return names[i].name;
	return NULL;
}

static bool is_ipv6(const struct sample *sample)
{
	return cell_is(sample->drop, "PROTO", "ipv6");
}

static const char *tests_of(const struct rule *rule, bool ipv6)
{
	const char *names = NULL, *name;

	if (rule->is_catch_all)
		return "nothing";
	for (const struct op *op = rule->ops; op < rule->ops + rule->nr_ops; op++) {
		name = op->kind >= OP_EQUAL ? field_name(op->field, ipv6) : NULL;
		if (op->kind == OP_CALL && op->call == match_ipset)
			name = "set";
		if (name && !has_word(names, name))
			names = joined(names, " ", name);
	}
	return names ?: "-";
}

/* Returns the cell by which a verdict refers to the rule. */
static const char *record_rule(const struct sample *sample, struct rule *rule)
{
	const struct rule_table *table = rule->chain->table;
	struct row *row = rule->row;

	if (row)
		return cell(row, "RULE");
	row = visit_add(sample->visit, "firewall_rules");
	rule->row = row;
	row_set_u64(row, "RULE", row->table->nr_rows);
	row_set(row, "TOOL", tool_name(table));
	row_set_raw(row, "FAMILY", family_name(table->family));
	row_set_raw(row, "TABLE", table->name);
	row_set_raw(row, "CHAIN", rule->chain->name);
	if (rule->number)
		row_set_u64(row, "NUMBER", rule->number);
	if (rule->handle)
		row_set_u64(row, "HANDLE", rule->handle);
	row_set_raw(row, "ACTION", rule->action);
	if (rule->counter.kind == COUNTS_EXACTLY)
		row_set_u64(row, "PACKETS", rule->counter.packets);
	row_set_raw(row, "UNKNOWN", rule->unknown);
	row_set_raw(row, "MANAGER", manager_of(sample->ruleset, rule));
	row_set_raw(row, "COMMENT", rule->comment);
	row_set(row, "TESTS", tests_of(rule, is_ipv6(sample)));
	return cell(row, "RULE");
}

static bool is_named(const struct search *search, size_t i)
{
	uint64_t own = search->suspects[i].rule->counter.packets;
	size_t ahead = 0;

	for (size_t other = 0; other < search->count; other++) {
		uint64_t packets = search->suspects[other].rule->counter.packets;

		ahead += packets > own || (packets == own && other < i);
	}
	return ahead < MAX_NAMED;
}

static void record_suspects(struct row *row, const struct sample *sample,
			    const struct search *search)
{
	const char *rules = NULL;

	for (size_t i = 0; i < search->count; i++)
		if (is_named(search, i))
			rules = joined(rules, ",", record_rule(sample, search->suspects[i].rule));
	row_set_raw(row, "RULES", rules);
	row_set_u64(row, "NR_RULES", search->count);
}

static void record_culprit(struct row *row, const struct sample *sample,
			   const struct judgement *judgement)
{
	const struct suspect_rule *suspect = judgement->search.suspects;
	const struct near_miss *miss = &judgement->near_miss;

	row_set_raw(row, "PATH", suspect->path);
	row_set_raw(row, "ELEMENT", suspect->element);
	row_set_raw(row, "SYMPTOM", judgement->symptom);
	/* A rule that drops whatever comes tells less than the one that jumped to it. */
	if (suspect->sender && suspect->rule->is_catch_all)
		row_set(row, "SENDER", record_rule(sample, (struct rule *)suspect->sender));
	if (!miss->rule)
		return;
	row_set(row, "NEAR_MISS", record_rule(sample, miss->rule));
	row_set_raw(row, "MISSED", field_name(miss->failed, is_ipv6(sample)));
}

static const char *labels_of(unsigned int hooks)
{
	const char *labels = NULL;

	for (int i = 0; i < NR_HOOKS; i++)
		if (hooks & 1 << i)
			labels = joined(labels, ",", hook_label(&netfilter_hooks[i]));
	return labels;
}

struct row *record_judgement(const struct sample *sample, const struct judgement *judgement)
{
	static const char *const truths[] = { [NO] = "no", [MAYBE] = "maybe", [YES] = "yes" };
	struct table *verdicts = snapshot_table(sample->visit->snapshot, "firewall_verdicts");
	struct row *row = table_add_copy(verdicts, sample->flow ?: sample->drop);

	row_set_raw(row, "HOOKS", labels_of(judgement->hooks));
	if (!judgement->is_complete || judgement->explains != YES)
		row_set(row, "OTHERS", others_words(judgement->others) ?: "-");
	if (!judgement->is_complete) {
		row_set(row, "DOUBT", "limit");
		return row;
	}
	row_set(row, "EXPLAINS", truths[judgement->explains]);
	row_set_raw(row, "DOUBT", judgement->doubt);
	row_set_u64(row, "CLEARED", judgement->nr_cleared);
	record_suspects(row, sample, &judgement->search);
	if (judgement->search.count == 1)
		record_culprit(row, sample, judgement);
	return row;
}

static const char *hook_name(const struct chain *chain)
{
	static const char *const names[] = {
		"prerouting", "input", "forward", "output", "postrouting", "ingress",
	};

	if (chain->table->family == NFPROTO_NETDEV)
		return chain->hook ? "egress" : "ingress";
	if (chain->table->family == NFPROTO_ARP)
		return chain->hook ? "output" : "input";
	return chain->hook < ARRAY_SIZE(names) ? names[chain->hook] : NULL;
}

void record_chains(struct visit *visit, const struct ruleset *ruleset)
{
	for (const struct chain *chain = ruleset->base_chains; chain; chain = chain->next_base) {
		struct row *row;

		if (chain->table->tool == TOOL_IPTABLES_LEGACY)
			continue;
		row = visit_add(visit, "chains");
		row_set_raw(row, "FAMILY", family_name(chain->table->family));
		row_set_raw(row, "TABLE", chain->table->name);
		row_set_raw(row, "CHAIN", chain->name);
		row_set_raw(row, "HOOK", hook_name(chain));
		row_set(row, "POLICY", chain->drops_by_policy ? "drop" : "accept");
	}
}
