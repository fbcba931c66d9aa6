/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Dates and times of day, in the time zone of whoever runs the reporter. A
 * "wall time" is milliseconds since 1970, and text is scratch.
 */
#ifndef MODEL_CLOCK_H
#define MODEL_CLOCK_H

#include <time.h>

#include "util.h"

#define MS_PER_SEC	1000
#define SEC_PER_DAY	86400

struct tm clock_fields(int64_t wall);
/* As strftime() does it. */
const char *clock_format(int64_t wall, const char *format);
/* "CET", or "+0545" where the zone has no name. */
const char *clock_zone(int64_t wall);
/* "03:10:04", with the date and the zone where they differ from those of @near. */
const char *clock_words(int64_t wall, int64_t near);
/* "2026-12-01T03:10:04", with the offset if the local clock showed that twice. */
const char *clock_argument(int64_t wall);

/*
 * Finds when the local clock showed @fields, and returns how often it did: never
 * in the hour that summer time skips, and twice in the one that its end repeats.
 * @seconds gets the first and the last of those times.
 */
int clock_find(struct tm fields, time_t seconds[2]);

#endif
