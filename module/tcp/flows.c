// SPDX-License-Identifier: GPL-2.0
#include "compat/tcp_events.h"
#include "core/registry.h"
#include "core/text.h"
#include "tcp/counts.h"
#include "tcp/flows.h"
#include "tcp/history.h"

#define CPU_SLOTS	64
#define FLOW_ROWS	960
/* Samples that are further apart than this belong to different bouts of loss. */
#define BOUT_GAP	(15 * HZ)

/* @first_sent is the @sent of the first sample's socket. */
struct cpu_flow {
	struct ndm_tcp_key key;
	struct ndm_weights weights;
	u32 segments;
	u32 first_sent;
	struct ndm_socket_state socket;
};

static_assert(sizeof(struct ndm_connection) % sizeof(u64) == 0);

static struct ndm_counter tcp_samples __read_mostly;
static struct ndm_counter lost_tcp_flows __read_mostly =
	NDM_LOST("tcp_flows", &tcp_samples);
static struct ndm_counter aged_tcp_flows = NDM_AGED("tcp_flows");

static bool is_orphan(const void *flow)
{
	return ndm_iface_forgotten(ndm_tcp_flow_group(flow).namespace);
}

static bool has_ended(const void *flow)
{
	return is_orphan(flow) ||
	       ndm_iface_retired_ns(ndm_tcp_flow_group(flow).namespace);
}

/*
 * A connection may be weeks old, so all that it has ever sent says little of how
 * lossy its path is now. Return what it has sent in this bout since the samples
 * that @flow already has.
 */
static u32 sent_meanwhile(const struct ndm_tcp_flow *flow, const struct cpu_flow *drained)
{
	u32 start = drained->first_sent;

	if (flow && time_before64(ndm_widen_jiffy(drained->weights.last),
				  flow->top.weights.last + BOUT_GAP))
		start = flow->socket.sent;
	return after(drained->socket.sent, start) ? drained->socket.sent - start : 0;
}

/* Give a CPU's row the form of a merged one. */
static struct ndm_tcp_flow as_merged(const struct cpu_flow *row)
{
	struct ndm_tcp_flow flow = {
		.top.weights = row->weights,
		.top.group = row->key.group.word,
		.item = row->key.conn,
		.segments = row->segments,
		.socket = row->socket,
	};

	flow.among = sent_meanwhile(ndm_table_find(&ndm_tcp_flows.table, &flow.top.group), row);
	return flow;
}

static void glance_at_flow(const void *data)
{
	const struct ndm_tcp_flow more = as_merged(data);

	ndm_remember_tcp_flow(&more);
}

static void merge_flow(const void *data)
{
	const struct ndm_tcp_flow more = as_merged(data);
	struct ndm_tcp_flow *flow;

	ndm_iface_keep_name(ndm_tcp_flow_group(&more).namespace);
	flow = ndm_top_merge(&ndm_tcp_flows, &more.top, &more.top.weights);
	flow->segments += more.segments;
	flow->among += more.among;
	/* The CPUs are drained in their own order, not in that of the events. */
	if (flow->top.weights.last == ndm_widen_jiffy(more.top.weights.last))
		flow->socket = more.socket;
	ndm_remember_tcp_flow(&more);
}

struct ndm_top ndm_tcp_flows = {
	.cpu_table = NDM_CPU_TABLE(struct cpu_flow, CPU_SLOTS, merge_flow, NULL),
	.table = NDM_TOP_TABLE(struct ndm_tcp_flow),
	.total = &tcp_samples,
	.lost = &lost_tcp_flows,
	.is_orphan = is_orphan,
	.has_ended = has_ended,
	.aged = &aged_tcp_flows,
};

/**
 * ndm_tcp_record() - add a sample to this CPU's connections
 * @sample: the sample
 *
 * A sender needs no connection to be answered with a reset or a SYN-ACK, and so
 * can make any number of those. They leave room for the events of full sockets.
 *
 * Context: interrupts off. Not NMI.
 */
