// SPDX-License-Identifier: GPL-2.0
/* The matches of iptables, as operations. The kernel's are in xt_*.c. */
#include <netinet/in.h>
#include <sys/param.h>
#include <linux/if_arp.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_conntrack_common.h>
#include <linux/netfilter/nfnetlink_acct.h>
#include <linux/netfilter/xt_addrtype.h>
#include <linux/netfilter/xt_connmark.h>
#include <linux/netfilter/xt_conntrack.h>
#include <linux/netfilter/xt_dscp.h>
#include <linux/netfilter/xt_iprange.h>
#include <linux/netfilter/xt_length.h>
#include <linux/netfilter/xt_mac.h>
#include <linux/netfilter/xt_mark.h>
#include <linux/netfilter/xt_multiport.h>
#include <linux/netfilter/xt_owner.h>
#include <linux/netfilter/xt_physdev.h>
#include <linux/netfilter/xt_pkttype.h>
#include <linux/netfilter/xt_rpfilter.h>
#include <linux/netfilter/xt_set.h>
#include <linux/netfilter/xt_state.h>
#include <linux/netfilter/xt_tcpudp.h>
#include <linux/netfilter_ipv4/ipt_ttl.h>
#include <linux/netfilter_ipv6/ip6t_hl.h>

#include "host/firewall/questions.h"
#include "host/firewall/run.h"

/* The options of "icmp" and of "icmp6". */
struct icmp_options {
	uint8_t type, codes[2], invert;
};

union options {
	struct xt_tcp tcp;
	struct xt_udp udp;
	struct icmp_options icmp;
	struct xt_multiport_v1 multiport;
	struct xt_iprange_mtinfo iprange;
	struct xt_length_info length;
	struct xt_mac_info mac;
	struct xt_mark_mtinfo1 mark;
	struct xt_connmark_mtinfo1 connmark;
	struct xt_conntrack_mtinfo3 conntrack;
	struct xt_state_info state;
	struct xt_dscp_info dscp;
	struct xt_tos_match_info tos;
	struct ipt_ttl_info ttl;
	struct ip6t_hl_info hl;
	struct xt_pkttype_info pkttype;
	struct xt_physdev_info physdev;
	struct xt_owner_match_info owner;
	struct xt_addrtype_info_v1 addrtype;
	struct xt_rpfilter_info rpfilter;
	struct xt_set_info_match_v4 set;
	char nfacct[NFACCT_NAME_MAX];
};

static bool is_ipv6(const struct ruleset *ruleset)
{
	return ruleset->rule->chain->table->family == NFPROTO_IPV6;
}

/* Ends the rule unless that flag of the packet is @value. */
static void add_flag(struct ruleset *ruleset, struct field flag, uint8_t value)
{
	add_equal(ruleset, flag, &value, NULL, false);
}

static void add_ports(struct ruleset *ruleset, struct field field,
		      const uint16_t range[2], bool invert)
{
	uint16_t low = htons(range[0]), high = htons(range[1]);

	if (invert || range[0] || range[1] != UINT16_MAX)
		add_within(ruleset, field, &low, &high, invert);
}

static void add_tcp(struct ruleset *ruleset, union options *options)
{
	struct xt_tcp *tcp = &options->tcp;

	add_flag(ruleset, FIELD(is_later_fragment), 0);
	add_ports(ruleset, SOURCE_PORT, tcp->spts, tcp->invflags & XT_TCP_INV_SRCPT);
	add_ports(ruleset, DESTINATION_PORT, tcp->dpts, tcp->invflags & XT_TCP_INV_DSTPT);
	add_equal(ruleset, TCP_FLAGS, &tcp->flg_cmp, &tcp->flg_mask,
		  tcp->invflags & XT_TCP_INV_FLAGS);
	if (tcp->option)
		add_guess(ruleset, "tcp-option");
}

static void add_udp(struct ruleset *ruleset, union options *options)
{
	struct xt_udp *udp = &options->udp;

	add_flag(ruleset, FIELD(is_later_fragment), 0);
	add_ports(ruleset, SOURCE_PORT, udp->spts, udp->invflags & XT_UDP_INV_SRCPT);
	add_ports(ruleset, DESTINATION_PORT, udp->dpts, udp->invflags & XT_UDP_INV_DSTPT);
}

