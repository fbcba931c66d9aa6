// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

#include "util.h"

#define ARENA_BLOCK_BYTES	(64 * 1024)

struct arena_block {
	struct arena_block *next;
	uint64_t data[];
};

struct arena scratch;

int fail(struct error *error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(error->text, sizeof(error->text), format, args);
	va_end(args);
	return -1;
}

/* Allocates nothing, since it also reports that memory ran out. */
static __printf(1, 0) void vcomplain(const char *format, va_list args)
{
	char text[2048];

	vsnprintf(text, sizeof(text), format, args);
	fflush(stdout);
	fputs("netdropmon: ", stderr);
	for (const char *p = text; *p; p++)
		fprintf(stderr, *p >= ' ' && *p <= '~' ? "%c" : "\\x%02x",
			(unsigned char)*p);
	fputc('\n', stderr);
}

void complain(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vcomplain(format, args);
	va_end(args);
}

void die(int status, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vcomplain(format, args);
	va_end(args);
	exit(status);
}

static void blame_limit(int resource, char option)
{
	struct rlimit limit;

	if (!getrlimit(resource, &limit) && limit.rlim_cur != RLIM_INFINITY)
		die(EXIT_TROUBLE,
		    "this needs more memory than the limit of %ju KiB; raise it with ulimit -%c",
		    (uintmax_t)limit.rlim_cur / 1024, option);
}

void out_of_memory(void)
{
	blame_limit(RLIMIT_AS, 'v');
	blame_limit(RLIMIT_DATA, 'd');
	die(EXIT_TROUBLE, "out of memory");
}

static void *must_have(void *memory)
{
	if (!memory)
		out_of_memory();
	return memory;
}

void *xalloc(size_t count, size_t size)
{
	return must_have(calloc(count ?: 1, size));
}

void *xresize(void *old, size_t count, size_t size)
{
	return must_have(reallocarray(old, count ?: 1, size));
}

static char *arena_take(struct arena *arena, size_t size, size_t align)
{
	size_t pad = -(uintptr_t)arena->next & (align - 1);
	struct arena_block *block;

	if (!arena->next || pad + size > arena->left) {
		pad = 0;
		arena->left = size > ARENA_BLOCK_BYTES ? size :
							 ARENA_BLOCK_BYTES;
		block = xalloc(1, sizeof(*block) + arena->left);
		block->next = arena->blocks;
		arena->blocks = block;
		arena->next = (char *)block->data;
	}
	arena->next += pad + size;
	arena->left -= pad + size;
	return arena->next - size;
}

void *arena_alloc(struct arena *arena, size_t size)
{
	return arena_take(arena, size, sizeof(uint64_t));
}

char *arena_strndup(struct arena *arena, const char *text, size_t len)
{
	return memcpy(arena_take(arena, len + 1, 1), text, len);
}

static bool has_only_strings(const char *format)
{
	for (; *format; format++)
		if (*format == '%' && *++format != 's')
			return false;
	return true;
}

/* Keys are joined from cells by the million, and stdio took a fifth of "why". */
size_t format_into(char *buffer, size_t size, const char *format, va_list args)
{
	size_t len = 0;

	if (!has_only_strings(format))
		return vsnprintf(buffer, size, format, args);
	for (; *format; format++) {
		const char *part = *format == '%' ? va_arg(args, const char *) : format;
		size_t part_len = *format == '%' ? strlen(part) : 1;

		if (len + part_len < size)
			memcpy(buffer + len, part, part_len);
		len += part_len;
		format += *format == '%';
	}
	if (len < size)
		buffer[len] = '\0';
	return len;
}

char *arena_vprintf(struct arena *arena, const char *format, va_list args)
{
	char small[256], *text;
	va_list again;
	size_t len;

	va_copy(again, args);
	len = format_into(small, sizeof(small), format, args);
	text = arena_take(arena, len + 1, 1);
	if (len < sizeof(small))
		memcpy(text, small, len);
	else
		vsnprintf(text, len + 1, format, again);
	va_end(again);
	return text;
}

void arena_free(struct arena *arena)
{
	while (arena->blocks) {
		struct arena_block *block = arena->blocks;

		arena->blocks = block->next;
		free(block);
	}
	*arena = (struct arena){};
}

char *strf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = arena_vprintf(&scratch, format, args);
	va_end(args);
	return text;
}

char *next_word(const char **list)
{
	const char *word;

	if (!*list)
		return NULL;
	word = *list + strspn(*list, " ,");
	*list = word + strcspn(word, " ,");
	return *word ? arena_strndup(&scratch, word, *list - word) : NULL;
}

bool has_word(const char *list, const char *word)
{
	size_t len;

	for (; list && *list; list += len + strspn(list + len, " ,")) {
		len = strcspn(list, " ,");
		if (!strncmp(list, word, len) && !word[len])
			return true;
	}
	return false;
}

bool parse_u64(const char *text, uint64_t *value)
{
	uint64_t sum = 0;

	do {
		if (*text < '0' || *text > '9' ||
		    __builtin_mul_overflow(sum, 10, &sum) ||
		    __builtin_add_overflow(sum, *text - '0', &sum))
			return false;
	} while (*++text);
	*value = sum;
	return true;
}

uint64_t add_u64(uint64_t a, uint64_t b)
{
	return a + b < a ? UINT64_MAX : a + b;
}

uint64_t share_of(uint64_t value, uint64_t part, uint64_t whole)
{
	return part >= whole ? value : (long double)value * part / whole + 0.5;
}

uint64_t clock_ns(int clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_SEC + now.tv_nsec;
}
