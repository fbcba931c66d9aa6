/* SPDX-License-Identifier: GPL-2.0 */
/* The chart of the history: a line for each stretch of time, and a lane for each kind. */
#ifndef COMMANDS_CHART_H
#define COMMANDS_CHART_H

#include "model/episodes.h"

#define CHART_WIDTH	80

/**
 * struct lane - one kind of thing that the history counts
 * @name: its key in JSON
 * @heading: above its bars
 * @unit: what it counts
 * @tables: the files of the history that have its rows
 * @column: the column that tells its rows from others there, or NULL for all
 * @values: that column's values in them
 */
struct lane {
	const char *name, *heading, *unit, *tables, *column, *values;
};

/* What tally_history() finds: @count of @lane, in that row and step. */
struct tally {
	const struct lane *lane;
	const struct row *row;
	struct period step;
	uint64_t count;
};

/* Calls @take for each row of the history in @period that belongs to a lane. */
void tally_history(const struct history *history, struct period period,
		   void (*take)(const struct tally *tally, void *context), void *context);

/* Returns false, and prints nothing, if nothing was counted in @window. */
bool print_chart(const struct history *history, struct period window);
/* The array "steps", of those in which something was counted. */
void json_steps(const struct history *history, struct period window);

#endif
