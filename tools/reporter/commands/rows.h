/* SPDX-License-Identifier: GPL-2.0 */
/* The module's rows as people read them. */
#ifndef COMMANDS_ROWS_H
#define COMMANDS_ROWS_H

#include <stdio.h>

#include "commands/command.h"
#include "model/netns.h"
#include "output/grid.h"

/* The classes of drops, the most serious first. */
#define CLASSES	"loss policy stray noise"

void hide_noise(struct table *table);
/* As table_sort(), but with the noise last. */
void rank_rows(struct table *table, const char *order);
/* Sorts by the order of @values, with any other value last. The sort is stable. */
void order_rows(struct table *table, const char *column, const char *values);

/* Turns what was typed for --by into columns, or refuses it. */
void check_groups(struct options *options, const char *allowed);
/* table_group(), keeping a namespace apart from its inode's past owners. */
struct table *group_rows(struct table *table, const char *keys,
			 const char *sums);

/* " on eth0 in web", or as much of that as is known. */
const char *place_words(const struct snapshot *snapshot, const struct row *row);
/* A cell with its namespace named, its time in units, or its module added. */
const char *readable_cell(const struct snapshot *snapshot,
			  const struct row *row, const char *column);
void add_readable_cell(struct grid *grid, const struct snapshot *snapshot,
		       const struct row *row, const char *column);
/* Whether print_rows() would stay within TEXT_WIDTH. */
bool rows_fit(const struct snapshot *snapshot, const struct table *table,
	      const char *columns);
/* Those columns, aligned. No rows give no header either. */
void print_rows(FILE *out, const struct snapshot *snapshot,
		const struct table *table, const char *columns);

#endif
