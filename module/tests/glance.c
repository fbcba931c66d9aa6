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

static struct kunit_case cases[] = {
	KUNIT_CASE(each_event_is_told_once_and_in_time),
	{}
};

NDM_SUITE(glance);
