// SPDX-License-Identifier: GPL-2.0
/*
 * Which finding dropped a connection's packets. Unlike a "follows" line, this
 * judges each connection alone: of those to one peer, a rule here may stop some
 * while the path loses the segments of others.
 */
#include <sys/param.h>

#include "match.h"
#include "model/history.h"
#include "model/symptom.h"
#include "why/effects.h"
#include "why/evaluate.h"
#include "why/network.h"
#include "why/troubles.h"

/* A timeout resends more than was lost, but seldom so many times more. */
#define RESENT_PER_DROP	10
/* A retransmit follows its drop within the socket's timeout, and this much more. */
#define SLACK_MS	5000
/* Of the findings under one key, so many are considered. */
#define MAX_ROOTS	16

/* The findings under one key, by their places in the list. */
struct roots {
	size_t places[MAX_ROOTS], count;
};

struct search {
	const struct findings *findings;
	struct map roots;
	uint64_t *onset_ms;	/* how long ago each finding began, or UINT64_MAX */
};

static void file_under(struct search *search, const char *key, size_t place)
{
	void **slot = map_slot(&search->roots, key);
	struct roots *roots = *slot ?: arena_alloc(&scratch, sizeof(*roots));

	*slot = roots;
	if (roots->count < MAX_ROOTS && (!roots->count || roots->places[roots->count - 1] != place))
		roots->places[roots->count++] = place;
}

static bool has_class(const struct finding *finding, const char *classes)
{
	return matches(classes, class_of(finding->cause, &finding->suspect));
}

/* Whether it has packets that no sample names. A rule's are still only those that it matches. */
static bool has_unknown_flows(const struct finding *finding)
{
	uint64_t events = 0, samples = 0;

	for (const struct sighting *at = finding->sightings; at; at = at->next)
		events = add_u64(events, at->events);
	for_each_flow_part(part, finding)
		samples = add_u64(samples, cell_u64(part->suspect.flow, "SAMPLES"));
	return finding->flows ? samples < events && has_class(finding, "loss") :
				has_class(finding, "loss|policy");
}

/*
 * Where conntrack cannot be asked, half of a connection must do. DNAT leaves the
 * client's address and port alone, and SNAT the server's and usually both ports.
 */
static const char *client_key(const struct suspect *part, const char *address, const char *port)
{
	return strf("client %s %s", host_key(part, cell(part->flow, address)),
		    cell(part->flow, port));
}

static const char *server_key(const struct suspect *part, const char *end)
{
	return strf("server %s", row_key(part->flow, end));
}

static const char *sampled_key(const struct suspect *part, const char *address)
{
	return strf("sampled %s", host_key(part, cell(part->flow, address)));
}

static void file_finding(struct search *search, size_t place)
{
	const struct finding *finding = search->findings->all[place];
	bool sampled = has_unknown_flows(finding);

	for (const struct flow_part *at = parts_of(finding); at; at = at->next) {
		const struct suspect *part = &at->suspect;
		bool is_tcp = cell_is(part->flow, "L4PROTO", "tcp");
		struct keys keys = {};

		if (is_tcp || !part->flow)
			keys = keys_of(part, SHARED_FLOW, true);
		for (size_t i = 0; i < keys.count; i++)
			file_under(search, keys.all[i], place);
		if (!is_tcp)
			continue;
		file_under(search, client_key(part, "SRC", "SPORT"), place);
		file_under(search, client_key(part, "DST", "DPORT"), place);
		file_under(search, server_key(part, "SRC SPORT DPORT"), place);
		file_under(search, server_key(part, "DST DPORT SPORT"), place);
		if (!sampled)
			continue;
		file_under(search, sampled_key(part, "SRC"), place);
		file_under(search, sampled_key(part, "DST"), place);
	}
}

/* The age of the first step that has one of its drop rows, if the history knows. */
static uint64_t onset_of(const struct finding *finding, const struct history *history)
{
	static const struct index steps = { "history", "ID" };
	uint64_t from = UINT64_MAX;
	struct period step;

	for (const struct sighting *at = finding->sightings; at; at = at->next)
		for_each_in_list(item, look_up(&finding->suspect, &steps, "%s",
					       cell(at->drop, "ID")))
			if (history_row_step(history, item->row, history->kept, &step))
				from = MIN(from, step.from);
	if (from == UINT64_MAX || from <= history->kept.from)
		return UINT64_MAX;
	return (history->kept.to - from) / NS_PER_MS;
}

static void date_findings(struct search *search, const struct snapshot *snapshot)
{
	const struct findings *findings = search->findings;
	struct history history = {};
	struct error error;
	bool has_history = !history_open(&history, snapshot, &error);

	search->onset_ms = arena_alloc(&scratch, (findings->count + 1) * sizeof(uint64_t));
	for (size_t i = 0; i < findings->count; i++)
		search->onset_ms[i] = has_history ? onset_of(findings->all[i], &history) :
						    UINT64_MAX;
}

/* Drops that were over before the connection's trouble do not explain it. */
static bool was_at_the_time(const struct finding *root, const struct row *row)
{
	uint64_t wait_ms = STALE_MS;

	if (any_holds(root->cause, KEY_CURRENT, &root->suspect))
		return true;
	if (!is_dated(root))
		return !root->undated ||
		       (!cell_u64(row, "LIVE") && !is_period(root->suspect.evidence->snapshot));
	if (is_known(cell(row, "RTO_MS")) && !cell_u64(row, "LIVE"))
		wait_ms = add_u64(cell_u64(row, "RTO_MS"), SLACK_MS);
	return root->age_ms <= add_u64(cell_u64(row, "AGE_MS"), wait_ms);
}

