// SPDX-License-Identifier: GPL-2.0
/* Why the next hop gave no link address, and what fills the neighbour table. */
#include "match.h"
#include "model/address.h"
#include "model/netns.h"
#include "why/topics/state.h"

/*
 * The holder of the next hop's address, if it is on this host. PLACE is
 * on-link, cut-off (by an obstacle), off-link, or "-" if the link leaves the
 * host and may come back. BY is the device on which it hears the question,
 * which ASKER asks, and REFUSAL the reason why it does not answer there.
 */
#define HOLDER_COLUMNS	STATION_COLUMNS " PLACE BY ASKER REFUSAL VALUE"
#define PROXY_COLUMNS	"NETNS DEV REFUSAL"
#define USE_COLUMNS	"NETNS DEV ENTRIES UNANSWERED NAME"
#define TOP_USERS	3

static const struct index entries = { "neighbours", "NETNS IFINDEX ADDR" };
static const struct index uses = { "neighbour_use", "PROTO" };

static const struct row *dev_of(const struct suspect *suspect)
{
	return related_row(suspect, "dev");
}

static const struct row *entry_for(const struct suspect *suspect,
				   const char *address)
{
	return first_row(look_up(suspect, &entries, "%s %s %s", suspect->netns,
				 cell(suspect->row, "IFINDEX"), address));
}

/* The gateways by this device, or the destination where a route has none. */
static const char *route_hops(const struct suspect *suspect)
{
	const struct row *way = related_row(suspect, "onward");
	const char *oifs = cell(way, "OIFS"), *gateways = cell(way, "GATEWAYS");
	const char *hops = "", *oif, *gateway;

	while ((oif = next_word(&oifs)) && (gateway = next_word(&gateways)))
		if (cell_is(suspect->row, "IFINDEX", oif))
			hops = strf("%s %s", hops, streq(gateway, "direct") ?
				    cell(suspect->flow, "DST") : gateway);
	return hops;
}

/*
 * A route may have several gateways, a redirect may have replaced them, and
 * IPVS sends to a server without changing the destination. Of all these, one
 * that is unanswered now is meant, and otherwise the first.
 */
static const char *fact_next_hop(const struct suspect *suspect)
{
	const char *hops = strf("%s %s %s %s", fact(suspect, "ipvs.SERVER_ADDR"),
				route_hops(suspect), fact(suspect, "to.GATEWAY"),
				cell(suspect->flow, "DST"));
	const char *first = NULL, *hop;

	while ((hop = next_word(&hops))) {
		if (matches("failed|incomplete", cell(entry_for(suspect, hop), "STATE")))
			return hop;
		if (!first && is_known(hop))
			first = hop;
	}
	return first ?: "-";
}

static const char *fact_by_gateway(const struct suspect *suspect)
{
	const char *hop = fact_next_hop(suspect);

	return yes_if(!cell_is(suspect->flow, "DST", hop) &&
		      !streq(fact(suspect, "ipvs.SERVER_ADDR"), hop));
}

static const struct row *find_neighbour(const struct suspect *suspect)
{
	return entry_for(suspect, fact_next_hop(suspect));
}

/* As arp_solicit(): the packet's source if it is ours, or else the device's. */
static const char *asking_address(const struct suspect *suspect, const char *hop)
{
	const char *src = cell(suspect->flow, "SRC"), *found = "-";

	if (own_address(suspect, src, NULL) &&
	    !ipv4_setting(suspect, dev_of(suspect), "ARP_ANNOUNCE"))
		return src;
	for_each_in_list(item, addresses_of(suspect, dev_of(suspect))) {
		if (prefix_covers(subnet_of(item->row), hop))
			return cell(item->row, "ADDR");
		if (!is_known(found) && !strchr(cell(item->row, "ADDR"), ':'))
			found = cell(item->row, "ADDR");
	}
	return found;
}

static bool is_on(const struct row *address, const struct row *link)
{
	return cell_is(address, "IFINDEX", cell(link, "IFINDEX"));
}

/* As arp_ignore(). */
static bool ignores(uint64_t mode, const struct row *address,
		    const struct row *by, const char *asker)
{
	if (mode == 1 || mode == 2)
		return !is_on(address, by) ||
		       (mode == 2 && is_known(asker) &&
			!prefix_covers(subnet_of(address), asker));
	return mode == 8 || (mode == 3 && cell_is(address, "SCOPE", "host"));
}

