// SPDX-License-Identifier: GPL-2.0
/* What a device is stacked on or paired with, in whichever namespace. */
#include <ctype.h>
#include <stdlib.h>
#include <sys/param.h>

#include "match.h"
#include "why/topics/state.h"

#define MAX_STACK	8

static const struct index by_master = { "links", "NETNS MASTER" };
static const struct index by_link = { "links", "LINK_NETNS LINK" };
static const struct index by_kind = { "links", "NETNS KIND" };
static const struct index twins = { "links", "KIND TAG MAC" };

const struct row *link_beside(const struct suspect *suspect, const struct row *near,
			      const char *ifindex)
{
	return link_in(suspect, cell(near, "NETNS"), ifindex);
}

const struct row *master_of(const struct suspect *suspect, const struct row *link)
{
	return link_beside(suspect, link, cell(link, "MASTER"));
}

const struct row *linked_to(const struct suspect *suspect, const struct row *link)
{
	return veth_peer(suspect, link) ?:
	       link_in(suspect, cell(link, "LINK_NETNS"), cell(link, "LINK"));
}

const struct row *vrf_of(const struct suspect *suspect, const struct row *link)
{
	if (!cell_is(link, "KIND", "vrf"))
		link = master_of(suspect, link);
	return cell_is(link, "KIND", "vrf") ? link : NULL;
}

const struct row_list *devices_of_kind(const struct suspect *suspect, const char *netns,
				       const char *kind)
{
	return look_up(suspect, &by_kind, "%s %s", netns, kind);
}

const struct row_list *members_of(const struct suspect *suspect,
				  const struct row *link)
{
	return look_up(suspect, &by_master, "%s", row_key(link, "NETNS IFINDEX"));
}

const struct row_list *stacked_on(const struct suspect *suspect,
				  const struct row *link)
{
	return look_up(suspect, &by_link, "%s", row_key(link, "NETNS IFINDEX"));
}

uint64_t ipv4_setting(const struct suspect *suspect, const struct row *link,
		      const char *column)
{
	struct suspect there = suspect_in(suspect, link);
	char *name = strf("net.ipv4.conf.all.%s", column);

	for (char *at = name; *at; at++)
		*at = tolower(*at);
	return MAX(cell_u64(link, column), strtoull(fact(&there, name), NULL, 10));
}

static const struct row *below(const struct suspect *suspect,
			       const struct row *link)
{
	return cell_is(link, "KIND", "veth") ? NULL : linked_to(suspect, link);
}

/* The lowest device under the suspect's that is down or has no carrier. */
static const struct row *find_dead_lower(const struct suspect *suspect)
{
	const struct row *link = below(suspect, related_row(suspect, "dev")), *dead = NULL;

	for (int i = 0; link && i < MAX_STACK; i++, link = below(suspect, link))
		if (!cell_is(link, "STATE", "up"))
			dead = link;
	return dead;
}

static const struct row *find_vrf(const struct suspect *suspect)
{
	return vrf_of(suspect, related_row(suspect, "dev"));
}

/* "10 (eth0.10), 20 (eth0.20)" */
static const char *fact_vlan_devices(const struct suspect *suspect)
{
	const struct row *dev = related_row(suspect, "dev");
	const char *list = "-";

	for_each_in_list(item, dev ? stacked_on(suspect, dev) : NULL)
		if (cell_is(item->row, "KIND", "vlan"))
			list = list_add(list, strf("%s (%s)", cell(item->row, "TAG"),
						   cell(item->row, "DEV")));
	return list;
}

static const char *tunnels_of(const struct suspect *suspect, const char *netns)
{
	const char *list = "-";

	for (int geneve = 0; geneve < 2; geneve++) {
		for_each_in_list(item, devices_of_kind(suspect, netns, geneve ? "geneve" : "vxlan"))
			list = list_add(list,
					strf("%s (VNI %s, port %s%s)",
					     cell(item->row, "DEV"), cell(item->row, "TAG"),
					     cell(item->row, "PORT"),
					     cell_is(item->row, "STATE", "down") ?
					     ", down" : ""));
	}
	return list;
}

static const char *fact_tunnels(const struct suspect *suspect)
{
	return tunnels_of(suspect, suspect->netns);
}

static const char *fact_far_tunnels(const struct suspect *suspect)
{
	return tunnels_of(suspect, fact(suspect, "far_src.NETNS"));
}

/* The ports of the standards, Linux's default, and the sender's if it is here. */
static const char *fact_to_tunnel_port(const struct suspect *suspect)
{
	const char *port = cell(suspect->flow, "DPORT");

	for_each_in_list(item, devices_of_kind(suspect, fact(suspect, "far_src.NETNS"), "vxlan"))
		if (cell_is(item->row, "PORT", port))
			return "yes";
	return yes_if(matches("4789|4790|8472|6081", port));
}

/* A VXLAN device elsewhere that has the VNI and the MAC address of one here. */
static const struct row *find_twin(const struct suspect *suspect)
{
	for_each_in_list(ours, devices_of_kind(suspect, suspect->netns, "vxlan"))
		for_each_in_list(item, look_up(suspect, &twins, "%s",
					       row_key(ours->row, "KIND TAG MAC")))
			if (item->row != ours->row && is_known(cell(item->row, "MAC")))
				return item->row;
	return NULL;
}

static const struct fact facts[] = {
	{ "vlan_devices", fact_vlan_devices },
	{ "tunnels", fact_tunnels },
	{ "far_tunnels", fact_far_tunnels },
	{ "to_tunnel_port", fact_to_tunnel_port },
	{}
};

static const struct relation relations[] = {
	{ "twin", "links", .find = find_twin },
	{ "dead_lower", "links", .find = find_dead_lower },
	{ "vrf", "links", .find = find_vrf },
	{}
};

const struct topic stacking_topic = { facts, relations };
