// SPDX-License-Identifier: GPL-2.0
/*
 * The state behind a symptom, which host/state/ reads. A fault may lie in
 * another namespace than its drops, so all of it outlives a filter.
 */
#include "model/schema.h"

/* STATE is valid, deprecated, tentative or dadfailed; ORIGIN static or dynamic. */
static const struct column addresses[] = {
	{ "NETNS", COLUMN_NUMBER, COLUMN_KEY },
	{ "IFINDEX", COLUMN_NUMBER, COLUMN_KEY },
	{ "ADDR", COLUMN_ADDRESS, COLUMN_KEY },
	{ "PREFIX", COLUMN_NUMBER, COLUMN_KEY },
	{ "SCOPE", COLUMN_TEXT },
	{ "STATE", COLUMN_TEXT },
	{ "ORIGIN", COLUMN_TEXT },
	{}
};

#define STATE_TABLE(table) \
	{ .name = #table, .origin = ORIGIN_HOST, .flags = TABLE_ANYWHERE, .columns = table }

const struct schema state_tables[] = {
	STATE_TABLE(addresses),
	{}
};
