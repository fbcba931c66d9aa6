// SPDX-License-Identifier: GPL-2.0
/* "-m set": the kernel is asked as "ipset test" asks, which counts nothing. */
#include <netinet/in.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nfnetlink.h>
#include <linux/netfilter/xt_set.h>

#include "host/firewall/questions.h"
#include "host/firewall/run.h"
#include "match.h"

#define OLDEST_PROTOCOL	6
#define MAX_MEMBERS	64

struct ipset {
	const char *name;
	const char *type;	/* "hash:ip,port", or "" if it could not be read */
	uint8_t family;
	/* Of a list:set. */
	const char *members[MAX_MEMBERS];
	size_t nr_members;
	struct ruleset *ruleset;
};

static struct nlmsghdr *request_about(const char *name, int command, int flags)
{
	struct nlmsghdr *request = netfilter_request(NFNL_SUBSYS_IPSET, command, flags,
						     NFPROTO_IPV4);

	mnl_attr_put_u8(request, IPSET_ATTR_PROTOCOL, OLDEST_PROTOCOL);
	mnl_attr_put_strz(request, IPSET_ATTR_SETNAME, strf("%.*s", IPSET_MAXNAMELEN, name));
	return request;
}

static void take_header(struct span message, void *context)
{
	struct span attrs = span_skip(message, sizeof(struct nfgenmsg));
	struct ipset *set = context;

	set->type = ruleset_string(set->ruleset, span_attr(attrs, IPSET_ATTR_TYPENAME));
	set->family = span_u8(span_attr(attrs, IPSET_ATTR_FAMILY));
}

static void take_members(struct span message, void *context)
{
	struct span attrs = span_skip(message, sizeof(struct nfgenmsg)), item;
	struct span list = span_attr(attrs, IPSET_ATTR_ADT);
	struct ipset *set = context;
	unsigned int type;

	while (span_next(&list, &type, &item)) {
		if (set->nr_members == MAX_MEMBERS)
			set->type = "";
		else
			set->members[set->nr_members++] =
				ruleset_string(set->ruleset, span_attr(item, IPSET_ATTR_NAME));
	}
}

static struct ipset *ipset_named(struct ruleset *ruleset, const char *name)
{
	void **slot = answer_slot(ruleset, take_header, name, strnlen(name, IPSET_MAXNAMELEN));
	struct ipset *set = *slot;

	if (set)
		return set;
	set = arena_alloc(&ruleset->arena, sizeof(*set));
	*slot = set;
	set->name = ruleset_copy(ruleset, name, strlen(name) + 1);
	set->type = "";
	set->ruleset = ruleset;
	ask_kernel(ruleset, NETLINK_NETFILTER, request_about(name, IPSET_CMD_HEADER, 0),
		   take_header, set);
	if (streq(set->type, "list:set") &&
	    ask_kernel(ruleset, NETLINK_NETFILTER,
		       request_about(name, IPSET_CMD_LIST, NLM_F_DUMP), take_members, set))
		set->type = "";
	return set;
}

static struct ipset *ipset_at(struct ruleset *ruleset, ip_set_id_t index)
{
	struct ipset *set = *answer_slot(ruleset, ask_ipset_name, &index, sizeof(index));

	if (!set) {
		set = ipset_named(ruleset, ask_ipset_name(index));
		*answer_slot(ruleset, ask_ipset_name, &index, sizeof(index)) = set;
	}
	return set;
}

/* The parts of an element, as the packet gives them. */
struct entry {
	uint8_t addresses[2][16], nr_addresses, address_len;
	uint8_t has_port, protocol;
	uint16_t port;
};

static enum truth take_known(void *to, struct bits bits)
{
	memcpy(to, bits.value, bits.len);
	return bits_are_known(bits) ? YES : MAYBE;
}

/* ICMP has its type and code for a port. */
static enum truth take_port(struct entry *entry, const struct ipset *set, struct run *run,
			    enum end end)
{
	uint8_t protocol = run->matched->value.l4proto;

	entry->has_port = true;
	if (take_known(&entry->protocol, run_field(run, FIELD(l4proto))) != YES)
		return MAYBE;
	if (protocol == IPPROTO_TCP || protocol == IPPROTO_UDP)
		return take_known(&entry->port, run_field(run, port_field(end)));
	if (streq(set->type, "bitmap:port"))
		return NO;
	if (protocol == IPPROTO_SCTP || protocol == IPPROTO_UDPLITE)
		return take_known(&entry->port, run_field(run, port_field(end)));
	if (protocol == (entry->address_len == 4 ? IPPROTO_ICMP : IPPROTO_ICMPV6))
		return take_known(&entry->port, run_field(run, BYTES(transport, 0, 2)));
	return MAYBE;
}

