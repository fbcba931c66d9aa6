// SPDX-License-Identifier: GPL-2.0
#include "match.h"
#include "output/text.h"
#include "why/evaluate.h"

/* An unknown fact matches only the pattern "-", and never a wildcard. */
static bool any_word_matches(const char *patterns, const char *words)
{
	const char *word;

	if (!is_known(words))
		return strstr(strf("|%s|", patterns), "|-|");
	if (!strchr(words, ' '))
		return matches(patterns, words);
	while ((word = next_word(&words)))
		if (matches(patterns, word))
			return true;
	return false;
}

/* False if the operand is unknown or no number. Division rounds up. */
static bool compute(const struct operand *operand, const struct suspect *suspect,
		    uint64_t *value)
{
	*value = operand->number;
	if (operand->name &&
	    !parse_u64(reference_value(&operand->reference, suspect), value))
		return false;
	if (__builtin_mul_overflow(*value, operand->times, value))
		*value = UINT64_MAX;
	if (operand->over > 1)
		*value = *value / operand->over + !!(*value % operand->over);
	return true;
}

static bool numbers_compare(const struct term *term, const struct suspect *suspect)
{
	enum test test = term->test;
	uint64_t left, right;

	if (!compute(&term->left, suspect, &left) ||
	    !compute(&term->right, suspect, &right))
		return false;
	if (left < right)
		return test == TEST_LESS || test == TEST_AT_MOST;
	if (left > right)
		return test == TEST_MORE || test == TEST_AT_LEAST;
	return test != TEST_LESS && test != TEST_MORE;
}

static bool passes(const struct term *term, const struct suspect *suspect)
{
	const char *value;

	if (term->test >= TEST_LESS)
		return numbers_compare(term, suspect);
	value = reference_value(&term->left.reference, suspect);
	if (term->test == TEST_MATCHES)
		return any_word_matches(term->patterns, value);
	if (!is_known(value))
		return false;
	return term->test == TEST_KNOWN || !any_word_matches(term->patterns, value);
}

bool term_holds(const struct term *term, const struct suspect *suspect)
{
	return passes(term, suspect) != term->negated;
}

bool condition_holds(const struct term *condition, const struct suspect *suspect)
{
	for (; condition; condition = condition->next)
		if (!term_holds(condition, suspect))
			return false;
	return true;
}

bool any_holds(const struct cause *cause, enum keyword keyword,
	       const struct suspect *suspect)
{
	for_each_line(line, cause, keyword)
		if (condition_holds(line->condition, suspect))
			return true;
	return false;
}

static const char *for_people(const char *value, enum format format)
{
	uint64_t number;

	if (format == FORMAT_NONE || !parse_u64(value, &number))
		return text_spaced(value);
	if (format == FORMAT_BYTES)
		return format_bytes(number);
	if (format == FORMAT_NS)
		return format_ns(number);
	if (format == FORMAT_RATE)
		return format_bit_rate(number);
	return format_count(number);
}

/*
 * nft and sysctl parse their arguments again, so the shell's quotes do not
 * protect a name there. A "plain" value that would need them gives NULL.
 */
static const char *for_shell(const char *value, enum format format)
{
	const char *quoted = shell_quote(value);

	if (format == FORMAT_NONE)
		return quoted;
	if (format == FORMAT_PLAIN && (!streq(quoted, value) || strchr(value, '=')))
		return NULL;
	return value;
}

static const char *value_of(const struct operand *operand,
			    const struct suspect *suspect)
{
	uint64_t number;

	if (operand->name && operand->times == 1 && operand->over == 1)
		return reference_value(&operand->reference, suspect);
	return compute(operand, suspect, &number) ? number_cell(number) : "-";
}

const char *line_text(const struct line *line, const struct suspect *suspect)
{
	const char *done = "", *value;

	if (!condition_holds(line->condition, suspect))
		return NULL;
	for (const struct piece *piece = line->pieces; piece; piece = piece->next) {
		value = piece->value ? value_of(piece->value, suspect) : "";
		if (!is_known(value))
			return NULL;
		if (piece->value)
			value = is_command(line->keyword) ?
				for_shell(value, piece->format) :
				for_people(value, piece->format);
		if (!value)
			return NULL;
		done = strf("%s%s%s", done, piece->text, value);
	}
	return done;
}

const char *first_text(const struct cause *cause, enum keyword keyword,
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

const char *class_of(const struct cause *cause, const struct suspect *suspect)
{
	const char *class = first_text(cause, KEY_CLASS, suspect);

	if (class)
		return class;
	return suspect_is_drop(suspect) ? cell(suspect->row, "CLASS") : "loss";
}
