// SPDX-License-Identifier: GPL-2.0
/* The input is the name of a debugfs file on one line, and then its text. */
#include "cells.h"
#include "model/parse.h"

static void parse(const char *name, const char *text, size_t len)
{
	struct snapshot *snapshot = snapshot_new();
	struct error error = {};

	if (streq(name, "status") ? parse_status(snapshot, text, len, &error) :
	    parse_table(snapshot, name, text, len, &error))
		assert(starts_with(error.text, "line "));
	else
		check_cells(snapshot);
	snapshot_free(snapshot);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *input = (const char *)data, *end = memchr(input, '\n', size);

	if (end)
		parse(arena_strndup(&scratch, input, end - input), end + 1,
		      input + size - end - 1);
	arena_free(&scratch);
	return 0;
}
