/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Following a TCP packet through software GSO.
 *
 * Segmentation consumes the skb and sends new ones in its place, and some qdiscs
 * do that before the packet has waited. The first segment has the ports and the
 * sequence number of the original. So when the original is consumed, its entry
 * moves to a hash of those, the segment key, until that segment is transmitted.
 *
 * All of these functions need interrupts to be off.
 */
#ifndef NDM_LATENCY_GSO_H
#define NDM_LATENCY_GSO_H

#include <linux/skbuff.h>

#include "latency/tracker.h"

void ndm_gso_split(struct ndm_tracker_entry *entry, const struct sk_buff *skb);
struct ndm_tracker_entry *ndm_gso_claim_segment(const struct sk_buff *skb);
void ndm_gso_segment_dropped(const struct sk_buff *skb);

#endif
