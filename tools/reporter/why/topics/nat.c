// SPDX-License-Identifier: GPL-2.0
/* The tracked connection that a flow belongs to, and what fills conntrack. */
#include "match.h"
#include "model/address.h"
#include "model/connection.h"
#include "output/text.h"
#include "why/network.h"
#include "why/topics/state.h"

/*
 * Beside the columns of "connections":
 *   BY		NAT or IPVS
 *   HERE	it is in the namespace of the drop
 *   NAT	which of "dnat" and "snat" it has
 *   WAY	request or reply, for the flow
 *   TRANSLATED	whether NAT had changed the flow's packets yet
 *   BEFORE, AFTER, SERVICE, BACKEND	its addresses in words
 *   INVALID, LIBERAL, BRIDGE_NF	a counter and two sysctls of its namespace
 */
#define CONN_COLUMNS \
	"NETNS L4PROTO ORIG_SRC ORIG_SPORT ORIG_DST ORIG_DPORT NAT_SRC NAT_SPORT " \
	"NAT_DST NAT_DPORT STATE REPLIED STALE TARGETS BY HERE NAT WAY TRANSLATED " \
	"BEFORE AFTER SERVICE BACKEND INVALID LIBERAL BRIDGE_NF"

static const struct index uses = { "conntrack_use", "NETNS KIND" };
static const struct index targets = { "nat_targets", "ADDR PORT" };

static void index_connections(const struct snapshot *snapshot, struct map *map)
{
	for (int ipvs = 0; ipvs < 2; ipvs++) {
		for_each_row(row, snapshot_table(snapshot, ipvs ? "ipvs_connections" :
								  "connections")) {
			for (enum stage stage = 0; stage < NR_STAGES; stage++) {
				const char *key = tuple_key(connection_tuple(row, stage));
				void **slot = map_slot(map, key);

				if (first_row(*slot) != row)
					*slot = row_list_add(*slot, row);
			}
		}
	}
}

static const struct row_list *connections_with(const struct suspect *suspect,
					       struct tuple tuple)
{
	static const struct index by_tuple = { .build = index_connections };

	return look_up(suspect, &by_tuple, "%s", tuple_key(tuple));
}

static bool has_nat(const struct row *connection)
{
	return has_snat(connection) || has_dnat(connection);
}

static bool is_at(const struct row *connection, enum stage stage,
		  struct tuple tuple)
{
	return streq(tuple_key(connection_tuple(connection, stage)), tuple_key(tuple));
}

/* Direct routing and tunnelling choose a server, but leave the addresses alone. */
static bool is_only_routed(const struct suspect *suspect, const struct row *entry)
{
	return streq(entry->table->name, "ipvs_connections") &&
	       matches("Route|Tunnel", cell(ipvs_service_of(suspect, entry), "METHOD"));
}

/* How much an entry tells of the flow; 0 if it is not the flow's. */
static int worth(const struct suspect *suspect, const struct row *entry)
{
	bool here = cell_is(entry, "NETNS", suspect->netns);

	if ((!here && !may_reach(suspect, cell(entry, "NETNS"))) || is_only_routed(suspect, entry))
		return 0;
	/* After a clash, the entry that has the flow's ports is the winner's. */
	if (here && has_snat(entry) &&
	    starts_with(cell(suspect->row, "LOCATION"), "nf_hook_slow") &&
	    is_at(entry, AFTER_NAT, flow_tuple(suspect->flow)))
		return 0;
	return 1 + here + 2 * has_nat(entry) +
	       4 * (has_dnat(entry) || cell_is(entry, "STALE", "yes"));
}

static const struct row *best_of(const struct suspect *suspect,
				 const struct row *best, struct tuple tuple)
{
	for_each_in_list(item, connections_with(suspect, tuple))
		if (worth(suspect, item->row) > (best ? worth(suspect, best) : 0))
			best = item->row;
	return best;
}

/* The packet's own entry, as the module saw it, outweighs what is there now. */
static const struct row *entry_of(const struct suspect *suspect)
{
	const struct row *detail = related_row(suspect, "detail");
	struct tuple flow = flow_tuple(suspect->flow);

	if (!has_nat(detail))
		return best_of(suspect, best_of(suspect, NULL, flow), tuple_reversed(flow));
	for_each_in_list(item, connections_with(suspect,
						connection_tuple(detail, BEFORE_NAT)))
		if (cell_is(item->row, "NETNS", suspect->netns) &&
		    is_at(item->row, AFTER_NAT, connection_tuple(detail, AFTER_NAT)))
			return item->row;
	return detail;
}

static void place_flow(struct row *conn, struct tuple flow)
{
	bool request = false;

	for (enum stage stage = 0; stage < NR_STAGES; stage++)
		request |= is_at(conn, stage, flow);
	/* An ICMP error is related to a connection, but is no packet of it. */
	if (!request && !streq(flow.src, cell(conn, "NAT_DST")) &&
	    !streq(flow.src, cell(conn, "ORIG_DST")))
		return;
	row_set(conn, "WAY", request ? "request" : "reply");
	row_set_u64(conn, "TRANSLATED", request ? !is_at(conn, BEFORE_NAT, flow) :
		    !is_at(conn, AFTER_NAT, tuple_reversed(flow)));
}

