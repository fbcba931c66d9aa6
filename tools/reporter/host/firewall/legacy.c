// SPDX-License-Identifier: GPL-2.0
/*
 * A table of iptables-legacy. It is one array of entries, in which a chain starts
 * at a hook's offset or after an entry that holds its name, and ends with an entry
 * for its policy or its return. A jump names the offset that it goes to.
 */
#include <netinet/in.h>
#include <linux/netfilter_ipv4/ip_tables.h>
#include <linux/netfilter_ipv6/ip6_tables.h>

#include "host/firewall/ruleset.h"

/* What the two families have in common. */
struct entry {
	size_t offset, size;
	uint64_t packets;
	struct span matches, target;
	union {
		struct ipt_entry v4;
		struct ip6t_entry v6;
	};
};

struct parser {
	struct ruleset *ruleset;
	struct rule_table *table;
	const struct ipt_getinfo *info;
	struct span entries;
	struct map chains;	/* by the offset of the first rule */
};

/* A match or a target, which have the same header. */
struct extension {
	const char *name;
	unsigned int revision;
	struct span options;
};

static bool next_extension(struct span *list, struct extension *extension)
{
	struct xt_entry_match header;
	size_t size;

	span_copy(*list, &header, sizeof(header));
	size = header.u.match_size;
	if (size < sizeof(header) || size > list->len)
		return false;
	*extension = (struct extension){
		strf("%.*s", (int)sizeof(header.u.user.name), header.u.user.name),
		header.u.user.revision,
		{ list->data + sizeof(header), size - sizeof(header) },
	};
	*list = span_skip(*list, size);
	return true;
}

static bool read_entry(const struct parser *parser, size_t offset, struct entry *entry)
{
	bool ipv6 = parser->table->family == NFPROTO_IPV6;
	size_t head = ipv6 ? sizeof(entry->v6) : sizeof(entry->v4), target;
	struct span rest = span_skip(parser->entries, offset);

	span_copy(rest, &entry->v6, sizeof(entry->v6));
	target = ipv6 ? entry->v6.target_offset : entry->v4.target_offset;
	entry->offset = offset;
	entry->size = ipv6 ? entry->v6.next_offset : entry->v4.next_offset;
	entry->packets = ipv6 ? entry->v6.counters.pcnt : entry->v4.counters.pcnt;
	if (target < head || target > entry->size || entry->size > rest.len)
		return false;
	entry->matches = (struct span){ rest.data + head, target - head };
	entry->target = (struct span){ rest.data + target, entry->size - target };
	return true;
}

#define for_each_entry(entry, parser) \
	for (struct entry entry = {}; \
	     read_entry(parser, entry.offset + entry.size, &entry);)

static struct extension target_of(const struct entry *entry)
{
	struct extension target = { XT_ERROR_TARGET };
	struct span list = entry->target;

	next_extension(&list, &target);
	return target;
}

static struct chain *chain_at(const struct parser *parser, size_t offset)
{
	return map_get(&parser->chains, strf("%zu", offset));
}

static struct chain *start_chain(struct parser *parser, size_t offset, const char *name)
{
	struct chain *chain = table_chain(parser->ruleset, parser->table, name);

	*map_slot(&parser->chains, strf("%zu", offset)) = chain;
	return chain;
}

static int priority_of(const char *table, unsigned int hook)
{
	if (streq(table, "nat"))
		return hook == NF_INET_PRE_ROUTING || hook == NF_INET_LOCAL_OUT ?
		       NF_IP_PRI_NAT_DST : NF_IP_PRI_NAT_SRC;
	return streq(table, "raw") ? NF_IP_PRI_RAW :
	       streq(table, "mangle") ? NF_IP_PRI_MANGLE :
	       streq(table, "security") ? NF_IP_PRI_SECURITY : NF_IP_PRI_FILTER;
}

static void find_chains(struct parser *parser)
{
	static const char names[][12] = {
		"PREROUTING", "INPUT", "FORWARD", "OUTPUT", "POSTROUTING",
	};
	const char *table = parser->table->name;
	struct extension target;
	struct chain *chain;

	for (size_t hook = 0; hook < ARRAY_SIZE(names); hook++) {
		if (!(parser->info->valid_hooks & 1 << hook))
			continue;
		chain = start_chain(parser, parser->info->hook_entry[hook], names[hook]);
		chain->is_nat = streq(table, "nat");
		chain->reroutes = streq(table, "mangle");
		chain_attach(parser->ruleset, chain, hook, priority_of(table, hook));
	}
	for_each_entry(entry, parser) {
		target = target_of(&entry);
		if (streq(target.name, XT_ERROR_TARGET) &&
		    entry.offset + entry.size < parser->entries.len)
			start_chain(parser, entry.offset + entry.size,
				    span_string(target.options));
	}
}

static bool is_zero(const uint8_t *bytes, size_t len)
{
	return !bytes[0] && !memcmp(bytes, bytes + 1, len - 1);
}

/* An empty mask matches any packet, unless it is inverted. */
static void add_masked(struct ruleset *ruleset, struct field field, const void *value,
		       const void *mask, bool invert)
{
	uint8_t masked[16];

	for (size_t i = 0; i < field.len; i++)
		masked[i] = ((const uint8_t *)value)[i] & ((const uint8_t *)mask)[i];
	if (invert || !is_zero(mask, field.len))
		add_equal(ruleset, field, masked, mask, invert);
}

