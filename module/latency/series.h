/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the histograms. A series is the histogram of one stage and device. */
#ifndef NDM_LATENCY_SERIES_H
#define NDM_LATENCY_SERIES_H

#include "latency/histogram.h"

/**
 * struct ndm_series - the waits of one stage and device
 * @iface: the registry's id of the device
 * @stage: the kind of wait
 * @all: the sum of @buckets, which has at least one sample
 * @buckets: every bucket; the empty ones are all zeros
 */
struct ndm_series {
	u32 iface;
	enum ndm_stage stage;
	struct ndm_waits all;
	struct ndm_waits buckets[NDM_BUCKETS];
};

int ndm_series_walk(void (*visit)(const struct ndm_series *series, void *arg),
		    void *arg);
u64 ndm_percentile(const struct ndm_series *series, unsigned int percent);

#endif
