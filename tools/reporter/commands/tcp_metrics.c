// SPDX-License-Identifier: GPL-2.0
/*
 * TCP's metrics. The module's counts survive their namespaces, and so add up to
 * counters of the whole host. The kernel's do not, so each of those is a series
 * of one namespace.
 */
#include "commands/tcp.h"
#include "model/pods.h"

#define MAX_NAMESPACES	256

static void export_events(struct exporter *to)
{
	struct table *sums = table_group(table_of(to, "tcp"), "EVENT", "COUNT SEGMENTS");
	uint64_t synacks = cell_u64(table_find(sums, "EVENT", "synack_retransmit"), "SEGMENTS");
	uint64_t resent = cell_u64(table_find(sums, "EVENT", "retransmit"), "SEGMENTS");
	const char *events = TCP_EVENTS, *event;

	family(to, "tcp_events_total", "counter", "TCP's retransmits and resets, by event.");
	while ((event = next_word(&events)))
		sample(to, "", LABELS("event", event),
		       whole(cell_u64(table_find(sums, "EVENT", event), "COUNT")));
	family(to, "tcp_retransmitted_segments_total", "counter",
	       "Segments that TCP sent again, SYN-ACKs included.");
	sample(to, "", NULL, whole(add_u64(resent, synacks)));
}

static bool has_sent(const struct row *row, const void *filter)
{
	return cell_u64(row, "TcpOutSegs") && filter_matches_place(filter, row);
}

/* With devid, a new namespace of an old name starts a series of its own. */
static void export_column(struct exporter *to, const struct table *namespaces,
			  const char *column)
{
	for_each_row(row, namespaces)
		sample(to, "", LABELS("netns", netns_label(to, row), "devid", cell(row, "DEVID"),
				      POD_LABEL(row_pod(to->snapshot, row))),
		       whole(cell_u64(row, column)));
}

static void export_namespaces(struct exporter *to)
{
	struct table *namespaces = table_group(table_of(to, "netns"), "NETNS DEVID",
					       "TcpOutSegs TcpRetransSegs");

	table_keep(namespaces, has_sent, &to->snapshot->filter);
	table_sort(namespaces, "-TcpOutSegs");
	if (namespaces->nr_rows > MAX_NAMESPACES)
		namespaces->nr_rows = MAX_NAMESPACES;
	table_sort(namespaces, "DEVID");
	family(to, "netns_tcp_sent_segments_total", "counter",
	       "The kernel's TcpOutSegs, in the live namespaces that sent most.");
	export_column(to, namespaces, "TcpOutSegs");
	family(to, "netns_tcp_retransmitted_segments_total", "counter",
	       "The kernel's TcpRetransSegs, in the same namespaces.");
	export_column(to, namespaces, "TcpRetransSegs");
}

void export_tcp(struct exporter *to)
{
	/* A module that has no such source must not seem to have counted none. */
	if (snapshot_has(to->snapshot, "tcp"))
		export_events(to);
	export_namespaces(to);
}
