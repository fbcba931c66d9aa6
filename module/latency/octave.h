/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How the merged table stores histogram buckets.
 *
 * In months of traffic a device gets a sample in almost every bucket between its
 * shortest wait and its longest. So a row holds an octave: the eight buckets of
 * one power of two. They share a key, and their fields are packed, which makes a
 * bucket about half as large as it would be in a row of its own.
 */
#ifndef NDM_LATENCY_OCTAVE_H
#define NDM_LATENCY_OCTAVE_H

#include <linux/bits.h>
#include <linux/overflow.h>

#include "core/buckets.h"

#define NDM_OCTAVES		(NDM_BUCKETS / NDM_BUCKET_STEPS)

/* Ten million packets a second, all in one bucket, would take three years. */
#define NDM_ESTIMATE_BITS	50
#define NDM_SAMPLES_BITS	42
/* The widest bucket is 2^36 ns wide. */
#define NDM_OFFSET_BITS		36

/**
 * struct ndm_waits - some waits, added up
 * @estimate: the number of waits that the samples stand for
 * @samples: the number that were measured
 * @sum_ns: their weighted sum, which stays at U64_MAX once it gets there
 * @max_ns: the longest
 */
struct ndm_waits {
	u64 estimate;
	u64 samples;
	u64 sum_ns;
	u64 max_ns;
};

/* The longest wait is kept as its offset from the start of the bucket. */
struct ndm_packed_waits {
	u64 sum_ns;
	u64 estimate : NDM_ESTIMATE_BITS;
	u64 samples : NDM_SAMPLES_BITS;
	u64 max_offset : NDM_OFFSET_BITS;
} __packed;

struct ndm_octave {
	struct ndm_octave_key {
		u32 iface;
		u16 stage;
		u16 octave;
	} key __aligned(8);
	struct ndm_packed_waits buckets[NDM_BUCKET_STEPS];
};

static inline void ndm_waits_add(struct ndm_waits *to, const struct ndm_waits *more)
{
	to->estimate += more->estimate;
	to->samples += more->samples;
	to->max_ns = max(to->max_ns, more->max_ns);
	if (check_add_overflow(to->sum_ns, more->sum_ns, &to->sum_ns))
		to->sum_ns = U64_MAX;
}

/* Return the number, in the whole histogram, of the bucket at @step of @row. */
static inline u32 ndm_octave_bucket(const struct ndm_octave *row, u32 step)
{
	return row->key.octave * NDM_BUCKET_STEPS + step;
}

/* If the result has no samples, its other fields mean nothing. */
static inline struct ndm_waits ndm_octave_get(const struct ndm_octave *row, u32 step)
{
	const struct ndm_packed_waits *packed = &row->buckets[step];
	struct ndm_waits waits = {
		.estimate = packed->estimate,
		.samples = packed->samples,
		.sum_ns = packed->sum_ns,
		.max_ns = packed->max_offset,
	};

	waits.max_ns += ndm_bucket_start(ndm_octave_bucket(row, step));
	return waits;
}

/* Add to one bucket. Return false, and change nothing, if its fields are full. */
static inline bool ndm_octave_add(struct ndm_octave *row, u32 step,
				  const struct ndm_waits *more)
{
	u64 start_ns = ndm_bucket_start(ndm_octave_bucket(row, step));
	struct ndm_packed_waits *packed = &row->buckets[step];
	struct ndm_waits waits = ndm_octave_get(row, step);

	ndm_waits_add(&waits, more);
	if (waits.estimate >> NDM_ESTIMATE_BITS || waits.samples >> NDM_SAMPLES_BITS)
		return false;

	packed->sum_ns = waits.sum_ns;
	packed->estimate = waits.estimate;
	packed->samples = waits.samples;
	/* Only the last bucket takes waits that lie beyond its end. */
	packed->max_offset = min(waits.max_ns - start_ns, BIT_ULL(NDM_OFFSET_BITS) - 1);
	return true;
}

#endif