/* IPVS keeps entries in conntrack too, for which no rule would account. */
static void heed_ipvs(const struct suspect *suspect, struct row *conn,
		      const struct row *entry)
{
	const struct row *service = has_dnat(entry) ? ipvs_service_of(suspect, entry) :
						      NULL;

	row_set(conn, "BY", service ? "IPVS" : "NAT");
	if (!service)
		return;
	row_set(conn, "STALE", matches("removed|draining", cell(service, "SERVER_STATE")) ?
		"yes" : "no");
	row_set(conn, "TARGETS", cell_u64(service, "USABLE") ? cell(service, "LIST") :
							       "none");
}

/* Whether NAT sees what bridges carry: 1, 0, "unloaded", or "-" with no bridge. */
static const char *bridge_netfilter(const struct suspect *there, const char *address)
{
	const char *value = fact(there, strchr(address, ':') ?
				 "net.bridge.bridge-nf-call-ip6tables" :
				 "net.bridge.bridge-nf-call-iptables");

	if (!devices_of_kind(there, there->netns, "bridge"))
		return "-";
	return is_known(value) ? value : "unloaded";
}

static const struct row *search_conn(const struct suspect *suspect)
{
	const struct row *entry = suspect->flow ? entry_of(suspect) : NULL;
	struct tuple before = connection_tuple(entry, BEFORE_NAT);
	struct tuple after = connection_tuple(entry, AFTER_NAT);
	struct suspect there = suspect_in(suspect, entry);
	struct row *conn;

	if (!entry)
		return NULL;
	conn = made_row(CONN_COLUMNS, entry);
	if (has_nat(entry))
		row_set(conn, "NAT", !has_snat(entry) ? "dnat" :
				     has_dnat(entry) ? "dnat snat" : "snat");
	row_set(conn, "HERE", yes_if(cell_is(entry, "NETNS", suspect->netns)));
	place_flow(conn, flow_tuple(suspect->flow));
	heed_ipvs(suspect, conn, entry);
	row_set(conn, "BEFORE", tuple_words(before));
	row_set(conn, "AFTER", tuple_words(after));
	row_set(conn, "SERVICE", address_and_port(before.dst, before.dport));
	row_set(conn, "BACKEND", address_and_port(after.dst, after.dport));
	row_set(conn, "INVALID", fact(&there, "n.conntrack_invalid"));
	row_set(conn, "LIBERAL", fact(&there, "net.netfilter.nf_conntrack_tcp_be_liberal"));
	row_set(conn, "BRIDGE_NF", bridge_netfilter(&there, before.dst));
	return conn;
}

static const struct row *find_conn(const struct suspect *suspect)
{
	return found_once(suspect, search_conn);
}

static const struct row_list *users(const struct suspect *suspect, const char *kind)
{
	return look_up(suspect, &uses, "%s %s", suspect->netns, kind);
}

static const struct row *find_top_source(const struct suspect *suspect)
{
	return first_row(users(suspect, "source"));
}

static const char *use_words(const struct row *use)
{
	bool is_exact = cell_is(use, "ENTRIES", cell(use, "SAMPLES"));

	return strf("%s (%s%s)", cell(use, "USER"), is_exact ? "" : "about ",
		    format_count(cell_u64(use, "ENTRIES")));
}

/* "192.0.2.1 (900), 192.0.2.2 (12)" */
static const char *get_top(const struct suspect *suspect, const char *kind)
{
	const char *list = "-";

	for_each_in_list(item, users(suspect, kind))
		list = list_add(list, use_words(item->row));
	return list;
}

static bool is_kind(const char *kind)
{
	return has_word("source service port state", kind);
}

/* The entries that compete with the flow for source ports. It is past NAT. */
static const struct row *find_pool(const struct suspect *suspect)
{
	for_each_in_list(item, users(suspect, "pool"))
		if (cell_is(item->row, "USER", port_pool(flow_tuple(suspect->flow))))
			return item->row;
	return NULL;
}

static const char *fact_pool_ports(const struct suspect *suspect)
{
	const struct row *pool = find_pool(suspect);

	return pool ? number_cell(cell_u64(pool, "HIGH_PORT") -
				  cell_u64(pool, "LOW_PORT") + 1) : "-";
}

static const struct row *find_nat_rule(const struct suspect *suspect)
{
	if (!cell_is(suspect->flow, "L4PROTO", "tcp"))
		return NULL;
	for_each_in_list(item, look_up(suspect, &targets, "%s",
				       row_key(suspect->flow, "DST DPORT")))
		if (may_reach(suspect, cell(item->row, "NETNS")))
			return item->row;
	return NULL;
}

static const struct fact facts[] = {
	{ "pool_ports", fact_pool_ports },
	{}
};

static const struct relation relations[] = {
	{ "conn", .columns = CONN_COLUMNS, .find = find_conn },
	{ "nat_rule", "nat_targets", .find = find_nat_rule },
	{ "top_source", "conntrack_use", .find = find_top_source },
	{ "pool", "conntrack_use", .find = find_pool },
	{}
};

static const struct fact_family families[] = {
	{ "most_tracked", get_top, is_kind },
	{}
};

const struct topic nat_topic = { facts, relations, families };
