// SPDX-License-Identifier: GPL-2.0
/* The firewall rule that dropped a flow, from the verdicts in the snapshot. */
#include <netinet/tcp.h>

#include "match.h"
#include "model/flows.h"
#include "output/text.h"
#include "why/network.h"
#include "why/topic.h"

/* A scanner tries a port once or twice, but a real client keeps trying. */
#define PERSISTENT	3

static const struct row *find_verdict(const struct suspect *suspect)
{
	if (!suspect_is(suspect, "drops"))
		return NULL;
	return flow_verdict(suspect->evidence->snapshot, suspect->flow ?: suspect->row);
}

static const struct row *rule_numbered(const struct suspect *suspect, const char *number)
{
	return snapshot_find(suspect->evidence->snapshot, "firewall_rules", "RULE", number);
}

static const struct row_list *list_rules(const struct suspect *suspect)
{
	const char *numbers = cell(find_verdict(suspect), "RULES"), *number;
	const struct row_list *list = NULL;

	while ((number = next_word(&numbers)))
		if (rule_numbered(suspect, number))
			list = row_list_add(list, rule_numbered(suspect, number));
	return row_list_reversed(list);
}

static const struct row *find_jump(const struct suspect *suspect)
{
	return rule_numbered(suspect, cell(find_verdict(suspect), "SENDER"));
}

static const struct row *find_near_miss(const struct suspect *suspect)
{
	return rule_numbered(suspect, cell(find_verdict(suspect), "NEAR_MISS"));
}

/* nft tells rules apart by their handles, and iptables by their places. */
static const char *number_words(const struct row *rule)
{
	if (cell_is(rule, "ACTION", "policy"))
		return "the policy";
	return cell_is(rule, "TOOL", "nft") ? strf("handle %s", cell(rule, "HANDLE")) :
					      strf("rule %s", cell(rule, "NUMBER"));
}

/* "nftables table inet filter, chain input, handle 7: tcp dport 22 drop" */
static const char *rule_words(const struct row *rule)
{
	const char *table = strf("%s table %s", cell(rule, "TOOL"), cell(rule, "TABLE"));
	const char *place;

	if (!rule)
		return "-";
	if (cell_is(rule, "TOOL", "nft"))
		table = strf("nftables table %s %s", cell(rule, "FAMILY"), cell(rule, "TABLE"));
	place = strf("%s, chain %s", table, cell(rule, "CHAIN"));
	if (cell_is(rule, "ACTION", "policy"))
		return strf("%s, whose policy is to drop what no rule accepts", place);
	place = strf("%s, %s", place, number_words(rule));
	if (is_known(cell(rule, "WORDS")))
		return strf("%s: %s", place, cell(rule, "WORDS"));
	return is_known(cell(rule, "COMMENT")) ?
	       strf("%s, comment \"%s\"", place, cell(rule, "COMMENT")) : place;
}

static const char *fact_rule_words(const struct suspect *suspect)
{
	return rule_words(related_row(suspect, "rule"));
}

/* What a suspect's counter says, to begin its line. */
static const char *fact_rule_tally(const struct suspect *suspect)
{
	uint64_t packets;

	if (!parse_u64(fact(suspect, "rule.PACKETS"), &packets))
		return "No counter";
	return strf("Counted %s", format_count(packets));
}

static const char *fact_jump_words(const struct suspect *suspect)
{
	return rule_words(find_jump(suspect));
}

static const char *fact_near_miss_words(const struct suspect *suspect)
{
	return rule_words(find_near_miss(suspect));
}

/* The chains that lead to the rule, unless it is in a base chain. */
static const char *fact_way(const struct suspect *suspect)
{
	const char *path = cell(find_verdict(suspect), "PATH");

	return strstr(path, "\\x20>\\x20") ? path : "-";
}

static bool has_one_suspect(const struct suspect *suspect)
{
	return cell_is(find_verdict(suspect), "NR_RULES", "1");
}

/* For a title: rule 2 of chain TENANT ("closed for audit") */
static const char *fact_culprit(const struct suspect *suspect)
{
	const struct row *rule = first_row(list_rules(suspect));
	const char *comment = cell(rule, "COMMENT"), *name;

	if (!rule || !has_one_suspect(suspect))
		return "-";
	if (!is_known(comment))
		comment = cell(find_verdict(suspect), "ELEMENT");
	if (!is_known(comment))
		comment = cell(find_jump(suspect), "COMMENT");
	name = strf("%s of chain %s", number_words(rule), cell(rule, "CHAIN"));
	return is_known(comment) ? strf("%s (\"%s\")", name, comment) : name;
}

/* Whether it takes a trace to learn which rule it is. */
static const char *fact_unsettled(const struct suspect *suspect)
{
	const struct row *verdict = find_verdict(suspect);

	return yes_if(!cell_is(verdict, "NR_RULES", "0") &&
		      !(cell_is(verdict, "EXPLAINS", "yes") && has_one_suspect(suspect)));
}

/* kube-proxy says so in a comment with iptables, and by a map's name with nftables. */
static const char *fact_lacks_endpoints(const struct suspect *suspect)
{
	return yes_if(strstr(fact(suspect, "rule.COMMENT"), "no\\x20endpoints") ||
		      strstr(fact(suspect, "rule.WORDS"), "@no-endpoint-") ||
		      strstr(fact(suspect, "jump.WORDS"), "@no-endpoint-"));
}

