// SPDX-License-Identifier: GPL-2.0
/*
 * Who holds the memory that all UDP or all TCP sockets share. The limit is the
 * whole host's, so the holder may be in any namespace, and may lose nothing.
 */
#include <netinet/in.h>
#include <stdio.h>
#include <unistd.h>
#include <linux/sock_diag.h>

#include "host/sockets.h"
#include "match.h"
#include "model/file.h"

#define MAX_HOLDERS	100	/* for each protocol */

struct search {
	const char *proto;
	int protocol;
	struct table *sockets;	/* with the columns of "holders", a socket to a row */
	struct visit *visit;
};

static void take_socket(struct span message, void *context)
{
	struct span memory = socket_memory(message);
	uint64_t unread = span_u32(memory, SK_MEMINFO_RMEM_ALLOC);
	uint64_t unsent = span_u32(memory, SK_MEMINFO_WMEM_QUEUED);
	struct search *search = context;
	struct row *socket;

	if (!unread && !unsent)
		return;
	socket = table_add(search->sockets);
	row_set(socket, "NETNS", search->visit->netns);
	row_set(socket, "PROTO", search->proto);
	row_set_u64(socket, "SOCKETS", 1);
	row_set_u64(socket, "UNREAD", unread);
	row_set_u64(socket, "UNSENT", unsent);
	row_set_u64(socket, "BYTES", unread + unsent);
	set_socket_identity(socket, message);
}

/* To list one namespace's sockets the kernel walks them all, so skip the empty. */
static bool has_sockets(struct visit *visit, const struct search *search)
{
	const char *name = search->protocol == IPPROTO_TCP ? "TCP" : "UDP";
	const char *v6 = visit_read(visit, "sockstat6");

	return !strstr(visit_read(visit, "sockstat"), strf("%s: inuse 0", name)) ||
	       (*v6 && !strstr(v6, strf("%s6: inuse 0", name)));
}

static void search_namespace(struct visit *visit, void *context)
{
	struct search *search = context;

	search->visit = visit;
	if (has_sockets(visit, search))
		ask_inet_sockets(visit, search->protocol, ALL_STATES, search->sockets,
				 take_socket, search);
}

static void add_to_holder(struct row *holder, const struct row *socket)
{
	const char *sums = "SOCKETS BYTES UNREAD UNSENT", *column;

	while ((column = next_word(&sums)))
		row_set_u64(holder, column, cell_u64(holder, column) + cell_u64(socket, column));
}

/* Adds each process's sockets up in the row of its largest, and keeps those rows. */
static void keep_holders(struct table *holders, struct table *sockets)
{
	struct map by_process = {};
	size_t count = 0;

	table_sort(sockets, "-BYTES");
	for_each_row(socket, sockets) {
		void **slot = map_slot(&by_process, row_key(socket, "NETNS PID CGROUP"));

		if (*slot) {
			add_to_holder(*slot, socket);
			continue;
		}
		*slot = socket;
		sockets->rows[count++] = socket;
	}
	sockets->nr_rows = count;
	table_sort(sockets, "-BYTES");
	for (size_t i = 0; i < count && i < MAX_HOLDERS; i++)
		table_add_copy(holders, sockets->rows[i]);
	map_free(&by_process);
}

/* Older kernels give no reason, and a cgroup's limit can be reached at any level. */
static bool may_lack_memory(const struct snapshot *snapshot, const char *proto)
{
	for_each_row(drop, snapshot_table(snapshot, "drops")) {
		const char *location = cell(drop, "LOCATION"), *reason = cell(drop, "REASON");

		if (!strstr(location, proto) || cell_is(drop, "CLASS", "noise"))
			continue;
		if (matches("PROTO_MEM|TCP_OFO_QUEUE_PRUNE", reason) ||
		    (matches("NOT_SPECIFIED|-", reason) && matches("udp*_queue_rcv*", location)))
			return true;
	}
	return false;
}

/*
 * The sysctl is "min pressure max", in pages. TCP starts to refuse memory at the
 * second. UDP has no notion of pressure, and so it starts at the first. Returns
 * whether the protocol's sockets have come near to that.
 */
static bool read_limit(struct visit *visit, const struct search *search)
{
	const char *text = file_read_value(strf("/proc/sys/net/ipv4/%s_mem", search->proto));
	const char *key = strf("- %s_pages", search->proto);
	uint64_t min, pressure, limit;

	if (!text || sscanf(text, "%" SCNu64 " %" SCNu64, &min, &pressure) != 2)
		return false;
	limit = search->protocol == IPPROTO_TCP ? pressure : min;
	visit_set(visit, strf("%s_mem_min", search->proto), strf("%" PRIu64, min));
	visit_set(visit, strf("%s_mem_pressure", search->proto), strf("%" PRIu64, pressure));
	visit_set(visit, strf("%s_limit_bytes", search->proto),
		  strf("%" PRIu64, limit * sysconf(_SC_PAGESIZE)));
	return cell_u64(snapshot_find(visit->snapshot, "settings", "NETNS KEY", key), "VALUE") >
	       limit - limit / 10;
}

static void find_holders(struct visit *visit, const char *proto, int protocol)
{
	struct table *holders = snapshot_table(visit->snapshot, "holders");
	struct search search = { proto, protocol };
	struct arena arena = {};

	if (!read_limit(visit, &search) && !may_lack_memory(visit->snapshot, proto))
		return;
	search.sockets = table_new(&arena, "holders", schema_columns(holders->schema, 0));
	for_each_row(netns, snapshot_table(visit->snapshot, "namespaces"))
		visit_again(visit->snapshot, cell(netns, "NETNS"), search_namespace, &search);
	find_owners(visit, search.sockets);
	keep_holders(holders, search.sockets);
	arena_free(&arena);
}

void gather_holders(struct visit *visit)
{
	find_holders(visit, "udp", IPPROTO_UDP);
	find_holders(visit, "tcp", IPPROTO_TCP);
}
