/* SPDX-License-Identifier: GPL-2.0 */
/* Exact counts of NAPI polls, by device. */
#ifndef NDM_LATENCY_NAPI_H
#define NDM_LATENCY_NAPI_H

#include <linux/netdevice.h>

#include "core/component.h"

extern struct ndm_component ndm_napi_component;

/*
 * The backlog is polled for each packet that crosses a veth, so its polls are
 * counted in plain per-CPU counters, which cost less than a hash table.
 */
struct ndm_backlog_polls {
	unsigned long polls;
	unsigned long work;
	unsigned long exhausted;
};

DECLARE_PER_CPU(struct ndm_backlog_polls, ndm_backlog_polls);

/*
 * These count a poll that has just ended, in any context but NMI. It took @work
 * packets, and could have taken @budget, which is 0 for netpoll. @dev may be an
 * unregistered dummy.
 */
void ndm_count_device_poll(const struct net_device *dev, int work, int budget);

static __always_inline void ndm_count_backlog_poll(int work, int budget)
{
	this_cpu_inc(ndm_backlog_polls.polls);
	this_cpu_add(ndm_backlog_polls.work, work);
	/* The budget is never 0 here, since netpoll polls only devices. */
	if (unlikely(work >= budget))
		this_cpu_inc(ndm_backlog_polls.exhausted);
}

#endif
