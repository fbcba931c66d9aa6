/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the bytes of a packet in an skb that is being freed. Any context. */
#ifndef NDM_DROPS_FRAME_H
#define NDM_DROPS_FRAME_H

#include <linux/if_ether.h>
#include <linux/skbuff.h>

#include "drops/headers.h"

/**
 * struct ndm_frame - where a packet lies
 * @payload: where the bytes of skb->protocol start, from skb->data
 * @has_ethernet: an Ethernet header is just before them
 */
struct ndm_frame {
	int payload;
	bool has_ethernet;
};

/* On tun or WireGuard, the MAC header is only another name for the IP one. */
static inline bool ndm_starts_with_ip(const struct sk_buff *skb)
{
	u8 version = *skb_mac_header(skb) >> 4;

	return skb->mac_header == skb->network_header &&
	       ((version == 4 && skb->protocol == htons(ETH_P_IP)) ||
		(version == 6 && skb->protocol == htons(ETH_P_IPV6)));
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

bool ndm_find_frame(const struct sk_buff *skb, struct ndm_frame *frame);
u32 ndm_copy_bytes(const struct sk_buff *skb, int offset, void *to, u32 most);
bool ndm_read_headers(const struct sk_buff *skb, struct ndm_frame *frame,
		      struct ndm_headers *headers);

#endif
