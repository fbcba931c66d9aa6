// SPDX-License-Identifier: GPL-2.0
#include "latency/recorder.c"
#include "support.h"

#define TRACES 1009	/* a prime, so that any stride visits them all */

static void start(struct kunit *test)
{
	ndm_test_use(test, &ndm_recorder_component);
	recorder_reset();
}

static bool offer(enum ndm_pool pool, u64 id, u64 took_ms)
{
	struct ndm_event event = {};
	bool kept;

	local_irq_disable();
	kept = ndm_recorder_offer(pool, id, took_ms * NSEC_PER_MSEC, &event, 1);
	local_irq_enable();
	return kept;
}

static void keeps_the_worst_in_any_order(struct kunit *test)
{
	u32 i, count, stride = 1 + ndm_test_below(TRACES - 1);
	u32 size = pools[NDM_POOL_RX].size;
	struct ndm_recorded_trace *traces;

	start(test);
	for (i = 0; i < TRACES; i++)
		offer(NDM_POOL_RX, i * stride % TRACES, i * stride % TRACES);

	traces = ndm_recorder_copy(&count);
	KUNIT_ASSERT_TRUE(test, traces);
	EXPECT_NUMBER(test, count, size);
	for (i = 0; i < count; i++)
		KUNIT_EXPECT_GE(test, traces[i].id, (u64)TRACES - size);
	EXPECT_NUMBER(test, ndm_counter_read(&rx_overflow), TRACES - size);
	kvfree(traces);
}

static void slow_readers_push_out_nothing_else(struct kunit *test)
{
	u32 i;

	start(test);
	offer(NDM_POOL_RX, 1, 2);
	for (i = 2; i < 500; i++)
		offer(NDM_POOL_READER, i, 1000 + i);
	KUNIT_EXPECT_TRUE(test, find_slot(&pools[NDM_POOL_RX], 1));
}

static void old_traces_make_way(struct kunit *test)
{
	struct pool *pool = &pools[NDM_POOL_TX];
	u32 i;

	start(test);
	for (i = 0; i < pool->size; i++)
		offer(NDM_POOL_TX, i, 1000);
	KUNIT_EXPECT_FALSE(test, offer(NDM_POOL_TX, 5000, 2));

	pool->slots[7].kept_at -= STALE_AFTER + HZ;
	pool->stale_at -= STALE_AFTER + HZ;
	KUNIT_EXPECT_TRUE(test, offer(NDM_POOL_TX, 5001, 2));
	EXPECT_NUMBER(test, pool->slots[7].id, 5001);
}

static void a_late_shorter_offer_changes_nothing(struct kunit *test)
{
	struct ndm_event events[NDM_TX_EVENTS] = {};

	start(test);
	local_irq_disable();
	ndm_recorder_offer(NDM_POOL_TX, 1, 900, events, NDM_TX_EVENTS);
	ndm_recorder_offer(NDM_POOL_TX, 1, 500, events, NDM_TX_EVENTS - 1);
	local_irq_enable();
	EXPECT_NUMBER(test, pools[NDM_POOL_TX].used, 1);
	EXPECT_NUMBER(test, pools[NDM_POOL_TX].slots[0].took_ns, 900);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(keeps_the_worst_in_any_order),
	KUNIT_CASE(slow_readers_push_out_nothing_else),
	KUNIT_CASE(old_traces_make_way),
	KUNIT_CASE(a_late_shorter_offer_changes_nothing),
	{}
};

NDM_SUITE(recorder);
