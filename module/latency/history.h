/* SPDX-License-Identifier: GPL-2.0 */
/* When packets waited. This needs the collector's lock. */
#ifndef NDM_LATENCY_HISTORY_H
#define NDM_LATENCY_HISTORY_H

#include "core/history.h"
#include "latency/histogram.h"

extern struct ndm_history ndm_wait_history;

void ndm_remember_waits(enum ndm_stage stage, u32 iface, u32 bucket,
			const struct ndm_waits *waits);

#endif