static void add_icmp(struct ruleset *ruleset, union options *options)
{
	struct icmp_options *icmp = &options->icmp;
	uint8_t low[] = { icmp->type, icmp->codes[0] };
	uint8_t high[] = { icmp->type, icmp->codes[1] };

	/* In IPv4, type 255 stands for any. */
	if (icmp->type == 255 && !is_ipv6(ruleset)) {
		memset(low, 0, sizeof(low));
		memset(high, 255, sizeof(high));
	}
	add_flag(ruleset, FIELD(is_later_fragment), 0);
	add_within(ruleset, BYTES(transport, 0, 2), low, high, icmp->invert & 1);
}

static enum truth port_within(struct bits port, uint16_t first, uint16_t last)
{
	uint16_t low = htons(first), high = htons(last);

	return bits_within(port, &low, &high);
}

static enum truth match_multiport(const struct op *op, struct run *run)
{
	const struct xt_multiport_v1 *list = (const void *)op->a;
	size_t count = MIN(list->count, XT_MULTI_PORTS);
	enum truth truth = NO;

	for (size_t i = 0; i < count; i++) {
		uint16_t first = list->ports[i];

		i += list->pflags[i] && i + 1 < count;
		if (list->flags != XT_MULTIPORT_DESTINATION)
			truth = either(truth, port_within(run_field(run, SOURCE_PORT),
							  first, list->ports[i]));
		if (list->flags != XT_MULTIPORT_SOURCE)
			truth = either(truth, port_within(run_field(run, DESTINATION_PORT),
							  first, list->ports[i]));
	}
	return invert_if(list->invert, truth);
}

static void add_multiport(struct ruleset *ruleset, union options *options)
{
	struct xt_multiport_v1 *list = &options->multiport;
	bool to_ports = list->flags == XT_MULTIPORT_DESTINATION && !list->invert;
	uint16_t hull[] = { UINT16_MAX, 0 };

	add_flag(ruleset, FIELD(is_later_fragment), 0);
	add_call(ruleset, match_multiport, list, sizeof(*list),
		 to_ports ? DESTINATION_PORT : NO_FIELD);
	/* The sieve cannot see into the list, but can use its two extremes. */
	for (size_t i = 0; i < MIN(list->count, XT_MULTI_PORTS); i++) {
		hull[0] = MIN(hull[0], list->ports[i]);
		hull[1] = MAX(hull[1], list->ports[i]);
	}
	if (to_ports)
		add_ports(ruleset, DESTINATION_PORT, hull, false);
}

static void add_iprange(struct ruleset *ruleset, union options *options)
{
	struct xt_iprange_mtinfo *range = &options->iprange;

	if (range->flags & IPRANGE_SRC)
		add_within(ruleset, address_field(is_ipv6(ruleset), SOURCE),
			   &range->src_min, &range->src_max,
			   range->flags & IPRANGE_SRC_INV);
	if (range->flags & IPRANGE_DST)
		add_within(ruleset, address_field(is_ipv6(ruleset), DESTINATION),
			   &range->dst_min, &range->dst_max,
			   range->flags & IPRANGE_DST_INV);
}

static enum truth match_length(const struct op *op, struct run *run)
{
	const struct xt_length_info *length = (const void *)op->a;
	const struct fields *packet = &run->matched->value;
	enum truth truth = MAYBE;

	if (!run->matched->known.min_len)
		return MAYBE;
	if (packet->max_len < length->min || packet->min_len > length->max)
		truth = NO;
	else if (packet->min_len >= length->min && packet->max_len <= length->max)
		truth = YES;
	return invert_if(length->invert, truth);
}

static void add_length(struct ruleset *ruleset, union options *options)
{
	add_call(ruleset, match_length, options, sizeof(options->length), FIELD(len));
}

static void add_mac(struct ruleset *ruleset, union options *options)
{
	uint16_t ethernet = ARPHRD_ETHER;

	add_equal(ruleset, FIELD(in_type), &ethernet, NULL, false);
	add_flag(ruleset, FIELD(has_link), 1);
	add_equal(ruleset, BYTES(link, ETH_ALEN, ETH_ALEN), options->mac.srcaddr, NULL,
		  options->mac.invert);
}

