// SPDX-License-Identifier: GPL-2.0
/* A suspect's device, the bridge or bond above it, and its veth peer. */
#include "model/netns.h"
#include "why/topic.h"

static const struct index links = { "links", "NETNS IFINDEX" };
static const struct index pairs = { "links", "KIND IFINDEX LINK" };
static const struct index device_drops = { "drops", "NETNS IFINDEX" };

const struct row *link_in(const struct suspect *suspect, const char *netns,
			  const char *ifindex)
{
	return first_row(look_up(suspect, &links, "%s %s", netns, ifindex));
}

const struct row *link_at(const struct suspect *suspect, const char *ifindex)
{
	return link_in(suspect, suspect->netns, ifindex);
}

static const struct row *find_dev(const struct suspect *suspect)
{
	return link_at(suspect, cell(suspect->row, "IFINDEX"));
}

static const struct row *find_master(const struct suspect *suspect)
{
	return link_at(suspect, cell(find_dev(suspect), "MASTER"));
}

/*
 * An older file has the peer's ifindex but not its namespace. There the peer is
 * known only if just one veth on the host has the same two numbers, reversed.
 */
const struct row *veth_peer(const struct suspect *suspect, const struct row *dev)
{
	const struct row *peer = NULL;

	if (!cell_is(dev, "KIND", "veth"))
		return NULL;
	if (is_known(cell(dev, "LINK_NETNS")))
		return link_in(suspect, cell(dev, "LINK_NETNS"), cell(dev, "LINK"));
	for_each_in_list(item, look_up(suspect, &pairs, "veth %s %s",
				       cell(dev, "LINK"), cell(dev, "IFINDEX"))) {
		if (item->row == dev)
			continue;
		if (peer)
			return NULL;
		peer = item->row;
	}
	return peer;
}

static const struct row *find_peer(const struct suspect *suspect)
{
	return veth_peer(suspect, find_dev(suspect));
}

static const char *fact_peer_netns(const struct suspect *suspect)
{
	return netns_name(suspect->evidence->snapshot,
			  cell(find_peer(suspect), "NETNS"));
}

static const char *fact_seen_on_dev(const struct suspect *suspect)
{
	return sum_cell(suspect, "drops",
			look_up(suspect, &device_drops, "%s %s", suspect->netns,
				cell(suspect->row, "IFINDEX")), "COUNT");
}

static const struct fact facts[] = {
	{ "peer_netns", fact_peer_netns },
	{ "seen_on_dev", fact_seen_on_dev },
	{}
};

static const struct relation relations[] = {
	{ "dev", "links", .find = find_dev },
	{ "master", "links", .find = find_master },
	{ "peer", "links", .find = find_peer },
	{}
};

const struct topic devices_topic = { facts, relations };
