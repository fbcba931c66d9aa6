// SPDX-License-Identifier: GPL-2.0
/* From the options that every report takes to the snapshot that it prints. */
#include "commands/command.h"
#include "commands/program.h"
#include "host/live.h"
#include "model/parts.h"
#include "model/saved.h"

static struct snapshot *must(struct snapshot *snapshot,
			     const struct error *error)
{
	if (!snapshot)
		die(EXIT_TROUBLE, "%s", error->text);
	return snapshot;
}

void resolve_filter(struct filter *filter, const struct snapshot *snapshot,
		    const struct options *options)
{
	struct snapshot *whole;
	struct error error;
	int failed;

	failed = filter_resolve(filter, snapshot, options->dev, options->netns,
				&error);
	/* A device that dropped nothing is no mistake, so look in every table. */
	if (failed && !options->input) {
		whole = must(snapshot_take("everything", &error),
			     &error);
		failed = filter_resolve(filter, whole, options->dev,
					options->netns, &error);
		snapshot_free(whole);
	}
	if (failed)
		die(EXIT_TROUBLE, "%s", error.text);
}

struct snapshot *acquire(const struct options *options, const char *tables)
{
	struct snapshot *before = NULL, *now;
	struct filter filter = { .traffic = options->traffic };
	struct error error;

	if (options->since)
		before = must(saved_load(options->since, &error), &error);
	if (options->program) {
		before = must(snapshot_take(tables, &error), &error);
		program_run(options->program);
	}
	now = must(options->input ? saved_load(options->input, &error) :
				    snapshot_take(tables, &error), &error);
	/* The device or namespace may have been deleted during the period. */
	if (before &&
	    filter_resolve(&filter, now, options->dev, options->netns, &error) &&
	    !filter_resolve(&filter, before, options->dev, options->netns, &error))
		filter.live_netns = false;
	else
		resolve_filter(&filter, now, options);
	if (before && snapshot_subtract(now, before, &error))
		die(EXIT_TROUBLE, "cannot report the change since %s: %s",
		    options->since ?: "the program began", error.text);
	snapshot_free(before);
	if (options->command != &save_command)
		snapshot_bound_parts(now);
	if (options->command->filters_itself)
		snapshot_note_filter(now, &filter);
	else
		snapshot_filter(now, &filter);
	return now;
}
