/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The latency histograms. Most buckets of most devices are empty, so there is a
 * row only for each stage, device and power of two that has had a sample.
 */
#ifndef NDM_LATENCY_HISTOGRAM_H
#define NDM_LATENCY_HISTOGRAM_H

#include "core/component.h"
#include "core/iface_table.h"
#include "latency/octave.h"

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

extern struct ndm_component ndm_histogram_component;
extern unsigned int ndm_latency_entries;
/* Its rows are struct ndm_octave. The collector's lock guards it. */
extern struct ndm_iface_table ndm_histograms;

void ndm_record_latency(enum ndm_stage stage, u32 iface, u64 from_ns, u64 to_ns,
			u32 weight);

/* ktime_get_mono_fast_ns() can step back a little, which counts as no time. */
static inline u64 ndm_elapsed(u64 from_ns, u64 to_ns)
{
	return likely(to_ns >= from_ns) ? to_ns - from_ns : 0;
}

#endif
