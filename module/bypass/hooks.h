/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the drops source calls. Some packets that XDP refuses go on to kfree_skb,
 * and a second probe there would make every drop dearer.
 */
#ifndef NDM_BYPASS_HOOKS_H
#define NDM_BYPASS_HOOKS_H

#include <linux/percpu.h>

struct sk_buff;

DECLARE_PER_CPU(bool, ndm_bypass_holding);

/* Return whether ndm_bypass_freed() must hear of this CPU's next drop. */
static __always_inline bool ndm_bypass_awaits_free(void)
{
	return unlikely(raw_cpu_read(ndm_bypass_holding));
}

void ndm_bypass_freed(const struct sk_buff *skb, unsigned long location, u32 reason);

/* This needs the collector's lock. */
bool ndm_bypass_has_drops(void);

#endif
