/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the other sources call. The memory source has no probe of its own: it
 * looks at the packets that they have sampled.
 */
#ifndef NDM_MEMORY_HOOKS_H
#define NDM_MEMORY_HOOKS_H

#include <linux/skbuff.h>

#include "memory/iomem.h"

void ndm_sample_buffers(enum ndm_memory_event event, const struct sk_buff *skb,
			u32 iface, u32 weight);

#endif