void ndm_tcp_record(const struct ndm_tcp_sample *sample)
{
	struct cpu_flow *flow;

	flow = ndm_top_record(&ndm_tcp_flows, &sample->key, sample->weight,
			      sample->socket.known ? NDM_PRIORITY_RESERVE :
						     NDM_PRIORITY_NORMAL);
	if (!flow)
		return;
	if (flow->weights.samples == 1)
		flow->first_sent = sample->socket.sent;
	flow->segments += sample->weight * sample->segments;
	flow->socket = sample->socket;
}

/* This is true before the CPU's table is crowded, and so asks for a drain. */
bool ndm_tcp_has_many_flows(void)
{
	return __this_cpu_read(ndm_tcp_flows.cpu_table.cpus->used) >= CPU_SLOTS / 4;
}

/*
 * A sample stands for a block of events, of which some may never come or be
 * another namespace's. So no figure is shown above the exact count.
 */
static u64 estimate_of(const struct ndm_tcp_flow *flow)
{
	return min(flow->top.weights.estimate, flow->top.whole);
}

static const struct ndm_tcp_row *exact_counts(const struct ndm_tcp_flow *flow)
{
	struct ndm_tcp_row_key key = { ndm_tcp_flow_group(flow).namespace };

	return ndm_table_find(&ndm_tcp_rows.table, &key);
}

static u64 segments_of(const struct ndm_tcp_flow *flow)
{
	const struct ndm_tcp_row *row = exact_counts(flow);

	if (ndm_tcp_flow_group(flow).event != NDM_TCP_RETRANSMIT)
		return estimate_of(flow);
	return row ? min(flow->segments, row->resent) : flow->segments;
}

static int by_event_then_estimate(const void *left, const void *right)
{
	const struct ndm_tcp_flow *a = left, *b = right;

	return ndm_compare(ndm_tcp_flow_group(a).event, ndm_tcp_flow_group(b).event) ?:
	       ndm_compare(estimate_of(b), estimate_of(a)) ?:
	       ndm_compare(b->top.weights.last, a->top.weights.last);
}

static void sort_flows(void)
{
	const struct ndm_tcp_row *row;
	struct ndm_tcp_flow *flow;

	ndm_table_for_each(flow, &ndm_tcp_flows.table) {
		row = exact_counts(flow);
		flow->top.whole = row ? row->count[ndm_tcp_flow_group(flow).event] :
					U64_MAX;
	}
	ndm_top_sort(&ndm_tcp_flows, by_event_then_estimate);
}

static const char *reason_name(union ndm_tcp_group group)
{
	static const char *const of_retransmits[] = {
		[NDM_RETRANSMIT_RECOVERY] = "RECOVERY",
		[NDM_RETRANSMIT_LOSS_PROBE] = "LOSS_PROBE",
		[NDM_RETRANSMIT_PATH_MTU] = "PATH_MTU",
		[NDM_RETRANSMIT_TIMEOUT] = "TIMEOUT",
		[NDM_RETRANSMIT_BACKOFF] = "BACKOFF",
	};

	if (group.event == NDM_TCP_RETRANSMIT)
		return of_retransmits[group.reason];
	if (group.event == NDM_TCP_RESET_SENT)
		return ndm_reset_reason_name(group.reason);
	return NULL;
}

static const char *state_name(unsigned int state)
{
	static const char *const names[] = {
		[TCP_ESTABLISHED] = "established",	[TCP_SYN_SENT] = "syn_sent",
		[TCP_SYN_RECV] = "syn_recv",		[TCP_FIN_WAIT1] = "fin_wait1",
		[TCP_FIN_WAIT2] = "fin_wait2",		[TCP_TIME_WAIT] = "time_wait",
		[TCP_CLOSE] = "close",			[TCP_CLOSE_WAIT] = "close_wait",
		[TCP_LAST_ACK] = "last_ack",		[TCP_LISTEN] = "listen",
		[TCP_CLOSING] = "closing",		[TCP_NEW_SYN_RECV] = "syn_recv",
	};

	return state < ARRAY_SIZE(names) ? names[state] : NULL;
}