/* YES if @entry is complete, and otherwise the result of the match. */
static enum truth fill_entry(struct entry *entry, const struct ipset *set,
			     const struct xt_set_info *info, struct run *run)
{
	const char *parts = strchr(set->type, ':') + 1, *part;
	bool ipv6 = run->matched->value.nfproto == NFPROTO_IPV6;
	enum truth truth = YES;

	entry->address_len = ipv6 ? 16 : 4;
	for (int i = 1; (part = next_word(&parts)); i++) {
		enum end end = i < 8 && (info->flags & 1 << i) ? SOURCE : DESTINATION;

		if (i > info->dim)
			return NO;
		if (matches("ip|net", part) && entry->nr_addresses < 2)
			truth = both(truth, take_known(entry->addresses[entry->nr_addresses++],
						       run_field(run, address_field(ipv6, end))));
		else if (streq(part, "port"))
			truth = both(truth, take_port(entry, set, run, end));
		else
			truth = both(truth, MAYBE);
	}
	return truth;
}

static void put_entry(struct nlmsghdr *request, const struct entry *entry)
{
	struct nlattr *data = mnl_attr_nest_start(request, IPSET_ATTR_DATA), *address;
	int family = entry->address_len == 4 ? IPSET_ATTR_IPADDR_IPV4 : IPSET_ATTR_IPADDR_IPV6;

	for (int i = 0; i < entry->nr_addresses; i++) {
		address = mnl_attr_nest_start(request, i ? IPSET_ATTR_IP2 : IPSET_ATTR_IP);
		mnl_attr_put(request, family | NLA_F_NET_BYTEORDER, entry->address_len,
			     entry->addresses[i]);
		mnl_attr_nest_end(request, address);
	}
	if (entry->has_port)
		mnl_attr_put_u16(request, IPSET_ATTR_PORT | NLA_F_NET_BYTEORDER, entry->port);
	if (entry->has_port && entry->nr_addresses)
		mnl_attr_put_u8(request, IPSET_ATTR_PROTO, entry->protocol);
	mnl_attr_nest_end(request, data);
}

static void take_nothing(struct span message, void *context)
{
}

static enum truth test_entry(struct ipset *set, const struct entry *entry)
{
	static enum truth truths[] = { NO, MAYBE, YES };
	void **slot = answer_slot(set->ruleset, set, entry, sizeof(*entry));
	struct nlmsghdr *request;
	int error;

	if (!*slot) {
		request = request_about(set->name, IPSET_CMD_TEST, NLM_F_ACK);
		put_entry(request, entry);
		error = ask_kernel(set->ruleset, NETLINK_NETFILTER, request, take_nothing, NULL);
		*slot = &truths[!error ? YES : error == IPSET_ERR_EXIST ? NO : MAYBE];
	}
	return *(enum truth *)*slot;
}

static enum truth test_set(struct ipset *set, const struct xt_set_info *info, struct run *run)
{
	struct entry entry = {};
	enum truth truth;

	if (!strchr(set->type, ':'))
		return MAYBE;
	if (set->family != NFPROTO_UNSPEC && set->family != run->matched->value.nfproto)
		return NO;
	truth = fill_entry(&entry, set, info, run);
	return truth == YES ? test_entry(set, &entry) : truth;
}

void note_changing_ipset(struct ruleset *ruleset, uint16_t index)
{
	*answer_slot(ruleset, note_changing_ipset, &index, sizeof(index)) = ruleset;
}

enum truth match_ipset(const struct op *op, struct run *run)
{
	const struct xt_set_info *info = (const void *)op->a;
	struct ipset *set = ipset_at(run->ruleset, info->index);
	enum truth truth = NO;

	if (!streq(set->type, "list:set"))
		truth = test_set(set, info, run);
	for (size_t i = 0; i < set->nr_members; i++)
		truth = either(truth, test_set(ipset_named(run->ruleset, set->members[i]),
					       info, run));
	/* The dropped packet itself may have put its sender there. */
	if (*answer_slot(run->ruleset, note_changing_ipset, &info->index, sizeof(info->index)))
		truth = both(truth, MAYBE);
	if (run->doubt_sets)
		truth = MAYBE;
	return invert_if(info->flags & IPSET_INV_MATCH, truth);
}
