// SPDX-License-Identifier: GPL-2.0
/* The order of the findings: by harm, by whether it still goes on, and by how new it is. */
#include <stdlib.h>
#include <sys/param.h>

#include "why/scope.h"
#include "why/timing.h"

#define ONGOING_MS	(QUIET_NS / NS_PER_MS)
#define STALE_NS	(STALE_MS * NS_PER_MS)
/* An episode of fewer is no news. */
#define NEWS_COUNT	10

/* Within a rank: the later day, what is no background, the worse harm, the larger count. */
enum rank {
	RANK_SERIOUS_ONGOING,
	RANK_SERIOUS_ENDED,
	RANK_SERIOUS_LASTING,
	RANK_MODERATE_NEWS,
	RANK_SERIOUS_TODAY,
	RANK_SERIOUS_BACKGROUND,
	RANK_MODERATE,
	RANK_SERIOUS_STALE,
	RANK_SLIGHT,
	RANK_STALE,
	RANK_UNDATED,
	RANK_MINOR,
};

bool is_over(const struct snapshot *snapshot)
{
	return is_period(snapshot) &&
	       snapshot->period.to < snapshot_u64(snapshot, "status", "boottime_ns");
}

/* From its last event to the end of the report's time; 0 if that is not known. */
static uint64_t quiet_ms(const struct finding *finding)
{
	const struct snapshot *snapshot = finding->suspect.evidence->snapshot;
	uint64_t now = snapshot_u64(snapshot, "status", "boottime_ns");
	uint64_t since_end = is_period(snapshot) ? (now - snapshot->period.to) / NS_PER_MS : 0;

	if (finding->current || !is_dated(finding))
		return 0;
	return finding->age_ms - MIN(finding->age_ms, since_end);
}

/* Whoever names a period asks about all of it, unless it is days long. */
bool is_stale(const struct finding *finding)
{
	return quiet_ms(finding) > (is_period(finding->suspect.evidence->snapshot) ?
				    NS_PER_DAY / NS_PER_MS : STALE_MS);
}

/* Of a kernel counter's difference, we know only that it grew in the period. */
static bool goes_on(const struct finding *finding)
{
	const struct snapshot *snapshot = finding->suspect.evidence->snapshot;

	if (finding->current)
		return true;
	if (is_dated(finding))
		return finding->age_ms <= ONGOING_MS;
	return snapshot_span_ns(snapshot) <= ONGOING_MS * NS_PER_MS;
}

/* Whether it is there as it always is, or was long before a period that is over. */
static bool is_background(const struct finding *finding)
{
	const struct timing *timing = finding->timing;
	const struct snapshot *snapshot = finding->suspect.evidence->snapshot;

	if (!timing || is_stale(finding))
		return false;
	return timing->episode->trend >= TREND_RECURRING ||
	       (is_over(snapshot) &&
		timing->episode->time.from + NS_PER_HOUR < snapshot->period.from);
}

/* Whether it began, or rose, and was there at most @ns before the report's end. */
static bool is_news(const struct finding *finding, uint64_t ns)
{
	const struct timing *timing = finding->timing;

	if (is_period(finding->suspect.evidence->snapshot))
		ns = NS_PER_DAY;
	return timing && timing->episode->trend < TREND_RECURRING && !is_background(finding) &&
	       timing->episode->count >= NEWS_COUNT && timing->quiet_ns <= ns;
}

static enum rank rank_of_serious(const struct finding *finding)
{
	const struct timing *timing = finding->timing;
	uint64_t length = timing ? period_length(timing->episode->time) : 0;
	bool outage = finding->harm == HARM_OUTAGE;

