/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NDM_DROPS_TRAITS_H
#define NDM_DROPS_TRAITS_H

#include <linux/if_packet.h>
#include <linux/skbuff.h>

#include "core/registry.h"
#include "drops/key.h"

static __always_inline u32 ndm_address_traits(const struct sk_buff *skb)
{
	if (skb->pkt_type == PACKET_OTHERHOST)
		return NDM_TRAIT_OTHERHOST;
	if (skb->pkt_type == PACKET_MULTICAST ||
	    skb->pkt_type == PACKET_BROADCAST ||
	    skb->pkt_type == PACKET_LOOPBACK)
		return NDM_TRAIT_MULTICAST;
	return 0;
}

static __always_inline u32 ndm_checksum_traits(const struct sk_buff *skb)
{
	if (skb->csum_valid || skb->ip_summed == CHECKSUM_UNNECESSARY ||
	    skb->ip_summed == CHECKSUM_PARTIAL)
		return NDM_TRAIT_VERIFIED;
	return 0;
}

u32 ndm_traits(const struct sk_buff *skb, const struct sock *rx_sk,
	       const struct ndm_iface *device);

#endif
