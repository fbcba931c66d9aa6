// SPDX-License-Identifier: GPL-2.0
/*
 * Policy rules, and the routes of every table that cover an address of a
 * dropped flow. A look-up tells where a packet went; these name the rule or
 * route that refused it, and the route that it might have taken.
 */
#include <errno.h>
#include <sys/socket.h>
#include <linux/fib_rules.h>
#include <linux/rtnetlink.h>

#include "host/routes.h"
#include "host/state/inquiry.h"
#include "model/address.h"

#define MAX_ROUTES	20000
#define MAX_RULES	4096
#define MAX_GATEWAYS	64
/* So many routes are kept whatever they cover, so that a small namespace is complete. */
#define FEW_ROUTES	64

struct reading {
	struct inquiry *inquiry;
	struct table *drafts;
	struct table *addresses;	/* of the flows, and their gateways */
	struct map prefixes;	/* of those, for each length that was seen */
	size_t nr_routes;
};

static const char *table_name(uint32_t id)
{
	static const char names[][8] = { "default", "main", "local" };

	return id >= RT_TABLE_DEFAULT && id <= RT_TABLE_LOCAL ?
	       names[id - RT_TABLE_DEFAULT] : strf("%u", id);
}

static const char *route_type(unsigned int type)
{
	static const char names[][12] = {
		[RTN_UNICAST] = "unicast", [RTN_LOCAL] = "local",
		[RTN_BROADCAST] = "broadcast", [RTN_ANYCAST] = "local",
		[RTN_MULTICAST] = "multicast", [RTN_BLACKHOLE] = "blackhole",
		[RTN_UNREACHABLE] = "unreachable", [RTN_PROHIBIT] = "prohibit",
		[RTN_THROW] = "throw",
	};

	return type && type < ARRAY_SIZE(names) ? names[type] : "-";
}

static const char *origin_name(unsigned int protocol)
{
	static const char names[][7] = {
		[RTPROT_KERNEL] = "kernel", [RTPROT_STATIC] = "static",
		[RTPROT_RA] = "ra", [RTPROT_ZEBRA] = "zebra",
		[RTPROT_BIRD] = "bird", [RTPROT_DHCP] = "dhcp",
	};

	if (protocol < ARRAY_SIZE(names) && *names[protocol])
		return names[protocol];
	return protocol == RTPROT_BOOT ? "-" : strf("%u", protocol);
}

static const char *prefix_text(int family, struct span address,
			       unsigned int length)
{
	if (!address.len)
		return family == AF_INET6 ? "::/0" : "0.0.0.0/0";
	return prefix_of(span_address(address), length);
}

static void append(struct row *row, const char *column, const char *word,
		   bool first)
{
	row_set(row, column, first ? word : strf("%s,%s", cell(row, column), word));
}

/* OIFS and GATEWAYS are lists that keep in step; "direct" is no gateway. */
static void add_next_hop(struct row *row, uint32_t ifindex, struct span attrs)
{
	const char *gateway = route_gateway(attrs);
	bool first = !is_known(cell(row, "OIFS"));

	append(row, "OIFS", strf("%u", ifindex), first);
	append(row, "GATEWAYS", is_known(gateway) ? gateway : "direct", first);
}

static void add_next_hops(struct row *row, struct span list)
{
	struct rtnexthop hop;

	for (; list.len; list = span_skip(list, hop.rtnh_len)) {
		span_copy(list, &hop, sizeof(hop));
		if (hop.rtnh_len < sizeof(hop) || hop.rtnh_len > list.len)
			break;
		add_next_hop(row, hop.rtnh_ifindex,
			     span_skip((struct span){ list.data, hop.rtnh_len },
				       sizeof(hop)));
	}
}

bool parse_route(struct span message, struct row *row)
{
	struct span attrs = span_skip(message, sizeof(struct rtmsg));
	struct span oif = span_attr(attrs, RTA_OIF);
	struct rtmsg header;

	span_copy(message, &header, sizeof(header));
	row_set(row, "TYPE", route_type(header.rtm_type));
	row_set(row, "TABLE", table_name(span_u32(span_attr(attrs, RTA_TABLE), 0)));
	row_set(row, "PREFIX", prefix_text(header.rtm_family,
					   span_attr(attrs, RTA_DST),
					   header.rtm_dst_len));
	row_set(row, "PROTOCOL", origin_name(header.rtm_protocol));
	row_set_u64(row, "METRIC", span_u32(span_attr(attrs, RTA_PRIORITY), 0));
	if (oif.len)
		add_next_hop(row, span_u32(oif, 0), attrs);
	add_next_hops(row, span_attr(attrs, RTA_MULTIPATH));
	return !(header.rtm_flags & RTM_F_CLONED) &&
	       (header.rtm_family == AF_INET || header.rtm_family == AF_INET6);
}

static const char *rule_action(unsigned int action)
{
	static const char names[][12] = {
		[FR_ACT_TO_TBL] = "lookup", [FR_ACT_GOTO] = "goto",
		[FR_ACT_BLACKHOLE] = "blackhole", [FR_ACT_PROHIBIT] = "prohibit",
		[FR_ACT_UNREACHABLE] = "unreachable",
	};

	return action < ARRAY_SIZE(names) && *names[action] ? names[action] : "nop";
}

