// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/random.h>
#include <linux/sched.h>
#include <linux/smp.h>
#include <linux/topology.h>

#include "core/alloc.h"
#include "core/cpu_table.h"

/* A search tries this many slots for each step of its priority. */
#define TRIES_PER_QUARTER	32
/* One interrupt drains at most this many bytes, so that it is short. */
#define CHUNK_BYTES		8192
/* No search takes this slot. One more row would cost most tables a page. */
#define LAST_RESORT		0

struct chunk {
	struct ndm_cpu_table *table;
	struct ndm_cpu_rows *cpu;
	int owner;
	void *start;
	void *end;
	void *copied_to;
	bool discard;
};

static bool is_free(const void *row)
{
	return !READ_ONCE(*(const u64 *)row);
}

static size_t rows_size(const struct ndm_cpu_table *table)
{
	return table->slots * table->row_size;
}

static bool keys_equal(const u64 *a, const u64 *b, u32 words)
{
	while (words && *a++ == *b++)
		words--;
	return !words;
}

/*
 * A table asks to be drained at three eighths full, so that the drain is
 * usually over before any new row has to be refused.
 */
static bool is_crowded(const struct ndm_cpu_table *table,
		       const struct ndm_cpu_rows *cpu)
{
	return READ_ONCE(cpu->used) > table->slots / 8 * 3;
}

static void *claim(struct ndm_cpu_table *table, struct ndm_cpu_rows *cpu,
		   void *row, const u64 *key)
{
	memcpy(row, key, table->key_words * sizeof(*key));
	/* A glance that sees a count must see the whole key; see core/glance.c. */
	smp_wmb();
	WRITE_ONCE(cpu->used, cpu->used + 1);
	if (is_crowded(table, cpu))
		table->on_crowded();
	return row;
}

/* Do what ndm_cpu_table_get() does, for a key that hashes to @slot. */
void *ndm_cpu_table_search(struct ndm_cpu_table *table, const void *key,
			   enum ndm_priority priority, u32 slot)
{
	struct ndm_cpu_rows *cpu = this_cpu_ptr(table->cpus);
	u32 step;

	for (step = 1; step <= TRIES_PER_QUARTER * priority; step++) {
		void *row = cpu->rows + slot * table->row_size;

		if (is_free(row) && slot != LAST_RESORT) {
			if (priority < NDM_PRIORITY_RESERVE &&
			    cpu->used >= table->slots / 4 * priority)
				return NULL;
			return claim(table, cpu, row, key);
		}
		if (keys_equal(row, key, table->key_words))
			return row;
		slot = ndm_cpu_table_next(table->slots, slot, step);
	}
	return NULL;
}

/**
 * ndm_cpu_table_get() - find this CPU's row for a key, or add a zeroed one
 * @table: the table
 * @key: the row's key
 * @priority: how much of the table a new row may use
 *
 * Context: interrupts off, until the caller is done with the row. Not NMI.
 * Return: the row, or NULL if there is no room for it.
 */
void *ndm_cpu_table_get(struct ndm_cpu_table *table, const void *key,
			enum ndm_priority priority)
{
	return ndm_cpu_table_search(table, key, priority,
				    ndm_cpu_table_hash(table, key, table->key_words));
}

/* Like ndm_cpu_table_get(), but for one fixed @key, which always has room. */
void *ndm_cpu_table_last_resort(struct ndm_cpu_table *table, const void *key)
{
	struct ndm_cpu_rows *cpu = this_cpu_ptr(table->cpus);
	void *row = cpu->rows + LAST_RESORT * table->row_size;

	return is_free(row) ? claim(table, cpu, row, key) : row;
}

/* Call @function while no probe runs on @cpu: there, or here if it is offline. */
void ndm_between_probes(int cpu, void (*function)(void *data), void *data)
{
	cpus_read_lock();
	if (cpu_online(cpu))
		smp_call_function_single(cpu, function, data, true);
	else
		function(data);
	cpus_read_unlock();
}

/* No probe runs meanwhile on the CPU that owns the rows. */
static void copy_chunk(void *data)
{
	struct chunk *chunk = data;
	struct ndm_cpu_table *table = chunk->table;
	struct ndm_cpu_rows *cpu = chunk->cpu;
	void *row;

	if (table->forget)
		table->forget(chunk->owner);
	for (row = chunk->start; row < chunk->end; row += table->row_size) {
		if (is_free(row))
			continue;
		if (!chunk->discard) {
			memcpy(chunk->copied_to, row, table->row_size);
			chunk->copied_to += table->row_size;
			if (table->keep && cpu->used <= table->slots / 4 &&
			    table->keep(row))
				continue;
		}
		memset(row, 0, table->row_size);
		WRITE_ONCE(cpu->used, cpu->used - 1);
	}
}

