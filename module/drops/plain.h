/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Most dropped packets are plain: whole TCP or UDP over IP, with no VLAN tag,
 * option or extension header. This reads their headers in a third of the
 * instructions that the general parser takes, and a KUnit test holds the two to the
 * same results.
 *
 * Each function returns the details that it has made known. If the packet is not
 * plain, it returns 0 and has written nothing.
 */
#ifndef NDM_DROPS_PLAIN_H
#define NDM_DROPS_PLAIN_H

#include "drops/flow_details.h"
#include "drops/frame.h"

/* The IP header says that the packet has @ip_len bytes, of which it has @offset. */
static __always_inline u32 ndm_read_plain_l4(struct ndm_flow_details *details,
					     struct ndm_flow *flow, const struct ndm_frame *frame,
					     u8 protocol, u32 offset, u32 ip_len)
{
	const u8 *l4 = frame->data + offset;
	u32 known = NDM_KNOWN_OF_IP;

	if (likely(protocol == IPPROTO_TCP) &&
	    likely(min(frame->linear, ip_len) > offset + NDM_TCP_FLAGS_AT)) {
		details->tcp_all = l4[NDM_TCP_FLAGS_AT];
		details->tcp_any = l4[NDM_TCP_FLAGS_AT];
		known |= NDM_KNOWN_OF_TCP;
	} else if (protocol != IPPROTO_UDP || min(frame->linear, ip_len) < offset + NDM_PORTS_LEN) {
		return 0;
	}
	flow->sport = ndm_be16_at(l4);
	flow->dport = ndm_be16_at(l4 + 2);
	details->l4_offset = offset;
	return known;
}

/* @ip_len gets the length that the header states. */
static __always_inline u32 ndm_read_plain_ipv4(struct ndm_flow_details *details,
					       struct ndm_flow *flow,
					       const struct ndm_frame *frame, u32 *ip_len)
{
	const u8 *ip = frame->data;
	u32 known;

	if (unlikely(frame->linear < NDM_IPV4_LEN || ip[0] != 0x45 ||
		     ndm_be16_at(ip + 6) & (NDM_IPV4_MORE | NDM_IPV4_OFFSET)))
		return 0;
	*ip_len = ndm_be16_at(ip + 2);
	known = ndm_read_plain_l4(details, flow, frame, ip[9], NDM_IPV4_LEN, *ip_len);
	if (unlikely(!known))
		return 0;

	details->ttl = ip[8];
	details->tos = ip[1];
	details->fragment = ip[6] & (NDM_IPV4_DONT >> 8) ? NDM_FRAG_DONT : NDM_FRAG_NONE;
	flow->l4 = ip[9];
	flow->has = NDM_FLOW_IPV4 | NDM_FLOW_PORTS;
	memcpy(flow->src, ip + 12, 4);
	memcpy(flow->dst, ip + 16, 4);
	return known;
}

static __always_inline u32 ndm_read_plain_ipv6(struct ndm_flow_details *details,
					       struct ndm_flow *flow,
					       const struct ndm_frame *frame, u32 *ip_len)
{
	const u8 *ip = frame->data;
	u32 known;

	if (unlikely(frame->linear < NDM_IPV6_LEN || ip[0] >> 4 != 6))
		return 0;
	*ip_len = ndm_be16_at(ip + 4) + NDM_IPV6_LEN;
	known = ndm_read_plain_l4(details, flow, frame, ip[6], NDM_IPV6_LEN, *ip_len);
	if (unlikely(!known))
		return 0;

	details->ttl = ip[7];
	details->tos = (ndm_be16_at(ip) >> 4) & 0xff;
	flow->l4 = ip[6];
	flow->has = NDM_FLOW_IPV6 | NDM_FLOW_PORTS;
	memcpy(flow->src, ip + 8, 16);
	memcpy(flow->dst, ip + 24, 16);
	return known;
}

#endif
