/* SPDX-License-Identifier: GPL-2.0 */
/* The text of a debugfs file: an aligned table, or plain lines. */
#ifndef NDM_TEXT_H
#define NDM_TEXT_H

#include <linux/types.h>

#define NDM_MAX_COLUMNS 64

/**
 * struct ndm_text - a file being written; starts as all zeros
 * @data: the text. Until ndm_text_finish(), a NUL ends each cell.
 * @len: bytes in use
 * @size: bytes allocated
 * @error: the first failure; writers need not check for one
 * @columns: cells in a row, or 0 for plain lines
 * @column: the cell being written
 * @cell: where that cell starts
 * @rows: complete rows, the header included
 * @numeric: a bit for each column that is aligned to the right
 * @width: the widest cell of each column
 */
struct ndm_text {
	char *data;
	size_t len;
	size_t size;
	int error;
	unsigned int columns;
	unsigned int column;
	size_t cell;
	size_t rows;
	u64 numeric;
	unsigned int width[NDM_MAX_COLUMNS];
};

__printf(2, 3) void ndm_text_add(struct ndm_text *text, const char *fmt, ...);
void ndm_text_add_escaped(struct ndm_text *text, const char *name,
			  bool keep_spaces);
size_t ndm_text_add_cut(struct ndm_text *text, const char *name, size_t width);
void ndm_text_header(struct ndm_text *text, const char *names);
int ndm_text_finish(struct ndm_text *text);
void ndm_text_free(struct ndm_text *text);

/* A row ends by itself with its last cell. */
void ndm_cell_end(struct ndm_text *text);
__printf(2, 3) void ndm_cell(struct ndm_text *text, const char *fmt, ...);
void ndm_cell_word(struct ndm_text *text, const char *word);
void ndm_cell_u64(struct ndm_text *text, u64 value);
void ndm_cell_u64_if(struct ndm_text *text, bool known, u64 value);
void ndm_cell_name(struct ndm_text *text, const char *name);
void ndm_cell_address(struct ndm_text *text, bool ipv6, const void *address);
void ndm_cell_age(struct ndm_text *text, u64 then);

#endif
