// SPDX-License-Identifier: GPL-2.0
/* The engine: it matches suspects with causes, and knows none of the causes. */
#include <sys/param.h>

#include "match.h"
#include "model/pods.h"
#include "why/evaluate.h"
#include "why/findings.h"
#include "why/scope.h"
#include "why/timing.h"
#include "why/troubles.h"

static const struct index flows = { "flows", "ID" };

/* A "when" line that a reason and a location leave possible. */
struct candidate {
	const struct cause *cause;
	const struct term *condition;
	const struct candidate *next;
};

struct engine {
	struct evidence *evidence;
	struct map candidates;	/* by reason and function */
	struct map by_key;	/* findings */
	struct findings findings;
	struct map explained;	/* by cause and namespace, if "each" found it */
	struct table *troubles;	/* "tcp_troubles", once a cause has asked for it */
	size_t capacity;
	uint64_t nr_faults;
	bool flows_filtered;	/* by the module's "match" */
};

static bool is_possible(const struct term *condition,
			const struct suspect *suspect)
{
	for (const struct term *term = condition; term; term = term->next)
		if (term->test < TEST_LESS && matches("reason|at", term->left.name) &&
		    !term_holds(term, suspect))
			return false;
	return true;
}

static const struct candidate *list_candidates(const struct suspect *suspect)
{
	const struct candidate *first = NULL, **next = &first;
	struct candidate *candidate;

	for_each_cause(cause, suspect->evidence->knowledge) {
		for_each_line(line, cause, KEY_WHEN) {
			if (!is_possible(line->condition, suspect))
				continue;
			candidate = arena_alloc(&scratch, sizeof(*candidate));
			*candidate = (struct candidate){ cause, line->condition };
			*next = candidate;
			next = &candidate->next;
		}
	}
	return first;
}

static const struct cause *cause_of_drop(struct engine *engine,
					 const struct suspect *suspect)
{
	const char *key = strf("%s %s", fact(suspect, "reason"),
			       fact(suspect, "at"));
	void **slot = map_slot(&engine->candidates, key);
	const struct candidate *candidate;

	if (!*slot)
		*slot = (void *)list_candidates(suspect);
	/* The last candidate has no condition: the build sees to that. */
	for (candidate = *slot; candidate->next; candidate = candidate->next)
		if (condition_holds(candidate->condition, suspect))
			break;
	return candidate->cause;
}

/* A finding is of one cause in one namespace, and by default one device. */
static const char *finding_key(const struct cause *cause,
			       const struct suspect *suspect)
{
	const char *place = first_text(cause, KEY_PER, suspect);

	if (find_line(cause->lines, KEY_SCOPE))
		return strf("%s %s", cause->name, place ?: "");
	if (!place)
		place = strf("%s", row_key(suspect->row, "IFINDEX DEV"));
	/* Several deleted pods may have had one inode. */
	if (!is_known(suspect->netns))
		place = strf("%s %s", place, row_pod(suspect->evidence->snapshot, suspect->row));
	return strf("%s %s %s", cause->name,
		    row_key(suspect->row, is_known(suspect->netns) ?
			    "NETNS" : "NETNS GONE"), place);
}

static struct finding *new_finding(struct engine *engine,
				   const struct cause *cause,
				   const struct suspect *suspect)
{
	struct finding *finding = arena_alloc(&scratch, sizeof(*finding));
	struct findings *list = &engine->findings;
	struct finding **all;

	if (list->count == engine->capacity) {
		engine->capacity = 2 * engine->capacity ?: 16;
		all = arena_alloc(&scratch, engine->capacity * sizeof(finding));
		for (size_t i = 0; i < list->count; i++)
			all[i] = list->all[i];
		list->all = all;
	}
	list->all[list->count++] = finding;
	*finding = (struct finding){ cause, *suspect, .age_ms = UINT64_MAX };
	if (suspect_is_drop(suspect) &&
	    matches("loss|policy", class_of(cause, suspect)))
		engine->nr_faults++;
	return finding;
}

