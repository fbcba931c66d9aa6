/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Histogram buckets of nanoseconds: 64 ns wide up to 1,024 ns, then eight to
 * each power of two. From there on, a bucket's middle is within 6.25% of all
 * that it holds.
 */
#ifndef NDM_BUCKETS_H
#define NDM_BUCKETS_H

#include <linux/bitops.h>
#include <linux/kernel.h>

#define NDM_BUCKET_UNIT_BITS	6
#define NDM_BUCKET_STEP_BITS	3
#define NDM_BUCKET_STEPS	8
/* The last bucket ends at 2^40 ns, 18 minutes, and takes all that is longer. */
#define NDM_BUCKETS		256

/* Like ndm_bucket_of(), but as if the buckets went on. The result is below 512. */
static __always_inline u32 ndm_unlimited_bucket_of(u64 ns)
{
	u64 units = ns >> NDM_BUCKET_UNIT_BITS;
	u32 shift = fls64(units | NDM_BUCKET_STEPS) - 1 - NDM_BUCKET_STEP_BITS;

	return shift * NDM_BUCKET_STEPS + (units >> shift);
}

static inline u32 ndm_bucket_of(u64 ns)
{
	return min_t(u32, ndm_unlimited_bucket_of(ns), NDM_BUCKETS - 1);
}

/*
 * Return the lowest value of a bucket, which is where the one before it ends.
 */
static inline u64 ndm_bucket_start(u32 bucket)
{
	u32 shift = max(bucket / NDM_BUCKET_STEPS, 1U) - 1;
	u64 units = bucket - shift * NDM_BUCKET_STEPS;

	return units << (shift + NDM_BUCKET_UNIT_BITS);
}

static inline u64 ndm_bucket_middle(u32 bucket)
{
	return (ndm_bucket_start(bucket) + ndm_bucket_start(bucket + 1)) / 2;
}

#endif
