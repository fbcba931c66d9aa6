// SPDX-License-Identifier: GPL-2.0
/* Indexing a snapshot. */
#include <stdio.h>

#include "model/netns.h"
#include "why/suspect.h"

#define SLOW_READ_NS	10000000

static const struct {
	char table[11], key[29];
} indexes[NR_INDEXES] = {
	[INDEX_FLOWS]		= { "flows", "ID" },
	[INDEX_STACKS]		= { "stacks", "ID" },
	[INDEX_DEVICE_DROPS]	= { "drops", "NETNS IFINDEX" },
	[INDEX_BUCKETS]		= { "histograms", "STAGE NETNS DEVID" },
	[INDEX_PLACES]		= { "places", "NETNS IFINDEX" },
	[INDEX_LINKS]		= { "links", "NETNS IFINDEX" },
	[INDEX_PAIRS]		= { "links", "KIND IFINDEX LINK" },
	[INDEX_QDISCS]		= { "qdiscs", "NETNS IFINDEX" },
	[INDEX_COUNTERS]	= { "counters", "NETNS IFINDEX KEY" },
	[INDEX_SETTINGS]	= { "settings", "NETNS KEY" },
	[INDEX_PORTS]		= { "sockets", "NETNS PROTO PORT RADDR RPORT" },
	[INDEX_SOCKETS]		= { "sockets", "NETNS PROTO" },
	[INDEX_ROUTES]		= { "routes", "NETNS ADDR" },
	[INDEX_CHAINS]		= { "chains", "NETNS HOOK" },
	/* INDEX_READERS is by DEVID, the slowest process first. */
};

/* A row for each packet of the timeline that waited long for its reader. */
static struct table *slow_reads(const struct table *timeline)
{
	struct table *reads = table_new(&scratch, "", "DEVID PID NAME READS");
	struct map arrivals = {};

	for_each_row(event, timeline) {
		void **slot = map_slot(&arrivals, row_key(event, "CHAIN SKB"));
		const struct row *arrival = *slot;
		struct row *read;

		if (cell_is(event, "EVENT", "netif_receive_skb"))
			*slot = event;
		if (!arrival || !cell_is(event, "EVENT", "read") ||
		    cell_u64(event, "TIME_NS") <
		    cell_u64(arrival, "TIME_NS") + SLOW_READ_NS)
			continue;
		read = table_add_copy(reads, event);
		row_set(read, "DEVID", cell(arrival, "DEVID"));
		row_set(read, "READS", "1");
	}
	map_free(&arrivals);
	return reads;
}

void evidence_open(struct evidence *evidence, const struct snapshot *snapshot)
{
	struct table *readers = slow_reads(snapshot_table(snapshot, "timeline"));

	*evidence = (struct evidence){ .snapshot = snapshot };
	for (int i = 0; i < INDEX_READERS; i++)
		index_all(snapshot_table(snapshot, indexes[i].table),
			  indexes[i].key, &evidence->indexes[i]);
	readers = table_group(readers, "DEVID PID NAME", "READS");
	table_sort(readers, "-READS");
	index_all(readers, "DEVID", &evidence->indexes[INDEX_READERS]);
}

void evidence_close(struct evidence *evidence)
{
	for (int i = 0; i < NR_INDEXES; i++)
		map_free(&evidence->indexes[i]);
}

const struct bag *look_up(const struct suspect *suspect, enum index_name index,
			  const char *format, ...)
{
	char key[192];
	va_list args;

	va_start(args, format);
	vsnprintf(key, sizeof(key), format, args);
	va_end(args);
	return map_get(&suspect->evidence->indexes[index], key);
}

struct suspect suspect_of(const struct evidence *evidence, const struct row *row)
{
	return (struct suspect){
		.evidence = evidence,
		.row = row,
		.netns = cell(row_netns(evidence->snapshot, row), "NETNS"),
	};
}

bool suspect_is(const struct suspect *suspect, const char *table)
{
	return streq(suspect->row->table->name, table);
}
