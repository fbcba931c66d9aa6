// SPDX-License-Identifier: GPL-2.0
#include <netinet/in.h>
#include <sys/param.h>

#include "model/flows.h"
#include "model/index.h"

const struct row *flow_details(const struct snapshot *snapshot,
			       const struct row *flow)
{
	/* A flow of the history carries its own. */
	if (!flow || table_column(flow->table, "PKTTYPE") >= 0)
		return flow;
	return snapshot_find(snapshot, "flow_details", FLOW_KEY,
			     row_key(flow, FLOW_KEY));
}

bool connection_has_ports(const struct row *details)
{
	return !is_known(cell(details, "ICMP")) || cell_is(details, "CT", "related");
}

uint64_t drops_without_flow(const struct snapshot *snapshot)
{
	struct map flows = {};
	uint64_t count = 0;

	index_all(snapshot_table(snapshot, "flows"), "ID", &flows);
	for_each_row(drop, snapshot_table(snapshot, "drops")) {
		uint64_t left = cell_u64(drop, "COUNT");

		if (cell_is(drop, "CLASS", "noise") ||
		    !has_word("- * ipv4 ipv6 arp", cell(drop, "PROTO")))
			continue;
		for_each_in_list(flow, map_get(&flows, cell(drop, "ID")))
			if (is_known(cell(flow->row, "SRC")))
				left -= MIN(left, cell_u64(flow->row, "ESTIMATE"));
		count = add_u64(count, left);
	}
	map_free(&flows);
	return count;
}

static const char protocols[][8] = {
	[IPPROTO_ICMP] = "icmp", [IPPROTO_IGMP] = "igmp", [IPPROTO_IPIP] = "ipip",
	[IPPROTO_TCP] = "tcp", [IPPROTO_UDP] = "udp", [IPPROTO_GRE] = "gre",
	[IPPROTO_ESP] = "esp", [IPPROTO_AH] = "ah", [IPPROTO_ICMPV6] = "icmpv6",
	[IPPROTO_SCTP] = "sctp", [IPPROTO_UDPLITE] = "udplite",
};

const char *protocol_name(uint8_t protocol)
{
	if (protocol < ARRAY_SIZE(protocols) && *protocols[protocol])
		return protocols[protocol];
	return strf("%u", protocol);
}

int protocol_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(protocols); i++)
		if (*protocols[i] && streq(protocols[i], name))
			return i;
	return -1;
}

const struct row *flow_verdict(const struct snapshot *snapshot, const struct row *row)
{
	return snapshot_find(snapshot, "firewall_verdicts", FLOW_KEY, row_key(row, FLOW_KEY));
}
