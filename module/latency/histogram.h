/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The latency histograms. Most buckets of most devices are empty, so there is a
 * row only for each stage, device and power of two that has had a sample.
 */
#ifndef NDM_LATENCY_HISTOGRAM_H
#define NDM_LATENCY_HISTOGRAM_H

#include "core/component.h"
#include "core/cpu_table.h"
#include "core/iface_table.h"
#include "latency/octave.h"

#define NDM_LATENCY_ENTRIES_MIN	1024
#define NDM_LATENCY_ENTRIES_MAX	4194304
#define NDM_BUCKET_SLOTS	512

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

/* One CPU's samples in one bucket, since the last drain. */
struct ndm_bucket_count {
	union ndm_bucket_key {
		struct {
			u32 iface;
			u16 stage;
			u16 bucket;
		};
		u64 word;
	} key;
	struct ndm_waits waits;
};

extern struct ndm_component ndm_histogram_component;
extern struct ndm_cpu_table ndm_cpu_buckets;
extern unsigned int ndm_latency_entries;
/* Its rows are struct ndm_octave. The collector's lock guards it. */
extern struct ndm_iface_table ndm_histograms;

void ndm_record_latency_elsewhere(union ndm_bucket_key key, u64 ns, u32 weight);

/* The clock can step back a little, which counts as no time. */
static inline u64 ndm_elapsed(u64 from_ns, u64 to_ns)
{
	return likely(to_ns >= from_ns) ? to_ns - from_ns : 0;
}

static __always_inline void ndm_waits_add_sample(struct ndm_waits *waits, u64 ns,
						 u32 weight)
{
	waits->estimate += weight;
	waits->samples++;
	waits->sum_ns += ns * weight;
	if (unlikely(ns > waits->max_ns))
		waits->max_ns = ns;
}

/*
 * Once a CPU's table is full, all samples go to wildcard rows. If it went on
 * counting in the buckets that it already has, a device would lose only its rare
 * buckets. Those are the tail, so its percentiles would be too low.
 */
static __always_inline bool ndm_buckets_take_devices(void)
{
	return !ndm_cpu_table_is_full(&ndm_cpu_buckets, NDM_BUCKET_SLOTS,
				      NDM_PRIORITY_NORMAL);
}

/**
 * ndm_record_latency() - count one wait
 * @stage: the kind of wait
 * @iface: the registry's id of the device
 * @from_ns: the start
 * @to_ns: the end
 * @weight: the number of waits that it stands for, as fixed at its start; not 0
 *
 * A wait that is negative or too long gets a key here that no row has.
 *
 * Context: interrupts off.
 */
static __always_inline void ndm_record_latency(enum ndm_stage stage, u32 iface,
					       u64 from_ns, u64 to_ns, u32 weight)
{
	u64 ns = to_ns - from_ns;
	union ndm_bucket_key key = {
		.iface = iface,
		.stage = stage,
		.bucket = ndm_unlimited_bucket_of(ns),
	};
	struct ndm_bucket_count *row;

	row = ndm_cpu_table_first_slot(&ndm_cpu_buckets, NDM_BUCKET_SLOTS, key.word, 0);
	if (likely(row->key.word == key.word && ndm_buckets_take_devices()))
		ndm_waits_add_sample(&row->waits, ns, weight);
	else
		ndm_record_latency_elsewhere(key, ns, weight);
}

#endif
