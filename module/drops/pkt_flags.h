/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Packet flags tell a real drop from a harmless free where both have the same
 * reason and location. The class rules test them, and a probe reads them only
 * for the reasons that have such a rule.
 */
#ifndef NDM_DROPS_PKT_FLAGS_H
#define NDM_DROPS_PKT_FLAGS_H

#include <linux/if_packet.h>
#include <linux/skbuff.h>

#include "core/registry.h"

#define NDM_PKT_OTHERHOST	BIT(0)	/* It was sent to another MAC address. */
#define NDM_PKT_MULTICAST	BIT(1)	/* It is multicast or broadcast. */
#define NDM_PKT_VERIFIED	BIT(2)	/* Its checksum was found good. */
#define NDM_PKT_TCP_CLOSING	BIT(3)	/* Its connection is over. */
#define NDM_PKT_TCP_SYN		BIT(4)
#define NDM_PKT_TCP_EMPTY	BIT(5)	/* It is a bare ACK or a keepalive. */
#define NDM_PKT_TCP_END		BIT(6)	/* It is a FIN or a reset. */
#define NDM_PKT_NO_PROTO	BIT(7)	/* It has neither protocol nor device. */
#define NDM_PKT_MAYBE_SENT	BIT(8)	/* Its driver drops what it has sent. */
/* It is neither IP nor ARP. The collector derives this one from the key. */
#define NDM_PKT_NOT_INET	BIT(16)

static __always_inline u32 ndm_address_flags(const struct sk_buff *skb)
{
	if (skb->pkt_type == PACKET_OTHERHOST)
		return NDM_PKT_OTHERHOST;
	if (skb->pkt_type == PACKET_MULTICAST ||
	    skb->pkt_type == PACKET_BROADCAST ||
	    skb->pkt_type == PACKET_LOOPBACK)
		return NDM_PKT_MULTICAST;
	return 0;
}

static __always_inline u32 ndm_checksum_flags(const struct sk_buff *skb)
{
	if (skb->csum_valid || skb->ip_summed == CHECKSUM_UNNECESSARY ||
	    skb->ip_summed == CHECKSUM_PARTIAL)
		return NDM_PKT_VERIFIED;
	return 0;
}

u32 ndm_pkt_flags(const struct sk_buff *skb, const struct sock *rx_sk,
		  const struct ndm_iface *device);

#endif