static void drain_chunk(struct chunk *chunk, int cpu)
{
	struct ndm_cpu_table *table = chunk->table;
	void *row;

	chunk->copied_to = table->scratch;
	ndm_between_probes(cpu, copy_chunk, chunk);

	for (row = table->scratch; row < chunk->copied_to;
	     row += table->row_size)
		table->merge(row);
	cond_resched();
}

/*
 * Only a chunk in which a slot looks used costs the CPU an interrupt. That look
 * races with the probes, but a row that it misses is newer than this drain, and
 * is left for the next one.
 */
static void drain_cpu(struct ndm_cpu_table *table, int cpu, bool discard)
{
	size_t chunk_size = rounddown(CHUNK_BYTES, table->row_size);
	struct chunk chunk = {
		.table = table,
		.cpu = per_cpu_ptr(table->cpus, cpu),
		.owner = cpu,
		.discard = discard,
	};
	void *end = chunk.cpu->rows + rows_size(table);

	chunk.start = chunk.cpu->rows;
	while (chunk.start < end && READ_ONCE(chunk.cpu->used)) {
		if (is_free(chunk.start)) {
			chunk.start += table->row_size;
			continue;
		}
		chunk.end = min(chunk.start + chunk_size, end);
		drain_chunk(&chunk, cpu);
		chunk.start = chunk.end;
	}
}

/**
 * ndm_cpu_table_drain_except() - pass the CPUs' rows to the merge function
 * @table: the table
 * @is_spared: optional; picks the CPUs that must not be interrupted
 *
 * Context: under the collector's lock.
 * Return: false if rows were left on such a CPU.
 */
bool ndm_cpu_table_drain_except(struct ndm_cpu_table *table,
				bool (*is_spared)(int cpu))
{
	bool complete = true;
	int cpu;

	for_each_possible_cpu(cpu) {
		if (!is_spared || !is_spared(cpu))
			drain_cpu(table, cpu, false);
		else if (READ_ONCE(per_cpu_ptr(table->cpus, cpu)->used))
			complete = false;
	}
	return complete;
}

/* Drain only the CPUs whose table is crowded, under the collector's lock. */
void ndm_cpu_table_drain_crowded(struct ndm_cpu_table *table)
{
	int cpu;

	for_each_possible_cpu(cpu)
		if (is_crowded(table, per_cpu_ptr(table->cpus, cpu)))
			drain_cpu(table, cpu, false);
}

/*
 * Throw every row away, even those that a drain would keep. This needs the
 * collector's lock.
 */
void ndm_cpu_table_clear(struct ndm_cpu_table *table)
{
	int cpu;

	for_each_possible_cpu(cpu)
		drain_cpu(table, cpu, true);
}

static int alloc_rows(struct ndm_cpu_table *table)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		void *rows = ndm_alloc_node(rows_size(table), cpu_to_node(cpu));

		if (!rows)
			return -ENOMEM;
		per_cpu_ptr(table->cpus, cpu)->rows = rows;
	}
	return 0;
}

int ndm_cpu_table_init(struct ndm_cpu_table *table, void (*on_crowded)(void))
{
	u32 i;

	if (WARN_ON_ONCE(table->key_words > NDM_MAX_KEY_WORDS))
		return -EINVAL;

	for (i = 0; i < table->key_words; i++)
		table->factors[i] = get_random_u64() | 1;

	table->shift = 64 - ilog2(table->slots);
	table->on_crowded = on_crowded;
	table->cpus = ndm_alloc_percpu(sizeof(struct ndm_cpu_rows));
	if (!table->cpus)
		return -ENOMEM;
	table->scratch = ndm_alloc(CHUNK_BYTES);
	if (!table->scratch || alloc_rows(table)) {
		ndm_cpu_table_destroy(table);
		return -ENOMEM;
	}
	return 0;
}

void ndm_cpu_table_destroy(struct ndm_cpu_table *table)
{
	int cpu;

	for_each_possible_cpu(cpu)
		ndm_free(per_cpu_ptr(table->cpus, cpu)->rows,
			 rows_size(table));
	ndm_free(table->scratch, CHUNK_BYTES);
	ndm_free_percpu(table->cpus, sizeof(struct ndm_cpu_rows));
}
