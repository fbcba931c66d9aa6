/* SPDX-License-Identifier: GPL-2.0 */
/* The module's rows as people read them. */
#ifndef COMMANDS_ROWS_H
#define COMMANDS_ROWS_H

#include <stdio.h>

#include "model/netns.h"
#include "output/text.h"

void hide_noise(struct table *table);
/* Moves the noise to the end, and keeps the order otherwise. */
void noise_last(struct table *table);

/* A cell with its namespace named, its time in units, or its module added. */
const char *readable_cell(const struct snapshot *snapshot,
			  const struct row *row, const char *column);
/* Those columns, aligned. No rows give no header either. */
void print_rows(FILE *out, const struct snapshot *snapshot,
		const struct table *table, const char *columns);

#endif
