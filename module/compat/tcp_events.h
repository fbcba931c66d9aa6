/* SPDX-License-Identifier: GPL-2.0 */
/* The TCP tracepoints and reset reasons, as the newest kernel has them. */
#ifndef NDM_COMPAT_TCP_EVENTS_H
#define NDM_COMPAT_TCP_EVENTS_H

#include <net/tcp.h>
#include <trace/events/tcp.h>

#include "compat/features.h"

/*
 * Each _PARAMS macro ends a probe's parameter list. Within the probe, the macro
 * below it stands for what the list may lack. A kernel that passes no error
 * reports only the retransmits that were sent.
 */
#ifdef NDM_HAVE_RETRANSMIT_ERROR
#define NDM_RETRANSMIT_PARAMS	const struct sk_buff *skb, int err
#define NDM_RETRANSMIT_ERROR	err
#else
#define NDM_RETRANSMIT_PARAMS	const struct sk_buff *skb
#define NDM_RETRANSMIT_ERROR	0
#endif

#ifdef NDM_HAVE_RESET_REASON
#define NDM_HAS_RESET_REASONS	true
#define NDM_SEND_RESET_PARAMS	const struct sk_buff *skb, enum sk_rst_reason reason
#define NDM_RESET_REASON	reason
#else
#define NDM_HAS_RESET_REASONS	false
#define NDM_SEND_RESET_PARAMS	const struct sk_buff *skb
#define NDM_RESET_REASON	0
#endif

const char *ndm_reset_reason_name(unsigned int reason);

#endif
