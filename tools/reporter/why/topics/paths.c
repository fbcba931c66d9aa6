// SPDX-License-Identifier: GPL-2.0
/* How a flow was routed, and why the check of its source failed. */
#include "match.h"
#include "model/address.h"
#include "why/topics/state.h"

/* ROUTE and RULE are in words. CHECK is what rp_filter makes of a way back. */
#define WAY_COLUMNS	"TYPE TABLE PREFIX PROTOCOL OIFS GATEWAYS DEV CHECK ROUTE RULE"

static const struct index paths = { "paths", "ID L4PROTO SRC SPORT DST DPORT WAY" };
static const struct index rules = { "ip_rules", "NETNS" };
static const struct index routes = { "ip_routes", "NETNS" };

static const struct row *path_of(const struct suspect *suspect, const char *way)
{
	return first_row(look_up(suspect, &paths, "%s %s",
				 row_key(suspect->flow, "ID L4PROTO SRC SPORT DST DPORT"),
				 way));
}

static uint32_t mark_of(const struct suspect *suspect)
{
	return cell_u64(related_row(suspect, "detail"), "MARK");
}

static const char *fact_mark(const struct suspect *suspect)
{
	return mark_of(suspect) ? strf("%#x", mark_of(suspect)) : "-";
}

static const struct row *first_hop(const struct suspect *suspect,
				   const struct row *route)
{
	const char *oifs = cell(route, "OIFS");

	return link_at(suspect, next_word(&oifs) ?: "-");
}

static struct row *way_of(const struct suspect *suspect, const struct row *route)
{
	struct row *way = made_row(WAY_COLUMNS, route);

	row_set(way, "DEV", cell(first_hop(suspect, route), "DEV"));
	row_set(way, "ROUTE", route_words(suspect, route));
	return way;
}

/* The rule and route are named only if they give what the kernel's look-up did. */
static struct row *explained_way(const struct suspect *suspect,
				 const struct row *path, struct routed packet)
{
	struct route_choice choice = choose_route(suspect, &packet);
	const char *type = choice.route ? cell(choice.route, "TYPE") :
			   cell(choice.rule, "ACTION");
	struct row *way;

	if (!choice.route && streq(type, "unreachable"))
		type = "none";
	if (!cell_is(path, "TYPE", type) ||
	    (is_known(cell(path, "PREFIX")) &&
	     !cell_is(path, "PREFIX", cell(choice.route, "PREFIX"))))
		return way_of(suspect, path);
	way = way_of(suspect, choice.route ?: path);
	if (!matches("main|local|default", cell(choice.rule, "TABLE")) ||
	    cell_u64(choice.rule, "MASK"))
		row_set(way, "RULE", rule_words(choice.rule));
	return way;
}

static const struct row *search_onward(const struct suspect *suspect)
{
	const struct row *path = path_of(suspect, "onward");
	const struct row *in = link_at(suspect, fact(suspect, "detail.IIF"));
	const char *src = cell(suspect->flow, "SRC");

	if (!path)
		return NULL;
	in = in ?: related_row(suspect, "dev");
	return explained_way(suspect, path, (struct routed){
		src, cell(suspect->flow, "DST"),
		own_address(suspect, src, NULL) ? "lo" : cell(in, "DEV"),
		vrf_of(suspect, in), mark_of(suspect),
	});
}

static const struct row *find_onward(const struct suspect *suspect)
{
	return found_once(suspect, search_onward);
}

/* What the flow's own look-up gave, or else a local sender's. */
static const char *fact_route_type(const struct suspect *suspect)
{
	const char *type = cell(path_of(suspect, "onward"), "TYPE");

	return is_known(type) ? type : fact(suspect, "to.TYPE");
}

