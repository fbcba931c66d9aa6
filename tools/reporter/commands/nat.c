// SPDX-License-Identifier: GPL-2.0
#include "commands/nat.h"
#include "model/address.h"
#include "model/flows.h"

#define ADDED	"CT CT_DIR ORIG_SRC ORIG_SPORT ORIG_DST ORIG_DPORT " \
		"NAT_SRC NAT_SPORT NAT_DST NAT_DPORT"

struct end {
	const char *address, *port;
};

struct ends {
	struct end from, to;
};

struct table *flows_with_nat(const struct snapshot *snapshot)
{
	struct table *flows = snapshot_table(snapshot, "flows"), *joined;
	const char *columns = "";
	size_t nr_own = 0;

	for (size_t i = 0; i < flows->nr_columns; i++) {
		if (!flows->types[i])
			continue;
		columns = strf("%s %s", columns, flows->columns[i]);
		nr_own++;
	}
	joined = table_new(&scratch, "flows", strf("%s " ADDED, columns));
	for_each_row(flow, flows) {
		const struct row *details = flow_details(snapshot, flow);
		struct row *row = table_add_copy(joined, flow);

		for (size_t i = nr_own; i < joined->nr_columns; i++)
			row->cells[i] = cell(details, joined->columns[i]);
	}
	return joined;
}

static struct end end_of(const struct row *flow, const char *address,
			 const char *port)
{
	return (struct end){
		cell(flow, address),
		connection_has_ports(flow) ? cell(flow, port) : "-",
	};
}

static struct ends turned_round(struct ends ends)
{
	return (struct ends){ ends.to, ends.from };
}

static bool cells_differ(const char *a, const char *b)
{
	return is_known(a) && is_known(b) && !streq(a, b);
}

static bool differ(struct end a, struct end b)
{
	return cells_differ(a.address, b.address) || cells_differ(a.port, b.port);
}

static const char *end_words(struct end end)
{
	return address_and_port(end.address, end.port);
}

/* Returns the ends of one side of NAT that the packet lacks, or "" for none. */
static const char *side_words(const char *side, struct ends ends,
			      struct ends packet)
{
	bool from = differ(ends.from, packet.from), to = differ(ends.to, packet.to);

	if (!from && !to)
		return "";
	return strf("%s NAT:%s%s", side,
		    from ? strf(" from %s", end_words(ends.from)) : "",
		    to ? strf(" to %s", end_words(ends.to)) : "");
}

const char *nat_words(const struct row *flow)
{
	struct ends packet = { end_of(flow, "SRC", "SPORT"),
			       end_of(flow, "DST", "DPORT") };
	struct ends client = { end_of(flow, "ORIG_SRC", "ORIG_SPORT"),
			       end_of(flow, "ORIG_DST", "ORIG_DPORT") };
	struct ends server = { end_of(flow, "NAT_SRC", "NAT_SPORT"),
			       end_of(flow, "NAT_DST", "NAT_DPORT") };
	bool is_reply = cell_is(flow, "CT_DIR", "reply");
	const char *before, *after;

	if (!differ(client.from, server.from) && !differ(client.to, server.to))
		return NULL;
	/* An ICMP error has the entry of the connection that it is about. */
	if (!is_known(cell(flow, "CT_DIR")) ||
	    (cell_is(flow, "CT", "related") && is_known(cell(flow, "ICMP"))))
		return strf("connection %s > %s, after NAT %s > %s",
			    end_words(client.from), end_words(client.to),
			    end_words(server.from), end_words(server.to));
	before = side_words("before", is_reply ? turned_round(server) : client, packet);
	after = side_words("after", is_reply ? turned_round(client) : server, packet);
	if (!*before && !*after)
		return NULL;
	return strf("%s%s%s", before, *before && *after ? "; " : "", after);
}
