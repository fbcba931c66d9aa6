/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NDM_COMPAT_MIRRED_H
#define NDM_COMPAT_MIRRED_H

#include <linux/netdevice.h>

#include "compat/features.h"

/*
 * Return the device out of which tc's mirred action last tried to send on this
 * CPU, or NULL. Newer kernels note it to detect loops, and leave it there. On
 * PREEMPT_RT they note it for each task instead. The pointer may be stale.
 * Interrupts must be off.
 */
static inline const void *ndm_last_mirred_target(void)
{
#ifdef NDM_HAVE_MIRRED_TARGETS
#ifdef CONFIG_PREEMPT_RT
	const struct netdev_xmit *xmit = &current->net_xmit;
#else
	const struct netdev_xmit *xmit = this_cpu_ptr(&softnet_data.xmit);
#endif

	if (xmit->sched_mirred_nest < ARRAY_SIZE(xmit->sched_mirred_dev))
		return xmit->sched_mirred_dev[xmit->sched_mirred_nest];
#endif
	return NULL;
}

#endif
