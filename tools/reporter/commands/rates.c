// SPDX-License-Identifier: GPL-2.0
#include "commands/bypass.h"
#include "commands/rates.h"
#include "commands/rows.h"
#include "commands/tcp.h"
#include "model/json.h"
#include "output/grid.h"

#define DROP_TEXT	"CLASS REASON NETNS DEV PROTO LOCATION"
#define WAIT_TEXT	"STAGE NETNS DEV"
#define WAIT_TIMES	"P50_NS P90_NS P99_NS MAX_NS"
/* A frame has two lines of sums, and a blank line and a header for each table. */
#define FIXED_LINES	6

static const struct order {
	const char *name, *drops, *waits;
} orders[] = {
	{ "rate", "-COUNT -TOTAL", "-P99_NS" },
	{ "total", "-TOTAL", "-ESTIMATE" },
	{ "reason", "REASON -COUNT", "STAGE -P99_NS" },
	{ "device", "NETNS DEV -COUNT", "NETNS DEV STAGE" },
};

static const struct order *order_of(unsigned int sort)
{
	return &orders[sort % ARRAY_SIZE(orders)];
}

const char *rates_sort_name(unsigned int sort)
{
	return order_of(sort)->name;
}

static double per_second(const struct rates_view *view, uint64_t count)
{
	uint64_t span = snapshot_span_ns(view->change);

	return span ? 1e9 * count / span : 0;
}

static const char *rate_text(const struct rates_view *view, uint64_t count)
{
	double rate = per_second(view, count);

	if (rate > 0 && rate < 0.05)
		return "<0.1";
	return strf("%.*f", rate > 0 && rate < 9.95, rate);
}

static bool is_searched_for(const struct row *row, const void *context)
{
	const struct rates_view *view = context;
	const struct table *table = row->table;

	if (!view->search || !*view->search)
		return true;
	for (size_t i = 0; i < table->nr_columns; i++)
		if (has_word("STAGE " DROP_TEXT, table->columns[i]) &&
		    strcasestr(readable_cell(view->totals, row, table->columns[i]),
			       view->search))
			return true;
	return false;
}

/* COUNT covers the interval. A row that was quiet in it stays, for its TOTAL. */
static struct table *drop_rows(const struct rates_view *view)
{
	struct table *recent = snapshot_table(view->change, "drops");
	struct table *totals = snapshot_table(view->totals, "drops");
	struct table *rows;
	struct map by_id = {};

	rows = table_new(&scratch, "drops",
			 "ID COUNT TOTAL DEVID GONE MODULE " DROP_TEXT);
	for_each_row(total, totals) {
		struct row *row = table_add_copy(rows, total);

		row_set(row, "TOTAL", cell(total, "COUNT"));
		row_set(row, "COUNT", "0");
		*map_slot(&by_id, cell(row, "ID")) = row;
	}
	for_each_row(change, recent) {
		struct row *row = map_get(&by_id, cell(change, "ID"));

		if (row && is_known(cell(change, "ID")))
			row_set(row, "COUNT", cell(change, "COUNT"));
		else
			table_add_copy(rows, change);
	}
	map_free(&by_id);
	if (!view->noise)
		hide_noise(rows);
	table_keep(rows, is_searched_for, view);
	table_sort(rows, order_of(view->sort)->drops);
	return rows;
}

/* The same for what XDP and devices reported, whose rows have no ID. */
static struct table *bypass_rows(const struct rates_view *view)
{
	const char *keys = schema_columns(schema_find("bypass"), COLUMN_KEY);
	struct table *rows = table_new(&scratch, "bypass",
				       strf("COUNT TOTAL DEV GONE LOCATION %s", keys));

	for_each_row(total, snapshot_table(view->totals, "bypass")) {
		const char *key = strf("%s", row_key(total, keys));
		struct row *row = table_add_copy(rows, total);

		row_set(row, "TOTAL", cell(total, "COUNT"));
		row_set_u64(row, "COUNT",
			    cell_u64(snapshot_find(view->change, "bypass", keys, key), "COUNT"));
		row_set(row, "LOCATION",
			cell(total, is_known(cell(total, "PROG_NAME")) ? "PROG_NAME" : "SOURCE"));
	}
	if (!view->noise)
		hide_noise(rows);
	table_keep(rows, is_searched_for, view);
	table_sort(rows, order_of(view->sort)->drops);
	return rows;
}

/* On the screen both kinds share a table, with the program as the location. */
static struct table *all_drop_rows(const struct rates_view *view)
{
	struct table *rows = drop_rows(view), *bypass = bypass_rows(view);

	for_each_row(row, bypass)
		table_add_copy(rows, row);
	if (bypass->nr_rows)
		table_sort(rows, order_of(view->sort)->drops);
	return rows;
}

static struct table *wait_rows(const struct rates_view *view)
{
	struct table *latency = snapshot_table(view->change, "latency"), *rows;