/* As __fib_validate_source(), which is strict with a device that has no address. */
static const char *check_source(const struct suspect *suspect,
				const struct row *path)
{
	const struct row *dev = related_row(suspect, "dev");
	uint64_t filter = ipv4_setting(suspect, dev, "RP_FILTER");

	if (!is_known(cell(path, "TYPE")))
		return "-";
	if (cell_is(path, "TYPE", "local") &&
	    !ipv4_setting(suspect, dev, "ACCEPT_LOCAL"))
		return "local";
	if (!filter || route_uses(path, dev))
		return "passes";
	if (!matches("unicast|local", cell(path, "TYPE")))
		return "no-route";
	if (streq(fact(suspect, "dev_has_ipv4"), "no"))
		return "no-address";
	return filter == 1 ? "other-device" : "passes";
}

static bool counts_mark(const struct suspect *suspect)
{
	return ipv4_setting(suspect, related_row(suspect, "dev"), "SRC_VALID_MARK");
}

static const char *fact_src_valid_mark(const struct suspect *suspect)
{
	return is_known(fact(suspect, "dev.SRC_VALID_MARK")) ?
	       number_cell(counts_mark(suspect)) : "-";
}

static const struct row *way_back(const struct suspect *suspect, bool marked)
{
	const struct row *path = path_of(suspect, marked ? "back-marked" : "back");
	const struct row *onward = path_of(suspect, "onward");
	struct row *way;

	if (!path)
		return NULL;
	way = explained_way(suspect, path, (struct routed){
		cell(suspect->flow, "DST"), cell(suspect->flow, "SRC"),
		cell_is(onward, "TYPE", "unicast") ?
		cell(first_hop(suspect, onward), "DEV") : "lo",
		related_row(suspect, "vrf"), marked ? mark_of(suspect) : 0,
	});
	row_set(way, "CHECK", check_source(suspect, path));
	return way;
}

/* The way back that the kernel checks. */
static const struct row *search_reverse(const struct suspect *suspect)
{
	return way_back(suspect, mark_of(suspect) && counts_mark(suspect));
}

static const struct row *find_reverse(const struct suspect *suspect)
{
	return found_once(suspect, search_reverse);
}

/* The one that it would check if src_valid_mark were the other way. */
static const struct row *search_other_reverse(const struct suspect *suspect)
{
	return mark_of(suspect) ? way_back(suspect, !counts_mark(suspect)) : NULL;
}

static const struct row *find_other_reverse(const struct suspect *suspect)
{
	return found_once(suspect, search_other_reverse);
}

static const struct row *with_rule(struct row *way, const struct row *rule)
{
	row_set(way, "RULE", rule_words(rule));
	return way;
}

/* A way back by the flow's own device, which a packet with some mark would take. */
static const struct row *find_marked_way(const struct suspect *suspect)
{
	for_each_in_list(item, look_up(suspect, &rules, "%s", suspect->netns)) {
		struct routed packet = {
			cell(suspect->flow, "DST"), cell(suspect->flow, "SRC"), "lo",
			.mark = cell_u64(item->row, "MARK"),
		};
		struct route_choice choice;

		if (!packet.mark || packet.mark == mark_of(suspect))
			continue;
		choice = choose_route(suspect, &packet);
		if (route_uses(choice.route, related_row(suspect, "dev")))
			return with_rule(way_of(suspect, choice.route), item->row);
	}
	return NULL;
}

static const struct row *rule_for_table(const struct suspect *suspect,
					const struct row *route)
{
	bool v6 = strchr(cell(route, "PREFIX"), ':');

	for_each_in_list(item, look_up(suspect, &rules, "%s", suspect->netns))
		if (cell_is(item->row, "TABLE", cell(route, "TABLE")) &&
		    !!strchr(cell(item->row, "TO"), ':') == v6)
			return item->row;
	return NULL;
}

