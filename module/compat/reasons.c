// SPDX-License-Identifier: GPL-2.0
/* The names of drop reasons, wherever this kernel keeps them. */
#include "compat/skb_events.h"

/**
 * ndm_for_each_core_reason() - list the reasons in the kernel's headers
 * @fn: gets each number and its name
 *
 * Kernels whose headers have no list leave their reasons unnamed.
 */
void ndm_for_each_core_reason(ndm_reason_fn fn)
{
#if defined(DEFINE_DROP_REASON)
#define NDM_REASON(name) fn(SKB_DROP_REASON_##name, #name);
	DEFINE_DROP_REASON(NDM_REASON, NDM_REASON)
#elif defined(TRACE_SKB_DROP_REASON)
#undef EM
#undef EMe
#define EM(number, name) fn(number, #name);
#define EMe EM
	TRACE_SKB_DROP_REASON
#elif !defined(NDM_HAVE_DROP_REASON)
	fn(NDM_REASON_VAGUE, "-");
#endif
}

/**
 * ndm_for_each_subsys_reason() - list the reasons that subsystems registered
 * @fn: gets each number and its name, under RCU. The name belongs to a module.
 */
void ndm_for_each_subsys_reason(ndm_reason_fn fn)
{
#ifdef NDM_HAVE_SUBSYS_REASONS
	const struct drop_reason_list *list;
	u32 subsys, i;

	rcu_read_lock();
	for (subsys = 1; subsys < SKB_DROP_REASON_SUBSYS_NUM; subsys++) {
		list = rcu_dereference(drop_reasons_by_subsys[subsys]);
		for (i = 0; list && i < list->n_reasons; i++)
			if (list->reasons[i])
				fn(subsys << SKB_DROP_REASON_SUBSYS_SHIFT | i,
				   list->reasons[i]);
	}
	rcu_read_unlock();
#endif
}
