// SPDX-License-Identifier: GPL-2.0
/* The tables, chains and rules of nftables, from the messages of their dumps. */
#include <netinet/in.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_tables.h>
#include <linux/netfilter/nfnetlink.h>

#include "host/firewall/ruleset.h"
#include "match.h"

static struct span attrs_of(struct span message)
{
	return span_skip(message, sizeof(struct nfgenmsg));
}

/* Each kind of message has its table's name as attribute 1. */
static struct rule_table *table_of(struct ruleset *ruleset, struct span message)
{
	return ruleset_table(ruleset, false, span_u8(message),
			     span_string(span_attr(attrs_of(message), NFTA_TABLE_NAME)));
}

void nft_take_table(struct span message, void *ruleset)
{
	uint32_t flags = span_be32(span_attr(attrs_of(message), NFTA_TABLE_FLAGS));

	table_of(ruleset, message)->dormant = flags & NFT_TABLE_F_DORMANT;
}

static struct span devices_of(struct ruleset *ruleset, struct span hook)
{
	struct span list = span_attr(hook, NFTA_HOOK_DEVS);

	return (struct span){ ruleset_copy(ruleset, list.data, list.len), list.len };
}

void nft_take_chain(struct span message, void *ruleset)
{
	struct span attrs = attrs_of(message);
	struct span hook = span_attr(attrs, NFTA_CHAIN_HOOK);
	struct span counters = span_attr(attrs, NFTA_CHAIN_COUNTERS);
	const char *type = span_string(span_attr(attrs, NFTA_CHAIN_TYPE));
	struct chain *chain;

	chain = table_chain(ruleset, table_of(ruleset, message),
			    span_string(span_attr(attrs, NFTA_CHAIN_NAME)));
	if (!hook.len)
		return;
	chain->is_nat = streq(type, "nat");
	chain->reroutes = streq(type, "route");
	chain->drops_by_policy =
		span_be32(span_attr(attrs, NFTA_CHAIN_POLICY)) == NF_DROP;
	chain->devices = devices_of(ruleset, hook);
	if (counters.len)
		chain_count_policy(chain, span_be64(span_attr(counters, NFTA_COUNTER_PACKETS)));
	chain_attach(ruleset, chain, span_be32(span_attr(hook, NFTA_HOOK_HOOKNUM)),
		     span_be32(span_attr(hook, NFTA_HOOK_PRIORITY)));
}

/* User data is a list of a type, a length and a value; comments have type 0. */
const char *nft_comment(struct ruleset *ruleset, struct span data)
{
	while (data.len >= 2 && (uint8_t)data.data[1] <= data.len - 2) {
		struct span value = { data.data + 2, (uint8_t)data.data[1] };

		if (!data.data[0])
			return ruleset_string(ruleset, value);
		data = (struct span){ value.data + value.len, data.len - 2 - value.len };
	}
	return NULL;
}

struct verdict nft_verdict(struct ruleset *ruleset, struct rule_table *table,
			   struct span attrs)
{
	const char *name = span_string(span_attr(attrs, NFTA_VERDICT_CHAIN));
	int32_t code = span_be32(span_attr(attrs, NFTA_VERDICT_CODE));

	switch (code) {
	case NFT_CONTINUE:
	case NFT_BREAK:
		return (struct verdict){ ACTION_CONTINUE };
	case NFT_JUMP:
	case NFT_GOTO:
		return (struct verdict){ code == NFT_JUMP ? ACTION_JUMP : ACTION_GOTO,
					 table_chain(ruleset, table, name) };
	case NFT_RETURN:
		return (struct verdict){ ACTION_RETURN };
	}
	return (struct verdict){ (code & NF_VERDICT_MASK) == NF_DROP ?
				 ACTION_DROP : ACTION_ACCEPT };
}

void nft_take_rule(struct span message, void *ruleset)
{
	struct span attrs = attrs_of(message), item;
	struct span list = span_attr(attrs, NFTA_RULE_EXPRESSIONS);
	struct chain *chain;
	struct rule *rule;
	unsigned int type;

	chain = table_chain(ruleset, table_of(ruleset, message),
			    span_string(span_attr(attrs, NFTA_RULE_CHAIN)));
	rule = rule_begin(ruleset, chain);
	rule->handle = span_be64(span_attr(attrs, NFTA_RULE_HANDLE));
	rule->comment = nft_comment(ruleset, span_attr(attrs, NFTA_RULE_USERDATA));
	while (span_next(&list, &type, &item))
		add_expression(ruleset, span_string(span_attr(item, NFTA_EXPR_NAME)),
			       span_attr(item, NFTA_EXPR_DATA));
	rule_end(ruleset);
}

/* iptables-nft has fixed names for its base chains, and counts in every rule. */
static bool could_be_of_iptables(const struct chain *chain)
{
	if (chain->is_base &&
	    !matches("PREROUTING|INPUT|FORWARD|OUTPUT|POSTROUTING", chain->name))
		return false;
	for (unsigned int i = 0; i < chain->nr_rules; i++)
		if (chain->rules[i]->counter.kind == COUNTS_NOTHING)
			return false;
	return true;
}

void nft_find_tools(struct ruleset *ruleset)
{
	for (struct rule_table *table = ruleset->tables; table; table = table->next)
		if (table->tool == TOOL_NFT &&
		    table->family != NFPROTO_INET && table->family != NFPROTO_NETDEV &&
		    matches("filter|nat|mangle|raw|security", table->name))
			table->tool = TOOL_IPTABLES_NFT;
	for (struct chain *chain = ruleset->chains; chain; chain = chain->next)
		if (chain->table->tool == TOOL_IPTABLES_NFT && !could_be_of_iptables(chain))
			chain->table->tool = TOOL_NFT;
}
