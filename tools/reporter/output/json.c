// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <stdio.h>

#include "output/json.h"

/* Deeper members share a line, so that a row of a table is one line. */
#define LINE_DEPTH	2

static char closers[16];
static size_t depth;
static bool needs_comma;

static void put_quoted(const char *text)
{
	putchar_unlocked('"');
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			putchar_unlocked('\\');
		if (*text >= ' ' && *text <= '~')
			putchar_unlocked(*text);
		else
			printf("\\\\x%02x", (unsigned char)*text);
	}
	putchar_unlocked('"');
}

static void begin_member(const char *key)
{
	if (needs_comma)
		fputs_unlocked(depth > LINE_DEPTH ? ", " : ",", stdout);
	if (depth && depth <= LINE_DEPTH)
		printf("\n%*s", 2 * (int)depth, "");
	if (key) {
		put_quoted(key);
		fputs_unlocked(": ", stdout);
	}
	needs_comma = true;
}

static void open_container(const char *key, const char *brackets)
{
	assert(depth < sizeof(closers));
	begin_member(key);
	putchar(brackets[0]);
	closers[depth++] = brackets[1];
	needs_comma = false;
}

void json_object(const char *key)
{
	open_container(key, "{}");
}

void json_array(const char *key)
{
	open_container(key, "[]");
}

void json_end(void)
{
	if (--depth < LINE_DEPTH && needs_comma)
		printf("\n%*s", 2 * (int)depth, "");
	putchar(closers[depth]);
	needs_comma = depth;
	if (!depth)
		putchar('\n');
}

void json_literal(const char *key, const char *literal)
{
	begin_member(key);
	fputs_unlocked(literal, stdout);
}

void json_string(const char *key, const char *text)
{
	json_literal(key, text ? "" : "null");
	if (text)
		put_quoted(text);
}

void json_u64(const char *key, uint64_t value)
{
	begin_member(key);
	printf("%" PRIu64, value);
}

void json_double(const char *key, double value)
{
	json_literal(key, __builtin_isfinite(value) ? strf("%.6g", value) :
						      "null");
}

void json_bool(const char *key, bool value)
{
	json_literal(key, value ? "true" : "false");
}

void json_text(const char *key, const char *cell)
{
	json_string(key, streq(cell, "-") ? NULL : cell);
}

void json_number(const char *key, const char *cell)
{
	uint64_t value;

	if (!parse_u64(cell, &value))
		cell = "null";
	while (cell[0] == '0' && cell[1])
		cell++;
	json_literal(key, cell);
}
