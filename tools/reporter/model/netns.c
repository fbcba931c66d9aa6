// SPDX-License-Identifier: GPL-2.0
#include "model/netns.h"
#include "model/pods.h"

const struct row *netns_find(const struct snapshot *snapshot, const char *inode)
{
	return snapshot_find(snapshot, "namespaces", "NETNS", inode);
}

const struct row *netns_of_host(const struct snapshot *snapshot)
{
	return snapshot_find(snapshot, "namespaces", "KIND", "host") ?:
	       snapshot_find(snapshot, "namespaces", "PID", "1");
}

const char *peer_netns(const struct snapshot *snapshot, const struct row *interface)
{
	const struct row *peer = snapshot_find(snapshot, "interfaces", "DEVID",
					       cell(interface, "PEER_ID"));

	return is_known(cell(peer, "GONE")) ? "-" : cell(peer, "NETNS");
}

bool netns_was_skipped(const struct snapshot *snapshot, const char *inode)
{
	return cell_is(netns_find(snapshot, inode), "READ", "no");
}

const char *netns_name(const struct snapshot *snapshot, const char *inode)
{
	const struct row *netns = netns_find(snapshot, inode);
	const char *pod = netns_pod(snapshot, inode);

	if (is_known(pod))
		return pod;
	return netns ? cell(netns, "NAME") : inode;
}

const struct row *row_netns(const struct snapshot *snapshot,
			    const struct row *row)
{
	if (cell_is(row, "GONE", "netns"))
		return NULL;
	return netns_find(snapshot, cell(row, "NETNS"));
}

const char *row_netns_name(const struct snapshot *snapshot,
			   const struct row *row)
{
	const char *pod = row_pod(snapshot, row);

	return is_known(pod) ? pod : row_netns_label(snapshot, row);
}

const char *row_netns_label(const struct snapshot *snapshot,
			    const struct row *row)
{
	const struct row *netns = row_netns(snapshot, row);

	return netns ? cell(netns, "NAME") : cell(row, "NETNS");
}
