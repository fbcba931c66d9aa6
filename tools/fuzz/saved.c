// SPDX-License-Identifier: GPL-2.0
/* The input is a saved file, and every report is made of one that opens. */
#include <stdlib.h>

#include "cells.h"
#include "commands/frame.h"
#include "model/foreign.h"
#include "model/parts.h"
#include "model/period.h"

/* No usage is bad here. The real one comes with main(). */
void bad_usage(const struct options *options, const char *format, ...)
{
	abort();
}

/* What opens can be saved, opens again, and is then the same. */
static void check_round_trip(struct snapshot *snapshot)
{
	char *first = save_and_free(snapshot), *second;
	struct error error;

	snapshot = saved_parse(first, strlen(first), &error);
	assert(snapshot);
	second = save_and_free(snapshot);
	assert(streq(first, second));
	free(first);
	free(second);
}

static void make_reports(struct snapshot *snapshot, bool json)
{
	static const struct command *const commands[] = {
		&why_command, &flows_command, &stacks_command, &drops_command,
		&top_command, &latency_command, &times_command, &mem_command,
		&metrics_command, &status_command, &pcap_command,
	};
	struct options options = {
		.json = json, .all = true, .output = "-", .words = (char *[]){ NULL },
	};

	snapshot_bound_parts(snapshot);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		options.command = commands[i];
		print_report(snapshot, &options);
	}
}

/* As with --since, --netns and --addr. "why" is given all rows, and filters them. */
static void make_narrow_reports(const struct snapshot *whole)
{
	const struct row *flow = table_row(snapshot_table(whole, "flows"), 0);
	struct filter filter = { .netns = cell(flow, "NETNS") };
	struct snapshot *snapshot = snapshot_copy(whole);
	struct error error;

	traffic_set_prefix(&filter.traffic, cell(flow, "DST"), &error);
	snapshot_note_filter(snapshot, &filter);
	print_report(snapshot, &(struct options){ &why_command });
	snapshot_filter(snapshot, &filter);
	make_reports(snapshot, true);
	snapshot_free(snapshot);

	snapshot = snapshot_copy(whole);
	snapshot_subtract(snapshot, whole, &error);
	snapshot_free(snapshot);
}

/* As with "history", and with --since and --until for most of the last hour. */
static void make_period_reports(const struct snapshot *whole)
{
	struct snapshot *snapshot = snapshot_copy(whole);
	struct history history;
	struct period period;
	struct error error;
	int64_t now;

	if (!history_open(&history, snapshot, &error)) {
		now = history_wall(&history, history.kept.to);
		print_report(snapshot, &(struct options){ &history_command });
		if (!period_find(&history, now - 3600000, now - 20000, &period, &error)) {
			assert(period.from < period.to);
			snapshot_narrow(snapshot, &history, period);
			make_reports(snapshot, false);
		}
		print_report(snapshot, &(struct options){ &history_command, .json = true });
	}
	snapshot_free(snapshot);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *text = (const char *)data;
	struct error error = {}, early;
	struct snapshot *snapshot = saved_parse(text, size, &error), *copy;

	if (snapshot) {
		assert(!foreign_form_of(text, size));
		assert(!saved_check_start(text, size / 2, &early));
		check_cells(snapshot);
		make_narrow_reports(snapshot);
		make_period_reports(snapshot);
		copy = snapshot_copy(snapshot);
		make_reports(copy, false);
		snapshot_free(copy);
		check_round_trip(snapshot);
	} else {
		assert(starts_with(error.text, "line "));
	}
	arena_free(&scratch);
	return 0;
}
