// SPDX-License-Identifier: GPL-2.0
/*
 * The basic evidence about a host. Most of it outlives a filter, because a
 * diagnosis looks beyond the device and the namespace that it is about.
 */
#include "model/schema.h"

static const struct column links[] = {
	{ "NETNS", COLUMN_NUMBER, COLUMN_KEY },
	{ "IFINDEX", COLUMN_NUMBER, COLUMN_KEY },
	{ "DEV", COLUMN_TEXT },
	{ "KIND", COLUMN_TEXT },
	{ "STATE", COLUMN_TEXT },
	{ "MTU", COLUMN_NUMBER },
	{ "TXQLEN", COLUMN_NUMBER },
	{ "MASTER", COLUMN_NUMBER },
	{ "LINK", COLUMN_NUMBER },
	{ "FORWARDING", COLUMN_NUMBER },
	{ "RP_FILTER", COLUMN_NUMBER },
	{ "XDP", COLUMN_NUMBER },
	{ "STP", COLUMN_TEXT },
	{ "VLANS", COLUMN_TEXT },
	{ "PVID", COLUMN_NUMBER },
	{ "UNTAGGED", COLUMN_TEXT },
	{ "MAC", COLUMN_TEXT },
	{ "NOARP", COLUMN_NUMBER },
	/* The namespace of LINK: as this one numbers it, and by its inode. */
	{ "LINK_NSID", COLUMN_NUMBER },
	{ "LINK_NETNS", COLUMN_NUMBER },
	/* A VLAN's ID, a tunnel's VNI, or a VRF's routing table. */
	{ "TAG", COLUMN_NUMBER },
	{ "PORT", COLUMN_NUMBER },
	{ "MODE", COLUMN_TEXT },
	{ "VLAN_FILTERING", COLUMN_NUMBER },
	{ "ISOLATED", COLUMN_NUMBER },
	{ "HAIRPIN", COLUMN_NUMBER },
	/* Like FORWARDING and RP_FILTER, these are the device's own sysctls. */
	{ "ACCEPT_LOCAL", COLUMN_NUMBER },
	{ "ARP_ANNOUNCE", COLUMN_NUMBER },
	{ "ARP_FILTER", COLUMN_NUMBER },
	{ "ARP_IGNORE", COLUMN_NUMBER },
	{ "LOG_MARTIANS", COLUMN_NUMBER },
	{ "PROXY_ARP", COLUMN_NUMBER },
	{ "ROUTE_LOCALNET", COLUMN_NUMBER },
	{ "SRC_VALID_MARK", COLUMN_NUMBER },
	{ "ACCEPT_RA", COLUMN_NUMBER },
	{ "FORWARDING6", COLUMN_NUMBER },
	{}
};

static const struct column qdiscs[] = {
	{ "NETNS", COLUMN_NUMBER, COLUMN_KEY },
	{ "IFINDEX", COLUMN_NUMBER, COLUMN_KEY },
	{ "HANDLE", COLUMN_TEXT, COLUMN_KEY },
	{ "PARENT", COLUMN_TEXT, COLUMN_KEY },
	{ "KIND", COLUMN_TEXT, COLUMN_KEY },
	{ "DROPS", COLUMN_NUMBER, COLUMN_GROWS },
	{ "QLEN", COLUMN_NUMBER },
	{ "OVERLIMITS", COLUMN_NUMBER },
	{ "LIMIT", COLUMN_NUMBER },
	{ "RATE_BPS", COLUMN_NUMBER },
	{ "BURST", COLUMN_NUMBER },
	{ "DELAY_NS", COLUMN_NUMBER },
	{ "LOSS", COLUMN_TEXT },
	{ "FLOW_LIMIT", COLUMN_NUMBER },
	{ "MEMORY", COLUMN_NUMBER },
	{ "HORIZON_NS", COLUMN_NUMBER },
	{ "TARGET_NS", COLUMN_NUMBER },
	/* Parts of DROPS. FULL_DROPS is at LIMIT or at MEMORY. */
	{ "FULL_DROPS", COLUMN_NUMBER, COLUMN_GROWS },
	{ "MEMORY_DROPS", COLUMN_NUMBER, COLUMN_GROWS },
	{ "FLOW_DROPS", COLUMN_NUMBER, COLUMN_GROWS },
	{ "HORIZON_DROPS", COLUMN_NUMBER, COLUMN_GROWS },
	{}
};

/* Counters that are 0 are left out. Read this table through model/counters.h. */
static const struct column counters[] = {
	{ "NETNS", COLUMN_NUMBER, COLUMN_KEY },
	{ "IFINDEX", COLUMN_NUMBER, COLUMN_KEY },
	{ "KEY", COLUMN_TEXT, COLUMN_KEY },
	{ "VALUE", COLUMN_NUMBER, COLUMN_GROWS },
	{}
};

