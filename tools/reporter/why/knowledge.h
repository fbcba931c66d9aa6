/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What `why` knows: the files in knowledge/, built into the program.
 * knowledge/README.rst describes their language.
 */
#ifndef WHY_KNOWLEDGE_H
#define WHY_KNOWLEDGE_H

#include "util.h"

/* FACT OPERATOR OPERAND; a condition is a list of them that must all hold. */
struct term {
	const char *fact, *operator, *operand;
	const struct term *next;
};

struct line {
	const char *keyword;
	bool otherwise;		/* only if the lines before it gave nothing */
	const struct term *condition;
	const char *text;
	const struct line *next;
};

struct cause {
	const char *name;
	const struct line *lines;
	const struct cause *next;
};

#define for_each_line(at, cause, word) \
	for (const struct line *at = find_line((cause)->lines, word); at; \
	     at = find_line(at->next, word))

/* The first line from @line on that has the keyword, or NULL. */
const struct line *find_line(const struct line *line, const char *keyword);

/* The first cause. They are tried in order, and the last fits any drop. */
const struct cause *known_causes(void);
/* What a drop reason means, as in "their checksum was wrong", or NULL. */
const char *reason_sentence(const char *reason);

#endif
