// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "model/parse.h"
#include "model/saved.h"
#include "output/text.h"

#define MAGIC	"netdropmon-snapshot"
#define FORMAT	"1"
#define END	"[end of"
#define BOM	"\xef\xbb\xbf"

/* Adds the words of @text to a CRC-32, as in gzip, each followed by a newline. */
static uint32_t crc_words(uint32_t crc, const char *text, size_t len)
{
	static uint32_t table[256];
	bool in_word = false;

	for (uint32_t i = 0; !table[255]; i++) {
		table[i] = i;
		for (int bit = 0; bit < 8; bit++)
			table[i] = table[i] >> 1 ^ (table[i] & 1) * 0xedb88320;
	}
	crc = ~crc;
	for (size_t i = 0; i <= len; i++) {
		uint8_t byte = i < len ? text[i] : ' ';
		bool blank = byte == ' ' || byte == '\t' || byte == '\r';

		if (!blank || in_word)
			crc = table[(crc ^ (blank ? '\n' : byte)) & 0xff] ^
			      crc >> 8;
		in_word = !blank;
	}
	return ~crc;
}

static const char *without_spaces(const char *text)
{
	return strchr(text, ' ') ? text_escape(text_unescape(text)) : text;
}

/*
 * Copies @cells to @line in a form that is sure to open again. A leading bracket
 * is escaped, so that only a title starts with one. If the line would pass the
 * limit, its longest cells become unknown, since part of a rule would mislead.
 */
static void make_line(const char **line, const char *const *cells, size_t count)
{
	size_t len = count - 1;

	for (size_t i = 0; i < count; i++) {
		line[i] = cells[i][strspn(cells[i], " ")] ? cells[i] : "-";
		if (i + 1 < count)
			line[i] = without_spaces(line[i]);
		if (!i && *line[i] == '[')
			line[i] = strf("\\x5b%s", line[i] + 1);
		len += strlen(line[i]);
	}
	while (len > LINE_MAX_BYTES) {
		size_t longest = 0;

		for (size_t i = 1; i < count; i++)
			if (strlen(line[i]) > strlen(line[longest]))
				longest = i;
		len -= strlen(line[longest]) - 1;
		line[longest] = "-";
	}
}

static uint32_t crc_line(uint32_t crc, const char *const *cells, size_t count)
{
	const char *line[TABLE_MAX_COLUMNS];

	make_line(line, cells, count);
	for (size_t i = 0; i < count; i++)
		crc = crc_words(crc, line[i], strlen(line[i]));
	return crc;
}

static void print_line(FILE *out, const char *const *cells, size_t count)
{
	const char *line[TABLE_MAX_COLUMNS];

	make_line(line, cells, count);
	for (size_t i = 0; i < count; i++) {
		fputs_unlocked(line[i], out);
		putc_unlocked(i + 1 < count ? ' ' : '\n', out);
	}
}

static void print_section(FILE *out, const struct table *table)
{
	uint32_t crc = crc_line(0, table->columns, table->nr_columns);

	for_each_row(row, table)
		crc = crc_line(crc, row->cells, table->nr_columns);
	fprintf(out, "\n[%s] crc32=%08" PRIx32 "\n", table->name, crc);
	print_line(out, table->columns, table->nr_columns);
	for_each_row(row, table)
		print_line(out, row->cells, table->nr_columns);
}

void saved_print(FILE *out, const struct snapshot *snapshot)
{
	size_t sections = 0;

	fputs(MAGIC " " FORMAT "\n", out);
	for (struct table *table = snapshot->tables; table; table = table->next) {
		print_section(out, table);
		sections++;
	}
	fprintf(out, "\n[end of %zu sections]\n", sections);
}

