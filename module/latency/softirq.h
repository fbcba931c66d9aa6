/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The stages that no single packet owns: rx_irq, rx_softirq and rx_poll. The
 * inline parts are all that a run of NET_RX pays when it is not sampled.
 */
#ifndef NDM_LATENCY_SOFTIRQ_H
#define NDM_LATENCY_SOFTIRQ_H

#include <linux/interrupt.h>
#include <linux/netdevice.h>

#include "latency/state.h"

void ndm_handler_entry(int irq);
void ndm_handler_exit(int irq, const struct irqaction *action);
void ndm_round_raise(void);
void ndm_round_begin(void);
void ndm_round_polled(const struct net_device *dev, int work, int budget);
void ndm_round_end(void);

/* Interrupts are off wherever a softirq is raised. */
static __always_inline void ndm_net_rx_raise(void)
{
	struct ndm_latency_cpu __percpu *cpu = ndm_latency_cpus;

	if (likely(!__this_cpu_read(cpu->in_handler)) &&
	    (__this_cpu_read(cpu->raised) || ndm_cpu_sampler_skips(&cpu->rounds)))
		__this_cpu_write(cpu->raised, true);
	else
		ndm_round_raise();
}

static __always_inline void ndm_net_rx_entry(void)
{
	struct ndm_latency_cpu __percpu *cpu = ndm_latency_cpus;

	/* Once raised is set, no interrupt changes the pending run's weight. */
	if (!IS_ENABLED(CONFIG_PREEMPT_RT) &&
	    likely(this_cpu_read(cpu->raised) && !this_cpu_read(cpu->next.weight)))
		this_cpu_write(cpu->raised, false);
	else
		ndm_round_begin();
}

/* Whether this CPU is in a sampled run, or has interrupted one. */
static __always_inline bool ndm_round_is_sampled(void)
{
	return unlikely(this_cpu_read(ndm_latency_cpus->running.weight));
}

/* Threaded and busy polls are no part of a run, even if they preempt one. */
static inline bool ndm_in_sampled_round(void)
{
	return ndm_round_is_sampled() && in_serving_softirq() &&
	       !hardirq_count() &&
	       (!IS_ENABLED(CONFIG_PREEMPT_RT) ||
		this_cpu_read(ndm_latency_cpus->running.task) == current);
}

#endif
