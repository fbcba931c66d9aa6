// SPDX-License-Identifier: GPL-2.0
#include "core/cpu_table.h"
#include "latency/completion.c"
#include "latency/series.h"
#include "latency/trace.c"
#include "support.h"

/* Its name is among those of the functions that do deferred frees. */
static noinline void napi_threaded_poll_stand_in(void)
{
	barrier();
}

static void start(struct kunit *test)
{
	memset(callers, 0, sizeof(callers));
	callers_learnt = 0;
	ndm_test_use(test, &ndm_completion_component);
	ndm_test_use(test, &ndm_histogram_component);
	ndm_test_use(test, &ndm_recorder_component);
	ndm_test_use(test, &ndm_tracker_component);
}

static void free_sent(unsigned int count, const void *caller)
{
	struct ndm_tracker_entry entry = {
		.state = NDM_SENT,
		.iface = NDM_IFACE_NONE,
		.weight = 1,
	};

	local_irq_disable();
	while (count--) {
		entry.since_ns = ktime_get_mono_fast_ns();
		entry.xmit_ns = entry.since_ns;
		ndm_end_tx_device(&entry, NDM_EV_CONSUME, (unsigned long)caller);
	}
	local_irq_enable();
}

static void add_samples(const struct ndm_series *series, void *samples)
{
	*(u64 *)samples += series->all.samples;
}

static u64 recorded_samples(void)
{
	u64 samples = 0;

	ndm_completions_flush();
	ndm_test_drain(ndm_histogram_component.cpu_table);
	ndm_series_walk(add_samples, &samples);
	return samples;
}

static void the_first_free_of_each_caller_is_judged_too(struct kunit *test)
{
	start(test);
	free_sent(5, netif_receive_skb);
	free_sent(3, napi_threaded_poll_stand_in);
	EXPECT_NUMBER(test, recorded_samples(), 5);
	EXPECT_NUMBER(test, ndm_counter_read(&ndm_lost_deferred_free), 3);

	free_sent(5, netif_receive_skb);
	free_sent(3, napi_threaded_poll_stand_in);
	EXPECT_NUMBER(test, recorded_samples(), 10);
	EXPECT_NUMBER(test, ndm_counter_read(&ndm_lost_deferred_free), 6);
	EXPECT_NUMBER(test, callers_learnt, 2);
}

static void what_the_queue_refuses_is_counted(struct kunit *test)
{
	start(test);
	mutex_lock(&naming_lock);
	free_sent(QUEUE_LENGTH + 7, netif_receive_skb);
	mutex_unlock(&naming_lock);
	EXPECT_NUMBER(test, recorded_samples(), QUEUE_LENGTH);
	EXPECT_NUMBER(test, ndm_counter_read(&ndm_lost_deferred_free), 7);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(the_first_free_of_each_caller_is_judged_too),
	KUNIT_CASE(what_the_queue_refuses_is_counted),
	{}
};

NDM_SUITE(completion);
