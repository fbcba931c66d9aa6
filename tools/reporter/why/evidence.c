// SPDX-License-Identifier: GPL-2.0
/* Indexing a snapshot. */
#include <stdio.h>
#include <sys/param.h>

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

/* FROM_NS to TO_NS is the time over which a reader was found to be slow. */
static void add_read(struct row *reader, uint64_t arrived, uint64_t read)
{
	uint64_t from = MIN(cell_u64(reader, "FROM_NS") ?: arrived, arrived);
	uint64_t to = MAX(cell_u64(reader, "TO_NS"), read);

	row_set_u64(reader, "READS", cell_u64(reader, "READS") + 1);
	row_set_u64(reader, "FROM_NS", from);
	row_set_u64(reader, "TO_NS", to);
	row_set_u64(reader, "SPAN_NS", to - from);
}

/* The processes that the timeline shows to have left a device's packets lying. */
static struct table *slow_readers(const struct table *timeline)
{
	struct table *readers = table_new(&scratch, "",
					  "DEVID PID NAME READS FROM_NS TO_NS SPAN_NS");
	struct map arrivals = {}, by_pid = {};

	for_each_row(event, timeline) {
		void **slot = map_slot(&arrivals, row_key(event, "CHAIN SKB"));
		const struct row *arrival = *slot;
		uint64_t arrived = cell_u64(arrival, "TIME_NS");

		if (cell_is(event, "EVENT", "netif_receive_skb"))
			*slot = event;
		if (!arrival || !cell_is(event, "EVENT", "read") ||
		    cell_u64(event, "TIME_NS") < add_u64(arrived, SLOW_READ_NS))
			continue;
		slot = map_slot(&by_pid, strf("%s %s", cell(arrival, "DEVID"),
					      cell(event, "PID")));
		if (!*slot) {
			*slot = table_add_copy(readers, event);
			row_set(*slot, "DEVID", cell(arrival, "DEVID"));
		}
		add_read(*slot, arrived, cell_u64(event, "TIME_NS"));
	}
	map_free(&arrivals);
	map_free(&by_pid);
	table_sort(readers, "-READS");
	return readers;
}

void evidence_open(struct evidence *evidence, const struct snapshot *snapshot)
{
	*evidence = (struct evidence){ .snapshot = snapshot };
	for (int i = 0; i < INDEX_READERS; i++)
		index_all(snapshot_table(snapshot, indexes[i].table),
			  indexes[i].key, &evidence->indexes[i]);
	index_all(slow_readers(snapshot_table(snapshot, "timeline")), "DEVID",
		  &evidence->indexes[INDEX_READERS]);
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