static void add_mark(struct ruleset *ruleset, union options *options)
{
	add_equal(ruleset, FIELD(mark), &options->mark.mark, &options->mark.mask,
		  options->mark.invert);
}

static void add_connmark(struct ruleset *ruleset, union options *options)
{
	add_flag(ruleset, FIELD(has_ct), 1);
	add_equal(ruleset, FIELD(ct.mark), &options->connmark.mark,
		  &options->connmark.mask, options->connmark.invert);
}

/* The bits for the other states are the same in nftables and in both matches. */
static enum truth in_states(struct run *run, uint32_t states, uint32_t untracked)
{
	uint32_t mask = states & (NF_CT_STATE_BIT(IP_CT_NEW) * 2 - 1);

	if (states & untracked)
		mask |= NF_CT_STATE_UNTRACKED_BIT;
	return bits_any(run_field(run, FIELD(ct.state)), &mask);
}

static enum truth match_state(const struct op *op, struct run *run)
{
	const struct xt_state_info *state = (const void *)op->a;

	return in_states(run, state->statemask, XT_STATE_UNTRACKED);
}

static void add_state(struct ruleset *ruleset, union options *options)
{
	add_call(ruleset, match_state, options, sizeof(options->state), FIELD(ct.state));
}

static enum truth has_status(struct run *run, uint32_t mask)
{
	return both(packet_flag(run->matched, FIELD(has_ct)),
		    bits_any(run_field(run, FIELD(ct.status)), &mask));
}

/* One of the options of "conntrack", given what its test came to. */
static enum truth option(const struct xt_conntrack_mtinfo3 *info, uint16_t flag,
			 enum truth truth)
{
	return info->match_flags & flag ? invert_if(info->invert_flags & flag, truth) :
					  YES;
}

static enum truth match_tuples(const struct xt_conntrack_mtinfo3 *info,
			       struct run *run)
{
	const uint16_t ports[][2] = {
		{ info->origsrc_port, info->origsrc_port_high },
		{ info->origdst_port, info->origdst_port_high },
		{ info->replsrc_port, info->replsrc_port_high },
		{ info->repldst_port, info->repldst_port_high },
	};
	const union nf_inet_addr *addresses[][2] = {
		{ &info->origsrc_addr, &info->origsrc_mask },
		{ &info->origdst_addr, &info->origdst_mask },
		{ &info->replsrc_addr, &info->replsrc_mask },
		{ &info->repldst_addr, &info->repldst_mask },
	};
	bool ipv6 = run->matched->value.nfproto == NFPROTO_IPV6;
	enum truth truth = YES;

	for (int i = 0; i < 4; i++) {
		struct bits address = run_field(run, tuple_address(ipv6, i / 2, i % 2));
		struct bits port = run_field(run, tuple_port(i / 2, i % 2));

		truth = both(truth, option(info, XT_CONNTRACK_ORIGSRC << i,
					   bits_equal(address, addresses[i][0],
						      addresses[i][1])));
		truth = both(truth, option(info, XT_CONNTRACK_ORIGSRC_PORT << i,
					   port_within(port, ports[i][0], ports[i][1])));
	}
	return truth;
}

static enum truth match_entry(const struct xt_conntrack_mtinfo3 *info,
			      struct run *run)
{
	enum truth replies = packet_flag(run->matched, FIELD(ct.direction));
	uint8_t protocol = info->l4proto;
	enum truth truth;

	truth = option(info, XT_CONNTRACK_DIRECTION, invert_if(true, replies));
	truth = both(truth, option(info, XT_CONNTRACK_PROTO,
				   bits_equal(run_field(run, FIELD(ct.l4proto)),
					      &protocol, NULL)));
	truth = both(truth, option(info, XT_CONNTRACK_STATUS,
				   has_status(run, info->status_mask)));
	truth = both(truth, option(info, XT_CONNTRACK_EXPIRES, MAYBE));
	return both(truth, match_tuples(info, run));
}

/* A packet with no entry passes all other options, provided that a state is one. */
static enum truth match_conntrack(const struct op *op, struct run *run)
{
	const struct xt_conntrack_mtinfo3 *info = (const void *)op->a;
	enum truth has_entry = packet_flag(run->matched, FIELD(has_ct));
	enum truth without = truth_of(info->match_flags & XT_CONNTRACK_STATE);
	enum truth with = match_entry(info, run), state;
	uint32_t nat = 0;

