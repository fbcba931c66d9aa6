/* SPDX-License-Identifier: GPL-2.0 */
/*
 * diagnose.c turns evidence into findings, rank.c orders them, describe.c puts
 * one into words, and text.c and json.c print them.
 */
#ifndef WHY_FINDINGS_H
#define WHY_FINDINGS_H

#include "why/knowledge.h"

/* A drop row's part in a finding. */
struct sighting {
	const struct row *drop;
	uint64_t events;
	struct sighting *next;
};

/**
 * struct finding - one cause at one place
 * @cause: what it is
 * @suspect: the heaviest of those that it covers, whose facts it quotes
 * @class: loss, wait, policy or stray
 * @count: packets; the module's or the kernel's, never their sum
 * @age_ms: since the last drop that the module saw
 * @sightings: the drop rows that it covers, or NULL
 * @flows: their flows
 * @rank: the lower, the more urgent
 * @serial: breaks ties, so that every machine prints the same order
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
	const struct row_list *flows;
	unsigned int rank, serial;
	bool estimated, by_kernel, undated, current, minor;
};

/* In scratch. Once ranked, the minor ones come last. */
struct findings {
	struct finding **all;
	size_t count, nr_major;
};

/* Whether its findings name a socket. */
bool is_per_socket(const struct cause *cause);
struct findings diagnose(struct evidence *evidence);
/* Sets @current, @minor and @rank. */
void weigh_finding(struct finding *finding);
void rank_findings(struct findings *findings);

/* What a finding says. All of it is printable ASCII, in scratch. */
struct description {
	const char *title;
	const struct row *socket;	/* or NULL */
	struct table *flows;	/* the heaviest first; "*" is several */
	struct table *counters;	/* KEY VALUE */
	struct table *lines;	/* KIND (evidence, try, run or risk) and TEXT */
};

struct description describe(const struct finding *finding);
/* As a cell: "*" if its drops were on several. */
const char *finding_device(const struct finding *finding);
/* What its count is of, such as "packet". */
const char *finding_unit(const struct finding *finding);
/* "udp 0.0.0.0:53" */
const char *socket_words(const struct row *socket);
/* "udp 192.0.2.1 > 192.0.2.2:53" */
const char *flow_words(const struct row *flow);
/* Sentences, in the column TEXT, on what the report could not take in. */
struct table *describe_gaps(const struct snapshot *snapshot);

void print_findings(const struct snapshot *snapshot,
		    const struct findings *findings, bool all);
void print_findings_json(const struct snapshot *snapshot,
			 const struct findings *findings, bool all);

#endif
