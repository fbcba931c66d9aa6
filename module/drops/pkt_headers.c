// SPDX-License-Identifier: GPL-2.0
/*
 * Finding the headers of a dropped packet in place. This runs for far more
 * drops than the parser of flows does, so it copies nothing, and gives up on
 * what is not in the linear data.
 */
#include <net/ip.h>

#include "drops/frame.h"
#include "drops/pkt.h"

/* A packet of over 64 KiB has 0 in its length field. */
static int length_from(const struct ndm_pkt *pkt, u32 offset, __be16 field)
{
	return ntohs(field) ?: skb_headroom(pkt->skb) + pkt->skb->len - offset;
}

static void find_ipv4(struct ndm_pkt *pkt)
{
	const struct iphdr *ip = ndm_pkt_bytes(pkt, pkt->network, sizeof(*ip));

	if (!ip || ip->version != 4)
		return;
	pkt->ip = ip;
	if (ip->frag_off & htons(IP_OFFSET))
		return;
	pkt->l4proto = ip->protocol;
	pkt->l4 = pkt->network + ip->ihl * 4;
	pkt->l4_len = length_from(pkt, pkt->network, ip->tot_len) - ip->ihl * 4;
}

static void find_ipv6(struct ndm_pkt *pkt)
{
	const struct ipv6hdr *ip6 = ndm_pkt_bytes(pkt, pkt->network, sizeof(*ip6));
	const struct ipv6_opt_hdr *options;

	if (!ip6 || ip6->version != 6)
		return;
	pkt->ip6 = ip6;
	pkt->l4proto = ip6->nexthdr;
	pkt->l4 = pkt->network + sizeof(*ip6);
	pkt->l4_len = length_from(pkt, pkt->l4, ip6->payload_len);

	/* Multicast listener messages always have hop-by-hop options. */
	options = ndm_pkt_transport(pkt, NEXTHDR_HOP, sizeof(*options));
	if (options) {
		pkt->l4proto = options->nexthdr;
		pkt->l4 += ipv6_optlen(options);
		pkt->l4_len -= ipv6_optlen(options);
	}
}

/* Fill in the fields of @pkt from network on, which must be zero before. */
void ndm_pkt_find_headers(struct ndm_pkt *pkt)
{
	const struct sk_buff *skb = pkt->skb;
	struct ndm_frame frame;

	if (!ndm_find_frame(skb, &frame))
		return;
	pkt->network = skb_headroom(skb) + frame.payload;
	if (skb->protocol == htons(ETH_P_IP))
		find_ipv4(pkt);
	else if (skb->protocol == htons(ETH_P_IPV6))
		find_ipv6(pkt);
}
