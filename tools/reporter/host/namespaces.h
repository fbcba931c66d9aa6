/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the live network namespaces. */
#ifndef HOST_NAMESPACES_H
#define HOST_NAMESPACES_H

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

#endif
