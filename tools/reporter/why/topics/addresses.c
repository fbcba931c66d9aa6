// SPDX-License-Identifier: GPL-2.0
/* Which device, in which namespace, has the addresses of a flow. */
#include "model/address.h"
#include "why/network.h"
#include "why/topics/state.h"

static const struct index by_address = { "addresses", "ADDR" };
static const struct index by_owner = { "addresses", "NETNS ADDR" };
static const struct index by_device = { "addresses", "NETNS IFINDEX" };
static const struct index devices = { "links", "NETNS" };
static const struct index by_state = { "addresses", "NETNS STATE SCOPE" };

const struct row_list *addresses_of(const struct suspect *suspect,
				    const struct row *link)
{
	return look_up(suspect, &by_device, "%s", row_key(link, "NETNS IFINDEX"));
}

const struct row *own_address(const struct suspect *suspect, const char *address,
			      const struct row *link)
{
	const struct row_list *list = look_up(suspect, &by_owner, "%s %s",
					      suspect->netns, address);

	for_each_in_list(item, list)
		if (cell_is(item->row, "IFINDEX", cell(link, "IFINDEX")))
			return item->row;
	return first_row(list);
}

const struct row_list *address_owners(const struct suspect *suspect,
				      const char *address)
{
	return look_up(suspect, &by_address, "%s", address);
}

const char *subnet_of(const struct row *address)
{
	return prefix_of(cell(address, "ADDR"), cell_u64(address, "PREFIX"));
}

const struct row *station_of(const struct suspect *suspect,
			     const struct row *address)
{
	const struct row *link;
	struct row *station;

	if (!address)
		return NULL;
	link = link_beside(suspect, address, cell(address, "IFINDEX"));
	station = made_row(STATION_COLUMNS, address);
	row_set(station, "DEV", cell(link, "DEV"));
	row_set(station, "KIND", cell(link, "KIND"));
	row_set(station, "MAC", cell(link, "MAC"));
	row_set(station, "DEV_STATE", cell(link, "STATE"));
	row_set(station, "VRF", cell(vrf_of(suspect, link), "DEV"));
	row_set(station, "SUBNET", subnet_of(address));
	return station;
}

static const struct row *own_end(const struct suspect *suspect, const char *end)
{
	return station_of(suspect, own_address(suspect, cell(suspect->flow, end),
					       related_row(suspect, "dev")));
}

static const struct row *far_owner(const struct suspect *suspect, const char *address)
{
	struct suspect there = *suspect;

	there.netns = address_owner(suspect, address);
	if (!there.netns || streq(there.netns, suspect->netns))
		return NULL;
	return station_of(suspect, own_address(&there, address, NULL));
}

static const struct row *rival_of_own(const struct suspect *suspect, const char *address)
{
	if (!own_address(suspect, address, NULL))
		return NULL;
	return station_of(suspect, rival_for(suspect, related_row(suspect, "dev"), address));
}

static const struct row *find_rival_src(const struct suspect *suspect)
{
	return rival_of_own(suspect, cell(suspect->flow, "SRC"));
}

static const struct row *find_rival_dst(const struct suspect *suspect)
{
	return rival_of_own(suspect, cell(suspect->flow, "DST"));
}

static const struct row *find_own_src(const struct suspect *suspect)
{
	return own_end(suspect, "SRC");
}

static const struct row *find_own_dst(const struct suspect *suspect)
{
	return own_end(suspect, "DST");
}

static const struct row *find_far_src(const struct suspect *suspect)
{
	return far_owner(suspect, cell(suspect->flow, "SRC"));
}

static const struct row *find_far_dst(const struct suspect *suspect)
{
	return far_owner(suspect, cell(suspect->flow, "DST"));
}

static const struct row *find_top_sender(const struct suspect *suspect)
{
	return far_owner(suspect, fact(suspect, "top_source.USER"));
}

static void index_subnets(const struct snapshot *snapshot, struct map *map)
{
	for_each_row(row, snapshot_table(snapshot, "addresses")) {
		void **slot = map_slot(map, strf("%s %s", cell(row, "NETNS"),
						 subnet_of(row)));

		if (!*slot)
			*slot = row_list_add(NULL, row);
	}
}

/* The namespace's address with the longest prefix that covers @address. */
static const struct row *subnet_for(const struct suspect *suspect,
				    const char *address)
{
	static const struct index subnets = { .build = index_subnets };
	const struct row_list *found = NULL;

	for (int bits = address_parse(address).size * 8; !found && bits > 0; bits--)
		found = look_up(suspect, &subnets, "%s %s", suspect->netns,
				prefix_of(address, bits));
	return first_row(found);
}

