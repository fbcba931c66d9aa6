// SPDX-License-Identifier: GPL-2.0
/* From the options that every report takes to the snapshot that it prints. */
#include "commands/period.h"
#include "commands/program.h"
#include "host/live.h"
#include "model/input.h"
#include "model/parts.h"
#include "output/text.h"

static struct snapshot *must(struct snapshot *snapshot,
			     const struct error *error)
{
	if (!snapshot)
		die(EXIT_TROUBLE, "%s", error->text);
	return snapshot;
}

const char *argument(const char *option, const char *value)
{
	return value ? strf(" %s %s", option, shell_quote(text_escape(value))) : "";
}

static struct snapshot *load(const struct options *options, const char *option,
			     const char *path)
{
	const char *from_stdin = NULL;
	struct error error;

	/* With two files, stdin could serve only one of them. */
	if (!options->input || !options->since)
		from_stdin = strf("netdropmon %s%s%s%s %s -", options->command->name,
				  options->other_arguments,
				  argument("--since", options->since_time),
				  argument("--until", options->until), option);
	return must(saved_load(path, from_stdin, &error), &error);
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
	bool is_whole = options->all || options->command != &why_command;
	struct focus focus = { options->netns, options->dev };
	struct snapshot *before = NULL, *now;
	struct filter filter = { .traffic = options->traffic };
	struct error error;

	if (options->since)
		before = load(options, "--since", options->since);
	if (options->program) {
		before = must(snapshot_take(tables, &error), &error);
		program_run(options->program);
	}
	if (asks_for_period(options) || options->command->shows_times)
		tables = strf("%s history", tables);
	now = options->input ? load(options, "-i", options->input) :
			       must(snapshot_take_for(tables, is_whole ? NULL : &focus, &error),
				    &error);
	/* The device or namespace may have been deleted during the period. */
	if (before &&
	    filter_resolve(&filter, now, options->dev, options->netns, &error) &&
	    !filter_resolve(&filter, before, options->dev, options->netns, &error)) {
		filter.live_netns = false;
		/* No cache has kept its pod's name, so its inode must do. */
		filter.pod = NULL;
	} else {
		resolve_filter(&filter, now, options);
	}
	if (before && snapshot_subtract(now, before, &error))
		die(EXIT_TROUBLE, "cannot report the change since %s: %s",
		    options->since ?: "the program began", error.text);
	snapshot_free(before);
	if (asks_for_period(options))
		choose_period(now, options);
	if (options->command != &save_command)
		snapshot_bound_parts(now);
	if (options->command->filters_itself)
		snapshot_note_filter(now, &filter);
	else
		snapshot_filter(now, &filter);
	return now;
}
