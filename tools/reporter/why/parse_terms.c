// SPDX-License-Identifier: GPL-2.0
/* Parsing what is inside a line of knowledge: facts, conditions and text. */
#include <ctype.h>

#include "match.h"
#include "why/parser.h"

static const char *const operators[] = {
	[TEST_KNOWN] = "",	[TEST_MATCHES] = "=",	[TEST_DIFFERS] = "!=",
	[TEST_LESS] = "<",	[TEST_AT_MOST] = "<=",	[TEST_EQUAL] = "==",
	[TEST_AT_LEAST] = ">=",	[TEST_MORE] = ">",
};

static const char *const formats[] = {
	[FORMAT_COUNT] = "n",	[FORMAT_BYTES] = "bytes", [FORMAT_NS] = "ns",
	[FORMAT_RATE] = "rate",	[FORMAT_PLAIN] = "plain", [FORMAT_RAW] = "raw",
};

static bool relation_has(const struct parser *parser,
			 const struct relation *relation, const char *column)
{
	const char *tables = relation->table ?: parser->tables, *table;

	if (streq(column, "count"))
		return relation->list;
	if (relation->columns)
		return has_word(relation->columns, column);
	while ((table = next_word(&tables)))
		if (table_has_column(table, column))
			return true;
	return false;
}

int parse_fact(struct parser *parser, const char *name, struct operand *operand)
{
	struct reference *found = &operand->reference;

	operand->name = name;
	if (!reference_named(found, name))
		return refuse(parser, name, "unknown %s \"%.*s\"",
			      found->member ? "related row" : "fact",
			      (int)strcspn(name, "."), name);
	if (found->family && !found->family->has(found->member))
		return refuse(parser, name, "\"%s\" is never gathered", name);
	if (found->relation && !relation_has(parser, found->relation, found->member))
		return refuse(parser, name, "\"%s\" has no column \"%s\"",
			      found->relation->name, found->member);
	return 0;
}

/* Cuts "*N" or "/N" off the end of @text. */
static int parse_factor(struct parser *parser, char *text, char sign,
			uint64_t *factor)
{
	char *at = strrchr(text, sign);

	*factor = 1;
	if (!at)
		return 0;
	if (!parse_u64(at + 1, factor) || !*factor)
		return refuse(parser, text, "\"%c\" in \"%s\" needs a number above 0",
			      sign, text);
	*at = '\0';
	return 0;
}

static int parse_operand(struct parser *parser, char *text,
			 struct operand *operand)
{
	if (parse_factor(parser, text, '/', &operand->over) ||
	    parse_factor(parser, text, '*', &operand->times))
		return -1;
	if (!isdigit((unsigned char)*text))
		return parse_fact(parser, text, operand);
	if (!parse_u64(text, &operand->number))
		return refuse(parser, text, "\"%s\" is not a number", text);
	return 0;
}

int check_patterns(struct parser *parser, const char *patterns)
{
	const char *rest = patterns;
	size_t len;

	do {
		len = strcspn(rest, "|");
		if (!len || len > PATTERN_MAX_BYTES)
			return refuse(parser, patterns,
				      "each pattern of \"%s\" must have 1 to %d bytes",
				      patterns, PATTERN_MAX_BYTES);
		rest += len;
	} while (*rest++);
	return 0;
}

static int parse_term(struct parser *parser, char *word, struct term *term)
{
	char *sign, *right;
	int test;

	term->negated = *word == '!';
	word += term->negated;
	sign = word + strcspn(word, "=!<>");
	right = sign + strspn(sign, "=!<>");
	test = position_of(strf("%.*s", (int)(right - sign), sign), operators,
			   ARRAY_SIZE(operators));
	if (test < 0)
		return refuse(parser, word, "unknown operator in \"%s\"", word);
	term->test = test;
	*sign = '\0';
	if (test >= TEST_LESS)
		return parse_operand(parser, word, &term->left) ?:
		       parse_operand(parser, right, &term->right);
	term->patterns = right;
	if (test != TEST_KNOWN && check_patterns(parser, right))
		return -1;
	return parse_fact(parser, word, &term->left);
}

int parse_condition(struct parser *parser, char *text, const struct term **first)
{
	struct term *term;
	char *word;

	while ((word = take_word(&text))) {
		term = arena_alloc(parser->arena, sizeof(*term));
		if (parse_term(parser, word, term))
			return -1;
		*first = term;
		first = &term->next;
	}
	return 0;
}

/* "FACT", "FACT*2" or "FACT:FORMAT" */
static int parse_field(struct parser *parser, char *field, bool in_command,
		       struct piece *piece)
{
	struct operand *value = arena_alloc(parser->arena, sizeof(*value));
	char *name = strsep(&field, ":");
	int format = FORMAT_NONE;
	bool for_shell;

	if (field)
		format = position_of(field, formats, ARRAY_SIZE(formats));
	if (format < 0)
		return refuse(parser, strf(":%s}", field), "unknown format \"%s\"",
			      field);
	for_shell = format >= FORMAT_PLAIN;
	if (field && in_command != for_shell)
		return refuse(parser, strf(":%s}", field),
			      "the format \"%s\" is %s for commands", field,
			      in_command ? "not" : "only");
	piece->value = value;
	piece->format = format;
	return parse_operand(parser, name, value);
}

/* A brace before a space is no field: nft has such in its commands. */
static char *find_field(char *text)
{
	while ((text = strchr(text, '{')) && text[1] == ' ')
		text++;
	return text;
}

int parse_text(struct parser *parser, char *text, struct line *line)
{
	const struct piece **next = &line->pieces;
	char *field, *end;

	if (!*text)
		return refuse(parser, NULL, "the line has no text");
	while (*text) {
		struct piece *piece = arena_alloc(parser->arena, sizeof(*piece));

		piece->text = text;
		*next = piece;
		next = &piece->next;
		field = find_field(text);
		if (!field)
			break;
		end = strchr(field, '}');
		if (!end)
			return refuse(parser, field, "\"{\" is not closed");
		*field = '\0';
		*end = '\0';
		if (parse_field(parser, field + 1, is_command(line->keyword), piece))
			return -1;
		text = end + 1;
	}
	return 0;
}

/* A name with no dot is a counter's; another is a column, as socket.DROPS. */
int parse_counters(struct parser *parser, char *text, struct line *line)
{
	const struct piece **next = &line->pieces;
	char *name;

	while ((name = take_word(&text))) {
		struct operand *value = arena_alloc(parser->arena, sizeof(*value));
		struct piece *piece = arena_alloc(parser->arena, sizeof(*piece));
		const char *full = strchr(name, '.') ? name : strf("n.%s", name);

		*piece = (struct piece){ name, value };
		*next = piece;
		next = &piece->next;
		if (parse_fact(parser,
			       arena_strndup(parser->arena, full, strlen(full)),
			       value))
			return -1;
	}
	return line->pieces ? 0 : refuse(parser, NULL, "the line names no counter");
}
