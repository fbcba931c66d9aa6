/* SPDX-License-Identifier: GPL-2.0 */
/* When each finding began, and how it compares with its own past. */
#ifndef WHY_TIMING_H
#define WHY_TIMING_H

#include "model/episodes.h"
#include "why/findings.h"

/**
 * struct timing - what the history tells of a finding
 * @history: where it comes from
 * @series: the finding's share of each step
 * @episode: the one to speak of, of those that overlap the report's time
 * @largest: another of those that is much larger, or NULL
 * @event: the device event that came with the start of @episode, or NULL
 * @quiet_ns: from the end of @episode to the end of the report's time
 * @may_be_older: drops just before @episode have lost their detail, and may be its own
 */
struct timing {
	const struct history *history;
	struct series series;
	const struct episode *episode, *largest;
	const struct row *event;
	uint64_t quiet_ns;
	bool may_be_older;
};

/* Tells the finding that a flow of a drop row belongs to, or NULL if there is none. */
struct flow_judge {
	struct finding *(*finding_of)(void *context, const struct suspect *part);
	void *context;
};

/* Gives a timing to each finding that the history knows, and may correct its age. */
void time_findings(const struct evidence *evidence, const struct findings *findings,
		   const struct flow_judge *judge);

/* Sentences for a finding that has a timing. */
const char *timing_words(const struct finding *finding);
/* The member "when": an object, or null. */
void json_timing(const struct finding *finding);

#endif
