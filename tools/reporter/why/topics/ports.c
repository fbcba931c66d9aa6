// SPDX-License-Identifier: GPL-2.0
/* The sockets that explain why a flow found none, and the one that sent it. */
#include <netinet/in.h>
#include <stdio.h>

#include "match.h"
#include "model/address.h"
#include "model/connection.h"
#include "why/network.h"
#include "why/topics/state.h"

static const struct index by_peer = { "port_sockets", "PROTO PORT RADDR RPORT" };
static const struct index own_by_port = { "port_sockets", "NETNS PROTO PORT" };
static const struct index listeners = { "sockets", "NETNS PROTO RADDR" };
static const struct index flows_to = { "flows", "ID L4PROTO DST DPORT" };

/* Ports below the range were chosen by a service. Old files get Linux's default. */
static bool is_ephemeral(const struct suspect *suspect, const char *column)
{
	uint64_t port = cell_u64(suspect->flow, column);
	unsigned int low = 32768, high = 60999;

	if (sscanf(fact(suspect, "now.local_ports"), "%u-%u", &low, &high) == 1)
		return false;
	return port >= low && port <= high;
}

static bool has_server_as_source(const struct suspect *suspect)
{
	uint64_t from = cell_u64(suspect->flow, "SPORT"), to = cell_u64(suspect->flow, "DPORT");

	if (from < IPPORT_RESERVED && to >= IPPORT_RESERVED)
		return from;
	return from < to && is_ephemeral(suspect, "DPORT") && !is_ephemeral(suspect, "SPORT");
}

/* Whether the flow is, or by its ports looks like, a server's answer. */
static const char *fact_is_answer(const struct suspect *suspect)
{
	const char *part = fact(suspect, "segment");

	if (streq(part, "syn"))
		return "-";
	return yes_if(streq(part, "syn-ack") || streq(fact(suspect, "conn.WAY"), "reply") ||
		      has_server_as_source(suspect));
}

/* The drops of all flows of the row that were sent to the same address and port. */
static const char *fact_attempts(const struct suspect *suspect)
{
	const struct row_list *flows;
	const void *sum;

	flows = look_up(suspect, &flows_to, "%s",
			row_key(suspect->flow, "ID L4PROTO DST DPORT"));
	sum = *remembered(suspect, "attempts %p", flows);
	if (!sum) {
		sum = sum_cell(suspect, "flows", flows, "ESTIMATE");
		*remembered(suspect, "attempts %p", flows) = sum;
	}
	return sum;
}

/* How many of the flow's source address and port a connected socket expects. */
static int likeness(const struct row *socket, const struct row *flow)
{
	return cell_is(socket, "RADDR", cell(flow, "SRC")) +
	       cell_is(socket, "RPORT", cell(flow, "SPORT"));
}

/*
 * A socket on the flow's address and port that is connected to another source.
 * TCP's connections share ports, so only one that is still connecting tells.
 */
static const struct row *find_expecting(const struct suspect *suspect)
{
	const struct row *flow = suspect->flow, *best = NULL;
	bool udp = cell_is(flow, "L4PROTO", "udp");

	for_each_in_list(item, look_up(suspect, &own_by_port, "%s %s", suspect->netns,
				       row_key(flow, "L4PROTO DPORT"))) {
		const struct row *socket = item->row;

		if (!cell_is(socket, "STATE", udp ? "connected" : "connecting") ||
		    !cell_is(socket, "ADDR", cell(flow, "DST")))
			continue;
		if (likeness(socket, flow) == 2)
			return NULL;
		if (!best || likeness(socket, flow) > likeness(best, flow))
			best = socket;
	}
	return best;
}

/* In what the flow's source is not the expected one: address, port or both. */
static const char *fact_unexpected(const struct suspect *suspect)
{
	const struct row *socket = find_expecting(suspect);

	if (!socket)
		return "-";
	if (cell_is(socket, "RPORT", cell(suspect->flow, "SPORT")))
		return "address";
	return cell_is(socket, "RADDR", cell(suspect->flow, "SRC")) ? "port" : "both";
}

/* The address that was asked, if the namespace that answered has it too. */
static const struct row *find_asked(const struct suspect *suspect)
{
	struct suspect there = suspect_in(suspect, related_row(suspect, "far_src"));

	return station_of(suspect, own_address(&there, cell(find_expecting(suspect),
							    "RADDR"), NULL));
}

