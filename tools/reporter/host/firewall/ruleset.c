// SPDX-License-Identifier: GPL-2.0
#include <netinet/in.h>
#include <stdlib.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nfnetlink.h>

#include "host/firewall/questions.h"

void ruleset_free(struct ruleset *ruleset)
{
	for (struct chain *chain = ruleset->chains; chain; chain = chain->next) {
		free(chain->rules);
		free(chain->sieves);
	}
	for (struct rule_table *table = ruleset->tables; table; table = table->next) {
		map_free(&table->chains);
		map_free(&table->sets);
	}
	if (ruleset->netfilter)
		mnl_socket_close(ruleset->netfilter);
	if (ruleset->routing)
		mnl_socket_close(ruleset->routing);
	map_free(&ruleset->tables_by_name);
	map_free(&ruleset->answers);
	free(ruleset->ops);
	arena_free(&ruleset->arena);
	*ruleset = (struct ruleset){};
}

void *ruleset_copy(struct ruleset *ruleset, const void *data, size_t len)
{
	void *copy = arena_alloc(&ruleset->arena, len ?: 1);

	return len ? memcpy(copy, data, len) : copy;
}

const char *ruleset_string(struct ruleset *ruleset, struct span span)
{
	if (!span.len)
		return "";
	return arena_strndup(&ruleset->arena, span.data,
			     strnlen(span.data, span.len));
}

struct rule_table *ruleset_table(struct ruleset *ruleset, bool legacy,
				 uint8_t family, const char *name)
{
	void **slot = map_slot(&ruleset->tables_by_name,
			       strf("%d %u %s", legacy, family, name));
	struct rule_table *table = *slot;

	if (table)
		return table;
	table = arena_alloc(&ruleset->arena, sizeof(*table));
	table->name = ruleset_copy(ruleset, name, strlen(name) + 1);
	table->tool = legacy ? TOOL_IPTABLES_LEGACY : TOOL_NFT;
	table->family = family;
	table->next = ruleset->tables;
	ruleset->tables = table;
	*slot = table;
	return table;
}

struct chain *table_chain(struct ruleset *ruleset, struct rule_table *table,
			  const char *name)
{
	void **slot = map_slot(&table->chains, name);
	struct chain *chain = *slot;

	if (chain)
		return chain;
	chain = arena_alloc(&ruleset->arena, sizeof(*chain));
	chain->table = table;
	chain->name = ruleset_copy(ruleset, name, strlen(name) + 1);
	chain->policy = (struct rule){ .chain = chain, .action = "policy", .is_catch_all = true };
	chain->policy.ops = ruleset_copy(ruleset, NULL, 0);
	chain->next = ruleset->chains;
	ruleset->chains = chain;
	*slot = chain;
	return chain;
}

/* That includes what the policy accepted, if it was once to accept. */
void chain_count_policy(struct chain *chain, uint64_t packets)
{
	chain->policy.counter = (struct counter){ COUNTS_EXACTLY, packets };
	chain->table->has_counted |= packets > 0;
}

void chain_attach(struct ruleset *ruleset, struct chain *chain,
		  unsigned int hook, int priority)
{
	struct chain **place = &ruleset->base_chains;

	if (chain->is_base || chain->table->dormant)
		return;
	chain->is_base = true;
	chain->hook = hook;
	chain->priority = priority;
	while (*place && (*place)->priority < priority)
		place = &(*place)->next_base;
	chain->next_base = *place;
	*place = chain;
}

const char *family_name(uint8_t family)
{
	static const char *const names[] = {
		[NFPROTO_INET] = "inet",	[NFPROTO_IPV4] = "ip",
		[NFPROTO_ARP] = "arp",		[NFPROTO_NETDEV] = "netdev",
		[NFPROTO_BRIDGE] = "bridge",	[NFPROTO_IPV6] = "ip6",
	};

	return family < ARRAY_SIZE(names) ? names[family] : NULL;
}

const char *tool_name(const struct rule_table *table)
{
	const char *prefix = table->family == NFPROTO_BRIDGE ? "eb" : family_name(table->family);

	if (table->tool == TOOL_NFT || !prefix)
		return "nft";
	return strf("%stables-%s", prefix, table->tool == TOOL_IPTABLES_NFT ? "nft" : "legacy");
}

struct nlmsghdr *netfilter_request(int subsystem, int message, int flags,
				   uint8_t family)
{
	struct nfgenmsg header = { .nfgen_family = family };

	return netlink_request(subsystem << 8 | message, flags, &header,
			       sizeof(header));
}

static char *put_hex(char *text, const uint8_t *bytes, size_t len)
{
	for (size_t i = 0; i < len; i++) {
		*text++ = 'a' + (bytes[i] >> 4);
		*text++ = 'a' + (bytes[i] & 15);
	}
	*text = '\0';
	return text;
}

void **answer_slot(struct ruleset *ruleset, const void *subject,
		   const void *question, size_t len)
{
	char key[2 * (sizeof(subject) + MAX_QUESTION_SIZE) + 1];

	put_hex(put_hex(key, (const void *)&subject, sizeof(subject)), question, len);
	return map_slot(&ruleset->answers, key);
}
