// SPDX-License-Identifier: GPL-2.0
/* The pods at the ends of a flow, and the services that it has to do with. */
#include "model/address.h"
#include "why/network.h"
#include "why/topics/state.h"

/* Beside NAME, such as "shop/cart": its two parts, and the service's address in words. */
#define SERVICE_COLUMNS	"NAME SPACE OWN_NAME AT"

static const struct index ways = { "services", "L4PROTO TO_ADDR TO_PORT" };

static const char *fact_dst_pod(const struct suspect *suspect)
{
	return suspect_parties(suspect).dst;
}

static struct row *service_row(const char *name)
{
	struct row *service = made_row(SERVICE_COLUMNS, NULL);
	int len = strcspn(name, "/");

	row_set(service, "NAME", name);
	if (len && name[len] && name[len + 1]) {
		row_set(service, "SPACE", strf("%.*s", len, name));
		row_set(service, "OWN_NAME", name + len + 1);
	}
	return service;
}

/* The service to which the flow was addressed. */
static const struct row *find_service(const struct suspect *suspect)
{
	const char *name = suspect_parties(suspect).service;

	return is_known(name) ? service_row(name) : NULL;
}

/* If conntrack knows where the client went, no other way is of interest. */
static bool may_have_taken(const struct suspect *suspect, const struct row *way)
{
	const struct row *conn = related_row(suspect, "conn");

	if (!may_reach(suspect, cell(way, "NETNS")))
		return false;
	return !conn || (cell_is(way, "PORT", cell(conn, "ORIG_DPORT")) &&
			 (cell_is(way, "ADDR", cell(conn, "ORIG_DST")) ?
			  !cell_is(way, "ADDR", cell(way, "TO_ADDR")) :
			  cell_is(way, "ADDR", "*") && strstr(cell(conn, "NAT"), "dnat")));
}

/* The services that lead to the flow's destination, each with all its addresses. */
static const struct row_list *list_fronts(const struct suspect *suspect)
{
	const struct row_list *found = NULL;
	struct map by_name = {};

	if (!is_known(cell(suspect->flow, "DPORT")))
		return NULL;
	for_each_in_list(item, look_up(suspect, &ways, "%s",
				       row_key(suspect->flow, "L4PROTO DST DPORT"))) {
		const char *address = cell(item->row, "ADDR"), *port = cell(item->row, "PORT");
		void **slot = map_slot(&by_name, cell(item->row, "NAME"));

		if (!may_have_taken(suspect, item->row))
			continue;
		if (!*slot) {
			*slot = service_row(cell(item->row, "NAME"));
			found = row_list_add(found, *slot);
		}
		row_set(*slot, "AT", list_add(cell(*slot, "AT"), is_known(address) ?
					      address_and_port(address, port) :
					      strf("node port %s", port)));
	}
	map_free(&by_name);
	return row_list_reversed(found);
}

static const struct fact facts[] = {
	{ "dst_pod", fact_dst_pod },
	{}
};

static const struct relation relations[] = {
	{ "service", .columns = SERVICE_COLUMNS, .find = find_service },
	{ "front", .columns = SERVICE_COLUMNS, .list = list_fronts },
	{}
};

const struct topic pods_topic = { facts, relations };
