// SPDX-License-Identifier: GPL-2.0
#include <linux/etherdevice.h>
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/tcp.h>

#include "drops/frame.h"
#include "drops/origin.h"
#include "drops/traits.h"

/* Header offsets may be unset, so check them against the linear data. */
static const void *header_at(const struct sk_buff *skb, u32 offset, u32 size)
{
	if (offset + size > skb_tail_pointer(skb) - skb->head)
		return NULL;
	return skb->head + offset;
}

/* The length of the TCP segment after a plain IP header, or a negative. */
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

static u32 tcp_traits(const struct sk_buff *skb, const struct sock *rx_sk,
		      bool has_device)
{
	const struct tcphdr *tcp = NULL;
	u32 offset, traits = 0;
	int len;

	len = segment_len(skb, &offset);
	if (len >= (int)sizeof(*tcp))
		tcp = header_at(skb, offset, sizeof(*tcp));
	if (!tcp)
		return 0;

	if (!tcp->syn && len <= tcp->doff * 4 + 1)
		traits |= NDM_TRAIT_TCP_EMPTY;
	if (tcp->fin || tcp->rst)
		traits |= NDM_TRAIT_TCP_END;
	/* TCP clears the device as it hands a segment to a full socket. */
	if (!has_device)
		return traits;
	if (tcp->syn)
		traits |= NDM_TRAIT_TCP_SYN;
	if (rx_sk ? ndm_sock_in_time_wait(rx_sk) : traits & NDM_TRAIT_TCP_END)
		traits |= NDM_TRAIT_TCP_CLOSING;
	return traits;
}

/* pkt_type is not set on what this host sends. */
static bool is_sent_to_group(const struct sk_buff *skb)
{
	return !skb->skb_iif && ndm_has_ethernet(skb) &&
	       is_multicast_ether_addr(eth_hdr(skb)->h_dest);
}

/**
 * ndm_traits() - read what the class of a drop may depend on
 * @skb: the dropped packet
 * @rx_sk: the receiving socket or NULL; may be stale
 * @device: the one that skb->dev names, or NULL
 *
 * Context: any.
 * Return: NDM_TRAIT_* bits.
 */
u32 ndm_traits(const struct sk_buff *skb, const struct sock *rx_sk,
	       const struct ndm_iface *device)
{
	u32 traits = ndm_address_traits(skb);

	/* A NIC's own buffer has neither at first, but unlike netlink is a page. */
	if (!skb->protocol && !device && !skb->head_frag)
		return NDM_TRAIT_NO_PROTO;
	if (!traits && is_sent_to_group(skb))
		traits = NDM_TRAIT_MULTICAST;
	traits = traits ?: tcp_traits(skb, rx_sk, device);
	if (device && device->kfrees_sent && skb->protocol)
		traits |= NDM_TRAIT_MAYBE_SENT;
	return traits | ndm_checksum_traits(skb);
}