	if (info->state_mask & XT_CONNTRACK_STATE_SNAT)
		nat |= IPS_SRC_NAT;
	if (info->state_mask & XT_CONNTRACK_STATE_DNAT)
		nat |= IPS_DST_NAT;
	state = either(in_states(run, info->state_mask, XT_CONNTRACK_STATE_UNTRACKED),
		       has_status(run, nat));
	return both(option(info, XT_CONNTRACK_STATE, state),
		    has_entry == YES || with == without ? with :
		    has_entry == NO ? without : MAYBE);
}

static void add_conntrack(struct ruleset *ruleset, union options *options)
{
	add_call(ruleset, match_conntrack, options, sizeof(options->conntrack),
		 FIELD(ct.state));
}

static void add_traffic_class(struct ruleset *ruleset, uint8_t value, uint8_t mask,
			      bool invert)
{
	int shift = is_ipv6(ruleset) ? 4 : 0;
	uint16_t word = htons(value << shift), word_mask = htons(mask << shift);

	add_equal(ruleset, BYTES(network, 0, 2), &word, &word_mask, invert);
}

static void add_dscp(struct ruleset *ruleset, union options *options)
{
	add_traffic_class(ruleset, options->dscp.dscp << XT_DSCP_SHIFT, XT_DSCP_MASK,
			  options->dscp.invert);
}

static void add_tos(struct ruleset *ruleset, union options *options)
{
	add_traffic_class(ruleset, options->tos.tos_value, options->tos.tos_mask,
			  options->tos.invert);
}

/* "hl" has the same options as "ttl". */
static void add_ttl(struct ruleset *ruleset, union options *options)
{
	uint8_t mode = options->ttl.mode, ttl = options->ttl.ttl;
	uint8_t low = mode == IPT_TTL_GT ? 0 : ttl;
	uint8_t high = mode == IPT_TTL_LT ? UINT8_MAX : ttl;

	add_within(ruleset, ttl_field(is_ipv6(ruleset)), &low, &high, mode != IPT_TTL_EQ);
}

static void add_pkttype(struct ruleset *ruleset, union options *options)
{
	uint8_t type = options->pkttype.pkttype;

	add_equal(ruleset, FIELD(pkttype), &type, NULL, options->pkttype.invert);
}

static enum truth port_option(const struct xt_physdev_info *info, uint8_t flag,
			      enum truth truth)
{
	return info->bitmask & flag ? invert_if(info->invert & flag, truth) : YES;
}

static enum truth match_physdev(const struct op *op, struct run *run)
{
	const struct xt_physdev_info *info = (const void *)op->a;
	enum truth bridged = packet_flag(run->matched, FIELD(has_bridge_info));
	enum truth without = truth_of(!(info->bitmask & ~info->invert));
	static const uint32_t any = UINT32_MAX;
	enum truth has_in = bits_any(run_field(run, FIELD(in_port.index)), &any);
	enum truth has_out = bits_any(run_field(run, FIELD(out_port.index)), &any);
	enum truth with, name;

	with = both(port_option(info, XT_PHYSDEV_OP_BRIDGED, has_out),
		    port_option(info, XT_PHYSDEV_OP_ISOUT, has_out));
	with = both(with, port_option(info, XT_PHYSDEV_OP_ISIN, has_in));
	name = bits_equal(run_field(run, FIELD(in_port.name)), info->physindev,
			  info->in_mask);
	with = both(with, port_option(info, XT_PHYSDEV_OP_IN, has_in == YES ? name : MAYBE));
	name = bits_equal(run_field(run, FIELD(out_port.name)), info->physoutdev,
			  info->out_mask);
	if (info->bitmask & XT_PHYSDEV_OP_OUT)
		with = both(with, both(has_out, port_option(info, XT_PHYSDEV_OP_OUT, name)));
	return bridged == YES || with == without ? with : bridged == NO ? without : MAYBE;
}

static void add_physdev(struct ruleset *ruleset, union options *options)
{
	add_call(ruleset, match_physdev, options, sizeof(options->physdev), NO_FIELD);
}

static enum truth match_owner(const struct op *op, struct run *run)
{
	const struct xt_owner_match_info *info = (const void *)op->a;
	uint32_t uid = run->matched->value.uid;
	enum truth truth = YES;

