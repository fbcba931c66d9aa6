// SPDX-License-Identifier: GPL-2.0
#include <linux/ktime.h>

#include "core/registry.h"
#include "latency/chains.h"
#include "latency/histogram.h"
#include "latency/napi.h"
#include "latency/softirq.h"

/*
 * Whether a handler will raise NET_RX is not known at its entry, so every
 * interrupt is offered to a sampler. Interrupts are off.
 */
void ndm_handler_entry(int irq)
{
	struct ndm_latency_cpu *cpu = this_cpu_ptr(&ndm_latency_cpus);
	struct ndm_sampler *sampler;
	u32 weight = 0;

	ndm_count(&ndm_interrupts, 1);
	/* Turning interrupts off does not keep an NMI from our per-CPU data. */
	if (unlikely(in_nmi())) {
		ndm_count(&ndm_lost_nmi, 1);
		return;
	}

	sampler = &cpu->handlers[(unsigned int)irq % NDM_IRQ_SAMPLERS];
	if (!ndm_sampler_skips(sampler))
		weight = ndm_latency_pick(sampler);
	cpu->in_handler = true;
	cpu->handler_raised = false;
	cpu->handler_weight = weight;
	cpu->handler_ns = weight || cpu->next.weight ?
			  ktime_get_mono_fast_ns() : 0;
}

static void chain_handler(const struct ndm_latency_cpu *cpu, int irq,
			  const char *name, u64 now_ns)
{
	struct ndm_chain *chain = cpu->next.chain;
	struct ndm_event *event;

	chain->start_ns = min(chain->start_ns, cpu->handler_ns);
	event = ndm_chain_add(chain, NDM_EV_IRQ_ENTRY, cpu->handler_ns);
	if (event) {
		event->value = irq;
		strscpy(event->name, name ?: "", sizeof(event->name));
	}
	event = ndm_chain_add(chain, NDM_EV_IRQ_EXIT, now_ns);
	if (event)
		event->value = irq;
}

static noinline void record_handler(int irq, const struct irqaction *action)
{
	struct ndm_latency_cpu *cpu = this_cpu_ptr(&ndm_latency_cpus);
	u64 now_ns = ktime_get_mono_fast_ns();
	unsigned long flags;

	/* A faulty handler may have turned interrupts on. */
	local_irq_save(flags);
	if (cpu->handler_weight)
		ndm_record_latency(NDM_RX_IRQ, NDM_IFACE_NONE, cpu->handler_ns,
				   now_ns, cpu->handler_weight);
	if (cpu->next.weight)
		chain_handler(cpu, irq, action->name, now_ns);
	local_irq_restore(flags);
}

void ndm_handler_exit(int irq, const struct irqaction *action)
{
	struct ndm_latency_cpu *cpu = this_cpu_ptr(&ndm_latency_cpus);

	if (unlikely(in_nmi()))
		return;
	if (cpu->in_handler && cpu->handler_raised && cpu->handler_ns)
		record_handler(irq, action);
	cpu->in_handler = false;
}

/*
 * Only the first raise counts. A run that a handler raised is sampled with
 * that handler, which keeps its chain whole.
 */
void ndm_round_raise(void)
{
	struct ndm_latency_cpu *cpu = this_cpu_ptr(&ndm_latency_cpus);
	struct ndm_round *next = &cpu->next;

	cpu->handler_raised = true;
	if (cpu->pending)
		return;

	next->weight = cpu->in_handler ? cpu->handler_weight :
					 ndm_latency_pick(&cpu->rounds);
	cpu->pending = next->weight ? NDM_RAISED_SAMPLED : NDM_RAISED;
	if (!next->weight)
		return;
	next->mark_ns = ktime_get_mono_fast_ns();
	next->chain = ndm_chain_open(NDM_EV_SOFTIRQ_RAISE, next->mark_ns);
}

/*
 * A raise that comes after the kernel has read the pending softirqs, and before
 * our entry, looks like a repeat. The run that it causes then has no raise.
 */
void ndm_round_begin(void)
{
	struct ndm_latency_cpu *cpu;
	struct ndm_round *round;
	unsigned long flags;
	u64 now_ns;

	local_irq_save(flags);
	cpu = this_cpu_ptr(&ndm_latency_cpus);
	round = &cpu->running;
	/* We have preempted a sampled run. Its chain ends here. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT) && round->weight)
		ndm_chain_close(round->chain, round->mark_ns);
	if (cpu->pending)
		*round = cpu->next;
	else
		round->weight = ndm_latency_pick(&cpu->rounds);
	round->task = current;

	if (round->weight) {
		now_ns = ktime_get_mono_fast_ns();
		if (cpu->pending) {
			ndm_record_latency(NDM_RX_SOFTIRQ, NDM_IFACE_NONE,
					   round->mark_ns, now_ns, round->weight);
			ndm_chain_add(round->chain, NDM_EV_SOFTIRQ_ENTRY, now_ns);
		} else {
			round->chain = ndm_chain_open(NDM_EV_SOFTIRQ_ENTRY, now_ns);
		}
		round->mark_ns = now_ns;
	}
	cpu->pending = NDM_NOT_RAISED;
	cpu->next.weight = 0;
	local_irq_restore(flags);
}

static void time_poll(struct ndm_round *round, u32 iface, int work)
{
	u64 now_ns = ktime_get_mono_fast_ns();
	struct ndm_event *event;

	ndm_record_latency(NDM_RX_POLL, iface, round->mark_ns, now_ns,
			   round->weight);
	round->mark_ns = now_ns;
	event = ndm_chain_add(round->chain, NDM_EV_NAPI_POLL, now_ns);
	if (event) {
		event->iface = iface;
		event->value = work;
	}
}

/* Time a poll, and count it like any other. */
void ndm_round_polled(const struct net_device *dev, int work, int budget)
{
	unsigned long flags;

	local_irq_save(flags);
	/* netpoll, with no budget, can run inside any other poll. */
	if (budget && ndm_in_sampled_round())
		time_poll(&this_cpu_ptr(&ndm_latency_cpus)->running,
			  dev ? ndm_iface_id(ndm_iface_at(dev)) : NDM_IFACE_NONE,
			  work);
	local_irq_restore(flags);
	ndm_count_poll(dev, work, budget);
}

void ndm_round_end(void)
{
	struct ndm_round *round;
	unsigned long flags;

	local_irq_save(flags);
	round = &this_cpu_ptr(&ndm_latency_cpus)->running;
	if (round->weight && round->task == current) {
		ndm_chain_close(round->chain, round->mark_ns);
		round->weight = 0;
	}
	local_irq_restore(flags);
}
