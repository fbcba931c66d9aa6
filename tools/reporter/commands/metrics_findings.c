// SPDX-License-Identifier: GPL-2.0
/*
 * The findings of "why" as metrics. They are gauges of one period, because a
 * finding comes and goes, and rate() would miss one that is seen only once.
 */
#include <errno.h>
#include <sys/stat.h>

#include "commands/metrics.h"
#include "host/live.h"
#include "model/file.h"
#include "model/input.h"
#include "model/parts.h"
#include "model/saved.h"
#include "why/built_in.h"
#include "why/findings.h"

#define MAX_PLACES	128

/* The findings that have the same labels. */
struct series {
	const char *const *labels;
	uint64_t value;
	struct series *next;
};

struct series_set {
	struct map by_labels;
	struct series *first, **last;
	size_t count;
};

static const char *joined(const char *const *labels, size_t *count)
{
	const char *key = "";

	for (*count = 0; labels[*count]; *count += 2)
		key = strf("%s %s=%s", key, labels[*count], labels[*count + 1] ?: "");
	return key;
}

/* Adds @value to the series with those labels. Fails if that would be one too many. */
static bool add_to(struct series_set *set, const char *const *labels, uint64_t value,
		   size_t limit)
{
	size_t count;
	const char *key = joined(labels, &count);
	struct series *series = map_get(&set->by_labels, key);

	if (!series && set->count >= limit)
		return false;
	if (!series) {
		series = arena_alloc(&scratch, sizeof(*series));
		series->labels = memcpy(arena_alloc(&scratch, (count + 1) * sizeof(*labels)),
					labels, count * sizeof(*labels));
		*map_slot(&set->by_labels, key) = series;
		*(set->last ?: &set->first) = series;
		set->last = &series->next;
		set->count++;
	}
	series->value = add_u64(series->value, value);
	return true;
}

static void export_set(struct exporter *to, struct series_set *set, const char *name,
		       const char *help)
{
	family(to, name, "gauge", help);
	for (const struct series *series = set->first; series; series = series->next)
		sample(to, "", series->labels, whole(series->value));
	map_free(&set->by_labels);
}

#define VERDICT_LABELS(finding) \
	"cause", (finding)->cause->name, "class", (finding)->class, "harm", harm_name(finding)

/* The findings are ranked, so it is the least urgent that lose their place. */
static void export_ranked(struct exporter *to, const struct findings *findings)
{
	struct series_set causes = {}, places = {};

	for (size_t i = 0; i < findings->nr_major; i++) {
		const struct finding *finding = findings->all[i];
		const struct row *row = finding->suspect.row;

		add_to(&causes, LABELS(VERDICT_LABELS(finding)), 1, SIZE_MAX);
		if (finding->widespread ||
		    !add_to(&places, LABELS(VERDICT_LABELS(finding), "netns", netns_label(to, row),
					    POD_LABEL(finding_pod(finding))),
			    finding->count, MAX_PLACES))
			add_to(&places, LABELS(VERDICT_LABELS(finding), "netns", "*"),
			       finding->count, SIZE_MAX);
	}
	export_set(to, &causes, "findings", "Findings of netdropmon why in the period.");
	export_set(to, &places, "finding_events",
		   "The packets, connection attempts or other events of those findings.");
}

static void export_diagnosis(struct evidence *evidence, struct findings *findings, void *to)
{
	export_ranked(to, findings);
	family(to, "findings_gaps", "gauge", "Things that netdropmon why could not take in.");
	sample(to, "", NULL, whole(describe_gaps(evidence, findings)->nr_rows));
}

void export_findings(struct exporter *to)
{
	const struct snapshot *snapshot = to->snapshot;

	with_findings(snapshot, export_diagnosis, to);
	family(to, "findings_period_seconds", "gauge", "The length of the findings' period.");
	sample(to, "", NULL, seconds(snapshot_span_ns(snapshot)));
	family(to, "findings_timestamp_seconds", "gauge", "When that period ended.");
	sample(to, "", NULL, seconds(snapshot_u64(snapshot, "host", "realtime_ns")));
}

/* Returns NULL if there is no state yet. Some other file must not be replaced. */
static struct snapshot *load_state(const char *path)
{
	struct snapshot *state;
	struct error error;
	struct stat file;

	if (stat(path, &file) ? errno == ENOENT : S_ISREG(file.st_mode) && !file.st_size)
		return NULL;
	state = saved_load(path, NULL, &error);
	if (!state)
		die(EXIT_TROUBLE, "--state: %s; delete it, or name another file", error.text);
	return state;
}

static void print_state(FILE *out, const void *snapshot)
{
	saved_print(out, snapshot);
}

struct snapshot *since_last_run(const char *state, const char *tables)
{
	struct snapshot *before = load_state(state), *now;
	struct error error;

	now = snapshot_take(tables, &error);
	if (!now)
		die(EXIT_TROUBLE, "%s", error.text);
	file_replace(state, 0600, print_state, now);

	/* After a reset or a reload too, the kernel's old counts must not pass for new. */
	if (!before || snapshot_subtract(now, before, &error)) {
		snapshot_free(before);
		before = snapshot_copy(now);
		if (snapshot_subtract(now, before, &error))
			die(EXIT_TROUBLE, "%s", error.text);
	}
	snapshot_free(before);
	snapshot_bound_parts(now);
	return now;
}
