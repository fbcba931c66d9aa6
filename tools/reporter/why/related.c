// SPDX-License-Identifier: GPL-2.0
/* The device, route, qdisc and socket that a suspect has to do with. */
#include "why/match.h"
#include "why/suspect.h"

static const struct row *first_of(const struct bag *bag)
{
	return bag ? bag->row : NULL;
}

static const struct row *link_at(const struct suspect *suspect,
				 const struct row *row, const char *column)
{
	return first_of(look_up(suspect, INDEX_LINKS, "%s %s", suspect->netns,
				cell(row, column)));
}

static const struct row *route_to(const struct suspect *suspect,
				  const char *column)
{
	return first_of(look_up(suspect, INDEX_ROUTES, "%s %s", suspect->netns,
				cell(suspect->flow, column)));
}

/* A veth names its peer's ifindex, which is enough if only one answers. */
static const struct row *find_peer(const struct suspect *suspect)
{
	const struct row *dev = link_at(suspect, suspect->row, "IFINDEX");
	const struct row *peer = NULL;

	if (!cell_is(dev, "KIND", "veth"))
		return NULL;
	for_each_in_bag(item, look_up(suspect, INDEX_PAIRS, "veth %s %s",
				      cell(dev, "LINK"), cell(dev, "IFINDEX"))) {
		if (item->row == dev)
			continue;
		if (peer)
			return NULL;
		peer = item->row;
	}
	return peer;
}

/* A parent counts its children's drops too, so a child wins a tie. */
static uint64_t qdisc_blame(const struct row *qdisc, bool for_wait)
{
	bool child = !cell_is(qdisc, "PARENT", "root");
	uint64_t blame = cell_u64(qdisc, for_wait ? "QLEN" : "DROPS");

	if (for_wait && (cell_u64(qdisc, "DELAY_NS") || cell_u64(qdisc, "RATE_BPS")))
		blame += 1ULL << 32;
	return 2 * blame * (1 + child) + child;
}

static const struct row *find_qdisc(const struct suspect *suspect,
				    bool of_filters)
{
	bool for_wait = suspect_is(suspect, "latency");
	const struct row *best = NULL;

	for_each_in_bag(item, look_up(suspect, INDEX_QDISCS, "%s %s",
				      suspect->netns,
				      cell(suspect->row, "IFINDEX"))) {
		const char *kind = cell(item->row, "KIND");

		if (matches("clsact|ingress", kind) != of_filters ||
		    matches("mq|mqprio", kind))
			continue;
		if (!best || qdisc_blame(item->row, for_wait) >
			     qdisc_blame(best, for_wait))
			best = item->row;
	}
	return best;
}

/* 2 if the socket is bound to that very address, 1 if to any, else 0. */
static int closeness(const struct row *socket, const char *address)
{
	bool v6 = strchr(address, ':');

	if (cell_is(socket, "ADDR", address))
		return 2;
	if (cell_is(socket, "ADDR", "::"))
		return v6 || !cell_u64(socket, "V6ONLY");
	return !v6 && cell_is(socket, "ADDR", "0.0.0.0");
}

/* Of sockets that share a port, the one that dropped most is the suspect. */
static const struct row *best_socket(const struct bag *bag, const char *address)
{
	const struct row *best = NULL;
	uint64_t best_score = 0;

	for_each_in_bag(item, bag) {
		uint64_t score = address ? closeness(item->row, address) : 1;

		if (!score)
			continue;
		score = score << 32 | cell_u64(item->row, "DROPS");
		if (score > best_score) {
			best = item->row;
			best_score = score;
		}
	}
	return best;
}

static const struct bag *on_port(const struct suspect *suspect,
				 const char *from, const char *from_port)
{
	const struct row *flow = suspect->flow;

	return look_up(suspect, INDEX_PORTS, "%s %s %s %s %s", suspect->netns,
		       cell(flow, "L4PROTO"), cell(flow, "DPORT"), from,
		       from_port);
}

/* With no flow to go by, only the sole socket that dropped can be named. */
static const struct row *sole_dropper(const struct suspect *suspect,
				      const char *proto)
{
	const struct row *found = NULL;

	for_each_in_bag(item, look_up(suspect, INDEX_SOCKETS, "%s %s",
				      suspect->netns, proto)) {
		if (!cell_u64(item->row, "DROPS"))
			continue;
		if (found)
			return NULL;
		found = item->row;
	}
	return found;
}

static const struct row *find_socket(const struct suspect *suspect)
{
	const char *location = cell(suspect->row, "LOCATION");
	const struct row *flow = suspect->flow;
	const char *to = cell(flow, "DST");

	if (suspect_is(suspect, "sockets"))
		return suspect->row;
	if (starts_with(location, "raw"))
		return sole_dropper(suspect, "raw");
	if (matches("packet_rcv*|tpacket_rcv*", location))
		return sole_dropper(suspect, "packet");
	if (!is_known(cell(flow, "DPORT")))
		return strstr(location, "udp") ? sole_dropper(suspect, "udp") : NULL;
	return best_socket(on_port(suspect, cell(flow, "SRC"),
				   cell(flow, "SPORT")), to) ?:
	       best_socket(on_port(suspect, "-", "-"), to);
}

const struct row *related_row(const struct suspect *suspect, const char *name)
{
	if (streq(name, "row"))
		return suspect->row;
	if (streq(name, "flow"))
		return suspect->flow;
	if (streq(name, "dev"))
		return link_at(suspect, suspect->row, "IFINDEX");
	if (streq(name, "master"))
		return link_at(suspect, related_row(suspect, "dev"), "MASTER");
	if (streq(name, "peer"))
		return find_peer(suspect);
	if (streq(name, "to"))
		return route_to(suspect, "DST");
	if (streq(name, "from"))
		return route_to(suspect, "SRC");
	if (streq(name, "out"))
		return link_at(suspect, route_to(suspect, "DST"), "OIF");
	if (streq(name, "back"))
		return link_at(suspect, route_to(suspect, "SRC"), "OIF");
	if (streq(name, "qdisc") || streq(name, "clsact"))
		return find_qdisc(suspect, streq(name, "clsact"));
	if (streq(name, "socket"))
		return find_socket(suspect);
	if (streq(name, "namesake"))
		return best_socket(on_port(suspect, "-", "-"), NULL);
	if (streq(name, "reader"))
		return first_of(look_up(suspect, INDEX_READERS, "%s",
					cell(suspect->row, "DEVID")));
	die(EXIT_TROUBLE, "bug: the knowledge asks for the row \"%s\"", name);
}
