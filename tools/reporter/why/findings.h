/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From evidence to a report. diagnose.c matches suspects with causes, timing.c
 * dates each finding and harm.c weighs it, effects.c folds consequences into the
 * finding that they follow from, and rank.c orders what is left. describe.c and
 * gaps.c put it into words, which text.c and json.c print.
 */
#ifndef WHY_FINDINGS_H
#define WHY_FINDINGS_H

#include "why/knowledge.h"

/* Flows that add up to this much of their row speak for all of it. */
#define COVERED_PERCENT	80

/* A drop row's part in a finding. With @has_rest, it has what no flow accounts for. */
struct sighting {
	const struct row *drop;
	uint64_t events;
	bool has_rest;
	struct sighting *next;
};

/* A flow's part in a finding. The parts' counts never exceed the finding's. */
struct flow_part {
	struct suspect suspect;
	const struct flow_part *next;
};

#define for_each_flow_part(it, finding) \
	for (const struct flow_part *it = (finding)->flows; it; it = it->next)

/* The worst comes first. */
enum harm {
	HARM_OUTAGE,	/* connections fail */
	HARM_LOSS,
	HARM_BLOCKING,	/* a policy refuses traffic that someone means to send */
	HARM_SMALL_LOSS,
	HARM_WAIT,
	HARM_POLICY,
	HARM_SLIGHT,	/* a packet or two, and no sign that anyone missed them */
	HARM_STRAY,
};

/**
 * struct finding - one cause at one place
 * @cause: what it is
 * @suspect: the heaviest of those that it covers, whose facts it quotes
 * @class: loss, wait, policy or stray
 * @count: packets; the module's or the kernel's, never their sum
 * @age_ms: since the last drop or TCP event that the module saw, or UINT64_MAX
 * @sightings: the drop rows that it covers, or NULL
 * @flows: their flows
 * @timing: what the history tells of it, or NULL
 * @root: the finding that this one is a consequence of, or NULL
 * @effects: the first of the findings whose root this is
 * @next_effect: the next that has the same root
 * @harm: the worst of its own and its effects'
 * @rank: the lower, the more urgent
 * @dullness: orders a rank: the higher, the longer ago, or the more of a background
 * @serial: breaks ties, so that every machine prints the same order
 * @in_scope: the report's filter asks about it, or about one of its effects
 * @widespread: it covers more than one namespace
 * @estimated: @count comes from samples
 * @by_kernel: @count comes from a counter of the kernel
 * @undated: nothing tells whether what was counted is recent
 * @current: the host's present state shows the fault all the same
 * @minor: a healthy host has such, so it is shown only on request
 */
struct finding {
	const struct cause *cause;
	struct suspect suspect;
	const char *class;
	uint64_t count, age_ms;
	struct sighting *sightings;
	const struct flow_part *flows;
	struct timing *timing;
	struct finding *root, *effects, *next_effect;
	enum harm harm;
	unsigned int rank, dullness, serial;
	bool in_scope, widespread, estimated, by_kernel, undated, current, minor;
};

/**
 * struct findings - the result, in scratch
 * @all: once they are ranked, the minor ones come last
 * @count: how many there are
 * @nr_major: how many are not minor
 * @nr_unsampled: drops that the filter left out only because no flow names them
 * @nr_timeless: findings that a period leaves out, since they have no date
 * @nr_flowless: findings, such as a NIC's overruns, that it left out for that reason
 */
struct findings {
	struct finding **all;
	size_t count, nr_major, nr_timeless, nr_flowless;
	uint64_t nr_unsampled;
};

/* Whether its @age_ms is known. */
static inline bool is_dated(const struct finding *finding)
{
	return finding->sightings || finding->timing ||
	       (finding->age_ms != UINT64_MAX && !finding->undated);
}

/* Whether it has been quiet for so long that it is probably not the incident. */
bool is_stale(const struct finding *finding);
/* Whether the report is of a period that has ended. */
bool is_over(const struct snapshot *snapshot);

/* Whether the cause's findings name a socket. */
bool is_per_socket(const struct cause *cause);
struct findings diagnose(struct evidence *evidence);
/* Sets the finding's class, harm, current and minor. */
void weigh_finding(struct finding *finding);
/* Sets root and effects. The findings must have been weighed. */
void link_effects(const struct findings *findings);
/* Weighs, links and sorts them. Effects, and what is out of scope, are removed. */
void rank_findings(struct findings *findings);

/* What a finding says, in scratch. */
struct description {
	const char *title;
	const struct row *socket;	/* or NULL */
	struct table *flows;	/* the heaviest first; "*" is several */
	struct table *counters;	/* KEY VALUE */
	struct table *lines;	/* KIND (evidence, now, try, run or risk) and TEXT */
};

struct description describe(const struct finding *finding);
/* As a cell: "*" if its drops were on several. */
const char *finding_device(const struct finding *finding);
/* The pod in which it is, or to which its device leads; or "-". */
const char *finding_pod(const struct finding *finding);
/* As programs know it, such as "outage". */
const char *harm_name(const struct finding *finding);
/* What its count is of, such as "packet". */
const char *finding_unit(const struct finding *finding);
/* "udp 0.0.0.0:53" */
const char *socket_words(const struct row *socket);
/* "udp 192.0.2.1 > 192.0.2.2:53" */
const char *flow_words(const struct row *flow);
/* Sentences, in the column TEXT, on what the report could not take in. */
struct table *describe_gaps(const struct evidence *evidence,
			    const struct findings *findings);

void print_findings(const struct evidence *evidence,
		    const struct findings *findings, bool all);
void print_findings_json(const struct evidence *evidence,
			 const struct findings *findings, bool all);

#endif
