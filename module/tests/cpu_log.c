// SPDX-License-Identifier: GPL-2.0
#include "core/cpu_log.c"
#include "support.h"

#define KEYS 600

struct count {
	u64 key;
	u64 events;
};

struct event {
	u64 key;
	enum ndm_priority priority;
	atomic_t refused;
};

static u64 merged[KEYS];
static u32 merged_rows, peeked_events;
/* A probe counts this key in the midst of each merge, unless it is 0. */
static u64 interloper;
static u32 interlopers;

static void merge(const void *rows, u32 count);

static struct ndm_cpu_log cpu_log = { .row_size = sizeof(struct count), .merge = merge };
static struct ndm_component logging = { .cpu_log = &cpu_log };

/* The hash is a poor one, so that searches are long and go round the index. */
static void count_here(void *data)
{
	struct ndm_log_ring *ring = this_cpu_ptr(cpu_log.cpus);
	struct count *new = ndm_log_draft(ring, sizeof(*new)), *count;
	struct event *event = data;

	*new = (struct count){ event->key, 1 };
	count = ndm_cpu_log_commit(&cpu_log, ring, sizeof(*new), sizeof(new->key),
				   ~((u32)event->key << 28), event->priority);
	if (!count)
		atomic_inc(&event->refused);
	else if (count != new)
		count->events++;
}

/* Count @key on every CPU, and return how many had room for it. */
static u32 count_everywhere(u64 key, enum ndm_priority priority)
{
	struct event event = { .key = key, .priority = priority };

	on_each_cpu(count_here, &event, true);
	return num_online_cpus() - atomic_read(&event.refused);
}

static void merge(const void *rows, u32 count)
{
	const struct count *row;

	merged_rows += count;
	for (row = rows; count--; row++)
		merged[row->key] += row->events;
	if (interloper)
		interlopers += count_everywhere(interloper, NDM_PRIORITY_RESERVE);
}

static void start(struct kunit *test)
{
	ndm_test_use(test, &logging);
	memset(merged, 0, sizeof(merged));
	merged_rows = 0;
	interloper = 0;
	interlopers = 0;
}

static void each_event_is_merged_once(struct kunit *test)
{
	u64 *counted = ndm_test_alloc(test, sizeof(merged)), key;
	u32 round, i;

	start(test);
	for (round = 0; round < 30; round++) {
		for (i = ndm_test_below(400); i; i--) {
			key = 1 + ndm_test_below(KEYS - 1);
			counted[key] += count_everywhere(key, NDM_PRIORITY_RESERVE);
		}
		interloper = 1 + ndm_test_below(KEYS - 1);
		interlopers = 0;
		ndm_cpu_log_drain_except(&cpu_log, NULL);
		counted[interloper] += interlopers;
	}
	interloper = 0;
	ndm_cpu_log_drain_except(&cpu_log, NULL);
	EXPECT_NUMBER(test, memcmp(merged, counted, sizeof(merged)), 0);
}

static void a_full_ring_still_counts_its_own_keys(struct kunit *test)
{
	u32 cpus = num_online_cpus(), taken = 0;
	u64 key;

	start(test);
	for (key = 1; key < KEYS; key++)
		taken += count_everywhere(key, NDM_PRIORITY_NORMAL);
	EXPECT_NUMBER(test, taken, NDM_LOG_ROWS / 4 * 3 * cpus);
	for (key = 1, taken = 0; key < KEYS; key++)
		taken += count_everywhere(key, NDM_PRIORITY_RESERVE);
	EXPECT_NUMBER(test, taken, (NDM_LOG_ROWS - 1) * cpus);

	ndm_cpu_log_drain_except(&cpu_log, NULL);
	EXPECT_NUMBER(test, merged_rows, taken);
	EXPECT_NUMBER(test, merged[1], 2 * cpus);
	EXPECT_NUMBER(test, merged[NDM_LOG_ROWS - 1], cpus);
	EXPECT_NUMBER(test, merged[NDM_LOG_ROWS], 0);
}

static void only_a_crowded_ring_asks_for_a_drain(struct kunit *test)
{
	u64 key;

	start(test);
	for (key = 1; key < NDM_LOG_ROWS / 2; key++)
		count_everywhere(key, NDM_PRIORITY_NORMAL);
	ndm_cpu_log_drain_crowded(&cpu_log);
	EXPECT_NUMBER(test, ndm_test_kicks + merged_rows, 0);

	count_everywhere(key, NDM_PRIORITY_NORMAL);
	KUNIT_EXPECT_GT(test, ndm_test_kicks, 0U);
	ndm_cpu_log_drain_crowded(&cpu_log);
	EXPECT_NUMBER(test, merged_rows, key * num_online_cpus());
}

static bool every_cpu(int cpu)
{
	return true;
}

static void peek(const void *row)
{
	peeked_events += ((const struct count *)row)->events;
}

static void a_spared_ring_is_seen_but_kept_until_cleared(struct kunit *test)
{
	int cpu;

	start(test);
	KUNIT_EXPECT_TRUE(test, ndm_cpu_log_drain_except(&cpu_log, every_cpu));
	count_everywhere(1, NDM_PRIORITY_NORMAL);
	count_everywhere(2, NDM_PRIORITY_NORMAL);
	count_everywhere(1, NDM_PRIORITY_NORMAL);
	KUNIT_EXPECT_FALSE(test, ndm_cpu_log_drain_except(&cpu_log, every_cpu));
	peeked_events = 0;
	for_each_possible_cpu(cpu)
		ndm_cpu_log_peek(&cpu_log, cpu, peek);
	EXPECT_NUMBER(test, peeked_events, 3 * num_online_cpus());

	ndm_cpu_log_clear(&cpu_log);
	count_everywhere(1, NDM_PRIORITY_NORMAL);
	ndm_cpu_log_drain_except(&cpu_log, NULL);
	EXPECT_NUMBER(test, merged[1], num_online_cpus());
	EXPECT_NUMBER(test, merged[2], 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(each_event_is_merged_once),
	KUNIT_CASE(a_full_ring_still_counts_its_own_keys),
	KUNIT_CASE(only_a_crowded_ring_asks_for_a_drain),
	KUNIT_CASE(a_spared_ring_is_seen_but_kept_until_cleared),
	{}
};

NDM_SUITE(cpu_log);
