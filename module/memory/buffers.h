/* SPDX-License-Identifier: GPL-2.0 */
/* Where the buffers of sampled packets lie in physical memory. */
#ifndef NDM_MEMORY_BUFFERS_H
#define NDM_MEMORY_BUFFERS_H

#include <linux/skbuff.h>

#include "core/ledger.h"
#include "core/part.h"
#include "memory/iomem.h"

/* For a buffer that has no page. */
#define NDM_NO_NODE	U16_MAX

struct ndm_numa_key {
	u32 place;
	u16 node;
	u8 zone;
	u8 event;
};

struct ndm_numa_row {
	struct ndm_numa_key key;
	u64 estimate;
	u64 samples;
	u64 remote;
};

extern const struct ndm_part ndm_buffers_part;
/* Under the collector's lock. */
extern struct ndm_ledger ndm_numa;

void ndm_sample_buffers(enum ndm_memory_event event, const struct sk_buff *skb,
			u32 place, u32 weight);

#endif
