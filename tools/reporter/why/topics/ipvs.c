// SPDX-License-Identifier: GPL-2.0
/*
 * The IPVS service that a flow was sent to. SERVER is the one that its
 * connection is tied to, whose SERVER_STATE is active, draining or removed.
 * METHOD is Masq, Route or Tunnel, which a service's servers are taken to share.
 */
#include "model/address.h"
#include "why/topics/state.h"

static const struct index services = { "ipvs_servers", "NETNS L4PROTO ADDR PORT" };
static const struct index by_address = { "ipvs_servers", "L4PROTO ADDR PORT" };
static const struct index marked = { "ipvs_servers", "NETNS MARK" };
static const struct index servers = { "ipvs_servers", "L4PROTO SERVER SERVER_PORT" };
static const struct index connections = {
	"ipvs_connections", "NETNS L4PROTO ORIG_SRC ORIG_SPORT ORIG_DST ORIG_DPORT"
};

static const char *server_words(const struct row *server)
{
	return address_and_port(cell(server, "SERVER"), cell(server, "SERVER_PORT"));
}

/* A service on port 0 takes every port. */
static const struct row_list *service_rows(const struct suspect *suspect,
					   const char *proto, const char *address,
					   const char *port)
{
	const char *mark = fact(suspect, "detail.MARK");

	return (is_known(mark) ? look_up(suspect, &marked, "%s %s", suspect->netns,
					 mark) : NULL) ?:
	       look_up(suspect, &services, "%s %s %s %s", suspect->netns, proto,
		       address, port) ?:
	       look_up(suspect, &services, "%s %s %s 0", suspect->netns, proto, address);
}

static struct row *service_of(const struct suspect *suspect,
			      const struct row_list *rows, const char *name,
			      const char *tied_to)
{
	struct row *service = made_row(IPVS_COLUMNS, NULL);
	const char *list = "-", *state = "removed";
	uint64_t count = 0, usable = 0;

	for_each_in_list(item, rows) {
		bool weighs = cell_u64(item->row, "WEIGHT");

		if (!is_known(cell(item->row, "SERVER")))
			continue;
		count++;
		row_set(service, "METHOD", cell(item->row, "METHOD"));
		usable += weighs;
		if (weighs)
			list = list_add(list, server_words(item->row));
		/* A server on port 0 keeps each connection's own. */
		if (streq(server_words(item->row), tied_to) ||
		    (cell_is(item->row, "SERVER_PORT", "0") &&
		     strstr(tied_to, cell(item->row, "SERVER"))))
			state = weighs ? "active" : "draining";
	}
	row_set(service, "NETNS", suspect->netns);
	row_set(service, "SERVICE", name);
	row_set_u64(service, "SERVERS", count);
	row_set_u64(service, "USABLE", usable);
	row_set(service, "LIST", list);
	row_set(service, "SERVER", tied_to);
	row_set(service, "SERVER_STATE", is_known(tied_to) ? state : "-");
	return service;
}

/* Only its mark finds a service that goes by one, and that may be unknown. */
static bool has_marked_services(const struct suspect *suspect)
{
	return look_up(suspect, &services, "%s - - -", suspect->netns);
}

const struct row *ipvs_service_of(const struct suspect *suspect,
				  const struct row *connection)
{
	const char *address = cell(connection, "ORIG_DST");
	const char *port = cell(connection, "ORIG_DPORT");
	struct suspect there = suspect_in(suspect, connection);
	const struct row_list *rows;
	struct row *service;

	rows = service_rows(&there, cell(connection, "L4PROTO"), address, port);
	if (!rows && !streq(connection->table->name, "ipvs_connections"))
		return NULL;
	service = service_of(&there, rows, address_and_port(address, port),
			     address_and_port(cell(connection, "NAT_DST"),
					      cell(connection, "NAT_DPORT")));
	row_set(service, "SERVER_ADDR", cell(connection, "NAT_DST"));
	row_set(service, "STATE", cell(connection, "STATE"));
	if (!rows && has_marked_services(&there))
		row_set(service, "SERVER_STATE", "-");
	return service;
}

static const struct row *search_ipvs(const struct suspect *suspect)
{
	const struct row *flow = suspect->flow, *connection;
	const struct row_list *rows;

	if (!is_known(cell(flow, "DPORT")))
		return NULL;
	connection = first_row(look_up(suspect, &connections, "%s %s", suspect->netns,
				       row_key(flow, "L4PROTO SRC SPORT DST DPORT")));
	if (connection)
		return ipvs_service_of(suspect, connection);
	rows = service_rows(suspect, cell(flow, "L4PROTO"), cell(flow, "DST"),
			    cell(flow, "DPORT"));
	return rows ? service_of(suspect, rows,
				 address_and_port(cell(flow, "DST"), cell(flow, "DPORT")),
				 "-") : NULL;
}

static const struct row *find_ipvs(const struct suspect *suspect)
{
	return found_once(suspect, search_ipvs);
}

/* A service, in any namespace, that lists the flow's destination as a server. */
static const struct row *find_served_for(const struct suspect *suspect)
{
	if (!is_known(cell(suspect->flow, "DPORT")))
		return NULL;
	return first_row(look_up(suspect, &servers, "%s",
				 row_key(suspect->flow, "L4PROTO DST DPORT")));
}

/* A service in another namespace that has the flow's destination as its own. */
static const struct row *find_served_by(const struct suspect *suspect)
{
	for_each_in_list(item, look_up(suspect, &by_address, "%s",
				       row_key(suspect->flow, "L4PROTO DST DPORT"))) {
		struct suspect there = suspect_in(suspect, item->row);

		if (!streq(there.netns, suspect->netns) && cell_is(item->row, "METHOD", "Route") &&
		    own_address(suspect, cell(item->row, "SERVER"), NULL))
			return search_ipvs(&there);
	}
	return NULL;
}

static const struct relation relations[] = {
	{ "ipvs", .columns = IPVS_COLUMNS, .find = find_ipvs },
	{ "served_by", .columns = IPVS_COLUMNS, .find = find_served_by },
	{ "served_for", "ipvs_servers", .find = find_served_for },
	{}
};

const struct topic ipvs_topic = { .relations = relations };
