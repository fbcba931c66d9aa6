// SPDX-License-Identifier: GPL-2.0
/*
 * What NAT makes of the connections that retransmitted or were reset. Their
 * packets may be dropped under other addresses than their sockets know. A
 * connection is looked up where it is, one veth further on, and on the host.
 */
#include "host/state/inquiry.h"

#define MAX_CONNECTIONS	64

static void add_lead(struct map *leads, struct table *places, const char *netns,
		     const struct row *flow)
{
	struct lead *lead;
	void **slot;

	if (!is_known(netns))
		return;
	slot = map_slot(leads, netns);
	if (!*slot)
		row_set(table_add(places), "NETNS", netns);
	lead = arena_alloc(&scratch, sizeof(*lead));
	*lead = (struct lead){ flow, .next = *slot };
	*slot = lead;
}

static const char *next_namespace(const struct snapshot *snapshot, const struct row *flow)
{
	const struct row *route = snapshot_find(snapshot, "routes", "NETNS ADDR",
						row_key(flow, "NETNS DST"));

	return cell(snapshot_find(snapshot, "links", "NETNS IFINDEX", row_key(route, "NETNS OIF")),
		    "LINK_NETNS");
}

/* The latest, since conntrack soon forgets. Closed ports could crowd them out. */
static struct table *latest_connections(const struct snapshot *snapshot)
{
	struct table *flows = table_new(&scratch, "tcp_flows",
					"NETNS L4PROTO SRC SPORT DST DPORT AGE_MS");

	for_each_row(flow, snapshot_table(snapshot, "tcp_flows"))
		if (is_known(cell(flow, "RETRIES")) && !is_known(cell(flow, "GONE")))
			row_set(table_add_copy(flows, flow), "L4PROTO", "tcp");
	flows = table_group(flows, "NETNS L4PROTO SRC SPORT DST DPORT", "AGE_MS");
	table_sort(flows, "AGE_MS");
	if (flows->nr_rows > MAX_CONNECTIONS)
		flows->nr_rows = MAX_CONNECTIONS;
	return flows;
}

static void ask_there(struct visit *visit, void *context)
{
	struct inquiry *inquiry = context;

	inquiry->visit = visit;
	ask_conntrack(inquiry);
}

void gather_tcp_nat(struct visit *visit)
{
	struct snapshot *snapshot = visit->snapshot;
	const struct row *host = table_find(snapshot_table(snapshot, "namespaces"), "PID", "1");
	struct table *places = table_new(&scratch, "", "NETNS");
	struct table *flows = latest_connections(snapshot);
	struct inquiry inquiry = {};
	struct map leads = {};

	for_each_row(flow, flows) {
		add_lead(&leads, places, cell(flow, "NETNS"), flow);
		add_lead(&leads, places, next_namespace(snapshot, flow), flow);
		add_lead(&leads, places, cell(host, "NETNS"), flow);
	}
	for_each_row(place, places) {
		inquiry.leads = map_get(&leads, cell(place, "NETNS"));
		visit_again(snapshot, cell(place, "NETNS"), ask_there, &inquiry);
	}
	map_free(&leads);
}
