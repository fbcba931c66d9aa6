// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "model/when.h"
#include "output/text.h"

#define MAX_LEN		100
/* About 30,000 years, which leaves room for any sum of milliseconds. */
#define MAX_SECONDS	1e12
#define BLANKS		" \t\r\n"
#define DIGITS		"0123456789"
#define LETTERS		"abcdefghijklmnopqrstuvwxyz"
#define UNSET		-1

static const struct unit {
	const char *names;
	unsigned int seconds;
} units[] = {
	{ "s sec secs second seconds", 1 },
	{ "m min mins minute minutes", 60 },
	{ "h hr hrs hour hours", 3600 },
	{ "d day days", SEC_PER_DAY },
	{ "w week weeks", 7 * SEC_PER_DAY },
	{ "month months", 30 * SEC_PER_DAY },
};

/**
 * struct parts - a date and a time, as far as they have been read
 * @date: its year, month and day; the year may be UNSET
 * @time: its hour, minute and second
 * @ms: the fraction of that second
 * @weekday: as in struct tm, or UNSET
 * @days: from today, for a word such as "yesterday"
 * @offset: the seconds by which the given zone is ahead of UTC
 */
struct parts {
	struct tm date, time;
	int ms, weekday, days;
	long offset;
	bool has_date, has_days, has_time, has_offset;
};

static int not_a_time(struct error *error)
{
	fail(error,
	     "a time looks like 03:10, \"2026-12-01 03:10:30\", yesterday, 15m or @1796094600");
	return NOT_A_TIME;
}

static const char *skip_blanks(const char *at)
{
	return at + strspn(at, BLANKS);
}

/* Takes the word at @at, and the blanks after it, if it is one of @words. */
static bool take_word(const char **at, const char *words)
{
	size_t len = strspn(*at, LETTERS);

	if (!len || !has_word(words, arena_strndup(&scratch, *at, len)))
		return false;
	*at = skip_blanks(*at + len);
	return true;
}

/* strtod() alone would take "inf", "0x1d" and exponents too. */
static bool take_number(const char **at, double *number)
{
	const char *end = *at + strspn(*at, DIGITS);

	if (*end == '.' && isdigit((unsigned char)end[1]))
		end += 1 + strspn(end + 1, DIGITS);
	if (end == *at)
		return false;
	*number = strtod(arena_strndup(&scratch, *at, end - *at), NULL);
	*at = skip_blanks(end);
	return true;
}

/* "1h30m", "-15m" or "15 min ago", as seconds from now. */
static bool parse_duration(const char *at, double *seconds)
{
	int sign = *at == '+' ? 1 : -1;
	double number;

	at = skip_blanks(at + (*at == '+' || *at == '-'));
	*seconds = 0;
	do {
		const struct unit *unit = units;

		if (!take_number(&at, &number))
			return false;
		while (!take_word(&at, unit->names))
			if (++unit == units + ARRAY_SIZE(units))
				return false;
		*seconds += sign * number * unit->seconds;
	} while (*at && !(sign < 0 && take_word(&at, "ago")));
	return !*at;
}

/* Tries each of strptime()'s @formats, which "|" splits. No number may be cut. */
static bool take_fields(const char **at, const char *formats, struct tm *fields)
{
	char *rest = strf("%s", formats), *format;

	while ((format = strsep(&rest, "|"))) {
		struct tm found = { .tm_year = UNSET };
		const char *end = strptime(*at, format, &found);

		if (!end || isdigit((unsigned char)*end) || *end == ':')
			continue;
		*fields = found;
		*at = end;
		return true;
	}
	return false;
}

static bool take_date(const char **at, struct parts *parts)
{
	if (parts->has_date || parts->has_days)
		return false;
	if (take_word(at, "yesterday"))
		parts->days = -1;
	else if (take_word(at, "tomorrow"))
		parts->days = 1;
	parts->has_days = parts->days || take_word(at, "today");
	if (parts->has_days)
		return true;
	/* With another order, it would be a guess which number is the month. */
	if (strspn(*at, DIGITS) == 4)
		parts->has_date = take_fields(at, "%Y-%m-%d|%Y/%m/%d", &parts->date);
	else
		parts->has_date = take_fields(at, "%b %d|%d %b", &parts->date);
	if (parts->has_date && **at == 't' && isdigit((unsigned char)(*at)[1]))
		++*at;
	return parts->has_date;
}

