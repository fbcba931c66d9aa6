// SPDX-License-Identifier: GPL-2.0
#include "latency/histogram.c"
#include "support.h"

#define COMMON_NS	1000
#define RARE_NS		(500 * NSEC_PER_SEC)

static u64 samples_of(u32 iface, u64 ns)
{
	const union ndm_bucket_key key = {
		.iface = iface,
		.stage = NDM_TX_DEVICE,
		.bucket = ndm_bucket_of(ns),
	};
	struct ndm_bucket_row *row = ndm_table_find(&ndm_histograms.table, &key);

	return row ? row->samples : 0;
}

static void a_full_buffer_spares_no_bucket(struct kunit *test)
{
	u32 iface = ndm_test_iface(ndm_test_device(test, "eth0", 2)), i;

	ndm_test_use(test, &ndm_histogram_component);
	local_irq_disable();
	ndm_record_latency(NDM_TX_DEVICE, iface, 0, COMMON_NS, 1);
	for (i = 1; i < CPU_SLOTS / 4 * NDM_PRIORITY_NORMAL; i++)
		ndm_record_latency(i / NDM_BUCKETS, iface, 0,
				   ndm_bucket_start(i % NDM_BUCKETS), 1);
	for (i = 0; i < 10; i++) {
		ndm_record_latency(NDM_TX_DEVICE, iface, 0, COMMON_NS, 1);
		ndm_record_latency(NDM_TX_DEVICE, iface, 0, RARE_NS, 1);
	}
	local_irq_enable();
	ndm_test_drain(&cpu_table);

	EXPECT_NUMBER(test, samples_of(iface, COMMON_NS), 1);
	EXPECT_NUMBER(test, samples_of(NDM_IFACE_MANY, COMMON_NS), 10);
	EXPECT_NUMBER(test, samples_of(NDM_IFACE_MANY, RARE_NS), 10);
	EXPECT_NUMBER(test, ndm_counter_read(&lost_latency_rows), 20);
}

static u32 merge_one(const struct net_device *dev)
{
	const struct ndm_bucket_row row = {
		.key.iface = ndm_test_iface(dev),
		.key.stage = NDM_TX_DEVICE,
		.key.bucket = ndm_bucket_of(COMMON_NS),
		.samples = 1,
	};

	merge_bucket(&row);
	return row.key.iface;
}

static void deleted_devices_make_way_at_once(struct kunit *test)
{
	struct net_device *dev;
	u32 iface;

	ndm_latency_entries = 64;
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

static struct kunit_case cases[] = {
	KUNIT_CASE(a_full_buffer_spares_no_bucket),
	KUNIT_CASE(deleted_devices_make_way_at_once),
	{}
};

NDM_SUITE(histogram);
