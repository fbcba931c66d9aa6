/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The stages that belong to no single packet: rx_irq, rx_softirq and rx_poll.
 *
 * A run is one execution of the NET_RX softirq. Whether it is sampled is decided
 * when it is first raised. A run that is not sampled pays only for the inline
 * functions of this file.
 */
#ifndef NDM_LATENCY_SOFTIRQ_H
#define NDM_LATENCY_SOFTIRQ_H

#include <linux/interrupt.h>
#include <linux/netdevice.h>

#include "latency/state.h"

void ndm_handler_entry(int irq);
void ndm_handler_exit(int irq, const struct irqaction *action);
void ndm_run_raise(void);
void ndm_run_begin(void);
void ndm_polled(void *unused, const struct napi_struct *napi, int work, int budget);
void ndm_run_end(void);

/* The kernel raises a softirq only with interrupts off. */
static __always_inline void ndm_net_rx_raise(void)
{
	if (ndm_cpu_sampler_skips(&ndm_latency_cpus.runs,
				  __this_cpu_read(ndm_latency_cpus.in_handler) |
				  __this_cpu_read(ndm_latency_cpus.pending)))
		__this_cpu_write(ndm_latency_cpus.pending, NDM_RAISED);
	else
		ndm_run_raise();
}

static __always_inline void ndm_net_rx_entry(void)
{
	/* Once NET_RX is pending, no interrupt changes whether it is sampled. */
	if (!IS_ENABLED(CONFIG_PREEMPT_RT) &&
	    likely(__this_cpu_read(ndm_latency_cpus.pending) == NDM_RAISED))
		this_cpu_write(ndm_latency_cpus.pending, NDM_NOT_RAISED);
	else
		ndm_run_begin();
}

/*
 * Return 0 unless this CPU is in a sampled run, or has interrupted one. A caller
 * that can migrate may get another CPU's answer. That is harmless, since such a
 * caller is in no run, which ndm_in_sampled_run() then finds.
 */
static __always_inline u32 ndm_run_weight(void)
{
	return raw_cpu_read(ndm_latency_cpus.running.weight);
}

static __always_inline bool ndm_run_is_sampled(void)
{
	return unlikely(ndm_run_weight());
}

/*
 * Return whether the caller itself is part of a sampled run. Interrupt handlers,
 * threaded polls and busy polls are not, even when they preempt one.
 */
static inline bool ndm_in_sampled_run(void)
{
	return ndm_run_weight() && in_serving_softirq() && !hardirq_count() &&
	       (!IS_ENABLED(CONFIG_PREEMPT_RT) ||
		this_cpu_read(ndm_latency_cpus.running.task) == current);
}

#endif
