// SPDX-License-Identifier: GPL-2.0
#include "drops/frame.h"
#include "drops/match.h"

DEFINE_STATIC_KEY_FALSE(ndm_match_active);

/* One filter is in force and the other is spare, so a change cannot fail. */
static struct ndm_filter filters[2];
static const struct ndm_filter __rcu *in_force __read_mostly;

/*
 * Put @filter in force, under the kernel's lock for our parameters. A filter
 * with no terms lets everything through.
 */
void ndm_match_set(const struct ndm_filter *filter)
{
	const struct ndm_filter *old = rcu_dereference_protected(in_force, true);
	struct ndm_filter *spare = &filters[old == filters];

	*spare = *filter;
	if (filter->terms) {
		static_branch_enable(&ndm_match_active);
		rcu_assign_pointer(in_force, spare);
	} else {
		RCU_INIT_POINTER(in_force, NULL);
		static_branch_disable(&ndm_match_active);
	}
	if (old)
		synchronize_rcu();
}

/* The part of ndm_match_allows() that reads the packet. */
bool ndm_match_test(const struct sk_buff *skb, const struct ndm_iface *iface)
{
	const struct ndm_filter *filter = rcu_dereference_sched(in_force);
	struct ndm_headers headers = {};
	struct ndm_flow flow = {};
	struct ndm_frame frame;

	if (!filter)
		return true;
	ndm_read_headers(skb, &frame, &flow, &headers);
	return ndm_filter_allows(filter, &flow, iface ? iface->name : "",
				 iface ? iface->netns : 0);
}
