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

/* The details keep the status of a connection in a u16. */
static_assert(__IPS_MAX_BIT <= 16);

#define KNOWN(name) BIT(NDM_DETAIL_##name)

static void read_skb(struct ndm_flow_details *details, const struct sk_buff *skb)
{
	details->iif = skb->skb_iif;
	details->mark = skb->mark;
	details->priority = skb->priority;
	details->gso_size = skb_shinfo(skb)->gso_size;
	details->known |= KNOWN(IIF) | KNOWN(MARK) | KNOWN(PRIORITY) |
			  KNOWN(GSO_SIZE);

	/* The types that follow this one are netlink's. */
	if (skb->pkt_type <= PACKET_LOOPBACK) {
		details->pkt_type = skb->pkt_type;
		details->known |= KNOWN(PKT_TYPE);
	}
}

static void read_frame(struct ndm_flow_details *details,
		       const struct sk_buff *skb, const struct ndm_frame *frame,
		       const struct ndm_headers *headers)
{
	u32 len = skb->len - frame->payload - headers->tags_len;

	/* Until IP has received it, a short frame still has its padding. */
	details->min_len = min_not_zero(len, headers->ip_len);
	details->max_len = details->min_len;
	details->known |= KNOWN(MIN_LEN) | KNOWN(MAX_LEN);

	if (frame->has_ethernet) {
		memcpy(details->smac, eth_hdr(skb)->h_source, ETH_ALEN);
		memcpy(details->dmac, eth_hdr(skb)->h_dest, ETH_ALEN);
		details->known |= KNOWN(SMAC) | KNOWN(DMAC);
	}
}

static void read_ip(struct ndm_flow_details *details,
		    const struct ndm_headers *headers)
{
	details->ttl = headers->ttl;
	details->tos = headers->tos;
	details->fragment = headers->fragment;
	details->l4_offset = headers->l4_offset;
	details->known |= KNOWN(TTL) | KNOWN(TOS) | KNOWN(FRAGMENT) |
			  KNOWN(L4_OFFSET);

	if (headers->has_tcp_flags) {
		details->tcp_all = headers->tcp_flags;
		details->tcp_any = headers->tcp_flags;
		details->known |= KNOWN(TCP_ALL) | KNOWN(TCP_ANY);
	}
}

/* The reply tuple, turned round, is the connection as it is after NAT. */
static void read_tuples(struct ndm_flow_details *details,
			const struct nf_conn *ct, const struct ndm_flow *flow)
{
	const struct nf_conntrack_tuple *orig, *reply;
	bool ipv6 = flow->has & NDM_FLOW_IPV6;
	size_t len = ipv6 ? 16 : 4;

	orig = &ct->tuplehash[IP_CT_DIR_ORIGINAL].tuple;
	reply = &ct->tuplehash[IP_CT_DIR_REPLY].tuple;

	/* A BPF program may have translated the packet to the other family. */
	if (!(flow->has & NDM_FLOW_KNOWN) ||
	    orig->src.l3num != (ipv6 ? NFPROTO_IPV6 : NFPROTO_IPV4))
		return;
	memcpy(details->orig.src, &orig->src.u3, len);
	memcpy(details->orig.dst, &orig->dst.u3, len);
	memcpy(details->nat.src, &reply->dst.u3, len);
	memcpy(details->nat.dst, &reply->src.u3, len);
	details->known |= KNOWN(ORIG_SRC) | KNOWN(ORIG_DST) | KNOWN(NAT_SRC) |
			  KNOWN(NAT_DST);

	/* Where conntrack was built without SCTP or UDP-Lite, their ports are 0. */
	if (!ndm_has_ports(orig->dst.protonum) ||
	    (!orig->src.u.all && !orig->dst.u.all))
		return;
	details->orig.sport = ntohs(orig->src.u.all);
	details->orig.dport = ntohs(orig->dst.u.all);
	details->nat.sport = ntohs(reply->dst.u.all);
	details->nat.dport = ntohs(reply->src.u.all);
	details->known |= KNOWN(ORIG_SPORT) | KNOWN(ORIG_DPORT) |
			  KNOWN(NAT_SPORT) | KNOWN(NAT_DPORT);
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

static void read_conntrack(struct ndm_flow_details *details,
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
		return;

	details->ct_state = state_of(ct, info);
	details->known |= KNOWN(CT_STATE);
	if (!ct)
		return;

	details->ct_dir = CTINFO2DIR(info);
	details->ct_status = READ_ONCE(ct->status);
#ifdef CONFIG_NF_CONNTRACK_MARK
	details->ct_mark = READ_ONCE(ct->mark);
#endif
#ifdef CONFIG_NF_CONNTRACK_ZONES
	details->ct_zone = ct->zone.id;
#endif
	details->known |= KNOWN(CT_DIR) | KNOWN(CT_STATUS) | KNOWN(CT_MARK) |
			  KNOWN(CT_ZONE);
	read_tuples(details, ct, flow);
}

static void read_route_and_socket(struct ndm_flow_details *details,
				  const struct sk_buff *skb,
				  const struct sock *rx_sk)
{
	if (ndm_route_ifindex(skb, &details->oif))
		details->known |= KNOWN(OIF);
	if (!rx_sk && !skb->destructor)
		return;
	if (ndm_socket_cgroup(skb, rx_sk, &details->cgroup))
		details->known |= KNOWN(CGROUP);
	if (ndm_sender_uid(skb, &details->uid))
		details->known |= KNOWN(UID);
}

/**
 * ndm_read_flow() - read what is kept of one sample of a flow
 * @skb: the dropped packet
 * @rx_sk: the receiving socket or NULL; may be stale
 * @flow: its flow
 * @details: all zeros; gets its details
 *
 * Context: interrupts off.
 */
void ndm_read_flow(const struct sk_buff *skb, const struct sock *rx_sk,
		   struct ndm_flow *flow, struct ndm_flow_details *details)
{
	struct ndm_headers headers = {};
	struct ndm_frame frame;

	if (ndm_read_headers(skb, &frame, &headers))
		read_frame(details, skb, &frame, &headers);
	if (headers.is_ip)
		read_ip(details, &headers);
	*flow = headers.flow;

	read_skb(details, skb);
	read_conntrack(details, skb, flow);
	read_route_and_socket(details, skb, rx_sk);
}
