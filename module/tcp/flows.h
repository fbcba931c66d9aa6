/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The heaviest connections of TCP's events. They are ranked within their
 * namespace, event and reason. So the resets of a port scan cannot push out a
 * connection that was aborted, nor a lossy download one that has stalled.
 */
#ifndef NDM_TCP_FLOWS_H
#define NDM_TCP_FLOWS_H

#include "core/top.h"
#include "tcp/connection.h"

/**
 * union ndm_tcp_group - what connections are ranked within
 * @namespace: the id of the namespace's entry in the registry
 * @event: an enum ndm_tcp_event
 * @reason: an enum ndm_retransmit_reason, the kernel's reason for a reset that
 *	it sent, or else 0
 * @word: all of those
 */
union ndm_tcp_group {
	struct {
		u32 namespace;
		u16 event;
		u16 reason;
	};
	u64 word;
};

/**
 * struct ndm_tcp_sample - an event that a sampler has picked
 * @key: its group and connection
 * @socket: what the socket held, if it was a full one
 * @weight: the number of events that it stands for
 * @segments: its own segments
 */
struct ndm_tcp_sample {
	struct ndm_tcp_key {
		union ndm_tcp_group group;
		struct ndm_connection conn;
	} key;
	struct ndm_socket_state socket;
	u32 weight;
	u32 segments;
};

/**
 * struct ndm_tcp_flow - a row of the merged table
 * @top: its samples, and the word of its group
 * @item: its connection
 * @segments: the weighted total of the samples' segments
 * @among: the data segments that the socket sent while the samples kept coming
 * @socket: of the latest sample
 */
struct ndm_tcp_flow {
	struct ndm_top_row top;
	struct ndm_connection item;
	u64 segments;
	u64 among;
	struct ndm_socket_state socket;
};

static inline union ndm_tcp_group ndm_tcp_flow_group(const struct ndm_tcp_flow *flow)
{
	return (union ndm_tcp_group){ .word = flow->top.group };
}

extern struct ndm_component ndm_tcp_flows_component;
/* Its merged table needs the collector's lock. */
extern struct ndm_top ndm_tcp_flows;

/* These need interrupts to be off. */
void ndm_tcp_record(const struct ndm_tcp_sample *sample);
bool ndm_tcp_has_many_flows(void);

#define NDM_TCP_SOCKET_COLUMNS						\
	NDM_NETNS_COLUMNS " SRC SPORT DST DPORT STATE RETRIES RTO_MS RTT_US "	\
	"LEN MSS SENT RESENT SPURIOUS ACKED SACKED WAITING CGROUP"

/* These need the collector's lock. */
void ndm_cells_tcp_cause(struct ndm_text *text, union ndm_tcp_group group);
void ndm_cells_tcp_socket(struct ndm_text *text, union ndm_tcp_group group,
			  const struct ndm_connection *conn,
			  const struct ndm_socket_state *socket);
void ndm_show_tcp_flows(struct ndm_text *text);

#endif
