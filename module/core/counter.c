// SPDX-License-Identifier: GPL-2.0
#include "core/alloc.h"
#include "core/counter.h"
#include "core/text.h"

/* A 32-bit CPU writes the two halves separately, so read until they agree. */
static u64 read_whole(const u64 *count)
{
	u64 value;

	do {
		value = READ_ONCE(*count);
	} while (BITS_PER_LONG == 32 && value != READ_ONCE(*count));
	return value;
}

/* Return the count since the last reset. This needs the collector's lock. */
u64 ndm_counter_read(const struct ndm_counter *counter)
{
	u64 sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += read_whole(per_cpu_ptr(counter->cpus, cpu));
	return sum - counter->at_reset;
}

/* Only a CPU may write its own count, so a reset moves the zero instead. */
void ndm_counters_reset(struct ndm_counter *const *list)
{
	for (; list && *list; list++)
		if (!(*list)->survives_reset)
			(*list)->at_reset += ndm_counter_read(*list);
}

void ndm_counters_status(struct ndm_counter *const *list, struct ndm_text *text)
{
	for (; list && *list; list++) {
		const struct ndm_counter *counter = *list;

		if (counter->aged)
			ndm_text_add(text, "aged_%s: %llu\n", counter->aged,
				     ndm_counter_read(counter));
		if (!counter->lost)
			continue;
		ndm_text_add(text, "lost_%s: %llu\n", counter->lost,
			     ndm_counter_read(counter));
		ndm_text_add(text, "total_%s: %llu\n", counter->lost,
			     ndm_counter_read(counter->total));
	}
}

static size_t block_size(struct ndm_counter *const *list)
{
	size_t size = 0;

	for (; *list; list++)
		size += sizeof(u64);
	return size;
}

/* The counters of one list share one block of per-CPU memory. */
int ndm_counters_init(struct ndm_counter *const *list)
{
	u64 __percpu *block;

	if (!list)
		return 0;
	block = ndm_alloc_percpu(block_size(list));
	if (!block)
		return -ENOMEM;
	for (; *list; list++) {
		(*list)->cpus = block++;
		(*list)->at_reset = 0;
	}
	return 0;
}

void ndm_counters_destroy(struct ndm_counter *const *list)
{
	if (list)
		ndm_free_percpu(list[0]->cpus, block_size(list));
}
