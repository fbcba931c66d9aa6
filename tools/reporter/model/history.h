/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The steps of the module's history. Its times are nanoseconds of CLOCK_BOOTTIME,
 * which runs through a suspend and is never set. They become dates by the wall
 * clock as it stood when the snapshot was taken.
 */
#ifndef MODEL_HISTORY_H
#define MODEL_HISTORY_H

#include "model/clock.h"
#include "model/snapshot.h"

#define NS_PER_MINUTE	(60 * NS_PER_SEC)
#define NS_PER_HOUR	(60 * NS_PER_MINUTE)
#define NS_PER_DAY	(24 * NS_PER_HOUR)
#define SHORTEST_STEP	(10 * NS_PER_SEC)

/**
 * struct history - where the steps lie
 * @snapshot: holds their rows
 * @kept: from the oldest time that is still covered, until the snapshot was taken
 * @minutes_from: before this a step is an hour
 * @seconds_from: from this on a step is 10 seconds, and before it a minute
 * @phase: added to an edge of a step, it gives a multiple of the step's length
 * @to_wall: added to a time, modulo 2^64, it gives nanoseconds since 1970
 * @is_whole: nothing has been given up since the load or reset
 */
struct history {
	const struct snapshot *snapshot;
	struct period kept;
	uint64_t minutes_from, seconds_from, phase, to_wall;
	bool is_whole;
};

/* Fails, with the reason, if the snapshot has no history. */
int history_open(struct history *history, const struct snapshot *snapshot,
		 struct error *error);

/* The full length of the step that holds @time. */
uint64_t history_step_length(const struct history *history, uint64_t time);
/* "10s", "1m" or "1h" */
const char *history_step_words(const struct history *history, uint64_t time);
/* That step, or the nearest, without any part that lies outside what is kept. */
struct period history_step(const struct history *history, uint64_t time);
/* Finds the step of a row of the history, and returns whether it is in @period. */
bool history_row_step(const struct history *history, const struct row *row,
		      struct period period, struct period *step);
/* What the snapshot's counts cover: a period, a difference, or all that is kept. */
struct period history_window(const struct history *history);

int64_t history_wall(const struct history *history, uint64_t time);
/*
 * The wall times by which a period is shown. They are whole seconds inside it, so
 * that whoever types them again gets the same steps.
 */
int64_t history_wall_from(const struct history *history, uint64_t from);
int64_t history_wall_to(const struct history *history, uint64_t to);
/* Those two as clock_words() gives them, with no date for the snapshot's own day. */
const char *history_from_words(const struct history *history, uint64_t from);
const char *history_to_words(const struct history *history, uint64_t to);
/* A sentence that names the time zone, and the host's if that is another. */
const char *history_zone_words(const struct history *history, uint64_t time);

/* The table that holds the past of the table @name; it is empty if there is none. */
const struct table *history_table(const struct snapshot *snapshot, const char *name);
/* The columns that identify a row of the table @name from step to step. */
const char *history_key(const char *name);

static inline uint64_t period_length(struct period period)
{
	return period.to - period.from;
}

static inline bool periods_overlap(struct period a, struct period b)
{
	return a.from < b.to && b.from < a.to;
}

#endif
