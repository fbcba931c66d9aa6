/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the drops source calls. A drop ends a followed packet, but a second probe
 * on kfree_skb would make the kernel walk a list of probes for every drop.
 */
#ifndef NDM_LATENCY_HOOKS_H
#define NDM_LATENCY_HOOKS_H

#include <linux/jump_label.h>

#include "latency/packet.h"

DECLARE_STATIC_KEY_FALSE(ndm_latency_on);

/* Return false if @skb is surely not followed. Any context may call this. */
static __always_inline bool ndm_latency_may_follow(const struct sk_buff *skb)
{
	return static_branch_unlikely(&ndm_latency_on) &&
	       ndm_may_be_followed(skb);
}

static inline void ndm_latency_dropped(const struct sk_buff *skb,
				       unsigned long location)
{
	ndm_packet_dropped(skb, location);
}

#endif
