// SPDX-License-Identifier: GPL-2.0
/* The socket that a flow was heading for, or that dropped it. */
#include "match.h"
#include "why/topic.h"

static const struct index ports = { "sockets", "NETNS PROTO PORT RADDR RPORT" };
static const struct index all_ports = { "sockets", "PROTO PORT" };
static const struct index protocols = { "sockets", "NETNS PROTO" };

/* Many flows ask about the same long list of sockets, so answers are kept. */
static const struct row **choice(const struct suspect *suspect,
				 const struct row_list *list, const char *question)
{
	return (const struct row **)remembered(suspect, "socket %p %s", list,
					       question);
}

/* True only the first time that it is asked of a list that has rows. */
static bool is_unsearched(const struct suspect *suspect, const struct row_list *list)
{
	const struct row **searched = choice(suspect, list, "searched");

	if (*searched)
		return false;
	*searched = first_row(list);
	return list;
}

/* Of sockets that share a port, the one that dropped most is the suspect. */
static void offer_socket(const struct suspect *suspect, const struct row_list *list,
			 const struct row *socket, const char *address)
{
	const struct row **best = choice(suspect, list, address);

	if (!*best || cell_u64(socket, "DROPS") > cell_u64(*best, "DROPS"))
		*best = socket;
}

/* The socket bound to @address, or else a wildcard one. "any" finds any socket. */
static const struct row *best_socket(const struct suspect *suspect,
				     const struct row_list *list, const char *address)
{
	if (is_unsearched(suspect, list)) {
		for_each_in_list(item, list) {
			const struct row *socket = item->row;

			offer_socket(suspect, list, socket, "any");
			offer_socket(suspect, list, socket, cell(socket, "ADDR"));
			if (cell_is(socket, "ADDR", "::") &&
			    !cell_u64(socket, "V6ONLY"))
				offer_socket(suspect, list, socket, "0.0.0.0");
		}
	}
	return *choice(suspect, list, address) ?:
	       *choice(suspect, list, strchr(address, ':') ? "::" : "0.0.0.0");
}

static const struct row_list *on_port(const struct suspect *suspect,
				      const char *from, const char *from_port)
{
	const struct row *flow = suspect->flow;

	return look_up(suspect, &ports, "%s %s %s %s %s", suspect->netns,
		       cell(flow, "L4PROTO"), cell(flow, "DPORT"), from,
		       from_port);
}

/* In a difference, DROPS is unknown if a socket has drops that may be older. */
static bool has_dropped(const struct row *socket)
{
	return !cell_is(socket, "DROPS", "0");
}

static const struct row *search_sole_dropper(const struct row_list *list)
{
	const struct row *found = NULL;

	for_each_in_list(item, list) {
		if (!has_dropped(item->row))
			continue;
		if (found)
			return NULL;
		found = item->row;
	}
	return found;
}

static const struct row *sole_dropper_in(const struct suspect *suspect,
					 const struct row_list *list)
{
	if (is_unsearched(suspect, list))
		*choice(suspect, list, "sole") = search_sole_dropper(list);
	return *choice(suspect, list, "sole");
}

/* With no flow to go by, only the sole socket that dropped can be named. */
static const struct row *sole_dropper(const struct suspect *suspect,
				      const char *proto)
{
	return sole_dropper_in(suspect, look_up(suspect, &protocols, "%s %s",
						suspect->netns, proto));
}

/* If the socket dropped far less than the row counts, a closed one did the rest. */
static const struct row *sole_udp_dropper(const struct suspect *suspect)
{
	const struct row *socket = sole_dropper(suspect, "udp");

	return cell_u64(socket, "DROPS") >= cell_u64(suspect->row, "COUNT") / 2 ?
	       socket : NULL;
}

static const struct row *socket_of_flow(const struct suspect *suspect)
{
	const struct row *flow = suspect->flow, *socket;
	const char *to = cell(flow, "DST");

	socket = best_socket(suspect, on_port(suspect, cell(flow, "SRC"),
					      cell(flow, "SPORT")), to) ?:
		 best_socket(suspect, on_port(suspect, "-", "-"), to);
	/* Sockets count such drops, so one with none has taken over the port since. */
	if (matches("SOCKET_RCVBUFF|SOCKET_FILTER", cell(suspect->row, "REASON")) &&
	    !has_dropped(socket))
		return NULL;
	return socket;
}

static const struct row *find_socket(const struct suspect *suspect)
{
	const char *location = cell(suspect->row, "LOCATION");

	if (suspect_is(suspect, "sockets"))
		return suspect->row;
	if (starts_with(location, "raw"))
		return sole_dropper(suspect, "raw");
	if (matches("packet_rcv*|tpacket_rcv*", location))
		return sole_dropper(suspect, "packet");
	/* Before 6.11, a datagram that finds no memory has lost its namespace. */
	if (starts_with(location, "udp") && strstr(location, "_queue_rcv") &&
	    cell_is(suspect->row, "NETNS", "-"))
		return sole_dropper_in(suspect, look_up(suspect, &all_ports, "udp %s",
							cell(suspect->flow, "DPORT")));
	if (is_known(cell(suspect->flow, "DPORT")))
		return socket_of_flow(suspect);
	return strstr(location, "udp") ? sole_udp_dropper(suspect) : NULL;
}

/* A socket that has the flow's port, on whatever address. */
static const struct row *find_namesake(const struct suspect *suspect)
{
	return best_socket(suspect, on_port(suspect, "-", "-"), "any");
}

static const struct relation relations[] = {
	{ "socket", "sockets", .find = find_socket },
	{ "namesake", "sockets", .find = find_namesake },
	{}
};

const struct topic sockets_topic = { .relations = relations };