static void cells_connection(struct ndm_text *text, const struct ndm_connection *conn)
{
	ndm_cell_address(text, conn->ipv6, conn->src);
	ndm_cell_u64(text, conn->sport);
	ndm_cell_address(text, conn->ipv6, conn->dst);
	ndm_cell_u64(text, conn->dport);
	ndm_cell(text, "%s", state_name(conn->state) ?: "-");
}

static void cells_socket(struct ndm_text *text, const struct ndm_socket_state *socket,
			 bool has_len)
{
	ndm_cell_u64_if(text, socket->known, socket->retries);
	ndm_cell_u64_if(text, socket->known, socket->rto_ms);
	ndm_cell_u64_if(text, socket->rtt_us, socket->rtt_us);
	ndm_cell_u64_if(text, has_len, socket->len);
	ndm_cell_u64_if(text, socket->known, socket->mss);
	ndm_cell_u64_if(text, socket->known, socket->sent);
	ndm_cell_u64_if(text, socket->known, socket->resent);
	ndm_cell_u64_if(text, socket->known, socket->spurious);
	ndm_cell_u64_if(text, socket->known, socket->acked);
	ndm_cell_u64_if(text, socket->known, socket->sacked);
	ndm_cell_u64_if(text, socket->known, socket->waiting);
	ndm_cell_u64_if(text, socket->cgroup, socket->cgroup);
}

/* Write the cells EVENT and REASON. */
void ndm_cells_tcp_cause(struct ndm_text *text, union ndm_tcp_group group)
{
	ndm_cell(text, "%s", ndm_tcp_event_name(group.event));
	ndm_cell(text, "%s", reason_name(group) ?: "-");
}

/* Write the cells of NDM_TCP_SOCKET_COLUMNS. */
void ndm_cells_tcp_socket(struct ndm_text *text, union ndm_tcp_group group,
			  const struct ndm_connection *conn,
			  const struct ndm_socket_state *socket)
{
	ndm_cells_netns(text, group.namespace);
	cells_connection(text, conn);
	cells_socket(text, socket, group.event == NDM_TCP_RETRANSMIT);
}

static void show_flow(struct ndm_text *text, const struct ndm_tcp_flow *flow)
{
	union ndm_tcp_group group = ndm_tcp_flow_group(flow);

	ndm_cells_tcp_cause(text, group);
	ndm_cell_u64(text, estimate_of(flow));
	ndm_cell_u64(text, min(flow->top.weights.samples, flow->top.whole));
	ndm_cell_u64(text, segments_of(flow));
	ndm_cell_u64(text, flow->among);
	ndm_cell_age(text, flow->top.weights.last);
	ndm_cells_tcp_socket(text, group, &flow->item, &flow->socket);
}

void ndm_show_tcp_flows(struct ndm_text *text)
{
	const struct ndm_tcp_flow *flow;

	ndm_text_header(text, "EVENT REASON ESTIMATE SAMPLES SEGMENTS AMONG AGE_MS "
			NDM_TCP_SOCKET_COLUMNS);
	sort_flows();
	ndm_table_for_each(flow, &ndm_tcp_flows.table)
		/* Its event may have been counted just after the drain of the counts. */
		if (estimate_of(flow))
			show_flow(text, flow);
}

static void flows_reset(void)
{
	ndm_table_truncate(&ndm_tcp_flows.table, 0);
}

static int flows_init(void)
{
	return ndm_table_init(&ndm_tcp_flows.table, FLOW_ROWS);
}

static void flows_exit(void)
{
	ndm_table_destroy(&ndm_tcp_flows.table);
}

struct ndm_component ndm_tcp_flows_component = {
	.counters = NDM_COUNTERS(&tcp_samples, &lost_tcp_flows, &aged_tcp_flows),
	.init = flows_init,
	.exit = flows_exit,
	.cpu_table = &ndm_tcp_flows.cpu_table,
	.history = &ndm_tcp_flow_history,
	.glance = glance_at_flow,
	.reset = flows_reset,
};
