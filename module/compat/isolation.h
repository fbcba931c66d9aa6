/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NDM_COMPAT_ISOLATION_H
#define NDM_COMPAT_ISOLATION_H

#include <linux/rcupdate.h>
#include <linux/sched/isolation.h>

#include "compat/features.h"

#ifdef NDM_HAVE_HK_TYPE
#define NDM_HK_DOMAIN HK_TYPE_DOMAIN
#define NDM_HK_TICK HK_TYPE_TICK
#else
#define NDM_HK_DOMAIN HK_FLAG_DOMAIN
#define NDM_HK_TICK HK_FLAG_TICK
#endif

/*
 * Return whether isolcpus= or nohz_full= names @cpu. A module cannot link with
 * the kernel's own cpu_is_isolated(), which also asks the cpusets. Nor can it
 * link with tick_nohz_full_cpu() on 5.10, which does not export its mask.
 *
 * housekeeping_cpu() would use a static key of the kernel's. Loading the module
 * would then take an allocation whose failure the kernel warns of.
 */
static inline bool ndm_cpu_is_isolated(int cpu)
{
	bool isolated;

	/* Newer kernels replace the mask at run time. */
	rcu_read_lock();
	isolated = !cpumask_test_cpu(cpu, housekeeping_cpumask(NDM_HK_DOMAIN)) ||
		   !cpumask_test_cpu(cpu, housekeeping_cpumask(NDM_HK_TICK));
	rcu_read_unlock();
	return isolated;
}

#endif
