/* SPDX-License-Identifier: GPL-2.0 */
/* One frame of top: drop rates over latency. */
#ifndef COMMANDS_RATES_H
#define COMMANDS_RATES_H

#include <stdio.h>

#include "model/snapshot.h"

struct rates_view {
	const struct snapshot *change;	/* what the rates come from */
	const struct snapshot *totals;	/* may be the same */
	unsigned int sort;		/* any number; the orders repeat */
	const char *search;		/* rows must have this text, or NULL */
	bool noise;
	int lines;			/* at most, or 0 for all rows */
};

const char *rates_sort_name(unsigned int sort);
void rates_print(FILE *out, const struct rates_view *view);
void rates_json(const struct rates_view *view);

#endif
