// SPDX-License-Identifier: GPL-2.0
#include "latency/histogram.c"
#include "latency/series.c"
#include "support.h"

#define COMMON_NS	1000
#define RARE_NS		(500 * NSEC_PER_SEC)

static u64 samples_of(u32 iface, u64 ns)
{
	const struct ndm_octave_key key __aligned(8) = {
		.iface = iface,
		.stage = NDM_TX_DEVICE,
		.octave = ndm_bucket_of(ns) / NDM_BUCKET_STEPS,
	};
	struct ndm_octave *row = ndm_table_find(&ndm_histograms.table, &key);

	return row ? ndm_octave_get(row, ndm_bucket_of(ns) % NDM_BUCKET_STEPS).samples : 0;
}

static void a_full_buffer_spares_no_bucket(struct kunit *test)
{
	u32 iface = ndm_test_iface(ndm_test_device(test, "eth0", 2)), i;

	ndm_test_use(test, &ndm_histogram_component);
	local_irq_disable();
	ndm_record_latency(NDM_TX_DEVICE, iface, 0, COMMON_NS, 1);
	for (i = 1; i < NDM_BUCKET_SLOTS / 4 * NDM_PRIORITY_NORMAL; i++)
		ndm_record_latency(i / NDM_BUCKETS, iface, 0,
				   ndm_bucket_start(i % NDM_BUCKETS), 1);
	for (i = 0; i < 10; i++) {
		ndm_record_latency(NDM_TX_DEVICE, iface, 0, COMMON_NS, 1);
		ndm_record_latency(NDM_TX_DEVICE, iface, 0, RARE_NS, 1);
	}
	local_irq_enable();
	ndm_test_drain(&ndm_cpu_buckets);

	EXPECT_NUMBER(test, samples_of(iface, COMMON_NS), 1);
	EXPECT_NUMBER(test, samples_of(NDM_IFACE_MANY, COMMON_NS), 10);
	EXPECT_NUMBER(test, samples_of(NDM_IFACE_MANY, RARE_NS), 10);
	EXPECT_NUMBER(test, ndm_counter_read(&lost_latency_rows), 20);
}

static void merge_wait(u32 iface, enum ndm_stage stage, u64 ns, u32 weight)
{
	struct ndm_bucket_count count = {
		.key.iface = iface,
		.key.stage = stage,
		.key.bucket = ndm_bucket_of(ns),
	};

	ndm_waits_add_sample(&count.waits, ns, weight);
	merge_bucket(&count);
}

static u32 merge_one(const struct net_device *dev)
{
	merge_wait(ndm_test_iface(dev), NDM_TX_DEVICE, COMMON_NS, 1);
	return ndm_test_iface(dev);
}

static void deleted_devices_make_way_at_once(struct kunit *test)
{
	struct net_device *dev;
	u32 iface;

	ndm_latency_entries = 256;
	ndm_test_use(test, &ndm_histogram_component);
	ndm_latency_entries = 0;
	while (devices.used < devices.capacity) {
		dev = ndm_test_device(test, "old", 3 + devices.used);
		merge_one(dev);
		ndm_registry_retire(dev);
	}
	iface = merge_one(ndm_test_device(test, "new", 2));

	EXPECT_NUMBER(test, samples_of(iface, COMMON_NS), 1);
	EXPECT_NUMBER(test, samples_of(NDM_IFACE_MANY, COMMON_NS), 0);
}

static void copy_series(const struct ndm_series *series, void *copy)
{
	memcpy(copy, series, sizeof(*series));
}

