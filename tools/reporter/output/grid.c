// SPDX-License-Identifier: GPL-2.0
#include <libsmartcols/libsmartcols.h>
#include <stdlib.h>

#include "output/grid.h"

struct grid {
	struct libscols_table *table;
	struct libscols_line *line;
	size_t column;
};

static void check(bool done)
{
	if (!done)
		out_of_memory();
}

struct grid *grid_new(const char *headings)
{
	struct grid *grid = xalloc(1, sizeof(*grid));
	char *heading;

	grid->table = scols_new_table();
	check(grid->table);
	/* Cells are escaped already, and must never be cut to fit. */
	scols_table_enable_noencoding(grid->table, 1);
	scols_table_set_termforce(grid->table, SCOLS_TERMFORCE_NEVER);
	scols_table_enable_colors(grid->table, !!*colour_code(COLOUR_BOLD));
	while ((heading = next_word(&headings))) {
		char *right = strchr(heading, '>');

		if (right)
			*right = '\0';
		check(scols_table_new_column(grid->table, heading, 0,
					     right ? SCOLS_FL_RIGHT : 0));
	}
	return grid;
}

void grid_add_coloured(struct grid *grid, enum colour colour, const char *text)
{
	if (!grid->column)
		grid->line = scols_table_new_line(grid->table, NULL);
	check(grid->line && !scols_line_set_data(grid->line, grid->column, text));
	if (colour != COLOUR_NONE && *colour_code(colour))
		scols_cell_set_color(scols_line_get_cell(grid->line, grid->column),
				     colour_code(colour));
	grid->column = (grid->column + 1) % scols_table_get_ncols(grid->table);
}

void grid_add(struct grid *grid, const char *text)
{
	grid_add_coloured(grid, COLOUR_NONE, text);
}

void grid_print(struct grid *grid, FILE *out)
{
	scols_table_set_stream(grid->table, out);
	if (grid->line)
		check(!scols_print_table(grid->table));
	scols_unref_table(grid->table);
	free(grid);
}
