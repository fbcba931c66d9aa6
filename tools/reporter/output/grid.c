// SPDX-License-Identifier: GPL-2.0
/*
 * Cells are printable ASCII and are never cut, so a cell's width is its length.
 * That is all there is to measure, and it keeps a large report fast.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "output/grid.h"

struct grid_column {
	size_t width;
	bool aligns_right;
};

struct grid {
	struct grid_column *columns;
	size_t nr_columns, nr_cells;
	/* The headings and then the rows. A cell is its colour, its text and a NUL. */
	char *cells;
	size_t used, size;
};

struct grid *grid_new(const char *headings)
{
	struct grid *grid = xalloc(1, sizeof(*grid));
	const char *rest = headings;

	while (next_word(&rest))
		grid->nr_columns++;
	grid->columns = xalloc(grid->nr_columns, sizeof(*grid->columns));
	for (size_t i = 0; i < grid->nr_columns; i++) {
		char *heading = next_word(&headings), *mark = strchrnul(heading, '>');

		grid->columns[i].aligns_right = *mark;
		*mark = '\0';
		grid_add(grid, heading);
	}
	return grid;
}

void grid_add_coloured(struct grid *grid, enum colour colour, const char *text)
{
	struct grid_column *column = &grid->columns[grid->nr_cells++ % grid->nr_columns];
	size_t len = strlen(text);

	if (grid->used + len + 2 > grid->size) {
		grid->size = 2 * (grid->used + len + 2);
		grid->cells = xresize(grid->cells, grid->size, 1);
	}
	grid->cells[grid->used++] = colour;
	memcpy(grid->cells + grid->used, text, len + 1);
	grid->used += len + 1;
	column->width = MAX(column->width, len);
}

void grid_add(struct grid *grid, const char *text)
{
	grid_add_coloured(grid, COLOUR_NONE, text);
}

static void put_spaces(FILE *out, size_t count)
{
	while (count--)
		putc_unlocked(' ', out);
}

/* Prints a cell of column @i, and returns the cell that follows it. */
static const char *print_cell(FILE *out, const struct grid *grid, size_t i,
			      const char *cell)
{
	const struct grid_column *column = &grid->columns[i];
	bool is_last = i + 1 == grid->nr_columns;
	const char *text = cell + 1;
	size_t len = strlen(text);

	if (column->aligns_right)
		put_spaces(out, column->width - len);
	fputs_unlocked(coloured(*cell, text), out);
	if (!column->aligns_right && !is_last)
		put_spaces(out, column->width - len);
	putc_unlocked(is_last ? '\n' : ' ', out);
	return text + len + 1;
}

void grid_print(struct grid *grid, FILE *out)
{
	bool has_rows = grid->nr_cells > grid->nr_columns;
	const char *cell = grid->cells;

	for (size_t i = 0; has_rows && i < grid->nr_cells; i++)
		cell = print_cell(out, grid, i % grid->nr_columns, cell);
	free(grid->columns);
	free(grid->cells);
	free(grid);
}