static char *current_line(const struct lines *lines)
{
	char *line = arena_strndup(&scratch, lines->line, lines->len);

	for (char *tab = line; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	return line;
}

/* Returns the value of "key=value" in a section's title, or NULL. */
static const char *attribute(const char *title, const char *key)
{
	const char *word;

	while ((word = next_word(&title)))
		if (starts_with(word, key))
			return word + strlen(key);
	return NULL;
}

static int parse_magic(struct lines *lines, struct error *error)
{
	const char *rest, *format;
	int more;

	if (lines->end - lines->next >= 3 && !memcmp(lines->next, BOM, 3))
		lines->next += 3;
	more = lines_next(lines, error);
	if (!more)
		return fail(error, "line 1: the file is empty");
	rest = current_line(lines);
	if (!streq(next_word(&rest) ?: "", MAGIC))
		return fail(error,
			    "line %zu: %snot a file from netdropmon save, which starts with \"%s\"",
			    lines->number, lines->len <= LINE_MAX_BYTES ? "" :
			    strf(LINE_TOO_LONG ", and ", LINE_MAX_BYTES), MAGIC);
	format = next_word(&rest);
	if (!format)
		return fail(error, "line %zu: no format number: the file is cut short or damaged",
			    lines->number);
	if (strchr(format, '\r'))
		return fail(error,
			    "line %zu: the lines end in CR alone; convert them with tr '\\r' '\\n'",
			    lines->number);
	if (!streq(format, FORMAT))
		return fail(error,
			    "line %zu: the file has format %.20s, and this netdropmon reads %s; use a later release",
			    lines->number, format, FORMAT);
	return MIN(more, 0);
}

int saved_check_start(const char *text, size_t len, struct error *error)
{
	struct lines lines = { text, text + len };

	if (!parse_magic(&lines, error))
		return 0;
	/* A line that reaches the end of @text may go on, and be right after all. */
	return lines.next < lines.end || lines.len > LINE_MAX_BYTES ? -1 : 0;
}

/* Moves to the next line, which must exist: a file ends with its END line. */
static int advance(struct lines *lines, struct error *error)
{
	int more = lines_next(lines, error);

	if (!more)
		return fail(error, "line %zu: the file is cut short: its last line is missing",
			    lines->number);
	return more < 0 ? -1 : 0;
}

/* A mail program may insert no-break spaces, which the user cannot see. */
static int add_hint(const struct lines *lines, struct error *error)
{
	for (size_t i = 0; i < lines->len; i++)
		if (lines->line[i] & 0x80)
			return fail(error, "%s; the line is no longer plain ASCII",
				    strf("%s", error->text));
	return -1;
}

/* Reads a section's header and rows, and stops on the next title. */
static int parse_body(struct snapshot *snapshot, const char *name,
		      struct lines *lines, uint32_t *crc, struct error *error)
{
	struct table *table = NULL;

	while (!advance(lines, error)) {
		struct lines rest = *lines;

		if (*lines->line == '[')
			return table || !name ? 0 :
			       fail(error, "line %zu: [%s] has no header",
				    lines->number, name);
		/* If no line follows, report the cut and not the broken row. */
		if (advance(&rest, error))
			break;
		if (!name)
			continue;
		*crc = crc_words(*crc, lines->line, lines->len);
		if (table && parse_row(table, lines, error))
			return add_hint(lines, error);
		table = table ?: parse_header(snapshot, name, lines, error);
		if (!table)
			return add_hint(lines, error);
	}
	return -1;
}

static int parse_section(struct snapshot *snapshot, struct lines *lines,
			 struct error *error)
{
	const char *title = current_line(lines), *close = strchr(title, ']');
	const char *name, *expected = attribute(title, "crc32=");
	size_t first = lines->number;
	uint32_t crc = 0;

	if (*title != '[' || !close)
		return fail(error,
			    "line %zu: expected a title such as [drops]: the file is cut short or damaged",
			    first);
	name = strf("%.*s", (int)(close - title - 1), title + 1);
	if (snapshot_has(snapshot, name))
		return fail(error, "line %zu: a second [%s]", first, name);
	/* A section from a later release is skipped unread. */
	if (!schema_find(name))
		return parse_body(snapshot, NULL, lines, &crc, error);
	if (parse_body(snapshot, name, lines, &crc, error))
		return -1;
	if (expected && strcasecmp(expected, strf("%08" PRIx32, crc)))
		return fail(error,
			    "line %zu: [%s] is damaged: lines %zu to %zu do not match its checksum; if you edited them, remove crc32=",
			    first, name, first + 1, lines->number - 1);
	return 0;
}

static int parse_end(struct snapshot *snapshot, struct lines *lines,
		     size_t sections, struct error *error)
{
	const char *rest = current_line(lines) + strlen(END);
	const char *count = next_word(&rest) ?: "";
	uint64_t written;

	if (!parse_u64(count, &written) ||
	    !streq(next_word(&rest) ?: "", "sections]"))
		return fail(error, "line %zu: the file is cut short in its last line",
			    lines->number);
	if (sections < written)
		return fail(error, "line %zu: the file is damaged: it has %zu of its %s sections",
			    lines->number, sections, count);
	for_each_schema(schema)
		if (schema->flags & TABLE_REQUIRED &&
		    !snapshot_has(snapshot, schema->name))
			return fail(error, "line %zu: the file is damaged: it has no [%s]",
				    lines->number, schema->name);
	if (lines_next(lines, error))
		return fail(error, "line %zu: text after the end", lines->number);
	return 0;
}

static int parse_file(struct snapshot *snapshot, struct lines *lines,
		      struct error *error)
{
	size_t sections = 0;

	if (parse_magic(lines, error) || advance(lines, error))
		return -1;
	for (; !starts_with(current_line(lines), END); sections++)
		if (parse_section(snapshot, lines, error))
			return -1;
	return parse_end(snapshot, lines, sections, error);
}

struct snapshot *saved_parse(const char *text, size_t len, struct error *error)
{
	struct snapshot *snapshot = snapshot_new();
	struct lines lines = { text, text + len };

	if (parse_file(snapshot, &lines, error)) {
		snapshot_free(snapshot);
		return NULL;
	}
	snapshot->is_difference =
		is_known(snapshot_value(snapshot, "host", "interval_ns"));
	return snapshot;
}
