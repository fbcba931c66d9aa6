// SPDX-License-Identifier: GPL-2.0
#include "match.h"
#include "model/counters.h"

/*
 * A file without "counter_names" comes from the first release, which looked for
 * exactly these. The list describes those files, so it must never change.
 */
static const char *const first_release[] = {
	"*Drop*|*Err*|*Fail*|*Discards|*NoRoutes|*NoPorts|*Overflow*|*Prune*",
	"Xfrm*|*ReasmTimeout|*Truncated*|*Unknown*|*TooBig*|*TimeExcd*|*MD5*",
	"*PAWS*|*Filter|*MemoryPressures|*AbortOn*|*SyncookiesSent",
	"*OutRequests|*InReceives|TcpPassiveOpens|TcpActiveOpens|TcpInSegs",
	"TcpOutSegs|TcpRetransSegs|TcpExtTCPTimeouts",
	"conntrack_drop|conntrack_early_drop|conntrack_insert_failed",
	"conntrack_invalid|softnet_*|arp_table_fulls|ndisc_table_fulls",
	"?x_packets|?x_dropped|?x_errors|?x_*_errors|rx_nohandler|collisions",
	"carrier_down_count|xdp_drops",
};

bool counter_was_sought(const struct snapshot *snapshot, const char *name)
{
	if (snapshot_has(snapshot, "counter_names"))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(first_release); i++)
		if (matches(first_release[i], name))
			return true;
	return false;
}

static bool has_counter_like(const struct snapshot *snapshot, const char *prefix)
{
	for_each_row(row, snapshot_table(snapshot, "counters"))
		if (starts_with(cell(row, "KEY"), prefix))
			return true;
	return false;
}

static bool was_offered(const struct snapshot *snapshot, const char *name)
{
	if (snapshot_has(snapshot, "counter_names"))
		return snapshot_find(snapshot, "counter_names", "KEY", name);
	/*
	 * A kernel may be built without the files that hold these two families,
	 * and the first release did not record that. Only a count proves them.
	 */
	if (starts_with(name, "conntrack_"))
		return counter_was_sought(snapshot, name) &&
		       has_counter_like(snapshot, "conntrack_");
	if (starts_with(name, "Xfrm"))
		return has_counter_like(snapshot, "Xfrm");
	return counter_was_sought(snapshot, name);
}

static bool reading_failed(const struct snapshot *snapshot, const char *netns,
			   const char *name)
{
	const char *what = UNREAD_NAMESPACE_COUNTERS;

	if (!snapshot_find(snapshot, "unread", "NETNS", netns))
		return false;
	if (streq(name, "xdp_drops"))
		what = "driver*statistics";
	for_each_row(row, snapshot_table(snapshot, "unread"))
		if (cell_is(row, "NETNS", netns) && matches(what, cell(row, "WHAT")))
			return true;
	return false;
}

static const struct row *find_counter(const struct snapshot *snapshot,
				      const char *netns, const char *ifindex,
				      const char *name)
{
	return snapshot_find(snapshot, "counters", "NETNS IFINDEX KEY",
			     strf("%s %s %s", netns, ifindex, name));
}

const char *counter_value(const struct snapshot *snapshot, const char *netns,
			  const char *ifindex, const char *name)
{
	const struct row *row = find_counter(snapshot, netns, ifindex, name) ?:
				find_counter(snapshot, netns, "-", name) ?:
				find_counter(snapshot, "-", "-", name);

	if (row)
		return cell(row, "VALUE");
	/* A namespace whose devices could be listed has at least its loopback. */
	if (!snapshot_find(snapshot, "links", "NETNS", netns) ||
	    !was_offered(snapshot, name) ||
	    reading_failed(snapshot, netns, name) ||
	    reading_failed(snapshot, "-", name))
		return "-";
	return "0";
}
