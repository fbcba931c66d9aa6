// SPDX-License-Identifier: GPL-2.0
/* Which tc filter, Open vSwitch flow or device's BPF program dropped a flow. */
#include <stdio.h>
#include <sys/param.h>

#include "match.h"
#include "model/address.h"
#include "why/topic.h"

/* The host is read after the module, and on a large one that takes a while. */
#define READING_MS	60000

static const struct index filters = { "filters", "NETNS IFINDEX" };
static const struct index programs = { "programs", "NETNS IFINDEX HOOK" };

/* The hooks at which the row's location lies, as a pattern. */
static const char *hooks_of(const struct suspect *suspect)
{
	const char *reason = fact(suspect, "reason"), *at = fact(suspect, "at");

	if (cell_is(suspect->row, "MODULE", "openvswitch") || starts_with(reason, "OVS_"))
		return "openvswitch";
	if (streq(reason, "TC_INGRESS") ||
	    matches("__netif_receive_skb_core|sch_handle_ingress", at))
		return "ingress";
	if (streq(reason, "TC_EGRESS") || streq(at, "sch_handle_egress"))
		return "egress";
	if (strstr(at, "redirect") || strstr(at, "bpf"))
		return "ingress|egress";
	return streq(reason, "none") && streq(at, "__dev_queue_xmit") ? "egress|queue" : "queue";
}

static bool is_among_ports(const char *range, const char *port)
{
	uint64_t low, high, number;

	return sscanf(range, "%" SCNu64 "-%" SCNu64, &low, &high) == 2 &&
	       parse_u64(port, &number) && number >= low && number <= high;
}

enum fit { FITS_NOT, FITS_PERHAPS, FITS };

static enum fit field_fit(const struct row *filter, const char *column, const struct row *packet,
			  bool (*covers)(const char *only, const char *value))
{
	const char *only = cell(filter, strf("ONLY_%s", column)), *value = cell(packet, column);

	if (!is_known(only))
		return FITS;
	if (!is_known(value))
		return FITS_PERHAPS;
	return covers(only, value) ? FITS : FITS_NOT;
}

static enum fit filter_fit(const struct row *filter, const struct suspect *suspect)
{
	enum fit fit = cell_u64(filter, "EXACT") ? FITS : FITS_PERHAPS;
	const struct row *flow = suspect->flow;

	/* Behind a VLAN tag, a filter and the module can see different protocols. */
	if (!matches("ipv4|ipv6|arp", cell(suspect->row, "PROTO")))
		return FITS_PERHAPS;
	if (is_known(cell(flow, "VLAN")))
		fit = FITS_PERHAPS;
	fit = MIN(fit, field_fit(filter, "PROTO", suspect->row, streq));
	fit = MIN(fit, field_fit(filter, "L4PROTO", flow, streq));
	fit = MIN(fit, field_fit(filter, "SRC", flow, prefix_covers));
	fit = MIN(fit, field_fit(filter, "DST", flow, prefix_covers));
	fit = MIN(fit, field_fit(filter, "SPORT", flow, is_among_ports));
	return MIN(fit, field_fit(filter, "DPORT", flow, is_among_ports));
}

/* A filter that counts has to have counted, and not only before the last drop. */
static bool was_at_work(const struct row *filter, const struct suspect *suspect)
{
	uint64_t age = cell_u64(suspect->flow ?: suspect->row, "AGE_MS");

	return !cell_is(filter, "DROPS", "0") &&
	       cell_u64(filter, "IDLE_MS") <= add_u64(age, READING_MS);
}

/* Whether @stop, which drops all of the flow, keeps it from ever reaching @filter. */
static bool is_behind(const struct row *filter, const struct row *stop)
{
	return stop && cell_is(filter, "HOOK", cell(stop, "HOOK")) &&
	       cell_is(filter, "PARENT", cell(stop, "PARENT")) &&
	       cell_is(filter, "CHAIN", cell(stop, "CHAIN")) &&
	       cell_u64(filter, "PREF") > cell_u64(stop, "PREF");
}

