// SPDX-License-Identifier: GPL-2.0
/* The input is a saved file. */
#include <stdlib.h>

#include "cells.h"
#include "model/saved.h"

/* Frees the snapshot. */
static char *save(struct snapshot *snapshot)
{
	size_t len;
	char *text;
	FILE *out = open_memstream(&text, &len);

	saved_print(out, snapshot);
	fclose(out);
	snapshot_free(snapshot);
	return text;
}

/* What opens can be saved, opens again, and is then the same. */
static void check_round_trip(struct snapshot *snapshot)
{
	char *first = save(snapshot), *second;
	struct error error;

	snapshot = saved_parse(first, strlen(first), &error);
	assert(snapshot);
	second = save(snapshot);
	assert(streq(first, second));
	free(first);
	free(second);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct error error = {};
	struct snapshot *snapshot = saved_parse((const char *)data, size, &error);

	if (snapshot) {
		check_cells(snapshot);
		check_round_trip(snapshot);
	} else {
		assert(starts_with(error.text, "line "));
	}
	arena_free(&scratch);
	return 0;
}
