// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/param.h>

#include "model/episodes.h"
#include "model/histogram.h"
#include "output/json.h"
#include "output/text.h"

/* A stretch is cut into so many equal parts, and its usual rate is a low one of those. */
#define NR_PARTS	16
#define USUAL_PART	(NR_PARTS / 4)
/* Less time than this has no usual rate, and is no background. */
#define USUAL_NS	(40 * NS_PER_SEC)
/* A rise is so many times the usual count, and so many more, which chance rarely gives. */
#define RISE_TIMES	5
#define RISE_MORE	10
/* After so many, an episode is routine unless it is several times their mean. */
#define ROUTINE_AFTER	5
#define ROUTINE_TIMES	3

/* Some of a series' points, with @end just past the last. */
struct range {
	const struct point *first, *end;
};

uint64_t history_amount(const struct row *row)
{
	if (table_column(row->table, "BUCKETS") >= 0)
		return histogram_long_waits(row);
	return cell_u64(row, "COUNT") ?: cell_u64(row, "ESTIMATE");
}

void series_add(struct series *series, struct period step, uint64_t count)
{
	struct point *points = series->points;

	if (!count)
		return;
	if (series->count == series->capacity) {
		series->capacity = 2 * series->capacity ?: 4;
		series->points = arena_alloc(&scratch, series->capacity * sizeof(*points));
		if (points)
			memcpy(series->points, points, series->count * sizeof(*points));
	}
	series->points[series->count++] = (struct point){ step, count };
}

static int compare_points(const void *left, const void *right)
{
	const struct point *a = left, *b = right;

	return (a->step.from > b->step.from) - (a->step.from < b->step.from);
}

static struct range sort_points(struct series *series)
{
	struct point *points = series->points, *last = points;

	qsort(points, series->count, sizeof(*points), compare_points);
	for (size_t i = 1; i < series->count; i++) {
		if (points[i].step.from == last->step.from)
			last->count = add_u64(last->count, points[i].count);
		else
			*++last = points[i];
	}
	series->count = last + 1 - points;
	return (struct range){ points, last + 1 };
}

