/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Connections through NAT. A connection is a row with L4PROTO, and with
 * ORIG_ and NAT_ before each of SRC, SPORT, DST and DPORT: what its initiator
 * sent, before and after NAT. "flow_details", "connections" and
 * "ipvs_connections" have such rows.
 */
#ifndef MODEL_CONNECTION_H
#define MODEL_CONNECTION_H

#include "model/table.h"

/* Cells. */
struct tuple {
	const char *proto, *src, *sport, *dst, *dport;
};

/* The destination is translated before routing, and the source after it. */
enum stage { BEFORE_NAT, AFTER_DNAT, AFTER_NAT, NR_STAGES };

struct tuple flow_tuple(const struct row *flow);
struct tuple connection_tuple(const struct row *connection, enum stage stage);
struct tuple tuple_reversed(struct tuple tuple);
/* For a map. */
const char *tuple_key(struct tuple tuple);
/* "192.0.2.1:40000 > 192.0.2.2:53" */
const char *tuple_words(struct tuple tuple);
/* What those share that compete for source ports: "tcp 192.0.2.1 > [::1]:80". */
const char *port_pool(struct tuple tuple);

bool has_snat(const struct row *connection);
bool has_dnat(const struct row *connection);
/* The number of "tcp", "udp" or "sctp", and otherwise 0. */
uint8_t port_protocol(const char *name);

#endif
