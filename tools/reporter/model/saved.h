/* SPDX-License-Identifier: GPL-2.0 */
/* Saved files. Documentation/saved-files.rst gives the format. */
#ifndef MODEL_SAVED_H
#define MODEL_SAVED_H

#include <stdio.h>

#include "model/snapshot.h"

/* For bad input this returns NULL and fills @error. It never exits. */
struct snapshot *saved_parse(const char *text, size_t len, struct error *error);
/* Fails if a file that begins with this text is sure to be refused. */
int saved_check_start(const char *text, size_t len, struct error *error);
void saved_print(FILE *out, const struct snapshot *snapshot);

#endif