/* What the filters that count have dropped at those hooks. */
static uint64_t counted_drops(const struct row_list *list, const char *hooks)
{
	uint64_t drops = 0;

	for_each_in_list(item, list)
		if (matches(hooks, cell(item->row, "HOOK")))
			drops = add_u64(drops, cell_u64(item->row, "DROPS"));
	return drops;
}

/*
 * A program counts nothing, so it is a suspect unless the counters of others
 * account for the whole row. Only a program can be behind a failed redirect.
 */
static const struct row_list *search_filters(const struct suspect *suspect)
{
	const struct row_list *all = look_up(suspect, &filters, "%s %s", suspect->netns,
					     cell(suspect->row, "IFINDEX"));
	const char *hooks = hooks_of(suspect);
	bool only_programs = streq(hooks, "ingress|egress");
	const struct row_list *found = NULL, *counting = NULL;
	const struct row *stop = NULL;

	for_each_in_list(item, all) {
		const struct row *filter = item->row;
		enum fit fit;

		if (!matches(hooks, cell(filter, "HOOK")) || !was_at_work(filter, suspect) ||
		    is_behind(filter, stop) || (only_programs && !cell_u64(filter, "PROG")))
			continue;
		fit = filter_fit(filter, suspect);
		if (fit == FITS_NOT)
			continue;
		if (fit == FITS && cell_is(filter, "KIND", "drop") && !stop)
			stop = filter;
		found = row_list_add(found, filter);
		if (is_known(cell(filter, "DROPS")))
			counting = row_list_add(counting, filter);
	}
	if (counting && counted_drops(all, hooks) >= cell_u64(suspect->row, "COUNT"))
		found = counting;
	return row_list_reversed(found);
}

static const struct row_list *list_filters(const struct suspect *suspect)
{
	const void **kept = remembered(suspect, "filters %p %p", suspect->row, suspect->flow);

	/* The list is kept behind a head of its own, since it may be empty. */
	if (!*kept)
		*kept = row_list_add(search_filters(suspect), NULL);
	return ((const struct row_list *)*kept)->next;
}

/* The filter to blame, if just one is left. */
static const struct row *find_culprit(const struct suspect *suspect)
{
	const struct row_list *list = list_filters(suspect);

	return list && !list->next ? list->row : NULL;
}

static const struct row *find_target(const struct suspect *suspect)
{
	return link_at(suspect, cell(find_culprit(suspect), "TARGET"));
}

static const struct row *find_xdp(const struct suspect *suspect)
{
	return first_row(look_up(suspect, &programs, "%s %s xdp", suspect->netns,
				 cell(suspect->row, "IFINDEX")));
}

/* A policer weighs all that GSO or GRO has joined as one packet. */
static const char *fact_skb_size(const struct suspect *suspect)
{
	uint64_t count = cell_u64(suspect->row, "COUNT"), bytes, longest;

	if (parse_u64(fact(suspect, "detail.MAX_LEN"), &longest))
		return number_cell(longest);
	if (!count || !parse_u64(cell(suspect->row, "BYTES"), &bytes))
		return "-";
	return number_cell(bytes / count);
}

static const struct index ports = { "links", "NETNS MASTER" };

/* The other ports of the device's Open vSwitch datapath that cannot send. */
static const struct row_list *list_dead_ports(const struct suspect *suspect)
{
	const struct row *dev = related_row(suspect, "dev");
	const char *master = cell(dev, is_known(cell(dev, "MASTER")) ? "MASTER" : "IFINDEX");
	const struct row_list *dead = NULL;

	if (!cell_is(link_at(suspect, master), "KIND", "openvswitch"))
		return NULL;
	for_each_in_list(item, look_up(suspect, &ports, "%s %s", suspect->netns, master))
		if (!cell_is(item->row, "STATE", "up"))
			dead = row_list_add(dead, item->row);
	return row_list_reversed(dead);
}

static const struct fact facts[] = {
	{ "skb_size", fact_skb_size },
	{}
};

static const struct relation relations[] = {
	{ "filters", "filters", .list = list_filters },
	{ "filter", "filters", .find = find_culprit },
	{ "filter_target", "links", .find = find_target },
	{ "xdp", "programs", .find = find_xdp },
	{ "dead_port", "links", .list = list_dead_ports },
	{}
};

const struct topic filters_topic = { facts, relations };
