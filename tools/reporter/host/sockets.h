/* SPDX-License-Identifier: GPL-2.0 */
/* What the readers of sockets share. A @message is an answer of inet_diag's. */
#ifndef HOST_SOCKETS_H
#define HOST_SOCKETS_H

#include "host/netlink.h"
#include "host/visit.h"

#define ALL_STATES	(~0U)

/* Lists the namespace's IPv4 and IPv6 sockets. @take adds rows to @table. */
void ask_inet_sockets(struct visit *visit, int protocol, unsigned int states,
		      struct table *table, void (*take)(struct span message, void *context),
		      void *context);
/* Adds the raw sockets that have dropped something to "sockets". */
void gather_raw_sockets(struct visit *visit);
/* The socket's array of SK_MEMINFO_ values. */
struct span socket_memory(struct span message);
/* Sets INODE, CGROUP, and the addresses and ports of both ends. */
void set_socket_identity(struct row *socket, struct span message);

/* Of owners.c: by each row's INODE, sets PID, COMM, TASK, FILES and MAX_FILES. */
void find_owners(struct visit *visit, const struct table *sockets);

#endif
