// SPDX-License-Identifier: GPL-2.0
/* The packet flags that the skb itself gives, and the calls for the others. */
#include <linux/errqueue.h>
#include <linux/etherdevice.h>
#include <net/sock.h>

#include "drops/frame.h"
#include "drops/origin.h"
#include "drops/pkt.h"
#include "drops/pkt_counters.h"
#include "drops/pkt_device.h"

static bool is_no_packet(const struct ndm_pkt *pkt)
{
	const struct sk_buff *skb = pkt->skb;

	if (skb->protocol)
		return false;
	/* A NIC that is stopped frees the buffers that it has not filled. */
	if (ndm_pkt_has_device(pkt))
		return !skb->len && !ndm_link_is_ready(pkt->dev);
	/* Unlike a netlink message, a NIC's buffer is a page fragment. */
	return !skb->head_frag;
}

/* What is for a socket's error queue is a copy of a packet, with a note. */
static bool has_error_note(const struct sk_buff *skb)
{
	const struct sock_extended_err *note = &SKB_EXT_ERR(skb)->ee;

	if (note->ee_origin == SO_EE_ORIGIN_TIMESTAMPING)
		return note->ee_errno == ENOMSG;
	return skb->pkt_type == PACKET_OUTGOING && skb->destructor &&
	       note->ee_origin >= SO_EE_ORIGIN_LOCAL &&
	       note->ee_origin <= SO_EE_ORIGIN_ICMP6;
}

/* UDP has no destructor, so what it leaves unread remains a loss. */
static bool is_delivered(const struct sk_buff *skb)
{
	return skb->destructor == sock_rfree || has_error_note(skb);
}

static __always_inline u32 layer_flags(const struct sk_buff *skb)
{
	if (skb->network_header && skb_network_offset(skb) < 0)
		return NDM_PKT_PULLED;
	if (!ndm_has_ethernet(skb))
		return 0;
	if (skb->data == skb_mac_header(skb))
		return NDM_PKT_FRAME;
	return is_valid_ether_addr(eth_hdr(skb)->h_source) ? 0 : NDM_PKT_BAD_SOURCE;
}

/* pkt_type is not set on what this host sends, nor on a link with no MAC. */
static bool is_for_group(const struct ndm_pkt *pkt)
{
	const struct sk_buff *skb = pkt->skb;

	if (pkt->ip6)
		return ipv6_addr_is_multicast(&pkt->ip6->daddr);
	if (pkt->ip && (ipv4_is_multicast(pkt->ip->daddr) ||
			ipv4_is_lbcast(pkt->ip->daddr)))
		return true;
	return !skb->skb_iif && ndm_has_ethernet(skb) &&
	       is_multicast_ether_addr(eth_hdr(skb)->h_dest);
}

static bool has_reject_route(const struct ndm_pkt *pkt)
{
	switch (abs(ndm_route_error(pkt->skb))) {
	case EINVAL:	/* blackhole */
	case EACCES:	/* prohibit */
		return true;
	case EHOSTUNREACH:
		/* IPv4 says this too of all that it is not allowed to forward. */
		return pkt->ip6 || ndm_forwards_ipv4(pkt->dev);
	default:
		return false;
	}
}

/* These matter only for a packet at the IP layer, as at a netfilter hook. */
static u32 ip_layer_flags(const struct ndm_pkt *pkt)
{
	u32 pkt_flags = 0;

	if (skb_is_gso(pkt->skb))
		pkt_flags |= NDM_PKT_GSO;
	if (in_task() && !(current->flags & PF_KTHREAD))
		pkt_flags |= NDM_PKT_BY_PROCESS;
	if (pkt->wanted & NDM_PKT_REJECT_ROUTE && has_reject_route(pkt))
		pkt_flags |= NDM_PKT_REJECT_ROUTE;
	if (pkt->wanted & NDM_PKT_CONNTRACK && ndm_conntrack_has_dropped(pkt->dev))
		pkt_flags |= NDM_PKT_CONNTRACK;
	return pkt_flags;
}

static noinline u32 any_flags(const struct sk_buff *skb, const struct sock *rx_sk,
			      const struct ndm_iface *iface, u32 wanted)
{
	struct ndm_pkt pkt = {
		.skb = skb,
		.rx_sk = rx_sk,
		.iface = iface,
		.dev = ndm_live_device(iface),
		.wanted = wanted,
	};

	if (is_no_packet(&pkt))
		return wanted & NDM_PKT_NO_PACKET;
	if (wanted & NDM_PKT_DELIVERED && is_delivered(skb))
		return NDM_PKT_DELIVERED;

	ndm_pkt_find_headers(&pkt);
	pkt.flags = ndm_address_flags(skb);
	if (!pkt.flags && is_for_group(&pkt))
		pkt.flags = NDM_PKT_MULTICAST;
	pkt.flags |= ndm_checksum_flags(skb) | layer_flags(skb);
	if (skb_pfmemalloc(skb))
		pkt.flags |= NDM_PKT_PFMEMALLOC;

	pkt.flags |= ndm_device_flags(&pkt);
	if (!(pkt.flags & (NDM_PKT_PULLED | NDM_PKT_FRAME | NDM_PKT_SENT)))
		pkt.flags |= ip_layer_flags(&pkt);
	return wanted & (pkt.flags | ndm_control_flags(&pkt) | ndm_tcp_flags(&pkt));
}

/* A firewall's drops are the commonest that have a flag, and need no header. */
static u32 conntrack_flag(const struct sk_buff *skb, const struct ndm_iface *iface)
{
	if (!skb->protocol || layer_flags(skb) & (NDM_PKT_PULLED | NDM_PKT_FRAME))
		return 0;
	return ndm_conntrack_has_dropped(ndm_live_device(iface)) ? NDM_PKT_CONNTRACK : 0;
}

/**
 * ndm_pkt_flags() - read what the class of a drop may depend on
 * @skb: the dropped packet
 * @rx_sk: the receiving socket or NULL; may be stale
 * @iface: its interface, or NULL
 * @wanted: the flags that the rules test for its reason
 *
 * Call this once for a drop, as some flags come from a change in a counter.
 *
 * Context: interrupts off.
 * Return: those of @wanted that hold.
 */
u32 ndm_pkt_flags(const struct sk_buff *skb, const struct sock *rx_sk,
		  const struct ndm_iface *iface, u32 wanted)
{
	if (wanted == NDM_PKT_CONNTRACK)
		return conntrack_flag(skb, iface);
	return any_flags(skb, rx_sk, iface, wanted);
}