static void packing_changes_no_number(struct kunit *test)
{
	struct ndm_series *want = ndm_test_alloc(test, sizeof(*want));
	struct ndm_series *got = ndm_test_alloc(test, sizeof(*got));
	u32 i, weight;
	u64 ns;

	ndm_test_use(test, &ndm_histogram_component);
	for (i = 0; i < 3000; i++) {
		ns = ((u64)prandom_u32_state(&ndm_test_random) << 8 | ndm_test_below(256)) >>
		     ndm_test_below(40);
		weight = 1 + ndm_test_below(1000);
		merge_wait(NDM_IFACE_NONE, NDM_RX_POLL, ns, weight);
		ndm_waits_add_sample(&want->buckets[ndm_bucket_of(ns)], ns, weight);
		ndm_waits_add_sample(&want->all, ns, weight);
	}
	ASSERT_NUMBER(test, ndm_series_walk(copy_series, got), 0);
	EXPECT_NUMBER(test, memcmp(got->buckets, want->buckets, sizeof(want->buckets)), 0);
	EXPECT_NUMBER(test, memcmp(&got->all, &want->all, sizeof(want->all)), 0);
}

static void a_full_bucket_refuses_and_says_so(struct kunit *test)
{
	const struct ndm_bucket_count count = {
		.key.iface = NDM_IFACE_NONE,
		.key.stage = NDM_TX_DEVICE,
		.waits.estimate = BIT_ULL(NDM_ESTIMATE_BITS) - 1,
		.waits.samples = 5,
	};

	ndm_test_use(test, &ndm_histogram_component);
	merge_bucket(&count);
	merge_wait(NDM_IFACE_NONE, NDM_TX_DEVICE, 0, 1);
	EXPECT_NUMBER(test, samples_of(NDM_IFACE_NONE, 0), 5);
	EXPECT_NUMBER(test, ndm_counter_read(&lost_latency_rows), 1);
}

/* Return the number of samples: one in each power of two. */
static u32 spread(u32 iface, enum ndm_stage stage, u64 from_ns, u64 to_ns)
{
	u32 samples = 0;

	for (; from_ns <= to_ns; from_ns *= 2, samples++)
		merge_wait(iface, stage, from_ns, 1);
	return samples;
}

static u32 run_pod(const struct net_device *outer, const struct net_device *inner)
{
	u32 host = ndm_test_iface(outer), pod = ndm_test_iface(inner);

	return spread(host, NDM_TX_QDISC, 256, 5 * NSEC_PER_MSEC) +
	       spread(pod, NDM_TX_QDISC, 256, 5 * NSEC_PER_MSEC) +
	       spread(host, NDM_RX_BACKLOG, 512, 100 * NSEC_PER_MSEC) +
	       spread(pod, NDM_RX_BACKLOG, 512, 100 * NSEC_PER_MSEC) +
	       spread(host, NDM_RX_SOCKET, 8192, 4 * NSEC_PER_MSEC) +
	       spread(pod, NDM_RX_SOCKET, 4096, 4ULL * NSEC_PER_SEC);
}

static void a_full_node_keeps_every_live_device(struct kunit *test)
{
	struct net_device *outer = ndm_test_device(test, "outer", 2);
	struct net_device *inner = ndm_test_device(test, "inner", 3);
	u64 dead_samples = 0;
	int i;

	ndm_test_use(test, &ndm_histogram_component);
	for (i = 0; i < 20; i++) {
		dead_samples += run_pod(outer, inner);
		ndm_registry_add(outer);
		ndm_registry_add(inner);
	}
	for (i = 0; i < 110; i++)
		run_pod(ndm_test_device(test, "host", 4 + 2 * i),
			ndm_test_device(test, "pod", 5 + 2 * i));

	EXPECT_NUMBER(test, ndm_counter_read(&lost_latency_rows), 0);
	KUNIT_EXPECT_GT(test, ndm_counter_read(&aged_latency_rows), 0ULL);
	KUNIT_EXPECT_LE(test, ndm_counter_read(&aged_latency_rows), dead_samples);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(packing_changes_no_number),
	KUNIT_CASE(a_full_bucket_refuses_and_says_so),
	KUNIT_CASE(a_full_node_keeps_every_live_device),
	KUNIT_CASE(a_full_buffer_spares_no_bucket),
	KUNIT_CASE(deleted_devices_make_way_at_once),
	{}
};

NDM_SUITE(histogram);