static void add_protocol(struct ruleset *ruleset, uint8_t protocol, bool invert)
{
	if (protocol)
		add_equal(ruleset, FIELD(l4proto), &protocol, NULL, invert);
}

/* Returns whether the entry's jump is a goto. */
static bool add_ipv4_header(struct ruleset *ruleset, const struct ipt_ip *ip)
{
	uint8_t later = 1;

	add_masked(ruleset, address_field(false, SOURCE), &ip->src, &ip->smsk,
		   ip->invflags & IPT_INV_SRCIP);
	add_masked(ruleset, address_field(false, DESTINATION), &ip->dst, &ip->dmsk,
		   ip->invflags & IPT_INV_DSTIP);
	add_masked(ruleset, FIELD(in.name), ip->iniface, ip->iniface_mask,
		   ip->invflags & IPT_INV_VIA_IN);
	add_masked(ruleset, FIELD(out.name), ip->outiface, ip->outiface_mask,
		   ip->invflags & IPT_INV_VIA_OUT);
	add_protocol(ruleset, ip->proto, ip->invflags & IPT_INV_PROTO);
	if (ip->flags & IPT_F_FRAG)
		add_equal(ruleset, FIELD(is_later_fragment), &later, NULL,
			  ip->invflags & IPT_INV_FRAG);
	return ip->flags & IPT_F_GOTO;
}

static bool add_ipv6_header(struct ruleset *ruleset, const struct ip6t_ip6 *ip)
{
	add_masked(ruleset, address_field(true, SOURCE), &ip->src, &ip->smsk,
		   ip->invflags & IP6T_INV_SRCIP);
	add_masked(ruleset, address_field(true, DESTINATION), &ip->dst, &ip->dmsk,
		   ip->invflags & IP6T_INV_DSTIP);
	add_masked(ruleset, FIELD(in.name), ip->iniface, ip->iniface_mask,
		   ip->invflags & IP6T_INV_VIA_IN);
	add_masked(ruleset, FIELD(out.name), ip->outiface, ip->outiface_mask,
		   ip->invflags & IP6T_INV_VIA_OUT);
	if (ip->flags & IP6T_F_PROTO)
		add_protocol(ruleset, ip->proto, ip->invflags & IP6T_INV_PROTO);
	return ip->flags & IP6T_F_GOTO;
}

/* An offset to jump to, or a verdict that is made negative like this. */
#define STANDARD(verdict)	(-(verdict) - 1)

static void add_standard_target(struct parser *parser, int verdict, bool is_goto)
{
	struct chain *chain = verdict >= 0 ? chain_at(parser, verdict) : NULL;
	struct ruleset *ruleset = parser->ruleset;

	if (chain)
		add_verdict(ruleset, is_goto ? ACTION_GOTO : ACTION_JUMP, chain);
	else if (verdict == XT_RETURN)
		add_verdict(ruleset, ACTION_RETURN, NULL);
	else if (verdict == STANDARD(NF_DROP))
		add_drop(ruleset, "drop");
	else if (verdict == STANDARD(NF_QUEUE))
		add_queue(ruleset);
	else if (verdict < 0)
		add_verdict(ruleset, ACTION_ACCEPT, NULL);
	/* A rule with no target jumps to the next. */
}

static void take_rule(struct parser *parser, struct chain *chain, struct entry *entry)
{
	struct extension match, target = target_of(entry);
	struct ruleset *ruleset = parser->ruleset;
	bool is_goto;

	rule_begin(ruleset, chain);
	is_goto = parser->table->family == NFPROTO_IPV6 ?
		  add_ipv6_header(ruleset, &entry->v6.ipv6) :
		  add_ipv4_header(ruleset, &entry->v4.ip);
	while (next_extension(&entry->matches, &match))
		add_match(ruleset, match.name, match.revision, match.options);
	add_counter(ruleset, entry->packets);
	if (streq(target.name, XT_STANDARD_TARGET))
		add_standard_target(parser, span_u32(target.options, 0), is_goto);
	else
		add_target(ruleset, target.name, target.revision, target.options);
	rule_end(ruleset);
}

static bool ends_chain(const struct parser *parser, const struct entry *entry)
{
	size_t offset = entry->offset + entry->size;
	struct entry next;

	return chain_at(parser, offset) || !read_entry(parser, offset, &next) ||
	       streq(target_of(&next).name, XT_ERROR_TARGET);
}

static void take_policy(struct chain *chain, const struct entry *entry)
{
	int verdict = span_u32(target_of(entry).options, 0);

	chain->drops_by_policy = verdict == STANDARD(NF_DROP);
	chain_count_policy(chain, entry->packets);
}

void legacy_take_table(struct ruleset *ruleset, uint8_t family,
		       const struct ipt_getinfo *info, struct span entries)
{
	const char *name = strf("%.*s", (int)sizeof(info->name), info->name);
	struct parser parser = {
		ruleset, ruleset_table(ruleset, true, family, name), info, entries,
	};
	struct chain *chain = NULL;

	parser.table->legacy_size = info->size;
	find_chains(&parser);
	for_each_entry(entry, &parser) {
		chain = chain ?: chain_at(&parser, entry.offset);
		if (!chain)
			continue;
		if (!ends_chain(&parser, &entry)) {
			take_rule(&parser, chain, &entry);
			continue;
		}
		take_policy(chain, &entry);
		chain = NULL;
	}
	map_free(&parser.chains);
}
