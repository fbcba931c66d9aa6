// SPDX-License-Identifier: GPL-2.0
/* Indexing a snapshot. */
#include <stdio.h>
#include <sys/param.h>

#include "model/netns.h"
#include "why/suspect.h"

#define LONG_WAIT_NS	10000000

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
	/* INDEX_RECENT_WAITS is by STAGE and DEVID. */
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
		    cell_u64(event, "TIME_NS") < add_u64(arrived, LONG_WAIT_NS))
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

/* The stage that ends with this event, or NULL. */
static const char *stage_ended_by(const struct row *event)
{
	static const struct {
		char event[22], stage[11];
	} ends[] = {
		{ "rx irq_exit", "rx_irq" },
		{ "rx softirq_entry", "rx_softirq" },
		{ "rx napi_poll", "rx_poll" },
		{ "rx netif_receive_skb", "rx_backlog" },
		{ "rx read", "rx_socket" },
		{ "tx net_dev_start_xmit", "tx_qdisc" },
		{ "tx consume_skb", "tx_device" },
	};
	const char *key = row_key(event, "KIND EVENT");

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++)
		if (streq(ends[i].event, key))
			return ends[i].stage;
	return NULL;
}

/* Histograms have no dates, but the timeline's long waits do. */
static void index_recent_waits(const struct snapshot *snapshot, struct map *index)
{
	uint64_t now = snapshot_u64(snapshot, "host", "monotonic_ns");
	struct map latest = {};

	for_each_row(event, snapshot_table(snapshot, "timeline")) {
		void **slot = map_slot(&latest, row_key(event, "CHAIN SKB"));
		uint64_t time = cell_u64(event, "TIME_NS");
		const char *stage = stage_ended_by(event);
		const struct row *start = *slot;

		*slot = event;
		if (!start || !stage || add_u64(time, STALE_MS * NS_PER_MS) < now ||
		    time < add_u64(cell_u64(start, "TIME_NS"), LONG_WAIT_NS))
			continue;
		/* A read names no device. */
		slot = map_slot(index, strf("%s %s", stage,
					    cell(streq(stage, "rx_socket") ?
						 start : event, "DEVID")));
		*slot = row_list_add(*slot, event);
	}
	map_free(&latest);
}

void evidence_open(struct evidence *evidence, const struct snapshot *snapshot)
{
	*evidence = (struct evidence){ .snapshot = snapshot };
	evidence->choices = arena_alloc(&scratch, sizeof(*evidence->choices));
	for (int i = 0; i < INDEX_READERS; i++)
		index_all(snapshot_table(snapshot, indexes[i].table),
			  indexes[i].key, &evidence->indexes[i]);
	index_all(slow_readers(snapshot_table(snapshot, "timeline")), "DEVID",
		  &evidence->indexes[INDEX_READERS]);
	index_recent_waits(snapshot, &evidence->indexes[INDEX_RECENT_WAITS]);
}

void evidence_close(struct evidence *evidence)
{
	for (int i = 0; i < NR_INDEXES; i++)
		map_free(&evidence->indexes[i]);
	map_free(evidence->choices);
}

const struct row_list *look_up(const struct suspect *suspect, enum index_name index,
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
