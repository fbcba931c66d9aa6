/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fingerprint of a received packet.
 *
 * A received skb is often freed without any tracepoint, and the allocator then
 * hands out the same skb with the same head again. An address alone would match
 * the old packet's arrival with the new packet's read, and report a wait that
 * never happened. So an entry also keeps two bytes of the IP header.
 */
#ifndef NDM_LATENCY_FINGERPRINT_H
#define NDM_LATENCY_FINGERPRINT_H

#include <linux/ipv6.h>
#include <net/ip.h>

#include "latency/tracker.h"

/*
 * IPv4 has its identification at this offset, and IPv6 its payload length.
 * Neither NAT nor routing changes them.
 */
#define NDM_IP_ID_OFFSET offsetof(struct iphdr, id)

static __always_inline u16 ndm_ip_id_at(const struct sk_buff *skb, u32 offset)
{
	u16 id;

	memcpy(&id, skb->head + offset, sizeof(id));
	return id;
}

/* At netif_receive_skb, skb->data points to the network header. */
static __always_inline void ndm_fingerprint_take(struct ndm_tracker_entry *entry,
						 const struct sk_buff *skb)
{
	u32 offset = skb_headroom(skb) + NDM_IP_ID_OFFSET;

	entry->ip_id_offset = 0;
	entry->fragment = false;
	if (unlikely(skb_headlen(skb) < sizeof(struct iphdr) || offset > U16_MAX))
		return;

	/* IPv6 reassembly moves the header and rewrites the length. */
	if (skb->protocol == htons(ETH_P_IPV6) &&
	    skb->data[offsetof(struct ipv6hdr, nexthdr)] == IPPROTO_FRAGMENT) {
		entry->fragment = true;
		return;
	}
	entry->ip_id_offset = offset;
	entry->ip_id = ndm_ip_id_at(skb, offset);
	entry->fragment = skb->protocol == htons(ETH_P_IP) &&
			  ip_is_fragment((const struct iphdr *)skb->data);
}

/* Reassembly gives the last fragment to arrive the head of the first. */
static inline bool ndm_was_reassembled(const struct ndm_tracker_entry *entry,
				       const struct sk_buff *skb)
{
	return entry->fragment && skb_is_nonlinear(skb) && !skb_cloned(skb);
}

/* Whether @skb is still the packet that @entry saw at netif_receive_skb. */
static __always_inline bool
ndm_fingerprint_matches(const struct ndm_tracker_entry *entry,
			const struct sk_buff *skb)
{
	u32 offset = entry->ip_id_offset;

	/* An skb that was made on this host has no input device. */
	if (!skb->skb_iif)
		return false;
	if (skb->head != entry->head && !ndm_was_reassembled(entry, skb))
		return false;
	if (!offset)
		return true;
	return offset + sizeof(entry->ip_id) <= skb_tail_pointer(skb) - skb->head &&
	       ndm_ip_id_at(skb, offset) == entry->ip_id;
}

#endif
