// SPDX-License-Identifier: GPL-2.0
/* The files of the drops source. Documentation/ABI/ explains each column. */
#include "model/schema.h"

static const struct column drops[] = {
	{ "ID", COLUMN_NUMBER, COLUMN_KEY | COLUMN_REQUIRED },
	{ "COUNT", COLUMN_COUNT, COLUMN_GROWS | COLUMN_REQUIRED },
	{ "PACKETS", COLUMN_COUNT, COLUMN_GROWS },
	{ "BYTES", COLUMN_NUMBER, COLUMN_GROWS },
	{ "AGE_MS", COLUMN_NUMBER, COLUMN_LEAST },
	{ "CLASS", COLUMN_TEXT, COLUMN_REQUIRED | COLUMN_SURVIVES_FOLD },
	{ "REASON", COLUMN_TEXT, COLUMN_REQUIRED | COLUMN_SURVIVES_FOLD },
	PLACE_COLUMNS(0, COLUMN_REQUIRED),
	{ "PROTO", COLUMN_TEXT },
	{ "LOCATION", COLUMN_TEXT, COLUMN_REQUIRED },
	{ "MODULE", COLUMN_TEXT },
	{}
};

static const struct column totals[] = {
	{ "CLASS", COLUMN_TEXT, COLUMN_KEY | COLUMN_REQUIRED },
	{ "REASON", COLUMN_TEXT, COLUMN_KEY | COLUMN_REQUIRED },
	{ "COUNT", COLUMN_COUNT, COLUMN_GROWS | COLUMN_REQUIRED },
	{ "PACKETS", COLUMN_COUNT, COLUMN_GROWS },
	{ "BYTES", COLUMN_NUMBER, COLUMN_GROWS },
	{}
};

static const struct column flows[] = {
	{ "ID", COLUMN_NUMBER, COLUMN_KEY | COLUMN_REQUIRED },
	{ "ESTIMATE", COLUMN_COUNT, COLUMN_GROWS | COLUMN_REQUIRED },
	{ "SAMPLES", COLUMN_COUNT, COLUMN_GROWS | COLUMN_REQUIRED, "ESTIMATE" },
	{ "AGE_MS", COLUMN_NUMBER, COLUMN_LEAST },
	{ "CLASS", COLUMN_TEXT },
	{ "REASON", COLUMN_TEXT },
	PLACE_COLUMNS(0, 0),
	FLOW_KEY_COLUMNS,
	{}
};

/* There is a row for each row of "flows". Older modules lack this file. */
static const struct column flow_details[] = {
	{ "ID", COLUMN_NUMBER, COLUMN_KEY | COLUMN_REQUIRED },
	PLACE_COLUMNS(0, 0),
	FLOW_KEY_COLUMNS,
	{ "IIF", COLUMN_NUMBER },
	{ "OIF", COLUMN_NUMBER },
	{ "PKTTYPE", COLUMN_TEXT },
	{ "SMAC", COLUMN_TEXT },
	{ "DMAC", COLUMN_TEXT },
	{ "MARK", COLUMN_NUMBER },
	{ "PRIORITY", COLUMN_NUMBER },
	{ "TTL", COLUMN_NUMBER },
	{ "TOS", COLUMN_NUMBER },
	{ "FRAG", COLUMN_TEXT },
	{ "L4_OFFSET", COLUMN_NUMBER },
	{ "MIN_LEN", COLUMN_NUMBER, COLUMN_LEAST },
	{ "MAX_LEN", COLUMN_NUMBER, COLUMN_GREATEST },
	{ "GSO_SIZE", COLUMN_NUMBER, COLUMN_GREATEST },
	{ "TCP_ALL", COLUMN_NUMBER, COLUMN_ALL_BITS },
	{ "TCP_ANY", COLUMN_NUMBER, COLUMN_ANY_BITS },
	{ "CT", COLUMN_TEXT },
	{ "CT_DIR", COLUMN_TEXT },
	{ "CT_STATUS", COLUMN_NUMBER },
	{ "CT_MARK", COLUMN_NUMBER },
	{ "CT_ZONE", COLUMN_NUMBER },
	{ "ORIG_SRC", COLUMN_ADDRESS },
	{ "ORIG_SPORT", COLUMN_PORT },
	{ "ORIG_DST", COLUMN_ADDRESS },
	{ "ORIG_DPORT", COLUMN_PORT },
	{ "NAT_SRC", COLUMN_ADDRESS },
	{ "NAT_SPORT", COLUMN_PORT },
	{ "NAT_DST", COLUMN_ADDRESS },
	{ "NAT_DPORT", COLUMN_PORT },
	{ "CGROUP", COLUMN_NUMBER },
	{ "UID", COLUMN_NUMBER },
	{}
};

/* Two call paths can read the same, because STACK shows no offsets. */
static const struct column stacks[] = {
	{ "ID", COLUMN_NUMBER, COLUMN_KEY | COLUMN_REQUIRED },
	{ "ESTIMATE", COLUMN_COUNT, COLUMN_GROWS | COLUMN_REQUIRED },
	{ "SAMPLES", COLUMN_COUNT, COLUMN_GROWS | COLUMN_REQUIRED, "ESTIMATE" },
	{ "AGE_MS", COLUMN_NUMBER, COLUMN_LEAST },
	{ "CLASS", COLUMN_TEXT },
	{ "REASON", COLUMN_TEXT },
	{ "STACK", COLUMN_TEXT, COLUMN_KEY | COLUMN_REQUIRED },
	{}
};

static const struct column packets[] = {
	{ "SEQ", COLUMN_NUMBER },
	{ "TIME_NS", COLUMN_COUNT, COLUMN_TIME | COLUMN_REQUIRED },
	{ "CPU", COLUMN_NUMBER },
	{ "ID", COLUMN_NUMBER, COLUMN_REQUIRED },
	{ "ETHERTYPE", COLUMN_TEXT },
	{ "LINK", COLUMN_TEXT, COLUMN_REQUIRED },
	{ "PKTTYPE", COLUMN_TEXT },
	{ "LEN", COLUMN_NUMBER, COLUMN_REQUIRED },
	{ "DATA", COLUMN_TEXT, COLUMN_REQUIRED },
	{}
};

const struct schema drops_tables[] = {
	{
		.name = "drops",
		.origin = ORIGIN_MODULE,
		.flags = TABLE_REQUIRED | TABLE_DROP_IDLE | TABLE_FOLDS,
		.columns = drops,
	},
	{
		.name = "totals",
		.origin = ORIGIN_MODULE,
		.flags = TABLE_DROP_IDLE,
		.columns = totals,
		.sum_of = "drops",
	},
	{
		.name = "flows",
		.origin = ORIGIN_MODULE,
		.flags = TABLE_DROP_IDLE,
		.columns = flows,
		.needs = "flow_details",
		.samples_of = "drops",
	},
	{
		.name = "flow_details",
		.origin = ORIGIN_MODULE,
		.columns = flow_details,
		.detail_of = "drops",
	},
	{
		.name = "stacks",
		.origin = ORIGIN_MODULE,
		.flags = TABLE_DROP_IDLE | TABLE_KEY_REPEATS,
		.columns = stacks,
		.detail_of = "drops",
		.samples_of = "drops",
	},
	{
		.name = "packets",
		.origin = ORIGIN_MODULE,
		.flags = TABLE_PAYLOADS,
		.columns = packets,
		.detail_of = "drops",
	},
	{}
};