	if (!run->matched->known.uid)
		return MAYBE;
	if (info->match & info->invert & XT_OWNER_SOCKET)
		return NO;
	if (info->match & XT_OWNER_UID)
		truth = invert_if(info->invert & XT_OWNER_UID,
				  truth_of(uid >= info->uid_min && uid <= info->uid_max));
	return info->match & XT_OWNER_GID ? both(truth, MAYBE) : truth;
}

static void add_owner(struct ruleset *ruleset, union options *options)
{
	add_call(ruleset, match_owner, options, sizeof(options->owner), FIELD(uid));
}

static void add_addrtype(struct ruleset *ruleset, union options *options)
{
	add_call(ruleset, match_addrtype, options, sizeof(options->addrtype), NO_FIELD);
}

static void add_rpfilter(struct ruleset *ruleset, union options *options)
{
	add_call(ruleset, match_rpfilter, options, sizeof(options->rpfilter),
		 FIELD(reverse_path));
}

static void add_set(struct ruleset *ruleset, union options *options)
{
	struct xt_set_info_match_v4 *set = &options->set;

	if ((set->match_set.flags & IPSET_RETURN_NOMATCH) || set->packets.op ||
	    set->bytes.op || (set->flags & IPSET_FLAG_RETURN_NOMATCH))
		add_guess(ruleset, "set");
	else
		add_call(ruleset, match_ipset, set, sizeof(set->match_set), NO_FIELD);
}

static void add_nfacct(struct ruleset *ruleset, union options *options)
{
	add_call(ruleset, match_nfacct, options, sizeof(options->nfacct), NO_FIELD);
}

/* These fail, whatever their options, if the packet lacks their header. */
static void add_extension_header(struct ruleset *ruleset, union options *options)
{
	add_flag(ruleset, FIELD(has_extensions), 1);
	add_guess(ruleset, "exthdr");
}

/* Other revisions have other options, and count as unknown. */
static const struct {
	char name[10];
	uint8_t revision;
	void (*add)(struct ruleset *ruleset, union options *options);
} known_matches[] = {
	{ "tcp", 0, add_tcp },
	{ "udp", 0, add_udp },
	{ "udplite", 0, add_udp },
	{ "icmp", 0, add_icmp },
	{ "icmp6", 0, add_icmp },
	{ "multiport", 1, add_multiport },
	{ "iprange", 1, add_iprange },
	{ "length", 0, add_length },
	{ "mac", 0, add_mac },
	{ "mark", 1, add_mark },
	{ "connmark", 1, add_connmark },
	{ "state", 0, add_state },
	{ "conntrack", 3, add_conntrack },
	{ "dscp", 0, add_dscp },
	{ "tos", 1, add_tos },
	{ "ttl", 0, add_ttl },
	{ "hl", 0, add_ttl },
	{ "pkttype", 0, add_pkttype },
	{ "physdev", 0, add_physdev },
	{ "owner", 1, add_owner },
	{ "addrtype", 1, add_addrtype },
	{ "rpfilter", 0, add_rpfilter },
	{ "nfacct", 0, add_nfacct },
	{ "nfacct", 1, add_nfacct },
	{ "rt", 0, add_extension_header },
	{ "frag", 0, add_extension_header },
	{ "hbh", 0, add_extension_header },
	{ "dst", 0, add_extension_header },
	{ "set", 1, add_set },
	{ "set", 2, add_set },
	{ "set", 4, add_set },
};

void add_match(struct ruleset *ruleset, const char *name, unsigned int revision,
	       struct span data)
{
	uint8_t family = ruleset->rule->chain->table->family;
	union options options;

	/* Calico's first comment is a hash, and its second says what the rule does. */
	if (streq(name, "comment")) {
		ruleset->rule->comment = ruleset_string(ruleset, data);
		return;
	}
	span_copy(data, &options, sizeof(options));
	for (size_t i = 0; i < ARRAY_SIZE(known_matches); i++) {
		/* ebtables gives some of these names to other matches. */
		if (streq(known_matches[i].name, name) &&
		    known_matches[i].revision == revision &&
		    (family == NFPROTO_IPV4 || family == NFPROTO_IPV6)) {
			known_matches[i].add(ruleset, &options);
			return;
		}
	}
	add_guess(ruleset, name);
}
