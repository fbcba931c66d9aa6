/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a file whole, and replacing one atomically. */
#ifndef MODEL_FILE_H
#define MODEL_FILE_H

#include <stdio.h>
#include <sys/types.h>

#include "util.h"

#define FILE_MAX_MIB	256
#define FILE_MAX_BYTES	((size_t)FILE_MAX_MIB << 20)

/*
 * Each returns the whole content with a NUL after it, which the caller frees.
 * On failure it returns NULL and sets errno, to EFBIG past FILE_MAX_BYTES.
 */
char *file_read_fd(int fd, size_t *len);
char *file_read(const char *path, size_t *len);
/* The same for a file of /proc or /sys, as scratch and without its newline. */
char *file_read_value(const char *path);
/* The same, with @path relative to an open directory. */
char *file_read_value_at(int directory, const char *path);

/*
 * Has @print fill a new file, which then takes the place of @path. On failure
 * it exits, and the old file is untouched. "-" is stdout.
 */
void file_replace(const char *path, mode_t mode,
		  void (*print)(FILE *out, const void *context),
		  const void *context);
/* The same for a regular file alone. On failure it returns -1 and sets errno. */
int file_try_replace(const char *path, mode_t mode,
		     void (*print)(FILE *out, const void *context),
		     const void *context);

#endif
