/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A dropped packet, as the files that work out its flags see it. Everything
 * here runs in a probe, with interrupts off.
 */
#ifndef NDM_DROPS_PKT_H
#define NDM_DROPS_PKT_H

#include <linux/ip.h>
#include <linux/ipv6.h>

#include "drops/pkt_flags.h"

/**
 * struct ndm_pkt - a dropped packet, and what is known of it so far
 * @skb: the packet
 * @rx_sk: the receiving socket or NULL; may be stale
 * @iface: its interface, or NULL
 * @dev: the device of @iface if that is safe to follow, or else NULL
 * @wanted: the flags that the rules test; others need not be worked out
 * @flags: those that were found
 * @network: the offset from skb->head of what follows the MAC header, or 0
 * @ip: its IPv4 header, or NULL
 * @ip6: its IPv6 header, or NULL
 * @l4proto: what follows either of them, or 0 if that is not known
 * @l4: the offset of that from skb->head
 * @l4_len: its length, by the IP header
 */
struct ndm_pkt {
	const struct sk_buff *skb;
	const struct sock *rx_sk;
	const struct ndm_iface *iface;
	const struct net_device *dev;
	u32 wanted;
	u32 flags;
	u32 network;
	const struct iphdr *ip;
	const struct ipv6hdr *ip6;
	u8 l4proto;
	u32 l4;
	int l4_len;
};

/* Header offsets may be unset, so check them against the linear data. */
static inline const void *ndm_pkt_bytes(const struct ndm_pkt *pkt, u32 offset,
					u32 size)
{
	const struct sk_buff *skb = pkt->skb;

	if (!offset || offset + size > skb_tail_pointer(skb) - skb->head)
		return NULL;
	return skb->head + offset;
}

/* Return the first @size bytes of the transport header, if it is of @proto. */
static inline const void *ndm_pkt_transport(const struct ndm_pkt *pkt, u8 proto,
					    int size)
{
	if (pkt->l4proto != proto || pkt->l4_len < size)
		return NULL;
	return ndm_pkt_bytes(pkt, pkt->l4, size);
}

/* Return whether skb->dev names its device, and not only a route or a socket. */
static inline bool ndm_pkt_has_device(const struct ndm_pkt *pkt)
{
	return pkt->iface && pkt->iface->address == pkt->skb->dev;
}

void ndm_pkt_find_headers(struct ndm_pkt *pkt);
u32 ndm_control_flags(const struct ndm_pkt *pkt);
u32 ndm_tcp_flags(const struct ndm_pkt *pkt);

#endif
