/* SPDX-License-Identifier: GPL-2.0 */
/* When TCP's events happened, and to whom. This needs the collector's lock. */
#ifndef NDM_TCP_HISTORY_H
#define NDM_TCP_HISTORY_H

#include "core/history.h"
#include "tcp/flows.h"

extern struct ndm_history ndm_tcp_history;
extern struct ndm_history ndm_tcp_flow_history;

void ndm_remember_tcp(u32 namespace, enum ndm_tcp_event event, u64 count, u64 segments,
		      unsigned long last);
void ndm_remember_tcp_flow(const struct ndm_tcp_flow *more);
void ndm_show_history_tcp(struct ndm_text *text);
void ndm_show_history_tcp_flows(struct ndm_text *text);

#endif
