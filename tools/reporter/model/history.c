// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "model/history.h"

/* 146 years. Below it, no sum of two times overflows. */
#define MAX_TIME	(1ULL << 62)

static uint64_t status_u64(const struct snapshot *snapshot, const char *key)
{
	return snapshot_u64(snapshot, "status", key);
}

int history_open(struct history *history, const struct snapshot *snapshot,
		 struct error *error)
{
	uint64_t now = status_u64(snapshot, "boottime_ns");
	uint64_t wall = status_u64(snapshot, "realtime_ns");
	uint64_t from = status_u64(snapshot, "history_from_ns");

	if (!is_known(snapshot_value(snapshot, "status", "history_bytes")))
		return fail(error, "the module is of an earlier release, which keeps no history");
	if (!status_u64(snapshot, "history_bytes"))
		return fail(error, "the module was loaded with history=0, and so keeps no history");
	if (!snapshot_has(snapshot, "history"))
		return fail(error, "the file has no history; an earlier release does not save it");
	if (from >= now || now > MAX_TIME || wall > INT64_MAX)
		return fail(error, "the times of the history make no sense: the file is damaged");
	*history = (struct history){
		.snapshot = snapshot,
		.kept = { from, now },
		.minutes_from = MIN(status_u64(snapshot, "history_minutes_from_ns"), now),
		.seconds_from = MIN(status_u64(snapshot, "history_seconds_from_ns"), now),
		.phase = status_u64(snapshot, "history_phase_ns") % NS_PER_HOUR,
		.to_wall = wall - now,
		.is_whole = from <= status_u64(snapshot, "history_start_ns"),
	};
	return 0;
}

uint64_t history_step_length(const struct history *history, uint64_t time)
{
	if (time >= history->seconds_from)
		return SHORTEST_STEP;
	return time >= history->minutes_from ? NS_PER_MINUTE : NS_PER_HOUR;
}

const char *history_step_words(const struct history *history, uint64_t time)
{
	uint64_t length = history_step_length(history, time);

	return length == NS_PER_HOUR ? "1h" : length == NS_PER_MINUTE ? "1m" : "10s";
}

struct period history_step(const struct history *history, uint64_t time)
{
	struct period kept = history->kept;
	uint64_t length, past;

	time = MIN(MAX(time, kept.from), kept.to - 1);
	length = history_step_length(history, time);
	past = (time + history->phase) % length;
	return (struct period){
		.from = time - MIN(past, time - kept.from),
		.to = MIN(time - past + length, kept.to),
	};
}

/* Steps may merge between the reading of two files, so a row can be part of one. */
bool history_row_step(const struct history *history, const struct row *row,
		      struct period period, struct period *step)
{
	*step = history_step(history, cell_u64(row, "FROM_NS"));
	return periods_overlap(*step, period) && cell_u64(row, "TO_NS") > history->kept.from;
}

struct period history_window(const struct history *history)
{
	const struct snapshot *snapshot = history->snapshot;
	struct period window = history->kept;

	if (is_period(snapshot))
		return snapshot->period;
	if (snapshot->is_difference)
		window.from = history_step(history, window.to -
					   MIN(snapshot_span_ns(snapshot), window.to)).from;
	return window;
}

int64_t history_wall(const struct history *history, uint64_t time)
{
	return (int64_t)(time + history->to_wall + NS_PER_MS / 2) / (int64_t)NS_PER_MS;
}

int64_t history_wall_from(const struct history *history, uint64_t from)
{
	/* Nothing lies before the first step, which may be shorter than a second. */
	return history_wall_to(history, from > history->kept.from ?
					from + NS_PER_SEC - NS_PER_MS : from);
}

int64_t history_wall_to(const struct history *history, uint64_t to)
{
	return history_wall(history, MIN(to, history->kept.to)) / MS_PER_SEC * MS_PER_SEC;
}

const char *history_from_words(const struct history *history, uint64_t from)
{
	return clock_words(history_wall_from(history, from),
			   history_wall(history, history->kept.to));
}

const char *history_to_words(const struct history *history, uint64_t to)
{
	return clock_words(history_wall_to(history, to), history_wall(history, history->kept.to));
}

const char *history_zone_words(const struct history *history, uint64_t time)
{
	const char *theirs = snapshot_value(history->snapshot, "host", "utc_offset");
	int64_t now = history_wall(history, history->kept.to), then = history_wall(history, time);
	const char *zone = clock_zone(then), *offset = clock_format(then, "%z");

	if (!streq(zone, offset) && !streq(zone, "UTC"))
		zone = strf("%s (%s)", zone, offset);
	if (!is_known(theirs) || streq(theirs, clock_format(now, "%z")))
		return strf("Times are in %s.", zone);
	return strf("Times are in %s; the host was on %s.", zone, theirs);
}

const struct table *history_table(const struct snapshot *snapshot, const char *name)
{
	for_each_schema(schema)
		if (has_word(schema->past_of, name))
			return snapshot_table(snapshot, schema->name);
	return snapshot_table(snapshot, "");
}

/* A folded row has "*" for its key, and is told from others by what survived. */
const char *history_key(const char *name)
{
	const char *key = "";

	for (const struct column *column = schema_find(name)->columns; column->name; column++)
		if (column_has(column, COLUMN_KEY | COLUMN_SURVIVES_FOLD))
			key = strf("%s%s%s", key, *key ? " " : "", column->name);
	return key;
}