	if (is_stale(finding))
		return is_news(finding, NS_PER_DAY) ? RANK_SERIOUS_TODAY : RANK_SERIOUS_STALE;
	if (outage && finding->current)
		return RANK_SERIOUS_ONGOING;
	/* A module that was loaded during an outage has known nothing else. */
	if (is_background(finding))
		return outage && length < NS_PER_DAY && timing->episode->trend == TREND_STEADY ?
		       RANK_SERIOUS_LASTING : RANK_SERIOUS_BACKGROUND;
	/* It rose hours ago, and is back at what is usual. */
	if (!outage && timing && timing->episode->usual > 0 && !is_news(finding, STALE_NS))
		return is_news(finding, NS_PER_DAY) ? RANK_SERIOUS_TODAY : RANK_SERIOUS_BACKGROUND;
	if (is_over(finding->suspect.evidence->snapshot) || !goes_on(finding))
		return RANK_SERIOUS_ENDED;
	return !outage && length > NS_PER_HOUR ? RANK_SERIOUS_LASTING : RANK_SERIOUS_ONGOING;
}

static enum rank rank_of(const struct finding *finding)
{
	if (finding->minor)
		return RANK_MINOR;
	if (finding->undated && !finding->current)
		return RANK_UNDATED;
	if (finding->harm <= HARM_BLOCKING)
		return rank_of_serious(finding);
	if (is_news(finding, STALE_NS))
		return finding->harm < HARM_SLIGHT ? RANK_MODERATE_NEWS : RANK_MODERATE;
	if (is_stale(finding) && !is_news(finding, NS_PER_DAY))
		return RANK_STALE;
	return finding->harm < HARM_SLIGHT ? RANK_MODERATE : RANK_SLIGHT;
}

/* 0 within a day of the report's end, and one more each time that the days double. */
static int era_of(const struct finding *finding)
{
	uint64_t days = quiet_ms(finding) / (NS_PER_DAY / NS_PER_MS);

	return days ? 64 - __builtin_clzll(days) : 0;
}

static int compare(const void *left, const void *right)
{
	const struct finding *a = *(void **)left, *b = *(void **)right;

	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;
	if (a->dullness != b->dullness)
		return a->dullness < b->dullness ? -1 : 1;
	if (a->harm != b->harm)
		return a->harm < b->harm ? -1 : 1;
	if (a->undated != b->undated)
		return a->undated - b->undated;
	if (a->count != b->count)
		return a->count > b->count ? -1 : 1;
	return a->serial < b->serial ? -1 : 1;
}

/* Counters and waits name no traffic, so a filter cannot rule them out. */
static bool may_be_relevant(const struct finding *finding)
{
	return !finding->root && !finding->in_scope && !finding->sightings &&
	       !finding->flows && rank_of(finding) < RANK_UNDATED &&
	       may_be_in_scope(&finding->suspect);
}

/* A counter that has run since boot says nothing of a period. */
static void remove_timeless(struct findings *findings)
{
	size_t kept = 0;

	for (size_t i = 0; i < findings->count; i++) {
		struct finding *finding = findings->all[i];

		if (!is_period(finding->suspect.evidence->snapshot) || !finding->undated ||
		    finding->current)
			findings->all[kept++] = finding;
		else
			findings->nr_timeless += finding->in_scope && !finding->minor;
	}
	findings->count = kept;
}

void rank_findings(struct findings *findings)
{
	size_t kept = 0;

	for (size_t i = 0; i < findings->count; i++)
		weigh_finding(findings->all[i]);
	remove_timeless(findings);
	link_effects(findings);
	for (size_t i = 0; i < findings->count; i++) {
		struct finding *finding = findings->all[i];

		findings->nr_flowless += may_be_relevant(finding);
		if (finding->root || !finding->in_scope)
			continue;
		finding->serial = i;
		finding->rank = rank_of(finding);
		finding->dullness = 2 * era_of(finding) + is_background(finding);
		findings->nr_major += !finding->minor;
		findings->all[kept++] = finding;
	}
	findings->count = kept;
	if (kept)
		qsort(findings->all, kept, sizeof(void *), compare);
}
