// SPDX-License-Identifier: GPL-2.0
/* Devices: their state and their counters. */
#include <sys/socket.h>
#include <linux/if.h>
#include <linux/if_bridge.h>
#include <linux/rtnetlink.h>

#include "host/link_attrs.h"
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
	/* All devices have the same counters, so one of them names the zeroes. */
	bool is_first = link->table->nr_rows == 1;
	uint64_t value;

	for (size_t i = 0; i < ARRAY_SIZE(counters); i++) {
		span_copy(span_skip(stats, counters[i].offset), &value,
			  sizeof(value));
		if (value || is_first)
			visit_count(visit, link, counters[i].name, value);
	}
	visit_count(visit, link, "carrier_down_count",
		    span_u32(span_attr(attrs, IFLA_CARRIER_DOWN_COUNT), 0));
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
	struct visit *visit = context;
	struct row *link = visit_add(visit, "links");
	struct ifinfomsg info;
	bool seen;

	span_copy(message, &info, sizeof(info));
	row_set_u64(link, "IFINDEX", info.ifi_index);
	row_set_raw(link, "DEV", span_string(span_attr(attrs, IFLA_IFNAME)));
	row_set(link, "STATE", state_of(info.ifi_flags));
	row_set_u64(link, "NOARP", !!(info.ifi_flags & IFF_NOARP));
	parse_link(attrs, link);
	if (info.ifi_flags & IFF_LOOPBACK)
		row_set(link, "KIND", "loopback");
	if (cell_is(link, "KIND", "-"))
		visit->needs |= NEED_TRAPS;
	if (cell_u64(link, "VLAN_FILTERING"))
		visit->needs |= NEED_VLANS;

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

/* Appends to a list such as ",1,10-12". */
static const char *add_vlan(const char *list, const struct bridge_vlan_info *vlan)
{
	return strf("%s%c%u", list,
		    vlan->flags & BRIDGE_VLAN_INFO_RANGE_END ? '-' : ',', vlan->vid);
}

static void take_vlans(struct span message, void *context)
{
	struct span attrs = span_skip(message, sizeof(struct ifinfomsg));
	struct span list = span_attr(attrs, IFLA_AF_SPEC), value;
	const char *vlans = "", *untagged = "";
	struct bridge_vlan_info vlan;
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
		if (vlan.flags & BRIDGE_VLAN_INFO_UNTAGGED)
			untagged = add_vlan(untagged, &vlan);
		vlans = add_vlan(vlans, &vlan);
	}
	if (*vlans)
		row_set(link, "VLANS", vlans + 1);
	if (*untagged)
		row_set(link, "UNTAGGED", untagged + 1);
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
	if (visit->needs & (NEED_DETAIL | NEED_VLANS))
		dump_links(visit, AF_BRIDGE, RTEXT_FILTER_BRVLAN_COMPRESSED,
			   take_vlans);
}

static void take_nic(struct span message, void *context)
{
	struct span attrs = span_skip(message, sizeof(struct ifinfomsg));

	if (!span_attr(span_attr(attrs, IFLA_LINKINFO), IFLA_INFO_KIND).len)
		take_link(message, context);
}

void gather_nics(struct visit *visit)
{
	dump_links(visit, AF_UNSPEC, 0, take_nic);
}
