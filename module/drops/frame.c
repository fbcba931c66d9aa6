// SPDX-License-Identifier: GPL-2.0
#include <linux/if_vlan.h>

#include "drops/frame.h"

/* IPv6 sets the protocol of an skb before it writes any of its bytes. */
static bool is_unwritten(const struct sk_buff *skb)
{
	return !skb->dev && !skb->skb_iif && !skb->_skb_refdst;
}

/**
 * ndm_find_frame() - find the start of a packet, whose headers may be pulled
 * @skb: the packet
 * @frame: the result
 *
 * Return: false for what is no packet, such as AF_UNIX data.
 */
bool ndm_find_frame(const struct sk_buff *skb, struct ndm_frame *frame)
{
	u32 tail = skb_tail_pointer(skb) - skb->head;
	u32 after_mac = skb->mac_header + ETH_HLEN;
	u32 start = skb->network_header;
	bool ethernet;

	if (!skb->protocol || is_unwritten(skb))
		return false;
	ethernet = ndm_has_ethernet(skb);

	/*
	 * The network header is unset or stale until the stack receives the
	 * skb, and on transmit it points past any VLAN tags.
	 */
	if (ethernet && (start < after_mac || eth_type_vlan(skb->protocol)))
		start = after_mac;
	else if (!start)
		start = skb_headroom(skb);
	if (start > tail)
		return false;

	frame->payload = start - skb_headroom(skb);
	frame->has_ethernet = ethernet && start == after_mac;
	return true;
}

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
				struct ndm_headers *headers)
{
	u8 bytes[NDM_HEADER_BYTES];
	u32 len = ndm_copy_bytes(skb, offset, bytes, sizeof(bytes));

	ndm_parse_headers(headers, ntohs(skb->protocol), bytes, len);
}

/**
 * ndm_read_headers() - find a packet and parse its headers
 * @skb: the packet
 * @frame: where it lies; only set on success
 * @headers: all zeros; gets the result
 *
 * Return: false for what is no packet.
 */
bool ndm_read_headers(const struct sk_buff *skb, struct ndm_frame *frame,
		      struct ndm_headers *headers)
{
	int len;

	if (!ndm_find_frame(skb, frame))
		return false;

	if (skb_vlan_tag_present(skb)) {
		headers->flow.has = NDM_FLOW_VLAN;
		headers->flow.vlan = skb_vlan_tag_get_id(skb);
	}
	len = min_t(int, skb->len - frame->payload, NDM_HEADER_BYTES);
	if (len > 0 && frame->payload + len <= (int)skb_headlen(skb))
		ndm_parse_headers(headers, ntohs(skb->protocol),
				  skb->data + frame->payload, len);
	else
		parse_copy(skb, frame->payload, headers);
	return true;
}
