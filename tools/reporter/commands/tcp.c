// SPDX-License-Identifier: GPL-2.0
/* netdropmon tcp: retransmits and resets, by namespace and by peer. */
#include <sys/param.h>

#include "commands/frame.h"
#include "commands/rows.h"
#include "commands/tcp.h"
#include "model/address.h"
#include "model/json.h"
#include "model/pods.h"

#define GROUPS		"EVENT REASON NETNS SRC SPORT DST DPORT STATE"
#define MAX_PEERS	20

/* A column for each of TCP_EVENTS, in that order, and what people see above it. */
#define SUMS		"RETRANSMITTED SYNACKS RESETS_SENT RESETS_RECEIVED"
#define SUM_HEADINGS	"RESENT> SYN-ACK> RST-OUT> RST-IN>"
#define KERNELS		"KERNEL_SENT KERNEL_RETRANSMITTED KERNEL_FAILED KERNEL_RESETS_SENT"
#define PLACE		"NETNS DEVID GONE"

static void check_tcp(struct options *options)
{
	if (options->dev)
		bad_usage(options, "TCP's events name no device; use --netns, --addr or --port");
	if (options->by)
		check_groups(options, GROUPS);
}

static void select_tcp(struct snapshot *snapshot, const struct options *options)
{
	if (!snapshot_has(snapshot, "tcp"))
		die(EXIT_TROUBLE, "%s has no TCP events; they need a newer module",
		    options->input ? "that file" : "the module that is loaded");
}

static struct row *sum_for(struct table *sums, struct map *index, const struct row *like,
			   const char *keys)
{
	void **slot = map_slot(index, row_key(like, keys));
	const char *columns = SUMS, *column;

	if (*slot)
		return *slot;
	*slot = table_add_copy(sums, like);
	while ((column = next_word(&columns)))
		row_set(*slot, column, "0");
	return *slot;
}

/* Adds a row of "tcp" or "tcp_flows" to the column of its event. */
static void add_event(struct row *sum, const struct row *row)
{
	const char *events = TCP_EVENTS, *columns = SUMS, *event, *column;

	while ((event = next_word(&events)) && (column = next_word(&columns)))
		if (cell_is(row, "EVENT", event))
			row_set_u64(sum, column,
				    add_u64(cell_u64(sum, column), cell_u64(row, "SEGMENTS")));
	if (cell_u64(row, "AGE_MS") < cell_u64(sum, "AGE_MS"))
		row_set(sum, "AGE_MS", cell(row, "AGE_MS"));
}

static bool misses_resets(const struct snapshot *snapshot)
{
	return streq(snapshot_value(snapshot, "status", "tcp_reset_reasons"), "no");
}

/* The kernel's counters have no history. */
static bool has_kernels(const struct snapshot *snapshot)
{
	return snapshot_has(snapshot, "netns") && !is_period(snapshot);
}

/* A namespace gets a row too if the kernel counted what the module cannot see. */
static void add_kernels(const struct snapshot *snapshot, struct table *sums, struct map *index)
{
	for_each_row(mib, snapshot_table(snapshot, "netns")) {
		struct row *sum = map_get(index, row_key(mib, PLACE));
		bool unseen = cell_u64(mib, "TcpExtTCPRetransFail") ||
			      (misses_resets(snapshot) && cell_u64(mib, "TcpOutRsts"));

		if (!sum && unseen && filter_matches_place(&snapshot->filter, mib))
			sum = sum_for(sums, index, mib, PLACE);
		if (!sum)
			continue;
		row_set(sum, "KERNEL_SENT", cell(mib, "TcpOutSegs"));
		row_set(sum, "KERNEL_RETRANSMITTED", cell(mib, "TcpRetransSegs"));
		row_set(sum, "KERNEL_FAILED", cell(mib, "TcpExtTCPRetransFail"));
		row_set(sum, "KERNEL_RESETS_SENT", cell(mib, "TcpOutRsts"));
	}
}

static void rank_sums(struct table *sums)
{
	table_sort(sums, "-RETRANSMITTED -SYNACKS -RESETS_RECEIVED -RESETS_SENT");
}

/* The exact counts know no addresses, so a filter of traffic leaves none. */
static struct table *by_namespace(const struct snapshot *snapshot)
{
	struct table *sums = table_new(&scratch, "tcp", PLACE " AGE_MS " SUMS " " KERNELS);
	struct map index = {};

