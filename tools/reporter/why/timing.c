// SPDX-License-Identifier: GPL-2.0
/*
 * One drop row can hold two faults, such as an old rule's drops and a new one's.
 * So each step's count is divided as a row's is: by asking which finding each of
 * its flows belongs to.
 */
#include <sys/param.h>

#include "model/device_events.h"
#include "model/flows.h"
#include "why/timing.h"
#include "why/troubles.h"

/* An episode of fewer does not hide an earlier one that has more. */
#define FEW		10
#define MUCH_LARGER	10
/* Ages and steps are not read in one instant. */
#define SLACK_MS	5000
/* A folded row has "*" for its ID. */
#define ROW_KEY		"ID CLASS REASON"

/**
 * struct shares - how one row of "drops" is divided
 * @drop: the row
 * @rest: the finding that has the drops which no flow accounts for, or NULL
 * @unclaimed: what no finding got, although its flows are unknown
 */
struct shares {
	const struct row *drop;
	struct finding *rest;
	struct series unclaimed;
};

struct timer {
	const struct evidence *evidence;
	const struct history *history;
	const struct flow_judge *judge;
	struct map shares;	/* by the drop row's key */
	struct map owners;	/* findings, by FLOW_KEY */
	struct map folded;	/* the series of "*" rows, by class and reason */
};

/* An owner for the flows that belong to no finding. */
static struct finding nobody;

static void add_share(const struct timer *timer, struct finding *finding, struct period step,
		      uint64_t count)
{
	if (finding == &nobody || !count)
		return;
	if (!finding->timing) {
		finding->timing = arena_alloc(&scratch, sizeof(*finding->timing));
		finding->timing->history = timer->history;
	}
	series_add(&finding->timing->series, step, count);
}

static void index_finding(struct timer *timer, struct finding *finding)
{
	for_each_flow_part(part, finding)
		if (suspect_is(&part->suspect, "drops"))
			*map_slot(&timer->owners, row_key(part->suspect.flow, FLOW_KEY)) = finding;
	for (const struct sighting *at = finding->sightings; at; at = at->next) {
		void **slot = map_slot(&timer->shares, row_key(at->drop, ROW_KEY));
		struct shares *shares = *slot ?: arena_alloc(&scratch, sizeof(*shares));

		*slot = shares;
		shares->drop = at->drop;
		if (at->has_rest || at->events == cell_u64(at->drop, "COUNT"))
			shares->rest = finding;
	}
}

static struct finding *owner_of(struct timer *timer, const struct shares *shares,
				const struct row *flow)
{
	struct suspect part = suspect_of(timer->evidence, shares->drop);
	struct finding *owner = map_get(&timer->owners, row_key(flow, FLOW_KEY));

	if (owner)
		return owner;
	part.flow = flow;
	part.count = cell_u64(flow, "ESTIMATE");
	owner = timer->judge->finding_of(timer->judge->context, &part) ?: &nobody;
	*map_slot(&timer->owners, row_key(flow, FLOW_KEY)) = owner;
	return owner;
}

static void divide_step(struct timer *timer, struct shares *shares, struct period step,
			uint64_t count, const struct row_list *flows)
{
	uint64_t whole = 0, claimed = 0, given = 0;

	for_each_in_list(item, flows)
		whole = add_u64(whole, cell_u64(item->row, "ESTIMATE"));
	if (whole < share_of(count, COVERED_PERCENT, 100))
		whole = count;
	for_each_in_list(item, flows) {
		uint64_t before = given;

		claimed = add_u64(claimed, cell_u64(item->row, "ESTIMATE"));
		given = share_of(count, claimed, whole);
		add_share(timer, owner_of(timer, shares, item->row), step, given - before);
	}
	if (shares->rest)
		add_share(timer, shares->rest, step, count - given);
	else
		series_add(&shares->unclaimed, step, count - given);
}

static const char *step_key(const struct row *row, struct period step)
{
	return strf("%" PRIu64 " %s", step.from, row_key(row, ROW_KEY));
}

