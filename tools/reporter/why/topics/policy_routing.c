// SPDX-License-Identifier: GPL-2.0
/*
 * Going through the policy rules and routing tables as the kernel does. Its own
 * look-up gives the result; this finds which rule and route led to it.
 */
#include "model/address.h"
#include "why/topics/state.h"

#define MAX_HOPS_SHOWN	4

enum answer { NO, YES, MAYBE };

static const struct index rules = { "ip_rules", "NETNS" };
static const struct index routes = { "ip_routes", "NETNS TABLE PREFIX" };

/* Of the routes of one prefix, that with the least metric after @than. */
static const struct row *least_metric(const struct row_list *list,
				      const struct row *than)
{
	const struct row *best = NULL;
	bool after = !than;

	for_each_in_list(item, list) {
		if (after && (!best || cell_u64(item->row, "METRIC") <
				       cell_u64(best, "METRIC")))
			best = item->row;
		after |= item->row == than;
	}
	return best;
}

const struct row *best_route(const struct suspect *suspect, const char *table,
			     const char *address, const struct row *than)
{
	unsigned int most = address_parse(address).size * 8;
	const struct row *best = NULL;

	if (than && prefix_length(cell(than, "PREFIX")) < most)
		most = prefix_length(cell(than, "PREFIX"));
	for (int bits = most; !best && bits >= 0; bits--, than = NULL)
		best = least_metric(look_up(suspect, &routes, "%s %s %s",
					    suspect->netns, table,
					    prefix_of(address, bits)), than);
	return best;
}

bool route_uses(const struct row *route, const struct row *link)
{
	return link && has_word(cell(route, "OIFS"), cell(link, "IFINDEX"));
}

static enum answer selects(const struct row *rule, const struct routed *packet)
{
	const char *from = cell(rule, "FROM"), *iif = cell(rule, "IIF");

	if (!prefix_covers(cell(rule, "TO"), packet->dst) ||
	    (prefix_length(from) && !prefix_covers(from, packet->src)) ||
	    (is_known(iif) && !streq(iif, packet->iif)) ||
	    is_known(cell(rule, "OIF")) ||
	    (packet->mark ^ cell_u64(rule, "MARK")) & cell_u64(rule, "MASK"))
		return NO;
	return cell_u64(rule, "OTHER") ? MAYBE : YES;
}

static enum answer applies(const struct row *rule, const struct routed *packet)
{
	enum answer answer = selects(rule, packet);

	if (!strchr(cell(rule, "TO"), ':') != !strchr(packet->dst, ':'))
		return NO;
	return cell_u64(rule, "NOT") && answer != MAYBE ? !answer : answer;
}

/* NULL if the search goes on with the next rule. */
static const struct row *route_by(const struct suspect *suspect,
				  const struct row *rule,
				  const struct routed *packet)
{
	const char *table = cell(rule, "TABLE");
	const struct row *route;

	if (streq(table, "vrf"))
		table = cell(packet->vrf, "TAG");
	route = best_route(suspect, table, packet->dst, NULL);
	if (cell_is(route, "TYPE", "throw"))
		return NULL;
	if (is_known(cell(rule, "SUPPRESS")) && cell_is(route, "TYPE", "unicast") &&
	    prefix_length(cell(route, "PREFIX")) <= cell_u64(rule, "SUPPRESS"))
		return NULL;
	return route;
}

struct route_choice choose_route(const struct suspect *suspect,
				 const struct routed *packet)
{
	bool known = is_known(fact(suspect, "now.listed_routes"));
	uint64_t skip_to = 0;

	for_each_in_list(item, look_up(suspect, &rules, "%s", suspect->netns)) {
		const struct row *rule = item->row, *route = NULL;
		enum answer answer = applies(rule, packet);

		if (answer == NO || cell_u64(rule, "PREF") < skip_to ||
		    cell_is(rule, "ACTION", "nop"))
			continue;
		if (cell_is(rule, "ACTION", "lookup")) {
			route = route_by(suspect, rule, packet);
			if (!route)
				continue;
		}
		known &= answer == YES;
		if (!cell_is(rule, "ACTION", "goto"))
			return (struct route_choice){ rule, route, known };
		skip_to = cell_u64(rule, "GOTO");
	}
	return (struct route_choice){ .known = known };
}

static const char *word_if(const char *name, const char *value)
{
	return is_known(value) ? strf(" %s %s", name, value) : "";
}

const char *route_words(const struct suspect *suspect, const struct row *route)
{
	const char *oifs = cell(route, "OIFS"), *gateways = cell(route, "GATEWAYS");
	const char *words = cell(route, "PREFIX"), *oif, *gateway;
	bool unicast = cell_is(route, "TYPE", "unicast");

	if (!is_known(words))
		return "-";
	if (!prefix_length(words))
		words = "default";
	if (!unicast)
		words = strf("%s %s", cell(route, "TYPE"), words);
	for (int i = 0; unicast && i < MAX_HOPS_SHOWN; i++) {
		oif = next_word(&oifs);
		gateway = next_word(&gateways);
		if (!oif || !gateway)
			break;
		words = strf("%s%s%s", words,
			     word_if("via", streq(gateway, "direct") ? "-" : gateway),
			     word_if("dev", cell(link_at(suspect, oif), "DEV")));
	}
	return strf("%s%s%s", words,
		    cell_is(route, "TABLE", "main") ? "" :
		    word_if("table", cell(route, "TABLE")),
		    word_if("proto", cell(route, "PROTOCOL")));
}

static const char *mark_words(const struct row *rule)
{
	uint32_t mark = cell_u64(rule, "MARK"), mask = cell_u64(rule, "MASK");

	if (!mask)
		return "-";
	return mask == UINT32_MAX ? strf("%#x", mark) : strf("%#x/%#x", mark, mask);
}

const char *rule_words(const struct row *rule)
{
	const char *from = cell(rule, "FROM"), *to = cell(rule, "TO");
	const char *action = cell(rule, "ACTION");

	if (!rule)
		return "-";
	return strf("%s:%s from %s%s%s%s%s %s%s", cell(rule, "PREF"),
		    cell_u64(rule, "NOT") ? " not" : "",
		    prefix_length(from) ? from : "all",
		    prefix_length(to) ? word_if("to", to) : "",
		    word_if("fwmark", mark_words(rule)),
		    word_if("iif", cell(rule, "IIF")),
		    cell_u64(rule, "OTHER") ? " ..." : "", action,
		    streq(action, "lookup") ? strf(" %s", cell(rule, "TABLE")) : "");
}
