// SPDX-License-Identifier: GPL-2.0
#include <linux/jiffies.h>
#include <linux/kernel.h>
#include <linux/math64.h>
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include "core/text.h"

static char *alloc_text(struct ndm_text *text, size_t size, gfp_t gfp)
{
	char *data = kvmalloc(size, gfp | __GFP_NOWARN);

	if (!data)
		text->error = -ENOMEM;
	return data;
}

/* Copy in pieces, or a long text would keep this CPU from its packets. */
static char *copy_text(const struct ndm_text *text, char *to)
{
	size_t at;

	for (at = 0; at < text->len; at += PAGE_SIZE) {
		memcpy(to + at, text->data + at,
		       min_t(size_t, text->len - at, PAGE_SIZE));
		cond_resched();
	}
	return to + text->len;
}

static bool reserve(struct ndm_text *text, size_t more)
{
	size_t size;
	char *data;

	if (text->error)
		return false;
	if (more <= text->size - text->len)
		return true;

	size = max_t(size_t, 2 * (text->len + more), PAGE_SIZE);
	data = alloc_text(text, size, GFP_KERNEL);
	if (!data)
		return false;
	copy_text(text, data);
	kvfree(text->data);
	text->data = data;
	text->size = size;
	return true;
}

static void add_byte(struct ndm_text *text, char byte)
{
	if (reserve(text, 1))
		text->data[text->len++] = byte;
}

static __printf(2, 0) void add_formatted(struct ndm_text *text,
					 const char *fmt, va_list args)
{
	size_t len = 0;
	va_list copy;

	while (reserve(text, len + 1)) {
		va_copy(copy, args);
		len = vsnprintf(text->data + text->len, text->size - text->len,
				fmt, copy);
		va_end(copy);
		if (len < text->size - text->len) {
			text->len += len;
			return;
		}
	}
}

/* Add to the current cell, or to a file of plain lines. */
void ndm_text_add(struct ndm_text *text, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	add_formatted(text, fmt, args);
	va_end(args);
}

/**
 * ndm_text_add_escaped() - add text that someone else chose
 * @text: the file
 * @name: any bytes; an empty name is written as unknown
 * @keep_spaces: for the last column. Outer spaces are escaped all the same.
 */
void ndm_text_add_escaped(struct ndm_text *text, const char *name,
			  bool keep_spaces)
{
	bool reserved = !strcmp(name, "-") || !strcmp(name, "*");
	const u8 *at;

	if (!*name)
		add_byte(text, '-');
	for (at = (const u8 *)name; *at; at++) {
		bool inner = at != (const u8 *)name && at[1];

		if (*at == ' ' && keep_spaces && inner)
			add_byte(text, ' ');
		else if (reserved || *at < '!' || *at > '~' || *at == '\\')
			ndm_text_add(text, "\\x%02x", *at);
		else
			add_byte(text, *at);
	}
}

/**
 * ndm_text_add_cut() - add escaped text that must fit a width
 * @text: a file of plain lines
 * @name: any bytes
 * @width: at least 8. A longer text is cut between escapes, and ends in "...".
 *
 * Return: the bytes added.
 */
size_t ndm_text_add_cut(struct ndm_text *text, const char *name, size_t width)
{
	size_t start = text->len, escape_len = strlen("\\xNN");
	const char *split;

	ndm_text_add_escaped(text, name, true);
	if (text->len - start <= width)
		return text->len - start;

	text->len = start + width - strlen("...");
	split = memchr(text->data + text->len - (escape_len - 1), '\\', escape_len - 1);
	if (split)
		text->len = split - text->data;
	ndm_text_add(text, "...");
	return text->len - start;
}

void ndm_cell_end(struct ndm_text *text)
{
	unsigned int *width = &text->width[text->column];

	*width = max_t(size_t, *width, text->len - text->cell);
	add_byte(text, '\0');
	text->cell = text->len;
	if (++text->column < text->columns)
		return;
	text->column = 0;
	text->rows++;
	cond_resched();
}

void ndm_cell(struct ndm_text *text, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	add_formatted(text, fmt, args);
	va_end(args);
	ndm_cell_end(text);
}

