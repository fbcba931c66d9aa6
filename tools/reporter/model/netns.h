/* SPDX-License-Identifier: GPL-2.0 */
/* Network namespaces: finding the live ones, and naming a snapshot's. */
#ifndef MODEL_NETNS_H
#define MODEL_NETNS_H

#include "model/snapshot.h"

/*
 * Adds the table "namespaces", with a row for each live namespace:
 *   NETNS	its inode
 *   KIND	netns (named by ip netns), host, container, process, or mount
 *		(bound somewhere, with no process)
 *   PID	its first process, or "-"
 *   PATH	what to open for setns(), once text_unescape() has undone it
 *   NAME	"blue", "host", "docker:0123456789ab", "nginx[812]"
 */
void netns_discover(struct snapshot *snapshot);

/* Opens a row of "namespaces"; -1 and errno, ENOENT if it has gone. */
int netns_open(const struct row *netns);

/* The row of "namespaces" for a live inode, or NULL. */
const struct row *netns_find(const struct snapshot *snapshot,
			     const char *inode);
/* That row's NAME, or else the inode. */
const char *netns_name(const struct snapshot *snapshot, const char *inode);

/*
 * The same for a row of one of the module's tables. The kernel reuses inodes,
 * so a row that outlived its namespace gives NULL and the bare number.
 */
const struct row *row_netns(const struct snapshot *snapshot,
			    const struct row *row);
const char *row_netns_name(const struct snapshot *snapshot,
			   const struct row *row);

#endif
