// SPDX-License-Identifier: GPL-2.0
/*
 * Parsing the knowledge's lines, and checking how they fit together. The build
 * runs this code on the same text first, so it finds no fault on a user's host.
 */
#include <ctype.h>

#include "match.h"
#include "why/parser.h"

static const char *const keywords[NR_KEYWORDS] = {
	[KEY_WHEN] = "when",		[KEY_EACH] = "each",
	[KEY_COUNT] = "count",		[KEY_UNIT] = "unit",
	[KEY_CLASS] = "class",		[KEY_PER] = "per",
	[KEY_SCOPE] = "scope",		[KEY_SHOWN] = "shown",
	[KEY_CURRENT] = "current",	[KEY_OUTAGE] = "outage",
	[KEY_FOLLOWS] = "follows",	[KEY_TITLE] = "title",
	[KEY_KERNEL] = "kernel",	[KEY_EVIDENCE] = "evidence",
	[KEY_TRY] = "try",		[KEY_RUN] = "run",
	[KEY_HOST] = "host",		[KEY_IN] = "in",
	[KEY_RISK] = "risk",
};

static const char *const shared_names[NR_SHARED] = {
	[SHARED_FLOW] = "flow",			[SHARED_ADDRESSES] = "addresses",
	[SHARED_TOO_BIG] = "too-big",
	[SHARED_NEXT_HOP] = "next-hop",		[SHARED_DEVICE] = "device",
	[SHARED_NAMESPACE] = "namespace",	[SHARED_HOST] = "host",
	[SHARED_PROCESS] = "process",
};

/**
 * struct builder - the knowledge so far
 * @parser: the line that is being parsed
 * @knowledge: the result
 * @cause: the one that is open, or NULL
 * @cause_number: the line on which it began
 * @above: its last line that does not belong to advice
 * @complete: a cause has been seen that fits every drop
 * @next_cause: where to link the next cause
 * @next_line: the same for a line
 * @next_sentence: the same for a sentence
 */
struct builder {
	struct parser parser;
	struct knowledge *knowledge;
	const struct cause *cause;
	unsigned int cause_number;
	const struct line *above;
	bool complete;
	const struct cause **next_cause;
	const struct line **next_line;
	const struct sentence **next_sentence;
};

int refuse(struct parser *parser, const char *word, const char *format, ...)
{
	const char *at = word ? strstr(parser->source, word) : NULL, *text;
	unsigned int number = parser->number;
	va_list args;

	/* A counter is written without its prefix on a "kernel" line. */
	if (word && !at && starts_with(word, "n."))
		at = strstr(parser->source, word + strlen("n."));
	for (text = parser->source; at && text < at; text++)
		number += *text == '\n';
	va_start(args, format);
	text = arena_vprintf(&scratch, format, args);
	va_end(args);
	return fail(parser->error, "%s:%u: %s", parser->file, number, text);
}

int position_of(const char *word, const char *const *names, size_t count)
{
	for (size_t i = 0; word && i < count; i++)
		if (names[i] && streq(names[i], word))
			return i;
	return -1;
}

static bool has_text(enum keyword keyword)
{
	return has_word("count unit class per title evidence try", keywords[keyword]);
}

/* "[for RELATION] [if CONDITION]: TEXT", or TEXT alone. */
static int parse_guarded_text(struct parser *parser, char *text,
			      struct line *line)
{
	char *guard = text, *word;

	if (!starts_with(text, "if ") && !starts_with(text, "for "))
		return parse_text(parser, text, line);
	text = strstr(text, ": ");
	if (!text)
		return refuse(parser, NULL, "\"if\" and \"for\" end with \": \"");
	*text = '\0';
	word = take_word(&guard);
	if (streq(word, "for")) {
		word = take_word(&guard) ?: guard;
		line->listing = relation_named(word);
		if (!line->listing)
			return refuse(parser, word, "unknown related row \"%s\"", word);
		if (line->keyword != KEY_EVIDENCE && !is_command(line->keyword))
			return refuse(parser, NULL, "\"for\" is for evidence and commands");
		word = take_word(&guard);
	}
	if (word && (!streq(word, "if") || !*guard))
		return refuse(parser, word, "expected \"if CONDITION\" or \":\"");
	return parse_condition(parser, guard, &line->condition) ?:
	       parse_text(parser, text + strlen(": "), line);
}

static int parse_class(struct parser *parser, char *text, struct line *line)
{
	if (parse_guarded_text(parser, text, line))
		return -1;
	if (line->pieces->value ||
	    !has_word("loss policy stray wait", line->pieces->text))
		return refuse(parser, NULL, "a class is loss, policy, stray or wait");
	return 0;
}

