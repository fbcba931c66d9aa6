// SPDX-License-Identifier: GPL-2.0
#include "model/columns.h"
#include "model/map.h"

static const char *const columns_of_type[] = {
	[COLUMN_TEXT] =
		"CLASS DATA DEV DST END ETHERTYPE EVENT GONE ICMP KIND "
		"L4PROTO LINK LOCATION MODULE NAME PROTO REASON SKB SRC STACK "
		"STAGE START ZONE",
	[COLUMN_NUMBER] =
		"AGE_MS BYTES CHAIN CPU DEPTH DEVID DPORT FROM_NS ID IFINDEX "
		"IRQ LEN MAX_NS MORE NETNS NODE P50_NS P90_NS P99_NS PID SEQ "
		"SPORT SUM_NS TO_NS VLAN WORK",
	[COLUMN_COUNT] =
		"COUNT ESTIMATE EXHAUSTED PACKETS POLLS REMOTE SAMPLES "
		"TIME_NS",
};

static const char *const required[][2] = {
	{ "host", "KEY VALUE" },
	{ "status", "KEY VALUE" },
	{ "parameters", "KEY VALUE" },
	{ "namespaces", "NETNS NAME" },
	{ "drops", "ID COUNT CLASS REASON NETNS DEV LOCATION" },
	{ "totals", "CLASS REASON COUNT" },
	{ "flows", "ID ESTIMATE SAMPLES" },
	{ "stacks", "ID ESTIMATE SAMPLES STACK" },
	{ "packets", "TIME_NS ID LINK LEN DATA" },
	{ "latency", "STAGE NETNS DEV ESTIMATE SAMPLES" },
	{ "histograms", "STAGE NETNS DEV FROM_NS TO_NS ESTIMATE SAMPLES" },
	{ "napi", "NETNS DEV POLLS WORK EXHAUSTED" },
	{ "timeline", "CHAIN TIME_NS EVENT DEV" },
	{ "iomem", "EVENT ESTIMATE DEPTH START END NAME" },
	{ "numa", "EVENT NETNS DEV NODE ESTIMATE REMOTE" },
};

enum column_type column_type(const char *column)
{
	static struct map types;
	const char *list, *name;

	if (!types.used)
		for (size_t type = 0; type < ARRAY_SIZE(columns_of_type); type++)
			for (list = columns_of_type[type];
			     (name = next_word(&list));)
				*map_slot(&types, name) = (void *)type;
	return (uintptr_t)map_get(&types, column);
}

const char *required_columns(const char *table)
{
	for (size_t i = 0; i < ARRAY_SIZE(required); i++)
		if (streq(required[i][0], table))
			return required[i][1];
	return NULL;
}
