// SPDX-License-Identifier: GPL-2.0
/*
 * The sockets on the ports of flows that found no socket: one that is connected
 * to another peer, bound to another device, or in another namespace.
 */
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <linux/inet_diag.h>

#include "host/sockets.h"
#include "host/state/inquiry.h"

/* Of the sockets on one port that are connected, but to no address of a flow. */
#define MAX_UNRELATED	4

struct listing {
	struct inquiry *inquiry;
	const char *proto;
	struct table *drafts;
	struct map ports;	/* how many more unrelated sockets to keep, plus 1 */
	unsigned int states;
};

static bool is_wanted(struct listing *listing, const struct row *socket)
{
	void **room = map_slot(&listing->ports, cell(socket, "PORT"));

	if (!is_known(cell(socket, "RADDR")) ||
	    inquiry_wants(listing->inquiry, cell(socket, "RADDR")))
		return true;
	if ((uintptr_t)*room == 1)
		return false;
	*room = (void *)((uintptr_t)*room - 1);
	return true;
}

static void take_socket(struct span message, void *context)
{
	struct listing *listing = context;
	struct inet_diag_msg diag;
	struct row *socket;
	char port[8];

	span_copy(message, &diag, sizeof(diag));
	snprintf(port, sizeof(port), "%u", ntohs(diag.id.idiag_sport));
	if (!map_get(&listing->ports, port))
		return;
	socket = table_add(listing->drafts);
	listing->drafts->nr_rows = 0;
	set_socket_identity(socket, message);
	row_set(socket, "PROTO", listing->proto);
	if (diag.id.idiag_if)
		row_set_u64(socket, "BOUND_IF", diag.id.idiag_if);
	row_set(socket, "STATE", !diag.id.idiag_dport ? "open" :
		diag.idiag_state == TCP_SYN_SENT ? "connecting" : "connected");
	if (is_wanted(listing, socket))
		inquiry_keep(listing->inquiry, socket);
}

static int list_sockets(void *context)
{
	struct listing *listing = context;
	struct visit *visit = listing->inquiry->visit;

	ask_inet_sockets(visit, streq(listing->proto, "tcp") ? IPPROTO_TCP : IPPROTO_UDP,
			 listing->states, snapshot_table(visit->snapshot, "port_sockets"),
			 take_socket, listing);
	return 0;
}

/* A SYN that found no socket concerns only the listeners, which are quick to list. */
static unsigned int states_for(const struct lead *lead)
{
	if (!cell_is(lead->flow, "L4PROTO", "tcp"))
		return ALL_STATES;
	if (cell_u64(lead->detail, "TCP_ANY") == TH_SYN)
		return 1 << TCP_LISTEN;
	return 1 << TCP_LISTEN | 1 << TCP_SYN_SENT | 1 << TCP_ESTABLISHED;
}

static void ask_protocol(struct inquiry *inquiry, const char *proto)
{
	struct listing listing = { inquiry, proto, inquiry_drafts(inquiry, "port_sockets") };

	for_each_lead(lead, inquiry->leads) {
		if (lead->symptom != SYMPTOM_NO_SOCKET || !cell_is(lead->flow, "L4PROTO", proto))
			continue;
		listing.states |= states_for(lead);
		for (int end = 0; end < 2; end++)
			*map_slot(&listing.ports, cell(lead->flow, end ? "DPORT" : "SPORT")) =
				(void *)(MAX_UNRELATED + 1);
	}
	if (listing.states)
		visit_failed(inquiry->visit, strf("all %s sockets", proto),
			     inquiry_walk(inquiry, list_sockets, &listing));
	map_free(&listing.ports);
}

void ask_sockets(struct inquiry *inquiry)
{
	ask_protocol(inquiry, "udp");
	ask_protocol(inquiry, "tcp");
}
