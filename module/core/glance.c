// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>
#include <linux/string.h>

#include "core/cpu_log.h"
#include "core/glance.h"
#include "core/history.h"

#define MAX_KEYS	408

/**
 * struct glanced - the rows of one key, on all isolated CPUs together
 * @key: a keyed hash of theirs
 * @told: what the history has of them, though it is not drained yet
 * @seen: what the present glance has found in them so far
 * @owed: what was left of a row's other sums when none of its events were
 */
struct glanced {
	u64 key;
	u64 told[NDM_GLANCE_SUMS];
	u64 seen[NDM_GLANCE_SUMS];
	u64 owed[NDM_GLANCE_SUMS];
};

static struct ndm_table glanced = NDM_TABLE(struct glanced);
/* The row that a source is looking at was not drained. */
static bool glancing;

/* Leave in @sums what makes the rows' total exceed what was told. */
static void take_growth(struct glanced *row, u64 *sums, unsigned int count)
{
	unsigned int i;

	for (i = 0; i < count; i++)
		row->seen[i] += sums[i];
	if (row->seen[0] <= row->told[0]) {
		memset(sums, 0, count * sizeof(*sums));
		return;
	}
	for (i = 0; i < count; i++) {
		sums[i] = row->seen[i] - min(row->seen[i], row->told[i]);
		row->told[i] += sums[i];
	}
}

/*
 * This may deduct from another row of the same key, even another CPU's. The row
 * that was told then turns out to have as many more events that are new.
 */
static void take_told(struct glanced *row, u64 *sums, unsigned int count)
{
	unsigned int i;
	u64 told;

	for (i = 0; i < count; i++) {
		told = min(sums[i], row->told[i]);
		sums[i] -= told;
		row->told[i] -= told;
	}
}

/*
 * A row whose events were all deducted is not added to the history, though its
 * packets may have been larger than those that were told. The rest of its sums
 * goes with the next events of its key.
 */
static void carry_over(struct glanced *row, u64 *sums, unsigned int count)
{
	unsigned int i;

	for (i = 1; i < count; i++) {
		sums[i] += row->owed[i];
		row->owed[i] = sums[0] ? 0 : sums[i];
	}
}

/* Return true if ndm_glance_deduct() would leave any row as it is. */
bool ndm_glance_is_idle(void)
{
	return !glancing && !glanced.used;
}

/**
 * ndm_glance_deduct() - take from a CPU's row what the history has already
 * @key: the key of the row, which was drained or is being glanced at
 * @key_size: its size
 * @sums: a copy of the row's sums, to be reduced. The first counts events.
 * @count: how many they are; at most NDM_GLANCE_SUMS
 *
 * Return: whether any event is left, for ndm_history_add().
 */
bool ndm_glance_deduct(const void *key, size_t key_size, u64 *sums, unsigned int count)
{
	struct glanced *row;
	u64 hash;

	if (ndm_glance_is_idle())
		return sums[0];

	hash = siphash(key, key_size, &glanced.secret);
	row = glancing ? ndm_table_get(&glanced, &hash) : ndm_table_find(&glanced, &hash);
	if (glancing && !row) {
		ndm_history_count_undated();
		return false;
	}
	if (!row)
		return sums[0];
	if (glancing)
		take_growth(row, sums, count);
	else
		take_told(row, sums, count);
	carry_over(row, sums, count);
	return sums[0];
}

/*
 * Only a drain frees or moves a row, and none is under way. So the key of a row
 * that has a count is fixed, and its sums only grow. What the copy misses of an
 * update is found next time.
 */
static void glance_at_table(const struct ndm_component *component, int cpu)
{
	const struct ndm_cpu_table *table = component->cpu_table;
	const struct ndm_cpu_rows *rows = per_cpu_ptr(table->cpus, cpu);
	const u64 *row;
	u32 slot;

	if (!READ_ONCE(rows->used))
		return;
	for (slot = 0; slot < table->slots; slot++) {
		row = rows->rows + slot * table->row_size;
		if (!READ_ONCE(row[table->key_words]))
			continue;
		/* Pairs with the barrier after a new row's key is written. */
		smp_rmb();
		memcpy(table->scratch, row, table->row_size);
		component->glance(table->scratch);
		cond_resched();
	}
}

/* Show @component the rows that a drain has left on the CPUs that it spared. */
void ndm_glance_at(const struct ndm_component *component, bool (*is_spared)(int cpu))
{
	int cpu;

	if (!component->glance || !glanced.capacity)
		return;
	glancing = true;
	for_each_possible_cpu(cpu) {
		if (!is_spared(cpu))
			continue;
		if (component->cpu_table)
			glance_at_table(component, cpu);
		else
			ndm_cpu_log_peek(component->cpu_log, cpu, component->glance);
	}
	glancing = false;
}

static bool is_settled(const void *data)
{
	const struct glanced *row = data;

	return !row->told[0];
}

/* A collection is over, whether or not it glanced at anything. */
void ndm_glance_end(void)
{
	struct glanced *row;

	ndm_table_remove_if(&glanced, is_settled);
	ndm_table_for_each(row, &glanced)
		memset(row->seen, 0, sizeof(row->seen));
}

static int glance_init(void)
{
	return ndm_history_kib ? ndm_table_init(&glanced, MAX_KEYS) : 0;
}

static void glance_exit(void)
{
	ndm_table_destroy(&glanced);
}

/* It needs no reset, since a complete collection comes first and settles all. */
struct ndm_component ndm_glance_component = {
	.init = glance_init,
	.exit = glance_exit,
};
