/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the live network namespaces. */
#ifndef HOST_NAMESPACES_H
#define HOST_NAMESPACES_H

#include "model/snapshot.h"

#define CONTAINER_ID_DIGITS	64
#define SHORT_ID_DIGITS		12

/*
 * Adds the table "namespaces", with a row for each live namespace:
 *   NETNS	its inode
 *   KIND	netns (named by ip netns), host, container, process, or mount
 *		(bound somewhere, with no process)
 *   PID	its first process, or "-"
 *   PATH	what to open for setns(), once text_unescape() has undone it
 *   READ	"no" if the survey found no call to gather its evidence
 *   NAME	"blue", "host", "docker:0123456789ab", "nginx[812]"
 */
void netns_discover(struct snapshot *snapshot);

/* Opens a row of "namespaces"; -1 and errno, ENOENT if it has gone. */
int netns_open(const struct row *netns);

/* What goes before the path of one of the node's files: "", unless we are in a container. */
const char *node_root(void);
/* The short form of the container's id in a cgroup's path or a file's name, or NULL. */
const char *container_id_in(const char *text);

#endif