static int compare_doubles(const void *left, const void *right)
{
	const double *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

/* The count for each second that is reached in three quarters of @time. */
static double usual_rate(struct range range, struct period time)
{
	double parts[NR_PARTS] = {};
	uint64_t width;

	if (time.to < time.from + USUAL_NS)
		return 0;
	width = period_length(time) / NR_PARTS;
	for (const struct point *at = range.first; at < range.end; at++) {
		for (uint64_t i = 0, from = time.from; i < NR_PARTS; i++, from += width) {
			struct period both = {
				MAX(from, at->step.from), MIN(from + width, at->step.to)
			};

			if (both.from < both.to)
				parts[i] += (double)at->count * period_length(both) /
					    period_length(at->step);
		}
	}
	qsort(parts, NR_PARTS, sizeof(*parts), compare_doubles);
	return parts[USUAL_PART] * NS_PER_SEC / width;
}

/* A step that is not over yet must not make a peak of its first moments. */
static double point_rate(const struct point *point, const struct history *history)
{
	return (double)point->count * NS_PER_SEC / history_step_length(history, point->step.from);
}

struct record {
	size_t episodes;
	double count;
};

/* The episodes so far, and what the next one is compared with. */
struct search {
	const struct history *history;
	const struct episode *latest;
	struct record runs, rises;
};

static struct episode *add_episode(struct search *search, struct range range, double usual)
{
	struct episode *episode = arena_alloc(&scratch, sizeof(*episode));
	struct record *before = usual > 0 ? &search->rises : &search->runs;
	size_t nr_gaps = range.end - range.first - 1;

	*episode = (struct episode){
		.time = { range.first->step.from, range.end[-1].step.to },
		.peak = *range.first,
		.usual = usual,
		.trend = usual > 0 ? TREND_RISEN : TREND_NEW,
		.nr_before = before->episodes,
		.earlier = search->latest,
	};
	for (const struct point *at = range.first; at < range.end; at++) {
		episode->count = add_u64(episode->count, at->count);
		if (at > range.first)
			episode->gap += (at->step.from - at[-1].step.to) / nr_gaps;
		if (point_rate(at, search->history) > point_rate(&episode->peak, search->history))
			episode->peak = *at;
	}
	if (before->episodes >= ROUTINE_AFTER &&
	    episode->count <= ROUTINE_TIMES * before->count / before->episodes)
		episode->trend = TREND_RECURRING;
	before->episodes++;
	before->count += episode->count;
	search->latest = episode;
	return episode;
}

static bool stands_out(const struct point *point, double usual, const struct history *history)
{
	double seconds = history_step_length(history, point->step.from) / NS_PER_SEC;

	return !usual || point->count >= RISE_TIMES * usual * seconds + RISE_MORE;
}

/* Takes from @rest the next points that stand out from @usual, close after each other. */
static bool next_run(struct range *rest, double usual, const struct history *history,
		     struct range *run)
{
	*run = (struct range){};
	for (; rest->first < rest->end; rest->first++) {
		if (run->first && rest->first->step.from >= run->end[-1].step.to + QUIET_NS)
			break;
		if (stands_out(rest->first, usual, history))
			*run = (struct range){ run->first ?: rest->first, rest->first + 1 };
	}
	return run->first;
}

static void add_with_rises(struct search *search, struct range range, double usual)
{
	const struct history *history = search->history;
	struct episode *whole = add_episode(search, range, 0);
	uint64_t length = period_length(whole->time);
	struct range rise;

	/* Only with a usual rate is it steady: one long step may hold a mere burst. */
	if (usual > 0 && (length >= period_length(history->kept) / 3 * 2 || length > NS_PER_DAY))
		whole->trend = TREND_STEADY;
	while (usual > 0 && next_run(&range, usual, history, &rise))
		if (rise.first->step.from >= whole->time.from + QUIET_NS)
			add_episode(search, rise, usual);
}

const struct episode *find_episodes(struct series *series, const struct history *history)
{
	struct search search = { history };
	struct range all, run;
	double usual;

	if (!series->count)
		return NULL;
	all = sort_points(series);
	/* What is rare but always there is one background, whatever its gaps. */
	usual = usual_rate(all, history->kept);
	if (usual > 0) {
		add_with_rises(&search, all, usual);
		return search.latest;
	}
	/* A run may fill only a little of its first and its last step. */
	while (next_run(&all, 0, history, &run)) {
		struct period inside = { run.first->step.to, run.end[-1].step.from };

		add_with_rises(&search, run, usual_rate(run, inside));
	}
	return search.latest;
}

bool episode_goes_on(const struct episode *episode, const struct history *history)
{
	return episode->time.to + SHORTEST_STEP + 2 * episode->gap > history->kept.to;
}

const char *peak_words(const struct episode *episode, const struct history *history)
{
	return strf("%s in %s", format_count(episode->peak.count),
		    history_step_words(history, episode->peak.step.from));
}

const char *rate_words(double per_second)
{
	static const struct {
		unsigned int seconds;
		char name[12];
	} units[] = { { 1, "a second" }, { 60, "a minute" }, { 3600, "an hour" },
		      { SEC_PER_DAY, "a day" } };
	size_t i = 0;

	while (i + 1 < ARRAY_SIZE(units) && per_second * units[i].seconds < 0.95)
		i++;
	per_second *= units[i].seconds;
	return strf("%s %s", per_second < 9.5 ? strf("%.2g", per_second) :
		    format_count(MIN(per_second + 0.5, 1e19)), units[i].name);
}

double episode_rate(const struct episode *episode)
{
	return (double)episode->count * NS_PER_SEC / period_length(episode->time);
}

void json_episode(const struct episode *episode, const struct history *history)
{
	static const char trends[][10] = {
		[TREND_NEW] = "new",			[TREND_RISEN] = "risen",
		[TREND_RECURRING] = "recurring",	[TREND_STEADY] = "steady",
	};

	json_string("trend", trends[episode->trend]);
	json_u64("from_ms", history_wall(history, episode->time.from));
	json_u64("to_ms", history_wall(history, episode->time.to));
	json_bool("ongoing", episode_goes_on(episode, history));
	json_u64("count", episode->count);
	json_u64("peak_count", episode->peak.count);
	json_u64("peak_from_ms", history_wall(history, episode->peak.step.from));
	json_u64("peak_to_ms", history_wall(history, episode->peak.step.to));
	json_double("usual_per_second", episode->usual);
	json_u64("earlier_episodes", episode->nr_before);
}
