/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a saved file from a path or a pipe, within the limits. */
#ifndef MODEL_INPUT_H
#define MODEL_INPUT_H

#include "model/snapshot.h"

/*
 * Returns the snapshot in a saved file, or NULL with @error filled. "-" is
 * stdin. If the file is compressed, the message shows how to pipe it to
 * @from_stdin, such as "netdropmon why -i -". That is NULL if stdin is not free.
 */
struct snapshot *saved_load(const char *path, const char *from_stdin,
			    struct error *error);

#endif
