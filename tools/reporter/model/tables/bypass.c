// SPDX-License-Identifier: GPL-2.0
/* What XDP and devices drop. Documentation/ABI/ explains the module's columns. */
#include "model/schema.h"

#define KEPT (COLUMN_KEY | COLUMN_REQUIRED | COLUMN_SURVIVES_FOLD)

static const struct column bypass[] = {
	{ "COUNT", COLUMN_COUNT, COLUMN_GROWS | COLUMN_REQUIRED },
	{ "AGE_MS", COLUMN_NUMBER, COLUMN_LEAST },
	{ "CLASS", COLUMN_TEXT, KEPT },
	{ "SOURCE", COLUMN_TEXT, KEPT },
	{ "REASON", COLUMN_TEXT, KEPT },
	PLACE_COLUMNS(COLUMN_KEY, COLUMN_REQUIRED),
	{ "PROG", COLUMN_NUMBER, COLUMN_GREATEST },
	{ "PROG_NAME", COLUMN_TEXT, COLUMN_KEY },
	{ "ERROR", COLUMN_TEXT, COLUMN_KEY },
	{ "TARGET", COLUMN_TEXT, COLUMN_KEY },
	{ "TO_IFINDEX", COLUMN_NUMBER, COLUMN_GREATEST },
	{}
};

/*
 * The drop traps of each devlink device. DROPPED is what the hardware dropped
 * without reporting it, and is unknown where the driver does not count that.
 */
static const struct column traps[] = {
	{ "NETNS", COLUMN_NUMBER, COLUMN_KEY },
	{ "DEVLINK", COLUMN_TEXT, COLUMN_KEY },
	{ "TRAP", COLUMN_TEXT, COLUMN_KEY },
	{ "ACTION", COLUMN_TEXT },
	{ "DROPPED", COLUMN_NUMBER, COLUMN_GROWS },
	{}
};

const struct schema bypass_tables[] = {
	{
		.name = "bypass",
		.origin = ORIGIN_MODULE,
		.flags = TABLE_DROP_IDLE | TABLE_FOLDS,
		.columns = bypass,
	},
	{
		.name = "traps",
		.origin = ORIGIN_HOST,
		.flags = TABLE_ANY_DEV | TABLE_ON_DEMAND,
		.columns = traps,
	},
	{}
};
