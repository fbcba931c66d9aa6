/* SPDX-License-Identifier: GPL-2.0 */
/* Dropped flows, and what the module knows of them beyond their addresses. */
#ifndef MODEL_FLOWS_H
#define MODEL_FLOWS_H

#include "model/snapshot.h"

/* The columns that a row of "flows" shares with its row of "flow_details". */
#define FLOW_KEY "ID VLAN L4PROTO SRC SPORT DST DPORT ICMP"

/* Returns NULL if @flow is NULL, or if the module kept no details for it. */
const struct row *flow_details(const struct snapshot *snapshot,
			       const struct row *flow);
/*
 * Conntrack keeps an ICMP query's identifier where the ports would be. This is
 * false for such a row of "flow_details", but not for an error about a port.
 */
bool connection_has_ports(const struct row *details);

/* Counts the drops, other than noise, that may be IP but have no known flow. */
uint64_t drops_without_flow(const struct snapshot *snapshot);

/* An IP protocol as the column L4PROTO has it: "tcp", or the number. */
const char *protocol_name(uint8_t protocol);
/* The protocol that has such a name, or -1, as for a number. */
int protocol_named(const char *name);
/* The firewall's verdict on a row of "flows", or on the rest of one of "drops"; or NULL. */
const struct row *flow_verdict(const struct snapshot *snapshot, const struct row *row);

#endif
