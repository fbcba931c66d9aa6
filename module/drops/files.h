/* SPDX-License-Identifier: GPL-2.0 */
/* The debugfs files about drops. Each needs the collector's lock. */
#ifndef NDM_DROPS_FILES_H
#define NDM_DROPS_FILES_H

#include "core/registry.h"
#include "core/text.h"

struct ndm_flow;
struct ndm_row_key;

#define NDM_ROW_KEY_COLUMNS "CLASS REASON " NDM_IFACE_COLUMNS " PROTO LOCATION MODULE"
void ndm_cells_row_key(struct ndm_text *text, const struct ndm_row_key *key);
#define NDM_FLOW_COLUMNS "VLAN L4PROTO SRC SPORT DST DPORT ICMP"
void ndm_cells_flow(struct ndm_text *text, const struct ndm_flow *flow);

void ndm_show_drops(struct ndm_text *text);
void ndm_show_totals(struct ndm_text *text);
void ndm_show_flows(struct ndm_text *text);
void ndm_show_flow_details(struct ndm_text *text);
void ndm_show_history(struct ndm_text *text);
void ndm_show_history_flows(struct ndm_text *text);
void ndm_show_stacks(struct ndm_text *text);
void ndm_show_packets(struct ndm_text *text);
void ndm_summarize_drops(struct ndm_text *text);

#endif
