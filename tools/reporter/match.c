// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <string.h>

#include "match.h"

static bool matches_one(const char *pattern, size_t len, const char *text)
{
	char copy[PATTERN_MAX_BYTES + 1];
	size_t same = 0;

	/* Most are decided before their first special character, if they have one. */
	for (; same < len && !strchr("*?[\\", pattern[same]); same++)
		if (pattern[same] != text[same])
			return false;
	if (same == len)
		return !text[same];
	len = len < PATTERN_MAX_BYTES ? len : PATTERN_MAX_BYTES;
	memcpy(copy, pattern, len);
	copy[len] = '\0';
	return !fnmatch(copy, text, 0);
}

bool matches(const char *patterns, const char *text)
{
	while (*patterns) {
		size_t len = strchrnul(patterns, '|') - patterns;

		/* Most fail at their first letter. */
		if ((*patterns == *text || *patterns == '*' || *patterns == '?') &&
		    matches_one(patterns, len, text))
			return true;
		patterns += len + !!patterns[len];
	}
	return false;
}
