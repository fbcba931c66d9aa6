/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the bytes of a packet in an skb that is being freed. Any context. */
#ifndef NDM_DROPS_FRAME_H
#define NDM_DROPS_FRAME_H

#include <linux/if_ether.h>
#include <linux/if_vlan.h>
#include <linux/skbuff.h>

#include "drops/headers.h"

/**
 * struct ndm_frame - where a packet lies
 * @payload: where the bytes of skb->protocol start, from skb->data
 * @data: the same place as a pointer
 * @linear: how many bytes the head has from there
 * @has_ethernet: an Ethernet header is just before them
 */
struct ndm_frame {
	int payload;
	const u8 *data;
	u32 linear;
	bool has_ethernet;
};

/* On tun or WireGuard, the MAC header is only another name for the IP one. */
static inline bool ndm_starts_with_ip(const struct sk_buff *skb)
{
	u8 version;

	if (likely(skb->mac_header != skb->network_header))
		return false;
	version = *skb_mac_header(skb) >> 4;
	return (version == 4 && skb->protocol == htons(ETH_P_IP)) ||
	       (version == 6 && skb->protocol == htons(ETH_P_IPV6));
}

/* Return whether eth_hdr() can be read, and belongs to this packet. */
static __always_inline bool ndm_has_ethernet(const struct sk_buff *skb)
{
	return skb_mac_header_was_set(skb) &&
	       skb->mac_header + ETH_HLEN <= skb_tail_pointer(skb) - skb->head &&
	       (eth_hdr(skb)->h_proto == skb->protocol ||
		skb->protocol == htons(ETH_P_802_2)) &&
	       !ndm_starts_with_ip(skb);
}

/* IPv6 sets the protocol of an skb before it writes any of its bytes. */
static __always_inline bool ndm_is_unwritten(const struct sk_buff *skb)
{
	return !skb->dev && !skb->skb_iif && !skb->_skb_refdst;
}

/**
 * ndm_find_frame() - find the start of a packet, whose headers may be pulled
 * @skb: the packet
 * @frame: the result
 *
 * Return: false for what is no packet, such as AF_UNIX data.
 */
static __always_inline bool ndm_find_frame(const struct sk_buff *skb, struct ndm_frame *frame)
{
	u32 tail = skb_tail_pointer(skb) - skb->head;
	u32 after_mac = skb->mac_header + ETH_HLEN;
	u32 start = skb->network_header;
	bool ethernet;

	if (unlikely(!skb->protocol || ndm_is_unwritten(skb)))
		return false;
	ethernet = ndm_has_ethernet(skb);

	/*
	 * The network header is unset or stale until the stack receives the
	 * skb, and on transmit it points past any VLAN tags.
	 */
	if (unlikely(ethernet && (start < after_mac || eth_type_vlan(skb->protocol))))
		start = after_mac;
	else if (unlikely(!start))
		start = skb_headroom(skb);
	if (unlikely(start > tail))
		return false;

	frame->payload = start - skb_headroom(skb);
	frame->data = skb->head + start;
	frame->linear = tail - start;
	frame->has_ethernet = ethernet && start == after_mac;
	return true;
}

u32 ndm_copy_bytes(const struct sk_buff *skb, int offset, void *to, u32 most);
bool ndm_read_headers(const struct sk_buff *skb, struct ndm_frame *frame,
		      struct ndm_flow *flow, struct ndm_headers *headers);

#endif
