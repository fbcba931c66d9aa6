/* SPDX-License-Identifier: GPL-2.0 */
/* The skb tracepoints and drop reasons, as the newest kernel has them. */
#ifndef NDM_COMPAT_SKB_EVENTS_H
#define NDM_COMPAT_SKB_EVENTS_H

#include <linux/skbuff.h>
#include <trace/events/skb.h>

#include "compat/features.h"

#ifdef NDM_HAVE_SUBSYS_REASONS
#include <net/dropreason.h>
#endif

/*
 * NDM_KFREE_SKB_PARAMS ends the probe's parameter list. Within the probe,
 * NDM_KFREE_REASON and NDM_KFREE_RX_SK stand for what it may lack.
 */
#if defined(NDM_HAVE_CONST_RX_SK)
#define NDM_KFREE_SKB_PARAMS \
	void *location, enum skb_drop_reason reason, const struct sock *rx_sk
#elif defined(NDM_HAVE_RX_SK)
#define NDM_KFREE_SKB_PARAMS \
	void *location, enum skb_drop_reason reason, struct sock *rx_sk
#elif defined(NDM_HAVE_DROP_REASON)
#define NDM_KFREE_SKB_PARAMS	void *location, enum skb_drop_reason reason
#else
#define NDM_KFREE_SKB_PARAMS	void *location
#endif

/* NDM_REASON_VAGUE is the reason of a drop for which the kernel gives none. */
#ifdef NDM_HAVE_DROP_REASON
#define NDM_HAS_REASONS		true
#define NDM_REASON_VAGUE	((u32)SKB_DROP_REASON_NOT_SPECIFIED)
#define NDM_KFREE_REASON	reason
#else
#define NDM_HAS_REASONS		false
#define NDM_REASON_VAGUE	0U
#define NDM_KFREE_REASON	NDM_REASON_VAGUE
#endif

#ifdef NDM_HAVE_XDP_REASON
#define NDM_REASON_XDP		((u32)SKB_DROP_REASON_XDP)
#else
#define NDM_REASON_XDP		NDM_REASON_VAGUE
#endif

#ifdef NDM_HAVE_RX_SK
#define NDM_KFREE_RX_SK		rx_sk
#else
#define NDM_KFREE_RX_SK		NULL
#endif

#ifdef NDM_HAVE_CONSUME_LOCATION
#define NDM_CONSUME_SKB_PARAMS	struct sk_buff *skb, void *location
#define NDM_CONSUME_LOCATION	((unsigned long)location)
#else
#define NDM_CONSUME_SKB_PARAMS	struct sk_buff *skb
#define NDM_CONSUME_LOCATION	0UL
#endif

typedef void (*ndm_reason_fn)(u32 reason, const char *name);

void ndm_list_core_reasons(ndm_reason_fn fn);
void ndm_list_subsys_reasons(ndm_reason_fn fn);

#endif
