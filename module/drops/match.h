/* SPDX-License-Identifier: GPL-2.0 */
/* The match parameter in force. Drops that fail it are counted, not sampled. */
#ifndef NDM_DROPS_MATCH_H
#define NDM_DROPS_MATCH_H

#include <linux/jump_label.h>
#include <linux/skbuff.h>

#include "core/registry.h"
#include "drops/filter.h"

DECLARE_STATIC_KEY_FALSE(ndm_match_active);

void ndm_match_set(const struct ndm_filter *filter);
bool ndm_match_test(const struct sk_buff *skb, const struct ndm_iface *iface);

/* Return whether a drop may be sampled. Interrupts must be off. */
static __always_inline bool ndm_match_allows(const struct sk_buff *skb,
					     const struct ndm_iface *iface)
{
	return !static_branch_unlikely(&ndm_match_active) || ndm_match_test(skb, iface);
}

#endif