static struct finding *finding_for(struct engine *engine,
				   const struct cause *cause,
				   const struct suspect *suspect)
{
	void **slot = map_slot(&engine->by_key, finding_key(cause, suspect));
	struct finding *finding;

	if (!*slot)
		*slot = new_finding(engine, cause, suspect);
	finding = *slot;
	finding->widespread |= !cell_is(finding->suspect.row, "NETNS",
					cell(suspect->row, "NETNS"));
	return finding;
}

static void add_flow(struct finding *finding, const struct suspect *suspect)
{
	struct flow_part *part = arena_alloc(&scratch, sizeof(*part));

	*part = (struct flow_part){ *suspect, finding->flows };
	finding->flows = part;
}

static void add_sighting(struct finding *finding, const struct row *drop,
			 uint64_t events)
{
	struct sighting *sighting = finding->sightings;
	uint64_t count = cell_u64(drop, "COUNT");
	uint64_t packets = cell_u64(drop, "PACKETS") ?: count;

	if (!sighting || sighting->drop != drop) {
		sighting = arena_alloc(&scratch, sizeof(*sighting));
		*sighting = (struct sighting){ drop, .next = finding->sightings };
		finding->sightings = sighting;
	}
	finding->count -= share_of(packets, sighting->events, count);
	sighting->events = add_u64(sighting->events, events);
	finding->count = add_u64(finding->count,
				 share_of(packets, sighting->events, count));
	finding->age_ms = MIN(finding->age_ms, cell_u64(drop, "AGE_MS"));
}

/* Finds the finding of a flow, or of what no flow accounts for. Counts nothing. */
static struct finding *place_part(struct engine *engine, struct suspect part)
{
	struct finding *finding;

	finding = finding_for(engine, cause_of_drop(engine, &part), &part);
	finding->in_scope = true;
	/* The heaviest part speaks for the finding, but a flow before any other. */
	if (!!part.flow != !!finding->suspect.flow ? !!part.flow :
	    part.count > finding->suspect.count)
		finding->suspect = part;
	return finding;
}

/* One flow's claim on its row. */
struct claim {
	struct finding *finding;
	struct suspect part;
	const struct claim *next;
};

/**
 * struct claims - what a drop row's flows say of it
 * @first: the claims of the flows that are in scope
 * @events: the estimates of all its flows, added up
 * @divided: they do not all belong to one finding
 * @sampled: some are estimates rather than counts
 */
struct claims {
	const struct claim *first;
	uint64_t events;
	bool divided, sampled;
};

static struct claims place_flows(struct engine *engine, struct suspect part)
{
	struct claims claims = {};
	struct claim *claim;

	for_each_in_list(item, look_up(&part, &flows, "%s", cell(part.row, "ID"))) {
		part.flow = item->row;
		part.count = cell_u64(part.flow, "ESTIMATE");
		claims.sampled |= part.count != cell_u64(part.flow, "SAMPLES");
		claims.events = add_u64(claims.events, part.count);
		if (!is_in_scope(&part)) {
			claims.divided = true;
			continue;
		}
		claim = arena_alloc(&scratch, sizeof(*claim));
		*claim = (struct claim){ place_part(engine, part), part, claims.first };
		claims.divided |= claims.first &&
				  claims.first->finding != claim->finding;
		claims.first = claim;
	}
	return claims;
}

bool is_per_socket(const struct cause *cause)
{
	const struct line *per = find_line(cause->lines, KEY_PER);

	for (const struct piece *at = per ? per->pieces : NULL; at; at = at->next)
		if (at->value && starts_with(at->value->name ?: "", "socket."))
			return true;
	return false;
}

/*
 * Whether the whole row belongs to its flows' one finding. A row has the drops
 * of all sockets, so a few samples are not enough to blame one of them for all.
 */
static bool speak_for_row(const struct claims *claims, uint64_t count)
{
	uint64_t most = share_of(count, COVERED_PERCENT, 100);
	const struct finding *finding;

	if (!claims->first || claims->divided)
		return false;
	finding = claims->first->finding;
	return claims->events >= most || !is_per_socket(finding->cause) ||
	       cell_u64(related_row(&finding->suspect, "socket"), "DROPS") >= most;
}

