/* SPDX-License-Identifier: GPL-2.0 */
/* What could not be recorded, by cause, and the totals it is a share of. */
#ifndef NDM_COUNTERS_H
#define NDM_COUNTERS_H

#include <linux/percpu.h>

#include "core/part.h"

enum ndm_counter {
	NDM_DROP_EVENTS,
	NDM_LOST_DROP_ROWS,
	NDM_LOST_ETHERTYPES,
	NDM_DEVICES_SEEN,
	NDM_LOST_DEVICES,
	NDM_SYMBOL_LOOKUPS,
	NDM_LOST_SYMBOLS,
	NDM_FLOW_SAMPLES,
	NDM_LOST_FLOWS,
	NDM_STACK_SAMPLES,
	NDM_LOST_STACKS,
	NDM_LATENCY_SAMPLES,
	NDM_LOST_LATENCY_ROWS,
	NDM_NAPI_POLLS,
	NDM_LOST_NAPI_ROWS,
	NDM_TRACKED,
	NDM_LOST_TRACKER_FULL,
	NDM_LOST_TRACKER_EXPIRED,
	NDM_LOST_TRACKER_UNMATCHED,
	NDM_LOST_SEGMENTED,
	NDM_LOST_DEFERRED_FREE,
	NDM_SILENT_FREES,
	NDM_INTERRUPTS,
	NDM_LOST_NMI,
	NDM_RX_OVERFLOW,
	NDM_READER_OVERFLOW,
	NDM_TX_OVERFLOW,
	NDM_MEMORY_SAMPLES,
	NDM_LOST_MEMORY_ROWS,
	NDM_IOMEM_RANGES,
	NDM_LOST_IOMEM_RANGES,
	NDM_COUNTERS
};

extern const struct ndm_part ndm_counters_part;
extern u64 __percpu *ndm_counters;

/* Any context. */
static inline void ndm_count(enum ndm_counter counter, u64 amount)
{
	this_cpu_add(ndm_counters[counter], amount);
}

u64 ndm_counter_read(enum ndm_counter counter);

#endif
