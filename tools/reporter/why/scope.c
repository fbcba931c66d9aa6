// SPDX-License-Identifier: GPL-2.0
#include "match.h"
#include "model/filter.h"
#include "model/netns.h"
#include "why/network.h"
#include "why/scope.h"
#include "why/topic.h"

static const struct index addresses = { "addresses", "NETNS ADDR" };
static const struct index all_addresses = { "addresses", "NETNS" };
static const struct index links_by_name = { "links", "DEV KIND" };

static const struct filter *filter_of(const struct suspect *suspect)
{
	return &suspect->evidence->snapshot->filter;
}

/*
 * Whether @link is an end of the veth pair that --dev names. The host's own end
 * does not count: its address is the gateway of every other pod too.
 */
static bool is_pod_end(const struct suspect *suspect, const struct row *link)
{
	const struct row *netns = netns_find(suspect->evidence->snapshot,
					     cell(link, "NETNS"));

	return cell_is(link, "KIND", "veth") && !cell_is(netns, "PID", "1") &&
	       (filter_matches_place(filter_of(suspect), link) ||
		filter_matches_place(filter_of(suspect), veth_peer(suspect, link)));
}

static bool is_victims_address(const struct suspect *suspect, const char *address)
{
	const char *owner = address_owner(suspect, address);
	const struct filter *filter = filter_of(suspect);
	const struct row_list *found;

	if (!owner)
		return false;
	if (!filter->dev)
		return streq(owner, filter->netns);
	found = look_up(suspect, &addresses, "%s %s", owner, address);
	return found && !found->next &&
	       is_pod_end(suspect, link_in(suspect, owner, cell(found->row, "IFINDEX")));
}

static bool is_victims_flow(const struct suspect *suspect)
{
	static const char *const ends[] = {
		"flow.SRC", "flow.DST", "detail.ORIG_SRC", "detail.ORIG_DST",
		"detail.NAT_SRC", "detail.NAT_DST", "conn.ORIG_SRC", "conn.NAT_DST",
	};

	for (size_t i = 0; suspect->flow && i < ARRAY_SIZE(ends); i++)
		if (is_victims_address(suspect, fact(suspect, ends[i])))
			return true;
	return false;
}

/* All that a pod loses has to do with its only veth, unless it is on loopback. */
static bool is_in_victims_pod(const struct suspect *suspect)
{
	return filter_of(suspect)->dev && !cell_is(suspect->row, "IFINDEX", "1") &&
	       is_pod_end(suspect, sole_link(suspect, suspect->netns));
}

/* The drop was at the far end of the only link that the victim has. */
static bool is_at_victims_link(const struct suspect *suspect)
{
	const struct filter *filter = filter_of(suspect);
	const struct row *peer = related_row(suspect, "peer");

	return peer && filter_matches_place(filter, peer) &&
	       (filter->dev || peer == sole_link(suspect, filter->netns));
}

/* A drop row has one device, but its packets may have used two. */
static bool passes_victims_device(const struct suspect *suspect)
{
	static const char *const ways[] = { "detail.IIF", "detail.OIF", "to.OIF" };
	const struct filter *filter = filter_of(suspect);

	for (size_t i = 0; filter->dev && i < ARRAY_SIZE(ways); i++)
		if (filter_matches_place(filter, link_at(suspect, fact(suspect, ways[i]))))
			return true;
	return false;
}

/* A socket on the wildcard address has every address of its namespace. */
static bool listens_for(const struct suspect *suspect, const struct traffic *traffic)
{
	if (!matches("0.0.0.0|::", cell(suspect->row, "ADDR")) ||
	    !traffic_has_port(traffic, suspect->row))
		return false;
	for_each_in_list(item, look_up(suspect, &all_addresses, "%s", suspect->netns))
		if (traffic_has_address(traffic, item->row))
			return true;
	return false;
}

/* A packet forgets its NAT when it leaves a namespace, but conntrack there does not. */
static bool was_translated_from(const struct suspect *suspect, const struct traffic *traffic)
{
	const struct row *conn = suspect->flow ? related_row(suspect, "conn") : NULL;
	const struct row *before;

	if (!conn)
		return false;
	/* The table's name gives the columns their types. */
	before = table_add_copy(table_new(&scratch, "flow_details",
					  "ORIG_SRC ORIG_SPORT ORIG_DST ORIG_DPORT"), conn);
	return traffic_has_address(traffic, before) && traffic_has_port(traffic, before);
}

static bool is_chosen_traffic(const struct suspect *suspect)
{
	const struct filter *filter = filter_of(suspect);

	return !filter_has_traffic(filter) ||
	       filter_matches_traffic(filter, suspect->evidence->snapshot,
				      suspect->flow ?: suspect->row) ||
	       listens_for(suspect, &filter->traffic) ||
	       was_translated_from(suspect, &filter->traffic);
}

/* This holds for a pod that has gone too, whose devices and addresses cannot be seen. */
static bool involves_victims_pod(const struct suspect *suspect)
{
	const struct filter *filter = filter_of(suspect);
	struct parties parties;

	if (!filter->pod || filter->dev)
		return false;
	parties = suspect_parties(suspect);
	return streq(parties.src, filter->pod) || streq(parties.dst, filter->pod) ||
	       streq(row_peer_pod(filter->snapshot, suspect->row), filter->pod);
}

/* An address that is the victim's now may have been another pod's at the time. */
static bool is_victims_traffic(const struct suspect *suspect)
{
	const struct filter *filter = filter_of(suspect);
	uint64_t now = snapshot_u64(filter->snapshot, "host", "realtime_ns");
	const struct row *pod = snapshot_find(filter->snapshot, "pods", "NETNS",
					      filter->netns ?: "");
	uint64_t since = cell_u64(pod, "FROM_NS");

	if (pod && since <= now &&
	    cell_u64(suspect->flow, "AGE_MS") > (now - since) / NS_PER_MS + POD_SLACK_MS)
		return false;
	return is_victims_flow(suspect);
}

bool is_in_scope(const struct suspect *suspect)
{
	const struct filter *filter = filter_of(suspect);

	if (!is_chosen_traffic(suspect))
		return false;
	return filter_matches_place(filter, suspect->row) ||
	       is_in_victims_pod(suspect) || is_at_victims_link(suspect) ||
	       passes_victims_device(suspect) || is_victims_traffic(suspect) ||
	       involves_victims_pod(suspect);
}

bool scope_has_addresses(const struct evidence *evidence)
{
	const struct filter *filter = &evidence->snapshot->filter;

	if (!filter->dev)
		return filter->netns;
	return look_up(&(struct suspect){ evidence }, &links_by_name, "%s veth",
		       filter->dev);
}

bool may_be_in_scope(const struct suspect *suspect)
{
	const struct filter *filter = filter_of(suspect);
	const char *proto = cell(suspect->row, "PROTO");

	if (suspect_is(suspect, "drops") && is_known(proto) &&
	    !has_word("ipv4 ipv6 arp", proto))
		return false;
	if (suspect_is(suspect, "sockets") && !traffic_has_port(&filter->traffic, suspect->row))
		return false;
	if (filter_matches_place(filter, suspect->row) ||
	    !is_known(cell(suspect->row, "NETNS")))
		return true;
	/* Elsewhere, only what passes a device can be the victim's. */
	if (!suspect_is_drop(suspect) && !is_known(cell(suspect->row, "DEV")))
		return false;
	return scope_has_addresses(suspect->evidence) &&
	       (!filter->netns || may_reach(suspect, filter->netns));
}