static int parse_each(struct parser *parser, char *text, struct line *line)
{
	line->argument = take_word(&text) ?: "";
	if (!table_has_column(each_table(line), "NETNS"))
		return refuse(parser, NULL, "\"%s\" is no table with namespaces",
			      line->argument);
	parser->tables = strf("%s %s", parser->tables, each_table(line));
	return parse_condition(parser, text, &line->condition);
}

static int parse_follows(struct parser *parser, char *text, struct line *line)
{
	int shared = position_of(take_word(&text), shared_names, NR_SHARED);

	line->argument = take_word(&text);
	if (shared < 0 || !line->argument)
		return refuse(parser, NULL,
			      "\"follows\" takes what is shared, such as flow or device, and then causes");
	line->shared = shared;
	return check_patterns(parser, line->argument) ?:
	       parse_condition(parser, text, &line->condition);
}

static int parse_in(struct parser *parser, char *text, struct line *line)
{
	const char *name = take_word(&text) ?: "";
	struct operand netns;

	if (parse_fact(parser, strf("%s.NETNS", name), &netns))
		return -1;
	line->place = netns.reference.relation;
	return parse_guarded_text(parser, text, line);
}

static int parse_arguments(struct parser *parser, char *text, struct line *line)
{
	switch (line->keyword) {
	case KEY_WHEN:
		parser->tables = strf("%s drops", parser->tables);
		return parse_condition(parser, text, &line->condition);
	case KEY_SHOWN:
	case KEY_CURRENT:
	case KEY_OUTAGE:
		return parse_condition(parser, text, &line->condition);
	case KEY_EACH:
		return parse_each(parser, text, line);
	case KEY_FOLLOWS:
		return parse_follows(parser, text, line);
	case KEY_IN:
		return parse_in(parser, text, line);
	case KEY_CLASS:
		return parse_class(parser, text, line);
	case KEY_SCOPE:
		return streq(text, "host") ? 0 :
		       refuse(parser, NULL, "the only scope is \"host\"");
	case KEY_KERNEL:
		return parse_counters(parser, text, line);
	default:
		return parse_guarded_text(parser, text, line);
	}
}

static bool finds_suspects(enum keyword keyword)
{
	return keyword == KEY_WHEN || keyword == KEY_EACH;
}

/* Why @line cannot come next, or NULL if it can. */
static const char *misplacement(const struct builder *builder,
				const struct line *line)
{
	const struct line *above = builder->above;

	if (!above)
		return finds_suspects(line->keyword) ? NULL :
		       "a cause begins with \"when\" or \"each\"";
	if (finds_suspects(line->keyword) && !finds_suspects(above->keyword))
		return "\"when\" and \"each\" come before a cause's other lines";
	if (belongs_to_advice(line->keyword) && above->keyword != KEY_TRY)
		return "commands and their risks come after a \"try\"";
	if (line->keyword == KEY_KERNEL && find_line(builder->cause->lines, KEY_KERNEL))
		return "a cause has only one \"kernel\" line";
	if (line->keyword == KEY_COUNT && !find_line(builder->cause->lines, KEY_EACH))
		return "\"count\" is for a cause that has \"each\"";
	return NULL;
}

static int parse_keyword(struct builder *builder, const char *word,
			 struct line *line)
{
	int keyword = position_of(word, keywords, NR_KEYWORDS);
	struct parser *parser = &builder->parser;
	const char *problem;

	line->otherwise = streq(word, "else");
	if (keyword < 0 && !line->otherwise)
		return refuse(parser, NULL, "unknown keyword \"%s\"", word);
	if (!builder->cause)
		return refuse(parser, NULL, "\"%s\" comes before any cause", word);
	if (line->otherwise && (!builder->above || !has_text(builder->above->keyword)))
		return refuse(parser, NULL, "\"else\" comes after a line that has text");
	line->keyword = line->otherwise ? (int)builder->above->keyword : keyword;
	problem = misplacement(builder, line);
	return problem ? refuse(parser, NULL, "%s", problem) : 0;
}

static int add_line(struct builder *builder, const char *word, char *text)
{
	struct parser *parser = &builder->parser;
	struct line *line = arena_alloc(parser->arena, sizeof(*line));

	line->file = parser->file;
	line->number = parser->number;
	if (parse_keyword(builder, word, line) || parse_arguments(parser, text, line))
		return -1;
	if (line->keyword == KEY_WHEN && builder->complete)
		return refuse(parser, NULL, "an earlier \"when\" has taken every drop");
	builder->complete |= line->keyword == KEY_WHEN && !line->condition;
	if (!belongs_to_advice(line->keyword))
		builder->above = line;
	*builder->next_line = line;
	builder->next_line = &line->next;
	return 0;
}