/* Most cells are a number or a plain word, and vsnprintf() would double their cost. */
static void cell_bytes(struct ndm_text *text, const char *bytes, size_t len)
{
	if (reserve(text, len)) {
		memcpy(text->data + text->len, bytes, len);
		text->len += len;
	}
	ndm_cell_end(text);
}

/* @word must need no escaping. */
void ndm_cell_word(struct ndm_text *text, const char *word)
{
	cell_bytes(text, word, strlen(word));
}

void ndm_cell_u64(struct ndm_text *text, u64 value)
{
	char digits[20], *end = digits + sizeof(digits), *first = end;

	do {
		*--first = '0' + do_div(value, 10);
	} while (value);
	text->numeric |= BIT_ULL(text->column);
	cell_bytes(text, first, end - first);
}

void ndm_cell_u64_if(struct ndm_text *text, bool known, u64 value)
{
	if (known)
		ndm_cell_u64(text, value);
	else
		ndm_cell_word(text, "-");
}

void ndm_cell_name(struct ndm_text *text, const char *name)
{
	ndm_text_add_escaped(text, name, false);
	ndm_cell_end(text);
}

void ndm_cell_address(struct ndm_text *text, bool ipv6, const void *address)
{
	if (ipv6)
		ndm_cell(text, "%pI6c", address);
	else
		ndm_cell(text, "%pI4", address);
}

/* Write the milliseconds that have passed since the jiffy @then. */
void ndm_cell_age(struct ndm_text *text, u64 then)
{
	ndm_cell_u64(text, jiffies64_to_msecs(get_jiffies_64() - then));
}

/* Start a table whose columns are the words of @names. */
void ndm_text_header(struct ndm_text *text, const char *names)
{
	const char *at;

	text->columns = 1;
	for (at = names; *at; at++)
		text->columns += *at == ' ';
	if (WARN_ON_ONCE(text->columns > NDM_MAX_COLUMNS)) {
		text->columns = 0;
		text->error = -EINVAL;
		return;
	}
	do {
		at = strchrnul(names, ' ');
		ndm_cell(text, "%.*s", (int)(at - names), names);
		names = at + 1;
	} while (*at);
}

static char *align_row(const struct ndm_text *text, char *to, const char **from)
{
	unsigned int column;

	for (column = 0; column < text->columns; column++) {
		bool last = column == text->columns - 1;
		size_t len = strlen(*from);
		size_t pad = text->width[column] - len;
		size_t before = text->numeric & BIT_ULL(column) ? pad : 0;

		memset(to, ' ', last ? before : text->width[column]);
		memcpy(to + before, *from, len);
		to += last ? before + len : text->width[column];
		*to++ = last ? '\n' : ' ';
		*from += len + 1;
	}
	return to;
}

static char *align_rows(const struct ndm_text *text, char *to)
{
	const char *from = text->data;
	size_t row;

	for (row = 0; row < text->rows; row++) {
		to = align_row(text, to, &from);
		cond_resched();
	}
	return to;
}

static size_t finished_size(const struct ndm_text *text)
{
	size_t row_len = 0;
	unsigned int i;

	for (i = 0; i < text->columns; i++)
		row_len += text->width[i] + 1;
	return text->columns ? array_size(text->rows, row_len) : text->len;
}

/**
 * ndm_text_finish() - align the columns, in memory that the reader pays for
 * @text: the file; then its data and len are what a reader gets
 *
 * The draft is not charged to the reader's memory cgroup, since a cgroup at its
 * limit would then stall the collector. This replaces it with a copy that is.
 *
 * Context: without the collector's lock.
 * Return: 0, or the first error that any writer met.
 */
int ndm_text_finish(struct ndm_text *text)
{
	char *data, *end;

	if (text->error)
		return text->error;
	data = alloc_text(text, finished_size(text), GFP_KERNEL_ACCOUNT);
	if (!data)
		return text->error;

	end = text->columns ? align_rows(text, data) : copy_text(text, data);
	kvfree(text->data);
	text->data = data;
	text->len = end - data;
	text->size = text->len;
	text->columns = 0;
	return 0;
}

void ndm_text_free(struct ndm_text *text)
{
	kvfree(text->data);
}
