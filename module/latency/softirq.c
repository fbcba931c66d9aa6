// SPDX-License-Identifier: GPL-2.0
#include "compat/clock.h"
#include "core/registry.h"
#include "latency/trace.h"
#include "latency/histogram.h"
#include "latency/napi.h"
#include "latency/softirq.h"

/*
 * At a handler's entry we cannot know whether it will raise NET_RX, so every
 * interrupt is offered to a sampler. The kernel calls this with interrupts off.
 */
void ndm_handler_entry(int irq)
{
	struct ndm_latency_cpu *cpu = this_cpu_ptr(&ndm_latency_cpus);
	struct ndm_sampler __percpu *sampler;
	u32 weight = 0;

	ndm_count(&ndm_interrupts, 1);
	/* An NMI could interrupt another probe while it changes per-CPU data. */
	if (unlikely(in_nmi())) {
		ndm_count(&ndm_lost_nmi, 1);
		return;
	}

	sampler = &ndm_latency_cpus.handlers[(unsigned int)irq % NDM_IRQ_SAMPLERS];
	if (!ndm_sampler_skips(this_cpu_ptr(sampler)))
		weight = ndm_latency_pick(sampler);
	cpu->in_handler = true;
	cpu->handler_raised = false;
	cpu->handler_weight = weight;
	cpu->handler_ns = weight || cpu->next.weight ? ndm_clock_ns() : 0;
}

static void trace_handler(const struct ndm_latency_cpu *cpu, int irq,
			  const char *name, u64 now_ns)
{
	struct ndm_trace *trace = cpu->next.trace;
	struct ndm_event *event;

	trace->start_ns = min(trace->start_ns, cpu->handler_ns);
	event = ndm_trace_add(trace, NDM_EV_IRQ_ENTRY, cpu->handler_ns);
	if (event) {
		event->value = irq;
		strscpy(event->name, name ?: "", sizeof(event->name));
	}
	event = ndm_trace_add(trace, NDM_EV_IRQ_EXIT, now_ns);
	if (event)
		event->value = irq;
}

static noinline void record_handler(int irq, const struct irqaction *action)
{
	struct ndm_latency_cpu *cpu = this_cpu_ptr(&ndm_latency_cpus);
	unsigned long flags;
	u64 now_ns;

	/* A faulty handler may have turned interrupts on. */
	local_irq_save(flags);
	now_ns = ndm_clock_ns();
	if (cpu->handler_weight)
		ndm_record_latency(NDM_RX_IRQ, NDM_IFACE_NONE, cpu->handler_ns,
				   now_ns, cpu->handler_weight);
	if (cpu->next.weight)
		trace_handler(cpu, irq, action->name, now_ns);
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
 * NET_RX may be raised many times before it runs, and its wait begins with the
 * first. A run that a handler raised is sampled if that handler is, so that its
 * trace begins with the interrupt.
 */
void ndm_run_raise(void)
{
	struct ndm_latency_cpu *cpu = this_cpu_ptr(&ndm_latency_cpus);
	struct ndm_run *next = &cpu->next;

	cpu->handler_raised = true;
	if (cpu->pending)
		return;

	next->weight = cpu->in_handler ? cpu->handler_weight :
					 ndm_latency_pick(&ndm_latency_cpus.runs);
	cpu->pending = next->weight ? NDM_RAISED_SAMPLED : NDM_RAISED;
	if (!next->weight)
		return;
	next->mark_ns = ndm_clock_ns();
	next->trace = ndm_trace_open(NDM_EV_SOFTIRQ_RAISE, next->mark_ns);
}

/*
 * A run may begin without a raise that we know of. A raise that comes after the
 * kernel has read the pending softirqs, but before this probe, looks like a
 * repeat, though it causes another run. Such a run has no rx_softirq.
 */
void ndm_run_begin(void)
{
	struct ndm_latency_cpu *cpu;
	struct ndm_run *run;
	unsigned long flags;
	u64 now_ns;

	local_irq_save(flags);
	cpu = this_cpu_ptr(&ndm_latency_cpus);
	run = &cpu->running;
	/* If this run has preempted a sampled one, the trace of that ends here. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT) && run->weight)
		ndm_trace_close(run->trace, run->mark_ns);
	if (cpu->pending)
		*run = cpu->next;
	else
		run->weight = ndm_latency_pick(&ndm_latency_cpus.runs);
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		run->task = current;

	if (run->weight) {
		now_ns = ndm_clock_ns();
		if (cpu->pending) {
			ndm_record_latency(NDM_RX_SOFTIRQ, NDM_IFACE_NONE,
					   run->mark_ns, now_ns, run->weight);
			ndm_trace_add(run->trace, NDM_EV_SOFTIRQ_ENTRY, now_ns);
		} else {
			run->trace = ndm_trace_open(NDM_EV_SOFTIRQ_ENTRY, now_ns);
		}
		run->mark_ns = now_ns;
	}
	cpu->pending = NDM_NOT_RAISED;
	cpu->next.weight = 0;
	local_irq_restore(flags);
}

static void time_poll(const struct net_device *dev, int work)
{
	struct ndm_event *event;
	struct ndm_run *run;
	unsigned long flags;
	u64 began_ns;
	u32 iface;

	local_irq_save(flags);
	if (!ndm_in_sampled_run())
		goto out;

	run = &this_cpu_ptr(&ndm_latency_cpus)->running;
	began_ns = run->mark_ns;
	run->mark_ns = ndm_clock_ns();
	iface = dev ? ndm_iface_id(ndm_iface_at(dev)) : NDM_IFACE_NONE;
	event = ndm_trace_add(run->trace, NDM_EV_NAPI_POLL, run->mark_ns);
	if (event) {
		event->iface = iface;
		event->value = work;
	}
	ndm_record_latency(NDM_RX_POLL, iface, began_ns, run->mark_ns, run->weight);
out:
	local_irq_restore(flags);
}

/* Count a poll that has just ended, and time it if its run is sampled. */
void ndm_polled(void *unused, const struct napi_struct *napi, int work, int budget)
{
	const struct net_device *dev = napi->dev;

	if (dev)
		ndm_count_device_poll(dev, work, budget);
	else
		ndm_count_backlog_poll(work, budget);
	/* netpoll has no budget, and can run inside any other poll. */
	if (ndm_run_weight() && budget)
		time_poll(dev, work);
}

void ndm_run_end(void)
{
	struct ndm_run *run;
	unsigned long flags;

	local_irq_save(flags);
	run = &this_cpu_ptr(&ndm_latency_cpus)->running;
	if (run->weight && (!IS_ENABLED(CONFIG_PREEMPT_RT) || run->task == current)) {
		ndm_trace_close(run->trace, run->mark_ns);
		run->weight = 0;
	}
	local_irq_restore(flags);
}