/* Every counter that this kernel offered, whether or not it was 0. */
static const struct column counter_names[] = {
	{ "KEY", COLUMN_TEXT, COLUMN_KEY },
	{}
};

static const struct column settings[] = {
	{ "NETNS", COLUMN_NUMBER, COLUMN_KEY },
	{ "KEY", COLUMN_TEXT, COLUMN_KEY },
	{ "VALUE", COLUMN_TEXT },
	{}
};

static const struct column sockets[] = {
	{ "NETNS", COLUMN_NUMBER, COLUMN_KEY },
	{ "PROTO", COLUMN_TEXT, COLUMN_KEY },
	{ "COOKIE", COLUMN_NUMBER, COLUMN_KEY },
	{ "INODE", COLUMN_NUMBER },
	{ "STATE", COLUMN_TEXT },
	{ "ADDR", COLUMN_ADDRESS },
	{ "PORT", COLUMN_PORT },
	{ "V6ONLY", COLUMN_NUMBER },
	{ "RADDR", COLUMN_ADDRESS },
	{ "RPORT", COLUMN_PORT },
	{ "DROPS", COLUMN_NUMBER, COLUMN_GROWS },
	{ "QUEUED", COLUMN_NUMBER },
	{ "LIMIT", COLUMN_NUMBER },
	{ "PID", COLUMN_NUMBER },
	{ "COMM", COLUMN_TEXT },
	{ "TASK", COLUMN_TEXT },
	{ "FILES", COLUMN_NUMBER },
	{ "MAX_FILES", COLUMN_NUMBER },
	{ "CGROUP", COLUMN_NUMBER },
	{ "OPTMEM", COLUMN_NUMBER },
	{}
};

/* The kernel's route to each address of a dropped flow. */
static const struct column routes[] = {
	{ "NETNS", COLUMN_NUMBER, COLUMN_KEY },
	{ "ADDR", COLUMN_ADDRESS, COLUMN_KEY },
	{ "TYPE", COLUMN_TEXT },
	{ "OIF", COLUMN_NUMBER },
	{ "GATEWAY", COLUMN_ADDRESS },
	{ "MTU", COLUMN_NUMBER },
	{}
};

/* The nftables chains that are attached to a hook. */
static const struct column chains[] = {
	{ "NETNS", COLUMN_NUMBER, COLUMN_KEY },
	{ "FAMILY", COLUMN_TEXT, COLUMN_KEY },
	{ "TABLE", COLUMN_TEXT, COLUMN_KEY },
	{ "CHAIN", COLUMN_TEXT, COLUMN_KEY },
	{ "HOOK", COLUMN_TEXT },
	{ "POLICY", COLUMN_TEXT },
	{}
};

/* Each namespace and each device. "why" examines those that a filter leaves. */
static const struct column places[] = {
	{ "NETNS", COLUMN_NUMBER, COLUMN_KEY },
	{ "IFINDEX", COLUMN_NUMBER, COLUMN_KEY },
	{ "DEV", COLUMN_TEXT },
	{}
};

/* What could not be read, and why. */
static const struct column unread[] = {
	{ "NETNS", COLUMN_NUMBER, COLUMN_KEY },
	{ "WHAT", COLUMN_TEXT, COLUMN_KEY },
	{ "ERROR", COLUMN_TEXT },
	{}
};

const struct schema evidence_tables[] = {
	{
		.name = "links",
		.origin = ORIGIN_HOST,
		.flags = TABLE_ANYWHERE,
		.columns = links,
	},
	{
		.name = "qdiscs",
		.origin = ORIGIN_HOST,
		.flags = TABLE_ANY_DEV,
		.columns = qdiscs,
	},
	{
		.name = "counters",
		.origin = ORIGIN_HOST,
		.flags = TABLE_ANYWHERE | TABLE_DROP_IDLE,
		.columns = counters,
	},
	{
		.name = "counter_names",
		.origin = ORIGIN_HOST,
		.flags = TABLE_ANYWHERE,
		.columns = counter_names,
	},
	{
		.name = "settings",
		.origin = ORIGIN_HOST,
		.flags = TABLE_ANYWHERE,
		.columns = settings,
	},
	{
		.name = "sockets",
		.origin = ORIGIN_HOST,
		.flags = TABLE_ANY_DEV,
		.columns = sockets,
	},
	{
		.name = "routes",
		.origin = ORIGIN_HOST,
		.flags = TABLE_ANY_DEV,
		.columns = routes,
	},
	{
		.name = "chains",
		.origin = ORIGIN_HOST,
		.flags = TABLE_ANY_DEV,
		.columns = chains,
	},
	{
		.name = "places",
		.origin = ORIGIN_HOST,
		.columns = places,
	},
	{
		.name = "unread",
		.origin = ORIGIN_HOST,
		.flags = TABLE_ANYWHERE,
		.columns = unread,
	},
	{}
};
