/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NDM_TESTS_SUPPORT_H
#define NDM_TESTS_SUPPORT_H

#include <kunit/test.h>
#include <linux/netdevice.h>
#include <linux/prandom.h>

#include "core/component.h"
#include "core/cpu_table.h"

/* Older kernels compare only values of one type. */
#define EXPECT_NUMBER(test, got, want) \
	KUNIT_EXPECT_EQ(test, (s64)(got), (s64)(want))
#define ASSERT_NUMBER(test, got, want) \
	KUNIT_ASSERT_EQ(test, (s64)(got), (s64)(want))

#define NDM_SUITE(area) struct kunit_suite ndm_##area##_suite = {	\
	.name = "netdropmon_" #area, .test_cases = cases,		\
	.init = ndm_test_init, .exit = ndm_test_exit }

extern struct kunit_suite ndm_buckets_suite, ndm_bypass_suite, ndm_cpu_table_suite,
	ndm_classes_suite, ndm_filter_suite, ndm_headers_suite, ndm_top_suite,
	ndm_histogram_suite, ndm_iomem_suite, ndm_iface_table_suite,
	ndm_path_mtu_suite, ndm_cpu_log_suite,
	ndm_recorder_suite, ndm_registry_suite, ndm_rows_suite,
	ndm_sampler_suite, ndm_symbols_suite, ndm_table_suite,
	ndm_flow_details_suite, ndm_rare_suite,
	ndm_reasons_suite, ndm_tcp_suite, ndm_call_path_suite, ndm_clock_suite,
	ndm_tally_suite, ndm_history_suite, ndm_history_files_suite,
	ndm_glance_suite, ndm_device_events_suite,
	ndm_text_suite, ndm_tracker_suite, ndm_completion_suite;

/* Seeded afresh for each test, from the seed parameter. */
extern struct rnd_state ndm_test_random;
extern unsigned int ndm_test_kicks;

int ndm_test_init(struct kunit *test);
void ndm_test_exit(struct kunit *test);
void ndm_test_kick(void);
void ndm_test_use(struct kunit *test, struct ndm_component *component);
void *ndm_test_alloc(struct kunit *test, size_t size);
struct net_device *ndm_test_device(struct kunit *test, const char *name,
				   int ifindex);
u32 ndm_test_iface(const void *address);

static inline void ndm_test_drain(struct ndm_cpu_table *table)
{
	ndm_cpu_table_drain_except(table, NULL);
}

static inline u32 ndm_test_below(u32 limit)
{
	return reciprocal_scale(prandom_u32_state(&ndm_test_random), limit);
}

#endif
