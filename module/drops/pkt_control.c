// SPDX-License-Identifier: GPL-2.0
/*
 * Recognising the packets that keep a network running. A host sends them on
 * every link, whether or not that is ready or has anyone on it, and sends them
 * again when it needs to. If one that matters never gets through, the data that
 * waits for it is dropped in turn, and is counted as a loss then.
 */
#include <linux/icmp.h>
#include <linux/icmpv6.h>
#include <linux/if_arp.h>
#include <linux/igmp.h>
#include <linux/udp.h>
#include <net/ipv6.h>
#include <net/ndisc.h>

#include "drops/origin.h"
#include "drops/pkt.h"
#include "drops/pkt_device.h"

#define DHCP_SERVER_PORT	67
#define DHCP_CLIENT_PORT	68
#define SSDP_PORT		1900
#define MDNS_PORT		5353
#define LLMNR_PORT		5355
/* traceroute uses one port for each probe; tracepath one for each hop. */
#define TRACEROUTE_PORT		33434
#define TRACEPATH_PORT		44444
#define PROBE_PORTS		256

struct arp_message {
	struct arphdr header;
	u8 sender_mac[ETH_ALEN];
	__be32 sender;
	u8 target_mac[ETH_ALEN];
	__be32 target;
} __packed;

static const struct udphdr *udp_header(const struct ndm_pkt *pkt)
{
	return ndm_pkt_transport(pkt, IPPROTO_UDP, sizeof(struct udphdr));
}

/* Return the type of an ICMP or ICMPv6 message, or -1. */
static int icmp_type(const struct ndm_pkt *pkt)
{
	const u8 *type;

	type = ndm_pkt_transport(pkt, pkt->ip ? IPPROTO_ICMP : IPPROTO_ICMPV6, 1);
	return type ? *type : -1;
}

/* A host claims an address, or asks whether another has it. */
static bool is_arp_announcement(const struct ndm_pkt *pkt)
{
	const struct arp_message *arp;

	arp = ndm_pkt_bytes(pkt, pkt->network, sizeof(*arp));
	return arp && arp->header.ar_hln == ETH_ALEN &&
	       (!arp->sender || arp->sender == arp->target);
}

static bool is_icmpv6_announcement(const struct ndm_pkt *pkt)
{
	switch (icmp_type(pkt)) {
	case ICMPV6_MGM_QUERY:
	case ICMPV6_MGM_REPORT:
	case ICMPV6_MGM_REDUCTION:
	case ICMPV6_MLD2_REPORT:
	case NDISC_ROUTER_SOLICITATION:
	case NDISC_NEIGHBOUR_ADVERTISEMENT:
		return true;
	case NDISC_NEIGHBOUR_SOLICITATION:
		/* Only a check for a duplicate address has no source. */
		return ipv6_addr_any(&pkt->ip6->saddr);
	default:
		return false;
	}
}

static bool is_discovery_port(u16 port)
{
	return port == MDNS_PORT || port == LLMNR_PORT || port == SSDP_PORT;
}

static bool is_announcement(const struct ndm_pkt *pkt)
{
	const struct udphdr *udp = udp_header(pkt);

	if (!(pkt->flags & NDM_PKT_MULTICAST))
		return false;
	if (pkt->skb->protocol == htons(ETH_P_ARP))
		return is_arp_announcement(pkt);
	if (udp)
		return is_discovery_port(ntohs(udp->dest));
	if (pkt->ip6)
		return is_icmpv6_announcement(pkt);
	return pkt->l4proto == IPPROTO_IGMP;
}

/* Besides address resolution, this covers DHCP and routers' hellos. */
static bool runs_the_link(const struct ndm_pkt *pkt)
{
	int type = icmp_type(pkt);

	switch (ntohs(pkt->skb->protocol)) {
	case ETH_P_ARP:
	case ETH_P_RARP:
	case ETH_P_802_2:
	case ETH_P_LLDP:
	case ETH_P_SLOW:
		return true;
	}
	if (pkt->ip)
		return ipv4_is_local_multicast(pkt->ip->daddr) ||
		       ipv4_is_lbcast(pkt->ip->daddr);
	if (!pkt->ip6)
		return false;
	if (ipv6_addr_is_multicast(&pkt->ip6->daddr))
		return IPV6_ADDR_MC_SCOPE(&pkt->ip6->daddr) == IPV6_ADDR_SCOPE_LINKLOCAL;
	return type >= NDISC_ROUTER_SOLICITATION &&
	       type <= NDISC_NEIGHBOUR_ADVERTISEMENT;
}

static bool is_dhcp_reply(const struct ndm_pkt *pkt)
{
	const struct udphdr *udp = udp_header(pkt);

	return pkt->ip && udp && udp->source == htons(DHCP_SERVER_PORT) &&
	       udp->dest == htons(DHCP_CLIENT_PORT);
}

static bool is_probe_port(u32 port)
{
	return port - TRACEROUTE_PORT < PROBE_PORTS ||
	       port - TRACEPATH_PORT < PROBE_PORTS;
}

static bool is_traceroute(const struct ndm_pkt *pkt)
{
	const struct udphdr *udp = udp_header(pkt);
	int out;

	if (!pkt->l4proto || (pkt->ip ? pkt->ip->ttl : pkt->ip6->hop_limit) > 1)
		return false;
	if (udp)
		return is_probe_port(ntohs(udp->dest));
	if (icmp_type(pkt) != (pkt->ip ? ICMP_ECHO : ICMPV6_ECHO_REQUEST))
		return false;

	/* A ping that would go back where it came from is rather in a loop. */
	out = ndm_route_ifindex(pkt->skb);
	return out >= 0 && out != pkt->skb->skb_iif;
}

u32 ndm_control_flags(const struct ndm_pkt *pkt)
{
	u32 pkt_flags = 0;

	if (pkt->l4proto == IPPROTO_TCP)
		return 0;
	if (is_announcement(pkt))
		pkt_flags |= NDM_PKT_ANNOUNCEMENT;
	if ((pkt_flags || runs_the_link(pkt)) && pkt->iface &&
	    pkt->iface->ifindex && !ndm_link_is_ready(pkt->dev))
		pkt_flags |= NDM_PKT_UNREADY;
	if (is_dhcp_reply(pkt))
		pkt_flags |= NDM_PKT_DHCP_REPLY;
	if (pkt->wanted & NDM_PKT_TRACEROUTE && is_traceroute(pkt))
		pkt_flags |= NDM_PKT_TRACEROUTE;
	return pkt_flags;
}
