// SPDX-License-Identifier: GPL-2.0
/*
 * Reading a flow and its details from a dropped packet.
 *
 * The skb keeps its reference to a conntrack entry until after the tracepoint,
 * so that one pointer is safe to follow. Only inline helpers are used on it, so
 * the module neither needs nor loads nf_conntrack.
 */
#include <linux/if_packet.h>
#include <net/netfilter/nf_conntrack.h>

#include "drops/flow_details.h"
#include "drops/frame.h"
#include "drops/origin.h"
#include "drops/plain.h"

/* The details keep the status of a connection in a u16. */
static_assert(__IPS_MAX_BIT <= 16);

/* Each of these readers returns the details that it has made known. */
static u32 read_skb(struct ndm_flow_details *details, const struct sk_buff *skb)
{
	u32 known = NDM_KNOWN(IIF) | NDM_KNOWN(MARK) | NDM_KNOWN(PRIORITY) | NDM_KNOWN(GSO_SIZE);
	u8 pkt_type = skb->pkt_type;

	details->iif = skb->skb_iif;
	details->mark = skb->mark;
	details->priority = skb->priority;
	details->gso_size = skb_shinfo(skb)->gso_size;

	/* The types that follow this one are netlink's. */
	if (unlikely(pkt_type > PACKET_LOOPBACK))
		return known;
	details->pkt_type = pkt_type;
	return known | NDM_KNOWN(PKT_TYPE);
}

/* @len is the length of what the frame carries. */
static __always_inline u32 read_frame(struct ndm_flow_details *details,
				      const struct ndm_frame *frame, u32 len)
{
	u32 known = NDM_KNOWN(MIN_LEN) | NDM_KNOWN(MAX_LEN);

	details->min_len = len;
	details->max_len = len;
	if (!frame->has_ethernet)
		return known;
	memcpy(&details->macs, frame->data - ETH_HLEN, sizeof(details->macs));
	return known | NDM_KNOWN(SMAC) | NDM_KNOWN(DMAC);
}

static u32 read_ip(struct ndm_flow_details *details, const struct ndm_headers *headers)
{
	if (!headers->is_ip)
		return 0;
	details->ttl = headers->ttl;
	details->tos = headers->tos;
	details->fragment = headers->fragment;
	details->l4_offset = headers->l4_offset;
	if (!headers->has_tcp_flags)
		return NDM_KNOWN_OF_IP;
	details->tcp_all = headers->tcp_flags;
	details->tcp_any = headers->tcp_flags;
	return NDM_KNOWN_OF_IP | NDM_KNOWN_OF_TCP;
}

static noinline u32 read_any_packet(struct ndm_flow_details *details,
				    const struct sk_buff *skb, struct ndm_flow *flow)
{
	struct ndm_headers headers = {};
	struct ndm_frame frame;
	u32 len;

	if (!ndm_read_headers(skb, &frame, flow, &headers))
		return 0;
	/* Until IP has received it, a short frame still has its padding. */
	len = min_not_zero(frame.linear + skb->data_len - headers.tags_len, headers.ip_len);
	return read_frame(details, &frame, len) | read_ip(details, &headers);
}

/* Return 0 if the packet is not plain. @ipv6 says which kind it may be. */
static __always_inline u32 read_plain_packet(struct ndm_flow_details *details,
					     const struct sk_buff *skb, struct ndm_flow *flow,
					     bool ipv6)
{
	struct ndm_frame frame;
	u32 known, ip_len;

	if (unlikely(skb_vlan_tag_present(skb) || !ndm_find_frame(skb, &frame)))
		return 0;
	known = ipv6 ? ndm_read_plain_ipv6(details, flow, &frame, &ip_len) :
		       ndm_read_plain_ipv4(details, flow, &frame, &ip_len);
	if (unlikely(!known))
		return 0;
	return known | read_frame(details, &frame, min(frame.linear + skb->data_len, ip_len));
}

static __always_inline u32 read_packet(struct ndm_flow_details *details,
				       const struct sk_buff *skb, struct ndm_flow *flow)
{
	u32 known = 0;

	if (likely(skb->protocol == htons(ETH_P_IP)))
		known = read_plain_packet(details, skb, flow, false);
	else if (skb->protocol == htons(ETH_P_IPV6))
		known = read_plain_packet(details, skb, flow, true);
	return likely(known) ? known : read_any_packet(details, skb, flow);
}

/* The reply tuple, turned round, is the connection as it is after NAT. */
static __always_inline void copy_addresses(struct ndm_flow_details *details,
					   const struct nf_conntrack_tuple *orig,
					   const struct nf_conntrack_tuple *reply, size_t len)
{
	memcpy(details->orig.src, &orig->src.u3, len);
	memcpy(details->orig.dst, &orig->dst.u3, len);
	memcpy(details->nat.src, &reply->dst.u3, len);
	memcpy(details->nat.dst, &reply->src.u3, len);
}

