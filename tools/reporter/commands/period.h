/* SPDX-License-Identifier: GPL-2.0 */
/* --since and --until: from what was typed to a period, and the words for it. */
#ifndef COMMANDS_PERIOD_H
#define COMMANDS_PERIOD_H

#include <stdio.h>

#include "commands/command.h"
#include "model/history.h"

static inline bool asks_for_period(const struct options *options)
{
	return options->since_time || options->until;
}

/*
 * Decides whether --since names a file or a time, and moves a time to @since_time.
 * Refuses what is neither.
 */
void check_period(struct options *options);
/* Opens the history, or exits with the reason why there is none. */
void need_history(struct history *history, const struct snapshot *snapshot,
		  const struct options *options);
/* Narrows the snapshot to the period that the options ask for, or exits. */
void choose_period(struct snapshot *snapshot, const struct options *options);

/* Both tell which period the report covers. The text is left out if it has none. */
void print_period(FILE *out, const struct snapshot *snapshot);
void json_period(const struct snapshot *snapshot);

#endif
