// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sys/stat.h>

#include "commands/period.h"
#include "model/period.h"
#include "model/when.h"
#include "output/json.h"
#include "output/text.h"

/* Whether the text is a time at all does not depend on the day. */
static bool is_time(const char *text, struct error *error)
{
	struct when when;

	return when_parse(text, clock_ns(CLOCK_REALTIME) / NS_PER_MS, &when, error) != NOT_A_TIME;
}

/* What is neither a file nor a time is left to fail as a file, if it looks like one. */
static bool names_file(const char *text)
{
	struct error error;
	struct stat file;
	int cause = stat(text, &file) ? errno : 0;

	if (streq(text, "-") || (!cause && !S_ISDIR(file.st_mode)))
		return true;
	if (is_time(text, &error))
		return false;
	if (cause != ENOENT)
		return true;
	die(EXIT_TROUBLE, "--since \"%.200s\" is neither a saved file (%s) nor a time: %s", text,
	    strerror(cause), error.text);
}

void check_period(struct options *options)
{
	struct error error;

	if (options->since && !names_file(options->since)) {
		options->since_time = options->since;
		options->since = NULL;
	}
	if (!asks_for_period(options))
		return;
	if (options->command == &save_command)
		bad_usage(options,
			  "save keeps the whole history; give the period when you read the file with -i");
	if (options->since)
		bad_usage(options, "--until needs a time after --since, but %s is a file",
			  options->since);
	if (options->until && !is_time(options->until, &error))
		die(EXIT_TROUBLE, "--until \"%.200s\": %s", options->until, error.text);
}

void need_history(struct history *history, const struct snapshot *snapshot,
		  const struct options *options)
{
	struct error error;

	if (history_open(history, snapshot, &error))
		die(EXIT_TROUBLE, "%s%s%s", options->input ?: "", options->input ? ": " : "",
		    error.text);
}

static int64_t read_time(const char *option, const char *text, int64_t now)
{
	struct error error;
	struct when when;

	if (when_parse(text, now, &when, &error))
		die(EXIT_TROUBLE, "%s \"%s\": %s", option, text, error.text);
	if (when.repeated)
		complain("%s %s came twice that night; taking the later; add %s for the earlier",
			 option, text, clock_zone(when.first));
	return when.wall;
}

/* At 00:05, "--since 23:50 --until 00:10" does not end yesterday. */
static int64_t end_today(const char *text, int64_t since, int64_t until, int64_t now)
{
	struct error error;
	struct when when;

	if (until >= since || when_parse(strf("today %s", text), now, &when, &error))
		return until;
	return when.wall;
}

void choose_period(struct snapshot *snapshot, const struct options *options)
{
	const char *asked = "", *since_text = options->since_time;
	int64_t now, since = INT64_MIN, until;
	struct history history;
	struct period period;
	struct error error;

	need_history(&history, snapshot, options);
	if (snapshot->is_difference)
		die(EXIT_TROUBLE,
		    "%s was saved with --since or a program, and holds only that change",
		    options->input);
	now = history_wall(&history, history.kept.to);
	until = now;
	if (since_text) {
		since = read_time("--since", since_text, now);
		asked = strf(" since \"%s\"", since_text);
	}
	if (options->until) {
		until = end_today(options->until, since, read_time("--until", options->until, now),
				  now);
		asked = strf("%s until \"%s\"", asked, options->until);
	}
	if (period_find(&history, since, until, &period, &error))
		die(EXIT_TROUBLE, "cannot report the period%s: %s", asked, error.text);
	snapshot_narrow(snapshot, &history, period);
	snapshot->period_is_cut = since_text && since < history_wall(&history, period.from);
}

void print_period(FILE *out, const struct snapshot *snapshot)
{
	struct period period = snapshot->period;
	const char *first, *last;
	struct history history;
	struct error error;
	int64_t from;

	if (!is_period(snapshot) || history_open(&history, snapshot, &error))
		return;
	from = history_wall_from(&history, period.from);
	first = history_step_words(&history, period.from);
	last = history_step_words(&history, period.to - 1);
	fprintf(out, "Period: %s to %s (%s)\nThat is whole steps of %s. %s\n",
		clock_format(from, "%F %T"),
		clock_words(history_wall_to(&history, period.to), from),
		format_seconds(period_length(period)),
		streq(first, last) ? first : strf("%s to %s", first, last),
		history_zone_words(&history, period.from));
	if (snapshot->period_is_cut)
		fprintf(out, "It begins later than you asked, %s.\n",
			history.is_whole ? "when the module was loaded or reset" :
					   "at the oldest step that is still kept");
	fputc('\n', out);
}

void json_period(const struct snapshot *snapshot)
{
	struct period period = snapshot->period;
	struct history history;
	struct error error;

	if (!is_period(snapshot) || history_open(&history, snapshot, &error)) {
		json_string("period", NULL);
		return;
	}
	json_object("period");
	json_u64("from_ms", history_wall(&history, period.from));
	json_u64("to_ms", history_wall(&history, period.to));
	json_string("from", clock_format(history_wall_from(&history, period.from), "%FT%T%z"));
	json_string("to", clock_format(history_wall_to(&history, period.to), "%FT%T%z"));
	json_u64("longest_step_ns", history_step_length(&history, period.from));
	json_bool("cut", snapshot->period_is_cut);
	json_end();
}
