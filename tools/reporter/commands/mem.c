// SPDX-License-Identifier: GPL-2.0
/* The iomem tree, in the layout of perf's mem-phys-addr, and the NUMA table. */
#include <sys/param.h>

#include "commands/frame.h"
#include "commands/rows.h"
#include "model/json.h"

/* Deeper ranges are drawn at this depth. /proc/iomem itself stops at 8. */
#define MAX_DEPTH		32
/* With fewer samples than this, a device is not called mostly remote. */
#define MIN_REMOTE_SAMPLES	10

/*
 * Returns the ranges in tree order, with siblings by count: each row's ORDER is
 * its parent's with its own rank added. TOTAL is that of its event. In a period
 * with hotplug a range can bring old counts along, so each is held to the count
 * of the range around it.
 */
static struct table *sorted_tree(const struct table *iomem)
{
	struct table *tree, *sums;
	const char *path[MAX_DEPTH + 1];
	struct map totals = {};
	uint64_t counts[MAX_DEPTH + 1], open = 0;

	tree = table_new(&scratch, "iomem",
			 "EVENT ESTIMATE SAMPLES BYTES DEPTH START END ORDER TOTAL NAME");
	for_each_row(range, iomem) {
		uint64_t depth = cell_u64(range, "DEPTH");
		struct row *row = table_add_copy(tree, range);

		depth = depth < open ? depth : open;
		counts[depth] = MIN(cell_u64(range, "ESTIMATE"),
				    depth ? counts[depth - 1] : UINT64_MAX);
		path[depth] = strf("%s/%016" PRIx64 "%08zx",
				   depth ? path[depth - 1] : "",
				   ~counts[depth], tree->nr_rows);
		open = depth < MAX_DEPTH ? depth + 1 : depth;
		row_set_u64(row, "DEPTH", depth);
		row_set_u64(row, "ESTIMATE", counts[depth]);
		row_set(row, "ORDER", path[depth]);
		row_set(row, "TOTAL", depth ? "0" : cell(row, "ESTIMATE"));
	}
	sums = table_group(tree, "EVENT", "TOTAL");
	table_index(sums, "EVENT", &totals);
	for_each_row(row, tree)
		row_set(row, "TOTAL",
			cell(map_get(&totals, cell(row, "EVENT")), "TOTAL"));
	map_free(&totals);
	table_sort(tree, "EVENT ORDER");
	return tree;
}

static double percent_of(const struct row *row)
{
	return percent(cell_u64(row, "ESTIMATE"), cell_u64(row, "TOTAL"));
}

static void print_tree(const struct table *tree)
{
	static const char dashes[] = "----------------------------------------";
	const char *event = "";

	for_each_row(row, tree) {
		const char *label = cell(row, "NAME");

		if (!cell_is(row, "EVENT", event)) {
			printf("%sEvent: %s\n", *event ? "\n" : "",
			       cell(row, "EVENT"));
			printf("%-40s %10s %10s\n%s %.10s %.10s\n", "Memory type",
			       "count", "percentage", dashes, dashes, dashes);
			event = cell(row, "EVENT");
		}
		if (is_known(cell(row, "START")))
			label = strf("%s-%s : %s", cell(row, "START"),
				     cell(row, "END"), label);
		label = strf("%*s%s", 2 * (int)cell_u64(row, "DEPTH"), "", label);
		printf("%-40s %10s %10.1f\n", label, cell(row, "ESTIMATE"),
		       percent_of(row));
	}
}

static bool is_mostly_remote(const struct row *row, const void *unused)
{
	return is_known(cell(row, "DEV")) &&
	       cell_u64(row, "SAMPLES") >= MIN_REMOTE_SAMPLES &&
	       cell_u64(row, "REMOTE") > cell_u64(row, "ESTIMATE") / 2;
}

static struct table *mostly_remote(const struct table *numa)
{
	struct table *sums = table_group(numa, "EVENT NETNS DEV DEVID GONE",
					 "ESTIMATE SAMPLES REMOTE");

	table_keep(sums, is_mostly_remote, NULL);
	table_sort(sums, "-REMOTE");
	return sums;
}

static const char *remote_sentence(const struct snapshot *snapshot,
				   const struct row *row)
{
	return strf("Most %s buffers%s (%.0f%%) are handled by a CPU of another node. Look at %s.",
		    cell(row, "EVENT"), place_words(snapshot, row),
		    percent(cell_u64(row, "REMOTE"), cell_u64(row, "ESTIMATE")),
		    cell_is(row, "EVENT", "tx") ?
		    "where the senders run or, on a router, at interrupt affinity and RPS" :
		    "its interrupt affinity (/proc/irq/*/smp_affinity_list) and RPS (rps_cpus of its queues)");
}

static void print_numa(const struct snapshot *snapshot, struct table *numa)
{
	struct table *remote = mostly_remote(numa);
	struct map said = {};

	table_sort(numa, "EVENT -ESTIMATE");
	print_rows(stdout, snapshot, numa,
		   "EVENT NETNS DEV NODE ZONE ESTIMATE SAMPLES REMOTE");
	print_ageing_note(snapshot, numa, "memory_rows");
	for_each_row(row, remote) {
		void **slot = map_slot(&said, row_key(row, "NETNS DEV DEVID"));

		if (!*slot)
			print_wrapped("\n", 0, remote_sentence(snapshot, row));
		*slot = row;
	}
	map_free(&said);
}

static void print_mem(struct snapshot *snapshot, const struct options *options)
{
	const char *state = snapshot_value(snapshot, "status", "iomem");
	struct table *iomem = snapshot_table(snapshot, "iomem");
	struct table *numa = snapshot_table(snapshot, "numa");

	print_tree(sorted_tree(iomem));
	if (iomem->nr_rows && is_known(snapshot_value(snapshot, "host", "filter")))
		puts("\nThe ranges are not counted by device, so they cover the whole host.");
	if (iomem->nr_rows)
		putchar('\n');
	if (!numa->nr_rows)
		printf("No buffers were placed on a node %s.\n",
		       scope_words(snapshot));
	print_numa(snapshot, numa);
	if (is_known(state) && !streq(state, "ok"))
		print_wrapped("\nThe module's copy of /proc/iomem: ", 0, state);
}

static void json_mem(struct snapshot *snapshot, const struct options *options)
{
	struct table *tree = sorted_tree(snapshot_table(snapshot, "iomem"));
	struct table *numa = snapshot_table(snapshot, "numa");

	json_array("iomem");
	for_each_row(row, tree) {
		json_object(NULL);
		json_cells(snapshot, row, NULL, NULL);
		json_double("percent", percent_of(row));
		json_end();
	}
	json_end();
	json_table("numa", snapshot, numa);
	json_table("mostly_remote", snapshot, mostly_remote(numa));
}

const struct command mem_command = {
	.name = "mem",
	.summary = "which physical memory and NUMA node holds the packets",
	.help = "For dropped, received and sent packets: the ranges of /proc/iomem that held\n"
		"their buffers, as perf's mem-phys-addr draws them. Then each device's\n"
		"buffers by NUMA node; REMOTE counts those that a CPU of another node\n"
		"handled.\n\n"
		"Examples:\n"
		"  netdropmon mem\n"
		"  netdropmon mem --dev eth0 -- sleep 10\n",
	.tables = "iomem numa",
	.losses = "memory_rows iomem_ranges",
	.print = print_mem,
	.print_json = json_mem,
};
