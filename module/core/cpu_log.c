// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>
#include <linux/topology.h>

#include "core/alloc.h"
#include "core/cpu_log.h"

/* The collector yields after this many rows, and gives their room back. */
#define RUN 32

static_assert(NDM_LOG_ROWS % RUN == 0);
static_assert(BIT(NDM_LOG_INDEX_BITS) >= 2 * NDM_LOG_ROWS);

static u32 rows_used(const struct ndm_log_ring *ring)
{
	return READ_ONCE(ring->head) - ring->tail;
}

/* No probe runs on the ring's CPU meanwhile. */
static void seal(void *data)
{
	struct ndm_log_ring *ring = data;

	ring->sealed = ring->head;
	memset(ring->index, 0, sizeof(ring->index));
}

static void drain_cpu(const struct ndm_cpu_log *log, int cpu, bool discard)
{
	struct ndm_log_ring *ring = per_cpu_ptr(log->cpus, cpu);
	u32 tail, count;

	if (!rows_used(ring))
		return;
	ndm_between_probes(cpu, seal, ring);
	for (tail = ring->tail; tail != ring->sealed; tail += count) {
		/* A run never goes round the end of the ring. */
		count = min(ring->sealed - tail, RUN - tail % RUN);
		if (!discard)
			log->merge(ndm_log_row(ring, tail, log->row_size), count);
		/* Pairs with ndm_cpu_log_commit(), which may now reuse the rows. */
		smp_store_release(&ring->tail, tail + count);
		cond_resched();
	}
}

bool ndm_cpu_log_drain_except(struct ndm_cpu_log *log, bool (*is_spared)(int cpu))
{
	bool complete = true;
	int cpu;

	for_each_possible_cpu(cpu) {
		if (!is_spared || !is_spared(cpu))
			drain_cpu(log, cpu, false);
		else if (rows_used(per_cpu_ptr(log->cpus, cpu)))
			complete = false;
	}
	return complete;
}

void ndm_cpu_log_drain_crowded(struct ndm_cpu_log *log)
{
	int cpu;

	for_each_possible_cpu(cpu)
		if (ndm_log_is_crowded(rows_used(per_cpu_ptr(log->cpus, cpu))))
			drain_cpu(log, cpu, false);
}

void ndm_cpu_log_clear(struct ndm_cpu_log *log)
{
	int cpu;

	for_each_possible_cpu(cpu)
		drain_cpu(log, cpu, true);
}

/*
 * Visit the rows of @cpu without interrupting it. Their keys are fixed, but a
 * probe may be changing the rest.
 */
void ndm_cpu_log_peek(const struct ndm_cpu_log *log, int cpu, void (*visit)(const void *row))
{
	const struct ndm_log_ring *ring = per_cpu_ptr(log->cpus, cpu);
	u32 number, head;

	/* Pairs with ndm_cpu_log_commit(). */
	head = smp_load_acquire(&ring->head);
	for (number = ring->tail; number != head; number++) {
		visit(ndm_log_row(ring, number, log->row_size));
		cond_resched();
	}
}

int ndm_cpu_log_init(struct ndm_cpu_log *log, void (*on_crowded)(void))
{
	int cpu;

	log->on_crowded = on_crowded;
	log->cpus = ndm_alloc_percpu(sizeof(struct ndm_log_ring));
	if (!log->cpus)
		return -ENOMEM;

	for_each_possible_cpu(cpu) {
		void *rows = ndm_alloc_node(NDM_LOG_ROWS * log->row_size, cpu_to_node(cpu));

		if (!rows) {
			ndm_cpu_log_destroy(log);
			return -ENOMEM;
		}
		per_cpu_ptr(log->cpus, cpu)->rows = rows;
	}
	return 0;
}

void ndm_cpu_log_destroy(struct ndm_cpu_log *log)
{
	int cpu;

	for_each_possible_cpu(cpu)
		ndm_free(per_cpu_ptr(log->cpus, cpu)->rows, NDM_LOG_ROWS * log->row_size);
	ndm_free_percpu(log->cpus, sizeof(struct ndm_log_ring));
}
