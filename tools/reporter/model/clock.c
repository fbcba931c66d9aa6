// SPDX-License-Identifier: GPL-2.0
#include "model/clock.h"

struct tm clock_fields(int64_t wall)
{
	time_t seconds = wall / MS_PER_SEC;
	struct tm fields = {};

	localtime_r(&seconds, &fields);
	return fields;
}

const char *clock_format(int64_t wall, const char *format)
{
	struct tm fields = clock_fields(wall);
	char text[64];

	return arena_strndup(&scratch, text, strftime(text, sizeof(text), format, &fields));
}

const char *clock_zone(int64_t wall)
{
	const char *name = clock_format(wall, "%Z");

	return *name >= 'A' ? name : clock_format(wall, "%z");
}

const char *clock_words(int64_t wall, int64_t near)
{
	bool same_day = streq(clock_format(wall, "%F"), clock_format(near, "%F"));
	const char *words = clock_format(wall, same_day ? "%T" : "%F %T");

	if (clock_fields(wall).tm_gmtoff == clock_fields(near).tm_gmtoff)
		return words;
	return strf("%s %s", words, clock_zone(wall));
}

const char *clock_argument(int64_t wall)
{
	time_t seconds[2];

	return clock_format(wall, clock_find(clock_fields(wall), seconds) > 1 ? "%FT%T%z" :
										"%FT%T");
}

/*
 * mktime() would silently move a time that was skipped, and pick one of two. So
 * this tries the offsets that held a day before and a day after.
 */
int clock_find(struct tm fields, time_t seconds[2])
{
	int64_t as_utc = timegm(&fields);
	int count = 0;

	for (int side = -1; side <= 1; side += 2) {
		long offset = clock_fields((as_utc + side * SEC_PER_DAY) * MS_PER_SEC).tm_gmtoff;
		int64_t guess = as_utc - offset;

		if (clock_fields(guess * MS_PER_SEC).tm_gmtoff != offset ||
		    (count && guess == seconds[0]))
			continue;
		seconds[count++] = guess;
		seconds[1] = guess;
	}
	return count;
}