/* A request is routed like a packet, so the asker's address is checked too. */
static const char *source_refusal(const struct suspect *there,
				  const struct row *address, const struct row *by,
				  const char *asker)
{
	struct routed reply = { cell(address, "ADDR"), asker, "lo", vrf_of(there, by) };
	struct routed request = { asker, reply.src, cell(by, "DEV"), reply.vrf };
	uint64_t filter = ipv4_setting(there, by, "RP_FILTER");
	struct route_choice back = choose_route(there, &reply);
	struct route_choice in = choose_route(there, &request);

	if (own_address(there, asker, NULL) && !reply.vrf &&
	    !ipv4_setting(there, by, "ACCEPT_LOCAL"))
		return "own-source";
	/* The asker's address is no flow's, so its route may not have been kept. */
	if (!is_known(asker) || !streq(fact(there, "now.listed_routes"), "all"))
		return "-";
	if (in.known && !cell_is(in.route, "TYPE", "local") && !reply.vrf)
		return "not-local";
	if (!back.known || route_uses(back.route, by))
		return "-";
	if (filter == 1 || (filter && !back.route))
		return "rp_filter";
	return ipv4_setting(there, by, "ARP_FILTER") ? "arp_filter" : "-";
}

static void judge_holder(const struct suspect *suspect, struct row *holder,
			 const struct row *address, const struct row *by)
{
	struct suspect there = suspect_in(suspect, address);
	const char *asker = asking_address(suspect, cell(address, "ADDR"));
	uint64_t mode = ipv4_setting(suspect, by, "ARP_IGNORE");
	const char *refusal;

	if (matches("tentative|dadfailed", cell(address, "STATE")))
		refusal = cell(address, "STATE");
	else if (strchr(cell(address, "ADDR"), ':'))
		refusal = is_on(address, by) ? "-" : "other-device";
	else if (cell_u64(by, "NOARP"))
		refusal = "noarp";
	else if (!cell_is(holder, "VRF", cell(vrf_of(suspect, by), "DEV")))
		refusal = "other-vrf";
	else if (ignores(mode, address, by, asker))
		refusal = "arp_ignore";
	else
		refusal = source_refusal(&there, address, by, asker);
	row_set(holder, "BY", cell(by, "DEV"));
	row_set(holder, "ASKER", asker);
	row_set(holder, "REFUSAL", refusal);
	row_set_u64(holder, "VALUE", mode);
}

/* IPv4 answers on any device of the namespace, but its own tells most. */
static const struct arrival *arrival_at(const struct segment *segment,
					const struct row *address)
{
	const struct arrival *other = NULL;

	for (const struct arrival *at = segment->stations; at; at = at->next) {
		if (!cell_is(at->link, "NETNS", cell(address, "NETNS")))
			continue;
		if (is_on(address, at->link))
			return at;
		if (!other || !at->obstacle)
			other = at;
	}
	return other;
}

struct hearing {
	const struct row *address;
	const struct arrival *arrival;
};

static struct hearing find_hearing(const struct suspect *suspect)
{
	const struct segment *segment = segment_of(suspect, dev_of(suspect));
	struct hearing best = {};

	for_each_in_list(item, address_owners(suspect, fact_next_hop(suspect))) {
		const struct arrival *at = arrival_at(segment, item->row);

		if (cell_is(item->row, "NETNS", suspect->netns))
			continue;
		if (!best.address || (at && (!best.arrival || !at->obstacle)))
			best = (struct hearing){ item->row, at };
	}
	return best;
}

static const struct row *search_holder(const struct suspect *suspect)
{
	struct hearing hearing;
	struct row *holder;

	if (!dev_of(suspect))
		return NULL;
	hearing = find_hearing(suspect);
	if (!hearing.address)
		return NULL;
	holder = made_row(HOLDER_COLUMNS, station_of(suspect, hearing.address));
	if (!hearing.arrival) {
		if (!segment_of(suspect, dev_of(suspect))->exits)
			row_set(holder, "PLACE", "off-link");
	} else if (hearing.arrival->obstacle) {
		row_set(holder, "PLACE", "cut-off");
	} else {
		row_set(holder, "PLACE", "on-link");
		judge_holder(suspect, holder, hearing.address, hearing.arrival->link);
	}
	return holder;
}

static const struct row *find_holder(const struct suspect *suspect)
{
	return found_once(suspect, search_holder);
}

