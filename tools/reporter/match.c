// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "match.h"

bool matches(const char *patterns, const char *text)
{
	char pattern[PATTERN_MAX_BYTES + 1];

	while (*patterns) {
		int len = strcspn(patterns, "|");

		/* Most fail at their first letter. */
		if (*patterns == *text || strchr("*?", *patterns)) {
			snprintf(pattern, sizeof(pattern), "%.*s", len, patterns);
			if (!fnmatch(pattern, text, 0))
				return true;
		}
		patterns += len + !!patterns[len];
	}
	return false;
}