static void note_folded(struct timer *timer, const struct row *row, struct period step)
{
	void **slot = map_slot(&timer->folded, row_key(row, "CLASS REASON"));

	*slot = *slot ?: arena_alloc(&scratch, sizeof(struct series));
	series_add(*slot, step, cell_u64(row, "COUNT"));
}

static void divide_drops(struct timer *timer)
{
	const struct history *history = timer->history;
	const struct table *past_flows = history_table(history->snapshot, "flows");
	const struct table *past_drops = history_table(history->snapshot, "drops");
	struct map flows = {};
	struct period step;

	for_each_row(flow, past_flows) {
		if (history_row_step(history, flow, history->kept, &step)) {
			void **slot = map_slot(&flows, step_key(flow, step));

			*slot = row_list_add(*slot, flow);
		}
	}
	for_each_row(row, past_drops) {
		struct shares *shares = map_get(&timer->shares, row_key(row, ROW_KEY));

		if (!history_row_step(history, row, history->kept, &step))
			continue;
		if (shares)
			divide_step(timer, shares, step, cell_u64(row, "COUNT"),
				    map_get(&flows, step_key(row, step)));
		if (cell_is(row, "ID", "*"))
			note_folded(timer, row, step);
	}
	map_free(&flows);
}

/* Connections come and go, so the past of one is that of its service. */
static const char *past_key(const struct row *row)
{
	if (!streq(row->table->name, "tcp_troubles"))
		return history_key(row->table->name);
	return cell_is(row, "OPENED", "there") ? "NETNS DEVID EVENT SPORT" :
						 "NETNS DEVID EVENT DST DPORT";
}

static const struct table *past_table(const struct history *history, const char *name)
{
	return history_table(history->snapshot, streq(name, "latency") ? "histograms" :
			     streq(name, "tcp_troubles") ? "tcp_flows" : name);
}

/* Adds the past of a row that has no flows to divide it, such as a stage's waits. */
static void add_own_past(struct timer *timer, struct finding *finding, const struct row *row)
{
	const struct history *history = timer->history;
	const struct table *past = past_table(history, row->table->name);
	const struct suspect any = { timer->evidence };
	const void **index, **added;
	const char *columns, *key;
	struct period step;

	if (!past->schema)
		return;
	columns = past_key(row);
	key = strf("%s", row_key(row, columns));
	index = remembered(&any, "past %s %s", past->name, columns);
	added = remembered(&any, "past %p %s", finding, key);
	if (*added)
		return;
	*added = row;
	if (!*index) {
		struct index *new = arena_alloc(&scratch, sizeof(*new));

		*new = (struct index){ past->name, columns };
		*index = new;
	}
	for_each_in_list(item, look_up(&any, *index, "%s", key)) {
		if (streq(row->table->name, "tcp_troubles") && !is_same_trouble(row, item->row))
			continue;
		/* What came after the finding's last event is ordinary, and not its own. */
		if (history_row_step(history, item->row, history->kept, &step) &&
		    (finding->age_ms == UINT64_MAX ||
		     (history->kept.to - step.from) / NS_PER_MS + SLACK_MS >= finding->age_ms))
			add_share(timer, finding, step, history_amount(item->row));
	}
}

static void add_counted_past(struct timer *timer, struct finding *finding)
{
	for (const struct sighting *at = finding->sightings; at; at = at->next)
		if (at->drop->table != snapshot_table(timer->history->snapshot, "drops"))
			add_own_past(timer, finding, at->drop);
	if (finding->sightings || finding->by_kernel)
		return;
	if (!finding->flows)
		add_own_past(timer, finding, finding->suspect.row);
	for_each_flow_part(part, finding)
		add_own_past(timer, finding, part->suspect.row);
}

static bool has_point_before(const struct series *series, uint64_t time)
{
	for (size_t i = 0; series && i < series->count; i++)
		if (series->points[i].step.from < time &&
		    series->points[i].step.to + QUIET_NS > time)
			return true;
	return false;
}

