// SPDX-License-Identifier: GPL-2.0
/* netdropmon flows: the heaviest dropped flows. */
#include "commands/frame.h"
#include "commands/nat.h"
#include "commands/rows.h"
#include "model/address.h"
#include "model/flows.h"
#include "model/json.h"
#include "model/pods.h"
#include "output/grid.h"

#define GROUPS	"CLASS REASON NETNS DEV VLAN L4PROTO SRC SPORT DST DPORT ICMP " \
		NAT_ADDRESSES " " NAT_PORTS

static void check_flows(struct options *options)
{
	if (options->by)
		check_groups(options, GROUPS);
}

static struct table *flows_to_show(struct snapshot *snapshot,
				   const struct options *options)
{
	struct table *flows = flows_with_nat(snapshot);

	if (!options->all)
		hide_noise(flows);
	if (options->by)
		flows = group_rows(snapshot, flows, options->by, "ESTIMATE SAMPLES AGE_MS");
	rank_rows(flows, "-ESTIMATE");
	return flows;
}

static const char *flow_words(const struct snapshot *snapshot, const struct row *row)
{
	const char *parties = flow_parties(snapshot, row);
	const char *text = cell(row, "L4PROTO"), *nat = nat_words(row);

	if (!is_known(text) && !is_known(cell(row, "SRC")))
		text = "unknown";
	else
		text = strf("%s %s > %s", text,
			    address_and_port(cell(row, "SRC"), cell(row, "SPORT")),
			    address_and_port(cell(row, "DST"), cell(row, "DPORT")));
	if (is_known(cell(row, "ICMP")))
		text = strf("%s type %s", text, cell(row, "ICMP"));
	if (is_known(cell(row, "VLAN")))
		text = strf("%s vlan %s", text, cell(row, "VLAN"));
	if (nat)
		text = strf("%s (%s)", text, nat);
	return *parties ? strf("%s %s", text, parties) : text;
}

static void print_each_flow(const struct snapshot *snapshot,
			    const struct table *flows)
{
	bool sampled = table_sum(flows, "SAMPLES") < table_sum(flows, "ESTIMATE");
	struct grid *grid;

	grid = grid_new(strf("ESTIMATE> %s LAST> REASON NETNS DEV FLOW",
			     sampled ? "SAMPLES>" : ""));
	for_each_row(row, flows) {
		const char *class = cell(row, "CLASS");
		const char *reason = cell(row, "REASON");

		grid_add(grid, cell(row, "ESTIMATE"));
		if (sampled)
			grid_add(grid, cell(row, "SAMPLES"));
		grid_add(grid, readable_cell(snapshot, row, "AGE_MS"));
		grid_add_coloured(grid, class_colour(class),
				  is_known(reason) ? reason : strf("(%s)", class));
		grid_add(grid, readable_cell(snapshot, row, "NETNS"));
		grid_add(grid, readable_cell(snapshot, row, "DEV"));
		grid_add(grid, flow_words(snapshot, row));
	}
	grid_print(grid, stdout);
}

static void print_unkept(uint64_t count)
{
	if (count)
		printf("The history keeps only the heaviest flows, and has none for %s drop%s.\n",
		       format_count(count), plural(count));
}

static void print_flows(struct snapshot *snapshot, const struct options *options)
{
	uint64_t unknown = snapshot_u64(snapshot, "host", "without_flow");
	struct table *flows = flows_to_show(snapshot, options);

	if (!flows->nr_rows)
		printf("No dropped flows %s.\n", scope_words(snapshot));
	else if (options->by)
		print_rows(stdout, snapshot, flows,
			   strf("ESTIMATE SAMPLES AGE_MS %s", options->by));
	else
		print_each_flow(snapshot, flows);
	if (unknown)
		printf("The flow of %s other drop%s is not known, and may be this traffic.\n",
		       format_count(unknown), plural(unknown));
	else if (is_period(snapshot) && !filter_has_traffic(&snapshot->filter))
		print_unkept(drops_without_flow(snapshot));
	print_match_note(stdout, snapshot);
}

static void json_flows(struct snapshot *snapshot, const struct options *options)
{
	struct table *flows = flows_to_show(snapshot, options);

	json_array("flows");
	for_each_row(row, flows) {
		json_object(NULL);
		json_cells(snapshot, row, NAT_PORTS, "CT CT_DIR " NAT_ADDRESSES);
		json_end();
	}
	json_end();
	json_number("without_flow", snapshot_value(snapshot, "host", "without_flow"));
}

const struct command flows_command = {
	.name = "flows",
	.summary = "whose packets were dropped: addresses and ports",
	.usage = "[--all] [--by COLUMNS]",
	.help = "The heaviest dropped flows. In a flood only some drops are looked at:\n"
		"SAMPLES is how many, and ESTIMATE is the total that they stand for.\n"
		"A flow shows the addresses that it had when it was dropped, and then those\n"
		"that it had before NAT or would have had after it.\n\n"
		"  -a, --all         show noise too\n"
		"  --by COLUMNS      group by class, reason, netns, dev, vlan, l4proto, src,\n"
		"                    sport, dst, dport or icmp; or by the connection before\n"
		"                    and after NAT: orig_src, orig_sport, orig_dst,\n"
		"                    orig_dport, nat_src, nat_sport, nat_dst or nat_dport\n\n"
		"Examples:\n"
		"  netdropmon flows --netns web\n"
		"  netdropmon flows --addr 10.96.0.0/12 --port 443\n"
		"  netdropmon flows --by src,dport\n",
	.options = "all by",
	.tables = "flows services",
	.losses = "flows",
	.has_flows = true,
	.check = check_flows,
	.has_past = true,
	.print = print_flows,
	.print_json = json_flows,
};
