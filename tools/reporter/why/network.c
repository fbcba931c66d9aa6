// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "match.h"
#include "why/network.h"
#include "why/topic.h"

/* Some networks give every pod the same address. Only so many are compared. */
#define MAX_OWNERS	64

static const struct index links = { "links", "NETNS" };
static const struct index owners = { "addresses", "ADDR" };
static const struct index local_addresses = { "addresses", "NETNS ADDR" };
static const struct index routes = { "routes", "NETNS ADDR" };

/*
 * Namespaces that veth pairs join. A group is open if one of them has a NIC, a
 * tunnel or a veth whose peer is unknown, which may lead to any other open one.
 */
struct group {
	bool open;
};

static bool leads_out(const struct row *link)
{
	return !cell_is(link, "STATE", "down") &&
	       !matches("loopback|bridge|dummy|vrf|ifb|vlan", cell(link, "KIND"));
}

static const void **group_slot(const struct suspect *suspect, const char *netns)
{
	return remembered(suspect, "group %s", netns);
}

/* Adds the neighbours of @netns to @group, and a device of each to @todo. */
static void add_neighbours(const struct suspect *suspect, const char *netns,
			   struct group *group, const struct row_list **todo)
{
	const struct row_list *all = look_up(suspect, &links, "%s", netns);

	group->open |= !all;
	for_each_in_list(item, all) {
		const struct row *peer = veth_peer(suspect, item->row);

		group->open |= !peer && leads_out(item->row);
		if (!peer || *group_slot(suspect, cell(peer, "NETNS")))
			continue;
		*group_slot(suspect, cell(peer, "NETNS")) = group;
		*todo = row_list_add(*todo, peer);
	}
}

static const struct group *group_of(const struct suspect *suspect, const char *netns)
{
	const void **slot = group_slot(suspect, netns);
	const struct row_list *todo = NULL;
	struct group *group;

	if (*slot)
		return *slot;
	group = arena_alloc(&scratch, sizeof(*group));
	*slot = group;
	add_neighbours(suspect, netns, group, &todo);
	while (todo) {
		netns = cell(todo->row, "NETNS");
		todo = todo->next;
		add_neighbours(suspect, netns, group, &todo);
	}
	return group;
}

bool may_reach(const struct suspect *suspect, const char *netns)
{
	const struct group *here = group_of(suspect, suspect->netns);
	const struct group *there = group_of(suspect, netns);

	return here == there || (here->open && there->open) ||
	       !is_known(suspect->netns);
}

static const struct row *search_sole_link(const struct row_list *list)
{
	const struct row *found = NULL;

	for_each_in_list(item, list) {
		if (!leads_out(item->row))
			continue;
		if (found)
			return NULL;
		found = item->row;
	}
	return found;
}

const struct row *sole_link(const struct suspect *suspect, const char *netns)
{
	const void **slot = remembered(suspect, "sole link %s", netns);

	if (!*slot)
		*slot = row_list_add(NULL,
				     search_sole_link(look_up(suspect, &links, "%s", netns)));
	return first_row(*slot);
}

/* How surely a namespace is the one that an address leads to. */
enum closeness { UNRELATED, REACHABLE, WIRED, ADJACENT, ON_ROUTE, CAME_FROM };

static bool is_or_is_below(const struct row *link, const char *ifindex)
{
	return is_known(ifindex) &&
	       (cell_is(link, "IFINDEX", ifindex) || cell_is(link, "MASTER", ifindex));
}

/* @owner is a row of "addresses"; @in and @out are devices of the suspect's. */
static enum closeness closeness_of(const struct suspect *suspect,
				   const struct row *owner, const char *in,
				   const char *out)
{
	const char *netns = cell(owner, "NETNS");
	const struct row *near;

	if (!may_reach(suspect, netns))
		return UNRELATED;
	if (group_of(suspect, netns) != group_of(suspect, suspect->netns))
		return REACHABLE;
	near = veth_peer(suspect, link_in(suspect, netns, cell(owner, "IFINDEX")));
	if (!cell_is(near, "NETNS", suspect->netns))
		return WIRED;
	if (is_or_is_below(near, in))
		return CAME_FROM;
	return is_or_is_below(near, out) ? ON_ROUTE : ADJACENT;
}

/* The namespace at the other end of the veth @in, if it has the address. */
static const char *sender_behind(const struct suspect *suspect, const char *address,
				 const char *in)
{
	const char *netns = cell(veth_peer(suspect, link_at(suspect, in)), "NETNS");

	return look_up(suspect, &local_addresses, "%s %s", netns, address) ? netns : "-";
}

/* Returns "-" if there is none, or if two are equally close. */
static const char *closest_owner(const struct suspect *suspect,
				 const char *address, const char *in)
{
	const char *out = cell(first_row(look_up(suspect, &routes, "%s %s",
						 suspect->netns, address)), "OIF");
	enum closeness best = UNRELATED, closeness;
	unsigned int left = MAX_OWNERS;
	const char *found = "-";

	for_each_in_list(item, look_up(suspect, &owners, "%s", address)) {
		if (!left--)
			return sender_behind(suspect, address, in);
		closeness = closeness_of(suspect, item->row, in, out);
		if (closeness > best)
			found = cell(item->row, "NETNS");
		else if (closeness == best && !cell_is(item->row, "NETNS", found))
			found = "-";
		best = MAX(best, closeness);
	}
	return found;
}

const char *address_owner(const struct suspect *suspect, const char *address)
{
	const char *in = "-";
	const void **owner;

	if (matches("127.*|::1", address) ||
	    look_up(suspect, &local_addresses, "%s %s", suspect->netns, address))
		return is_known(suspect->netns) ? suspect->netns : NULL;
	if (!is_known(address) || !look_up(suspect, &owners, "%s", address))
		return NULL;
	if (cell_is(suspect->flow, "SRC", address))
		in = cell(suspect->row, "IFINDEX");
	owner = remembered(suspect, "owner %s %s %s", suspect->netns, in, address);
	if (!*owner)
		*owner = closest_owner(suspect, address, in);
	return is_known(*owner) ? *owner : NULL;
}

/* A namespace that is no pod's, and that has the address too, may be nearer. */
static const char *unless_outbid(const struct suspect *suspect, const char *pod, const char *end)
{
	const char *owner = is_known(pod) ? address_owner(suspect, cell(suspect->flow, end)) : NULL;

	return !owner || is_known(netns_pod(suspect->evidence->snapshot, owner)) ? pod : "-";
}

struct parties suspect_parties(const struct suspect *suspect)
{
	struct parties parties = parties_of(suspect->evidence->snapshot, suspect->flow);

	parties.src = unless_outbid(suspect, parties.src, "SRC");
	parties.dst = unless_outbid(suspect, parties.dst, "DST");
	return parties;
}
