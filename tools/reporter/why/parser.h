/* SPDX-License-Identifier: GPL-2.0 */
/* What the two halves of the knowledge's parser share. */
#ifndef WHY_PARSER_H
#define WHY_PARSER_H

#include "model/schema.h"
#include "why/knowledge.h"

/**
 * struct parser - the line that is being parsed
 * @arena: holds all that is made
 * @error: is filled by refuse()
 * @file: the file's name
 * @number: where the line begins in it
 * @source: the line as written, with its continuations
 * @tables: the tables that the cause examines, whose columns "row" has
 */
struct parser {
	struct arena *arena;
	struct error *error;
	const char *file;
	unsigned int number;
	const char *source, *tables;
};

/* Fails at the line, or at the continuation that has @word. Returns -1. */
__printf(3, 4) int refuse(struct parser *parser, const char *word,
			  const char *format, ...);
/* The place of @word in @names, which may have gaps, or -1. */
int position_of(const char *word, const char *const *names, size_t count);

/* These return 0 or -1. What they make points into the text, which they cut up. */
int parse_condition(struct parser *parser, char *text, const struct term **first);
int parse_text(struct parser *parser, char *text, struct line *line);
int parse_counters(struct parser *parser, char *text, struct line *line);
int parse_fact(struct parser *parser, const char *name, struct operand *operand);
int check_patterns(struct parser *parser, const char *patterns);

static inline bool table_has_column(const char *table, const char *column)
{
	const struct schema *schema = schema_find(table);

	return schema && schema_column(schema, column);
}

/* Takes the next word off @text; NULL at its end. */
static inline char *take_word(char **text)
{
	return strtok_r(*text, " ", text);
}

#endif
