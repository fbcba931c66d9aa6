// SPDX-License-Identifier: GPL-2.0
/* From the module's samples and the host's sockets to a row for each connection. */
#include <sys/param.h>

#include "match.h"
#include "why/topic.h"
#include "why/troubles.h"

#define CONNECTION	"NETNS GONE EVENT SRC SPORT DST DPORT"
#define AT_SAMPLE	"REASON RETRIES RTO_MS RTT_US LEN ACKED SACKED WAITING CGROUP"
#define SINCE_OPENING	"SENT RESENT SPURIOUS"

static const struct index sockets = { "tcp_sockets", "NETNS SPORT DST DPORT" };
static const struct index cgroups = { "cgroups", "CGROUP" };

static void copy_cells(struct row *to, const struct row *from, const char *columns)
{
	const char *column;

	while ((column = next_word(&columns)))
		row_set(to, column, cell(from, column));
}

static void add_to_cell(struct row *row, const char *column, uint64_t more)
{
	row_set_u64(row, column, add_u64(cell_u64(row, column), more));
}

static struct row *row_for(struct table *troubles, struct map *index, const struct row *key)
{
	void **slot = map_slot(index, row_key(key, CONNECTION));
	struct row *row = *slot;

	if (row)
		return row;
	row = table_add(troubles);
	copy_cells(row, key, "DEVID " CONNECTION);
	row_set(row, "L4PROTO", "tcp");
	row_set(row, "LIVE", "0");
	row_set(row, "SEGMENTS", "0");
	*slot = row;
	return row;
}

static const char *phase_of(const struct row *flow)
{
	if (cell_is(flow, "STATE", "syn_sent"))
		return "connecting";
	return cell_is(flow, "STATE", "established") || cell_is(flow, "EVENT", "retransmit") ?
	       "connected" : "closing";
}

/* Neither path MTU discovery nor a FIN for a peer that has left harms anyone. */
static bool is_ordinary(const struct row *flow)
{
	return cell_is(flow, "REASON", "PATH_MTU") ||
	       (cell_is(flow, "LEN", "0") && !cell_is(flow, "STATE", "syn_sent"));
}

/* A stall says most of a connection, and so does the abort before further resets. */
static bool says_more(const struct row *flow, const struct row *row)
{
	if (!is_known(cell(row, "STATE")))
		return true;
	if (is_stall(flow) != is_stall(row))
		return is_stall(flow);
	if (is_known(cell(flow, "RETRIES")) != is_known(cell(row, "RETRIES")))
		return is_known(cell(flow, "RETRIES"));
	return cell_u64(flow, "AGE_MS") < cell_u64(row, "AGE_MS");
}

static void add_flow(struct row *row, const struct row *flow)
{
	const char *totals = SINCE_OPENING, *column;

	if (says_more(flow, row)) {
		copy_cells(row, flow, "AGE_MS " AT_SAMPLE);
		row_set(row, "STATE", phase_of(flow));
	}
	while ((column = next_word(&totals)))
		if (cell_u64(flow, column) >= cell_u64(row, column))
			row_set(row, column, cell(flow, column));
	add_to_cell(row, "SEGMENTS", cell_u64(flow, "SEGMENTS"));
	if (cell_is(flow, "REASON", "LOSS_PROBE"))
		add_to_cell(row, "PROBES", cell_u64(flow, "SEGMENTS"));
	row_set_u64(row, "AMONG", MAX(cell_u64(row, "AMONG"), cell_u64(flow, "AMONG")));
	if (cell_u64(flow, "ESTIMATE") != cell_u64(flow, "SAMPLES"))
		row_set(row, "ESTIMATED", "1");
}

/* The module does not see a retransmit that failed here, and may be older or off. */
static void add_stalled(struct table *troubles, struct map *index, const struct row *stalled)
{
	struct row *key = table_add_copy(table_new(&scratch, "", CONNECTION), stalled), *row;

	row_set(key, "EVENT", "retransmit");
	row = row_for(troubles, index, key);
	copy_cells(row, stalled, "STATE RETRIES UNACKED OPENED CONNECTIONS PID COMM");
	row_set(row, "LIVE", "1");
}