static const struct row *first_elsewhere(const struct suspect *suspect,
					 const struct row_list *sockets)
{
	for_each_in_list(item, sockets)
		if (!cell_is(item->row, "NETNS", suspect->netns) &&
		    !matches("127.*|::1", cell(item->row, "ADDR")) &&
		    may_reach(suspect, cell(item->row, "NETNS")))
			return item->row;
	return NULL;
}

/* One on the flow's port, in the namespace that has the flow's destination too. */
static const struct row *find_rival_socket(const struct suspect *suspect)
{
	const char *netns = fact(suspect, "rival_dst.NETNS");

	return first_row(look_up(suspect, &own_by_port, "%s %s", netns,
				 row_key(suspect->flow, "L4PROTO DPORT")));
}

/* An unconnected socket on the flow's port, in another namespace. */
static const struct row *find_elsewhere(const struct suspect *suspect)
{
	return first_elsewhere(suspect, look_up(suspect, &by_peer, "%s - -",
						row_key(suspect->flow, "L4PROTO DPORT")));
}

/* One that waits there for the flow's source. NAT keeps a port where it can. */
static const struct row *find_orphan(const struct suspect *suspect)
{
	return first_elsewhere(suspect, look_up(suspect, &by_peer, "%s",
						row_key(suspect->flow,
							"L4PROTO DPORT SRC SPORT")));
}

static const struct row *find_bound_to(const struct suspect *suspect)
{
	const struct row *socket = related_row(suspect, "socket");

	for_each_in_list(item, look_up(suspect, &own_by_port, "%s",
				       row_key(socket, "NETNS PROTO PORT")))
		if (cell_is(item->row, "INODE", cell(socket, "INODE")))
			return link_at(suspect, cell(item->row, "BOUND_IF"));
	return NULL;
}

/* Why the socket that has the address and port takes nothing from this device. */
static const char *fact_unheard(const struct suspect *suspect)
{
	const struct row *vrf = related_row(suspect, "vrf");
	const struct row *bound = find_bound_to(suspect);
	const char *proto = cell(suspect->flow, "L4PROTO");

	if (!related_row(suspect, "socket") || !related_row(suspect, "dev"))
		return "-";
	if (bound)
		return bound == vrf || bound == related_row(suspect, "dev") ||
		       cell_is(bound, "IFINDEX", fact(suspect, "detail.IIF")) ? "-" : "device";
	return vrf && streq(fact(suspect, streq(proto, "tcp") ?
				 "net.ipv4.tcp_l3mdev_accept" :
				 "net.ipv4.udp_l3mdev_accept"), "0") ? "vrf" : "-";
}

/* "0.0.0.0:80, 127.0.0.1:9000" */
static const char *fact_open_ports(const struct suspect *suspect)
{
	const char *list = "-";

	for_each_in_list(item, look_up(suspect, &listeners, "%s %s -", suspect->netns,
				       cell(suspect->flow, "L4PROTO")))
		list = list_add(list, address_and_port(cell(item->row, "ADDR"),
						       cell(item->row, "PORT")));
	return list;
}

/* The socket on this host that sent the flow, and waits for its answers. */
static const struct row *find_client(const struct suspect *suspect)
{
	const struct row *conn = related_row(suspect, "conn");
	struct tuple sent = cell_is(conn, "WAY", "request") ?
			    connection_tuple(conn, BEFORE_NAT) : flow_tuple(suspect->flow);

	for_each_in_list(item, look_up(suspect, &by_peer, "%s %s %s %s", sent.proto,
				       sent.sport, sent.dst, sent.dport))
		if (cell_is(item->row, "ADDR", sent.src) &&
		    may_reach(suspect, cell(item->row, "NETNS")))
			return item->row;
	return NULL;
}

static const struct fact facts[] = {
	{ "is_answer", fact_is_answer },
	{ "attempts", fact_attempts },
	{ "unexpected", fact_unexpected },
	{ "unheard", fact_unheard },
	{ "open_ports", fact_open_ports },
	{}
};

static const struct relation relations[] = {
	{ "expecting", "port_sockets", .find = find_expecting },
	{ "asked", .columns = STATION_COLUMNS, .find = find_asked },
	{ "elsewhere", "port_sockets", .find = find_elsewhere },
	{ "orphan", "port_sockets", .find = find_orphan },
	{ "bound_to", "links", .find = find_bound_to },
	{ "rival_socket", "port_sockets", .find = find_rival_socket },
	{ "client", "port_sockets", .find = find_client },
	{}
};

const struct topic ports_topic = { facts, relations };
