/* SPDX-License-Identifier: GPL-2.0 */
/* When drops happened, and whose they were. This needs the collector's lock. */
#ifndef NDM_DROPS_HISTORY_H
#define NDM_DROPS_HISTORY_H

#include "core/history.h"
#include "core/top.h"
#include "drops/cpu_row.h"
#include "drops/flow_details.h"
#include "drops/rows.h"

extern struct ndm_history ndm_drop_history;
extern struct ndm_history ndm_flow_history;

void ndm_remember_drops(const struct ndm_drop_row *owner, const struct ndm_drop_count *count);
void ndm_glance_at_drops(const void *count);
void ndm_remember_flow(const struct ndm_drop_row *owner, const struct ndm_drop_key *drop,
		       const struct ndm_flow *flow, const struct ndm_weights *weights,
		       const struct ndm_flow_details *details);
void ndm_drop_history_status(struct ndm_text *text);

#endif