static bool take_time(const char **at, struct parts *parts)
{
	const char *start = *at;
	double fraction;

	if (parts->has_time ||
	    !take_fields(at, "%I:%M:%S %p|%I:%M %p|%I %p|%H:%M:%S|%H:%M", &parts->time))
		return false;
	/* Only seconds have a fraction. */
	if (**at == '.' && memchr(start, ':', *at - start) != memrchr(start, ':', *at - start) &&
	    take_number(at, &fraction))
		parts->ms = fraction * MS_PER_SEC;
	parts->has_time = true;
	return true;
}

/* The local zone has a name for winter and may have one for summer. */
static bool take_local_zone(const char **at, int64_t now, long *offset)
{
	for (int64_t season = 0; season < 4; season++) {
		int64_t then = now - season * 91 * SEC_PER_DAY * MS_PER_SEC;

		if (!take_word(at, text_lower(clock_zone(then))))
			continue;
		*offset = clock_fields(then).tm_gmtoff;
		return true;
	}
	return false;
}

static bool take_zone(const char **at, int64_t now, struct parts *parts)
{
	bool is_utc;
	struct tm zone;

	if (parts->has_offset || !(parts->has_time || parts->has_date || parts->has_days))
		return false;
	is_utc = take_word(at, "utc gmt z");
	/* "03:10-03:20" is a range, and must not pass for an offset. */
	if ((**at == '+' || (**at == '-' && (is_utc || parts->has_date || (*at)[-1] == ' '))) &&
	    parts->has_time && take_fields(at, "%z", &zone))
		parts->offset = zone.tm_gmtoff;
	else if (!is_utc && !take_local_zone(at, now, &parts->offset))
		return false;
	parts->has_offset = true;
	return true;
}

/* date(1) puts the year last, and mail puts it after the month. */
static bool take_year(const char **at, struct parts *parts)
{
	struct tm year;

	if (!parts->has_date || parts->date.tm_year != UNSET || strspn(*at, DIGITS) != 4 ||
	    !take_fields(at, "%Y", &year))
		return false;
	parts->date.tm_year = year.tm_year;
	return true;
}

static bool read_parts(const char *at, int64_t now, struct parts *parts)
{
	struct tm day;

	parts->weekday = take_fields(&at, "%a", &day) ? day.tm_wday : UNSET;
	while (*(at += strspn(at, BLANKS ",")))
		if (!take_date(&at, parts) && !take_time(&at, parts) &&
		    !take_year(&at, parts) && !take_zone(&at, now, parts))
			return false;
	return parts->has_date || parts->has_days || parts->has_time || parts->weekday != UNSET;
}

/* Returns the day that is meant, going @back by as much as the text left open. */
static struct tm choose_day(const struct parts *parts, int64_t now, int back)
{
	time_t shifted = now / MS_PER_SEC + parts->offset;
	struct tm day = clock_fields(now);

	if (parts->has_offset)
		gmtime_r(&shifted, &day);
	if (parts->has_date) {
		day.tm_year = parts->date.tm_year == UNSET ? day.tm_year - back :
							     parts->date.tm_year;
		day.tm_mon = parts->date.tm_mon;
		day.tm_mday = parts->date.tm_mday;
	} else if (parts->has_days) {
		day.tm_mday += parts->days;
	} else if (parts->weekday != UNSET) {
		day.tm_mday -= (day.tm_wday - parts->weekday + 7) % 7 + 7 * back;
	} else {
		day.tm_mday -= back;
	}
	day.tm_hour = parts->time.tm_hour;
	day.tm_min = parts->time.tm_min;
	day.tm_sec = parts->time.tm_sec;
	return day;
}

