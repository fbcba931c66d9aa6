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
/* Sorts as table_sort() does, but puts the noise last. */
void rank_rows(struct table *table, const char *order);
/* Sorts by the order of @values, with any other value last. The sort is stable. */
void order_rows(struct table *table, const char *column, const char *values);

/* Turns what was typed for --by into columns, or refuses it. */
void check_groups(struct options *options, const char *allowed);
/* Groups as table_group() does, but keeps the owners of a reused inode apart. */
struct table *group_rows(const struct snapshot *snapshot, struct table *table,
			 const char *keys, const char *sums);

/* Returns " on eth0 in web", or as much of that as is known. */
const char *place_words(const struct snapshot *snapshot, const struct row *row);
/* Returns a cell with its namespace named, its time in units or its module added. */
const char *readable_cell(const struct snapshot *snapshot,
			  const struct row *row, const char *column);
void add_readable_cell(struct grid *grid, const struct snapshot *snapshot,
		       const struct row *row, const char *column);
/* Whether print_rows() would stay within TEXT_WIDTH. */
bool rows_fit(const struct snapshot *snapshot, const struct table *table,
	      const char *columns);
/* Prints those columns, aligned. A table with no rows prints nothing at all. */
void print_rows(FILE *out, const struct snapshot *snapshot,
		const struct table *table, const char *columns);

#endif
