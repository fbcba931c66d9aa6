// SPDX-License-Identifier: GPL-2.0
/* What limits a process, and who uses up what all sockets share. */
#include "model/schema.h"

/*
 * The cgroups that other tables mention, and those above them. PARENT is the
 * CGROUP of the one above. The memory columns are in bytes.
 */
static const struct column cgroups[] = {
	{ "CGROUP", COLUMN_NUMBER, COLUMN_KEY },
	{ "PARENT", COLUMN_NUMBER },
	{ "PATH", COLUMN_TEXT },
	{ "DIRECTORY", COLUMN_TEXT },
	{ "UNIT", COLUMN_TEXT },
	{ "FROZEN", COLUMN_NUMBER },
	{ "MEMORY", COLUMN_NUMBER },
	{ "MEMORY_MAX", COLUMN_NUMBER },
	{ "MEMORY_SOCK", COLUMN_NUMBER },
	{ "MEMORY_FILE", COLUMN_NUMBER },
	{ "CPU_PERIODS", COLUMN_NUMBER, COLUMN_GROWS },
	{ "CPU_THROTTLED", COLUMN_NUMBER, COLUMN_GROWS },
	{}
};

/*
 * The processes whose sockets hold the most memory, the largest first. The
 * addresses are those of the process's largest socket.
 */
static const struct column holders[] = {
	{ "NETNS", COLUMN_NUMBER, COLUMN_KEY },
	{ "PROTO", COLUMN_TEXT, COLUMN_KEY },
	{ "PID", COLUMN_NUMBER, COLUMN_KEY },
	{ "CGROUP", COLUMN_NUMBER, COLUMN_KEY },
	{ "COMM", COLUMN_TEXT },
	{ "TASK", COLUMN_TEXT },
	{ "SOCKETS", COLUMN_NUMBER },
	{ "BYTES", COLUMN_NUMBER },
	{ "UNREAD", COLUMN_NUMBER },
	{ "UNSENT", COLUMN_NUMBER },
	{ "INODE", COLUMN_NUMBER },
	{ "ADDR", COLUMN_ADDRESS },
	{ "PORT", COLUMN_PORT },
	{ "RADDR", COLUMN_ADDRESS },
	{ "RPORT", COLUMN_PORT },
	{ "FILES", COLUMN_NUMBER },
	{ "MAX_FILES", COLUMN_NUMBER },
	{}
};

const struct schema resources_tables[] = {
	{
		.name = "cgroups",
		.origin = ORIGIN_HOST,
		.flags = TABLE_ANYWHERE,
		.columns = cgroups,
	},
	{
		.name = "holders",
		.origin = ORIGIN_HOST,
		.flags = TABLE_ANYWHERE,
		.columns = holders,
	},
	{}
};
