// SPDX-License-Identifier: GPL-2.0
/*
 * Sockets. Only sock_diag tells a buffer's size, and its first use may load a
 * module, so it is asked only after a sign that some socket lost a packet.
 */
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>
#include <linux/inet_diag.h>
#include <linux/packet_diag.h>
#include <linux/sock_diag.h>

#include "host/sockets.h"
#include "model/flows.h"

/* INET_DIAG_CGROUP_ID, which the headers of older distributions lack. */
#define DIAG_CGROUP_ID	21
#define STREAM_STATES	(1 << TCP_ESTABLISHED | 1 << TCP_CLOSE_WAIT | \
			 1 << TCP_FIN_WAIT1 | 1 << TCP_FIN_WAIT2)
/* The least that SO_RCVBUF can give: below it, no buffer is full. */
#define MIN_RCVBUF	2048

struct dump {
	struct visit *visit;
	const char *proto;
	struct map ports;	/* whose connected sockets are listed too */
};

static struct row *add_socket(struct visit *visit, const char *proto,
			      uint64_t cookie, uint64_t inode)
{
	struct row *socket = visit_add(visit, "sockets");

	row_set(socket, "PROTO", proto);
	row_set_u64(socket, "COOKIE", cookie);
	row_set_u64(socket, "INODE", inode);
	return socket;
}

static void set_memory(struct row *socket, struct span memory)
{
	row_set_u64(socket, "DROPS", span_u32(memory, SK_MEMINFO_DROPS));
	row_set_u64(socket, "QUEUED", span_u32(memory, SK_MEMINFO_RMEM_ALLOC));
	row_set_u64(socket, "LIMIT", span_u32(memory, SK_MEMINFO_RCVBUF));
	/* A socket's own filter is charged to this, so with 0 it has none. */
	row_set_u64(socket, "OPTMEM", span_u32(memory, SK_MEMINFO_OPTMEM));
}

/* Packets have plain IPv4 addresses where their socket has mapped ones. */
static void set_address(struct row *socket, const char *column, int family,
			const void *address)
{
	char text[INET6_ADDRSTRLEN];

	if (!inet_ntop(family, address, text, sizeof(text)))
		return;
	row_set(socket, column,
		starts_with(text, "::ffff:") && strchr(text, '.') ?
		strrchr(text, ':') + 1 : text);
}

static struct span socket_attr(struct span message, unsigned int type)
{
	return span_attr(span_skip(message, sizeof(struct inet_diag_msg)), type);
}

struct span socket_memory(struct span message)
{
	return socket_attr(message, INET_DIAG_SKMEMINFO);
}

void set_socket_identity(struct row *socket, struct span message)
{
	struct inet_diag_msg diag;
	uint64_t cgroup;

	span_copy(message, &diag, sizeof(diag));
	span_copy(socket_attr(message, DIAG_CGROUP_ID), &cgroup, sizeof(cgroup));
	row_set_u64(socket, "INODE", diag.idiag_inode);
	if (cgroup)
		row_set_u64(socket, "CGROUP", cgroup);
	set_address(socket, "ADDR", diag.idiag_family, diag.id.idiag_src);
	row_set_u64(socket, "PORT", ntohs(diag.id.idiag_sport));
	if (!diag.id.idiag_dport)
		return;
	set_address(socket, "RADDR", diag.idiag_family, diag.id.idiag_dst);
	row_set_u64(socket, "RPORT", ntohs(diag.id.idiag_dport));
}

/* There can be very many connections, so only those that matter get a row. */
static bool is_of_interest(const struct dump *dump, const struct inet_diag_msg *diag,
			   struct span memory)
{
	return !diag->id.idiag_dport || span_u32(memory, SK_MEMINFO_DROPS) ||
	       map_get(&dump->ports, strf("%u", ntohs(diag->id.idiag_sport)));
}

static void take_inet(struct span message, void *context)
{
	struct span memory = socket_memory(message);
	const struct dump *dump = context;
	struct inet_diag_msg diag;
	struct row *socket;

	span_copy(message, &diag, sizeof(diag));
	if (!is_of_interest(dump, &diag, memory))
		return;
	socket = add_socket(dump->visit, dump->proto,
			    (uint64_t)diag.id.idiag_cookie[1] << 32 |
			    diag.id.idiag_cookie[0], diag.idiag_inode);
	set_memory(socket, memory);
	set_socket_identity(socket, message);
	row_set_u64(socket, "V6ONLY", span_u8(socket_attr(message, INET_DIAG_SKV6ONLY)));
	if (diag.id.idiag_dport) {
		row_set(socket, "STATE", "connected");
	} else if (diag.idiag_state == TCP_LISTEN) {
		row_set(socket, "STATE", "listen");
		row_set_u64(socket, "QUEUED", diag.idiag_rqueue);
		row_set_u64(socket, "LIMIT", diag.idiag_wqueue);
	}
}

static void take_packet(struct span message, void *context)
{
	struct span attrs = span_skip(message, sizeof(struct packet_diag_msg));
	struct span memory = span_attr(attrs, PACKET_DIAG_MEMINFO);
	const struct dump *dump = context;
	struct packet_diag_msg diag;

	span_copy(message, &diag, sizeof(diag));
	if (span_u32(memory, SK_MEMINFO_DROPS))
		set_memory(add_socket(dump->visit, dump->proto, diag.pdiag_ino,
				      diag.pdiag_ino), memory);
}