static int end_cause(struct builder *builder)
{
	const struct cause *cause = builder->cause;
	enum keyword needed = KEY_TITLE;

	if (!cause)
		return 0;
	builder->cause = NULL;
	if (find_line(cause->lines, KEY_TITLE) && find_line(cause->lines, KEY_EACH))
		needed = KEY_COUNT;
	if (find_line(cause->lines, needed))
		return 0;
	return fail(builder->parser.error, "%s:%u: the cause has no \"%s\"",
		    builder->parser.file, builder->cause_number, keywords[needed]);
}

static int begin_cause(struct builder *builder, const char *name)
{
	struct parser *parser = &builder->parser;
	struct cause *cause;

	if (end_cause(builder))
		return -1;
	if (!*name || name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-")])
		return refuse(parser, NULL,
			      "a cause's name is lower-case letters, digits and \"-\"");
	for_each_cause(other, builder->knowledge)
		if (streq(other->name, name))
			return refuse(parser, NULL, "the cause \"%s\" is in %s already",
				      name, other->lines->file);
	cause = arena_alloc(parser->arena, sizeof(*cause));
	cause->name = name;
	*builder->next_cause = cause;
	builder->next_cause = &cause->next;
	builder->next_line = &cause->lines;
	builder->cause = cause;
	builder->cause_number = parser->number;
	builder->above = NULL;
	parser->tables = "";
	return 0;
}

static int add_sentence(struct builder *builder, const char *patterns,
			const char *text)
{
	struct parser *parser = &builder->parser;
	struct sentence *sentence = arena_alloc(parser->arena, sizeof(*sentence));

	if (!*text)
		return refuse(parser, NULL, "the reason has no sentence");
	*sentence = (struct sentence){ patterns, text };
	*builder->next_sentence = sentence;
	builder->next_sentence = &sentence->next;
	return check_patterns(parser, patterns);
}

/* A copy of the line, with each run of white space as one space. */
static char *squeeze(struct parser *parser)
{
	char *text = arena_alloc(parser->arena, strlen(parser->source) + 1);
	char *end = text;

	for (const char *at = parser->source; *at; at++) {
		if (!isspace((unsigned char)*at))
			*end++ = *at;
		else if (at[1] && !isspace((unsigned char)at[1]))
			*end++ = ' ';
	}
	return text;
}

static int parse_line(struct builder *builder)
{
	struct parser *parser = &builder->parser;
	char *text = squeeze(parser), *word;

	if (*text == ' ')
		return refuse(parser, NULL,
			      "only a continuation is indented: by a tab, right below its line");
	word = take_word(&text);
	if (!word || *word == '#')
		return 0;
	if (matches("reasons.txt|*/reasons.txt", parser->file))
		return add_sentence(builder, word, text);
	if (streq(word, "cause"))
		return begin_cause(builder, text);
	return add_line(builder, word, text);
}

static int parse_file(struct builder *builder, const struct knowledge_file *file)
{
	struct parser *parser = &builder->parser;
	unsigned int number = 1;
	const char *end;

	parser->file = file->name;
	for (const char *text = file->text; *text; text = end + !!*end) {
		parser->number = number++;
		end = strchrnul(text, '\n');
		for (; !strchr("#\r\n", *text) && starts_with(end, "\n\t"); number++)
			end = strchrnul(end + 1, '\n');
		parser->source = arena_strndup(&scratch, text, end - text);
		if (parse_line(builder))
			return -1;
	}
	return end_cause(builder);
}

static bool names_a_cause(const struct knowledge *knowledge, const char *pattern)
{
	for_each_cause(cause, knowledge)
		if (matches(pattern, cause->name))
			return true;
	return false;
}

/* A cause may follow one that is written later, so this is checked last. */
static int check_follows(const struct knowledge *knowledge,
			 const struct line *line, struct error *error)
{
	char *rest = strf("%s", line->argument), *pattern;

	while ((pattern = strsep(&rest, "|")))
		if (!names_a_cause(knowledge, pattern))
			return fail(error, "%s:%u: unknown cause \"%s\"", line->file,
				    line->number, pattern);
	return 0;
}

int knowledge_parse(struct knowledge *knowledge,
		    const struct knowledge_file *files, struct error *error)
{
	struct builder builder = {
		.parser = { &knowledge->arena, error, "", 1 },
		.knowledge = knowledge,
		.next_cause = &knowledge->causes,
		.next_sentence = &knowledge->sentences,
	};

	*knowledge = (struct knowledge){};
	for (; files->name; files++)
		if (parse_file(&builder, files))
			return -1;
	for_each_cause(cause, knowledge)
		for_each_line(line, cause, KEY_FOLLOWS)
			if (check_follows(knowledge, line, error))
				return -1;
	if (!builder.complete)
		return fail(error, "%s:%u: no bare \"when\" takes the remaining drops",
			    builder.parser.file, builder.parser.number);
	return 0;
}