static bool may_be_older(struct timer *timer, const struct finding *finding, uint64_t onset)
{
	for (const struct sighting *at = finding->sightings; at; at = at->next) {
		struct shares *shares = map_get(&timer->shares, row_key(at->drop, ROW_KEY));

		if (has_point_before(&shares->unclaimed, onset) ||
		    has_point_before(map_get(&timer->folded, row_key(at->drop, "CLASS REASON")),
				     onset))
			return true;
	}
	return false;
}

/* The latest, but a routine one gives way to the last day's news, and a small one to any. */
static bool is_better(const struct episode *earlier, const struct episode *chosen,
		      struct period window)
{
	if (earlier->count < FEW)
		return false;
	if (chosen->count < FEW)
		return true;
	/* What the chosen one rose from is news itself, if it has outlasted the rise by far. */
	if (chosen->usual > 0 && earlier->time.to > chosen->time.to + NS_PER_DAY)
		return true;
	return chosen->trend == TREND_RECURRING && earlier->count / MUCH_LARGER > chosen->count &&
	       earlier->time.to + NS_PER_DAY > window.to;
}

static void choose_episode(struct timing *timing)
{
	const struct episode *latest = find_episodes(&timing->series, timing->history);
	struct period window = history_window(timing->history);

	for_each_episode(episode, latest)
		if (periods_overlap(episode->time, window) &&
		    (!timing->episode || is_better(episode, timing->episode, window)))
			timing->episode = episode;
	if (!timing->episode)
		return;
	timing->quiet_ns = window.to - MIN(timing->episode->time.to, window.to);
	for_each_episode(episode, latest)
		if (periods_overlap(episode->time, window) &&
		    !periods_overlap(episode->time, timing->episode->time) &&
		    episode->count > (timing->largest ?: timing->episode)->count &&
		    episode->count / MUCH_LARGER > timing->episode->count)
			timing->largest = episode;
}

/* A row's age is that of its latest drop, which may be another finding's. */
static void correct_age(struct finding *finding)
{
	const struct timing *timing = finding->timing;
	struct period window = history_window(timing->history);
	const struct point *last = timing->series.points + timing->series.count - 1;
	uint64_t age;

	while (last->step.from >= window.to && last > timing->series.points)
		last--;
	age = (timing->history->kept.to - last->step.to) / NS_PER_MS;
	/* A light flow may be missing from the history's latest steps. */
	for_each_flow_part(part, finding)
		if (is_known(cell(part->suspect.flow, "AGE_MS")))
			age = MIN(age, cell_u64(part->suspect.flow, "AGE_MS"));
	finding->age_ms = finding->age_ms == UINT64_MAX ? age : MAX(finding->age_ms, age);
	finding->undated = false;
}

static void finish(struct timer *timer, struct finding *finding)
{
	struct timing *timing = finding->timing;

	choose_episode(timing);
	if (!timing->episode) {
		finding->timing = NULL;
		return;
	}
	correct_age(finding);
	timing->may_be_older = !timing->episode->usual &&
			       may_be_older(timer, finding, timing->episode->time.from);
	timing->event = event_at_onset(timer->history, timing->episode->time.from,
				       finding->suspect.row);
}

void time_findings(const struct evidence *evidence, const struct findings *findings,
		   const struct flow_judge *judge)
{
	struct history *history = arena_alloc(&scratch, sizeof(*history));
	struct timer timer = { evidence, history, judge };
	struct error error;

	if (history_open(history, evidence->snapshot, &error))
		return;
	for (size_t i = 0; i < findings->count; i++)
		index_finding(&timer, findings->all[i]);
	divide_drops(&timer);
	for (size_t i = 0; i < findings->count; i++) {
		struct finding *finding = findings->all[i];

		add_counted_past(&timer, finding);
		if (finding->timing)
			finish(&timer, finding);
	}
	map_free(&timer.shares);
	map_free(&timer.owners);
	map_free(&timer.folded);
}
