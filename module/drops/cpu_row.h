/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NDM_DROPS_CPU_ROW_H
#define NDM_DROPS_CPU_ROW_H

#include <linux/hash.h>

#include "core/cpu_table.h"
#include "core/sampler.h"
#include "drops/key.h"

/**
 * struct ndm_drop_count - one CPU's drops of one kind, since the last drain
 * @key: the kind
 * @count: kfree_skb events
 * @bytes: the sum of their lengths
 * @more_packets: GSO segments beyond the first of each
 * @last: the jiffy of the latest drop
 * @sampler: each row has its own, so that a flood cannot hide a rare drop
 */
struct ndm_drop_count {
	struct ndm_drop_key key;
	u64 count;
	u64 bytes;
	u64 more_packets;
	unsigned long last;
	struct ndm_sampler sampler;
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