static int resolve(const struct parts *parts, int64_t now, int back, struct when *when,
		   struct error *error)
{
	struct tm day = choose_day(parts, now, back), today = clock_fields(now);
	time_t as_utc = timegm(&day), seconds[2];
	int count = 1;

	if (parts->has_date && day.tm_mday != parts->date.tm_mday)
		return fail(error, "that month has no day %d", parts->date.tm_mday);
	seconds[0] = as_utc - parts->offset;
	if (!parts->has_offset)
		count = clock_find(day, seconds);
	if (!count && parts->has_time && as_utc <= timegm(&today))
		return fail(error, "that time was skipped when the clocks were put forward");
	/* Where midnight is skipped, the day begins as the clocks jump. */
	if (!count)
		seconds[0] = as_utc - clock_fields((as_utc - SEC_PER_DAY) * MS_PER_SEC).tm_gmtoff;
	when->first = (int64_t)seconds[0] * MS_PER_SEC + parts->ms;
	when->repeated = count > 1 && parts->has_time && seconds[1] <= now / MS_PER_SEC;
	when->wall = when->repeated ? (int64_t)seconds[1] * MS_PER_SEC + parts->ms : when->first;
	if (!back && when->wall > now)
		return resolve(parts, now, 1, when, error);
	if (parts->weekday != UNSET && parts->weekday != day.tm_wday)
		return fail(error, "that date is another day of the week");
	return 0;
}

static int parse_calendar(const char *text, int64_t now, struct when *when,
			  struct error *error)
{
	struct parts parts = {};

	if (!read_parts(text, now, &parts))
		return not_a_time(error);
	return resolve(&parts, now, 0, when, error);
}

/* libc takes a zone that it does not know for UTC, so the name is checked first. */
static int parse_in_zone(const char *text, const char *zone, int64_t now, struct when *when,
			 struct error *error)
{
	const char *ours = getenv("TZ") ? strf("%s", getenv("TZ")) : NULL;
	struct stat file;
	int failed;

	if (!read_parts(text, now, &(struct parts){}))
		return not_a_time(error);
	if (strchr(zone, '.') ||
	    stat(strf("%s/%s", getenv("TZDIR") ?: "/usr/share/zoneinfo", zone), &file) ||
	    !S_ISREG(file.st_mode))
		return fail(error,
			    "this machine knows no such time zone; give an offset such as +01:00");
	setenv("TZ", zone, 1);
	tzset();
	failed = parse_calendar(text, now, when, error);
	if (ours)
		setenv("TZ", ours, 1);
	else
		unsetenv("TZ");
	tzset();
	return failed;
}

/* Returns a copy with single spaces between its words, and none around them. */
static char *squeeze(const char *text)
{
	char *words = strf("%s", "");

	for (size_t len; *(text = skip_blanks(text)); text += len) {
		len = strcspn(text, BLANKS);
		words = strf("%s%s%.*s", words, *words ? " " : "", (int)len, text);
	}
	return words;
}

int when_parse(const char *text, int64_t now, struct when *when, struct error *error)
{
	const char *lower, *rest;
	char *words, *last;
	double seconds;

	*when = (struct when){ now };
	if (strlen(text) > MAX_LEN)
		return not_a_time(error);
	words = squeeze(text);
	last = strrchr(words, ' ');
	if (last && isalpha((unsigned char)last[1]) && strchr(last, '/')) {
		*last = '\0';
		return parse_in_zone(text_lower(words), last + 1, now, when, error);
	}
	lower = text_lower(words);
	rest = lower + 1;
	if (streq(lower, "now"))
		return 0;
	if (*lower == '@' && take_number(&rest, &seconds) && !*rest)
		when->wall = 0;
	else if (!parse_duration(lower, &seconds))
		return parse_calendar(lower, now, when, error);
	if (seconds > MAX_SECONDS || seconds < -MAX_SECONDS)
		return fail(error, "that is too many seconds");
	when->wall += (int64_t)(seconds * MS_PER_SEC);
	return 0;
}