/* A full queue makes TCP retransmit, but only a refusal leads to a reset. */
static bool can_cause(const struct finding *root, const struct row *row)
{
	const struct row *drop = root->suspect.row;

	if (matches("*retransmit", cell(row, "EVENT")) ||
	    cell_is(row, "REASON", "TCP_KEEPALIVE_TIMEOUT"))
		return root->count >= cell_u64(row, "SEGMENTS") / RESENT_PER_DROP;
	if (cell_is(row, "EVENT", "reset_sent") && is_known(cell(row, "RETRIES")))
		return false;
	return !root->sightings || strstr(cell(drop, "LOCATION"), "tcp") ||
	       symptom_of(drop) & (SYMPTOM_NO_SOCKET | SYMPTOM_HOOK);
}

/* Strays are often what a failed connection leaves behind, and so come last. */
static bool is_likelier(const struct finding *root, const struct finding *other)
{
	if (has_class(root, "stray") != has_class(other, "stray"))
		return has_class(other, "stray");
	return root->count > other->count;
}

static void try_key(const struct search *search, struct row *row, const char *key)
{
	const struct roots *roots = map_get(&search->roots, key);
	struct finding *const *all = search->findings->all;

	for (size_t i = 0; roots && i < roots->count; i++) {
		const struct finding *root = all[roots->places[i]];

		/* Drops that began only after the trouble did not cause it. */
		if (cell_u64(row, "AGE_MS") > add_u64(search->onset_ms[roots->places[i]], SLACK_MS))
			continue;
		if (was_at_the_time(root, row) && can_cause(root, row) &&
		    (!is_known(cell(row, "ROOT")) || is_likelier(root, all[cell_u64(row, "ROOT")])))
			row_set_u64(row, "ROOT", roots->places[i]);
	}
}

static void find_root(const struct search *search, const struct evidence *evidence,
		      struct row *row)
{
	struct suspect part = trouble_suspect(evidence, row);
	struct keys keys = keys_of(&part, SHARED_FLOW, false);

	for (size_t i = 0; i < keys.count; i++)
		try_key(search, row, keys.all[i]);
	if (cell_is(row, "EVENT", "synack_retransmit"))
		try_key(search, row, port_key(part.netns, "tcp", cell(row, "SPORT")));
	if (cell_is(row, "OPENED", "here")) {
		try_key(search, row, client_key(&part, "SRC", "SPORT"));
		try_key(search, row, server_key(&part, "DST DPORT SPORT"));
	}
	/* What loses this address's packets wholesale has lost these too, unsampled. */
	if (!is_known(cell(row, "ROOT")) && matches("*retransmit", cell(row, "EVENT")) &&
	    !is_stall(row))
		try_key(search, row, sampled_key(&part, "SRC"));
}

/* Whether no flow accounts for some of its drops, as when the history left one out. */
static bool has_unclaimed_drops(const struct finding *finding)
{
	uint64_t events = 0, claimed = 0;

	for (const struct sighting *at = finding->sightings; at; at = at->next)
		events = add_u64(events, at->events);
	for_each_flow_part(part, finding)
		claimed = add_u64(claimed, cell_u64(part->suspect.flow, "ESTIMATE"));
	return claimed < events && has_class(finding, "loss|policy");
}

/* Whether it may have taken any packet, as a NIC's overruns do. */
static bool leaves_doubt(const struct finding *finding)
{
	if (finding->minor || is_stale(finding))
		return false;
	return has_unclaimed_drops(finding) ||
	       (is_known(cell(finding->suspect.row, "DEV")) && has_unknown_flows(finding));
}

static const struct finding *find_doubt(const struct findings *findings)
{
	const struct finding *doubt = NULL;

	for (size_t i = 0; i < findings->count; i++)
		if (leaves_doubt(findings->all[i]) &&
		    (!doubt || findings->all[i]->count > doubt->count))
			doubt = findings->all[i];
	return doubt;
}

static const char *doubt_words(const struct finding *doubt, const struct findings *findings,
			       const struct row *row)
{
	uint64_t least = cell_u64(row, "SEGMENTS") / RESENT_PER_DROP;

	if (doubt && doubt->count >= least)
		return is_known(cell(doubt->suspect.row, "DEV")) ?
		       strf("packets on %s", cell(doubt->suspect.row, "DEV")) : "packets";
	return findings->nr_unsampled > least ? "packets" : "-";
}

void find_trouble_roots(const struct evidence *evidence, struct table *troubles,
			const struct findings *findings)
{
	struct search search = { findings };
	const struct finding *doubt;

	if (!troubles->nr_rows)
		return;
	doubt = find_doubt(findings);
	date_findings(&search, evidence->snapshot);
	for (size_t i = 0; i < findings->count; i++)
		file_finding(&search, i);
	for_each_row(row, troubles) {
		find_root(&search, evidence, row);
		row_set(row, "DOUBT", doubt_words(doubt, findings, row));
	}
	map_free(&search.roots);
}
