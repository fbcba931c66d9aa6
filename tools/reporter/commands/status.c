// SPDX-License-Identifier: GPL-2.0
/* netdropmon status: the module's state, parameters and lost entries. */
#include "commands/frame.h"
#include "output/json.h"
#include "output/text.h"

#define KEY_WIDTH	26

static bool is_loss_key(const char *key)
{
	return starts_with(key, "lost_") || starts_with(key, "total_");
}

static void print_pair(const char *key, const char *value)
{
	print_wrapped(strf("%-*s", KEY_WIDTH, strf("%s: ", key)), KEY_WIDTH,
		      value);
}

static void print_status(struct snapshot *snapshot,
			 const struct options *options)
{
	struct table *parameters = snapshot_table(snapshot, "parameters");
	struct table *status = snapshot_table(snapshot, "status");

	print_pair("host", snapshot_value(snapshot, "host", "name"));
	print_pair("kernel", snapshot_value(snapshot, "host", "kernel"));
	print_pair(snapshot->is_difference ? "interval" : "counting_for",
		   format_ns(snapshot_span_ns(snapshot)));
	for_each_row(row, status) {
		const char *key = cell(row, "KEY"), *value = cell(row, "VALUE");

		if (streq(key, "memory_bytes"))
			value = strf("%s (%s)", value,
				     format_bytes(cell_u64(row, "VALUE")));
		if (!is_loss_key(key) && !streq(key, "since_ns"))
			print_pair(key, value);
	}
	if (parameters->nr_rows)
		puts("\nParameters:");
	for_each_row(row, parameters)
		print_pair(cell(row, "KEY"), cell(row, "VALUE"));
	/* Under -v, the footer of every report prints the lost entries. */
	if (!options->verbose)
		print_losses(stdout, snapshot, NULL, true);
}

static void json_pair(const char *key, const char *value)
{
	const char *word;
	uint64_t number;

	if (starts_with(key, "probes_")) {
		json_array(key);
		while ((word = next_word(&value)))
			if (is_known(word))
				json_string(NULL, word);
		json_end();
	} else if (parse_u64(value, &number) &&
		   !has_word("epoch version", key)) {
		json_u64(key, number);
	} else {
		json_text(key, value);
	}
}

static void json_pairs(const struct table *table, const char *key)
{
	json_object(key);
	for_each_row(row, table)
		json_pair(cell(row, "KEY"), cell(row, "VALUE"));
	json_end();
}

static void json_status(struct snapshot *snapshot, const struct options *options)
{
	json_pairs(snapshot_table(snapshot, "status"), "status");
	json_pairs(snapshot_table(snapshot, "parameters"), "parameters");
}

const struct command status_command = {
	.name = "status",
	.summary = "the module's health, and what it could not record",
	.help = "The module's state and parameters. Then, for each way in which it can lose\n"
		"detail: how much was lost, of what total, and the parameter that would cure\n"
		"it.\n\n"
		"Examples:\n"
		"  netdropmon status\n"
		"  netdropmon status -j | jq .status.memory_bytes\n",
	.tables = "",
	.print = print_status,
	.print_json = json_status,
};
