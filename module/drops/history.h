/* SPDX-License-Identifier: GPL-2.0 */
/* When drops happened, and whose they were. This needs the collector's lock. */
#ifndef NDM_DROPS_HISTORY_H
#define NDM_DROPS_HISTORY_H

#include "core/history.h"
#include "drops/cpu_row.h"
#include "drops/flow_count.h"
#include "drops/rows.h"

/* A flow is a newcomer up to this many samples. A scan often hits a port twice. */
#define NDM_NEWCOMER_SAMPLES 2

extern struct ndm_history ndm_drop_history;
extern struct ndm_history ndm_flow_history;

void ndm_remember_drops(const struct ndm_drop_row *owner, const struct ndm_drop_count *count);
void ndm_glance_at_drops(const void *count);
void ndm_remember_flow(const struct ndm_drop_row *owner, const struct ndm_flow_count *count);
bool ndm_remember_newcomer(const struct ndm_drop_row *owner, const struct ndm_flow_count *count);
void ndm_forget_newcomers(void);
void ndm_drop_history_status(struct ndm_text *text);

#endif
