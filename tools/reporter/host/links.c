// SPDX-License-Identifier: GPL-2.0
/* Devices: their state and their counters. */
#include <sys/socket.h>
#include <linux/if.h>
#include <linux/if_bridge.h>
#include <linux/ip.h>
#include <linux/rtnetlink.h>

#include "host/netlink.h"
#include "host/visit.h"

#define COUNTER(name) { #name, offsetof(struct rtnl_link_stats64, name) }

static const struct {
	char name[19];
	unsigned char offset;
} counters[] = {
	COUNTER(rx_packets), COUNTER(tx_packets),
	COUNTER(rx_errors), COUNTER(tx_errors),
	COUNTER(rx_dropped), COUNTER(tx_dropped),
	COUNTER(collisions), COUNTER(rx_length_errors),
	COUNTER(rx_over_errors), COUNTER(rx_crc_errors),
	COUNTER(rx_frame_errors), COUNTER(rx_fifo_errors),
	COUNTER(rx_missed_errors), COUNTER(tx_aborted_errors),
	COUNTER(tx_carrier_errors), COUNTER(tx_fifo_errors),
	COUNTER(rx_nohandler),
};

static void take_counters(struct visit *visit, const struct row *link,
			  struct span attrs)
{
	struct span stats = span_attr(attrs, IFLA_STATS64);
	uint64_t value;

	for (size_t i = 0; i < ARRAY_SIZE(counters); i++) {
		span_copy(span_skip(stats, counters[i].offset), &value,
			  sizeof(value));
		visit_count(visit, link, counters[i].name, value);
	}
	visit_count(visit, link, "carrier_down_count",
		    span_u32(span_attr(attrs, IFLA_CARRIER_DOWN_COUNT), 0));
}

static void set_u32(struct row *link, const char *column, struct span value,
		    size_t index)
{
	if (value.len)
		row_set_u64(link, column, span_u32(value, index));
}

static void take_kind(struct row *link, struct span info)
{
	static const char states[][11] = {
		"disabled", "listening", "learning", "forwarding", "blocking",
	};
	struct span port = span_attr(info, IFLA_INFO_SLAVE_DATA);
	unsigned int state = span_u8(span_attr(port, IFLA_BRPORT_STATE));

	row_set_raw(link, "KIND", span_string(span_attr(info, IFLA_INFO_KIND)));
	if (streq(span_string(span_attr(info, IFLA_INFO_SLAVE_KIND)), "bridge") &&
	    state < ARRAY_SIZE(states))
		row_set(link, "STP", states[state]);
}

static const char *state_of(unsigned int flags)
{
	if (!(flags & IFF_UP))
		return "down";
	return flags & IFF_LOWER_UP ? "up" : "no-carrier";
}

static void take_link(struct span message, void *context)
{
	struct span attrs = span_skip(message, sizeof(struct ifinfomsg));
	struct span inet = span_attr(span_attr(attrs, IFLA_AF_SPEC), AF_INET);
	struct span conf = span_attr(inet, IFLA_INET_CONF);
	struct visit *visit = context;
	struct row *link = visit_add(visit, "links");
	struct ifinfomsg info;
	bool seen;

	span_copy(message, &info, sizeof(info));
	row_set_u64(link, "IFINDEX", info.ifi_index);
	row_set_raw(link, "DEV", span_string(span_attr(attrs, IFLA_IFNAME)));
	row_set(link, "STATE", state_of(info.ifi_flags));
	take_kind(link, span_attr(attrs, IFLA_LINKINFO));
	if (info.ifi_flags & IFF_LOOPBACK)
		row_set(link, "KIND", "loopback");
	set_u32(link, "MTU", span_attr(attrs, IFLA_MTU), 0);
	set_u32(link, "TXQLEN", span_attr(attrs, IFLA_TXQLEN), 0);
	set_u32(link, "MASTER", span_attr(attrs, IFLA_MASTER), 0);
	set_u32(link, "LINK", span_attr(attrs, IFLA_LINK), 0);
	set_u32(link, "FORWARDING", conf, IPV4_DEVCONF_FORWARDING - 1);
	set_u32(link, "RP_FILTER", conf, IPV4_DEVCONF_RP_FILTER - 1);
	set_u32(link, "XDP",
		span_attr(span_attr(attrs, IFLA_XDP), IFLA_XDP_PROG_ID), 0);

	/* A dump that starts again brings the same devices. */
	seen = visit_link(visit, info.ifi_index);
	*map_slot(&visit->links, cell(link, "IFINDEX")) = link;
	if (seen)
		return;
	table_add_copy(snapshot_table(visit->snapshot, "places"), link);
	take_counters(visit, link, attrs);
	if (is_known(cell(link, "XDP")))
		gather_xdp_drops(visit, link);
}

static void take_vlans(struct span message, void *context)
{
	struct span attrs = span_skip(message, sizeof(struct ifinfomsg));
	struct span list = span_attr(attrs, IFLA_AF_SPEC), value;
	struct bridge_vlan_info vlan;
	const char *vlans = "";
	struct ifinfomsg info;
	unsigned int type;
	struct row *link;

	span_copy(message, &info, sizeof(info));
	link = visit_link(context, info.ifi_index);
	while (link && span_next(&list, &type, &value)) {
		if (type != IFLA_BRIDGE_VLAN_INFO)
			continue;
		span_copy(value, &vlan, sizeof(vlan));
		if (vlan.flags & BRIDGE_VLAN_INFO_PVID)
			row_set_u64(link, "PVID", vlan.vid);
		vlans = strf("%s%c%u", vlans,
			     vlan.flags & BRIDGE_VLAN_INFO_RANGE_END ? '-' : ',',
			     vlan.vid);
	}
	if (*vlans)
		row_set(link, "VLANS", vlans + 1);
}

static void dump_links(struct visit *visit, int family, uint32_t extras,
		       void (*take)(struct span, void *))
{
	struct ifinfomsg all = { .ifi_family = family };
	struct nlmsghdr *request;

	request = netlink_request(RTM_GETLINK, NLM_F_DUMP, &all, sizeof(all));
	mnl_attr_put_u32(request, IFLA_EXT_MASK, extras);
	visit_failed(visit, "devices",
		     netlink_ask(NETLINK_ROUTE, request,
				 snapshot_table(visit->snapshot, "links"), take,
				 visit));
}

void gather_links(struct visit *visit)
{
	dump_links(visit, AF_UNSPEC, 0, take_link);
	if (visit->needs & NEED_DETAIL)
		dump_links(visit, AF_BRIDGE, RTEXT_FILTER_BRVLAN_COMPRESSED,
			   take_vlans);
}