	if (filter_has_traffic(&snapshot->filter))
		return sums;
	for_each_row(row, snapshot_table(snapshot, "tcp"))
		add_event(sum_for(sums, &index, row, PLACE), row);
	if (has_kernels(snapshot))
		add_kernels(snapshot, sums, &index);
	map_free(&index);
	rank_sums(sums);
	return sums;
}

/* A client's port says nothing. Unless the event tells, it is the higher one. */
static void forget_client_port(struct row *flow)
{
	bool is_client = cell_u64(flow, "SPORT") > cell_u64(flow, "DPORT");

	if (has_word("syn_sent syn_recv listen", cell(flow, "STATE")))
		is_client = cell_is(flow, "STATE", "syn_sent");
	row_set(flow, is_client ? "SPORT" : "DPORT", "-");
}

static void add_socket(struct row *sum, const struct row *flow)
{
	const char *reasons = cell(sum, "REASONS"), *reason = cell(flow, "REASON");

	if (cell_u64(flow, "RETRIES") > cell_u64(sum, "RETRIES"))
		row_set(sum, "RETRIES", cell(flow, "RETRIES"));
	if (cell_u64(flow, "RTT_US") > cell_u64(sum, "RTT_US"))
		row_set(sum, "RTT_US", cell(flow, "RTT_US"));
	if (cell_is(flow, "EVENT", "reset_sent") && is_known(reason) &&
	    !has_word(reasons, reason) && strlen(reasons) < TEXT_WIDTH)
		row_set(sum, "REASONS",
			is_known(reasons) ? strf("%s,%s", reasons, reason) : reason);
}

static struct table *by_peer(const struct snapshot *snapshot)
{
	const char *keys = PLACE " SPORT DST DPORT";
	struct table *sums, *ends = table_new(&scratch, "", strf("%s STATE AGE_MS", keys));
	struct map index = {};

	sums = table_new(&scratch, "tcp_flows",
			 strf("%s AGE_MS " SUMS " RETRIES RTT_US REASONS", keys));
	for_each_row(flow, snapshot_table(snapshot, "tcp_flows")) {
		struct row *sum, *end = table_add_copy(ends, flow);

		forget_client_port(end);
		sum = sum_for(sums, &index, end, keys);
		add_event(sum, flow);
		add_socket(sum, flow);
	}
	map_free(&index);
	rank_sums(sums);
	return sums;
}

static struct table *by_choice(struct snapshot *snapshot, const char *keys)
{
	struct table *groups = group_rows(snapshot, snapshot_table(snapshot, "tcp_flows"), keys,
					  "ESTIMATE SAMPLES SEGMENTS AGE_MS");

	table_sort(groups, "-SEGMENTS");
	return groups;
}

static void add_cells(struct grid *grid, const struct snapshot *snapshot, const struct row *row,
		      const char *columns)
{
	const char *column;

	while ((column = next_word(&columns)))
		add_readable_cell(grid, snapshot, row, column);
}

static void print_namespaces(const struct snapshot *snapshot, const struct table *sums)
{
	bool beside = has_kernels(snapshot);
	struct grid *grid;

	if (!sums->nr_rows)
		return;
	grid = grid_new(strf(SUM_HEADINGS " LAST> NETNS %s",
			     beside ? "OutSegs> RetransSegs> RetransFail> OutRsts>" : ""));
	for_each_row(row, sums) {
		add_cells(grid, snapshot, row, SUMS " AGE_MS NETNS");
		add_cells(grid, snapshot, row, beside ? KERNELS : "");
	}
	printf("Segments by namespace %s:\n", scope_words(snapshot));
	grid_print(grid, stdout);
	if (beside)
		printf("The last four are the namespace's own counters, %s.\n",
		       snapshot->is_difference ? "in the same time" : "since its creation");
	if (table_sum(sums, "KERNEL_FAILED"))
		puts("RESENT leaves out what this host refused at once, which RetransFail counts.");
	if (misses_resets(snapshot))
		puts("RST-OUT lacks the resets of closed ports: this kernel reports none.");
}

static const char *peer_words(const struct snapshot *snapshot, const struct row *row)
{
	const char *peer = address_and_port(cell(row, "DST"), cell(row, "DPORT"));
	struct parties parties = parties_of(snapshot, row);

	if (is_known(parties.service))
		peer = strf("service %s at %s", parties.service, peer);
	else if (is_known(parties.dst))
		peer = strf("%s at %s", parties.dst, peer);
	if (is_known(cell(row, "DPORT")))
		return strf("to %s", peer);
	return strf("from %s to port %s", peer, cell(row, "SPORT"));
}

