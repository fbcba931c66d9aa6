/* SPDX-License-Identifier: GPL-2.0 */
/* The debugfs files about latency. Each needs the collector's lock. */
#ifndef NDM_LATENCY_FILES_H
#define NDM_LATENCY_FILES_H

#include "core/text.h"

void ndm_show_latency(struct ndm_text *text);
void ndm_show_histograms(struct ndm_text *text);
void ndm_show_history_waits(struct ndm_text *text);
void ndm_show_napi(struct ndm_text *text);
void ndm_show_timeline(struct ndm_text *text);
void ndm_summarize_latency(struct ndm_text *text);

const char *ndm_stage_name(unsigned int stage);

#endif
