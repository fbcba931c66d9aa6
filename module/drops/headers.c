// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's flow dissector follows skb->dev and skb->sk and runs BPF, none
 * of which is safe at a free. This parser reads only the bytes that it is given,
 * and needs no alignment.
 */
#include <linux/if_ether.h>
#include <linux/in.h>
#include <linux/in6.h>
#include <linux/string.h>

#include "drops/headers.h"

#define VLAN_TAG_LEN	4
#define VLAN_ID_MASK	0x0fff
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

static __always_inline void parse_l4(struct ndm_flow *flow, struct ndm_headers *headers,
				     struct cursor *cursor)
{
	const u8 *header = take(cursor, NDM_PORTS_LEN);

	if (!header || headers->fragment == NDM_FRAG_LATER)
		return;

	if (flow->l4 == IPPROTO_TCP &&
	    take(cursor, NDM_TCP_FLAGS_AT + 1 - NDM_PORTS_LEN)) {
		headers->has_tcp_flags = true;
		headers->tcp_flags = header[NDM_TCP_FLAGS_AT];
	}

	if (ndm_has_ports(flow->l4)) {
		flow->has |= NDM_FLOW_PORTS;
		flow->sport = ndm_be16_at(header);
		flow->dport = ndm_be16_at(header + 2);
	} else if (flow->l4 == IPPROTO_ICMP || flow->l4 == IPPROTO_ICMPV6) {
		flow->has |= NDM_FLOW_ICMP;
		flow->sport = header[0];
		flow->dport = header[1];
	}
}

static __always_inline void set_ends(struct ndm_flow *flow, u16 family,
				     const u8 *src, const u8 *dst)
{
	size_t len = family == NDM_FLOW_IPV4 ? 4 : 16;

	flow->has |= family;
	memcpy(flow->src, src, len);
	memcpy(flow->dst, dst, len);
}

static enum ndm_fragment ipv4_fragment(u16 bits)
{
	if (bits & NDM_IPV4_OFFSET)
		return NDM_FRAG_LATER;
	if (bits & NDM_IPV4_MORE)
		return NDM_FRAG_FIRST;
	return bits & NDM_IPV4_DONT ? NDM_FRAG_DONT : NDM_FRAG_NONE;
}

static void parse_ipv4(struct ndm_flow *flow, struct ndm_headers *headers, struct cursor *cursor)
{
	const u8 *ip = take(cursor, NDM_IPV4_LEN);
	size_t len = ip ? (ip[0] & 0x0f) * 4 : 0;

	if (len < NDM_IPV4_LEN || ip[0] >> 4 != 4 || !take(cursor, len - NDM_IPV4_LEN))
		return;

	end_after(cursor, ndm_be16_at(ip + 2), len);
	set_ends(flow, NDM_FLOW_IPV4, ip + 12, ip + 16);
	flow->l4 = ip[9];
	headers->is_ip = true;
	headers->ip_len = ndm_be16_at(ip + 2);
	headers->l4_offset = len;
	headers->ttl = ip[8];
	headers->tos = ip[1];
	headers->fragment = ipv4_fragment(ndm_be16_at(ip + 6));
	parse_l4(flow, headers, cursor);
}

static bool is_extension(u8 next)
{
	return next == IPPROTO_HOPOPTS || next == IPPROTO_ROUTING ||
	       next == IPPROTO_DSTOPTS || next == IPPROTO_FRAGMENT;
}

static void parse_ipv6(struct ndm_flow *flow, struct ndm_headers *headers, struct cursor *cursor)
{
	const u8 *ip = take(cursor, NDM_IPV6_LEN), *extension;
	enum ndm_fragment fragment = NDM_FRAG_NONE;
	int depth = 0;
	u8 next;

	if (!ip || ip[0] >> 4 != 6)
		return;

	end_after(cursor, ndm_be16_at(ip + 4), 0);
	for (next = ip[6]; fragment != NDM_FRAG_LATER && is_extension(next);
	     next = extension[0]) {
		extension = take(cursor, EXTENSION_LEN);
		if (!extension || ++depth > NDM_MAX_EXTENSIONS)
			return;
		if (next == IPPROTO_FRAGMENT)
			fragment = ndm_be16_at(extension + 2) & IPV6_OFFSET ?
				   NDM_FRAG_LATER : NDM_FRAG_FIRST;
		else if (!take(cursor, extension[1] * EXTENSION_LEN))
			return;
	}

	set_ends(flow, NDM_FLOW_IPV6, ip + 8, ip + 24);
	flow->l4 = next;
	headers->is_ip = true;
	headers->ip_len = ndm_be16_at(ip + 4) ? ndm_be16_at(ip + 4) + NDM_IPV6_LEN : 0;
	headers->l4_offset = cursor->at - ip;
	headers->ttl = ip[7];
	headers->tos = (ndm_be16_at(ip) >> 4) & 0xff;
	headers->fragment = fragment;
	parse_l4(flow, headers, cursor);
}

static void parse_arp(struct ndm_flow *flow, struct cursor *cursor)
{
	const u8 *arp = take(cursor, ARP_LEN), *addresses;
	size_t hardware_len;

	if (!arp || ndm_be16_at(arp + 2) != ETH_P_IP || arp[5] != 4)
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
 * ndm_parse_headers() - read a packet's headers
 * @flow: all zeros, but for a VLAN that the device already took off; gets the flow
 * @headers: all zeros; gets the rest
 * @ethertype: what @data starts with
 * @data: the bytes after the link header
 * @len: their number
 *
 * Malformed or cut network headers leave the flow unknown; a cut transport
 * header leaves only the ports unknown.
 *
 * Context: any.
 */
void ndm_parse_headers(struct ndm_flow *flow, struct ndm_headers *headers, u16 ethertype,
		       const u8 *data, size_t len)
{
	struct cursor cursor = { .at = data, .left = len };
	int depth = 0;

	while (ethertype == ETH_P_8021Q || ethertype == ETH_P_8021AD) {
		const u8 *tag = take(&cursor, VLAN_TAG_LEN);

		if (!tag || ++depth > NDM_MAX_VLANS)
			return;
		if (!(flow->has & NDM_FLOW_VLAN))
			flow->vlan = ndm_be16_at(tag) & VLAN_ID_MASK;
		flow->has |= NDM_FLOW_VLAN;
		headers->tags_len += VLAN_TAG_LEN;
		ethertype = ndm_be16_at(tag + 2);
	}

	if (ethertype == ETH_P_IP)
		parse_ipv4(flow, headers, &cursor);
	else if (ethertype == ETH_P_IPV6)
		parse_ipv6(flow, headers, &cursor);
	else if (ethertype == ETH_P_ARP)
		parse_arp(flow, &cursor);
}
