// SPDX-License-Identifier: GPL-2.0
/*
 * TCP connections that keep retransmitting. Their segments may be lost where
 * the module cannot see, and their sender is not healthy all the same. The same
 * search finds the sockets of the connections that the module has sampled.
 *
 * sock_diag could tell too, but asking it loads modules, and nearly every host
 * has had a timeout since boot. /proc/net/tcp has all that is needed.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "host/sockets.h"

/* Three timeouts in a row take 1.4 s or more, which ordinary loss does not. */
#define MIN_RETRIES	3
#define PROBE_TIMER	4	/* for a zero window, or a send that failed here */
/* The kernel walks the whole host's connections to list one namespace's. */
#define MAX_NAMESPACES	256
#define MAX_SOCKETS	100000	/* in one namespace */
#define MAX_STALLED	1000	/* the same */

struct search {
	struct visit *visit;
	struct map listeners;	/* by port */
	const struct row_list *found;
	unsigned int connections, nr_found;
};

/* The fields of a line that say which socket it is. The addresses are in hex. */
struct socket_line {
	char address[33], peer[33];
	unsigned int port, peer_port, state;
	uint64_t inode;
};

/* The kernel prints each 32 bits of an address as a number of the host's. */
static void set_address(struct row *row, const char *column, const char *hex)
{
	char text[INET6_ADDRSTRLEN];
	struct in6_addr address = {};
	uint32_t *word = address.s6_addr32;
	bool v6 = sscanf(hex, "%8x%8x%8x%8x", word, word + 1, word + 2, word + 3) == 4;

	if (v6 && IN6_IS_ADDR_V4MAPPED(&address)) {
		word += 3;
		v6 = false;
	}
	row_set_raw(row, column,
		    inet_ntop(v6 ? AF_INET6 : AF_INET, word, text, sizeof(text)));
}

static struct row *add_socket(struct search *search, const char *table,
			      const struct socket_line *socket)
{
	struct row *row = visit_add(search->visit, table);

	row_set(row, "L4PROTO", "tcp");
	set_address(row, "SRC", socket->address);
	row_set_u64(row, "SPORT", socket->port);
	row_set_u64(row, "INODE", socket->inode);
	if (socket->state == TCP_LISTEN)
		return row;
	set_address(row, "DST", socket->peer);
	row_set_u64(row, "DPORT", socket->peer_port);
	return row;
}

/* Ports are enough to pass over nearly all, before any address is converted. */
static bool was_sampled(const struct search *search, const struct socket_line *socket)
{
	const struct visit *visit = search->visit;
	char key[64];

	if (socket->state == TCP_LISTEN) {
		snprintf(key, sizeof(key), "%s %u", visit->netns, socket->port);
		return snapshot_find(visit->snapshot, "tcp_flows", "NETNS SPORT", key);
	}
	snprintf(key, sizeof(key), "%s %u %u", visit->netns, socket->port, socket->peer_port);
	return socket->inode &&
	       snapshot_find(visit->snapshot, "tcp_flows", "NETNS SPORT DPORT", key);
}

static void take_line(struct search *search, const char *line)
{
	unsigned int unacked, timer, retries, probes;
	struct socket_line socket;
	struct row *row;

	if (sscanf(line, "%*s %32[0-9A-F]:%x %32[0-9A-F]:%x %x %x:%*x %x:%*x %x %*u %u %" SCNu64,
		   socket.address, &socket.port, socket.peer, &socket.peer_port, &socket.state,
		   &unacked, &timer, &retries, &probes, &socket.inode) != 10)
		return;
	if (was_sampled(search, &socket))
		add_socket(search, "tcp_sockets", &socket);
	if (socket.state == TCP_LISTEN)
		*map_slot(&search->listeners, strf("%u", socket.port)) = search;
	if (socket.state != TCP_ESTABLISHED && socket.state != TCP_SYN_SENT &&
	    socket.state != TCP_CLOSE_WAIT)
		return;
	search->connections++;
	retries = MAX(retries, timer == PROBE_TIMER ? probes : 0);
	if (retries < MIN_RETRIES || search->nr_found++ >= MAX_STALLED)
		return;
	row = add_socket(search, "stalled", &socket);
	row_set(row, "STATE", socket.state == TCP_SYN_SENT ? "connecting" : "connected");
	row_set_u64(row, "RETRIES", retries);
	row_set_u64(row, "UNACKED", unacked);
	search->found = row_list_add(search->found, row);
}

static void search_file(struct search *search, const char *path)
{
	FILE *file = fopen(path, "re");
	char line[256];

	if (!file) {
		visit_failed(search->visit, path, errno == ENOENT ? 0 : errno);
		return;
	}
	while (fgets(line, sizeof(line), file))
		take_line(search, line);
	visit_failed(search->visit, path, ferror(file) ? errno : 0);
	fclose(file);
}

static void search_namespace(struct visit *visit, bool v4, bool v6)
{
	struct search search = { visit };

	if (v4)
		search_file(&search, "/proc/net/tcp");
	if (v6)
		search_file(&search, "/proc/net/tcp6");
	for_each_in_list(item, search.found) {
		struct row *row = (struct row *)item->row;

		row_set(row, "OPENED", map_get(&search.listeners, cell(row, "SPORT")) ?
			"there" : "here");
		row_set_u64(row, "CONNECTIONS", search.connections);
	}
	map_free(&search.listeners);
}

/* The number after @label in a file such as sockstat, or 0. */
static uint64_t number_after(const char *text, const char *label)
{
	const char *at = strstr(text, label);

	return at ? strtoull(at + strlen(label), NULL, 10) : 0;
}

/* Without a timeout nothing has stalled, and all that is missed is a process's name. */
static void give_up(struct visit *visit, const char *reason)
{
	struct row *row;

	if (!(visit->needs & NEED_STALLED))
		return;
	row = visit_add(visit, "unread");
	row_set_raw(row, "WHAT", "the state of TCP connections");
	row_set_raw(row, "ERROR", reason);
}

static void search_if_small(struct visit *visit)
{
	struct snapshot *snapshot = visit->snapshot;
	uint64_t searched = snapshot_u64(snapshot, "host", "tcp_searches");
	const char *sockstat = visit_read(visit, "sockstat");
	uint64_t v4 = number_after(sockstat, "TCP: inuse ");
	uint64_t v6 = number_after(visit_read(visit, "sockstat6"), "TCP6: inuse ");

	if (!v4 && !v6)
		return;
	if (searched >= MAX_NAMESPACES)
		return give_up(visit, strf("only %d are searched", MAX_NAMESPACES));
	if (v4 + v6 + number_after(sockstat, " tw ") > MAX_SOCKETS)
		return give_up(visit, strf("there are over %d", MAX_SOCKETS));
	snapshot_set(snapshot, "host", "tcp_searches", strf("%" PRIu64, searched + 1));
	search_namespace(visit, v4, v6);
}

void gather_stalled(struct visit *visit)
{
	if (visit->needs & NEED_STALLED ||
	    snapshot_find(visit->snapshot, "tcp_flows", "NETNS", visit->netns))
		search_if_small(visit);
}

void gather_stalled_owners(struct visit *visit)
{
	find_owners(visit, snapshot_table(visit->snapshot, "stalled"));
	find_owners(visit, snapshot_table(visit->snapshot, "tcp_sockets"));
}
