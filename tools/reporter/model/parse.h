/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Text to tables, for debugfs and for saved files. Nothing here reads a file,
 * and bad input never exits. Text needs no NUL at its end.
 */
#ifndef MODEL_PARSE_H
#define MODEL_PARSE_H

#include "model/snapshot.h"

#define LINE_MAX_BYTES	65536
#define LINE_TOO_LONG	"longer than the limit of %d bytes"

/* A cursor over text. Set @next and @end; @line and @len are its results. */
struct lines {
	const char *next, *end, *line;
	size_t len, number;
};

/* Moves to the next line that is not blank, and trims it. Returns 0 at the end. */
int lines_next(struct lines *lines, struct error *error);

/* Adds an empty table, with the current line as its header. */
struct table *parse_header(struct snapshot *snapshot, const char *name,
			   const struct lines *lines, struct error *error);
/* Adds the current line as a row, escaping whatever a cell may not hold. */
int parse_row(struct table *table, const struct lines *lines,
	      struct error *error);

/* Adds the text of a debugfs file as the table @name. */
int parse_table(struct snapshot *snapshot, const char *name, const char *text,
		size_t len, struct error *error);
/* Adds the "key: value" lines of the file status. */
int parse_status(struct snapshot *snapshot, const char *text, size_t len,
		 struct error *error);

#endif
