// SPDX-License-Identifier: GPL-2.0
/*
 * The parser wants the whole text in memory. But the input may be endless, or
 * something else altogether, so each block is checked as it arrives. If memory
 * runs out, the rest is still checked, because a limit that the input passes is
 * the better explanation.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/file.h"
#include "model/foreign.h"
#include "model/input.h"
#include "model/parse.h"
#include "model/saved.h"
#include "output/text.h"

/* A whole block with no newline is part of a line that is too long. */
#define BLOCK_BYTES	(2 * LINE_MAX_BYTES)

struct input {
	const char *path, *from_stdin;
	int fd;
	char *text;		/* NULL once memory has run out */
	size_t len, size;
	size_t nr_newlines;
};

static bool is_stdin(const struct input *input)
{
	return streq(input->path, "-");
}

static const char *name_of(const struct input *input)
{
	return is_stdin(input) ? "stdin" : input->path;
}

static int cannot_read(const struct input *input, int cause, struct error *error)
{
	return fail(error, "cannot read %s: %s", name_of(input),
		    cause != EFBIG ? strerror(cause) :
		    strf("it is larger than the limit of %d MiB", FILE_MAX_MIB));
}

static const char *way_to_read(const struct input *input, const char *filter)
{
	const char *path = shell_quote(text_escape(input->path));

	if (!filter)
		return "unpack it first";
	if (is_stdin(input))
		return strf("pipe it through: %s", filter);
	if (!input->from_stdin)
		return strf("in place of its name, write: <(%s <%s)", filter, path);
	return strf("read it with: %s <%s | %s", filter, path, input->from_stdin);
}

static int check_start(const struct input *input, const char *block, size_t len,
		       struct error *error)
{
	const struct foreign_form *form = foreign_form_of(block, len);
	struct error cause;

	if (form)
		return fail(error, "%s is %s; %s", name_of(input), form->what,
			    way_to_read(input, form->filter));
	if (saved_check_start(block, len, &cause))
		return fail(error, "%s: %s", name_of(input), cause.text);
	return 0;
}

static int check_limits(struct input *input, const char *block, size_t len,
			struct error *error)
{
	size_t before = input->nr_newlines;

	for (const char *at = block; (at = memchr(at, '\n', block + len - at)); at++)
		input->nr_newlines++;
	if (len == BLOCK_BYTES && input->nr_newlines == before)
		return fail(error, "%s: line %zu: " LINE_TOO_LONG, name_of(input),
			    before + 1, LINE_MAX_BYTES);
	if (input->len + len > FILE_MAX_BYTES)
		return cannot_read(input, EFBIG, error);
	return 0;
}

static void keep_block(struct input *input, const char *block, size_t len)
{
	if (input->text && input->len + len > input->size) {
		char *larger;

		input->size += MAX(input->size / 4, len);
		larger = realloc(input->text, input->size);
		if (!larger)
			free(input->text);
		input->text = larger;
	}
	if (input->text)
		memcpy(input->text + input->len, block, len);
	input->len += len;
}

/* Returns less than a whole block only at the end of the input, or -1. */
static ssize_t read_block(int fd, char *block)
{
	ssize_t len = 0, got = 1;

	for (; got > 0 && len < BLOCK_BYTES; len += got)
		got = TEMP_FAILURE_RETRY(read(fd, block + len, BLOCK_BYTES - len));
	return got < 0 ? -1 : len;
}

static bool is_too_large(int fd)
{
	struct stat file;

	return !fstat(fd, &file) && S_ISREG(file.st_mode) &&
	       file.st_size > (off_t)FILE_MAX_BYTES;
}

static int read_input(struct input *input, struct error *error)
{
	static char block[BLOCK_BYTES];
	ssize_t len;

	if (input->fd < 0)
		return cannot_read(input, errno, error);
	if (is_too_large(input->fd))
		return cannot_read(input, EFBIG, error);
	input->text = xalloc(1, 1);
	do {
		len = read_block(input->fd, block);
		if (len < 0)
			return cannot_read(input, errno, error);
		if ((!input->len && check_start(input, block, len, error)) ||
		    check_limits(input, block, len, error))
			return -1;
		keep_block(input, block, len);
	} while (len == BLOCK_BYTES);
	if (!input->text)
		out_of_memory();
	return 0;
}

struct snapshot *saved_load(const char *path, const char *from_stdin,
			    struct error *error)
{
	struct input input = { path, from_stdin, STDIN_FILENO };
	struct snapshot *snapshot = NULL;
	struct error cause;

	if (!is_stdin(&input))
		input.fd = open(path, O_RDONLY | O_CLOEXEC);
	if (!read_input(&input, error)) {
		snapshot = saved_parse(input.text, input.len, &cause);
		if (!snapshot)
			fail(error, "%s: %s", name_of(&input), cause.text);
	}
	if (!is_stdin(&input) && input.fd >= 0)
		close(input.fd);
	free(input.text);
	return snapshot;
}
