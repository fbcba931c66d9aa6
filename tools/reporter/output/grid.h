/* SPDX-License-Identifier: GPL-2.0 */
/* Aligned tables for people, through libsmartcols. */
#ifndef OUTPUT_GRID_H
#define OUTPUT_GRID_H

#include <stdio.h>

#include "output/text.h"

struct grid;

/* @headings are split by spaces; one that ends in ">" is aligned right. */
struct grid *grid_new(const char *headings);
/* Copies the next cell, which is printable ASCII. Rows fill from the left. */
void grid_add(struct grid *grid, const char *text);
void grid_add_coloured(struct grid *grid, enum colour colour, const char *text);
/* Prints it, unless it has no rows, and frees it. */
void grid_print(struct grid *grid, FILE *out);

#endif
