// SPDX-License-Identifier: GPL-2.0
/* netdropmon save: the whole snapshot, as a text file. */
#include "commands/command.h"
#include "model/file.h"
#include "model/saved.h"

static void check_save(struct options *options)
{
	if (!options->words[0] || options->words[1])
		bad_usage(options, "save takes one file name, or - for stdout");
}

static void print_saved(FILE *out, const void *snapshot)
{
	saved_print(out, snapshot);
}

static void run_save(const struct options *options)
{
	struct snapshot *snapshot;

	snapshot = acquire(options, options->payloads ? "everything payloads" :
							"everything");
	/* The input may be a saved file that has payloads. */
	for_each_schema(schema)
		if (schema->flags & TABLE_PAYLOADS && !options->payloads)
			snapshot_table(snapshot, schema->name)->nr_rows = 0;
	file_replace(options->words[0], 0600, print_saved, snapshot);
	snapshot_free(snapshot);
}

const struct command save_command = {
	.name = "save",
	.summary = "everything in one text file, to read later or elsewhere",
	.usage = "FILE [--payloads]",
	.help = "Writes the counts, the history, the names and the evidence for why to FILE,\n"
		"atomically and with mode 0600; - is stdout. Every report reads it with -i,\n"
		"on any machine.\n\n"
		"  --payloads        include the captured packets, which may be private\n\n"
		"Examples:\n"
		"  netdropmon save incident.txt\n"
		"  netdropmon why -i incident.txt\n",
	.options = "payloads words",
	.check = check_save,
	.run = run_save,
};