static const char *fact_drop_age(const struct suspect *suspect)
{
	return number_cell(cell_u64(suspect->flow ?: suspect->row, "AGE_MS") * NS_PER_MS);
}

/* Where the sender had addressed the flow, if NAT has changed that. */
static const char *fact_was_translated(const struct suspect *suspect)
{
	const char *to = fact(suspect, "detail.ORIG_DST");
	const char *port = fact(suspect, "detail.ORIG_DPORT");

	if (!is_known(to) || !is_known(cell(suspect->flow, "DPORT")) ||
	    (cell_is(suspect->flow, "DST", to) && cell_is(suspect->flow, "DPORT", port)))
		return "-";
	return strf(strchr(to, ':') ? "[%s]:%s" : "%s:%s", to, port);
}

/* Two flows belong to one finding if this is the same for both. */
static const char *fact_blame(const struct suspect *suspect)
{
	const struct row *verdict = find_verdict(suspect);

	if (!is_known(cell(verdict, "RULES")))
		return strf("%s %s", cell(verdict, "EXPLAINS"), fact(suspect, "hooks"));
	return strf("%s", row_key(verdict, "EXPLAINS RULES SENDER ELEMENT"));
}

static const char *fact_verb(const struct suspect *suspect)
{
	const struct row_list *rules = list_rules(suspect);

	for_each_in_list(item, rules)
		if (!cell_is(item->row, "ACTION", "reject"))
			return "dropped";
	return rules ? "rejected" : "dropped";
}

/* "source address" */
static const char *fact_missed(const struct suspect *suspect)
{
	char *name = strf("%s", cell(find_verdict(suspect), "MISSED"));
	char *hyphen = strchr(name + 1, '-');

	if (hyphen)
		*hyphen = ' ';
	return name;
}

/* What the flow's TCP segments were: "syn", "syn-ack", "ack", "end" or "nonsense". */
static const char *fact_segment(const struct suspect *suspect)
{
	uint64_t flags;

	if (!parse_u64(fact(suspect, "detail.TCP_ALL"), &flags))
		return "-";
	if (flags & TH_SYN)
		return flags & (TH_FIN | TH_RST) ? "nonsense" : flags & TH_ACK ? "syn-ack" : "syn";
	if (flags & TH_RST || (flags & TH_FIN && flags & TH_ACK))
		return "end";
	if (flags & TH_ACK)
		return "ack";
	return streq(fact(suspect, "detail.TCP_ANY"), number_cell(flags)) ? "nonsense" : "-";
}

/* Whether a program here listens for the flow, or it was bound for a container. */
static bool is_for_a_service(const struct suspect *suspect)
{
	const char *owner = address_owner(suspect, cell(suspect->flow, "DST"));

	return owner && (!streq(owner, suspect->netns) ||
			 cell_is(find_verdict(suspect), "LISTENS", "yes"));
}

/* A rule that picks out its senders is a ban, and those it stops are no victims. */
static bool is_ban(const struct suspect *suspect)
{
	const struct row *rule = find_jump(suspect) ?: first_row(list_rules(suspect));

	return cell_is(rule, "MANAGER", "fail2ban") ||
	       has_word(cell(rule, "TESTS"), "source-address") ||
	       has_word(cell(rule, "TESTS"), "set");
}

/* Whether a sender that belongs here, or that the user asks about, was kept from a service. */
static const char *fact_blocks_service(const struct suspect *suspect)
{
	const struct row *flow = suspect->flow;
	bool failed = cell_u64(flow, "ESTIMATE") >= PERSISTENT;
	const char *segment = fact_segment(suspect);

	if (!is_known(cell(flow, "DPORT")) || matches("end|nonsense", segment) ||
	    matches("broadcast|multicast", fact(suspect, "detail.PKTTYPE")) ||
	    matches("broadcast|multicast", fact(suspect, "to.TYPE")))
		return "-";
	if (address_owner(suspect, cell(flow, "SRC")) ||
	    filter_has_traffic(&suspect->evidence->snapshot->filter))
		return yes_if(failed || suspect->count >= PERSISTENT || streq(segment, "syn"));
	if (has_word(fact(suspect, "rule.TESTS"), "destination-port"))
		failed |= suspect->count >= PERSISTENT;
	return yes_if(failed && is_for_a_service(suspect) && !is_ban(suspect));
}

static const struct fact facts[] = {
	{ "rule_words", fact_rule_words },
	{ "rule_tally", fact_rule_tally },
	{ "jump_words", fact_jump_words },
	{ "near_miss_words", fact_near_miss_words },
	{ "way", fact_way },
	{ "culprit", fact_culprit },
	{ "unsettled", fact_unsettled },
	{ "lacks_endpoints", fact_lacks_endpoints },
	{ "drop_age", fact_drop_age },
	{ "was_translated", fact_was_translated },
	{ "blame", fact_blame },
	{ "verb", fact_verb },
	{ "missed", fact_missed },
	{ "segment", fact_segment },
	{ "blocks_service", fact_blocks_service },
	{}
};

static const struct relation relations[] = {
	{ "verdict", "firewall_verdicts", .find = find_verdict },
	{ "rule", "firewall_rules", .list = list_rules },
	{ "jump", "firewall_rules", .find = find_jump },
	{ "near_miss", "firewall_rules", .find = find_near_miss },
	{}
};

const struct topic rules_topic = { facts, relations };
