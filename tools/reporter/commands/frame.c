// SPDX-License-Identifier: GPL-2.0
#include "commands/frame.h"
#include "commands/period.h"
#include "model/json.h"
#include "output/grid.h"

static const struct cause {
	const char *name, *effect, *cure;
} known_causes[] = {
	{ "drop_rows", "drops counted in * rows", "load with more entries" },
	{ "bypass_rows", "XDP's and devices' drops counted in * rows" },
	{ "ethertypes", "drops counted under PROTO *" },
	{ "devices", "devices left unnamed" },
	{ "symbols", "locations left unnamed" },
	{ "flows", "flow samples not kept", "narrow with match" },
	{ "stacks", "stack samples not kept", "narrow with match" },
	{ "latency_rows", "waits counted in * rows", "load with more latency_entries" },
	{ "napi_rows", "polls counted in * rows" },
	{ "memory_rows", "buffers counted in * rows" },
	{ "tcp_rows", "TCP events counted in * rows" },
	{ "tcp_flows", "TCP samples not kept" },
	{ "tracker_full", "no room to follow a packet", "raise sample" },
	{ "tracker_expired", "waited over 3 minutes" },
	{ "tracker_unmatched", "a transmit's end was not seen" },
	{ "segmented", "software GSO hid the wait" },
	{ "deferred_free", "freed late", "sysctl net.core.skb_defer_max=0" },
	{ "nmi", "events in NMI context" },
	{ "iomem_ranges", "ranges past the limit" },
};

/* Returns a row for each lost_ key of status that is in @causes, or all if NULL. */
static struct table *losses_of(const struct snapshot *snapshot,
			       const char *causes, bool even_if_none)
{
	struct table *losses = table_new(&scratch, "lost",
					 "CAUSE LOST TOTAL EFFECT CURE");
	struct table *status = snapshot_table(snapshot, "status");
	struct map index = {};

	table_index(status, "KEY", &index);
	for_each_row(pair, status) {
		const char *name = cell(pair, "KEY");
		struct row *row;

		if (!starts_with(name, "lost_"))
			continue;
		name += strlen("lost_");
		if ((causes && !has_word(causes, name)) ||
		    (!even_if_none && !cell_u64(pair, "VALUE")))
			continue;
		row = table_add(losses);
		row_set(row, "CAUSE", name);
		row_set(row, "LOST", cell(pair, "VALUE"));
		row_set(row, "TOTAL",
			cell(map_get(&index, strf("total_%s", name)), "VALUE"));
		for (size_t i = 0; i < ARRAY_SIZE(known_causes); i++) {
			if (!streq(known_causes[i].name, name))
				continue;
			row_set(row, "EFFECT", known_causes[i].effect);
			row_set(row, "CURE", known_causes[i].cure ?: "-");
		}
	}
	map_free(&index);
	return losses;
}

static const char *loss_rate(const struct row *row)
{
	double rate = percent(cell_u64(row, "LOST"), cell_u64(row, "TOTAL"));

	if (!is_known(cell(row, "TOTAL")))
		return "-";
	return rate > 0 && rate < 0.01 ? "<0.01%" : strf("%.2f%%", rate);
}

void print_losses(FILE *out, const struct snapshot *snapshot,
		  const char *causes, bool even_if_none)
{
	struct table *losses = losses_of(snapshot, causes, even_if_none);
	struct grid *grid;

	if (!losses->nr_rows)
		return;
	fputs("\nLost entries (detail that the module could not record; drop counts stay exact):\n",
	      out);
	grid = grid_new("CAUSE LOST> TOTAL> RATE> MEANING");
	for_each_row(row, losses) {
		bool curable = cell_u64(row, "LOST") &&
			       is_known(cell(row, "CURE"));

		grid_add(grid, cell(row, "CAUSE"));
		grid_add(grid, cell(row, "LOST"));
		grid_add(grid, cell(row, "TOTAL"));
		grid_add(grid, loss_rate(row));
		grid_add(grid, !curable ? cell(row, "EFFECT") :
			 strf("%s; %s", cell(row, "EFFECT"), cell(row, "CURE")));
	}
	grid_print(grid, out);
}

void print_match_note(FILE *out, const struct snapshot *snapshot)
{
	const char *match = snapshot_value(snapshot, "parameters", "match");

	if (is_known(match))
		fprintf(out, "The parameter match limits this to: %s\n", match);
}

void print_latency_note(const struct snapshot *snapshot)
{
	if (has_word("0 N", snapshot_value(snapshot, "parameters", "latency")))
		puts("Timing is off; turn it on with: echo 1 >" PARAMETERS "latency");
}

void print_ageing_note(const struct snapshot *snapshot, const struct table *rows,
		       const char *cause)
{
	if (is_period(snapshot) && table_find(rows, "DEV", "*"))
		puts("The history folded small rows into * rows, so the others may be short.");
	if (snapshot_u64(snapshot, "status", strf("aged_%s", cause)) &&
	    table_find(rows, "DEV", "*"))
		puts("The * rows include devices that were deleted long ago.");
}

static void print_footer(FILE *out, const struct snapshot *snapshot,
			 const struct options *options)
{
	uint64_t left_out = snapshot_u64(snapshot, "host", "left_out");
	const char *causes = options->command->losses;

	fflush(stdout);
	if (left_out)
		fprintf(out, "The filter left out %s drop%s with no known device or namespace.\n",
			format_count(left_out), plural(left_out));
	if (causes || options->verbose)
		print_losses(out, snapshot, options->verbose ? NULL : causes,
			     options->verbose);
}

static void json_losses(const struct snapshot *snapshot,
			const struct options *options)
{
	bool all = options->verbose || options->command == &status_command;
	struct table *losses;

	losses = losses_of(snapshot, all ? NULL : options->command->losses ?: "",
			   all);
	json_array("lost");
	for_each_row(row, losses) {
		json_object(NULL);
		json_cells(snapshot, row, "LOST TOTAL", "CAUSE CURE");
		json_double("percent", percent(cell_u64(row, "LOST"),
					       cell_u64(row, "TOTAL")));
		json_end();
	}
	json_end();
}

static void print_document(struct snapshot *snapshot,
			   const struct options *options)
{
	json_object(NULL);
	json_string("report", options->command->name);
	json_text("host", snapshot_value(snapshot, "host", "name"));
	json_text("kernel", snapshot_value(snapshot, "host", "kernel"));
	json_text("epoch", snapshot_value(snapshot, "status", "epoch"));
	json_u64("time_ms",
		 snapshot_u64(snapshot, "host", "realtime_ns") / 1000000);
	json_u64("span_ns", snapshot_span_ns(snapshot));
	json_bool("difference", snapshot->is_difference);
	json_period(snapshot);
	json_u64("left_out", snapshot_u64(snapshot, "host", "left_out"));
	options->command->print_json(snapshot, options);
	json_losses(snapshot, options);
	json_end();
}

void print_report(struct snapshot *snapshot, const struct options *options)
{
	if (options->command->select)
		options->command->select(snapshot, options);
	if (options->json) {
		print_document(snapshot, options);
		return;
	}
	print_period(options->for_programs ? stderr : stdout, snapshot);
	options->command->print(snapshot, options);
	print_footer(options->for_programs ? stderr : stdout, snapshot, options);
}

void run_report(const struct options *options)
{
	struct snapshot *snapshot = acquire(options, options->command->tables);

	print_report(snapshot, options);
	snapshot_free(snapshot);
}