/* OTHER says that the rule tests something that has no column. */
static void take_selector(struct row *row, unsigned int type, struct span value)
{
	static const char numbers[][9] = {
		[FRA_PRIORITY] = "PREF", [FRA_FWMARK] = "MARK",
		[FRA_FWMASK] = "MASK", [FRA_GOTO] = "GOTO",
		[FRA_SUPPRESS_PREFIXLEN] = "SUPPRESS",
	};

	if (type == FRA_SUPPRESS_PREFIXLEN && span_u32(value, 0) == UINT32_MAX)
		return;
	if (type < ARRAY_SIZE(numbers) && *numbers[type])
		row_set_u64(row, numbers[type], span_u32(value, 0));
	else if (type == FRA_IIFNAME || type == FRA_OIFNAME)
		row_set_raw(row, type == FRA_IIFNAME ? "IIF" : "OIF", span_string(value));
	else if (type == FRA_L3MDEV)
		row_set(row, "TABLE", "vrf");
	else if (type != FRA_SRC && type != FRA_DST && type != FRA_TABLE &&
		 type != FRA_PROTOCOL && type != FRA_FLOW && type != FRA_PAD)
		row_set(row, "OTHER", "1");
}

bool parse_ip_rule(struct span message, struct row *row)
{
	struct span attrs = span_skip(message, sizeof(struct fib_rule_hdr)), value;
	struct fib_rule_hdr header;
	unsigned int type;

	span_copy(message, &header, sizeof(header));
	row_set(row, "PREF", "0");
	row_set(row, "ACTION", rule_action(header.action));
	row_set(row, "TABLE", table_name(span_u32(span_attr(attrs, FRA_TABLE), 0)));
	row_set(row, "FROM", prefix_text(header.family, span_attr(attrs, FRA_SRC),
					 header.src_len));
	row_set(row, "TO", prefix_text(header.family, span_attr(attrs, FRA_DST),
				       header.dst_len));
	row_set_u64(row, "NOT", !!(header.flags & FIB_RULE_INVERT));
	row_set_u64(row, "OTHER", !!header.tos);
	while (span_next(&attrs, &type, &value))
		take_selector(row, type, value);
	return header.family == AF_INET || header.family == AF_INET6;
}

static void take_rule(struct span message, void *context)
{
	struct reading *reading = context;
	struct row *row = table_add(reading->drafts);

	reading->drafts->nr_rows = 0;
	if (!parse_ip_rule(message, row))
		return;
	/* Several rules can have one preference. */
	row = inquiry_keep(reading->inquiry, row);
	row_set_u64(row, "PLACE", row->table->nr_rows);
}

static void list_addresses(struct reading *reading)
{
	const struct table *paths = snapshot_table(reading->inquiry->visit->snapshot, "paths");
	struct table *all = table_new(&scratch, "", "ADDR");

	for_each_lead(lead, reading->inquiry->leads)
		for (int end = 0; lead->symptom & ROUTING_SYMPTOMS && end < 2; end++)
			row_set(table_add(all), "ADDR", cell(lead->flow, end ? "DST" : "SRC"));
	for (size_t i = 0; i < paths->nr_rows && i < MAX_GATEWAYS; i++)
		row_set(table_add(all), "ADDR", cell(paths->rows[i], "GATEWAYS"));
	reading->addresses = table_group(all, "ADDR", "");
}

static bool covers_a_flow(struct reading *reading, const char *prefix)
{
	unsigned int length = prefix_length(prefix);
	void **seen = map_slot(&reading->prefixes, strf("%u", length));

	if (!*seen) {
		*seen = reading;
		for_each_row(row, reading->addresses) {
			const char *network = prefix_of(cell(row, "ADDR"), length);

			*map_slot(&reading->prefixes, network) = row;
		}
	}
	return !length || map_get(&reading->prefixes, prefix);
}

static void take_route(struct span message, void *context)
{
	struct reading *reading = context;
	struct row *row = table_add(reading->drafts);

	reading->drafts->nr_rows = 0;
	if (parse_route(message, row) &&
	    (++reading->nr_routes <= FEW_ROUTES || covers_a_flow(reading, cell(row, "PREFIX"))))
		inquiry_keep(reading->inquiry, row);
}

/* Returns whether all was read. Both requests begin with the family. */
static bool dump(struct reading *reading, const char *table, int type,
		 size_t limit, void (*take)(struct span, void *))
{
	struct visit *visit = reading->inquiry->visit;
	struct rtmsg all = {};
	int error;

	reading->drafts = inquiry_drafts(reading->inquiry, table);
	error = netlink_ask_some(NETLINK_ROUTE,
				 netlink_request(type, NLM_F_DUMP, &all, sizeof(all)),
				 limit, snapshot_table(visit->snapshot, table), take,
				 reading);
	if (error != E2BIG && error != EOPNOTSUPP)
		visit_failed(visit, "routing tables", error);
	return !error;
}

void ask_routing_tables(struct inquiry *inquiry)
{
	struct reading reading = { inquiry };
	bool whole;

	if (!(inquiry->symptoms & ROUTING_SYMPTOMS))
		return;
	list_addresses(&reading);
	whole = dump(&reading, "ip_rules", RTM_GETRULE, MAX_RULES, take_rule);
	whole &= dump(&reading, "ip_routes", RTM_GETROUTE, MAX_ROUTES, take_route);
	if (whole)
		visit_set(inquiry->visit, "listed_routes",
			  reading.nr_routes <= FEW_ROUTES ? "all" : "covering");
	map_free(&reading.prefixes);
}
