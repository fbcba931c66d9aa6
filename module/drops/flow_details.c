// SPDX-License-Identifier: GPL-2.0
/* Merging and showing the details of a flow. */
#include <linux/if_packet.h>
#include <linux/netfilter/nf_conntrack_tuple_common.h>

#include "core/cpu_table.h"
#include "drops/flow_details.h"

/* Each detail has a bit in the member named known. */
static_assert(NDM_DETAILS <= 32);
static_assert(sizeof(struct ndm_flow_details) % sizeof(u64) == 0);

const char *const ndm_pkt_types[PACKET_LOOPBACK + 1] = {
	[PACKET_HOST] = "host",
	[PACKET_BROADCAST] = "broadcast",
	[PACKET_MULTICAST] = "multicast",
	[PACKET_OTHERHOST] = "otherhost",
	[PACKET_OUTGOING] = "outgoing",
	[PACKET_LOOPBACK] = "loopback",
};

static const char *const fragments[] = {
	[NDM_FRAG_NONE] = "none",
	[NDM_FRAG_DONT] = "df",
	[NDM_FRAG_FIRST] = "first",
	[NDM_FRAG_LATER] = "later",
};

static const char *const ct_states[] = {
	[NDM_CT_NONE] = "none",
	[NDM_CT_UNTRACKED] = "untracked",
	[NDM_CT_NEW] = "new",
	[NDM_CT_ESTABLISHED] = "established",
	[NDM_CT_RELATED] = "related",
};

static const char *const ct_dirs[] = {
	[IP_CT_DIR_ORIGINAL] = "original",
	[IP_CT_DIR_REPLY] = "reply",
};

/* These sum their samples up, so the samples need not agree on them. */
#define SUMMED_UP (BIT(NDM_DETAIL_MIN_LEN) | BIT(NDM_DETAIL_MAX_LEN) |	\
		   BIT(NDM_DETAIL_GSO_SIZE) | BIT(NDM_DETAIL_TCP_ALL) |	\
		   BIT(NDM_DETAIL_TCP_ANY))

#define MEMBER(name) .offset = offsetof(struct ndm_flow_details, name),	\
		     .size = sizeof_field(struct ndm_flow_details, name)

/* A member of struct ndm_flow_details is a number, a name or an address. */
static const struct member {
	u8 offset;
	u8 size;
	const char *const *names;
} members[NDM_DETAILS] = {
	[NDM_DETAIL_IIF] = { MEMBER(iif) },
	[NDM_DETAIL_OIF] = { MEMBER(oif) },
	[NDM_DETAIL_PKT_TYPE] = { MEMBER(pkt_type), .names = ndm_pkt_types },
	[NDM_DETAIL_SMAC] = { MEMBER(macs.src) },
	[NDM_DETAIL_DMAC] = { MEMBER(macs.dst) },
	[NDM_DETAIL_MARK] = { MEMBER(mark) },
	[NDM_DETAIL_PRIORITY] = { MEMBER(priority) },
	[NDM_DETAIL_TTL] = { MEMBER(ttl) },
	[NDM_DETAIL_TOS] = { MEMBER(tos) },
	[NDM_DETAIL_FRAGMENT] = { MEMBER(fragment), .names = fragments },
	[NDM_DETAIL_L4_OFFSET] = { MEMBER(l4_offset) },
	[NDM_DETAIL_MIN_LEN] = { MEMBER(min_len) },
	[NDM_DETAIL_MAX_LEN] = { MEMBER(max_len) },
	[NDM_DETAIL_GSO_SIZE] = { MEMBER(gso_size) },
	[NDM_DETAIL_TCP_ALL] = { MEMBER(tcp_all) },
	[NDM_DETAIL_TCP_ANY] = { MEMBER(tcp_any) },
	[NDM_DETAIL_CT_STATE] = { MEMBER(ct_state), .names = ct_states },
	[NDM_DETAIL_CT_DIR] = { MEMBER(ct_dir), .names = ct_dirs },
	[NDM_DETAIL_CT_STATUS] = { MEMBER(ct_status) },
	[NDM_DETAIL_CT_MARK] = { MEMBER(ct_mark) },
	[NDM_DETAIL_CT_ZONE] = { MEMBER(ct_zone) },
	[NDM_DETAIL_ORIG_SRC] = { MEMBER(orig.src) },
	[NDM_DETAIL_ORIG_SPORT] = { MEMBER(orig.sport) },
	[NDM_DETAIL_ORIG_DST] = { MEMBER(orig.dst) },
	[NDM_DETAIL_ORIG_DPORT] = { MEMBER(orig.dport) },
	[NDM_DETAIL_NAT_SRC] = { MEMBER(nat.src) },
	[NDM_DETAIL_NAT_SPORT] = { MEMBER(nat.sport) },
	[NDM_DETAIL_NAT_DST] = { MEMBER(nat.dst) },
	[NDM_DETAIL_NAT_DPORT] = { MEMBER(nat.dport) },
	[NDM_DETAIL_CGROUP] = { MEMBER(cgroup) },
	[NDM_DETAIL_UID] = { MEMBER(uid) },
};

static const void *value_of(const struct ndm_flow_details *details,
			    enum ndm_detail detail)
{
	return (const void *)details + members[detail].offset;
}

static noinline void merge_differences(struct ndm_flow_details *to,
				       const struct ndm_flow_details *more)
{
	unsigned long compared = to->known & more->known & ~SUMMED_UP;
	unsigned int detail;

	to->known &= more->known;
	for_each_set_bit(detail, &compared, NDM_DETAILS)
		if (memcmp(value_of(to, detail), value_of(more, detail),
			   members[detail].size))
			to->known &= ~BIT(detail);

	to->min_len = min(to->min_len, more->min_len);
	to->max_len = max(to->max_len, more->max_len);
	to->gso_size = max(to->gso_size, more->gso_size);
	to->tcp_all &= more->tcp_all;
	to->tcp_any |= more->tcp_any;
}

/* Add the details of @more samples of the same flow. The order does not matter. */
void ndm_flow_details_merge(struct ndm_flow_details *to,
			    const struct ndm_flow_details *more)
{
	if (!ndm_words_equal(to, more, sizeof(*to) / sizeof(u64)))
		merge_differences(to, more);
}

static void cell_member(struct ndm_text *text, const struct member *member,
			const void *value, bool ipv6)
{
	if (member->names)
		ndm_cell(text, "%s", member->names[*(const u8 *)value]);
	else if (member->size == sizeof(u8))
		ndm_cell_u64(text, *(const u8 *)value);
	else if (member->size == sizeof(u16))
		ndm_cell_u64(text, *(const u16 *)value);
	else if (member->size == sizeof(u32))
		ndm_cell_u64(text, *(const u32 *)value);
	else if (member->size == sizeof(u64))
		ndm_cell_u64(text, *(const u64 *)value);
	else if (member->size == ETH_ALEN)
		ndm_cell(text, "%pM", value);
	else
		ndm_cell_address(text, ipv6, value);
}

/* Write the cells of NDM_FLOW_DETAILS_COLUMNS. */
void ndm_cells_flow_details(struct ndm_text *text, const struct ndm_flow *flow,
			    const struct ndm_flow_details *details)
{
	enum ndm_detail detail;

	for (detail = 0; detail < NDM_DETAILS; detail++) {
		if (details->known & BIT(detail))
			cell_member(text, &members[detail],
				    value_of(details, detail),
				    flow->has & NDM_FLOW_IPV6);
		else
			ndm_cell(text, "-");
	}
}
