/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a flow, and other fields that rules test, from a packet's bytes. */
#ifndef NDM_DROPS_HEADERS_H
#define NDM_DROPS_HEADERS_H

#include <linux/in.h>
#include <linux/string.h>
#include <linux/types.h>

/* How far into a packet, and past how many headers, we look for a flow. */
#define NDM_HEADER_BYTES	256
#define NDM_MAX_VLANS		4
#define NDM_MAX_EXTENSIONS	8

#define NDM_IPV4_LEN		20
#define NDM_IPV4_DONT		0x4000
#define NDM_IPV4_MORE		0x2000
#define NDM_IPV4_OFFSET		0x1fff
#define NDM_IPV6_LEN		40
#define NDM_PORTS_LEN		4
#define NDM_TCP_FLAGS_AT	13

/* This is above any IP protocol number. */
#define NDM_L4_ARP		256

#define NDM_FLOW_IPV4		0x01
#define NDM_FLOW_IPV6		0x02
#define NDM_FLOW_PORTS		0x04
#define NDM_FLOW_ICMP		0x08	/* type and code stand in the ports */
#define NDM_FLOW_VLAN		0x10
#define NDM_FLOW_KNOWN		(NDM_FLOW_IPV4 | NDM_FLOW_IPV6)

/* A flow is part of a hash key, so it has no padding, and unknowns are 0. */
struct ndm_flow {
	u8 src[16];
	u8 dst[16];
	u16 sport;
	u16 dport;
	u16 l4 : 9;
	u16 has : 7;	/* NDM_FLOW_* */
	u16 vlan;	/* the outermost */
};

enum ndm_fragment {
	NDM_FRAG_NONE,
	NDM_FRAG_DONT,		/* It is whole, and must stay so. */
	NDM_FRAG_FIRST,
	NDM_FRAG_LATER,
};

/**
 * struct ndm_headers - what a packet's headers say beside its flow; 0 if unknown
 * @tags_len: the bytes of VLAN tags before the network header
 * @is_ip: it is IPv4 or IPv6, and all from @ip_len to @fragment is known
 * @ip_len: the length that the IP header states, itself included; 0 for BIG TCP
 * @l4_offset: the length of the IP header with its options or extensions
 * @ttl: the time to live, or hop limit
 * @tos: the type of service, or traffic class
 * @fragment: an enum ndm_fragment
 * @has_tcp_flags: @tcp_flags is known
 * @tcp_flags: the byte that has FIN as its lowest bit
 */
struct ndm_headers {
	u16 tags_len;
	bool is_ip;
	u32 ip_len;
	u16 l4_offset;
	u8 ttl;
	u8 tos;
	u8 fragment;
	bool has_tcp_flags;
	u8 tcp_flags;
};

static inline bool ndm_has_ports(u16 l4)
{
	return l4 == IPPROTO_TCP || l4 == IPPROTO_UDP ||
	       l4 == IPPROTO_UDPLITE || l4 == IPPROTO_SCTP;
}

static __always_inline u16 ndm_be16_at(const u8 *at)
{
	__be16 value;

	memcpy(&value, at, sizeof(value));
	return ntohs(value);
}

void ndm_parse_headers(struct ndm_flow *flow, struct ndm_headers *headers, u16 ethertype,
		       const u8 *data, size_t len);

#endif
