// SPDX-License-Identifier: GPL-2.0
/* The input is what was typed after --since, in a zone that has summer time. */
#include <stdlib.h>

#include "fuzz.h"
#include "model/when.h"

/* 02:30 on 25 October 2026, for the second time. */
#define NOW	1792891800000LL
/* The years 1970 to 9999. */
#define LAST	253402214400000LL

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *text = arena_strndup(&scratch, (const char *)data, size);
	struct error error = {};
	struct when when, again;

	setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
	tzset();
	if (when_parse(text, NOW, &when, &error)) {
		assert(*error.text);
	} else if (when.wall >= 0 && when.wall < LAST) {
		/* A time that a report suggests means that second, and no other. */
		assert(!when_parse(clock_argument(when.wall), NOW, &again, &error));
		assert(again.wall == when.wall / MS_PER_SEC * MS_PER_SEC && !again.repeated);
	}
	assert(starts_with(getenv("TZ"), "CET-1"));
	arena_free(&scratch);
	return 0;
}
