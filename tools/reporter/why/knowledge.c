// SPDX-License-Identifier: GPL-2.0
#include <assert.h>

#include "match.h"
#include "why/knowledge.h"

/* Made by knowledge/pack.awk: words, causes and reasons. */
#include "knowledge.inc"

/* What is parsed outlives any one report. */
static struct arena forever;

static const char *expansion(const char *byte, size_t *len)
{
	const char *word = *byte & 0x80 ? words[*byte & 0x7f] : NULL;

	*len = word ? strlen(word) : 1;
	return word ?: byte;
}

static char *unpack(const char *packed)
{
	size_t size = 1, len;
	char *text, *end;

	for (const char *at = packed; *at; at++, size += len)
		expansion(at, &len);
	text = arena_alloc(&forever, size);
	for (end = text; *packed; packed++) {
		const char *piece = expansion(packed, &len);

		end = mempcpy(end, piece, len);
	}
	return text;
}

static char *take_line(char **text)
{
	return strtok_r(*text, "\n", text);
}

static char *take_word(char **text)
{
	return strtok_r(*text, " ", text);
}

static const struct term *parse_condition(char *text)
{
	char *word = take_word(&text);
	size_t fact_len, operator_len;
	struct term *term;

	if (!word)
		return NULL;
	fact_len = strcspn(word, "=!<>");
	operator_len = strspn(word + fact_len, "=!<>");
	term = arena_alloc(&forever, sizeof(*term));
	term->operator = arena_strndup(&forever, word + fact_len, operator_len);
	term->operand = word + fact_len + operator_len;
	word[fact_len] = '\0';
	term->fact = word;
	term->next = parse_condition(text);
	return term;
}

static struct line *parse_line(const char *keyword, char *text)
{
	struct line *line = arena_alloc(&forever, sizeof(*line));

	line->keyword = keyword;
	if (matches("when|shown|current", keyword)) {
		line->condition = parse_condition(text);
	} else if (streq(keyword, "each")) {
		line->text = take_word(&text);
		line->condition = parse_condition(text);
	} else if (starts_with(text, "if ")) {
		line->condition = parse_condition(strsep(&text, ":") + 3);
		assert(text);
		line->text = text + strspn(text, " ");
	} else {
		line->text = text;
	}
	return line;
}

static void parse_causes(char *rest, const struct cause **next_cause)
{
	const char *keyword, *previous = "";
	const struct line **next_line = NULL;
	struct cause *cause;
	struct line *line;
	bool otherwise;
	char *text;

	while ((text = take_line(&rest))) {
		keyword = take_word(&text);
		if (streq(keyword, "cause")) {
			cause = arena_alloc(&forever, sizeof(*cause));
			cause->name = text;
			*next_cause = cause;
			next_cause = &cause->next;
			next_line = &cause->lines;
			continue;
		}
		otherwise = streq(keyword, "else");
		line = parse_line(otherwise ? previous : keyword, text);
		line->otherwise = otherwise;
		if (!matches("run|host", line->keyword))
			previous = line->keyword;
		assert(next_line);
		*next_line = line;
		next_line = &line->next;
	}
}

const struct cause *known_causes(void)
{
	static const struct cause *first;

	if (!first)
		parse_causes(unpack(causes), &first);
	return first;
}

const struct line *find_line(const struct line *line, const char *keyword)
{
	while (line && !streq(line->keyword, keyword))
		line = line->next;
	return line;
}

/* Lines of "PATTERNS sentence". */
static void parse_sentences(char *rest, const struct line **next)
{
	struct line *line;
	char *text;

	while ((text = take_line(&rest))) {
		line = arena_alloc(&forever, sizeof(*line));
		line->keyword = take_word(&text);
		line->text = text;
		*next = line;
		next = &line->next;
	}
}

const char *reason_sentence(const char *reason)
{
	static const struct line *sentences;

	if (!sentences)
		parse_sentences(unpack(reasons), &sentences);
	for (const struct line *line = sentences; line; line = line->next)
		if (matches(line->keyword, reason))
			return line->text;
	return NULL;
}
