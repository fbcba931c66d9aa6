// SPDX-License-Identifier: GPL-2.0
/*
 * The module's history. Documentation/ABI/ explains each column. A row is a step
 * and a row of the table whose past it is, and takes its other columns from there.
 */
#include "model/histogram.h"

static const struct column steps[] = {
	{ "FROM_NS", COLUMN_COUNT, COLUMN_REQUIRED },
	{ "TO_NS", COLUMN_COUNT, COLUMN_REQUIRED },
	{}
};

static const struct column waits[] = {
	{ "FROM_NS", COLUMN_COUNT, COLUMN_REQUIRED },
	{ "TO_NS", COLUMN_COUNT, COLUMN_REQUIRED },
	{ "BUCKETS", COLUMN_TEXT, COLUMN_REQUIRED },
	{}
};

/* TIME_NS is on the history's clock, and so is no COLUMN_TIME. */
static const struct column device_events[] = {
	{ "TIME_NS", COLUMN_COUNT, COLUMN_REQUIRED },
	{ "EVENT", COLUMN_TEXT, COLUMN_REQUIRED },
	PLACE_COLUMNS(0, 0),
	{ "MTU", COLUMN_NUMBER },
	{ "OLD_MTU", COLUMN_NUMBER },
	{ "NETNS_ID", COLUMN_NUMBER },
	{}
};

#define PAST(file, tables) \
	.name = file, .origin = ORIGIN_MODULE, .flags = TABLE_HISTORY, .past_of = tables

const struct schema history_tables[] = {
	{ PAST("history", "drops totals"), .columns = steps },
	{ PAST("history_flows", "flows flow_details"), .columns = steps },
	{ PAST("history_waits", "histograms"), .columns = waits, .unpack = histogram_unpack },
	{ PAST("history_tcp", "tcp"), .columns = steps },
	{ PAST("history_tcp_flows", "tcp_flows"), .columns = steps },
	{ PAST("history_bypass", "bypass"), .columns = steps },
	{
		.name = "device_events",
		.origin = ORIGIN_MODULE,
		.flags = TABLE_HISTORY,
		.columns = device_events,
	},
	{}
};
