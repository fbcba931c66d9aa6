/* SPDX-License-Identifier: GPL-2.0 */
/* Exact counts of NAPI polls, by device. */
#ifndef NDM_LATENCY_NAPI_H
#define NDM_LATENCY_NAPI_H

#include <linux/netdevice.h>

#include "core/part.h"

extern const struct ndm_part ndm_napi_part;

/* The backlog is polled for each packet of a veth, so it gets no hash. */
struct ndm_backlog_polls {
	unsigned long polls;
	unsigned long work;
	unsigned long exhausted;
};

extern struct ndm_backlog_polls __percpu *ndm_backlog_polls;

void ndm_count_device_poll(const struct net_device *dev, int work, int budget);

static __always_inline bool ndm_poll_exhausted(int work, int budget)
{
	return unlikely(work >= budget) && budget;
}

/**
 * ndm_count_poll() - count a poll that has just ended
 * @dev: its device, which may be NULL or an unregistered dummy
 * @work: the packets that it took
 * @budget: the most that it could take; 0 for netpoll
 *
 * Context: any but NMI.
 */
static __always_inline void ndm_count_poll(const struct net_device *dev,
					   int work, int budget)
{
	struct ndm_backlog_polls __percpu *backlog = ndm_backlog_polls;

	if (dev) {
		ndm_count_device_poll(dev, work, budget);
		return;
	}
	this_cpu_inc(backlog->polls);
	this_cpu_add(backlog->work, work);
	if (ndm_poll_exhausted(work, budget))
		this_cpu_inc(backlog->exhausted);
}

#endif
