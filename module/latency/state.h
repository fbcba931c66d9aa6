/* SPDX-License-Identifier: GPL-2.0 */
/* The state that each CPU keeps between one latency probe and the next. */
#ifndef NDM_LATENCY_STATE_H
#define NDM_LATENCY_STATE_H

#include "core/counter.h"
#include "core/sampler.h"

#define NDM_IRQ_SAMPLERS 8

struct ndm_trace;

enum ndm_pending {
	NDM_NOT_RAISED,
	NDM_RAISED,		/* NET_RX is pending, and is not sampled */
	NDM_RAISED_SAMPLED,
};

/**
 * struct ndm_run - one run of the NET_RX softirq
 * @weight: the number of runs that it stands for, or 0 if it is not sampled
 * @trace: its trace, if it is sampled
 * @mark_ns: when it was first raised or, once it runs, when the current poll began
 * @task: on PREEMPT_RT, the task in which it runs; another may run NET_RX meanwhile
 */
struct ndm_run {
	u32 weight;
	struct ndm_trace *trace;
	u64 mark_ns;
	const struct task_struct *task;
};

/**
 * struct ndm_latency_cpu - one CPU's state, which only that CPU changes
 * @pending: an enum ndm_pending
 * @in_handler: an interrupt handler is running. This is as wide as a sampler's
 *	tick, as is @pending, so that a probe can test the three at once.
 * @handler_raised: that handler has raised NET_RX
 * @handler_weight: the number of handlers that it stands for, or 0
 * @handler_ns: when it began, or 0 if neither it nor the next run is sampled
 * @next: the run that is pending, if it is sampled
 * @running: the run that is under way
 * @runs: samples the runs that no handler raised
 * @backlog: samples netif_rx
 * @receive: samples netif_receive_skb
 * @transmit: samples net_dev_queue
 * @handlers: sample interrupts. They are chosen by the interrupt's number, so
 *	that a busy disk does not use up the samples of a NIC.
 */
struct ndm_latency_cpu {
	u32 pending;
	u32 in_handler;
	bool handler_raised;
	u32 handler_weight;
	u64 handler_ns;
	struct ndm_run next;
	struct ndm_run running;
	struct ndm_sampler runs;
	struct ndm_sampler backlog;
	struct ndm_sampler receive;
	struct ndm_sampler transmit;
	struct ndm_sampler handlers[NDM_IRQ_SAMPLERS];
};

extern struct ndm_component ndm_latency_component;
/*
 * Static per-CPU data saves each probe a load. All modules share 8 KiB of it, so
 * anything large is allocated instead.
 */
DECLARE_PER_CPU(struct ndm_latency_cpu, ndm_latency_cpus);
extern bool ndm_latency_armed;
extern struct ndm_counter ndm_interrupts;
extern struct ndm_counter ndm_lost_nmi;

void ndm_latency_arm(void);
void ndm_latency_disarm(void);

/* Return an event's weight, or 0 if it is not sampled. Interrupts must be off. */
static __always_inline u32 ndm_latency_pick(struct ndm_sampler __percpu *sampler)
{
	if (unlikely(!READ_ONCE(ndm_latency_armed)))
		return 0;
	return READ_ONCE(ndm_sample) == 1 ? 1 : ndm_sampler_pick(this_cpu_ptr(sampler));
}

#endif
