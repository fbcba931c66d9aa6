// SPDX-License-Identifier: GPL-2.0
/* Which troubles are one fault, and toward which peer, prefix or next hop it lies. */
#include "match.h"
#include "model/address.h"
#include "model/netns.h"
#include "why/network.h"
#include "why/topic.h"
#include "why/troubles.h"

/* What has this much of the trouble is where it gathers. */
#define MOST_PERCENT	80
/* So many peers that stall behind one next hop are one fault. */
#define MANY_PEERS	3
/* Namespaces through which a route is followed. */
#define MAX_HOPS	3

static const struct index routes = { "routes", "NETNS ADDR" };

/* A pod's gateway is this host, so its next hop is the one that the host uses. */
static void find_way(const struct evidence *evidence, struct row *row)
{
	struct suspect suspect = trouble_suspect(evidence, row);
	const struct row *conn = related_row(&suspect, "conn"), *route = NULL, *out = NULL, *next;
	const char *netns = suspect.netns, *peer = cell(row, "DST"), *owner;

	if (cell_is(conn, "WAY", "request"))
		peer = cell(conn, "NAT_DST");
	for (int hops = 0; hops < MAX_HOPS; hops++) {
		next = first_row(look_up(&suspect, &routes, "%s %s", netns, cell(row, "DST")));
		if (!cell_is(next, "TYPE", "unicast"))
			break;
		route = next;
		out = link_in(&suspect, netns, cell(route, "OIF"));
		netns = cell(veth_peer(&suspect, out), "NETNS");
	}
	owner = address_owner(&suspect, peer);
	row_set(row, "PEER", peer);
	row_set(row, "PEER_NETNS", owner ? netns_name(evidence->snapshot, owner) : "-");
	row_set(row, "HOP",
		route ? row_key(route, "NETNS OIF GATEWAY") : row_key(row, "NETNS GONE"));
	/* The route to a service's address need not be the one to its server. */
	if (!cell_is(row, "DST", peer))
		return;
	row_set(row, "GATEWAY", cell(route, "GATEWAY"));
	row_set(row, "OUT", cell(out, "DEV"));
}

static const char *peer_of(const struct row *row)
{
	return cell(row, "PEER");
}

static const char *prefix_around(const struct row *row)
{
	return prefix_of(peer_of(row), strchr(peer_of(row), ':') ? 64 : 24);
}

static uint64_t weight_of(const struct row *row)
{
	return matches("loss|spurious", cell(row, "KIND")) ? cell_u64(row, "SEGMENTS") : 1;
}

/* Returns the value that has most of the weight, or NULL. Counts the values too. */
static const char *commonest(const struct row_list *rows,
			     const char *(*value_of)(const struct row *row), size_t *distinct)
{
	const char *found = NULL;
	struct map weights = {};
	double all = 0, *weight;

	for_each_in_list(item, rows)
		all += weight_of(item->row);
	for_each_in_list(item, rows) {
		void **slot = map_slot(&weights, value_of(item->row));

		weight = *slot ?: arena_alloc(&scratch, sizeof(*weight));
		*slot = weight;
		*weight += weight_of(item->row);
		if (100 * *weight >= MOST_PERCENT * all)
			found = value_of(item->row);
	}
	*distinct = weights.used;
	map_free(&weights);
	return found;
}

static const char *hop_words(const struct row *row)
{
	if (!is_known(cell(row, "OUT")))
		return "several peers";
	if (!is_known(cell(row, "GATEWAY")))
		return strf("the peers on %s", cell(row, "OUT"));
	return strf("the peers behind %s on %s", cell(row, "GATEWAY"), cell(row, "OUT"));
}

static void find_gathering(const struct row_list *rows)
{
	size_t peers, prefixes;
	const char *peer = commonest(rows, peer_of, &peers);
	const char *prefix = commonest(rows, prefix_around, &prefixes);

	set_in_rows(rows, "PEERS", number_cell(peers));
	set_in_rows(rows, "GATHERS", peer ? "peer" : prefix ? "prefix" : "hop");
	set_in_rows(rows, "TOWARD", peer ?: prefix ?: hop_words(rows->row));
}

static void describe_group(const struct evidence *evidence, const struct row_list *rows)
{
	const char *sums = "LIVE WAITING SEGMENTS AMONG RESENT SPURIOUS", *column;
	uint64_t members = 0;

	for_each_in_list(item, rows)
		members++;
	set_in_rows(rows, "MEMBERS", number_cell(members));
	while ((column = next_word(&sums)))
		set_in_rows(rows, strf("ALL_%s", column), number_cell(sum_of_rows(rows, column)));
	if (sum_of_rows(rows, "ESTIMATED"))
		set_in_rows(rows, "ESTIMATED", "1");
	find_gathering(rows);
	/* The peer reports by DSACK what it got twice. */
	if (cell_is(rows->row, "KIND", "loss") &&
	    sum_of_rows(rows, "SPURIOUS") > sum_of_rows(rows, "RESENT") / 2)
		set_in_rows(rows, "KIND", "spurious");
}

/* The columns whose cells the rows of one finding have in common. */
static const char *shared_columns(const struct row *row)
{
	if (is_known(cell(row, "ROOT")))
		return "KIND ROOT NETNS GONE WHO";
	if (cell_is(row, "KIND", "loss"))
		return "KIND HOP";
	if (cell_is(row, "KIND", "black-hole"))
		return "KIND HOP";
	if (cell_is(row, "OPENED", "there"))
		return cell_is(row, "KIND", "abort") ? "KIND NETNS GONE SPORT REASON" :
						       "KIND NETNS GONE SPORT";
	return cell_is(row, "KIND", "abort") ? "KIND NETNS GONE DST DPORT REASON" :
					       "KIND HOP DST DPORT";
}

/* When a link fails, each service behind it must not be a finding of its own. */
static void merge_stalls(const struct evidence *evidence, const struct row_list *rows)
{
	const struct row_list *stalls = NULL;
	size_t peers;

	for_each_in_list(item, rows)
		if (cell_is(item->row, "KIND", "stall") && cell_is(item->row, "OPENED", "here") &&
		    !is_known(cell(item->row, "ROOT")) && cell_u64(item->row, "AGE_MS") <= STALE_MS)
			stalls = row_list_add(stalls, item->row);
	commonest(stalls, peer_of, &peers);
	if (peers >= MANY_PEERS)
		set_in_rows(stalls, "GROUP", strf("stalls %s", cell(rows->row, "HOP")));
}

void group_troubles(const struct evidence *evidence, struct table *troubles)
{
	for_each_row(row, troubles) {
		find_way(evidence, row);
		row_set(row, "GROUP", row_key(row, shared_columns(row)));
	}
	visit_sets(troubles, "HOP", merge_stalls, evidence);
	visit_sets(troubles, "GROUP", describe_group, evidence);
}
