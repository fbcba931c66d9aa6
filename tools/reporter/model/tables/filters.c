// SPDX-License-Identifier: GPL-2.0
/* Who can drop a packet, other than the firewall: tc, Open vSwitch and BPF. */
#include "model/schema.h"

/*
 * One row for each action that has dropped, and for each BPF program, since
 * those count nothing. HOOK is ingress, egress, queue (a classful qdisc) or
 * openvswitch. FILTER and ACTION are in the words of the tool that set them.
 *
 * The ONLY_ columns say which packets a filter can match: a prefix, or a range
 * of ports as "LOW-HIGH". EXACT is 1 if it matches all of those.
 */
static const struct column filters[] = {
	{ "NETNS", COLUMN_NUMBER, COLUMN_KEY },
	{ "IFINDEX", COLUMN_NUMBER, COLUMN_KEY },
	{ "HOOK", COLUMN_TEXT, COLUMN_KEY },
	{ "FILTER", COLUMN_TEXT, COLUMN_KEY },
	{ "ORDER", COLUMN_NUMBER, COLUMN_KEY },
	{ "PARENT", COLUMN_TEXT, COLUMN_KEY },
	{ "CHAIN", COLUMN_NUMBER },
	{ "PREF", COLUMN_NUMBER },
	{ "ONLY_PROTO", COLUMN_TEXT },
	{ "ONLY_L4PROTO", COLUMN_TEXT },
	{ "ONLY_SRC", COLUMN_TEXT },
	{ "ONLY_SPORT", COLUMN_TEXT },
	{ "ONLY_DST", COLUMN_TEXT },
	{ "ONLY_DPORT", COLUMN_TEXT },
	{ "EXACT", COLUMN_NUMBER },
	{ "KIND", COLUMN_TEXT },
	{ "ACTION", COLUMN_TEXT },
	{ "DROPS", COLUMN_NUMBER, COLUMN_GROWS },
	{ "IDLE_MS", COLUMN_NUMBER },
	{ "RATE_BPS", COLUMN_NUMBER },
	{ "BURST", COLUMN_NUMBER },
	{ "MTU", COLUMN_NUMBER },
	{ "TARGET", COLUMN_NUMBER },
	{ "PROG", COLUMN_NUMBER },
	{ "PROG_NAME", COLUMN_TEXT },
	{ "PROG_AGE_MS", COLUMN_NUMBER },
	{}
};

/* A device's XDP program, or one on a cgroup's ingress or egress. */
static const struct column programs[] = {
	{ "NETNS", COLUMN_NUMBER, COLUMN_KEY },
	{ "IFINDEX", COLUMN_NUMBER, COLUMN_KEY },
	{ "CGROUP", COLUMN_NUMBER, COLUMN_KEY },
	{ "HOOK", COLUMN_TEXT, COLUMN_KEY },
	{ "PROG", COLUMN_NUMBER, COLUMN_KEY },
	{ "PROG_NAME", COLUMN_TEXT },
	{ "PROG_AGE_MS", COLUMN_NUMBER },
	{}
};

const struct schema filters_tables[] = {
	{
		.name = "filters",
		.origin = ORIGIN_HOST,
		.flags = TABLE_ANYWHERE,
		.columns = filters,
	},
	{
		.name = "programs",
		.origin = ORIGIN_HOST,
		.flags = TABLE_ANYWHERE,
		.columns = programs,
	},
	{}
};
