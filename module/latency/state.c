// SPDX-License-Identifier: GPL-2.0
/*
 * Starting and stopping the latency samples.
 *
 * Probes are attached one at a time. A sample that began while some were missing
 * could miss its own end, and be matched with that of a later packet. So nothing
 * is sampled unless all of them are attached.
 */
#include <linux/cpuhotplug.h>
#include <linux/smp.h>

#include "latency/state.h"
#include "latency/tracker.h"

DEFINE_PER_CPU(struct ndm_latency_cpu, ndm_latency_cpus);
bool ndm_latency_armed __read_mostly;
static enum cpuhp_state hotplug_state;

struct ndm_counter ndm_interrupts __read_mostly;
struct ndm_counter ndm_lost_nmi __read_mostly =
	NDM_LOST("nmi", &ndm_interrupts);

/* Call this on the CPU itself with interrupts off, or before it comes online. */
static int forget_runs(unsigned int number)
{
	struct ndm_latency_cpu *cpu = per_cpu_ptr(&ndm_latency_cpus, number);

	cpu->pending = NDM_NOT_RAISED;
	cpu->in_handler = false;
	cpu->next.weight = 0;
	cpu->running.weight = 0;
	return 0;
}

static void forget_own_runs(void *unused)
{
	forget_runs(smp_processor_id());
}

/* Start sampling. Call this after the last probe has been attached. */
void ndm_latency_arm(void)
{
	on_each_cpu(forget_own_runs, NULL, true);
	WRITE_ONCE(ndm_latency_armed, true);
}

/* Stop sampling. Call this before the first probe is detached. */
void ndm_latency_disarm(void)
{
	WRITE_ONCE(ndm_latency_armed, false);
	/* Probes add entries with interrupts off, so this also waits for them. */
	on_each_cpu(forget_own_runs, NULL, true);
	ndm_tracker_clear();
}

static void restart_samplers(void *unused)
{
	struct ndm_latency_cpu *cpu = this_cpu_ptr(&ndm_latency_cpus);
	const struct ndm_sampler fresh = {};
	int i;

	cpu->runs = fresh;
	cpu->backlog = fresh;
	cpu->receive = fresh;
	cpu->transmit = fresh;
	for (i = 0; i < NDM_IRQ_SAMPLERS; i++)
		cpu->handlers[i] = fresh;
}

static void latency_reset(void)
{
	on_each_cpu(restart_samplers, NULL, true);
}

static int latency_init(void)
{
	int state;

	/* A raise on a CPU that went offline must not be timed when it returns. */
	state = cpuhp_setup_state_nocalls(CPUHP_BP_PREPARE_DYN,
					  "net/netdropmon:prepare",
					  forget_runs, NULL);
	if (state < 0)
		return state;
	hotplug_state = state;
	return 0;
}

static void latency_exit(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
}

struct ndm_component ndm_latency_component = {
	.counters = NDM_COUNTERS(&ndm_interrupts, &ndm_lost_nmi),
	.init = latency_init,
	.exit = latency_exit,
	.reset = latency_reset,
};