/*
 * Gives each claim its share of the row's @count, where @whole stands for all of
 * it. The shares are rounded as a running total, so they never add up to more.
 */
static void settle_claims(const struct claims *claims, uint64_t count,
			  uint64_t whole, bool with_sightings)
{
	uint64_t claimed = 0, given = 0;

	for (const struct claim *claim = claims->first; claim; claim = claim->next) {
		struct suspect part = claim->part;

		claimed = add_u64(claimed, part.count);
		part.count = share_of(count, claimed, whole) - given;
		given += part.count;
		add_flow(claim->finding, &part);
		if (!with_sightings)
			continue;
		add_sighting(claim->finding, part.row, part.count);
		claim->finding->estimated |= claims->events != count || claims->sampled;
	}
}

/*
 * A row's count is exact, but its flows are samples and may have different
 * causes. If they speak for it, the count stays whole; otherwise they divide it.
 */
static void diagnose_drop(struct engine *engine, const struct row *drop)
{
	struct suspect rest = suspect_of(engine->evidence, drop);
	struct claims claims = place_flows(engine, rest);
	uint64_t count = cell_u64(drop, "COUNT"), whole = count;
	bool in_scope = is_in_scope(&rest);

	if (in_scope && speak_for_row(&claims, count) && !engine->flows_filtered) {
		settle_claims(&claims, count, MAX(count, claims.events), false);
		add_sighting(claims.first->finding, drop, count);
		return;
	}
	if (claims.events >= share_of(count, COVERED_PERCENT, 100))
		whole = claims.events;
	settle_claims(&claims, count, whole, true);
	rest.count = whole - claims.events;
	if (rest.count && in_scope) {
		struct finding *finding = place_part(engine, rest);

		add_sighting(finding, drop, rest.count);
		finding->sightings->has_rest = true;
	} else if (!cell_is(drop, "CLASS", "stray") && may_be_in_scope(&rest)) {
		engine->findings.nr_unsampled = add_u64(engine->findings.nr_unsampled,
							rest.count);
	}
}

static struct finding *finding_of_past_flow(void *context, const struct suspect *part)
{
	struct engine *engine = context;

	if (!is_in_scope(part))
		return NULL;
	return map_get(&engine->by_key, finding_key(cause_of_drop(engine, part), part));
}

static void diagnose_drops(struct engine *engine, const struct table *drops)
{
	for_each_row(drop, drops)
		if (!cell_is(drop, "CLASS", "noise") && cell_u64(drop, "COUNT"))
			diagnose_drop(engine, drop);
}

/* Counters that overlap are never added: the largest of them stands. */
static uint64_t count_of(const struct cause *cause,
			 const struct suspect *suspect)
{
	const char *numbers = first_text(cause, KEY_COUNT, suspect) ?: "", *word;
	uint64_t largest = 0, value;

	while ((word = next_word(&numbers)))
		if (parse_u64(word, &value))
			largest = MAX(largest, value);
	return largest;
}

static bool is_undated(const struct suspect *suspect, bool by_kernel)
{
	const struct snapshot *snapshot = suspect->evidence->snapshot;

	/* What a connection is doing now is part of a period that lasts until now. */
	if (is_period(snapshot))
		return by_kernel && (!suspect->flow || is_over(snapshot));
	if (snapshot->is_difference || suspect->flow)
		return false;
	return by_kernel || (snapshot_span_ns(snapshot) > STALE_MS * NS_PER_MS &&
			     matches("0|-", fact(suspect, "recent_waits")));
}

static void **explained_slot(struct engine *engine, const struct cause *cause,
			     const struct suspect *suspect)
{
	return map_slot(&engine->explained,
			strf("%s %s", cause->name, suspect->netns));
}

/*
 * The rows that one "each" line finds are different objects, such as sockets,
 * so their counts add up. Returns the finding's sum so far.
 */
