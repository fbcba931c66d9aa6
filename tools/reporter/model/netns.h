/* SPDX-License-Identifier: GPL-2.0 */
/* Naming the network namespaces of a snapshot. */
#ifndef MODEL_NETNS_H
#define MODEL_NETNS_H

#include "model/snapshot.h"

/* The row of "namespaces" for a live inode, or NULL. */
const struct row *netns_find(const struct snapshot *snapshot,
			     const char *inode);
/* The host's own row, or NULL. */
const struct row *netns_of_host(const struct snapshot *snapshot);
/* The inode of the live namespace at the other end of a row of "interfaces", or "-". */
const char *peer_netns(const struct snapshot *snapshot, const struct row *interface);
/* Whether the namespace was left unread, as one of many with nothing to show. */
bool netns_was_skipped(const struct snapshot *snapshot, const char *inode);
/* For people: the name of its pod, or else that row's NAME, or else the inode. */
const char *netns_name(const struct snapshot *snapshot, const char *inode);

/*
 * The same for a row of one of the module's tables. The kernel reuses inodes,
 * so a row that outlived its namespace gives NULL, and unless it was a known
 * pod's, the bare number.
 */
const struct row *row_netns(const struct snapshot *snapshot,
			    const struct row *row);
const char *row_netns_name(const struct snapshot *snapshot,
			   const struct row *row);
/* For programs, which were promised NAME. They get the pod beside it. */
const char *row_netns_label(const struct snapshot *snapshot,
			    const struct row *row);

#endif
