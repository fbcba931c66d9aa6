// SPDX-License-Identifier: GPL-2.0
/* The history_tcp and history_tcp_flows files. */
#include "core/glance.h"
#include "core/registry.h"
#include "core/text.h"
#include "tcp/history.h"

struct past_events {
	struct {
		u32 event;
		u32 namespace;
	} key;
	u64 count;
	u64 more_segments;
};

struct past_connection {
	struct ndm_tcp_key key;
	u64 samples;
	u64 estimate;
	u64 segments;
	u64 among;
	struct ndm_socket_state socket;
};

static enum ndm_grade appraise_events(const void *row, u64 *weight)
{
	const struct past_events *events = row;

	if (events->key.event == NDM_TCP_RESET_SENT || events->key.event == NDM_TCP_RESET_RECEIVED)
		return NDM_GRADE_MINOR;
	return NDM_GRADE_MAJOR;
}

static void cells_events(struct ndm_text *text, const void *row)
{
	const struct past_events *events = row;

	ndm_cell(text, "%s", ndm_tcp_event_name(events->key.event));
	ndm_cells_netns(text, events->key.namespace ?: NDM_IFACE_MANY);
	ndm_cell_u64(text, events->count);
	ndm_cell_u64(text, events->count + events->more_segments);
}

struct ndm_history ndm_tcp_history = {
	.name = "history_tcp",
	.type = {
		NDM_ROW_TYPE(struct past_events, key.event, key.event, more_segments),
		.appraise = appraise_events,
	},
	.tally_size = 8 * SZ_1K,
	.assured = 3,
	.cells = cells_events,
};

/* Note a CPU's count of one event in one namespace. */
void ndm_remember_tcp(u32 namespace, enum ndm_tcp_event event, u64 count, u64 segments,
		      unsigned long last)
{
	struct past_events past = { .key = { event, namespace == NDM_IFACE_MANY ? 0 : namespace } };
	u64 sums[] = { count, segments };

	if (!ndm_glance_deduct(&past.key, sizeof(past.key), sums, ARRAY_SIZE(sums)))
		return;
	past.count = sums[0];
	if (event == NDM_TCP_RETRANSMIT && sums[1] > sums[0])
		past.more_segments = sums[1] - sums[0];
	ndm_history_add(&ndm_tcp_history, &past, last);
}

void ndm_show_history_tcp(struct ndm_text *text)
{
	ndm_text_header(text, NDM_STEP_COLUMNS " EVENT " NDM_NETNS_COLUMNS " COUNT SEGMENTS");
	ndm_history_show(&ndm_tcp_history, text);
}

/*
 * A connection that has stalled comes first, however few its events. One quick
 * retransmit is everyday life, and so is one answer to a scan.
 */
static enum ndm_grade appraise_connection(const void *row, u64 *weight)
{
	const struct past_connection *past = row;
	bool resent = past->key.group.event == NDM_TCP_RETRANSMIT;

	*weight = ndm_proven(past->estimate, past->samples) + 1;
	if (resent && past->key.group.reason == NDM_RETRANSMIT_BACKOFF) {
		*weight += U32_MAX;
		return NDM_GRADE_MAJOR;
	}
	if (past->samples > 1)
		return NDM_GRADE_MAJOR;
	if (!past->socket.known || (resent && !past->socket.retries))
		return NDM_GRADE_TRIVIAL;
	return NDM_GRADE_MINOR;
}

/* Rows are added oldest first, but for the order of the CPUs in one collection. */
static void keep_latest_socket(void *to, const void *more)
{
	const struct past_connection *later = more;
	struct past_connection *past = to;

	past->socket = later->socket;
}

static void cells_past_connection(struct ndm_text *text, const void *row)
{
	const struct past_connection *past = row;

	ndm_cells_tcp_cause(text, past->key.group);
	ndm_cell_u64(text, past->estimate);
	ndm_cell_u64(text, past->samples);
	ndm_cell_u64(text, past->segments);
	ndm_cell_u64(text, past->among);
	ndm_cells_tcp_socket(text, past->key.group, &past->key.conn, &past->socket);
}

struct ndm_history ndm_tcp_flow_history = {
	.name = "history_tcp_flows",
	.type = {
		NDM_ROW_TYPE(struct past_connection, key.group, key.group, among),
		.only_heaviest = true,
		.merge_rest = keep_latest_socket,
		.appraise = appraise_connection,
	},
	.tally_size = 12 * SZ_1K,
	.assured = 1,
	.cells = cells_past_connection,
};

/* Note a CPU's samples of one connection, which have the form of a merged row. */
void ndm_remember_tcp_flow(const struct ndm_tcp_flow *more)
{
	const struct ndm_weights *weights = &more->top.weights;
	u64 sums[] = { weights->samples, weights->estimate, more->segments, more->among };
	struct past_connection past = {
		.key = { ndm_tcp_flow_group(more), more->item },
		.socket = more->socket,
	};

	if (!ndm_glance_deduct(&past.key, sizeof(past.key), sums, ARRAY_SIZE(sums)))
		return;
	past.samples = sums[0];
	past.estimate = max(sums[0], sums[1]);
	past.segments = sums[2];
	past.among = sums[3];
	ndm_history_add(&ndm_tcp_flow_history, &past, weights->last);
}

void ndm_show_history_tcp_flows(struct ndm_text *text)
{
	ndm_text_header(text, NDM_STEP_COLUMNS " EVENT REASON ESTIMATE SAMPLES SEGMENTS AMONG "
			NDM_TCP_SOCKET_COLUMNS);
	ndm_history_show(&ndm_tcp_flow_history, text);
}
