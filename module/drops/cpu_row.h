/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NDM_DROPS_CPU_ROW_H
#define NDM_DROPS_CPU_ROW_H

#include "core/sampler.h"
#include "drops/key.h"

/**
 * struct ndm_drop_count - one CPU's drops of one kind, since the last drain
 * @key: the kind
 * @count: kfree_skb events
 * @bytes: the sum of their lengths
 * @more_packets: GSO segments beyond the first of each
 * @last: the jiffy of the latest drop
 * @dev_or_dst: for shortcuts; the pointer value that gave @key its interface
 * @generation: for shortcuts; the registry's generation at that time, or 0 if
 *	no shortcut may count in this row
 * @sampler: each row has its own, so that a flood cannot hide a rare drop
 */
struct ndm_drop_count {
	struct ndm_drop_key key;
	u64 count;
	u64 bytes;
	u64 more_packets;
	unsigned long last;
	unsigned long dev_or_dst;
	u32 generation;
	struct ndm_sampler sampler;
};

#endif
