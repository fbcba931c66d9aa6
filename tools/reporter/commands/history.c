// SPDX-License-Identifier: GPL-2.0
/* netdropmon history: the chart, the episodes and the devices' events. */
#include <stdlib.h>
#include <sys/param.h>

#include "commands/chart.h"
#include "commands/period.h"
#include "commands/rows.h"
#include "model/device_events.h"
#include "model/histogram.h"
#include "model/json.h"
#include "model/period.h"

/* Unless --all is given. */
#define MAX_EPISODES	10
#define MAX_OF_SUBJECT	3
#define MAX_EVENTS	10
/* An episode of fewer gives way to any larger one, whatever their kinds. */
#define FEW		10

#define SUBJECT		"CLASS SOURCE REASON EVENT STAGE NETNS DEVID"

/* One kind of drop, TCP event or wait, at one place. @row is its latest. */
struct subject {
	const struct lane *lane;
	const struct row *row;
	struct series series;
	size_t nr_listed;
	struct subject *next;
};

struct entry {
	struct subject *subject;
	const struct episode *episode;
	size_t serial;
	bool is_recent;	/* it reaches into the last day of the period */
};

/**
 * struct listing - the episodes that overlap the report's period
 * @history: where they come from
 * @by_key: the subjects, while they are gathered
 * @subjects: all of them
 * @entries: those to be shown, oldest first; to be freed
 * @count: how many those are
 * @nr_hidden: how many more there are
 */
struct listing {
	struct history history;
	struct map by_key;
	struct subject *subjects;
	struct entry *entries;
	size_t count, nr_hidden;
};

static void add_to_subject(const struct tally *tally, void *context)
{
	struct listing *listing = context;
	void **slot = map_slot(&listing->by_key, row_key(tally->row, SUBJECT));
	struct subject *subject = *slot;

	if (!subject) {
		subject = arena_alloc(&scratch, sizeof(*subject));
		*subject = (struct subject){ tally->lane, .next = listing->subjects };
		listing->subjects = subject;
		*slot = subject;
	}
	subject->row = tally->row;
	series_add(&subject->series, tally->step, tally->count);
}

static int routine_of(const struct episode *episode)
{
	return 2 * (episode->count < FEW) + (episode->trend == TREND_RECURRING);
}

/* Lanes are listed with the most serious first. */
static int by_weight(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	if (routine_of(a->episode) != routine_of(b->episode))
		return routine_of(a->episode) - routine_of(b->episode);
	if (a->is_recent != b->is_recent)
		return b->is_recent - a->is_recent;
	if (a->subject->lane != b->subject->lane)
		return a->subject->lane < b->subject->lane ? -1 : 1;
	if (a->episode->count != b->episode->count)
		return a->episode->count > b->episode->count ? -1 : 1;
	return a->serial < b->serial ? -1 : 1;
}

static int by_time(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	if (a->episode->time.from != b->episode->time.from)
		return a->episode->time.from < b->episode->time.from ? -1 : 1;
	return by_weight(a, b);
}

static void keep_weightiest(struct listing *listing)
{
	size_t kept = 0;

	qsort(listing->entries, listing->count, sizeof(struct entry), by_weight);
	for (size_t i = 0; i < listing->count && kept < MAX_EPISODES; i++) {
		struct entry entry = listing->entries[i];

		/* Every host has a few long waits. */
		if (entry.episode->count < FEW && is_known(cell(entry.subject->row, "STAGE")))
			continue;
		if (entry.subject->nr_listed++ < MAX_OF_SUBJECT)
			listing->entries[kept++] = entry;
	}
	listing->nr_hidden = listing->count - kept;
	listing->count = kept;
}