static void ask_sock_diag(struct visit *visit, const char *proto, const void *header,
			  size_t size, struct table *table,
			  void (*take)(struct span, void *), void *context)
{
	struct nlmsghdr *request;

	request = netlink_request(SOCK_DIAG_BY_FAMILY, NLM_F_DUMP, header, size);
	visit_failed(visit, strf("%s sockets through sock_diag", proto),
		     netlink_ask(NETLINK_SOCK_DIAG, request, table, take, context));
}

/* A dump walks the UDP sockets of all namespaces, even if this one has none. */
static bool has_no_udp(struct visit *visit, const char *version)
{
	return strstr(visit_read(visit, strf("sockstat%s", version)),
		      strf("\nUDP%s: inuse 0", version));
}

void ask_inet_sockets(struct visit *visit, int protocol, unsigned int states,
		      struct table *table, void (*take)(struct span, void *), void *context)
{
	const char *proto = protocol_name(protocol);
	struct inet_diag_req_v2 header = {
		.sdiag_family = AF_INET,
		.sdiag_protocol = protocol,
		.idiag_ext = 1 << (INET_DIAG_SKMEMINFO - 1),
		.idiag_states = states,
	};

	if (protocol != IPPROTO_UDP || !has_no_udp(visit, ""))
		ask_sock_diag(visit, proto, &header, sizeof(header), table, take, context);
	header.sdiag_family = AF_INET6;
	if (protocol != IPPROTO_UDP || !has_no_udp(visit, "6"))
		ask_sock_diag(visit, proto, &header, sizeof(header), table, take, context);
}

/* A connected UDP socket refuses what others send to its port, and counts none of it. */
static void dump_inet(struct visit *visit, int protocol, unsigned int states)
{
	struct dump dump = { visit, protocol_name(protocol) };

	for_each_in_list(item, protocol == IPPROTO_UDP ? visit->flows : NULL)
		if (cell_is(item->row, "L4PROTO", "udp"))
			*map_slot(&dump.ports, cell(item->row, "DPORT")) = &dump;
	ask_inet_sockets(visit, protocol, states, snapshot_table(visit->snapshot, "sockets"),
			 take_inet, &dump);
	map_free(&dump.ports);
}

/* How many packet sockets there are; @backlog is the longest queue. */
static unsigned int count_packet(struct visit *visit, unsigned int *backlog)
{
	char *text = visit_read(visit, "packet"), *line;
	unsigned int count = 0, queued;

	while ((line = strsep(&text, "\n"))) {
		if (sscanf(line, "%*s %*s %*s %*s %*s %*s %u", &queued) != 1)
			continue;
		*backlog = MAX(*backlog, queued);
		count++;
	}
	return count;
}

/*
 * No counter of the namespace tells of their drops. Nor does the module, since
 * the skb is shared and so is not freed there. But a backlog hints.
 */
static void dump_packet(struct visit *visit)
{
	struct packet_diag_req header = {
		.sdiag_family = AF_PACKET,
		.pdiag_show = PACKET_SHOW_MEMINFO,
	};
	unsigned int backlog = 0;

	if (count_packet(visit, &backlog)) {
		if (backlog < MIN_RCVBUF &&
		    access("/sys/module/af_packet_diag", F_OK))
			return;
		ask_sock_diag(visit, "packet", &header, sizeof(header),
			      snapshot_table(visit->snapshot, "sockets"), take_packet,
			      &(struct dump){ visit, "packet" });
	}
	visit_set(visit, "listed_packet_sockets", "1");
}

static void read_raw(struct visit *visit, const char *file)
{
	char *text = visit_read(visit, file), *line;
	unsigned int queued, drops;
	struct row *socket;
	uint64_t inode;

	while ((line = strsep(&text, "\n"))) {
		if (sscanf(line, "%*s %*s %*s %*s %*x:%x %*s %*s %*s %*s %"
			   SCNu64 " %*s %*s %u", &queued, &inode, &drops) != 3 ||
		    !drops)
			continue;
		socket = add_socket(visit, "raw", inode, inode);
		row_set_u64(socket, "DROPS", drops);
		row_set_u64(socket, "QUEUED", queued);
	}
}

void gather_raw_sockets(struct visit *visit)
{
	read_raw(visit, "raw");
	read_raw(visit, "raw6");
}

void gather_sockets(struct visit *visit)
{
	unsigned int states = 0;

	if (visit->needs & NEED_UDP)
		dump_inet(visit, IPPROTO_UDP, ALL_STATES);
	if (visit->needs & NEED_LISTENERS)
		states |= 1 << TCP_LISTEN;
	if (visit->needs & NEED_STREAMS) {
		states |= STREAM_STATES;
		visit_set(visit, "listed_tcp_sockets", "1");
	}
	if (states)
		dump_inet(visit, IPPROTO_TCP, states);
	gather_raw_sockets(visit);
	dump_packet(visit);
}
