// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "output/text.h"

#define ESCAPE_LEN	4	/* \xNN */

const char *text_escape(const char *raw)
{
	char *text, *end;
	bool reserved;

	if (!raw || !*raw)
		return "-";
	reserved = streq(raw, "-") || streq(raw, "*");
	text = arena_alloc(&scratch, ESCAPE_LEN * strlen(raw) + 1);
	for (end = text; *raw; raw++) {
		if (reserved || *raw < '!' || *raw > '~' || *raw == '\\')
			end += sprintf(end, "\\x%02x", (unsigned char)*raw);
		else
			*end++ = *raw;
	}
	return text;
}

/* Returns the byte that an escape at @text stands for, or -1. */
static int escaped_byte(const char *text)
{
	if (!starts_with(text, "\\x") || !isxdigit((unsigned char)text[2]) ||
	    !isxdigit((unsigned char)text[3]))
		return -1;
	return strtol((char[]){ text[2], text[3], '\0' }, NULL, 16);
}

static const char *unescape(const char *cell, bool only_spaces)
{
	char *raw = arena_alloc(&scratch, strlen(cell) + 1), *end = raw;

	while (*cell) {
		int byte = escaped_byte(cell);

		if (byte > 0 && (byte == ' ' || !only_spaces)) {
			*end++ = byte;
			cell += ESCAPE_LEN;
		} else {
			*end++ = *cell++;
		}
	}
	return raw;
}

const char *text_unescape(const char *cell)
{
	return unescape(cell, false);
}

const char *text_spaced(const char *cell)
{
	return unescape(cell, true);
}

const char *shell_quote(const char *cell)
{
	const char *raw = text_unescape(cell), *p;
	bool plain = *raw && *raw != '=', simple = true;
	char *word, *end;

	for (p = raw; *p; p++) {
		plain &= isalnum((unsigned char)*p) || strchr("_-+.,/:@=", *p);
		simple &= *p >= ' ' && *p <= '~' && *p != '\'';
	}
	if (plain)
		return raw;
	if (simple)
		return strf("'%s'", raw);
	word = arena_alloc(&scratch, ESCAPE_LEN * strlen(raw) + sizeof("$''"));
	end = stpcpy(word, "$'");
	for (p = raw; *p; p++) {
		if (*p < ' ' || *p > '~' || strchr("\\'!", *p))
			end += sprintf(end, "\\x%02x", (unsigned char)*p);
		else
			*end++ = *p;
	}
	*end = '\'';
	return word;
}

const char *text_lower(const char *text)
{
	char *lower = arena_strndup(&scratch, text, strlen(text));

	for (char *p = lower; *p; p++)
		*p = tolower((unsigned char)*p);
	return lower;
}

const char *format_count(uint64_t count)
{
	if (count < 1000)
		return strf("%" PRIu64, count);
	return strf("%s,%03" PRIu64, format_count(count / 1000), count % 1000);
}

static const char *three_digits(double value, const char *unit)
{
	return strf("%.*f%s", value < 9.995 ? 2 : value < 99.95, value, unit);
}

const char *format_ns(uint64_t ns)
{
	uint64_t s = ns / NS_PER_SEC;

	if (ns < 1000)
		return strf("%" PRIu64 "ns", ns);
	if (ns < 999500)
		return three_digits(ns / 1e3, "us");
	if (ns < 999500000)
		return three_digits(ns / 1e6, "ms");
	if (s < 100)
		return three_digits(ns / 1e9, "s");
	if (s < 3600)
		return strf("%" PRIu64 "m%02" PRIu64 "s", s / 60, s % 60);
	if (s < 86400)
		return strf("%" PRIu64 "h%02" PRIu64 "m", s / 3600, s / 60 % 60);
	return strf("%" PRIu64 "d%02" PRIu64 "h", s / 86400, s / 3600 % 24);
}

const char *format_seconds(uint64_t ns)
{
	return ns < 100 * NS_PER_SEC ? strf("%" PRIu64 "s", (uint64_t)(ns / NS_PER_SEC)) :
				       format_ns(ns);
}

const char *format_bytes(uint64_t bytes)
{
	const char *unit = "KMGTPE";
	double value = bytes / 1024.0;

	if (bytes < 1024)
		return strf("%" PRIu64 "B", bytes);
	for (; value >= 1024; value /= 1024)
		unit++;
	return strf("%.*f%ciB", value < 99.95, value, *unit);
}

const char *format_bit_rate(uint64_t bits)
{
	const char *unit = "kMGTPE";
	double value = bits / 1e3;

	for (; value >= 1e3; value /= 1e3)
		unit++;
	return strf("%.4g %cbit/s", value, *unit);
}

const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

double percent(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * part / whole : 0;
}

static bool wants_colour(void)
{
	static int wanted = -1;

	if (wanted < 0)
		wanted = isatty(STDOUT_FILENO) && !*(getenv("NO_COLOR") ?: "") &&
			 !streq(getenv("TERM") ?: "dumb", "dumb");
	return wanted;
}

const char *colour_code(enum colour colour)
{
	static const char codes[][6] = {
		[COLOUR_NONE] = "\033[0m",	[COLOUR_BOLD] = "\033[1m",
		[COLOUR_DIM] = "\033[2m",	[COLOUR_RED] = "\033[31m",
		[COLOUR_YELLOW] = "\033[33m",	[COLOUR_GREEN] = "\033[32m",
		[COLOUR_CYAN] = "\033[36m",	[COLOUR_REVERSE] = "\033[7m",
	};

	return wants_colour() ? codes[colour] : "";
}

const char *coloured(enum colour colour, const char *text)
{
	if (colour == COLOUR_NONE || !wants_colour())
		return text;
	return strf("%s%s%s", colour_code(colour), text,
		    colour_code(COLOUR_NONE));
}

enum colour class_colour(const char *class)
{
	if (streq(class, "loss"))
		return COLOUR_RED;
	if (streq(class, "policy"))
		return COLOUR_YELLOW;
	if (streq(class, "stray"))
		return COLOUR_CYAN;
	return streq(class, "noise") ? COLOUR_DIM : COLOUR_NONE;
}

/* Counts columns on the screen, where a colour's escape sequence takes none. */
static int visible_width(const char *text, size_t len)
{
	bool in_sequence = false;
	int width = 0;

	for (size_t i = 0; i < len; i++) {
		in_sequence |= text[i] == '\033';
		width += !in_sequence;
		in_sequence &= text[i] != 'm';
	}
	return width;
}

void print_wrapped(const char *first, int indent, const char *text)
{
	print_within(TEXT_WIDTH, first, indent, text);
}

void print_within(int columns, const char *first, int indent, const char *text)
{
	int column = visible_width(first, strlen(first));
	bool fresh = true;

	fputs(first, stdout);
	while (*(text += strspn(text, " "))) {
		int len = strcspn(text, " "), width = visible_width(text, len);

		if (!fresh && column + 1 + width > columns) {
			printf("\n%*s", indent, "");
			column = indent;
			fresh = true;
		}
		printf("%s%.*s", fresh ? "" : " ", len, text);
		column += width + !fresh;
		fresh = false;
		text += len;
	}
	putchar('\n');
}
