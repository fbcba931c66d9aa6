/* SPDX-License-Identifier: GPL-2.0 */
/* Exact counts of TCP's events, by namespace. */
#ifndef NDM_TCP_COUNTS_H
#define NDM_TCP_COUNTS_H

#include "core/component.h"
#include "core/iface_table.h"
#include "tcp/event.h"

/**
 * struct ndm_tcp_row - one namespace's row of the merged table
 * @key: the id of its entry in the registry, and then zero
 * @count: its events
 * @last: the jiffy of the latest of each
 * @resent: the segments of its retransmits. Any other event is one segment.
 */
struct ndm_tcp_row {
	struct ndm_tcp_row_key {
		u32 namespace;
		u32 zero;
	} key;
	u64 count[NDM_TCP_EVENTS];
	u64 last[NDM_TCP_EVENTS];
	u64 resent;
};

extern struct ndm_component ndm_tcp_counts_component;
/* This needs the collector's lock. */
extern struct ndm_iface_table ndm_tcp_rows;

void ndm_tcp_count(u32 namespace, enum ndm_tcp_event event, u32 segments);

/* These need the collector's lock. */
void ndm_tcp_sort_rows(void);
void ndm_show_tcp(struct ndm_text *text);

#endif
