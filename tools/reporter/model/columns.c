// SPDX-License-Identifier: GPL-2.0
#include "model/columns.h"
#include "model/map.h"

static const struct {
	enum column_type type;
	const char *columns;
} known[] = {
	{ COLUMN_TEXT, "CLASS REASON DEV GONE PROTO LOCATION MODULE STACK" },
	{ COLUMN_TEXT, "L4PROTO SRC DST ICMP ETHERTYPE LINK DATA" },
	{ COLUMN_TEXT, "STAGE KIND EVENT SKB NAME START END ZONE" },
	{ COLUMN_NUMBER, "ID BYTES AGE_MS NETNS IFINDEX DEVID VLAN SPORT DPORT" },
	{ COLUMN_NUMBER, "FROM_NS TO_NS P50_NS P90_NS P99_NS MAX_NS SUM_NS" },
	{ COLUMN_NUMBER, "SEQ CHAIN CPU LEN WORK IRQ PID MORE DEPTH NODE" },
	{ COLUMN_COUNT, "COUNT PACKETS ESTIMATE SAMPLES TIME_NS" },
	{ COLUMN_COUNT, "POLLS EXHAUSTED REMOTE" },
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
	{ "timeline", "CHAIN KIND TIME_NS EVENT DEV" },
	{ "iomem", "EVENT ESTIMATE DEPTH START END NAME" },
	{ "numa", "EVENT NETNS DEV NODE ESTIMATE REMOTE" },
};

enum column_type column_type(const char *column)
{
	static struct map types;
	const char *list, *name;

	if (!types.used)
		for (size_t i = 0; i < ARRAY_SIZE(known); i++)
			for (list = known[i].columns; (name = next_word(&list));)
				*map_slot(&types, name) =
					(void *)(uintptr_t)known[i].type;
	return (uintptr_t)map_get(&types, column);
}

const char *required_columns(const char *table)
{
	for (size_t i = 0; i < ARRAY_SIZE(required); i++)
		if (streq(required[i][0], table))
			return required[i][1];
	return NULL;
}
