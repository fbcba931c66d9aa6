// SPDX-License-Identifier: GPL-2.0
#include <netinet/in.h>

#include "model/address.h"
#include "model/connection.h"

struct tuple flow_tuple(const struct row *flow)
{
	return (struct tuple){
		cell(flow, "L4PROTO"), cell(flow, "SRC"), cell(flow, "SPORT"),
		cell(flow, "DST"), cell(flow, "DPORT"),
	};
}

struct tuple connection_tuple(const struct row *connection, enum stage stage)
{
	bool snat = stage >= AFTER_NAT, dnat = stage >= AFTER_DNAT;

	return (struct tuple){
		cell(connection, "L4PROTO"),
		cell(connection, snat ? "NAT_SRC" : "ORIG_SRC"),
		cell(connection, snat ? "NAT_SPORT" : "ORIG_SPORT"),
		cell(connection, dnat ? "NAT_DST" : "ORIG_DST"),
		cell(connection, dnat ? "NAT_DPORT" : "ORIG_DPORT"),
	};
}

struct tuple tuple_reversed(struct tuple tuple)
{
	return (struct tuple){
		tuple.proto, tuple.dst, tuple.dport, tuple.src, tuple.sport,
	};
}

const char *tuple_key(struct tuple tuple)
{
	return strf("%s %s %s %s %s", tuple.proto, tuple.src, tuple.sport,
		    tuple.dst, tuple.dport);
}

const char *tuple_words(struct tuple tuple)
{
	return strf("%s > %s", address_and_port(tuple.src, tuple.sport),
		    address_and_port(tuple.dst, tuple.dport));
}

const char *port_pool(struct tuple tuple)
{
	tuple.sport = "-";
	return strf("%s %s", tuple.proto, tuple_words(tuple));
}

static bool differ(const struct row *row, const char *before, const char *after)
{
	return is_known(cell(row, before)) && is_known(cell(row, after)) &&
	       !cell_is(row, before, cell(row, after));
}

bool has_snat(const struct row *connection)
{
	return differ(connection, "ORIG_SRC", "NAT_SRC") ||
	       differ(connection, "ORIG_SPORT", "NAT_SPORT");
}

bool has_dnat(const struct row *connection)
{
	return differ(connection, "ORIG_DST", "NAT_DST") ||
	       differ(connection, "ORIG_DPORT", "NAT_DPORT");
}

uint8_t port_protocol(const char *name)
{
	if (streq(name, "tcp"))
		return IPPROTO_TCP;
	if (streq(name, "udp"))
		return IPPROTO_UDP;
	return streq(name, "sctp") ? IPPROTO_SCTP : 0;
}
