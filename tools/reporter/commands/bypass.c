// SPDX-License-Identifier: GPL-2.0
#include "commands/bypass.h"
#include "commands/exporter.h"
#include "commands/rows.h"
#include "model/json.h"
#include "output/text.h"

#define XDP_REASONS	"XDP_ABORTED XDP_INVALID_ACTION XDP_TX_FAILED XDP_REDIRECT_FAILED " \
			"XDP_XMIT_FAILED XDP_CPUMAP_FULL XDP_CPUMAP_NOMEM"
#define KINDS		"CLASS SOURCE REASON"

struct table *sum_classes(const struct snapshot *snapshot)
{
	struct table *sums = table_group(snapshot_table(snapshot, "drops"), "CLASS", "COUNT");

	for_each_row(row, snapshot_table(snapshot, "bypass"))
		if (!cell_is(row, "CLASS", "noise"))
			table_add_copy(sums, row);
	return table_group(sums, "CLASS", "COUNT");
}

static struct table *rows_to_show(struct snapshot *snapshot, const struct options *options)
{
	struct table *rows = snapshot_table(snapshot, "bypass");

	if (!options->all)
		hide_noise(rows);
	table_sort(rows, "-COUNT");
	order_rows(rows, "CLASS", CLASSES);
	return rows;
}

/* Returns " COLUMN" if some row has a value there, and otherwise "". */
static const char *if_used(const struct table *rows, const char *column)
{
	for_each_row(row, rows)
		if (is_known(cell(row, column)))
			return strf(" %s", column);
	return "";
}

/* These are drop rows of XDP's functions, which alone would pass for a verdict. */
static uint64_t count_xdp_twins(const struct table *rows)
{
	uint64_t count = 0;

	for_each_row(row, rows)
		if (cell_is(row, "CLASS", "noise") && cell_is(row, "SOURCE", "xdp"))
			count = add_u64(count, cell_u64(row, "COUNT"));
	return count;
}

void print_bypass(struct snapshot *snapshot, const struct options *options,
		  bool follows_table)
{
	uint64_t twins = count_xdp_twins(snapshot_table(snapshot, "bypass"));
	struct table *rows = rows_to_show(snapshot, options);
	const char *gap = follows_table ? "\n" : "";

	if (twins && follows_table && !options->all)
		printf("Of those, XDP aborted or failed to pass on %s; --all names the program.\n",
		       format_count(twins));
	if (!snapshot_has(snapshot, "bypass") && options->verbose)
		printf("%sThis module or file has no counts of what XDP and devices drop.\n", gap);
	if (!rows->nr_rows)
		return;
	printf("%sReported by XDP or by the device:\n", gap);
	print_rows(stdout, snapshot, rows,
		   strf("COUNT AGE_MS CLASS REASON NETNS DEV%s%s", if_used(rows, "PROG_NAME"),
			if_used(rows, "ERROR")));
}

void json_bypass(struct snapshot *snapshot, const struct options *options)
{
	if (snapshot_has(snapshot, "bypass"))
		json_table("bypass", snapshot, rows_to_show(snapshot, options));
	else
		json_string("bypass", NULL);
}

#define KIND_LABELS(row) \
	"class", cell(row, "CLASS"), "source", cell(row, "SOURCE"), "reason", cell(row, "REASON")

/* rate() misses a series' first value, so XDP's losses exist from the start. */
static struct table *sum_kinds(const struct table *bypass)
{
	struct table *sums = table_group(bypass, KINDS, "COUNT");
	const char *reasons = XDP_REASONS, *reason;

	while ((reason = next_word(&reasons))) {
		struct row *none = table_add(sums);

		row_set(none, "CLASS", "loss");
		row_set(none, "SOURCE", "xdp");
		row_set(none, "REASON", reason);
		row_set(none, "COUNT", "0");
	}
	sums = table_group(sums, KINDS, "COUNT");
	table_sort(sums, KINDS);
	return sums;
}

void export_bypass(struct exporter *to)
{
	struct table *series;

	if (!snapshot_has(to->snapshot, "bypass"))
		return;
	series = sum_kinds(table_of(to, "bypass"));
	family(to, "bypass_drops_total", "counter",
	       "Drops that XDP or a device reported. Only noise can also be in netdropmon_drops_total.");
	for_each_row(row, series)
		sample(to, "", LABELS(KIND_LABELS(row)), whole(cell_u64(row, "COUNT")));

	series = device_series(to, "bypass", KINDS " PROG_NAME", "COUNT AGE_MS", "AGE_MS -COUNT");
	family(to, "device_bypass_drops_total", "counter",
	       "The same without noise, on the live devices that dropped last.");
	for_each_row(row, series)
		sample(to, "", LABELS(DEVICE_LABELS(to, row), KIND_LABELS(row),
				      "program", cell(row, "PROG_NAME")),
		       whole(cell_u64(row, "COUNT")));
}