	rows = table_new(&scratch, "latency",
			 "ESTIMATE SAMPLES DEVID GONE " WAIT_TEXT " " WAIT_TIMES);
	for_each_row(row, latency)
		table_add_copy(rows, row);
	table_keep(rows, is_searched_for, view);
	table_sort(rows, order_of(view->sort)->waits);
	return rows;
}

static void print_classes(FILE *out, const struct rates_view *view)
{
	const char *classes = CLASSES, *class, *text;
	struct table *sums = sum_classes(view->change);

	fputs("Drops per second:", out);
	while ((class = next_word(&classes))) {
		uint64_t count = cell_u64(table_find(sums, "CLASS", class), "COUNT");

		text = strf("%s %s", rate_text(view, count), class);
		fprintf(out, "  %s",
			coloured(count ? class_colour(class) : COLOUR_NONE, text));
	}
	fputc('\n', out);
}

/* TCP's events name no device, so they are left out when one is asked about. */
static bool has_tcp(const struct rates_view *view)
{
	return snapshot_has(view->change, "tcp") && !view->change->filter.dev;
}

static void print_tcp(FILE *out, const struct rates_view *view)
{
	struct table *events = snapshot_table(view->change, "tcp");
	struct table *sums = table_group(events, "EVENT", "SEGMENTS");
	const char *names = TCP_EVENTS, *labels = "resent SYN-ACK RST-out RST-in", *name;
	const struct row *worst = NULL;

	fputs("TCP per second:  ", out);
	while ((name = next_word(&names)))
		fprintf(out, "  %s %s",
			rate_text(view, cell_u64(table_find(sums, "EVENT", name), "SEGMENTS")),
			next_word(&labels));
	for_each_row(row, events)
		if (cell_is(row, "EVENT", "retransmit") &&
		    cell_u64(row, "SEGMENTS") > cell_u64(worst, "SEGMENTS"))
			worst = row;
	if (worst)
		fprintf(out, "  (most resent in %s)", readable_cell(view->totals, worst, "NETNS"));
	fputc('\n', out);
}

/* Prints the rate of @counted and then @columns, for the rows that fit in @lines. */
static void print_part(FILE *out, const struct rates_view *view,
		       const struct table *rows, size_t lines,
		       const char *headings, const char *counted,
		       const char *columns)
{
	size_t shown = rows->nr_rows <= lines ? rows->nr_rows : lines - 1;
	struct grid *grid = grid_new(headings);

	for (size_t i = 0; i < shown; i++) {
		const struct row *row = rows->rows[i];
		const char *rest = columns, *column;

		grid_add(grid, rate_text(view, cell_u64(row, counted)));
		while ((column = next_word(&rest)))
			add_readable_cell(grid, view->totals, row, column);
	}
	fputc('\n', out);
	grid_print(grid, out);
	if (!rows->nr_rows)
		fprintf(out, "No %s to show.\n", rows->name);
	else if (shown < rows->nr_rows)
		fprintf(out, "(%zu more)\n", rows->nr_rows - shown);
}

void rates_print(FILE *out, const struct rates_view *view)
{
	struct table *drops = all_drop_rows(view), *waits = wait_rows(view);
	size_t for_drops = SIZE_MAX, for_waits = SIZE_MAX, room;

	/* Each table gets half, and whatever the other does not need. */
	if (view->lines) {
		room = view->lines > FIXED_LINES + 4 ? view->lines - FIXED_LINES : 4;
		for_waits = waits->nr_rows < room / 2 ? waits->nr_rows : room / 2;
		for_drops = room - for_waits;
		if (drops->nr_rows < for_drops)
			for_waits = room - drops->nr_rows;
	}
	print_classes(out, view);
	if (has_tcp(view))
		print_tcp(out, view);
	print_part(out, view, drops, for_drops, "DROPS/S> TOTAL> " DROP_TEXT,
		   "COUNT", "TOTAL " DROP_TEXT);
	print_part(out, view, waits, for_waits,
		   "WAITS/S> " WAIT_TEXT " P50> P90> P99> MAX>", "ESTIMATE",
		   WAIT_TEXT " " WAIT_TIMES);
}

static void json_part(const struct rates_view *view, const struct table *rows,
		      const char *counted)
{
	json_array(rows->name);
	for_each_row(row, rows) {
		json_object(NULL);
		json_cells(view->totals, row, NULL, NULL);
		json_double("per_second", per_second(view, cell_u64(row, counted)));
		json_end();
	}
	json_end();
}

void rates_json(const struct rates_view *view)
{
	json_part(view, drop_rows(view), "COUNT");
	json_part(view, bypass_rows(view), "COUNT");
	json_part(view, wait_rows(view), "ESTIMATE");
	if (has_tcp(view))
		json_part(view, snapshot_table(view->change, "tcp"), "SEGMENTS");
}
