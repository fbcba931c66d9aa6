// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/file.h"

char *file_read_fd(int fd, size_t *len)
{
	size_t size = 4096;
	struct stat file;
	ssize_t got = 1;
	char *text;

	if (!fstat(fd, &file) && S_ISREG(file.st_mode)) {
		if (file.st_size > (off_t)FILE_MAX_BYTES) {
			errno = EFBIG;
			return NULL;
		}
		size += file.st_size;
	}
	text = xresize(NULL, size + 1, 1);
	for (*len = 0; got > 0 && *len <= FILE_MAX_BYTES; *len += got) {
		if (*len == size) {
			size = 2 * size < FILE_MAX_BYTES ? 2 * size :
							   FILE_MAX_BYTES + 1;
			text = xresize(text, size + 1, 1);
		}
		got = TEMP_FAILURE_RETRY(read(fd, text + *len, size - *len));
	}
	if (got) {
		int cause = got < 0 ? errno : EFBIG;

		free(text);
		errno = cause;
		return NULL;
	}
	text[*len] = '\0';
	return text;
}

static char *read_at(int directory, const char *path, size_t *len)
{
	int fd = openat(directory, path, O_RDONLY | O_CLOEXEC), cause;
	char *text;

	if (fd < 0)
		return NULL;
	text = file_read_fd(fd, len);
	cause = errno;
	close(fd);
	errno = cause;
	return text;
}

char *file_read(const char *path, size_t *len)
{
	return read_at(AT_FDCWD, path, len);
}

char *file_read_value(const char *path)
{
	return file_read_value_at(AT_FDCWD, path);
}

char *file_read_value_at(int directory, const char *path)
{
	char *text, *value;
	size_t len;

	text = read_at(directory, path, &len);
	if (!text)
		return NULL;
	value = arena_strndup(&scratch, text,
			      len - (len && text[len - 1] == '\n'));
	free(text);
	return value;
}

/* Renaming over /dev/stdout or a pipe would destroy it, not write to it. */
static bool is_special(const char *path)
{
	struct stat file;

	return !stat(path, &file) && !S_ISREG(file.st_mode);
}

static int write_special(const char *path,
			 void (*print)(FILE *out, const void *context),
			 const void *context)
{
	FILE *out = fopen(path, "we");

	if (!out)
		return -1;
	print(out, context);
	return ferror(out) | fclose(out);
}

static int write_and_rename(const char *path, mode_t mode,
			    void (*print)(FILE *out, const void *context),
			    const void *context)
{
	/* The suffix keeps node_exporter from reading half of a *.prom. */
	char *temporary = strf("%s.XXXXXX", path);
	int fd = mkostemp(temporary, O_CLOEXEC), cause;
	FILE *out = fd < 0 ? NULL : fdopen(fd, "w");

	if (fd < 0)
		return -1;
	if (out)
		print(out, context);
	if (out && !fflush(out) && !ferror(out) && !fchmod(fd, mode) &&
	    !fsync(fd) && !fclose(out) && !rename(temporary, path))
		return 0;
	cause = errno;
	unlink(temporary);
	errno = cause;
	return -1;
}

static bool is_stdout(const char *path)
{
	return has_word("- /dev/stdout /dev/fd/1 /proc/self/fd/1", path);
}

int file_try_replace(const char *path, mode_t mode,
		     void (*print)(FILE *out, const void *context),
		     const void *context)
{
	sigset_t all, old;
	int failed;

	/* No signal may leave the temporary file behind. */
	signal(SIGXFSZ, SIG_IGN);
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &old);
	failed = write_and_rename(path, mode, print, context);
	sigprocmask(SIG_SETMASK, &old, NULL);
	return failed;
}

void file_replace(const char *path, mode_t mode,
		  void (*print)(FILE *out, const void *context),
		  const void *context)
{
	if (is_stdout(path))
		print(stdout, context);
	else if (is_special(path) ? write_special(path, print, context) :
				    file_try_replace(path, mode, print, context))
		die(EXIT_TROUBLE, "cannot write %s: %s", path, strerror(errno));
}
