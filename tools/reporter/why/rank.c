// SPDX-License-Identifier: GPL-2.0
/* Which findings matter, and in what order. */
#include <stdlib.h>

#include "why/evaluate.h"
#include "why/findings.h"

enum rank {
	RANK_LOSS, RANK_WAIT, RANK_POLICY, RANK_STRAY, RANK_STALE, RANK_UNDATED,
	RANK_MINOR,
};

static bool is_stale(const struct finding *finding)
{
	return finding->sightings && finding->age_ms > STALE_MS;
}

static bool is_minor(const struct finding *finding)
{
	const struct cause *cause = finding->cause;

	/* A loss that the module saw is never too small to mention. */
	if (finding->current ||
	    (finding->sightings && streq(finding->class, "loss")))
		return false;
	if (is_stale(finding) && streq(finding->class, "stray"))
		return true;
	return find_line(cause->lines, KEY_SHOWN) &&
	       !any_holds(cause, KEY_SHOWN, &finding->suspect);
}

static enum rank rank_of(const struct finding *finding)
{
	if (finding->minor)
		return RANK_MINOR;
	if (finding->undated && !finding->current)
		return RANK_UNDATED;
	if (streq(finding->class, "stray"))
		return RANK_STRAY;
	if (is_stale(finding))
		return RANK_STALE;
	if (streq(finding->class, "policy"))
		return RANK_POLICY;
	return streq(finding->class, "wait") ? RANK_WAIT : RANK_LOSS;
}

void weigh_finding(struct finding *finding)
{
	finding->suspect.count = finding->count;
	finding->current = any_holds(finding->cause, KEY_CURRENT, &finding->suspect);
	finding->minor = is_minor(finding);
	finding->rank = rank_of(finding);
}

static int compare(const void *left, const void *right)
{
	const struct finding *a = *(void **)left, *b = *(void **)right;

	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;
	if (a->undated != b->undated)
		return a->undated - b->undated;
	if (a->count != b->count)
		return a->count > b->count ? -1 : 1;
	return a->serial < b->serial ? -1 : 1;
}

void rank_findings(struct findings *findings)
{
	for (size_t i = 0; i < findings->count; i++) {
		findings->all[i]->serial = i;
		weigh_finding(findings->all[i]);
		findings->nr_major += !findings->all[i]->minor;
	}
	if (findings->count)
		qsort(findings->all, findings->count, sizeof(void *), compare);
}
