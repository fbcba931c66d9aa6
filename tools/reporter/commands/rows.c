// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "commands/rows.h"
#include "model/pods.h"

static bool is_signal(const struct row *row, const void *unused)
{
	return !cell_is(row, "CLASS", "noise");
}

void hide_noise(struct table *table)
{
	table_keep(table, is_signal, NULL);
}

void rank_rows(struct table *table, const char *order)
{
	struct table noise = *table;

	noise.rows = arena_alloc(&scratch, table->nr_rows * sizeof(*noise.rows));
	noise.nr_rows = 0;
	for_each_row(row, table)
		if (!is_signal(row, NULL))
			noise.rows[noise.nr_rows++] = row;
	hide_noise(table);
	table_sort(table, order);
	table_sort(&noise, order);
	for_each_row(row, &noise)
		table->rows[table->nr_rows++] = row;
}

/* Returns the word's position in the list, or the list's length if it is absent. */
static size_t position_in(const struct table *list, const char *word)
{
	int position = table_column(list, word);

	return position < 0 ? list->nr_columns : (size_t)position;
}

void order_rows(struct table *table, const char *column, const char *values)
{
	const struct table *list = table_new(&scratch, "", values);
	size_t *positions = arena_alloc(&scratch, table->nr_rows * sizeof(*positions));
	struct row **ordered = arena_alloc(&scratch, table->nr_rows * sizeof(*ordered));
	size_t count = 0;

	for (size_t i = 0; i < table->nr_rows; i++)
		positions[i] = position_in(list, cell(table->rows[i], column));
	for (size_t position = 0; position <= list->nr_columns; position++)
		for (size_t i = 0; i < table->nr_rows; i++)
			if (positions[i] == position)
				ordered[count++] = table->rows[i];
	for (size_t i = 0; i < count; i++)
		table->rows[i] = ordered[i];
}

void check_groups(struct options *options, const char *allowed)
{
	const char *typed = options->by, *keys = "";
	char *name;

	while ((name = next_word(&typed))) {
		for (char *at = name; *at; at++)
			*at = toupper((unsigned char)*at);
		if (!has_word(allowed, name))
			bad_usage(options, "cannot group by \"%s\"; there are: %s",
				  text_lower(name), text_lower(allowed));
		if (!has_word(keys, name))
			keys = *keys ? strf("%s %s", keys, name) : name;
	}
	if (!*keys)
		bad_usage(options, "--by needs a column");
	options->by = keys;
}

/* A copy in which each row names its pod, since a sum has no DEVID to find it by. */
static struct table *with_pods(const struct snapshot *snapshot, const struct table *table,
			       const char *keys, const char *sums)
{
	struct table *copy = table_new(&scratch, table->name,
				       strf("%s %s GONE " POD_COLUMNS, keys, sums));

	for_each_row(from, table) {
		struct row *row = table_add_copy(copy, from);

		row_set(row, "POD", row_pod(snapshot, from));
		if (has_word(keys, "DEV"))
			row_set(row, "PEER_POD", row_peer_pod(snapshot, from));
	}
	return copy;
}

struct table *group_rows(const struct snapshot *snapshot, struct table *table,
			 const char *keys, const char *sums)
{
	if (!has_word(keys, "NETNS"))
		return table_group(table, keys, sums);
	if (has_pods(snapshot)) {
		table = with_pods(snapshot, table, keys, sums);
		keys = strf("%s " POD_COLUMNS, keys);
	}
	/* An inode that was used twice is two namespaces. */
	for_each_row(row, table)
		if (!cell_is(row, "GONE", "netns"))
			row_set(row, "GONE", "-");
	return table_group(table, strf("%s GONE", keys), sums);
}

static bool is_duration(const char *column)
{
	return streq(strchrnul(column, '_'), "_NS");
}

/* Ages come from the kernel's tick, so fractions of a second say little. */
static const char *format_age(uint64_t ms)
{
	return format_seconds(ms < UINT64_MAX / NS_PER_MS ? ms * NS_PER_MS : UINT64_MAX);
}

/* "eth0", "eth0(gone)", or for the host's end of a veth "veth1(pod:shop/cart)". */
static const char *device_words(const struct snapshot *snapshot, const struct row *row)
{
	bool is_gone = is_known(cell(row, "GONE")) && table_column(row->table, "DEVID") >= 0;
	const char *pod = row_peer_pod(snapshot, row), *dev = cell(row, "DEV");

	if (is_known(pod))
		return strf("%s(%s%s)", dev, pod, is_gone ? ",gone" : "");
	return is_gone ? strf("%s(gone)", dev) : dev;
}

const char *readable_cell(const struct snapshot *snapshot,
			  const struct row *row, const char *column)
{
	const char *text = cell(row, column);

	if (!is_known(text))
		return text;
	if (streq(column, "NETNS"))
		return row_netns_name(snapshot, row);
	if (streq(column, "DEV"))
		return device_words(snapshot, row);
	if (streq(column, "LOCATION") && is_known(cell(row, "MODULE")))
		return strf("%s [%s]", text, cell(row, "MODULE"));
	if (streq(column, "AGE_MS"))
		return format_age(cell_u64(row, column));
	if (is_duration(column))
		return format_ns(cell_u64(row, column));
	return text;
}

void add_readable_cell(struct grid *grid, const struct snapshot *snapshot,
		       const struct row *row, const char *column)
{
	const char *text = readable_cell(snapshot, row, column);

	grid_add_coloured(grid, streq(column, "CLASS") ? class_colour(text) :
							 COLOUR_NONE, text);
}

const char *place_words(const struct snapshot *snapshot, const struct row *row)
{
	const char *dev = readable_cell(snapshot, row, "DEV");
	const char *netns = row_netns_name(snapshot, row);

	if (streq(dev, "*"))
		return " on several devices";
	return strf("%s%s", is_known(dev) ? strf(" on %s", dev) : "",
		    is_known(netns) ? strf(" in %s", netns) : "");
}

static const char *heading_of(const struct table *table, const char *column)
{
	if (streq(column, "AGE_MS"))
		return "LAST>";
	if (is_duration(column))
		return strf("%.*s>", (int)strlen(column) - 3, column);
	if (streq(column, "NETNS") ||
	    !column_is_numeric(schema_column(table->schema, column)))
		return column;
	return strf("%s>", column);
}

bool rows_fit(const struct snapshot *snapshot, const struct table *table,
	      const char *columns)
{
	const char *column;
	size_t total = 0;

	while (total <= TEXT_WIDTH + 1 && (column = next_word(&columns))) {
		size_t widest = strcspn(heading_of(table, column), ">"), width;

		for_each_row(row, table) {
			width = strlen(readable_cell(snapshot, row, column));
			widest = width > widest ? width : widest;
		}
		total += widest + 1;
	}
	return total <= TEXT_WIDTH + 1;
}

void print_rows(FILE *out, const struct snapshot *snapshot,
		const struct table *table, const char *columns)
{
	const struct table *shown = table_new(&scratch, "", columns);
	const char *headings = "";
	struct grid *grid;

	for (size_t i = 0; i < shown->nr_columns; i++)
		headings = strf("%s %s", headings,
				heading_of(table, shown->columns[i]));
	grid = grid_new(headings);
	for_each_row(row, table)
		for (size_t i = 0; i < shown->nr_columns; i++)
			add_readable_cell(grid, snapshot, row, shown->columns[i]);
	grid_print(grid, out);
}
