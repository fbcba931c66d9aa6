/* SPDX-License-Identifier: GPL-2.0 */
/* Naming the network namespaces of a snapshot. */
#ifndef MODEL_NETNS_H
#define MODEL_NETNS_H

#include "model/snapshot.h"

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
