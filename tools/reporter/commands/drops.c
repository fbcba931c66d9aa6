// SPDX-License-Identifier: GPL-2.0
/* netdropmon drops: the exact counts, by reason, place and location. */
#include <stdlib.h>
#include <unistd.h>

#include "commands/bypass.h"
#include "commands/frame.h"
#include "commands/rows.h"
#include "model/json.h"

#define GROUPS		"CLASS REASON NETNS IFINDEX DEV PROTO LOCATION MODULE"
#define LABELS		"CLASS REASON NETNS DEV PROTO LOCATION"
#define SUMS		"COUNT PACKETS BYTES AGE_MS"
/* On a terminal, more rows of strays than this would scroll the losses away. */
#define MAX_STRAY_ROWS	10

static void check_drops(struct options *options)
{
	if (options->by)
		check_groups(options, GROUPS);
	if (!options->format)
		return;
	if (strcasecmp(options->format, "perf"))
		bad_usage(options, "unknown format \"%s\"; there is: perf",
			  options->format);
	if (options->by || options->json)
		bad_usage(options, "--format perf cannot go with --by or -j");
	options->for_programs = true;
}

/* Prints what perf's net_dropmonitor does: each location, noise included. */
static void print_perf(const struct table *drops)
{
	struct table *sums = table_group(drops, "LOCATION", "COUNT");
	struct table *rows = table_new(&scratch, "", "NAME OFFSET COUNT");

	for_each_row(sum, sums) {
		const char *location = cell(sum, "LOCATION");
		const char *plus = strrchr(location, '+');
		struct row *row = table_add_copy(rows, sum);

		row_set(row, "NAME", !plus || plus == location ? location :
			strf("%.*s", (int)(plus - location), location));
		row_set_u64(row, "OFFSET", plus ? strtoull(plus, NULL, 16) : 0);
	}
	table_sort(rows, "NAME OFFSET");
	printf("%25s %25s %25s\n", "LOCATION", "OFFSET", "COUNT");
	for_each_row(row, rows)
		printf("%25s %25s %25s\n", cell(row, "NAME"),
		       cell(row, "OFFSET"), cell(row, "COUNT"));
}

static struct table *rows_to_show(const struct snapshot *snapshot, struct table *drops,
				  const struct options *options)
{
	if (!options->all)
		hide_noise(drops);
	return options->by ? group_rows(snapshot, drops, options->by, SUMS) : drops;
}

/* Without -v, lines that are too long lose the module's name and then the age. */
static const char *columns_to_show(const struct snapshot *snapshot,
				   struct table *rows,
				   const struct options *options)
{
	bool has_gso = table_sum(rows, "PACKETS") > table_sum(rows, "COUNT");
	const char *counts = has_gso ? "COUNT PACKETS" : "COUNT", *columns;

	if (options->by)
		return strf(SUMS " %s", options->by);
	if (options->verbose)
		return SUMS " " LABELS;
	columns = strf("%s AGE_MS " LABELS, counts);
	if (rows_fit(snapshot, rows, columns))
		return columns;
	for_each_row(row, rows)
		row_set(row, "MODULE", "-");
	return rows_fit(snapshot, rows, columns) ? columns :
						   strf("%s " LABELS, counts);
}

static void print_summary(const struct snapshot *snapshot,
			  struct table *classes, bool all)
{
	uint64_t noise = cell_u64(table_find(classes, "CLASS", "noise"), "COUNT");
	const char *text = "";
	uint64_t total;

	if (!all)
		hide_noise(classes);
	total = table_sum(classes, "COUNT");
	table_sort(classes, "-COUNT");
	for_each_row(row, classes)
		if (strlen(text) < TEXT_WIDTH)
			text = strf("%s%s %s %s", text, *text ? "," : ":",
				    format_count(cell_u64(row, "COUNT")),
				    cell(row, "CLASS"));
	text = strf("%s drop%s %s%s.", total ? format_count(total) : "No",
		    plural(total), scope_words(snapshot), text);
	print_wrapped(total ? "\n" : "", 0, text);
	if (noise && !all)
		printf("Hidden: %s of noise, where no packet was lost; --all shows it.\n",
		       format_count(noise));
}

/* Strays are the last of @rows. Returns how many of their rows it removed. */
static size_t hide_small_strays(struct table *rows)
{
	size_t nr_strays = 0;

	for_each_row(row, rows)
		nr_strays += cell_is(row, "CLASS", "stray");
	if (nr_strays <= MAX_STRAY_ROWS + 1 || nr_strays == rows->nr_rows ||
	    !cell_is(rows->rows[rows->nr_rows - 1], "CLASS", "stray"))
		return 0;
	rows->nr_rows -= nr_strays - MAX_STRAY_ROWS;
	return nr_strays - MAX_STRAY_ROWS;
}

static void print_drops(struct snapshot *snapshot, const struct options *options)
{
	struct table *drops = snapshot_table(snapshot, "drops"), *classes;
	const char *columns;
	size_t hidden = 0;

	if (options->format) {
		print_perf(drops);
		return;
	}
	classes = sum_classes(snapshot);
	drops = rows_to_show(snapshot, drops, options);
	/* Measuring is faster before the sort, with the rows in memory order. */
	columns = columns_to_show(snapshot, drops, options);
	table_sort(drops, "-COUNT");
	order_rows(drops, "CLASS", CLASSES);
	if (!options->all && isatty(STDOUT_FILENO))
		hidden = hide_small_strays(drops);
	print_rows(stdout, snapshot, drops, columns);
	if (hidden)
		printf("(%s smaller rows of strays; --all shows them)\n",
		       format_count(hidden));
	print_bypass(snapshot, options, drops->nr_rows);
	print_summary(snapshot, classes, options->all);
	print_ageing_note(snapshot, drops, "drop_rows");
}

static void json_drops(struct snapshot *snapshot, const struct options *options)
{
	struct table *drops = snapshot_table(snapshot, "drops");

	json_table("classes", snapshot,
		   table_group(drops, "CLASS", "COUNT PACKETS BYTES"));
	drops = rows_to_show(snapshot, drops, options);
	rank_rows(drops, "-COUNT");
	json_table("drops", snapshot, drops);
	json_bypass(snapshot, options);
}

const struct command drops_command = {
	.name = "drops",
	.summary = "how many packets were dropped, where and why (the default)",
	.usage = "[--all] [--by COLUMNS] [--format perf]",
	.help = "Exact counts of dropped packets. CLASS is loss (wanted traffic was lost),\n"
		"policy (configuration refused it), stray (nobody here wanted it) or noise\n"
		"(nothing was lost). Rows come in that order, and then by count. What XDP and\n"
		"devices dropped before the kernel had a packet follows in a table of its own.\n\n"
		"  -a, --all         show noise too, and every row of strays\n"
		"  --by COLUMNS      group by class, reason, netns, ifindex, dev, proto,\n"
		"                    location or module\n"
		"  --format perf     as perf's net_dropmonitor prints it\n\n"
		"Examples:\n"
		"  netdropmon drops --by netns,reason\n"
		"  netdropmon drops --dev eth0 -- sleep 10\n",
	.options = "all by format",
	.tables = "drops bypass",
	.losses = "drop_rows bypass_rows ethertypes devices symbols",
	.check = check_drops,
	.has_past = true,
	.print = print_drops,
	.print_json = json_drops,
};
