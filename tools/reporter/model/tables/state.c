// SPDX-License-Identifier: GPL-2.0
/*
 * The state behind a symptom, which host/state/ reads. A fault may lie in
 * another namespace than its drops, so all of it outlives a filter.
 */
#include "model/schema.h"

/* STATE is valid, deprecated, tentative or dadfailed; ORIGIN static or dynamic. */
static const struct column addresses[] = {
	{ "NETNS", COLUMN_NUMBER, COLUMN_KEY },
	{ "IFINDEX", COLUMN_NUMBER, COLUMN_KEY },
	{ "ADDR", COLUMN_ADDRESS, COLUMN_KEY },
	{ "PREFIX", COLUMN_NUMBER, COLUMN_KEY },
	{ "SCOPE", COLUMN_TEXT },
	{ "STATE", COLUMN_TEXT },
	{ "ORIGIN", COLUMN_TEXT },
	{}
};

/* A connection as its initiator sent it, and after NAT. See model/connection.h. */
#define CONNECTION_COLUMNS \
	{ "NETNS", COLUMN_NUMBER, COLUMN_KEY }, \
	{ "L4PROTO", COLUMN_TEXT, COLUMN_KEY }, \
	{ "ORIG_SRC", COLUMN_ADDRESS, COLUMN_KEY }, \
	{ "ORIG_SPORT", COLUMN_PORT, COLUMN_KEY }, \
	{ "ORIG_DST", COLUMN_ADDRESS, COLUMN_KEY }, \
	{ "ORIG_DPORT", COLUMN_PORT, COLUMN_KEY }, \
	{ "NAT_SRC", COLUMN_ADDRESS }, \
	{ "NAT_SPORT", COLUMN_PORT }, \
	{ "NAT_DST", COLUMN_ADDRESS }, \
	{ "NAT_DPORT", COLUMN_PORT }, \
	{ "STATE", COLUMN_TEXT }

/* Conntrack's entries for dropped flows. */
static const struct column connections[] = {
	CONNECTION_COLUMNS,
	{ "REPLIED", COLUMN_NUMBER },
	/* Where the NAT rules would send it now, or "none"; STALE if elsewhere. */
	{ "STALE", COLUMN_TEXT },
	{ "TARGETS", COLUMN_TEXT },
	{}
};

/*
 * The largest users of conntrack, by KIND: source, service, port, state, or
 * pool, which is the entries that compete for source NAT's ports. ENTRIES is
 * estimated from SAMPLES.
 */
static const struct column conntrack_use[] = {
	{ "NETNS", COLUMN_NUMBER, COLUMN_KEY },
	{ "KIND", COLUMN_TEXT, COLUMN_KEY },
	{ "ENTRIES", COLUMN_NUMBER },
	{ "SAMPLES", COLUMN_NUMBER },
	{ "LOW_PORT", COLUMN_NUMBER },
	{ "HIGH_PORT", COLUMN_NUMBER },
	{ "USER", COLUMN_TEXT, COLUMN_KEY },
	{}
};

/* The NAT rules that lead to where a TCP connection was refused. */
static const struct column nat_targets[] = {
	{ "NETNS", COLUMN_NUMBER, COLUMN_KEY },
	{ "ADDR", COLUMN_ADDRESS, COLUMN_KEY },
	{ "PORT", COLUMN_PORT, COLUMN_KEY },
	{ "TOOL", COLUMN_TEXT },
	{ "TABLE", COLUMN_TEXT },
	{ "CHAIN", COLUMN_TEXT },
	{ "NUMBER", COLUMN_NUMBER },
	{ "COMMENT", COLUMN_TEXT },
	{}
};

/* A row for each service, with no SERVER, and then one for each of its servers. */
static const struct column ipvs_servers[] = {
	{ "NETNS", COLUMN_NUMBER, COLUMN_KEY },
	{ "L4PROTO", COLUMN_TEXT, COLUMN_KEY },
	{ "ADDR", COLUMN_ADDRESS, COLUMN_KEY },
	{ "PORT", COLUMN_PORT, COLUMN_KEY },
	{ "MARK", COLUMN_NUMBER, COLUMN_KEY },
	{ "SERVER", COLUMN_ADDRESS, COLUMN_KEY },
	{ "SERVER_PORT", COLUMN_PORT, COLUMN_KEY },
	{ "METHOD", COLUMN_TEXT },
	{ "WEIGHT", COLUMN_NUMBER },
	{}
};

static const struct column ipvs_connections[] = {
	CONNECTION_COLUMNS,
	{}
};

/* OIFS and GATEWAYS are lists, with an element for each next hop. */
#define ROUTE_COLUMNS(key) \
	{ "TABLE", COLUMN_TEXT, key }, \
	{ "PREFIX", COLUMN_TEXT, key }, \
	{ "METRIC", COLUMN_NUMBER, key }, \
	{ "TYPE", COLUMN_TEXT }, \
	{ "PROTOCOL", COLUMN_TEXT }, \
	{ "OIFS", COLUMN_TEXT, key }, \
	{ "GATEWAYS", COLUMN_TEXT, key }

