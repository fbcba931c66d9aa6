// SPDX-License-Identifier: GPL-2.0
#include <linux/etherdevice.h>
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/tcp.h>

#include "drops/frame.h"
#include "drops/origin.h"
#include "drops/pkt_flags.h"

/* Header offsets may be unset, so check them against the linear data. */
static const void *header_at(const struct sk_buff *skb, u32 offset, u32 size)
{
	if (offset + size > skb_tail_pointer(skb) - skb->head)
		return NULL;
	return skb->head + offset;
}

/*
 * Return the length of the TCP segment that directly follows the IP header, and
 * set @offset to its start. Return -1 if there is no such segment.
 */
static int segment_len(const struct sk_buff *skb, u32 *offset)
{
	const struct ipv6hdr *ip6;
	const struct iphdr *ip;

	*offset = skb->network_header;
	if (skb->protocol == htons(ETH_P_IP)) {
		ip = header_at(skb, *offset, sizeof(*ip));
		if (!ip || ip->protocol != IPPROTO_TCP)
			return -1;
		*offset += ip->ihl * 4;
		return ntohs(ip->tot_len) - ip->ihl * 4;
	}
	if (skb->protocol == htons(ETH_P_IPV6)) {
		ip6 = header_at(skb, *offset, sizeof(*ip6));
		if (!ip6 || ip6->nexthdr != IPPROTO_TCP)
			return -1;
		*offset += sizeof(*ip6);
		return ntohs(ip6->payload_len);
	}
	return -1;
}

static u32 tcp_flags(const struct sk_buff *skb, const struct sock *rx_sk,
		     bool has_device)
{
	const struct tcphdr *tcp = NULL;
	u32 offset, pkt_flags = 0;
	int len;

	len = segment_len(skb, &offset);
	if (len >= (int)sizeof(*tcp))
		tcp = header_at(skb, offset, sizeof(*tcp));
	if (!tcp)
		return 0;

	if (!tcp->syn && len <= tcp->doff * 4 + 1)
		pkt_flags |= NDM_PKT_TCP_EMPTY;
	if (tcp->fin || tcp->rst)
		pkt_flags |= NDM_PKT_TCP_END;
	/* TCP clears the device as it hands a segment to a full socket. */
	if (!has_device)
		return pkt_flags;
	if (tcp->syn)
		pkt_flags |= NDM_PKT_TCP_SYN;
	if (rx_sk ? ndm_sock_in_time_wait(rx_sk) : pkt_flags & NDM_PKT_TCP_END)
		pkt_flags |= NDM_PKT_TCP_CLOSING;
	return pkt_flags;
}

/* pkt_type is not set on what this host sends. */
static bool is_sent_to_group(const struct sk_buff *skb)
{
	return !skb->skb_iif && ndm_has_ethernet(skb) &&
	       is_multicast_ether_addr(eth_hdr(skb)->h_dest);
}

/**
 * ndm_pkt_flags() - read what the class of a drop may depend on
 * @skb: the dropped packet
 * @rx_sk: the receiving socket or NULL; may be stale
 * @device: the one that skb->dev names, or NULL
 *
 * Context: any.
 * Return: NDM_PKT_* bits.
 */
u32 ndm_pkt_flags(const struct sk_buff *skb, const struct sock *rx_sk,
		  const struct ndm_iface *device)
{
	u32 pkt_flags = ndm_address_flags(skb);

	/*
	 * A NIC's receive buffer has neither of them at first. Unlike a netlink
	 * message, it is a page fragment.
	 */
	if (!skb->protocol && !device && !skb->head_frag)
		return NDM_PKT_NO_PROTO;
	if (!pkt_flags && is_sent_to_group(skb))
		pkt_flags = NDM_PKT_MULTICAST;
	pkt_flags = pkt_flags ?: tcp_flags(skb, rx_sk, device);
	if (device && device->kfrees_sent && skb->protocol)
		pkt_flags |= NDM_PKT_MAYBE_SENT;
	return pkt_flags | ndm_checksum_flags(skb);
}
