/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What `why` knows: the files in knowledge/, once they are parsed.
 * Documentation/causes.rst describes their language.
 */
#ifndef WHY_KNOWLEDGE_H
#define WHY_KNOWLEDGE_H

#include "why/topic.h"

enum keyword {
	KEY_WHEN, KEY_EACH, KEY_COUNT, KEY_UNIT, KEY_CLASS, KEY_PER, KEY_SCOPE,
	KEY_SHOWN, KEY_CURRENT, KEY_OUTAGE, KEY_FOLLOWS, KEY_TITLE, KEY_KERNEL,
	KEY_EVIDENCE, KEY_TRY, KEY_RUN, KEY_HOST, KEY_IN, KEY_RISK, NR_KEYWORDS
};

/* A fact or a number, perhaps scaled: "socket.LIMIT*9/10". */
struct operand {
	const char *name;	/* of the fact; NULL for a number */
	struct reference reference;
	uint64_t number, times, over;	/* the last two are at least 1 */
};

enum test {
	TEST_KNOWN, TEST_MATCHES, TEST_DIFFERS, TEST_LESS, TEST_AT_MOST,
	TEST_EQUAL, TEST_AT_LEAST, TEST_MORE,
};

/* A condition is a list of terms that must all hold. NULL always holds. */
struct term {
	enum test test;
	bool negated;
	struct operand left, right;
	const char *patterns;
	const struct term *next;
};

enum format {
	FORMAT_NONE, FORMAT_COUNT, FORMAT_BYTES, FORMAT_NS, FORMAT_RATE,
	FORMAT_PLAIN, FORMAT_RAW,
};

/* Literal text, and then the {fact} that follows it, if there is one. */
struct piece {
	const char *text;
	const struct operand *value;
	enum format format;
	const struct piece *next;
};

/* What a consequence shares with the finding that it follows from. */
enum shared {
	SHARED_FLOW, SHARED_ADDRESSES, SHARED_NEXT_HOP, SHARED_TOO_BIG, SHARED_PROCESS,
	SHARED_DEVICE, SHARED_NAMESPACE, SHARED_HOST, NR_SHARED
};

/**
 * struct line - one line of a cause
 * @keyword: for an "else", that of the line which it stands in for
 * @otherwise: it is an "else"
 * @condition: the line counts only if this holds
 * @pieces: its text; for "kernel", a piece for each counter
 * @listing: the relation that "for" names
 * @place: of "in", the relation in whose namespace the command is to run
 * @argument: the table of "each", or the causes of "follows"
 * @shared: of "follows"
 * @file: where it was written
 * @number: its line number there
 * @next: in its cause
 */
struct line {
	enum keyword keyword;
	bool otherwise;
	const struct term *condition;
	const struct piece *pieces;
	const struct relation *listing, *place;
	const char *argument;
	enum shared shared;
	const char *file;
	unsigned int number;
	const struct line *next;
};

struct cause {
	const char *name;
	const struct line *lines;
	const struct cause *next;
};

/* What the drop reasons that match @patterns mean, in words. */
struct sentence {
	const char *patterns, *text;
	const struct sentence *next;
};

/* Causes are tried in order, and the last one fits any drop. */
struct knowledge {
	const struct cause *causes;
	const struct sentence *sentences;
	struct arena arena;
};

#define for_each_cause(it, knowledge) \
	for (const struct cause *it = (knowledge)->causes; it; it = it->next)

#define for_each_line(it, cause, keyword) \
	for (const struct line *it = find_line((cause)->lines, keyword); it; \
	     it = find_line(it->next, keyword))

/* The first line from @line on that has the keyword, or NULL. */
static inline const struct line *find_line(const struct line *line,
					   enum keyword keyword)
{
	while (line && line->keyword != keyword)
		line = line->next;
	return line;
}

static inline bool is_command(enum keyword keyword)
{
	return keyword == KEY_RUN || keyword == KEY_HOST || keyword == KEY_IN;
}

/* Such lines belong to the "try" above them, and are left out when it is. */
static inline bool belongs_to_advice(enum keyword keyword)
{
	return is_command(keyword) || keyword == KEY_RISK;
}

/* The table whose rows an "each" line examines. */
static inline const char *each_table(const struct line *each)
{
	return has_word("namespaces devices", each->argument) ? "places" :
								each->argument;
}

/* A file of knowledge. One that is called reasons.txt holds the sentences. */
struct knowledge_file {
	const char *name, *text;
};

/*
 * Parses and checks @files, which end with an empty element. Returns 0, or -1
 * with "FILE:LINE: what is wrong". Either way, the arena is the caller's to free.
 */
int knowledge_parse(struct knowledge *knowledge,
		    const struct knowledge_file *files, struct error *error);

#endif
