/* SPDX-License-Identifier: GPL-2.0 */
/* A drop as a probe knows it, before anything is named or classed. */
#ifndef NDM_DROPS_KEY_H
#define NDM_DROPS_KEY_H

#include <linux/hash.h>
#include <linux/types.h>

#include "core/cpu_table.h"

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

static __always_inline bool ndm_drop_keys_equal(const struct ndm_drop_key *a,
						const struct ndm_drop_key *b)
{
	return ndm_words_equal(a, b, sizeof(*a) / sizeof(u64));
}

/* For caches, where a sender gains little by making keys collide. */
static __always_inline u32 ndm_drop_key_hash(const struct ndm_drop_key *key, u32 bits)
{
	return hash_32(key->location + key->iface + key->reason + key->proto, bits);
}

#endif
