/* SPDX-License-Identifier: GPL-2.0 */
/* Text for people. Every result is scratch or a constant. */
#ifndef OUTPUT_TEXT_H
#define OUTPUT_TEXT_H

#include "util.h"

#define TEXT_WIDTH	100

/* From bytes to a cell and back. NULL and "" escape to "-". */
const char *text_escape(const char *raw);
const char *text_unescape(const char *cell);
/* A cell with its spaces, and nothing else, restored. */
const char *text_spaced(const char *cell);
/* A cell as one word of bash or zsh, in printable ASCII, quoted if need be. */
const char *shell_quote(const char *cell);
const char *text_lower(const char *text);

/* 1,234,567 */
const char *format_count(uint64_t count);
/* 850ns, 12.3us, 20.1ms, 1.50s, 5m03s, 2h05m, 3d04h */
const char *format_ns(uint64_t ns);
/* The same, but in whole seconds: 0s, 40s, 5m03s */
const char *format_seconds(uint64_t ns);
/* 512B, 1.5KiB */
const char *format_bytes(uint64_t bytes);
/* 1.5 Mbit/s */
const char *format_bit_rate(uint64_t bits);
/* "" for 1, and otherwise "s" */
const char *plural(uint64_t count);
double percent(uint64_t part, uint64_t whole);

enum colour {
	COLOUR_NONE, COLOUR_BOLD, COLOUR_DIM, COLOUR_RED, COLOUR_YELLOW,
	COLOUR_GREEN, COLOUR_CYAN, COLOUR_REVERSE,
};

/* The escape sequence, or "" unless stdout is a terminal that wants colour. */
const char *colour_code(enum colour colour);
const char *coloured(enum colour colour, const char *text);
enum colour class_colour(const char *class);

/* Prints @first, then @text folded between words, with later lines indented. */
void print_wrapped(const char *first, int indent, const char *text);
/* The same, within @columns instead of TEXT_WIDTH. */
void print_within(int columns, const char *first, int indent, const char *text);

#endif
