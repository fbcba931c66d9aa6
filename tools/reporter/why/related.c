// SPDX-License-Identifier: GPL-2.0
/* The device, route, qdisc and socket that a suspect has to do with. */
#include "match.h"
#include "why/suspect.h"

static const struct row *first_of(const struct row_list *list)
{
	return list ? list->row : NULL;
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
	for_each_in_list(item, look_up(suspect, INDEX_PAIRS, "veth %s %s",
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

/*
 * Every flow asks about the same few bags, so each choice from one is made
 * once. The slot is valid until the next call.
 */
static const struct row **choice(const struct suspect *suspect,
				 const struct row_list *list, const char *question)
{
	return (const struct row **)map_slot(suspect->evidence->choices,
					     strf("%p %s", list, question));
}

/* True only the first time that it is asked of a list that has rows. */
static bool is_unsearched(const struct suspect *suspect, const struct row_list *list)
{
	const struct row **searched = choice(suspect, list, "searched");

	if (*searched)
		return false;
	*searched = first_of(list);
	return list;
}

static const char *qdisc_question(bool of_filters, bool for_wait)
{
	return of_filters ? "filters" : for_wait ? "wait" : "drop";
}

static void offer_qdisc(const struct suspect *suspect, const struct row_list *list,
			const struct row *qdisc, bool for_wait)
{
	bool of_filters = matches("clsact|ingress", cell(qdisc, "KIND"));
	const struct row **best;

	if (matches("mq|mqprio", cell(qdisc, "KIND")))
		return;
	best = choice(suspect, list, qdisc_question(of_filters, for_wait));
	if (!*best || qdisc_blame(qdisc, for_wait) > qdisc_blame(*best, for_wait))
		*best = qdisc;
}

static const struct row *find_qdisc(const struct suspect *suspect,
				    bool of_filters)
{
	const struct row_list *list = look_up(suspect, INDEX_QDISCS, "%s %s",
					suspect->netns,
					cell(suspect->row, "IFINDEX"));

	if (is_unsearched(suspect, list)) {
		for_each_in_list(item, list) {
			offer_qdisc(suspect, list, item->row, false);
			offer_qdisc(suspect, list, item->row, true);
		}
	}
	return *choice(suspect, list,
		       qdisc_question(of_filters, suspect_is(suspect, "latency")));
}

/* Of sockets that share a port, the one that dropped most is the suspect. */
static void offer_socket(const struct suspect *suspect, const struct row_list *list,
			 const struct row *socket, const char *address)
{
	const struct row **best = choice(suspect, list, address);

	if (!*best || cell_u64(socket, "DROPS") > cell_u64(*best, "DROPS"))
		*best = socket;
}

/* The one bound to that very address, or else to all. "any" takes any. */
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

	return look_up(suspect, INDEX_PORTS, "%s %s %s %s %s", suspect->netns,
		       cell(flow, "L4PROTO"), cell(flow, "DPORT"), from,
		       from_port);
}

/* In a difference, DROPS is unknown if it has some but of unknown age. */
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

/* With no flow to go by, only the sole socket that dropped can be named. */
static const struct row *sole_dropper(const struct suspect *suspect,
				      const char *proto)
{
	const struct row_list *list = look_up(suspect, INDEX_SOCKETS, "%s %s",
					suspect->netns, proto);

	if (is_unsearched(suspect, list))
		*choice(suspect, list, "sole") = search_sole_dropper(list);
	return *choice(suspect, list, "sole");
}

/* If it dropped far less than the row has, the rest were a closed socket's. */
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
	/* A socket counts these, so one with none has taken the port since. */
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
	if (is_known(cell(suspect->flow, "DPORT")))
		return socket_of_flow(suspect);
	return strstr(location, "udp") ? sole_udp_dropper(suspect) : NULL;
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
		return best_socket(suspect, on_port(suspect, "-", "-"), "any");
	if (streq(name, "reader"))
		return first_of(look_up(suspect, INDEX_READERS, "%s",
					cell(suspect->row, "DEVID")));
	die(EXIT_TROUBLE, "bug: the knowledge asks for the row \"%s\"", name);
}
