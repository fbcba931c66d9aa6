// SPDX-License-Identifier: GPL-2.0
/* The files of the latency source. Documentation/ABI/ explains each column. */
#include "model/histogram.h"

/* Percentiles cannot be subtracted, so a difference takes them from buckets. */
static const struct column latency[] = {
	{ "STAGE", COLUMN_TEXT, COLUMN_KEY | COLUMN_REQUIRED },
	PLACE_COLUMNS(COLUMN_KEY, COLUMN_REQUIRED),
	{ "ESTIMATE", COLUMN_COUNT, COLUMN_REQUIRED },
	{ "SAMPLES", COLUMN_COUNT, COLUMN_REQUIRED, "ESTIMATE" },
	{ "P50_NS", COLUMN_NUMBER },
	{ "P90_NS", COLUMN_NUMBER },
	{ "P99_NS", COLUMN_NUMBER },
	{ "MAX_NS", COLUMN_NUMBER, COLUMN_GREATEST },
	{ "SUM_NS", COLUMN_NUMBER },
	{}
};

static const struct column histograms[] = {
	{ "STAGE", COLUMN_TEXT, COLUMN_KEY | COLUMN_REQUIRED | COLUMN_SURVIVES_FOLD },
	PLACE_COLUMNS(COLUMN_KEY, COLUMN_REQUIRED),
	{ "FROM_NS", COLUMN_NUMBER, COLUMN_KEY | COLUMN_REQUIRED | COLUMN_SURVIVES_FOLD },
	{ "TO_NS", COLUMN_NUMBER, COLUMN_GREATEST | COLUMN_REQUIRED },
	{ "ESTIMATE", COLUMN_COUNT, COLUMN_GROWS | COLUMN_REQUIRED },
	{ "SAMPLES", COLUMN_COUNT, COLUMN_GROWS | COLUMN_REQUIRED, "ESTIMATE" },
	{ "MAX_NS", COLUMN_NUMBER, COLUMN_GREATEST },
	{ "SUM_NS", COLUMN_NUMBER, COLUMN_GROWS },
	{}
};

static const struct column napi[] = {
	PLACE_COLUMNS(COLUMN_KEY, COLUMN_REQUIRED),
	{ "POLLS", COLUMN_COUNT, COLUMN_GROWS | COLUMN_REQUIRED },
	{ "WORK", COLUMN_NUMBER, COLUMN_GROWS | COLUMN_REQUIRED },
	{ "EXHAUSTED", COLUMN_COUNT, COLUMN_GROWS | COLUMN_REQUIRED, "POLLS" },
	{}
};

static const struct column timeline[] = {
	{ "SEQ", COLUMN_NUMBER },
	{ "CHAIN", COLUMN_NUMBER, COLUMN_BINDS_ROWS | COLUMN_REQUIRED },
	{ "KIND", COLUMN_TEXT, COLUMN_REQUIRED },
	{ "TIME_NS", COLUMN_COUNT, COLUMN_TIME | COLUMN_REQUIRED },
	{ "CPU", COLUMN_NUMBER },
	{ "EVENT", COLUMN_TEXT, COLUMN_REQUIRED },
	{ "NETNS", COLUMN_NUMBER },
	{ "IFINDEX", COLUMN_NUMBER },
	{ "DEV", COLUMN_TEXT, COLUMN_REQUIRED },
	{ "DEVID", COLUMN_NUMBER },
	{ "GONE", COLUMN_TEXT },
	{ "SKB", COLUMN_TEXT },
	{ "LEN", COLUMN_NUMBER },
	{ "WORK", COLUMN_NUMBER },
	{ "IRQ", COLUMN_NUMBER },
	{ "PID", COLUMN_NUMBER },
	{ "MORE", COLUMN_NUMBER },
	{ "NAME", COLUMN_TEXT },
	{ "LOCATION", COLUMN_TEXT },
	{}
};

const struct schema latency_tables[] = {
	{
		.name = "latency",
		.origin = ORIGIN_MODULE,
		.columns = latency,
		.needs = "histograms",
		.recompute = histogram_summarise,
	},
	{
		.name = "histograms",
		.origin = ORIGIN_MODULE,
		.flags = TABLE_DROP_IDLE | TABLE_FOLDS,
		.columns = histograms,
	},
	{
		.name = "napi",
		.origin = ORIGIN_MODULE,
		.flags = TABLE_DROP_IDLE | TABLE_FOLDS,
		.columns = napi,
	},
	{
		.name = "timeline",
		.origin = ORIGIN_MODULE,
		.columns = timeline,
	},
	{}
};
