/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Packet flags tell a real drop from a harmless free where both have the same
 * reason and location. The class rules test them, and a probe reads them only
 * for the reasons that have such a rule.
 */
#ifndef NDM_DROPS_PKT_FLAGS_H
#define NDM_DROPS_PKT_FLAGS_H

#include <linux/if_packet.h>
#include <linux/netfilter.h>
#include <linux/skbuff.h>

#include "core/registry.h"

/* The state of the skb, from pkt_flags.c. */
#define NDM_PKT_OTHERHOST	BIT(0)	/* It was sent to another MAC address. */
#define NDM_PKT_MULTICAST	BIT(1)	/* It is multicast or broadcast. */
#define NDM_PKT_VERIFIED	BIT(2)	/* Its checksum was found good. */
#define NDM_PKT_NO_PACKET	BIT(3)	/* It is a message or a bare buffer. */
#define NDM_PKT_DELIVERED	BIT(4)	/* It was waiting for a socket's reader. */
#define NDM_PKT_PULLED		BIT(5)	/* Its data starts past the IP header. */
#define NDM_PKT_FRAME		BIT(6)	/* Its data starts at the MAC header. */
#define NDM_PKT_BAD_SOURCE	BIT(7)	/* No host can have its source MAC. */
#define NDM_PKT_PFMEMALLOC	BIT(8)	/* It is in the memory reserve. */
#define NDM_PKT_GSO		BIT(9)	/* It is yet to be segmented. */
#define NDM_PKT_BY_PROCESS	BIT(10)	/* It is freed in a system call. */
#define NDM_PKT_REJECT_ROUTE	BIT(11)	/* Its route exists to refuse it. */

/* What it is for, from pkt_control.c. */
#define NDM_PKT_ANNOUNCEMENT	BIT(12)	/* It is repeated, and needs no answer. */
#define NDM_PKT_UNREADY		BIT(13)	/* It runs a link that is not up. */
#define NDM_PKT_DHCP_REPLY	BIT(14)
#define NDM_PKT_TRACEROUTE	BIT(15)	/* It was meant to expire. */

/* TCP segments, from pkt_tcp.c. */
#define NDM_PKT_TCP_EMPTY	BIT(16)	/* It is a bare ACK, FIN, reset or probe. */
#define NDM_PKT_TCP_SYN		BIT(17)
#define NDM_PKT_TCP_UNOWNED	BIT(18)	/* No full socket was given it. */
#define NDM_PKT_TCP_REFUSED	BIT(19)	/* Its handshake was turned down. */
#define NDM_PKT_TCP_DUPLICATE	BIT(20)	/* Its data had come before. */
#define NDM_PKT_TCP_FIRST_TRY	BIT(21)	/* It is large, and not yet resent. */

/* Its device and its namespace, from pkt_device.c and pkt_counters.c. */
#define NDM_PKT_SENT		BIT(22)	/* Its NIC seems to have sent it. */
#define NDM_PKT_BOND_PORT	BIT(23)	/* Its device is a member of a bond. */
#define NDM_PKT_DEAD_END	BIT(24)	/* mirred's target has no link. */
#define NDM_PKT_CONNTRACK	BIT(25)	/* Conntrack could not track it. */

/* The collector derives these from the key. */
#define NDM_PKT_NOT_INET	BIT(30)	/* It is neither IP nor ARP. */
#define NDM_PKT_IN_DRIVER	BIT(31)	/* The location is in its NIC's driver. */

/*
 * Floods at a firewall, a filter or a qdisc need their shortcut, and hardly
 * ever have one of these flags. So a row without them may have one, at a price:
 * in the midst of such a flood, a drop that has the flag is counted with it.
 */
#define NDM_PKT_RARE \
	(NDM_PKT_PFMEMALLOC | NDM_PKT_UNREADY | NDM_PKT_DEAD_END | NDM_PKT_CONNTRACK)

/*
 * These follow from a packet's addresses, protocol, TTL and destination port, so
 * a flood in which those stay the same gets its shortcut too. The price is like
 * the one above: such a packet that a mark sends down another route is counted
 * with the flood.
 */
#define NDM_PKT_OF_SERVICE \
	(NDM_PKT_MULTICAST | NDM_PKT_REJECT_ROUTE | NDM_PKT_ANNOUNCEMENT | \
	 NDM_PKT_DHCP_REPLY | NDM_PKT_TRACEROUTE)

#define NDM_PKT_TCP \
	(NDM_PKT_TCP_EMPTY | NDM_PKT_TCP_SYN | NDM_PKT_TCP_UNOWNED | \
	 NDM_PKT_TCP_REFUSED | NDM_PKT_TCP_DUPLICATE | NDM_PKT_TCP_FIRST_TRY)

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

static __always_inline bool ndm_conntrack_is_loaded(void)
{
#if IS_ENABLED(CONFIG_NF_CONNTRACK)
	return rcu_access_pointer(nf_ct_hook);
#else
	return false;
#endif
}

/* Return false if ndm_pkt_flags() would find none of @wanted in any packet. */
static __always_inline bool ndm_may_have_flags(u32 wanted)
{
	return wanted && (wanted != NDM_PKT_CONNTRACK || ndm_conntrack_is_loaded());
}

u32 ndm_pkt_flags(const struct sk_buff *skb, const struct sock *rx_sk,
		  const struct ndm_iface *iface, u32 wanted);

#endif
