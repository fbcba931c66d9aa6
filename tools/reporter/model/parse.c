// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdio.h>

#include "model/parse.h"

/* This runs on each byte of a file, and -Os would leave it a call. */
static __always_inline bool is_blank(char c)
{
	return c <= ' ' && (c == ' ' || c == '\t' || c == '\r');
}

static const char *skip_blanks(const char *at, const char *end)
{
	while (at < end && is_blank(*at))
		at++;
	return at;
}

static const char *skip_word(const char *at, const char *end)
{
	while (at < end && !is_blank(*at))
		at++;
	return at;
}

int lines_next(struct lines *lines, struct error *error)
{
	while (lines->next < lines->end) {
		const char *start = lines->next;
		const char *end = memchr(start, '\n', lines->end - start);

		lines->next = end ? end + 1 : lines->end;
		lines->number++;
		end = end ?: lines->end;
		start = skip_blanks(start, end);
		while (end > start && is_blank(end[-1]))
			end--;
		lines->line = start;
		lines->len = end - start;
		if (memchr(start, '\0', lines->len))
			return fail(error, "line %zu: a NUL byte: this is not plain text",
				    lines->number);
		if (lines->len > LINE_MAX_BYTES)
			return fail(error, "line %zu: " LINE_TOO_LONG, lines->number,
				    LINE_MAX_BYTES);
		if (lines->len)
			return 1;
	}
	return 0;
}

static __always_inline bool needs_escape(const char *at, const char *end)
{
	if (*at != '\\')
		return *at < ' ' || *at > '~';
	return end - at < 4 || at[1] != 'x' ||
	       !isxdigit((unsigned char)at[2]) ||
	       !isxdigit((unsigned char)at[3]);
}

/* Anyone may have written a saved file, so the form of a cell is enforced. */
static const char *make_cell(struct arena *arena, const char *start,
			     const char *end)
{
	const char *at = start;
	char *text, *out;

	if (start == end || (end - start == 1 && *start == '-'))
		return "-";
	while (at < end && !needs_escape(at, end))
		at++;
	if (at == end)
		return arena_strndup(arena, start, end - start);
	text = arena_alloc(arena, 4 * (end - start) + 1);
	for (at = start, out = text; at < end; at++) {
		if (needs_escape(at, end))
			out += sprintf(out, "\\x%02x", (unsigned char)*at);
		else
			*out++ = *at;
	}
	return text;
}

static int check_header(const struct table *table, size_t line,
			struct error *error)
{
	const char *required = NULL, *column;

	if (!table->nr_columns || table->nr_columns > TABLE_MAX_COLUMNS)
		return fail(error, "line %zu: %zu columns, and the range is 1 to %d",
			    line, table->nr_columns, TABLE_MAX_COLUMNS);
	if (table->schema)
		required = schema_columns(table->schema, COLUMN_REQUIRED);
	while ((column = next_word(&required)))
		if (table_column(table, column) < 0)
			return fail(error, "line %zu: the header of %s lacks the column %s",
				    line, table->name, column);
	for (size_t i = 0; i < table->nr_columns; i++)
		if (table_column(table, table->columns[i]) != (int)i)
			return fail(error, "line %zu: %s has the column %s twice",
				    line, table->name, table->columns[i]);
	return 0;
}

struct table *parse_header(struct snapshot *snapshot, const char *name,
			   const struct lines *lines, struct error *error)
{
	char *header = arena_strndup(&scratch, lines->line, lines->len);
	struct table *table;

	for (char *at = header; *at; at++) {
		if (is_blank(*at))
			*at = ' ';
		else if (*at < ' ' || *at > '~' || *at == ',' || *at == '\\')
			*at = '?';
	}
	table = snapshot_add(snapshot, name, header);
	return check_header(table, lines->number, error) ? NULL : table;
}

/*
 * A damaged count of the module's would pass for 0, so it is refused. Evidence
 * is optional, and a cell of it that is no number simply proves nothing.
 */
static bool fits_column(const struct row *row, size_t i)
{
	const struct column *column = row->table->types[i];
	uint64_t value;

	if (!column_is_numeric(column) || row->table->schema->origin == ORIGIN_HOST)
		return true;
	return parse_u64(row->cells[i], &value) ||
	       (column->type != COLUMN_COUNT && !is_known(row->cells[i]));
}

int parse_row(struct table *table, const struct lines *lines,
	      struct error *error)
{
	const char *at = lines->line, *end = at + lines->len;
	struct row *row = table_add(table);

	for (size_t i = 0; i < table->nr_columns; i++) {
		bool last = i + 1 == table->nr_columns;
		const char *stop = last ? end : skip_word(at, end);

		if (at == end)
			return fail(error, "line %zu: a row of %s has %zu of its %zu columns",
				    lines->number, table->name, i,
				    table->nr_columns);
		row->cells[i] = make_cell(table->arena, at, stop);
		if (!fits_column(row, i))
			return fail(error,
				    "line %zu: %s is \"%.40s\", which is not a number below 2^64",
				    lines->number, table->columns[i],
				    row->cells[i]);
		at = skip_blanks(stop, end);
	}
	return 0;
}

int parse_table(struct snapshot *snapshot, const char *name, const char *text,
		size_t len, struct error *error)
{
	struct lines lines = { text, text + len };
	int more = lines_next(&lines, error);
	struct table *table;

	if (more <= 0)
		return more ?: fail(error, "line 1: no header");
	table = parse_header(snapshot, name, &lines, error);
	if (!table)
		return -1;
	while ((more = lines_next(&lines, error)) > 0)
		if (parse_row(table, &lines, error))
			return -1;
	return more;
}

int parse_status(struct snapshot *snapshot, const char *text, size_t len,
		 struct error *error)
{
	struct table *table = snapshot_add(snapshot, "status", "KEY VALUE");
	struct lines lines = { text, text + len };
	int more;

	while ((more = lines_next(&lines, error)) > 0) {
		const char *end = lines.line + lines.len;
		const char *colon = skip_word(lines.line, end) - 1;
		struct row *row;

		if (*colon != ':')
			return fail(error, "line %zu: not \"key: value\"",
				    lines.number);
		row = table_add(table);
		row->cells[0] = make_cell(table->arena, lines.line, colon);
		row->cells[1] = make_cell(table->arena,
					  skip_blanks(colon + 1, end), end);
	}
	return more;
}