/* An episode is found in the whole history, and so may reach beyond the period. */
static void list_episodes(struct listing *listing, bool all)
{
	const struct history *history = &listing->history;
	struct period window = history_window(history);
	size_t capacity = 1;

	tally_history(history, history->kept, add_to_subject, listing);
	map_free(&listing->by_key);
	listing->entries = xalloc(capacity, sizeof(struct entry));
	for (struct subject *subject = listing->subjects; subject; subject = subject->next) {
		for_each_episode(episode, find_episodes(&subject->series, history)) {
			if (!periods_overlap(episode->time, window))
				continue;
			if (listing->count == capacity) {
				capacity *= 2;
				listing->entries = xresize(listing->entries, capacity,
							   sizeof(struct entry));
			}
			listing->entries[listing->count] = (struct entry){
				subject, episode, listing->count,
				episode->time.to + NS_PER_DAY > window.to,
			};
			listing->count++;
		}
	}
	if (!all)
		keep_weightiest(listing);
	qsort(listing->entries, listing->count, sizeof(struct entry), by_time);
}

static const char *subject_words(const struct snapshot *snapshot, const struct subject *subject)
{
	const struct row *row = subject->row;
	const char *place = place_words(snapshot, row);

	if (is_known(cell(row, "STAGE")))
		return strf("waits over " LONG_WAIT_WORDS " in %s%s", cell(row, "STAGE"), place);
	if (is_known(cell(row, "EVENT")))
		return strf("TCP %s%s", cell(row, "EVENT"), place);
	if (is_known(cell(row, "SOURCE")))
		return strf("%s %s%s", cell(row, "CLASS"), row_key(row, "SOURCE REASON"), place);
	return strf("%s %s%s", cell(row, "CLASS"),
		    is_known(cell(row, "REASON")) ? cell(row, "REASON") : "drops", place);
}

/* The command that explains the episode, with the report's own file and filters. */
static const char *why_words(const struct listing *listing, const struct entry *entry,
			     const struct options *options, bool folded)
{
	const struct history *history = &listing->history;
	struct period time = entry->episode->time;
	const char *rest = strf("%s%s%s", argument("-i", options->input),
				argument("--netns", options->netns),
				argument("--dev", options->dev));
	const char *start;

	start = strf("netdropmon why%s%s",
		     argument("--since", clock_argument(history_wall_from(history, time.from))),
		     argument("--until", episode_goes_on(entry->episode, history) ? NULL :
			      clock_argument(history_wall_to(history, time.to))));
	folded &= *rest && strlen("    ") + strlen(start) + strlen(rest) > CHART_WIDTH;
	return strf("%s%s%s", start, folded ? " \\\n       " : "", rest);
}

static const char *size_words(const struct history *history, const struct entry *entry)
{
	const struct episode *episode = entry->episode;
	const char *text = strf("%s %s%s", format_count(episode->count),
				entry->subject->lane->unit, plural(episode->count));

	if (episode->trend == TREND_STEADY)
		text = strf("%s, steady at about %s", text, rate_words(episode_rate(episode)));
	if (episode->usual > 0)
		text = strf("%s, up from a usual %s", text, rate_words(episode->usual));
	if (episode->peak.count == episode->count)
		return text;
	return strf("%s; peak %s at %s", text, peak_words(episode, history),
		    history_from_words(history, episode->peak.step.from));
}

static void print_entry(const struct listing *listing, const struct entry *entry,
			const struct options *options)
{
	const struct history *history = &listing->history;
	const struct episode *episode = entry->episode;
	const struct row *event = event_at_onset(history, episode->time.from, entry->subject->row);
	int64_t from = history_wall_from(history, episode->time.from);
	const char *end = episode_goes_on(episode, history) ? "and goes on" :
		strf("to %s", clock_words(history_wall_to(history, episode->time.to), from));

	print_within(CHART_WIDTH, "", 4,
		     strf("%s %s: %s", history_from_words(history, episode->time.from), end,
			  coloured(COLOUR_BOLD, subject_words(history->snapshot, entry->subject))));
	print_within(CHART_WIDTH, "    ", 4, size_words(history, entry));
	if (event)
		print_within(CHART_WIDTH, "    ", 4,
			     strf("around its start, %s", event_words(event)));
	printf("    %s\n", coloured(COLOUR_GREEN, why_words(listing, entry, options, true)));
}

static bool is_in_window(const struct row *event, const void *context)
{
	const struct period *window = context;
	uint64_t time = cell_u64(event, "TIME_NS");

	return time >= window->from && time <= window->to;
}

