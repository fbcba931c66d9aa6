// SPDX-License-Identifier: GPL-2.0
/*
 * The tables that every snapshot has. "status" and "parameters" are the
 * module's. "host" has the keys that Documentation/saved-files.rst lists.
 */
#include "model/schema.h"

static const struct column pairs[] = {
	{ "KEY", COLUMN_TEXT, COLUMN_KEY | COLUMN_REQUIRED },
	{ "VALUE", COLUMN_TEXT, COLUMN_REQUIRED },
	{}
};

/* host/namespaces.h explains these columns. */
static const struct column namespaces[] = {
	{ "NETNS", COLUMN_NUMBER, COLUMN_KEY | COLUMN_REQUIRED },
	{ "KIND", COLUMN_TEXT },
	{ "PID", COLUMN_NUMBER },
	{ "PATH", COLUMN_TEXT },
	{ "READ", COLUMN_TEXT },
	{ "NAME", COLUMN_TEXT, COLUMN_REQUIRED },
	{}
};

const struct schema snapshot_tables[] = {
	{
		.name = "host",
		.origin = ORIGIN_SNAPSHOT,
		.flags = TABLE_REQUIRED,
		.columns = pairs,
	},
	{
		.name = "status",
		.origin = ORIGIN_SNAPSHOT,
		.flags = TABLE_REQUIRED,
		.columns = pairs,
	},
	{
		.name = "parameters",
		.origin = ORIGIN_SNAPSHOT,
		.columns = pairs,
	},
	{
		.name = "namespaces",
		.origin = ORIGIN_SNAPSHOT,
		.flags = TABLE_ANYWHERE,
		.columns = namespaces,
	},
	{}
};
