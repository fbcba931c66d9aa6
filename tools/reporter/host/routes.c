// SPDX-License-Identifier: GPL-2.0
/*
 * The route to each address of a dropped flow, and to each peer to which TCP has
 * retransmitted. Asking the kernel, rather than dumping its tables, takes no
 * longer on a router that has a million routes.
 * The question is put as for a local sender: one about a received packet could
 * be logged as a martian.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <linux/rtnetlink.h>

#include "host/routes.h"
#include "host/visit.h"
#include "model/address.h"
#include "model/netns.h"

static const char *type_name(int type)
{
	if (type == RTN_LOCAL || type == RTN_ANYCAST)
		return "local";
	if (type == RTN_BROADCAST || type == RTN_MULTICAST)
		return "multicast";
	return "unicast";
}

const char *route_refusal(int error)
{
	switch (error) {
	case ENETUNREACH:
		return "none";
	case EINVAL:
		return "blackhole";
	case EHOSTUNREACH:
		return "unreachable";
	case EACCES:
		return "prohibit";
	}
	return NULL;
}

/* An IPv4 route with an IPv6 next hop has it in RTA_VIA, after its family. */
const char *route_gateway(struct span attrs)
{
	struct span via = span_attr(attrs, RTA_VIA);

	if (via.len <= sizeof(struct rtvia))
		return span_address(span_attr(attrs, RTA_GATEWAY));
	return address_text(via.data + sizeof(struct rtvia),
			    via.len - sizeof(struct rtvia));
}

static void take_route(struct span message, void *context)
{
	struct span attrs = span_skip(message, sizeof(struct rtmsg));
	struct span mtu = span_attr(span_attr(attrs, RTA_METRICS), RTAX_MTU);
	struct row *route = context;
	struct rtmsg header;

	span_copy(message, &header, sizeof(header));
	row_set(route, "TYPE", type_name(header.rtm_type));
	row_set_u64(route, "OIF", span_u32(span_attr(attrs, RTA_OIF), 0));
	if (mtu.len)
		row_set_u64(route, "MTU", span_u32(mtu, 0));
	row_set(route, "GATEWAY", route_gateway(attrs));
}

/* Returns 0 or an errno. */
static int look_up(struct visit *visit, const char *text)
{
	bool v6 = strchr(text, ':');
	struct rtmsg header = {
		.rtm_family = v6 ? AF_INET6 : AF_INET,
		.rtm_dst_len = v6 ? 128 : 32,
	};
	struct nlmsghdr *request;
	struct in6_addr address;
	struct row *route;
	int error;

	if (inet_pton(header.rtm_family, text, &address) != 1)
		return 0;
	route = visit_add(visit, "routes");
	row_set(route, "ADDR", text);
	request = netlink_request(RTM_GETROUTE, 0, &header, sizeof(header));
	mnl_attr_put(request, RTA_DST, header.rtm_dst_len / 8, &address);
	error = netlink_ask(NETLINK_ROUTE, request, route->table, take_route,
			    route);
	if (!route_refusal(error))
		return error == EOPNOTSUPP ? 0 : error;	/* no IPv6 */
	row_set(route, "TYPE", route_refusal(error));
	return 0;
}

static int look_up_once(struct visit *visit, struct map *asked, const char *text)
{
	void **slot = map_slot(asked, text);

	if (*slot)
		return 0;
	*slot = visit;
	return look_up(visit, text);
}

/* The host routes for the other namespaces, so it is asked about their peers too. */
static int look_up_peers(struct visit *visit, struct map *asked)
{
	const struct snapshot *snapshot = visit->snapshot;
	bool is_host = cell_is(netns_find(snapshot, visit->netns), "PID", "1");
	int error = 0;

	if (!is_host && !snapshot_find(snapshot, "tcp_flows", "NETNS", visit->netns))
		return 0;
	for_each_row(flow, snapshot_table(snapshot, "tcp_flows"))
		if (!cell_is(flow, "EVENT", "reset_sent") &&
		    (is_host || cell_is(flow, "NETNS", visit->netns)))
			error = look_up_once(visit, asked, cell(flow, "DST")) ?: error;
	return error;
}

void gather_routes(struct visit *visit)
{
	struct map asked = {};
	int error = 0;

	for_each_in_list(item, visit->flows) {
		if (cell_is(item->row, "CLASS", "noise"))
			continue;
		error = look_up_once(visit, &asked, cell(item->row, "SRC")) ?: error;
		error = look_up_once(visit, &asked, cell(item->row, "DST")) ?: error;
	}
	visit_failed(visit, "routes", look_up_peers(visit, &asked) ?: error);
	map_free(&asked);
}
