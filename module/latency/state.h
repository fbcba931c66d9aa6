/* SPDX-License-Identifier: GPL-2.0 */
/* What each CPU knows between one latency probe and the next. */
#ifndef NDM_LATENCY_STATE_H
#define NDM_LATENCY_STATE_H

#include "core/counter.h"
#include "core/sampler.h"

#define NDM_IRQ_SAMPLERS 8

struct ndm_chain;

enum ndm_pending {
	NDM_NOT_RAISED,
	NDM_RAISED,		/* NET_RX is pending, and is passed over */
	NDM_RAISED_SAMPLED,
};

/**
 * struct ndm_round - one run of the NET_RX softirq
 * @weight: the runs that it stands for, or 0 if it is not sampled
 * @chain: its chain in the timeline
 * @mark_ns: when it was first raised; once it runs, when the poll began
 * @task: in which it runs; on PREEMPT_RT another task may run NET_RX meanwhile
 */
struct ndm_round {
	u32 weight;
	struct ndm_chain *chain;
	u64 mark_ns;
	const struct task_struct *task;
};

/**
 * struct ndm_latency_cpu - changed only by its CPU, mostly with interrupts off
 * @pending: an enum ndm_pending
 * @in_handler: an interrupt handler is running
 * @handler_raised: and has raised NET_RX
 * @handler_weight: the runs that it stands for, or 0
 * @handler_ns: when it began, or 0 if nobody wants to know
 * @next: the run that is pending, if it is sampled
 * @running: the run that is under way
 * @rounds: samples the runs that no handler raised
 * @backlog: samples netif_rx
 * @receive: samples netif_receive_skb
 * @transmit: samples net_dev_queue
 * @handlers: sample interrupts by number, so that a disk does not hide a NIC
 */
struct ndm_latency_cpu {
	u8 pending;
	bool in_handler;
	bool handler_raised;
	u32 handler_weight;
	u64 handler_ns;
	struct ndm_round next;
	struct ndm_round running;
	struct ndm_sampler rounds;
	struct ndm_sampler backlog;
	struct ndm_sampler receive;
	struct ndm_sampler transmit;
	struct ndm_sampler handlers[NDM_IRQ_SAMPLERS];
};

extern struct ndm_component ndm_latency_component;
/* Static, which saves each probe a load. The room for that is scarce. */
DECLARE_PER_CPU(struct ndm_latency_cpu, ndm_latency_cpus);
extern bool ndm_latency_armed;
extern struct ndm_counter ndm_interrupts;
extern struct ndm_counter ndm_lost_nmi;

void ndm_latency_arm(void);
void ndm_latency_disarm(void);

/* Interrupts must be off. */
static inline u32 ndm_latency_pick(struct ndm_sampler *sampler)
{
	if (unlikely(!READ_ONCE(ndm_latency_armed)))
		return 0;
	return READ_ONCE(ndm_sample) == 1 ? 1 : ndm_sampler_pick(sampler);
}

#endif
