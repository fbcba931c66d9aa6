/* SPDX-License-Identifier: GPL-2.0 */
/* The debugfs files about drops. Each needs the collector's lock. */
#ifndef NDM_DROPS_FILES_H
#define NDM_DROPS_FILES_H

#include "core/text.h"

void ndm_show_drops(struct ndm_text *text);
void ndm_show_totals(struct ndm_text *text);
void ndm_show_flows(struct ndm_text *text);
void ndm_show_flow_details(struct ndm_text *text);
void ndm_show_stacks(struct ndm_text *text);
void ndm_show_packets(struct ndm_text *text);
void ndm_summarize_drops(struct ndm_text *text);

#endif