/* With no listener to go by, the service is taken to have the lower port. */
static bool was_opened_there(const struct row *row, const struct row *listener)
{
	if (cell_is(row, "STATE", "connecting"))
		return false;
	return listener || cell_is(row, "EVENT", "synack_retransmit") ||
	       cell_u64(row, "SPORT") < cell_u64(row, "DPORT");
}

static void add_owner(const struct evidence *evidence, struct row *row)
{
	struct suspect suspect = trouble_suspect(evidence, row);
	const struct row *socket, *listener, *cgroup;
	const char *who;

	listener = first_row(look_up(&suspect, &sockets, "%s %s - -", suspect.netns,
				     cell(row, "SPORT")));
	socket = first_row(look_up(&suspect, &sockets, "%s %s", suspect.netns,
				   row_key(row, "SPORT DST DPORT")));
	cgroup = first_row(look_up(&suspect, &cgroups, "%s", cell(row, "CGROUP")));
	if (!is_known(cell(row, "OPENED")))
		row_set(row, "OPENED", was_opened_there(row, listener) ? "there" : "here");
	if (!is_known(cell(socket, "PID")) && cell_is(row, "OPENED", "there") &&
	    !is_over(evidence->snapshot))
		socket = listener;
	if (!is_known(cell(row, "PID")))
		copy_cells(row, socket, "PID COMM");

	who = cell(row, "COMM");
	if (!is_known(who) && matches("*.service", cell(cgroup, "UNIT")))
		who = cell(cgroup, "UNIT");
	row_set(row, "WHO", is_known(who) ? who : "TCP");
}

/*
 * If the table of flows gave up a tenth of an event, what is left is an estimate.
 * The SYN-ACKs of a flood are all alike, so those that were kept stand for the rest.
 */
static void add_totals(const struct snapshot *snapshot, struct table *troubles)
{
	const char *keys = "NETNS DEVID EVENT";
	struct table *sums = table_group(snapshot_table(snapshot, "tcp_flows"), keys, "SEGMENTS");
	struct map kept = {};

	table_index(sums, keys, &kept);
	for_each_row(row, troubles) {
		const struct row *exact = snapshot_find(snapshot, "tcp", keys, row_key(row, keys));
		uint64_t known = cell_u64(map_get(&kept, row_key(row, keys)), "SEGMENTS");
		uint64_t total = cell_u64(exact, "SEGMENTS");

		row_set(row, "TOTAL", cell(exact, "SEGMENTS"));
		if (known >= total - total / 10)
			continue;
		row_set(row, "ESTIMATED", "1");
		if (cell_is(row, "EVENT", "synack_retransmit"))
			row_set_u64(row, "SEGMENTS",
				    share_of(total, cell_u64(row, "SEGMENTS"), known));
	}
	map_free(&kept);
}

struct table *trouble_rows(const struct evidence *evidence)
{
	const struct snapshot *snapshot = evidence->snapshot;
	const struct schema *schema = schema_find("tcp_troubles");
	struct table *troubles = table_new(&scratch, schema->name, schema_columns(schema, 0));
	struct map index = {};

	for_each_row(flow, snapshot_table(snapshot, "tcp_flows"))
		if (!is_ordinary(flow))
			add_flow(row_for(troubles, &index, flow), flow);
	for_each_row(stalled, snapshot_table(snapshot, "stalled"))
		if (!is_over(snapshot))
			add_stalled(troubles, &index, stalled);
	map_free(&index);
	for_each_row(row, troubles) {
		add_owner(evidence, row);
		if (is_over(snapshot))
			row_set(row, "LIVE", "-");
	}
	add_totals(snapshot, troubles);
	return troubles;
}
