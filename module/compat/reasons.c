// SPDX-License-Identifier: GPL-2.0
/* The names of drop reasons, wherever this kernel keeps them. */
#include "compat/skb_events.h"

#ifdef NDM_HAVE_QDISC_REASONS
#include <net/dropreason-qdisc.h>
#endif

#define NAMED(name) { SKB_DROP_REASON_##name, #name },
#define QDISC_NAMED(name) { QDISC_DROP_##name, "QDISC_DROP_" #name },

struct named_reason {
	u32 reason;
	const char *name;
};

/* A kernel whose headers have no list leaves its reasons unnamed. */
static const struct named_reason core_reasons[] = {
#if defined(DEFINE_DROP_REASON)
	DEFINE_DROP_REASON(NAMED, NAMED)
#elif defined(TRACE_SKB_DROP_REASON)
	/* The trace header leaves its macros set to give just such pairs. */
	TRACE_SKB_DROP_REASON
#else
	{ NDM_REASON_VAGUE, NDM_HAS_REASONS ? "NOT_SPECIFIED" : "-" },
#endif
};

#ifdef NDM_HAVE_QDISC_REASONS
/*
 * These reach kfree_skb when a qdisc below the root drops at dequeue. They are
 * a subsystem's, but the kernel registers no list of them.
 */
static void list_qdisc_reasons(ndm_reason_fn fn)
{
	static const struct named_reason reasons[] = {
		DEFINE_QDISC_DROP_REASON(QDISC_NAMED, QDISC_NAMED)
	};
	int i;

	/* QDISC_DROP_UNSPEC is 0, which any careless caller may also pass. */
	for (i = 0; i < ARRAY_SIZE(reasons); i++)
		if (reasons[i].reason != QDISC_DROP_UNSPEC)
			fn(reasons[i].reason, reasons[i].name);
}
#else
static void list_qdisc_reasons(ndm_reason_fn fn)
{
}
#endif

/* Pass each reason in the kernel's headers to @fn. */
void ndm_list_core_reasons(ndm_reason_fn fn)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(core_reasons); i++)
		fn(core_reasons[i].reason, core_reasons[i].name);
	list_qdisc_reasons(fn);
}

#ifdef NDM_HAVE_SUBSYS_REASONS
/*
 * A list is meant to be indexed by the reason's number within its subsystem.
 * Open vSwitch counts from 1, but at first, as in RHEL 9.3 to 9.5, it put its
 * names in the list from 0. The fix left no trace in a header.
 */
static u32 first_number(const struct drop_reason_list *list)
{
	const char *name = list->n_reasons ? list->reasons[0] : NULL;

	return name && strstarts(name, "OVS_DROP_") ? 1 : 0;
}

static void list_subsys(u32 subsys, const struct drop_reason_list *list,
			ndm_reason_fn fn)
{
	u32 first = (subsys << SKB_DROP_REASON_SUBSYS_SHIFT) + first_number(list);
	u32 i;

	for (i = 0; i < list->n_reasons; i++)
		if (list->reasons[i])
			fn(first + i, list->reasons[i]);
}

/**
 * ndm_list_subsys_reasons() - list the reasons that subsystems registered
 * @fn: gets each number and its name, under RCU. The name belongs to a module.
 */
void ndm_list_subsys_reasons(ndm_reason_fn fn)
{
	const struct drop_reason_list *list;
	u32 subsys;

	rcu_read_lock();
	for (subsys = 1; subsys < SKB_DROP_REASON_SUBSYS_NUM; subsys++) {
		list = rcu_dereference(drop_reasons_by_subsys[subsys]);
		if (list)
			list_subsys(subsys, list, fn);
	}
	rcu_read_unlock();
}
#else
void ndm_list_subsys_reasons(ndm_reason_fn fn)
{
}
#endif
