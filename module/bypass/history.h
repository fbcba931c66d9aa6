/* SPDX-License-Identifier: GPL-2.0 */
/* When XDP and devices dropped packets. This needs the collector's lock. */
#ifndef NDM_BYPASS_HISTORY_H
#define NDM_BYPASS_HISTORY_H

#include "bypass/rows.h"
#include "core/history.h"

extern struct ndm_history ndm_bypass_history;

void ndm_remember_bypass(const struct ndm_bypass_key *raw, const struct ndm_bypass_row *more);
void ndm_show_history_bypass(struct ndm_text *text);

#endif