/* As arp_process(): it answers for what it would forward by another device. */
static const char *proxy_refusal(const struct suspect *suspect, const struct row *link)
{
	struct routed packet = {
		asking_address(suspect, fact_next_hop(suspect)), fact_next_hop(suspect),
		cell(link, "DEV"), vrf_of(suspect, link),
	};
	struct suspect there = suspect_in(suspect, link);
	struct route_choice way = choose_route(&there, &packet);

	if (!ipv4_setting(suspect, link, "PROXY_ARP"))
		return "off";
	if (cell_is(link, "FORWARDING", "0"))
		return "forwarding";
	if (way.known && !cell_is(way.route, "TYPE", "unicast"))
		return "no-route";
	return "-";
}

/*
 * The far end of a veth, if it is to answer for an address that nobody has.
 * Routed containers are given such a gateway, from the link-local range.
 */
static const struct row *find_proxy(const struct suspect *suspect)
{
	const struct row *peer = veth_peer(suspect, dev_of(suspect));
	const char *hop = fact_next_hop(suspect);
	struct row *proxy;

	if (!peer || master_of(suspect, peer) || strchr(hop, ':') ||
	    !is_known(fact_by_gateway(suspect)) ||
	    cell_is(find_holder(suspect), "PLACE", "on-link") ||
	    (!starts_with(hop, "169.254.") && !ipv4_setting(suspect, peer, "PROXY_ARP")))
		return NULL;
	proxy = made_row(PROXY_COLUMNS, peer);
	row_set(proxy, "REFUSAL", proxy_refusal(suspect, peer));
	return proxy;
}

/* With no holder here, the fault is ours only if no way out is open. */
static const struct row *obstacle_to_outside(const struct segment *segment)
{
	const struct row *obstacle = NULL;

	for (const struct arrival *at = segment->exits; at; at = at->next) {
		if (!at->obstacle)
			return NULL;
		if (!obstacle || !cell_is(at->link, "KIND", "tun"))
			obstacle = at->obstacle;
	}
	return obstacle ?: segment->reaches_any ? NULL : segment->obstacle;
}

static const struct row *search_obstacle(const struct suspect *suspect)
{
	const struct row *dev = dev_of(suspect);
	const struct arrival *arrival;
	struct row *enslaved;

	if (!dev)
		return NULL;
	/* The answer is taken by the bridge, and never comes to its port. */
	if (cell_is(master_of(suspect, dev), "KIND", "bridge")) {
		enslaved = made_row(OBSTACLE_COLUMNS, dev);
		row_set(enslaved, "KIND", "port");
		row_set(enslaved, "BRIDGE", cell(master_of(suspect, dev), "DEV"));
		return enslaved;
	}
	arrival = find_hearing(suspect).arrival;
	return arrival ? arrival->obstacle :
	       obstacle_to_outside(segment_of(suspect, dev));
}

static const struct row *find_obstacle(const struct suspect *suspect)
{
	return found_once(suspect, search_obstacle);
}

/* The far end of a veth, if it has neither master nor address, beside a bridge. */
static const struct row *loose_end_of(const struct suspect *suspect,
				      const struct row *veth)
{
	const struct row *end = linked_to(suspect, veth);

	if (!cell_is(veth, "KIND", "veth") || !end || master_of(suspect, end) ||
	    !devices_of_kind(suspect, cell(end, "NETNS"), "bridge"))
		return NULL;
	for_each_in_list(item, addresses_of(suspect, end))
		if (cell_is(item->row, "SCOPE", "global"))
			return NULL;
	return end;
}

static const struct row *find_loose_end(const struct suspect *suspect)
{
	const struct row *holder = find_holder(suspect);

	return loose_end_of(suspect, link_beside(suspect, holder, cell(holder, "IFINDEX"))) ?:
	       loose_end_of(suspect, dev_of(suspect));
}

/* Another address on the link, by whose longer prefix the next hop is not on it. */
static const struct row *search_narrower(const struct suspect *suspect)
{
	const char *hop = fact_next_hop(suspect);
	const char *ours = asking_address(suspect, hop);
	const struct row *dev = dev_of(suspect), *narrower = NULL;

	for (const struct arrival *at = dev ? segment_of(suspect, dev)->stations : NULL;
	     at; at = at->next) {
		for_each_in_list(item, at->obstacle ? NULL : addresses_of(suspect, at->link)) {
			if (!prefix_covers(subnet_of(item->row), ours))
				continue;
			if (prefix_covers(subnet_of(item->row), hop))
				return NULL;
			narrower = item->row;
		}
	}
	return station_of(suspect, narrower);
}

