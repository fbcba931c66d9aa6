// SPDX-License-Identifier: GPL-2.0
#include <linux/math64.h>

#include "core/summary.h"
#include "tcp/counts.h"
#include "tcp/flows.h"
#include "tcp/summary.h"

#define MOST_LINES 3

static void add_age(struct ndm_text *text, u64 then)
{
	ndm_summary_age(text, div_u64(get_jiffies_64() - then, HZ));
}

static void add_namespace(struct ndm_text *text, const struct ndm_tcp_row *row)
{
	u64 last = 0;
	int event;

	for (event = 0; event < NDM_TCP_EVENTS; event++) {
		ndm_summary_count(text, event == NDM_TCP_RETRANSMIT ? row->resent :
					row->count[event]);
		last = max(last, row->last[event]);
	}
	add_age(text, last);
	ndm_summary_netns(text, row->key.namespace);
	ndm_text_add(text, "\n");
}

static void add_namespaces(struct ndm_text *text)
{
	const struct ndm_table *rows = &ndm_tcp_rows.table;
	u32 i;

	ndm_text_add(text, "\nTCP retransmits and resets\n"
		     " RESENT SYN-ACK RST-OUT  RST-IN    LAST NETNS\n");
	ndm_tcp_sort_rows();
	for (i = 0; i < rows->used && i < MOST_LINES; i++)
		add_namespace(text, ndm_table_row(rows, i));
	if (i < rows->used)
		ndm_text_add(text, "and %u more in the file tcp\n", rows->used - i);
}

/* A connection whose peer has left, with only its FIN to send, has not stalled. */
static bool has_stalled(const struct ndm_tcp_flow *flow)
{
	union ndm_tcp_group group = ndm_tcp_flow_group(flow);

	return group.event == NDM_TCP_RETRANSMIT &&
	       group.reason == NDM_RETRANSMIT_BACKOFF &&
	       (flow->socket.len || flow->item.state == TCP_SYN_SENT);
}

static int by_latest_stall(const void *left, const void *right)
{
	const struct ndm_tcp_flow *a = left, *b = right;

	return has_stalled(b) - has_stalled(a) ?:
	       ndm_compare(b->top.weights.last, a->top.weights.last);
}

static void add_stall(struct ndm_text *text, const struct ndm_tcp_flow *flow)
{
	ndm_summary_count(text, flow->socket.retries);
	add_age(text, flow->top.weights.last);
	ndm_summary_netns(text, ndm_tcp_flow_group(flow).namespace);
	if (flow->item.ipv6)
		ndm_text_add(text, "[%pI6c]:%u\n", flow->item.dst, flow->item.dport);
	else
		ndm_text_add(text, "%pI4:%u\n", flow->item.dst, flow->item.dport);
}

static void add_stalls(struct ndm_text *text)
{
	const struct ndm_tcp_flow *flow;
	unsigned int lines = 0;

	ndm_top_sort(&ndm_tcp_flows, by_latest_stall);
	ndm_table_for_each(flow, &ndm_tcp_flows.table) {
		if (!has_stalled(flow) || lines == MOST_LINES)
			break;
		if (!lines++)
			ndm_text_add(text, "\nLatest connections to get no answer\n"
				     "RETRIES    LAST NETNS      PEER\n");
		add_stall(text, flow);
	}
}

void ndm_summarize_tcp(struct ndm_text *text)
{
	if (!ndm_tcp_rows.table.used) {
		ndm_text_add(text, "\nNo TCP retransmit or reset was seen.\n");
		return;
	}
	add_namespaces(text);
	add_stalls(text);
}
