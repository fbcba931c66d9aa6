// SPDX-License-Identifier: GPL-2.0
#include "model/netns.h"

const struct row *netns_find(const struct snapshot *snapshot, const char *inode)
{
	return snapshot_find(snapshot, "namespaces", "NETNS", inode);
}

const char *netns_name(const struct snapshot *snapshot, const char *inode)
{
	const struct row *netns = netns_find(snapshot, inode);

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
	const struct row *netns = row_netns(snapshot, row);

	return netns ? cell(netns, "NAME") : cell(row, "NETNS");
}
