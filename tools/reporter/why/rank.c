// SPDX-License-Identifier: GPL-2.0
/* The order of the findings: by harm, and by whether it still goes on. */
#include <stdlib.h>

#include "why/findings.h"
#include "why/scope.h"

/* Long enough for the gaps between a failing connection's retransmissions. */
#define ONGOING_MS	(30 * 1000)

/* Within a rank, the worse harm comes first, and then the larger count. */
enum rank {
	RANK_SERIOUS_ONGOING,
	RANK_SERIOUS_ENDED,
	RANK_MODERATE,
	RANK_SERIOUS_STALE,
	RANK_SLIGHT,
	RANK_STALE,
	RANK_UNDATED,
	RANK_MINOR,
};

/* Of a kernel counter's difference, we know only that it grew in the period. */
static bool goes_on(const struct finding *finding)
{
	const struct snapshot *snapshot = finding->suspect.evidence->snapshot;

	if (finding->current)
		return true;
	if (finding->sightings)
		return finding->age_ms <= ONGOING_MS;
	return snapshot_span_ns(snapshot) <= ONGOING_MS * NS_PER_MS;
}

static enum rank rank_of(const struct finding *finding)
{
	bool serious = finding->harm <= HARM_BLOCKING;

	if (finding->minor)
		return RANK_MINOR;
	if (finding->undated && !finding->current)
		return RANK_UNDATED;
	if (is_stale(finding))
		return serious ? RANK_SERIOUS_STALE : RANK_STALE;
	if (serious)
		return goes_on(finding) ? RANK_SERIOUS_ONGOING : RANK_SERIOUS_ENDED;
	return finding->harm < HARM_SLIGHT ? RANK_MODERATE : RANK_SLIGHT;
}

static int compare(const void *left, const void *right)
{
	const struct finding *a = *(void **)left, *b = *(void **)right;

	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;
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

void rank_findings(struct findings *findings)
{
	size_t kept = 0;

	for (size_t i = 0; i < findings->count; i++)
		weigh_finding(findings->all[i]);
	link_effects(findings);
	for (size_t i = 0; i < findings->count; i++) {
		struct finding *finding = findings->all[i];

		findings->nr_flowless += may_be_relevant(finding);
		if (finding->root || !finding->in_scope)
			continue;
		finding->serial = i;
		finding->rank = rank_of(finding);
		findings->nr_major += !finding->minor;
		findings->all[kept++] = finding;
	}
	findings->count = kept;
	if (kept)
		qsort(findings->all, kept, sizeof(void *), compare);
}
