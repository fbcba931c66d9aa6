/* SPDX-License-Identifier: GPL-2.0 */
/* A drop as a probe knows it, before anything is named or classed. */
#ifndef NDM_DROPS_KEY_H
#define NDM_DROPS_KEY_H

#include <linux/types.h>

/* This is above any ethertype, and stands for several that were folded. */
#define NDM_PROTO_MANY 0x10000U

/**
 * struct ndm_drop_key - what tells one kind of drop from another
 * @iface: the id of its interface, which is never 0
 * @reason: the kernel's reason, or NDM_REASON_MANY
 * @location: the address of the caller of kfree_skb
 * @proto: skb->protocol in network byte order, or NDM_PROTO_MANY
 * @pkt_flags: those NDM_PKT_* bits that the class rules test for @reason
 *
 * The key is hashed and compared as bytes, so it must have no padding.
 */
struct ndm_drop_key {
	u32 iface;
	u32 reason;
	u64 location;
	u32 proto;
	u32 pkt_flags;
};

#endif
