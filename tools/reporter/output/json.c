// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <ctype.h>
#include <stdio.h>

#include "model/columns.h"
#include "model/netns.h"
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

static void json_netns_name(const struct snapshot *snapshot,
			    const struct row *row)
{
	json_text("netns_name", cell_is(row, "NETNS", "*") ? "*" :
		  cell(row_netns(snapshot, row), "NAME"));
}

void json_place(const struct snapshot *snapshot, const struct row *row)
{
	json_number("netns", cell(row, "NETNS"));
	json_netns_name(snapshot, row);
	json_text("dev", cell(row, "DEV"));
}

void json_cells(const struct snapshot *snapshot, const struct row *row,
		const char *numbers, const char *strings)
{
	for (size_t i = 0; i < row->table->nr_columns; i++) {
		const char *column = row->table->columns[i];
		enum column_type type = column_type(column);
		char key[32] = "";

		for (size_t j = 0; column[j] && j < sizeof(key) - 1; j++)
			key[j] = tolower((unsigned char)column[j]);
		if (has_word(strings, column))
			type = COLUMN_TEXT;
		else if (has_word(numbers, column))
			type = COLUMN_NUMBER;
		if (type == COLUMN_NUMBER || type == COLUMN_COUNT)
			json_number(key, row->cells[i]);
		else if (type == COLUMN_TEXT)
			json_text(key, row->cells[i]);
		if (streq(column, "NETNS"))
			json_netns_name(snapshot, row);
	}
}

void json_table(const char *key, const struct snapshot *snapshot,
		const struct table *table)
{
	json_array(key);
	for_each_row(row, table) {
		json_object(NULL);
		json_cells(snapshot, row, NULL, NULL);
		json_end();
	}
	json_end();
}