/* The kernel's own look-ups for a dropped flow. See host/state/paths.c. */
static const struct column paths[] = {
	{ "NETNS", COLUMN_NUMBER },
	{ "ID", COLUMN_NUMBER, COLUMN_KEY },
	{ "L4PROTO", COLUMN_TEXT, COLUMN_KEY },
	{ "SRC", COLUMN_ADDRESS, COLUMN_KEY },
	{ "SPORT", COLUMN_PORT, COLUMN_KEY },
	{ "DST", COLUMN_ADDRESS, COLUMN_KEY },
	{ "DPORT", COLUMN_PORT, COLUMN_KEY },
	{ "WAY", COLUMN_TEXT, COLUMN_KEY },
	ROUTE_COLUMNS(0),
	{}
};

/* The level listed_routes says whether these are all, or those that cover a flow. */
static const struct column ip_routes[] = {
	{ "NETNS", COLUMN_NUMBER, COLUMN_KEY },
	ROUTE_COLUMNS(COLUMN_KEY),
	{}
};

/* Policy rules, in order. OTHER is 1 if one tests what has no column here. */
static const struct column ip_rules[] = {
	{ "NETNS", COLUMN_NUMBER, COLUMN_KEY },
	{ "PLACE", COLUMN_NUMBER, COLUMN_KEY },
	{ "PREF", COLUMN_NUMBER },
	{ "NOT", COLUMN_NUMBER },
	{ "FROM", COLUMN_TEXT },
	{ "TO", COLUMN_TEXT },
	{ "IIF", COLUMN_TEXT },
	{ "OIF", COLUMN_TEXT },
	{ "MARK", COLUMN_NUMBER },
	{ "MASK", COLUMN_NUMBER },
	{ "OTHER", COLUMN_NUMBER },
	{ "ACTION", COLUMN_TEXT },
	{ "TABLE", COLUMN_TEXT },
	{ "GOTO", COLUMN_NUMBER },
	{ "SUPPRESS", COLUMN_NUMBER },
	{}
};

/* The entries for the addresses of dropped flows, and of their gateways. */
static const struct column neighbours[] = {
	{ "NETNS", COLUMN_NUMBER, COLUMN_KEY },
	{ "IFINDEX", COLUMN_NUMBER, COLUMN_KEY },
	{ "ADDR", COLUMN_ADDRESS, COLUMN_KEY },
	{ "MAC", COLUMN_TEXT, COLUMN_KEY },
	{ "STATE", COLUMN_TEXT },
	{}
};

/* Each device's share of a neighbour table, if one was full. */
static const struct column neighbour_use[] = {
	{ "NETNS", COLUMN_NUMBER, COLUMN_KEY },
	{ "IFINDEX", COLUMN_NUMBER, COLUMN_KEY },
	{ "PROTO", COLUMN_TEXT, COLUMN_KEY },
	{ "ENTRIES", COLUMN_NUMBER },
	{ "UNANSWERED", COLUMN_NUMBER },
	{}
};

/* The sockets on the ports of flows that found none, in any namespace. */
static const struct column port_sockets[] = {
	{ "NETNS", COLUMN_NUMBER, COLUMN_KEY },
	{ "PROTO", COLUMN_TEXT, COLUMN_KEY },
	{ "INODE", COLUMN_NUMBER, COLUMN_KEY },
	{ "STATE", COLUMN_TEXT },
	{ "ADDR", COLUMN_ADDRESS },
	{ "PORT", COLUMN_PORT },
	{ "V6ONLY", COLUMN_NUMBER },
	{ "RADDR", COLUMN_ADDRESS },
	{ "RPORT", COLUMN_PORT },
	{ "BOUND_IF", COLUMN_NUMBER },
	{ "PID", COLUMN_NUMBER },
	{ "COMM", COLUMN_TEXT },
	{}
};

#define STATE_TABLE(table) \
	{ .name = #table, .origin = ORIGIN_HOST, .flags = TABLE_ANYWHERE, .columns = table }

const struct schema state_tables[] = {
	STATE_TABLE(addresses),
	STATE_TABLE(connections),
	STATE_TABLE(conntrack_use),
	STATE_TABLE(nat_targets),
	STATE_TABLE(ipvs_servers),
	STATE_TABLE(ipvs_connections),
	STATE_TABLE(paths),
	STATE_TABLE(ip_routes),
	STATE_TABLE(ip_rules),
	STATE_TABLE(neighbours),
	STATE_TABLE(neighbour_use),
	STATE_TABLE(port_sockets),
	/* Bridges' and VXLAN devices' entries, where ADDR is the remote end. */
	{ .name = "fdb", .origin = ORIGIN_HOST, .flags = TABLE_ANYWHERE, .columns = neighbours },
	{}
};
