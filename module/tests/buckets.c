// SPDX-License-Identifier: GPL-2.0
#include "latency/series.h"
#include "support.h"

#define WAITS 400

/* From a microsecond to a minute, with each power of two as likely. */
static u64 random_wait(void)
{
	return (1000ULL + ndm_test_below(1000)) << ndm_test_below(26);
}

static void expect_close(struct kunit *test, u64 got, u64 want)
{
	KUNIT_EXPECT_GE(test, got * 100, want * 93);
	KUNIT_EXPECT_LE(test, got * 100, want * 107);
}

static void buckets_tile_the_line(struct kunit *test)
{
	u32 bucket;

	EXPECT_NUMBER(test, ndm_bucket_start(0), 0);
	for (bucket = 0; bucket < NDM_BUCKETS; bucket++) {
		EXPECT_NUMBER(test, ndm_bucket_of(ndm_bucket_start(bucket)), bucket);
		EXPECT_NUMBER(test, ndm_bucket_of(ndm_bucket_start(bucket + 1) - 1),
			      bucket);
	}
	EXPECT_NUMBER(test, ndm_bucket_start(NDM_BUCKETS), 1ULL << 40);
	EXPECT_NUMBER(test, ndm_bucket_of(U64_MAX), NDM_BUCKETS - 1);
}

static int ascending(const void *a, const void *b)
{
	return ndm_compare(*(const u64 *)a, *(const u64 *)b);
}

static void percentiles_agree_with_sorting(struct kunit *test)
{
	struct ndm_series *series;
	u32 i, total = 0;
	u64 *waits;

	series = ndm_test_alloc(test, sizeof(*series));
	waits = ndm_test_alloc(test, WAITS * 4 * sizeof(*waits));
	for (i = 0; i < WAITS; i++) {
		struct ndm_waits sample = {
			.estimate = 1 + ndm_test_below(4),
			.max_ns = random_wait(),
		};

		ndm_waits_add(&series->buckets[ndm_bucket_of(sample.max_ns)], &sample);
		ndm_waits_add(&series->all, &sample);
		while (sample.estimate--)
			waits[total++] = sample.max_ns;
	}
	sort(waits, total, sizeof(*waits), ascending, NULL);
	for (i = 1; i <= 100; i++)
		expect_close(test, ndm_percentile(series, i),
			     waits[DIV_ROUND_UP(total * i, 100) - 1]);
}

static void the_sum_does_not_wrap(struct kunit *test)
{
	struct ndm_waits row = { .sum_ns = U64_MAX - 5 };
	const struct ndm_waits more = { .sum_ns = 10 };

	ndm_waits_add(&row, &more);
	KUNIT_EXPECT_EQ(test, row.sum_ns, U64_MAX);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(buckets_tile_the_line),
	KUNIT_CASE(percentiles_agree_with_sorting),
	KUNIT_CASE(the_sum_does_not_wrap),
	{}
};

NDM_SUITE(buckets);
