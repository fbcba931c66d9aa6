// SPDX-License-Identifier: GPL-2.0
#include "core/glance.c"
#include "history.h"

#define KEYS	8

struct count {
	u64 key;
	u64 events;
};

static u64 told[KEYS];

static void tell(const void *data)
{
	const struct count *count = data;
	u64 events = count->events;

	if (ndm_glance_deduct(&count->key, sizeof(count->key), &events, 1))
		told[count->key - 1] += events;
}

static struct ndm_cpu_table counts = NDM_CPU_TABLE(struct count, 64, tell, NULL);
static struct ndm_component counting = { .cpu_table = &counts, .glance = tell };

static bool every_cpu(int cpu)
{
	return true;
}

static void count_here(void *key)
{
	struct count *count = ndm_cpu_table_get(&counts, key, NDM_PRIORITY_NORMAL);

	count->events++;
}

static void each_event_is_told_once_and_in_time(struct kunit *test)
{
	u64 happened[KEYS] = {}, key;
	u32 round, i;

	ndm_test_start_history(test, 1);
	ndm_test_use(test, &ndm_glance_component);
	ndm_test_use(test, &counting);
	memset(told, 0, sizeof(told));

	for (round = 0; round < 60; round++) {
		for (i = ndm_test_below(3); i; i--) {
			key = 1 + ndm_test_below(KEYS);
			on_each_cpu(count_here, &key, true);
			happened[key - 1] += num_online_cpus();
		}
		if (ndm_test_below(5))
			ndm_glance_at(&counting, every_cpu);
		else
			ndm_test_drain(&counts);
		ndm_glance_end();
		ASSERT_NUMBER(test, memcmp(told, happened, sizeof(told)), 0);
	}
	ndm_test_drain(&counts);
	ndm_glance_end();
	EXPECT_NUMBER(test, memcmp(told, happened, sizeof(told)), 0);
	EXPECT_NUMBER(test, glanced.used, 0);
}

/* Return the bytes that the history gets of a row. */
static u64 bytes_told(bool is_glance, u64 events, u64 bytes)
{
	u64 key = 1, sums[] = { events, bytes };
	bool any;

	glancing = is_glance;
	any = ndm_glance_deduct(&key, sizeof(key), sums, ARRAY_SIZE(sums));
	glancing = false;
	return any ? sums[1] : 0;
}

static void a_busy_cpu_keeps_its_bytes_beside_an_isolated_one(struct kunit *test)
{
	u64 events = 0, bytes = 0, drained = 0, given = 0;
	u32 round, more;

	ndm_test_start_history(test, 1);
	ndm_test_use(test, &ndm_glance_component);

	for (round = 0; round < 200; round++) {
		more = 1 + ndm_test_below(40);
		given += bytes_told(false, more, more * 1500);
		drained += more * 1500;

		more = ndm_test_below(20);
		events += more;
		bytes += more * 60;
		given += bytes_told(true, events, bytes);
		ndm_glance_end();
		ASSERT_NUMBER(test, given, drained + bytes);
	}
	EXPECT_NUMBER(test, bytes_told(false, events, bytes), 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_busy_cpu_keeps_its_bytes_beside_an_isolated_one),
	KUNIT_CASE(each_event_is_told_once_and_in_time),
	{}
};

NDM_SUITE(glance);