static noinline u32 read_tuples(struct ndm_flow_details *details,
				const struct nf_conn *ct, const struct ndm_flow *flow)
{
	u32 known = NDM_KNOWN(ORIG_SRC) | NDM_KNOWN(ORIG_DST) | NDM_KNOWN(NAT_SRC) |
		    NDM_KNOWN(NAT_DST);
	const struct nf_conntrack_tuple *orig, *reply;

	orig = &ct->tuplehash[IP_CT_DIR_ORIGINAL].tuple;
	reply = &ct->tuplehash[IP_CT_DIR_REPLY].tuple;

	/* A BPF program may have translated the packet to the other family. */
	if (flow->has & NDM_FLOW_IPV4 && orig->src.l3num == NFPROTO_IPV4)
		copy_addresses(details, orig, reply, sizeof(struct in_addr));
	else if (flow->has & NDM_FLOW_IPV6 && orig->src.l3num == NFPROTO_IPV6)
		copy_addresses(details, orig, reply, sizeof(struct in6_addr));
	else
		return 0;

	/* Where conntrack was built without SCTP or UDP-Lite, their ports are 0. */
	if (!ndm_has_ports(orig->dst.protonum) ||
	    (!orig->src.u.all && !orig->dst.u.all))
		return known;
	details->orig.sport = ntohs(orig->src.u.all);
	details->orig.dport = ntohs(orig->dst.u.all);
	details->nat.sport = ntohs(reply->dst.u.all);
	details->nat.dport = ntohs(reply->src.u.all);
	return known | NDM_KNOWN(ORIG_SPORT) | NDM_KNOWN(ORIG_DPORT) | NDM_KNOWN(NAT_SPORT) |
	       NDM_KNOWN(NAT_DPORT);
}

static enum ndm_ct_state state_of(const struct nf_conn *ct,
				  enum ip_conntrack_info info)
{
	if (!ct)
		return info == IP_CT_UNTRACKED ? NDM_CT_UNTRACKED : NDM_CT_NONE;
	if (info == IP_CT_NEW)
		return NDM_CT_NEW;
	return info % IP_CT_IS_REPLY == IP_CT_RELATED ? NDM_CT_RELATED :
							NDM_CT_ESTABLISHED;
}

static u32 read_conntrack(struct ndm_flow_details *details,
			  const struct sk_buff *skb, const struct ndm_flow *flow)
{
	enum ip_conntrack_info info;
	const struct nf_conn *ct;

	/*
	 * A template only carries a zone or a helper to conntrack, which has
	 * not seen the packet yet. It has no state that is worth the name.
	 */
	ct = nf_ct_get(skb, &info);
	if (ct && nf_ct_is_template(ct))
		return 0;

	details->ct_state = state_of(ct, info);
	if (!ct)
		return NDM_KNOWN(CT_STATE);

	details->ct_dir = CTINFO2DIR(info);
	details->ct_status = READ_ONCE(ct->status);
#ifdef CONFIG_NF_CONNTRACK_MARK
	details->ct_mark = READ_ONCE(ct->mark);
#endif
#ifdef CONFIG_NF_CONNTRACK_ZONES
	details->ct_zone = ct->zone.id;
#endif
	return NDM_KNOWN(CT_STATE) | NDM_KNOWN(CT_DIR) | NDM_KNOWN(CT_STATUS) | NDM_KNOWN(CT_MARK) |
	       NDM_KNOWN(CT_ZONE) | read_tuples(details, ct, flow);
}

static u32 read_route(struct ndm_flow_details *details, const struct sk_buff *skb)
{
	int ifindex = ndm_route_ifindex(skb);

	if (ifindex < 0)
		return 0;
	details->oif = ifindex;
	return NDM_KNOWN(OIF);
}

static u32 read_socket(struct ndm_flow_details *details, const struct sk_buff *skb,
		       const struct sock *rx_sk)
{
	if (!rx_sk && !skb->destructor)
		return 0;
	return (ndm_socket_cgroup(skb, rx_sk, &details->cgroup) ? NDM_KNOWN(CGROUP) : 0) |
	       (ndm_sender_uid(skb, &details->uid) ? NDM_KNOWN(UID) : 0);
}

/**
 * ndm_read_flow() - read what is kept of one sample of a flow
 * @skb: the dropped packet
 * @rx_sk: the receiving socket or NULL; may be stale
 * @flow: gets its flow
 * @details: gets its details
 *
 * Context: interrupts off.
 */
void ndm_read_flow(const struct sk_buff *skb, const struct sock *rx_sk,
		   struct ndm_flow *flow, struct ndm_flow_details *details)
{
	u32 known;

	*flow = (struct ndm_flow){};
	*details = (struct ndm_flow_details){};
	known = read_packet(details, skb, flow);
	details->known = known | read_skb(details, skb) | read_conntrack(details, skb, flow) |
			 read_route(details, skb) | read_socket(details, skb, rx_sk);
}
