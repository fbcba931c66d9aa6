/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The details of a flow are what a firewall rule can test besides addresses and
 * ports. The reporter runs the ruleset on them to name the rule that dropped
 * the flow. It must never name a wrong one, so a detail is known only for as
 * long as every sample of the flow agrees on it.
 */
#ifndef NDM_DROPS_FLOW_DETAILS_H
#define NDM_DROPS_FLOW_DETAILS_H

#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <linux/skbuff.h>

#include "core/text.h"
#include "drops/headers.h"

/* There is a column for each enum ndm_detail, in the same order. */
#define NDM_FLOW_DETAILS_COLUMNS					\
	"IIF OIF PKTTYPE SMAC DMAC MARK PRIORITY TTL TOS FRAG L4_OFFSET "	\
	"MIN_LEN MAX_LEN GSO_SIZE TCP_ALL TCP_ANY "			\
	"CT CT_DIR CT_STATUS CT_MARK CT_ZONE "				\
	"ORIG_SRC ORIG_SPORT ORIG_DST ORIG_DPORT "			\
	"NAT_SRC NAT_SPORT NAT_DST NAT_DPORT CGROUP UID"

enum ndm_detail {
	NDM_DETAIL_IIF,
	NDM_DETAIL_OIF,
	NDM_DETAIL_PKT_TYPE,
	NDM_DETAIL_SMAC,
	NDM_DETAIL_DMAC,
	NDM_DETAIL_MARK,
	NDM_DETAIL_PRIORITY,
	NDM_DETAIL_TTL,
	NDM_DETAIL_TOS,
	NDM_DETAIL_FRAGMENT,
	NDM_DETAIL_L4_OFFSET,
	NDM_DETAIL_MIN_LEN,
	NDM_DETAIL_MAX_LEN,
	NDM_DETAIL_GSO_SIZE,
	NDM_DETAIL_TCP_ALL,
	NDM_DETAIL_TCP_ANY,
	NDM_DETAIL_CT_STATE,
	NDM_DETAIL_CT_DIR,
	NDM_DETAIL_CT_STATUS,
	NDM_DETAIL_CT_MARK,
	NDM_DETAIL_CT_ZONE,
	NDM_DETAIL_ORIG_SRC,
	NDM_DETAIL_ORIG_SPORT,
	NDM_DETAIL_ORIG_DST,
	NDM_DETAIL_ORIG_DPORT,
	NDM_DETAIL_NAT_SRC,
	NDM_DETAIL_NAT_SPORT,
	NDM_DETAIL_NAT_DST,
	NDM_DETAIL_NAT_DPORT,
	NDM_DETAIL_CGROUP,
	NDM_DETAIL_UID,
	NDM_DETAILS
};

#define NDM_KNOWN(name)		((u32)BIT(NDM_DETAIL_##name))
#define NDM_KNOWN_OF_IP		(NDM_KNOWN(TTL) | NDM_KNOWN(TOS) | NDM_KNOWN(FRAGMENT) | \
				 NDM_KNOWN(L4_OFFSET))
#define NDM_KNOWN_OF_TCP	(NDM_KNOWN(TCP_ALL) | NDM_KNOWN(TCP_ANY))

enum ndm_ct_state {
	NDM_CT_NONE,
	NDM_CT_UNTRACKED,
	NDM_CT_NEW,
	NDM_CT_ESTABLISHED,
	NDM_CT_RELATED,
};

/* The addresses are of the flow's own family. */
struct ndm_ct_ends {
	u8 src[16];
	u8 dst[16];
	u16 sport;
	u16 dport;
};

/*
 * The ABI file explains each member under the name of its column. Every CPU has
 * hundreds of these, so the members are in the order that needs no padding.
 */
struct ndm_flow_details {
	u64 cgroup;
	u32 known;	/* There is a bit for each enum ndm_detail. */
	u32 iif;
	u32 oif;
	u32 mark;
	u32 priority;
	u32 min_len;
	u32 max_len;
	u32 ct_mark;
	u32 uid;
	struct ndm_ct_ends orig;
	struct ndm_ct_ends nat;
	struct {
		u8 dst[ETH_ALEN];
		u8 src[ETH_ALEN];
	} macs;		/* They are in the order of the frame. */
	u16 l4_offset;
	u16 gso_size;
	u16 ct_status;
	u16 ct_zone;
	u8 pkt_type;
	u8 ttl;
	u8 tos;
	u8 fragment;
	u8 tcp_all;
	u8 tcp_any;
	u8 ct_state;
	u8 ct_dir;
};

extern const char *const ndm_pkt_types[PACKET_LOOPBACK + 1];

void ndm_read_flow(const struct sk_buff *skb, const struct sock *rx_sk,
		   struct ndm_flow *flow, struct ndm_flow_details *details);
void ndm_flow_details_merge(struct ndm_flow_details *to,
			    const struct ndm_flow_details *more);

void ndm_cells_flow_details(struct ndm_text *text, const struct ndm_flow *flow,
			    const struct ndm_flow_details *details);

#endif
