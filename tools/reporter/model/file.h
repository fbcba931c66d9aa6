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
 * The rest of @fd and a NUL, for free(). On failure NULL and errno, which is
 * EFBIG past FILE_MAX_BYTES.
 */
char *file_read_fd(int fd, size_t *len);
char *file_read(const char *path, size_t *len);
/* A file of /proc or /sys as scratch, less its last newline; NULL and errno. */
char *file_read_value(const char *path);

/*
 * Has @print fill a new file, which then takes the place of @path. On failure
 * it exits, and the old file is untouched. "-" is stdout.
 */
void file_replace(const char *path, mode_t mode,
		  void (*print)(FILE *out, const void *context),
		  const void *context);

#endif
