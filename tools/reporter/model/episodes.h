/* SPDX-License-Identifier: GPL-2.0 */
/* What began when: from a count for each step to episodes. */
#ifndef MODEL_EPISODES_H
#define MODEL_EPISODES_H

#include "model/history.h"

/* Long enough for the gaps between a failing connection's retransmissions. */
#define QUIET_NS	(30 * NS_PER_SEC)

struct point {
	struct period step;
	uint64_t count;
};

/* The steps in which something was counted, in scratch. A zeroed series is empty. */
struct series {
	struct point *points;
	size_t count, capacity;
};

enum trend {
	TREND_NEW,		/* it came after a quiet time */
	TREND_RISEN,		/* it is far above the episode that it lies in */
	TREND_RECURRING,	/* it is no larger than the many before it */
	TREND_STEADY,		/* it lasts for most of the history, or for over a day */
};

/**
 * struct episode - steps with no long quiet time between them
 * @time: from the start of the first to the end of the last
 * @count: what they add up to
 * @gap: the mean of the quiet times between them
 * @peak: the one with the highest rate
 * @usual: if it has risen, the count for each second from which it did
 * @trend: how it compares with its series' past
 * @nr_before: how many of its kind came earlier
 * @earlier: the episode that began before it, or NULL
 */
struct episode {
	struct period time;
	uint64_t count, gap;
	struct point peak;
	double usual;
	enum trend trend;
	size_t nr_before;
	const struct episode *earlier;
};

#define for_each_episode(it, latest) \
	for (const struct episode *it = (latest); it; it = it->earlier)

/* The drops, the TCP events or the long waits of a row of the history. */
uint64_t history_amount(const struct row *row);
/* Steps may come in any order, and more than once. */
void series_add(struct series *series, struct period step, uint64_t count);
/* Returns the latest episode, or NULL. */
const struct episode *find_episodes(struct series *series, const struct history *history);

/* Whether its silence, if any, is no longer than its own gaps would explain. */
bool episode_goes_on(const struct episode *episode, const struct history *history);
/* "200 in 10s" */
const char *peak_words(const struct episode *episode, const struct history *history);
/* "2.5 a second", "12 an hour" */
const char *rate_words(double per_second);
double episode_rate(const struct episode *episode);
/* Its times, trend, count and peak, as members of the open object. */
void json_episode(const struct episode *episode, const struct history *history);

#endif
