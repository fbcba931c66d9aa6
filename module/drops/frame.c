// SPDX-License-Identifier: GPL-2.0
#include "drops/frame.h"

/*
 * Copy up to @most bytes from @offset, which counts from skb->data and may be
 * negative. Return how many were copied.
 */
u32 ndm_copy_bytes(const struct sk_buff *skb, int offset, void *to, u32 most)
{
	int len = min_t(int, skb->len - offset, most);

	if (len > 0 && !skb_copy_bits(skb, offset, to, len))
		return len;

	/* The CPU cannot read pages of device memory. */
	len = min_t(int, skb_headlen(skb) - offset, most);
	if (len <= 0)
		return 0;
	memcpy(to, skb->data + offset, len);
	return len;
}

static noinline void parse_copy(const struct sk_buff *skb, int offset,
				struct ndm_flow *flow, struct ndm_headers *headers)
{
	u8 bytes[NDM_HEADER_BYTES];
	u32 len = ndm_copy_bytes(skb, offset, bytes, sizeof(bytes));

	ndm_parse_headers(flow, headers, ntohs(skb->protocol), bytes, len);
}

/**
 * ndm_read_headers() - find a packet and parse its headers
 * @skb: the packet
 * @frame: where it lies; only set on success
 * @flow: all zeros; gets its flow
 * @headers: all zeros; gets the rest
 *
 * Return: false for what is no packet.
 */
bool ndm_read_headers(const struct sk_buff *skb, struct ndm_frame *frame,
		      struct ndm_flow *flow, struct ndm_headers *headers)
{
	int len;

	if (!ndm_find_frame(skb, frame))
		return false;

	if (skb_vlan_tag_present(skb)) {
		flow->has = NDM_FLOW_VLAN;
		flow->vlan = skb_vlan_tag_get_id(skb);
	}
	len = min_t(int, skb->len - frame->payload, NDM_HEADER_BYTES);
	if (len > 0 && frame->payload + len <= (int)skb_headlen(skb))
		ndm_parse_headers(flow, headers, ntohs(skb->protocol),
				  skb->data + frame->payload, len);
	else
		parse_copy(skb, frame->payload, flow, headers);
	return true;
}