/* Removes the other events, so the episodes must have been given theirs. */
static struct table *events_to_show(const struct history *history)
{
	struct table *events = snapshot_table(history->snapshot, "device_events");
	struct period window = history_window(history);

	table_keep(events, is_in_window, &window);
	return events;
}

static void print_events(const struct history *history, bool all)
{
	struct table *events = events_to_show(history);
	size_t first = all ? 0 : events->nr_rows - MIN(events->nr_rows, MAX_EVENTS);

	if (events->nr_rows)
		printf("\nDevice events%s:\n", !first ? "" :
		       strf(" (--all adds %s earlier)", format_count(first)));
	for (size_t i = first; i < events->nr_rows; i++) {
		const struct row *event = events->rows[i];

		print_within(CHART_WIDTH, "", 4,
			     strf("%s in %s, %s",
				  history_to_words(history, cell_u64(event, "TIME_NS")),
				  row_netns_name(history->snapshot, event), event_words(event)));
	}
}

/* With no period, this report is of all that the history still has. */
static void select_history(struct snapshot *snapshot, const struct options *options)
{
	struct history history;

	need_history(&history, snapshot, options);
	snapshot_set_period(snapshot, &history, history_window(&history));
}

static void print_history(struct snapshot *snapshot, const struct options *options)
{
	struct listing listing = {};

	need_history(&listing.history, snapshot, options);
	if (!print_chart(&listing.history, snapshot->period))
		print_within(CHART_WIDTH, "", 0,
			     strf("No drops, retransmits, resets or long waits %s.",
				  scope_words(snapshot)));
	list_episodes(&listing, options->all);
	if (listing.count)
		printf("\nEpisodes%s:\n", !listing.nr_hidden ? "" :
		       strf(" (--all adds %s lesser)", format_count(listing.nr_hidden)));
	for (size_t i = 0; i < listing.count; i++)
		print_entry(&listing, &listing.entries[i], options);
	free(listing.entries);
	print_events(&listing.history, options->all);
}

static void json_entry(const struct listing *listing, const struct entry *entry,
		       const struct options *options)
{
	const struct history *history = &listing->history;
	const struct row *row = entry->subject->row;
	const char *columns = "SOURCE REASON EVENT STAGE", *column;

	json_object(NULL);
	json_string("kind", entry->subject->lane->name);
	while ((column = next_word(&columns)))
		json_text(text_lower(column), cell(row, column));
	json_place(history->snapshot, row);
	json_episode(entry->episode, history);
	json_event("device_event", history,
		   event_at_onset(history, entry->episode->time.from, row));
	json_string("command", why_words(listing, entry, options, false));
	json_end();
}

static void json_history(struct snapshot *snapshot, const struct options *options)
{
	struct listing listing = {};
	struct table *events;

	need_history(&listing.history, snapshot, options);
	json_steps(&listing.history, snapshot->period);
	list_episodes(&listing, true);
	json_array("episodes");
	for (size_t i = 0; i < listing.count; i++)
		json_entry(&listing, &listing.entries[i], options);
	json_end();
	free(listing.entries);
	json_array("device_events");
	events = events_to_show(&listing.history);
	for_each_row(event, events)
		json_event(NULL, &listing.history, event);
	json_end();
}

const struct command history_command = {
	.name = "history",
	.summary = "when it happened: a chart, and what began and ended when",
	.usage = "[--all]",
	.help = "Draws drops, TCP's retransmits and resets, and long waits over time. Then it\n"
		"lists the episodes, each with the command that explains it, and what happened\n"
		"to devices. The module keeps steps of 10 seconds for an hour, of a minute for\n"
		"a day, and of an hour for 30 days.\n\n"
		"  -a, --all         every episode and device event\n\n"
		"Examples:\n"
		"  netdropmon history\n"
		"  netdropmon history --since 03:00 --until 04:00 --netns web\n",
	.options = "all",
	.tables = "history",
	.has_past = true,
	.select = select_history,
	.print = print_history,
	.print_json = json_history,
};
