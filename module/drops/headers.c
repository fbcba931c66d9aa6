// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's flow dissector follows skb->dev and skb->sk and runs BPF, none
 * of which is safe at a free. This parser reads only the bytes that it is given,
 * one at a time, and so needs no alignment.
 */
#include <linux/if_ether.h>
#include <linux/in.h>
#include <linux/in6.h>
#include <linux/string.h>

#include "drops/headers.h"

#define VLAN_TAG_LEN	4
#define VLAN_ID_MASK	0x0fff
#define IPV4_LEN	20
#define IPV4_OFFSET	0x1fff
#define IPV6_LEN	40
#define IPV6_OFFSET	0xfff8
#define EXTENSION_LEN	8
#define ARP_LEN		8

struct cursor {
	const u8 *at;
	size_t left;
};

/* Return the next @len bytes, or NULL if the packet ends first. */
static const u8 *take(struct cursor *cursor, size_t len)
{
	if (len > cursor->left)
		return NULL;
	cursor->at += len;
	cursor->left -= len;
	return cursor->at - len;
}

/*
 * End the packet where its IP header says, as anything beyond is padding. BIG
 * TCP states a length of 0, which tells us nothing.
 */
static void end_after(struct cursor *cursor, size_t stated, size_t used)
{
	if (stated && stated < used + cursor->left)
		cursor->left = stated > used ? stated - used : 0;
}

static u16 be16_at(const u8 *at)
{
	return at[0] << 8 | at[1];
}

static void parse_l4(struct ndm_flow *flow, struct cursor *cursor)
{
	const u8 *header = take(cursor, 4);

	if (!header)
		return;

	switch (flow->l4) {
	case IPPROTO_TCP:
	case IPPROTO_UDP:
	case IPPROTO_UDPLITE:
	case IPPROTO_SCTP:
		flow->has |= NDM_FLOW_PORTS;
		flow->sport = be16_at(header);
		flow->dport = be16_at(header + 2);
		break;
	case IPPROTO_ICMP:
	case IPPROTO_ICMPV6:
		flow->has |= NDM_FLOW_ICMP;
		flow->sport = header[0];
		flow->dport = header[1];
		break;
	}
}

static void set_ends(struct ndm_flow *flow, u16 family, const u8 *src,
		     const u8 *dst)
{
	size_t len = family == NDM_FLOW_IPV4 ? 4 : 16;

	flow->has |= family;
	memcpy(flow->src, src, len);
	memcpy(flow->dst, dst, len);
}

static void parse_ipv4(struct ndm_flow *flow, struct cursor *cursor)
{
	const u8 *ip = take(cursor, IPV4_LEN);
	size_t len = ip ? (ip[0] & 0x0f) * 4 : 0;

	if (len < IPV4_LEN || ip[0] >> 4 != 4 || !take(cursor, len - IPV4_LEN))
		return;

	end_after(cursor, be16_at(ip + 2), len);
	set_ends(flow, NDM_FLOW_IPV4, ip + 12, ip + 16);
	flow->l4 = ip[9];
	/* Only the first fragment has the ports. */
	if (!(be16_at(ip + 6) & IPV4_OFFSET))
		parse_l4(flow, cursor);
}

static bool is_extension(u8 next)
{
	return next == IPPROTO_HOPOPTS || next == IPPROTO_ROUTING ||
	       next == IPPROTO_DSTOPTS || next == IPPROTO_FRAGMENT;
}

static void parse_ipv6(struct ndm_flow *flow, struct cursor *cursor)
{
	const u8 *ip = take(cursor, IPV6_LEN), *extension;
	bool has_l4_header = true;
	int depth = 0;
	u8 next;

	if (!ip || ip[0] >> 4 != 6)
		return;

	end_after(cursor, be16_at(ip + 4), 0);
	for (next = ip[6]; has_l4_header && is_extension(next);
	     next = extension[0]) {
		extension = take(cursor, EXTENSION_LEN);
		if (!extension || ++depth > NDM_MAX_EXTENSIONS)
			return;
		if (next == IPPROTO_FRAGMENT)
			has_l4_header = !(be16_at(extension + 2) & IPV6_OFFSET);
		else if (!take(cursor, extension[1] * EXTENSION_LEN))
			return;
	}

	set_ends(flow, NDM_FLOW_IPV6, ip + 8, ip + 24);
	flow->l4 = next;
	if (has_l4_header)
		parse_l4(flow, cursor);
}

static void parse_arp(struct ndm_flow *flow, struct cursor *cursor)
{
	const u8 *arp = take(cursor, ARP_LEN), *addresses;
	size_t hardware_len;

	if (!arp || be16_at(arp + 2) != ETH_P_IP || arp[5] != 4)
		return;
	hardware_len = arp[4];
	addresses = take(cursor, 2 * (hardware_len + 4));
	if (!addresses)
		return;

	set_ends(flow, NDM_FLOW_IPV4, addresses + hardware_len,
		 addresses + 2 * hardware_len + 4);
	flow->l4 = NDM_L4_ARP;
}

/**
 * ndm_parse_headers() - read a flow
 * @flow: all zeros, but for a VLAN that the device already took off
 * @ethertype: what @data starts with
 * @data: the bytes after the link header
 * @len: their number
 *
 * Malformed or cut network headers leave the flow unknown; a cut transport
 * header leaves only the ports unknown.
 *
 * Context: any.
 */
void ndm_parse_headers(struct ndm_flow *flow, u16 ethertype, const u8 *data,
		       size_t len)
{
	struct cursor cursor = { .at = data, .left = len };
	int depth = 0;

	while (ethertype == ETH_P_8021Q || ethertype == ETH_P_8021AD) {
		const u8 *tag = take(&cursor, VLAN_TAG_LEN);

		if (!tag || ++depth > NDM_MAX_VLANS)
			return;
		if (!(flow->has & NDM_FLOW_VLAN))
			flow->vlan = be16_at(tag) & VLAN_ID_MASK;
		flow->has |= NDM_FLOW_VLAN;
		ethertype = be16_at(tag + 2);
	}

	if (ethertype == ETH_P_IP)
		parse_ipv4(flow, &cursor);
	else if (ethertype == ETH_P_IPV6)
		parse_ipv6(flow, &cursor);
	else if (ethertype == ETH_P_ARP)
		parse_arp(flow, &cursor);
}
