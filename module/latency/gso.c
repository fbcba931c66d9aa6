// SPDX-License-Identifier: GPL-2.0
#include <linux/jhash.h>
#include <linux/tcp.h>

#include "latency/gso.h"

/*
 * The key is odd, so it never equals the address of an skb. Return 0 unless
 * @skb could be a TCP segment with data.
 */
static unsigned long segment_key(const struct sk_buff *skb)
{
	u32 tail = skb_tail_pointer(skb) - skb->head;
	const struct tcphdr *tcp;

	if (!skb_transport_header_was_set(skb) ||
	    skb->transport_header + sizeof(*tcp) > tail)
		return 0;
	tcp = tcp_hdr(skb);
	if ((int)skb->len <= skb_transport_offset(skb) + tcp->doff * 4)
		return 0;
	return jhash(tcp, offsetofend(struct tcphdr, seq),
		     (unsigned long)skb->dev) | 1;
}

static struct ndm_tracker_entry *claim_by_segment_key(const struct sk_buff *skb)
{
	unsigned long key = segment_key(skb);

	return key ? ndm_tracker_claim(key) : NULL;
}

/*
 * Return the claimed entry under its new key. If @key is 0 or there is no room
 * for it, count the sample as lost, remove the entry and return NULL.
 */
static struct ndm_tracker_entry *rekey_or_remove(struct ndm_tracker_entry *entry,
						 unsigned long key)
{
	struct ndm_tracker_entry *moved = key ? ndm_tracker_rekey(entry, key) : NULL;

	if (!moved) {
		ndm_tracker_count_lost(entry, &ndm_lost_segmented);
		ndm_tracker_remove(entry);
	}
	return moved;
}

/**
 * ndm_gso_split() - follow the first segment of a packet from now on
 * @entry: the packet's entry; this ends the caller's claim on it
 * @skb: the GSO packet, which is being consumed
 */
void ndm_gso_split(struct ndm_tracker_entry *entry, const struct sk_buff *skb)
{
	bool plain_tcp = !skb->encapsulation &&
			 skb_shinfo(skb)->gso_type & (SKB_GSO_TCPV4 | SKB_GSO_TCPV6);

	entry = rekey_or_remove(entry, plain_tcp ? segment_key(skb) : 0);
	if (entry)
		ndm_tracker_release(entry);
}

/**
 * ndm_gso_claim_segment() - find the packet of which an skb is the first segment
 * @skb: an skb that is about to be transmitted, and has no entry of its own
 *
 * Return: that packet's entry, claimed and now keyed by @skb, or NULL.
 */
struct ndm_tracker_entry *ndm_gso_claim_segment(const struct sk_buff *skb)
{
	struct ndm_tracker_entry *entry = claim_by_segment_key(skb);

	return entry ? rekey_or_remove(entry, (unsigned long)skb) : NULL;
}

/*
 * Stop following a packet whose first segment was dropped. Its retransmission
 * has the same key, and would otherwise seem to end a very long wait.
 */
void ndm_gso_segment_dropped(const struct sk_buff *skb)
{
	struct ndm_tracker_entry *entry = claim_by_segment_key(skb);

	if (entry)
		ndm_tracker_remove(entry);
}