static const struct row *find_dst_subnet(const struct suspect *suspect)
{
	return station_of(suspect, subnet_for(suspect, cell(suspect->flow, "DST")));
}

/* Scans come from the Internet; a client that is meant to connect is close by. */
static const char *fact_from_nearby(const struct suspect *suspect)
{
	const char *ranges = "10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 100.64.0.0/10 fc00::/7";
	const char *src = cell(suspect->flow, "SRC"), *range;

	if (starts_with(src, "127.") || streq(src, "::1"))
		return "-";
	while ((range = next_word(&ranges)))
		if (prefix_covers(range, src))
			return "yes";
	return yes_if(address_owner(suspect, src) || subnet_for(suspect, src));
}

static const char *fact_to_itself(const struct suspect *suspect)
{
	const char *src = cell(suspect->flow, "SRC");

	return yes_if(is_unicast(src) && cell_is(suspect->flow, "DST", src));
}

/* Whether the namespace has just one way in or out, and so is hardly a router. */
static const char *fact_one_link(const struct suspect *suspect)
{
	for_each_in_list(item, look_up(suspect, &devices, "%s", suspect->netns))
		if (item->row != related_row(suspect, "dev") &&
		    !cell_is(item->row, "KIND", "loopback") &&
		    !cell_is(item->row, "STATE", "down"))
			return "-";
	return yes_if(related_row(suspect, "dev"));
}

static const char *fact_dev_has_ipv4(const struct suspect *suspect)
{
	if (!snapshot_has(suspect->evidence->snapshot, "addresses"))
		return "-";
	for_each_in_list(item, addresses_of(suspect, related_row(suspect, "dev")))
		if (!strchr(cell(item->row, "ADDR"), ':'))
			return "yes";
	return "no";
}

/* A link-local address that failed stops nothing that has a global one. */
static const struct row *find_duplicate(const struct suspect *suspect)
{
	for_each_in_list(item, look_up(suspect, &by_state, "%s dadfailed global",
				       suspect->netns))
		if (cell_is(item->row, "IFINDEX", cell(suspect->row, "IFINDEX")))
			return station_of(suspect, item->row);
	return NULL;
}

static const struct row *find_duplicate_holder(const struct suspect *suspect)
{
	return rival_of_own(suspect, cell(find_duplicate(suspect), "ADDR"));
}

/* A device that is down, although it has an address and so is meant to be used. */
static const struct row *find_idle_address(const struct suspect *suspect)
{
	for_each_in_list(item, look_up(suspect, &by_state, "%s valid global",
				       suspect->netns)) {
		const struct row *link = link_at(suspect, cell(item->row, "IFINDEX"));

		if (cell_is(link, "STATE", "down") && !cell_is(link, "KIND", "dummy"))
			return station_of(suspect, item->row);
	}
	return NULL;
}

/* A device that has configured itself from router advertisements. */
static const struct row *find_advertised(const struct suspect *suspect)
{
	for (int old = 0; old < 2; old++) {
		for_each_in_list(item, look_up(suspect, &by_state, "%s %s global",
					       suspect->netns,
					       old ? "deprecated" : "valid"))
			if (cell_is(item->row, "ORIGIN", "dynamic") &&
			    strchr(cell(item->row, "ADDR"), ':'))
				return link_at(suspect, cell(item->row, "IFINDEX"));
	}
	return NULL;
}

static const struct fact facts[] = {
	{ "from_nearby", fact_from_nearby },
	{ "to_itself", fact_to_itself },
	{ "one_link", fact_one_link },
	{ "dev_has_ipv4", fact_dev_has_ipv4 },
	{}
};

static const struct relation relations[] = {
	{ "own_src", .columns = STATION_COLUMNS, .find = find_own_src },
	{ "own_dst", .columns = STATION_COLUMNS, .find = find_own_dst },
	{ "far_src", .columns = STATION_COLUMNS, .find = find_far_src },
	{ "far_dst", .columns = STATION_COLUMNS, .find = find_far_dst },
	{ "rival_src", .columns = STATION_COLUMNS, .find = find_rival_src },
	{ "rival_dst", .columns = STATION_COLUMNS, .find = find_rival_dst },
	{ "dst_subnet", .columns = STATION_COLUMNS, .find = find_dst_subnet },
	{ "top_sender", .columns = STATION_COLUMNS, .find = find_top_sender },
	{ "duplicate", .columns = STATION_COLUMNS, .find = find_duplicate },
	{ "duplicate_holder", .columns = STATION_COLUMNS,
	  .find = find_duplicate_holder },
	{ "idle_address", .columns = STATION_COLUMNS, .find = find_idle_address },
	{ "advertised", "links", .find = find_advertised },
	{}
};

const struct topic addresses_topic = { facts, relations };
