/* SPDX-License-Identifier: GPL-2.0 */
/* The end of tx_device, when a packet that was sent is freed. */
#ifndef NDM_LATENCY_COMPLETION_H
#define NDM_LATENCY_COMPLETION_H

#include "core/component.h"
#include "latency/event.h"
#include "latency/tracker.h"

/* It feeds the histograms, so it must be collected before them. */
extern struct ndm_component ndm_completion_component;

void ndm_end_tx_device(const struct ndm_tracker_entry *entry,
		       enum ndm_event_type how, unsigned long location);
void ndm_completions_flush(void);

#endif
