/* SPDX-License-Identifier: GPL-2.0 */
/* Errors, memory and numbers. */
#ifndef UTIL_H
#define UTIL_H

#include <inttypes.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#define ARRAY_SIZE(a)	(sizeof(a) / sizeof((a)[0]))
#define __printf(a, b)	__attribute__((format(printf, a, b)))

#define NS_PER_MS	1000000ULL
#define NS_PER_SEC	1000000000ULL

#define EXIT_USAGE	1
#define EXIT_TROUBLE	2

/* Why something failed, for code that must not exit. */
struct error {
	char text[1024];
};

/* Fills @error and returns -1. */
__printf(2, 3) int fail(struct error *error, const char *format, ...);

/* Both write one line to stderr, with anything unprintable escaped. */
__printf(1, 2) void complain(const char *format, ...);
__printf(2, 3) _Noreturn void die(int status, const char *format, ...);

/* Exits, and names the limit on the process's memory if it has one. */
_Noreturn void out_of_memory(void);
/* These exit when memory runs out. xalloc() zeroes. */
void *xalloc(size_t count, size_t size);
void *xresize(void *old, size_t count, size_t size);

/* Memory that is freed all at once. A zeroed arena is empty. */
struct arena {
	struct arena_block *blocks;
	char *next;
	size_t left;
};

void *arena_alloc(struct arena *arena, size_t size);
char *arena_strndup(struct arena *arena, const char *text, size_t len);
__printf(2, 0) char *arena_vprintf(struct arena *arena, const char *format,
				   va_list args);
void arena_free(struct arena *arena);

/*
 * As vsnprintf(), but several times as fast if each conversion is a plain %s. If
 * the text does not fit, what is in @buffer is of no use.
 */
__printf(3, 0) size_t format_into(char *buffer, size_t size, const char *format, va_list args);

/*
 * Scratch memory lasts until the report has been printed. Every helper that
 * returns text returns scratch, so callers free nothing.
 */
extern struct arena scratch;
__printf(1, 2) char *strf(const char *format, ...);

static inline bool streq(const char *a, const char *b)
{
	return !strcmp(a, b);
}

static inline bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

/* Takes the next word of a list split by spaces or commas; NULL at its end. */
char *next_word(const char **list);
bool has_word(const char *list, const char *word);

/* True if @text is decimal digits alone, and fits. */
bool parse_u64(const char *text, uint64_t *value);
/* Stops at UINT64_MAX rather than wrap to a small, plausible number. */
uint64_t add_u64(uint64_t a, uint64_t b);
/* @value * @part / @whole, and exactly @value for all of it. */
uint64_t share_of(uint64_t value, uint64_t part, uint64_t whole);
uint64_t clock_ns(int clock);

#endif
