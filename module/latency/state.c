// SPDX-License-Identifier: GPL-2.0
/*
 * Probes attach one at a time, and a sample taken while some are missing could
 * miss its end and match a later one. So nothing is picked until all are there.
 */
#include <linux/rcupdate.h>
#include <linux/smp.h>

#include "core/alloc.h"
#include "latency/state.h"
#include "latency/tracker.h"

struct ndm_latency_cpu __percpu *ndm_latency_cpus __read_mostly;
bool ndm_latency_armed __read_mostly;

/* After the last probe is attached. */
void ndm_latency_arm(void)
{
	WRITE_ONCE(ndm_latency_armed, true);
}

static void forget_rounds(void *unused)
{
	struct ndm_latency_cpu *cpu = this_cpu_ptr(ndm_latency_cpus);

	cpu->handler_weight = 0;
	cpu->handler_ns = 0;
	cpu->next.weight = 0;
	cpu->running.weight = 0;
}

/* Before the first probe is detached. Leaves no sample under way. */
void ndm_latency_disarm(void)
{
	WRITE_ONCE(ndm_latency_armed, false);
	/* Samples start and move with interrupts off, so this waits for them. */
	on_each_cpu(forget_rounds, NULL, true);
	ndm_tracker_clear();
}

static void restart_samplers(void *unused)
{
	struct ndm_latency_cpu *cpu = this_cpu_ptr(ndm_latency_cpus);
	const struct ndm_sampler fresh = {};
	int i;

	cpu->rounds = fresh;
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
	ndm_latency_cpus = ndm_alloc_percpu(sizeof(struct ndm_latency_cpu));
	return ndm_latency_cpus ? 0 : -ENOMEM;
}

static void latency_exit(void)
{
	ndm_free_percpu(ndm_latency_cpus, sizeof(struct ndm_latency_cpu));
}

const struct ndm_part ndm_latency_part = {
	.init = latency_init,
	.exit = latency_exit,
	.reset = latency_reset,
};
