/* SPDX-License-Identifier: GPL-2.0 */
/* Saved files that were compressed, archived or recoded on their way. */
#ifndef MODEL_FOREIGN_H
#define MODEL_FOREIGN_H

#include "util.h"

struct foreign_form {
	const char *what;	/* "compressed with gzip" */
	const char *filter;	/* undoes it from stdin to stdout, or is NULL */
	struct {
		const char *bytes;
		size_t len;
	} magic;
	size_t offset;		/* of @magic in the file */
};

/* Returns the form that the start of a file shows, or NULL. */
const struct foreign_form *foreign_form_of(const char *text, size_t len);

#endif