static const struct row *find_narrower(const struct suspect *suspect)
{
	return found_once(suspect, search_narrower);
}

static bool has_address_like(const struct row *address, const char *other)
{
	return !strchr(cell(address, "ADDR"), ':') == !strchr(other, ':') &&
	       cell_is(address, "SCOPE", "global");
}

/* The addresses of the others on a link that stays inside this host, or "none". */
static const char *fact_link_mates(const struct suspect *suspect)
{
	const char *hop = fact_next_hop(suspect);
	const struct segment *segment;
	const char *list = "-";

	if (!dev_of(suspect) || !snapshot_has(suspect->evidence->snapshot, "addresses"))
		return "-";
	segment = segment_of(suspect, dev_of(suspect));
	if (segment->exits)
		return "-";
	for (const struct arrival *at = segment->stations; at; at = at->next) {
		for_each_in_list(item, at->obstacle ? NULL : addresses_of(suspect, at->link))
			if (has_address_like(item->row, hop))
				list = list_add(list, cell(item->row, "ADDR"));
	}
	return is_known(list) ? list : "none";
}

/* A device on the link that has no address, and so may have lost the next hop's. */
static const struct row *search_unaddressed(const struct suspect *suspect)
{
	const struct row *dev = dev_of(suspect), *found = NULL;
	const char *hop = fact_next_hop(suspect);

	for (const struct arrival *at = dev ? segment_of(suspect, dev)->stations : NULL;
	     at; at = at->next) {
		bool has_one = at->obstacle;

		for_each_in_list(item, addresses_of(suspect, at->link))
			has_one |= has_address_like(item->row, hop);
		if (!has_one && !cell_is(found, "KIND", "bridge"))
			found = at->link;
	}
	return found;
}

static const struct row *find_unaddressed(const struct suspect *suspect)
{
	return is_known(fact_link_mates(suspect)) ? found_once(suspect, search_unaddressed) : NULL;
}

static const struct row_list *uses_of(const struct suspect *suspect)
{
	return look_up(suspect, &uses, "%s",
		       cell_is(suspect->row, "PROTO", "ipv6") ? "ipv6" : "ipv4");
}

static const char *fact_neighbour_entries(const struct suspect *suspect)
{
	return uses_of(suspect) ?
	       sum_cell(suspect, "neighbour_use", uses_of(suspect), "ENTRIES") : "-";
}

static const struct row_list *list_neighbour_users(const struct suspect *suspect)
{
	struct table *users = table_new(&scratch, "", USE_COLUMNS);
	const struct row_list *top = NULL;

	for_each_in_list(item, uses_of(suspect)) {
		struct row *user = table_add_copy(users, item->row);

		row_set(user, "DEV",
			cell(link_beside(suspect, user, cell(item->row, "IFINDEX")), "DEV"));
		row_set(user, "NAME", netns_name(suspect->evidence->snapshot,
						 cell(user, "NETNS")));
	}
	table_sort(users, "-ENTRIES");
	for (size_t i = TOP_USERS; i--;)
		if (table_row(users, i))
			top = row_list_add(top, table_row(users, i));
	return top;
}

static const struct fact facts[] = {
	{ "next_hop", fact_next_hop },
	{ "by_gateway", fact_by_gateway },
	{ "link_mates", fact_link_mates },
	{ "neighbour_entries", fact_neighbour_entries },
	{}
};

static const struct relation relations[] = {
	{ "neighbour", "neighbours", .find = find_neighbour },
	{ "hop_holder", .columns = HOLDER_COLUMNS, .find = find_holder },
	{ "obstacle", .columns = OBSTACLE_COLUMNS, .find = find_obstacle },
	{ "loose_end", "links", .find = find_loose_end },
	{ "proxy", .columns = PROXY_COLUMNS, .find = find_proxy },
	{ "unaddressed", "links", .find = find_unaddressed },
	{ "narrower", .columns = STATION_COLUMNS, .find = find_narrower },
	{ "neighbour_user", .columns = USE_COLUMNS, .list = list_neighbour_users },
	{}
};

const struct topic neighbours_topic = { facts, relations };
