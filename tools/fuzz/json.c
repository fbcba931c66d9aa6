// SPDX-License-Identifier: GPL-2.0
/* The input is a file of a container runtime. */
#include <assert.h>
#include <stdlib.h>

#include "fuzz.h"
#include "host/names/json_scan.h"

/* Each string takes its length and two quotes from the input. */
static void take(const struct json_string *string, void *context)
{
	size_t *left = context, used = strlen(string->text) + 2;

	assert(strlen(string->path) < JSON_MAX_PATH);
	assert(used <= *left);
	*left -= used;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);

	json_scan(text, take, &size);
	free(text);
	return 0;
}
