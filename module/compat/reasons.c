// SPDX-License-Identifier: GPL-2.0
/* The names of drop reasons, wherever this kernel keeps them. */
#include "compat/skb_events.h"

#define NAMED(name) { SKB_DROP_REASON_##name, #name },

/* A kernel whose headers have no list leaves its reasons unnamed. */
static const struct {
	u32 reason;
	const char *name;
} core_reasons[] = {
#if defined(DEFINE_DROP_REASON)
	DEFINE_DROP_REASON(NAMED, NAMED)
#elif defined(TRACE_SKB_DROP_REASON)
	/* The trace header leaves its macros set to give just such pairs. */
	TRACE_SKB_DROP_REASON
#else
	{ NDM_REASON_VAGUE, NDM_HAS_REASONS ? "NOT_SPECIFIED" : "-" },
#endif
};

/* Pass each reason in the kernel's headers to @fn. */
void ndm_list_core_reasons(ndm_reason_fn fn)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(core_reasons); i++)
		fn(core_reasons[i].reason, core_reasons[i].name);
}

#ifdef NDM_HAVE_SUBSYS_REASONS
/**
 * ndm_list_subsys_reasons() - list the reasons that subsystems registered
 * @fn: gets each number and its name, under RCU. The name belongs to a module.
 */
void ndm_list_subsys_reasons(ndm_reason_fn fn)
{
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
}
#else
void ndm_list_subsys_reasons(ndm_reason_fn fn)
{
}
#endif