static void print_peers(const struct snapshot *snapshot, const struct table *sums, bool all)
{
	size_t shown = all ? sums->nr_rows : MIN(sums->nr_rows, MAX_PEERS);
	struct table *flows = snapshot_table(snapshot, "tcp_flows");
	struct grid *grid = grid_new(SUM_HEADINGS " RETRIES> RTT> LAST> NETNS CONNECTIONS");

	for (size_t i = 0; i < shown; i++) {
		const struct row *row = sums->rows[i];
		const char *reasons = cell(row, "REASONS");
		uint64_t rtt_us = MIN(cell_u64(row, "RTT_US"), UINT32_MAX);

		add_cells(grid, snapshot, row, SUMS " RETRIES");
		grid_add(grid, rtt_us ? format_ns(rtt_us * 1000) : "-");
		add_cells(grid, snapshot, row, "AGE_MS NETNS");
		grid_add(grid, !is_known(reasons) ? peer_words(snapshot, row) :
			 strf("%s (%s)", peer_words(snapshot, row), reasons));
	}
	printf("Segments by peer%s %s:\n",
	       table_sum(flows, "SAMPLES") < table_sum(flows, "ESTIMATE") ? ", estimated," : "",
	       scope_words(snapshot));
	grid_print(grid, stdout);
	if (shown < sums->nr_rows)
		printf("--all adds %zu more.\n", sums->nr_rows - shown);
}

static void print_sums(const struct snapshot *snapshot, bool all)
{
	struct table *namespaces = by_namespace(snapshot), *peers = by_peer(snapshot);

	if (!namespaces->nr_rows && !peers->nr_rows)
		printf("No TCP retransmits or resets %s.\n", scope_words(snapshot));
	print_namespaces(snapshot, namespaces);
	if (namespaces->nr_rows && peers->nr_rows)
		putchar('\n');
	if (peers->nr_rows)
		print_peers(snapshot, peers, all);
}

static void print_tcp(struct snapshot *snapshot, const struct options *options)
{
	if (options->by && snapshot_table(snapshot, "tcp_flows")->nr_rows)
		print_rows(stdout, snapshot, by_choice(snapshot, options->by),
			   strf("ESTIMATE SAMPLES SEGMENTS AGE_MS %s", options->by));
	else
		print_sums(snapshot, options->all);
	if (streq(snapshot_value(snapshot, "parameters", "tcp"), "0"))
		puts("Counting is off; turn it on with: echo 1 >" PARAMETERS "tcp");
}

static void json_sums(const char *key, const struct snapshot *snapshot, const struct table *sums)
{
	json_array(key);
	for_each_row(row, sums) {
		json_object(NULL);
		json_cells(snapshot, row, SUMS " " KERNELS, "REASONS");
		json_end();
	}
	json_end();
}

static void json_tcp(struct snapshot *snapshot, const struct options *options)
{
	json_sums("namespaces", snapshot, by_namespace(snapshot));
	json_sums("peers", snapshot, by_peer(snapshot));
	json_table("flows", snapshot, options->by ? by_choice(snapshot, options->by) :
						    snapshot_table(snapshot, "tcp_flows"));
}

const struct command tcp_command = {
	.name = "tcp",
	.summary = "retransmits and resets, by namespace and by peer",
	.usage = "[--all] [--by COLUMNS]",
	.help = "The segments that TCP sent again (RESENT, SYN-ACK), and the resets that it sent\n"
		"and received. By namespace they are exact, and by peer they come from samples.\n"
		"RETRIES is the most timeouts in a row, and RTT the longest round-trip time.\n\n"
		"  -a, --all         every peer, not only the first 20\n"
		"  --by COLUMNS      group the connections by event, reason, netns, src, sport,\n"
		"                    dst, dport or state. src is the local end.\n\n"
		"Examples:\n"
		"  netdropmon tcp -- sleep 10\n"
		"  netdropmon tcp --netns web --port 5432\n"
		"  netdropmon tcp --by event,reason\n",
	.options = "all by",
	.tables = "tcp tcp_flows netns services",
	.losses = "tcp_rows tcp_flows",
	.has_flows = true,
	.has_past = true,
	.check = check_tcp,
	.select = select_tcp,
	.print = print_tcp,
	.print_json = json_tcp,
};
