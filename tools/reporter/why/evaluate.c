// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>

#include "match.h"
#include "output/text.h"
#include "why/evaluate.h"

static bool any_word_matches(const char *patterns, const char *words)
{
	const char *word;

	if (!strchr(words, ' '))
		return matches(patterns, words);
	while ((word = next_word(&words)))
		if (matches(patterns, word))
			return true;
	return false;
}

/* A number or a fact, then any of "*N" and "/N". False if it is unknown. */
static bool compute(const char *text, const struct suspect *suspect,
		    uint64_t *value)
{
	size_t len = strcspn(text, "*/");
	const char *first = arena_strndup(&scratch, text, len);
	char *rest = (char *)text + len;

	if (!parse_u64(isdigit(*first) ? first : fact(suspect, first), value))
		return false;
	while (*rest) {
		bool divide = *rest == '/';
		uint64_t by = strtoull(rest + 1, &rest, 10);

		if (divide)
			*value = *value / by + !!(*value % by);
		else if (__builtin_mul_overflow(*value, by, value))
			*value = UINT64_MAX;
	}
	return true;
}

bool term_holds(const struct term *term, const struct suspect *suspect)
{
	const char *operator = term->operator;
	uint64_t left, right;

	if (!*operator)
		return is_known(fact(suspect, term->fact));
	if (streq(operator, "=") || streq(operator, "!="))
		return any_word_matches(term->operand, fact(suspect, term->fact)) ==
		       (*operator == '=');
	if (!compute(term->fact, suspect, &left) ||
	    !compute(term->operand, suspect, &right))
		return false;
	return strchr(operator, left < right ? '<' : left > right ? '>' : '=');
}

bool condition_holds(const struct term *condition, const struct suspect *suspect)
{
	for (; condition; condition = condition->next)
		if (!term_holds(condition, suspect))
			return false;
	return true;
}

bool any_holds(const struct cause *cause, const char *keyword,
	       const struct suspect *suspect)
{
	for_each_line(line, cause, keyword)
		if (condition_holds(line->condition, suspect))
			return true;
	return false;
}

static const char *format_rate(uint64_t bits)
{
	const char *unit = "kMGTPE";
	double value = bits / 1e3;

	for (; value >= 1e3; value /= 1e3)
		unit++;
	return strf("%.4g %cbit/s", value, *unit);
}

static const char *for_people(const char *value, const char *format)
{
	uint64_t number;

	if (!format || !parse_u64(value, &number))
		return value;
	if (streq(format, "bytes"))
		return format_bytes(number);
	if (streq(format, "ns"))
		return format_ns(number);
	if (streq(format, "rate"))
		return format_rate(number);
	return format_count(number);
}

/* nft and sysctl parse their words again, so quoting cannot tame a name. */
static const char *for_shell(const char *value, const char *format)
{
	const char *quoted = shell_quote(value);

	if (!format)
		return quoted;
	if (streq(format, "plain") && (!streq(quoted, value) || strchr(value, '=')))
		return NULL;
	return value;
}

/* "FACT", "FACT*2" or "FACT:FORMAT" */
static const char *fill_in(char *field, const struct suspect *suspect,
			   bool is_command)
{
	const char *name = strsep(&field, ":"), *value;
	uint64_t number;

	if (!strpbrk(name, "*/"))
		value = fact(suspect, name);
	else if (compute(name, suspect, &number))
		value = strf("%" PRIu64, number);
	else
		return NULL;
	if (!is_known(value))
		return NULL;
	return is_command ? for_shell(value, field) : for_people(value, field);
}

const char *line_text(const struct line *line, const struct suspect *suspect)
{
	bool is_command = matches("run|host", line->keyword);
	const char *done = "", *value;
	char *rest, *before;

	if (!condition_holds(line->condition, suspect))
		return NULL;
	rest = strf("%s", line->text);
	while ((before = strsep(&rest, "{")) && rest) {
		/* A brace before a space is nft's own. */
		value = *rest == ' ' ? "{" :
			fill_in(strsep(&rest, "}"), suspect, is_command);
		if (!value)
			return NULL;
		done = strf("%s%s%s", done, before, value);
	}
	return strf("%s%s", done, before);
}

const char *first_text(const struct cause *cause, const char *keyword,
		       const struct suspect *suspect)
{
	const char *text;

	for_each_line(line, cause, keyword) {
		text = line_text(line, suspect);
		if (text)
			return text;
	}
	return NULL;
}
