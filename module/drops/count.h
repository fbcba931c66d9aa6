/* SPDX-License-Identifier: GPL-2.0 */
/* Counting a drop, and choosing the drops of which more is recorded. */
#ifndef NDM_DROPS_COUNT_H
#define NDM_DROPS_COUNT_H

#include <linux/skbuff.h>

#include "core/component.h"
#include "drops/key.h"

/**
 * struct ndm_drop_sample - a drop that the sampler picked
 * @key: the key of the row in which it was counted
 * @iface: the id of its interface, even if a full table left that out of @key
 * @weight: the number of drops that it stands for
 * @flood: its row is being flooded, or was a moment ago
 * @rare: set by the caller, from ndm_is_rare(); such a drop is always picked
 * @busy: its row gets more than an occasional drop
 */
struct ndm_drop_sample {
	struct ndm_drop_key key;
	u32 iface;
	u32 weight;
	bool flood;
	bool rare;
	bool busy;
};

extern struct ndm_component ndm_drop_count_component;

bool ndm_count_drop(const struct sk_buff *skb, unsigned long location,
		    u32 reason, const struct sock *rx_sk,
		    struct ndm_drop_sample *sample);

#endif
