// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <linux/if_link.h>
#include <linux/ip.h>
#include <linux/ipv6.h>

#include "host/link_attrs.h"

/* A column, and the attribute or the element of an array that gives it. */
struct source {
	const char *column;
	unsigned int index;
};

static const struct source numbers[] = {
	{ "MTU", IFLA_MTU },
	{ "TXQLEN", IFLA_TXQLEN },
	{ "MASTER", IFLA_MASTER },
	{ "LINK", IFLA_LINK },
	{ "LINK_NSID", IFLA_LINK_NETNSID },
	{}
};

static const struct source ipv4_settings[] = {
	{ "FORWARDING", IPV4_DEVCONF_FORWARDING - 1 },
	{ "RP_FILTER", IPV4_DEVCONF_RP_FILTER - 1 },
	{ "ACCEPT_LOCAL", IPV4_DEVCONF_ACCEPT_LOCAL - 1 },
	{ "ARP_ANNOUNCE", IPV4_DEVCONF_ARP_ANNOUNCE - 1 },
	{ "ARP_FILTER", IPV4_DEVCONF_ARPFILTER - 1 },
	{ "ARP_IGNORE", IPV4_DEVCONF_ARP_IGNORE - 1 },
	{ "LOG_MARTIANS", IPV4_DEVCONF_LOG_MARTIANS - 1 },
	{ "PROXY_ARP", IPV4_DEVCONF_PROXY_ARP - 1 },
	{ "ROUTE_LOCALNET", IPV4_DEVCONF_ROUTE_LOCALNET - 1 },
	{ "SRC_VALID_MARK", IPV4_DEVCONF_SRC_VMARK - 1 },
	{}
};

static const struct source ipv6_settings[] = {
	{ "FORWARDING6", DEVCONF_FORWARDING },
	{ "ACCEPT_RA", DEVCONF_ACCEPT_RA },
	{}
};

/* The kernel's numbers are 8, 16 or 32 bits wide, in the host's order. */
static void set_number(struct row *link, const char *column, struct span value)
{
	if (value.len)
		row_set_u64(link, column, value.len == 1 ? span_u8(value) :
			    value.len == 2 ? span_u16(value) : span_u32(value, 0));
}

static void take_settings(struct row *link, const struct source *source,
			  struct span array)
{
	for (; source->column; source++)
		set_number(link, source->column,
			   span_skip(array, source->index * sizeof(uint32_t)));
}

static void take_bridge_port(struct row *link, struct span port)
{
	static const char states[][11] = {
		"disabled", "listening", "learning", "forwarding", "blocking",
	};
	unsigned int state = span_u8(span_attr(port, IFLA_BRPORT_STATE));

	if (state < ARRAY_SIZE(states))
		row_set(link, "STP", states[state]);
	set_number(link, "ISOLATED", span_attr(port, IFLA_BRPORT_ISOLATED));
	set_number(link, "HAIRPIN", span_attr(port, IFLA_BRPORT_MODE));
}

static void take_tunnel(struct row *link, struct span vni, struct span port)
{
	set_number(link, "TAG", vni);
	row_set_u64(link, "PORT", ntohs(span_u16(port)));
}

static const char *macvlan_mode(uint32_t mode)
{
	switch (mode) {
	case MACVLAN_MODE_PRIVATE:
		return "private";
	case MACVLAN_MODE_VEPA:
		return "vepa";
	case MACVLAN_MODE_BRIDGE:
		return "bridge";
	}
	return "-";
}

static void take_kind(struct row *link, const char *kind, struct span data)
{
	row_set_raw(link, "KIND", kind);
	if (streq(kind, "bridge"))
		set_number(link, "VLAN_FILTERING", span_attr(data, IFLA_BR_VLAN_FILTERING));
	else if (streq(kind, "vlan"))
		set_number(link, "TAG", span_attr(data, IFLA_VLAN_ID));
	else if (streq(kind, "vrf"))
		set_number(link, "TAG", span_attr(data, IFLA_VRF_TABLE));
	else if (streq(kind, "vxlan"))
		take_tunnel(link, span_attr(data, IFLA_VXLAN_ID),
			    span_attr(data, IFLA_VXLAN_PORT));
	else if (streq(kind, "geneve"))
		take_tunnel(link, span_attr(data, IFLA_GENEVE_ID),
			    span_attr(data, IFLA_GENEVE_PORT));
	else if (streq(kind, "macvlan") || streq(kind, "macvtap"))
		row_set(link, "MODE",
			macvlan_mode(span_u32(span_attr(data, IFLA_MACVLAN_MODE), 0)));
}

void parse_link(struct span attrs, struct row *link)
{
	struct span families = span_attr(attrs, IFLA_AF_SPEC);
	struct span info = span_attr(attrs, IFLA_LINKINFO);

	for (const struct source *source = numbers; source->column; source++)
		set_number(link, source->column, span_attr(attrs, source->index));
	set_number(link, "XDP", span_attr(span_attr(attrs, IFLA_XDP), IFLA_XDP_PROG_ID));
	row_set(link, "MAC", span_mac(span_attr(attrs, IFLA_ADDRESS)));
	take_kind(link, span_string(span_attr(info, IFLA_INFO_KIND)),
		  span_attr(info, IFLA_INFO_DATA));
	if (streq(span_string(span_attr(info, IFLA_INFO_SLAVE_KIND)), "bridge"))
		take_bridge_port(link, span_attr(info, IFLA_INFO_SLAVE_DATA));
	take_settings(link, ipv4_settings,
		      span_attr(span_attr(families, AF_INET), IFLA_INET_CONF));
	take_settings(link, ipv6_settings,
		      span_attr(span_attr(families, AF_INET6), IFLA_INET6_CONF));
}
