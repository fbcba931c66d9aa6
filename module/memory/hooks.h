/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the other sources call. The memory source has no probe of its own: it
 * looks at the packets that they have sampled.
 */
#ifndef NDM_MEMORY_HOOKS_H
#define NDM_MEMORY_HOOKS_H

#include <linux/skbuff.h>

#include "core/sampler.h"
#include "memory/iomem.h"

#define NDM_THINNING_PERIOD (10 * HZ)

/**
 * struct ndm_thinning - which samples of one event a CPU looks at
 * @since: the jiffy at which the period began
 * @seen: the samples that it has had, until they are thinned
 * @skip: samples to pass over before the next look
 * @rest: samples of the next look's block that follow it
 */
struct ndm_thinning {
	unsigned long since;
	u32 seen;
	u16 skip;
	u16 rest;
};

DECLARE_PER_CPU(struct ndm_thinning, ndm_thinnings[NDM_MEMORY_EVENTS]);

void ndm_count_buffers(enum ndm_memory_event event, const struct sk_buff *skb,
		       u32 iface, u32 weight);

/**
 * ndm_sample_buffers() - count the head and fragments of a sampled packet
 * @event: where it was seen
 * @skb: the packet
 * @iface: the registry's id of its device
 * @weight: the number of packets that it stands for
 *
 * Context: interrupts off.
 */
static __always_inline void ndm_sample_buffers(enum ndm_memory_event event,
					       const struct sk_buff *skb, u32 iface, u32 weight)
{
	if (!READ_ONCE(ndm_sample) && __this_cpu_read(ndm_thinnings[event].skip) &&
	    jiffies - __this_cpu_read(ndm_thinnings[event].since) < NDM_THINNING_PERIOD)
		__this_cpu_dec(ndm_thinnings[event].skip);
	else
		ndm_count_buffers(event, skb, iface, weight);
}

#endif