/* A route to the destination in a table that did not decide, and its first rule. */
static const struct row *find_unused_way(const struct suspect *suspect)
{
	const char *used = cell(find_onward(suspect), "TABLE");

	for_each_in_list(item, look_up(suspect, &routes, "%s", suspect->netns)) {
		const char *table = cell(item->row, "TABLE");

		if (cell_is(item->row, "TYPE", "unicast") && !streq(table, used) &&
		    best_route(suspect, table, cell(suspect->flow, "DST"), NULL) ==
		    item->row)
			return with_rule(way_of(suspect, item->row),
					 rule_for_table(suspect, item->row));
	}
	return NULL;
}

/* A way back by the flow's own device, in a table that the check did not use. */
static const struct row *find_unused_way_back(const struct suspect *suspect)
{
	const struct row *reverse = find_reverse(suspect);

	if (!matches("other-device|no-route", cell(reverse, "CHECK")))
		return NULL;
	for_each_in_list(item, look_up(suspect, &routes, "%s", suspect->netns)) {
		const char *table = cell(item->row, "TABLE");

		if (!matches("main|local", table) && !cell_is(reverse, "TABLE", table) &&
		    route_uses(item->row, related_row(suspect, "dev")) &&
		    best_route(suspect, table, cell(suspect->flow, "SRC"), NULL) == item->row)
			return way_of(suspect, item->row);
	}
	return NULL;
}

/* A route in a table that nothing leads to. A VRF's table needs no rule of its own. */
static const struct row *find_ruleless_way(const struct suspect *suspect)
{
	if (!is_known(fact(suspect, "now.listed_routes")))
		return NULL;
	for_each_in_list(item, look_up(suspect, &routes, "%s", suspect->netns))
		if (cell_is(item->row, "TYPE", "unicast") && !rule_for_table(suspect, item->row) &&
		    !vrf_of(suspect, first_hop(suspect, item->row)))
			return way_of(suspect, item->row);
	return NULL;
}

/* The route that the flow would take if its own were not there. */
static const struct row *find_hidden_way(const struct suspect *suspect)
{
	const char *table = cell(find_onward(suspect), "TABLE");
	const char *dst = cell(suspect->flow, "DST");
	const struct row *route = best_route(suspect, table, dst, NULL);

	route = route ? best_route(suspect, table, dst, route) : NULL;
	return cell_is(route, "TYPE", "unicast") ? way_of(suspect, route) : NULL;
}

static const char *has_default(const struct suspect *suspect, const char *prefix)
{
	for_each_in_list(item, look_up(suspect, &routes, "%s", suspect->netns))
		if (cell_is(item->row, "PREFIX", prefix) &&
		    cell_is(item->row, "TYPE", "unicast"))
			return "yes";
	return is_known(fact(suspect, "now.listed_routes")) ? "no" : "-";
}

static const char *fact_default_route4(const struct suspect *suspect)
{
	return has_default(suspect, "0.0.0.0/0");
}

static const char *fact_default_route6(const struct suspect *suspect)
{
	return has_default(suspect, "::/0");
}

static const struct fact facts[] = {
	{ "mark", fact_mark },
	{ "route_type", fact_route_type },
	{ "src_valid_mark", fact_src_valid_mark },
	{ "default_route4", fact_default_route4 },
	{ "default_route6", fact_default_route6 },
	{}
};

static const struct relation relations[] = {
	{ "onward", .columns = WAY_COLUMNS, .find = find_onward },
	{ "reverse", .columns = WAY_COLUMNS, .find = find_reverse },
	{ "other_reverse", .columns = WAY_COLUMNS, .find = find_other_reverse },
	{ "marked_way", .columns = WAY_COLUMNS, .find = find_marked_way },
	{ "unused_way", .columns = WAY_COLUMNS, .find = find_unused_way },
	{ "unused_way_back", .columns = WAY_COLUMNS, .find = find_unused_way_back },
	{ "ruleless_way", .columns = WAY_COLUMNS, .find = find_ruleless_way },
	{ "hidden_way", .columns = WAY_COLUMNS, .find = find_hidden_way },
	{}
};

const struct topic paths_topic = { facts, relations };
