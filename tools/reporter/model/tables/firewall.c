// SPDX-License-Identifier: GPL-2.0
/*
 * What host/firewall/ found. A ruleset can be huge and has the host's secrets in
 * it, so a snapshot holds only the verdicts and the rules that they name.
 * Documentation/firewall.rst explains the columns.
 */
#include "model/schema.h"

/* A row whose flow is all "-" is about the drops that no flow accounts for. */
static const struct column verdicts[] = {
	{ "ID", COLUMN_NUMBER, COLUMN_KEY },
	FLOW_KEY_COLUMNS,
	{ "HOOKS", COLUMN_TEXT },
	{ "EXPLAINS", COLUMN_TEXT },
	{ "RULES", COLUMN_TEXT },
	{ "NR_RULES", COLUMN_NUMBER },
	{ "CLEARED", COLUMN_NUMBER },
	{ "PATH", COLUMN_TEXT },
	{ "SENDER", COLUMN_NUMBER },
	{ "ELEMENT", COLUMN_TEXT },
	{ "SYMPTOM", COLUMN_TEXT },
	{ "NEAR_MISS", COLUMN_NUMBER },
	{ "MISSED", COLUMN_TEXT },
	{ "DOUBT", COLUMN_TEXT },
	{ "LISTENS", COLUMN_TEXT },
	{ "OTHERS", COLUMN_TEXT },
	{}
};

static const struct column rules[] = {
	{ "RULE", COLUMN_NUMBER, COLUMN_KEY },
	{ "NETNS", COLUMN_NUMBER },
	{ "TOOL", COLUMN_TEXT },
	{ "FAMILY", COLUMN_TEXT },
	{ "TABLE", COLUMN_TEXT },
	{ "CHAIN", COLUMN_TEXT },
	{ "NUMBER", COLUMN_NUMBER },
	{ "HANDLE", COLUMN_NUMBER },
	{ "ACTION", COLUMN_TEXT },
	{ "PACKETS", COLUMN_NUMBER },
	{ "UNKNOWN", COLUMN_TEXT },
	{ "MANAGER", COLUMN_TEXT },
	{ "COMMENT", COLUMN_TEXT },
	{ "WORDS", COLUMN_TEXT },
	{ "TESTS", COLUMN_TEXT },
	{}
};

const struct schema firewall_tables[] = {
	{
		.name = "firewall_verdicts",
		.origin = ORIGIN_HOST,
		.columns = verdicts,
		.detail_of = "drops",
	},
	{
		.name = "firewall_rules",
		.origin = ORIGIN_HOST,
		.flags = TABLE_ANYWHERE,
		.columns = rules,
	},
	{}
};
