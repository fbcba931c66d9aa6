// SPDX-License-Identifier: GPL-2.0
/* The lines of the summary file about waits. */
#include "core/summary.h"
#include "latency/files.h"
#include "latency/series.h"

#define MOST_LINES 5

struct line {
	u32 iface;
	enum ndm_stage stage;
	u64 estimate;
	u64 p50_ns;
	u64 p99_ns;
	u64 max_ns;
};

/* The lines in @arg are slowest first, and the unused ones have no estimate. */
static void keep_if_slow(const struct ndm_series *series, void *arg)
{
	u64 p99_ns = ndm_percentile(series, 99);
	struct line *lines = arg;
	unsigned int at = 0;

	while (at < MOST_LINES && lines[at].estimate && lines[at].p99_ns >= p99_ns)
		at++;
	if (at == MOST_LINES)
		return;

	memmove(&lines[at + 1], &lines[at], (MOST_LINES - 1 - at) * sizeof(*lines));
	lines[at] = (struct line){
		.iface = series->iface,
		.stage = series->stage,
		.estimate = series->all.estimate,
		.p50_ns = ndm_percentile(series, 50),
		.p99_ns = p99_ns,
		.max_ns = series->all.max_ns,
	};
}

static void add_line(struct ndm_text *text, const struct line *line)
{
	ndm_summary_count(text, line->estimate);
	ndm_summary_wait(text, line->p50_ns);
	ndm_summary_wait(text, line->p99_ns);
	ndm_summary_wait(text, line->max_ns);
	ndm_summary_iface(text, line->iface);
	ndm_text_add(text, "%s\n", ndm_stage_name(line->stage));
}

void ndm_summarize_latency(struct ndm_text *text)
{
	struct line lines[MOST_LINES] = {};
	unsigned int i;

	if (ndm_series_walk(keep_if_slow, lines))
		text->error = -ENOMEM;
	if (!lines[0].estimate) {
		ndm_text_add(text, "\nNo wait was timed.\n");
		return;
	}
	ndm_text_add(text, "\nLongest waits\n  WAITS     P50     P99     MAX "
		     NDM_SUMMARY_IFACE "STAGE\n");
	for (i = 0; i < MOST_LINES && lines[i].estimate; i++)
		add_line(text, &lines[i]);
}