static uint64_t add_to_sum(const struct finding *finding, const struct line *each,
			   const struct suspect *suspect)
{
	const void **slot = remembered(suspect, "sum %p %p", finding, each);
	uint64_t *sum = (void *)*slot ?: arena_alloc(&scratch, sizeof(*sum));

	*slot = sum;
	*sum = add_u64(*sum, suspect->count);
	return *sum;
}

static void add_counted(struct engine *engine, const struct cause *cause,
			const struct line *each, struct suspect suspect)
{
	bool by_kernel = !suspect_is(&suspect, "latency") &&
			 !suspect_is(&suspect, "napi");
	bool undated = is_undated(&suspect, by_kernel), is_new;
	struct finding *finding;
	uint64_t sum;

	suspect.count = count_of(cause, &suspect);
	if (!suspect.count)
		return;
	finding = finding_for(engine, cause, &suspect);
	*explained_slot(engine, cause, &suspect) = finding;
	sum = add_to_sum(finding, each, &suspect);
	/* The module's count has a date and flows, and so is the better one. */
	if (sum <= finding->count ||
	    (finding->sightings && (undated || !is_in_scope(&suspect))))
		return;
	is_new = !finding->count;
	if (suspect.flow)
		add_flow(finding, &suspect);
	finding->in_scope |= is_in_scope(&suspect);
	finding->count = sum;
	finding->estimated = cell_u64(suspect.row, "ESTIMATE") !=
			     cell_u64(suspect.row, "SAMPLES");
	finding->by_kernel = by_kernel;
	finding->undated = undated;
	if (suspect_is(&suspect, "tcp_troubles"))
		take_trouble(finding, suspect.row, &engine->findings);
	if (!is_new)
		return;
	weigh_finding(finding);
	engine->nr_faults += finding->in_scope && !finding->minor &&
			     matches("loss|policy", finding->class);
}

static const char *kind_of(const struct row *row)
{
	if (!streq(row->table->name, "places"))
		return row->table->name;
	return cell_is(row, "IFINDEX", "-") ? "namespaces" : "devices";
}

static const struct table *table_of(struct engine *engine, const struct line *each)
{
	if (!streq(each_table(each), "tcp_troubles"))
		return snapshot_table(engine->evidence->snapshot, each_table(each));
	if (!engine->troubles)
		engine->troubles = tcp_troubles(engine->evidence, &engine->findings);
	return engine->troubles;
}

static void diagnose_table(struct engine *engine, const struct cause *cause,
			   const struct line *each)
{
	const struct table *table = table_of(engine, each);

	for_each_row(row, table) {
		struct suspect suspect;

		if (!streq(kind_of(row), each->argument))
			continue;
		suspect = suspect_of(engine->evidence, row);
		/* A connection is its own flow, and counts only if it is in scope. */
		if (is_known(cell(row, "DPORT")))
			suspect.flow = row;
		if (suspect.flow && !is_in_scope(&suspect))
			continue;
		suspect.explained = !suspect.flow && *explained_slot(engine, cause, &suspect);
		if (condition_holds(each->condition, &suspect))
			add_counted(engine, cause, each, suspect);
	}
}

struct findings diagnose(struct evidence *evidence)
{
	const struct snapshot *snapshot = evidence->snapshot;
	const char *match = snapshot_value(snapshot, "parameters", "match");
	struct engine engine = { evidence, .flows_filtered = is_known(match) };

	diagnose_drops(&engine, snapshot_table(snapshot, "drops"));
	diagnose_drops(&engine, snapshot_table(snapshot, "bypass"));
	for_each_cause(cause, evidence->knowledge) {
		evidence->nr_faults = engine.nr_faults;
		for_each_line(each, cause, KEY_EACH)
			diagnose_table(&engine, cause, each);
	}
	time_findings(evidence, &engine.findings,
		      &(struct flow_judge){ finding_of_past_flow, &engine });
	map_free(&engine.explained);
	map_free(&engine.candidates);
	map_free(&engine.by_key);
	return engine.findings;
}
