/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The latency histograms. Most buckets of most devices are empty, so there is one
 * row for each stage, device and bucket that has had a sample.
 */
#ifndef NDM_LATENCY_HISTOGRAM_H
#define NDM_LATENCY_HISTOGRAM_H

#include <linux/overflow.h>

#include "core/buckets.h"
#include "core/component.h"
#include "core/iface_table.h"

#define NDM_LATENCY_ENTRIES_MIN	1024
#define NDM_LATENCY_ENTRIES_MAX	4194304

enum ndm_stage {
	NDM_RX_IRQ,
	NDM_RX_SOFTIRQ,
	NDM_RX_POLL,
	NDM_RX_BACKLOG,
	NDM_RX_SOCKET,
	NDM_TX_QDISC,
	NDM_TX_DEVICE,
	NDM_STAGES
};

struct ndm_bucket_row {
	union ndm_bucket_key {
		struct {
			u32 iface;
			u16 stage;
			u16 bucket;
		};
		u64 word;
	} key;
	u64 estimate;
	u64 samples;
	u64 sum_ns;	/* weighted; stays at U64_MAX once it gets there */
	u64 max_ns;
};

extern struct ndm_component ndm_histogram_component;
extern unsigned int ndm_latency_entries;
/* The collector's lock guards this. */
extern struct ndm_iface_table ndm_histograms;

void ndm_record_latency(enum ndm_stage stage, u32 iface, u64 from_ns, u64 to_ns,
			u32 weight);

/* ktime_get_mono_fast_ns() can step back a little, which counts as no time. */
static inline u64 ndm_elapsed(u64 from_ns, u64 to_ns)
{
	return likely(to_ns >= from_ns) ? to_ns - from_ns : 0;
}

static inline void ndm_bucket_add(struct ndm_bucket_row *to,
				  const struct ndm_bucket_row *more)
{
	to->estimate += more->estimate;
	to->samples += more->samples;
	to->max_ns = max(to->max_ns, more->max_ns);
	if (check_add_overflow(to->sum_ns, more->sum_ns, &to->sum_ns))
		to->sum_ns = U64_MAX;
}

/**
 * ndm_percentile() - estimate a percentile of one stage and device
 * @row: the lowest of its buckets, which follow in order
 * @total: the sum of their estimates, which must not be 0
 * @percent: from 1 to 100
 *
 * Return: nanoseconds.
 */
static inline u64 ndm_percentile(const struct ndm_bucket_row *row, u64 total,
				 unsigned int percent)
{
	u64 rank = DIV_ROUND_UP_ULL(total * percent, 100);

	for (; row->estimate < rank; row++)
		rank -= row->estimate;
	return min(ndm_bucket_middle(row->key.bucket), row->max_ns);
}

#endif
