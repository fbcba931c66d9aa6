// SPDX-License-Identifier: GPL-2.0
/* TCP connections that keep retransmitting. SRC is this host's end. */
#include "model/schema.h"

static const struct column stalled[] = {
	{ "NETNS", COLUMN_NUMBER, COLUMN_KEY },
	{ "L4PROTO", COLUMN_TEXT },
	{ "SRC", COLUMN_ADDRESS, COLUMN_KEY },
	{ "SPORT", COLUMN_PORT, COLUMN_KEY },
	{ "DST", COLUMN_ADDRESS, COLUMN_KEY },
	{ "DPORT", COLUMN_PORT, COLUMN_KEY },
	{ "STATE", COLUMN_TEXT },
	{ "RETRIES", COLUMN_NUMBER },
	{ "UNACKED", COLUMN_NUMBER },
	/* "there" if a listener has its port, and otherwise "here". */
	{ "OPENED", COLUMN_TEXT },
	/* How many its namespace has in all. */
	{ "CONNECTIONS", COLUMN_NUMBER },
	{ "INODE", COLUMN_NUMBER },
	{ "PID", COLUMN_NUMBER },
	{ "COMM", COLUMN_TEXT },
	{ "TASK", COLUMN_TEXT },
	{}
};

const struct schema connections_tables[] = {
	{
		.name = "stalled",
		.origin = ORIGIN_HOST,
		.columns = stalled,
	},
	{}
};
