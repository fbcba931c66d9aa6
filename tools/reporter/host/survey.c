// SPDX-License-Identifier: GPL-2.0
/*
 * Most namespaces of a large host are pods to which nothing has happened. One is
 * left unread only if no cause could find anything there. The module's rows tell
 * of drops and waits, and its file "netns" of the faults that leave no row. A
 * glance inside supplies the rest: addresses and raw sockets.
 *
 * Nearly every busy pod has had some stray packets, so of those only the latest
 * are followed up. "why" says so, and then calls no host healthy.
 */
#include "host/sockets.h"
#include "host/survey.h"
#include "match.h"
#include "model/flows.h"
#include "model/netns.h"
#include "output/text.h"

#define SMALL_HOST		32
/* Each namespace that is read costs many times a glance. */
#define MAX_SLIGHT_NAMESPACES	64
#define MAX_SLIGHT_FLOWS	64
/* The fewest that the cause "retransmits" heeds. */
#define MIN_RETRANSMITS		100
#define HARMLESS_SIGNS		"NETNS DEVID LINKS Ip6OutNoRoutes TcpOutSegs TcpRetransSegs TcpOutRsts"

/**
 * struct survey - the choice of namespaces
 * @snapshot: which is being filled
 * @glimpsed: what the glances saw
 * @quiet: the rows of "namespaces" that nothing has called for yet, by inode
 * @owners: the lists of glimpsed addresses, by ADDR
 * @focus: the inode of the namespace that the user asked about, or "-"
 */
struct survey {
	struct snapshot *snapshot, *glimpsed;
	struct map quiet, owners;
	const char *focus;
};

/* Returns whether that is news. */
static bool call_for(struct survey *survey, const char *netns)
{
	bool was_quiet = map_get(&survey->quiet, netns);

	if (was_quiet)
		*map_slot(&survey->quiet, netns) = NULL;
	return was_quiet;
}

static const struct row *signs_of(const struct survey *survey, const char *netns)
{
	return snapshot_find(survey->snapshot, "netns", "NETNS", netns);
}

/* Any other column is a sign of trouble, and so is one that a later module adds. */
static bool is_quiet(const struct row *signs)
{
	if (!signs || cell_u64(signs, "LINKS") > 1 ||
	    cell_u64(signs, "TcpRetransSegs") >= MIN_RETRANSMITS)
		return false;
	for (size_t i = 0; i < signs->table->nr_columns; i++)
		if (!streq(signs->cells[i], "0") &&
		    !has_word(HARMLESS_SIGNS, signs->table->columns[i]))
			return false;
	return true;
}

/* The namespace of the row's place, and that at the other end of its veth. */
static unsigned int call_for_place(struct survey *survey, const struct row *row)
{
	const struct row *near = snapshot_find(survey->snapshot, "interfaces", "DEVID",
					       cell(row, "DEVID"));

	if (cell_is(row, "GONE", "netns"))
		return 0;
	return call_for(survey, cell(row, "NETNS")) +
	       call_for(survey, peer_netns(survey->snapshot, near));
}

static const struct row_list *owners_of(const struct survey *survey, const struct row *flow,
					const char *end)
{
	return matches("127.*|::1", cell(flow, end)) ? NULL :
	       map_get(&survey->owners, cell(flow, end));
}

static void call_for_ends(struct survey *survey, const struct row *flow)
{
	const char *ends = "SRC DST ORIG_SRC ORIG_DST NAT_SRC NAT_DST", *end;
	const struct row *details = flow_details(survey->snapshot, flow);

	while ((end = next_word(&ends)))
		for_each_in_list(item, owners_of(survey, strchr(end, '_') ? details : flow, end))
			call_for(survey, cell(item->row, "NETNS"));
}

static bool concerns_focus(const struct survey *survey, const struct row *flow)
{
	for (int end = 0; end < 2; end++)
		for_each_in_list(item, owners_of(survey, flow, end ? "DST" : "SRC"))
			if (cell_is(item->row, "NETNS", survey->focus))
				return true;
	return false;
}

/* Calls for what each loss needs. The rows of strays and of TCP's events go to @slight. */
static void weigh_events(struct survey *survey, const struct table *table, struct table *slight)
{
	for_each_row(row, table) {
		if (cell_is(row, "CLASS", "noise"))
			continue;
		if (!has_word("loss policy", cell(row, "CLASS")) && !concerns_focus(survey, row)) {
			table_add_copy(slight, row);
			continue;
		}
		call_for_place(survey, row);
		call_for_ends(survey, row);
	}
}

static void follow_events(struct survey *survey)
{
	struct table *slight = table_new(&scratch, "", "AGE_MS NETNS DEVID GONE " FLOW_KEY);
	unsigned int nr_namespaces = 0, nr_flows = 0;

	for (const struct table *table = survey->snapshot->tables; table; table = table->next)
		if (table_has_events(table))
			weigh_events(survey, table, slight);
	/* The history has losses whose rows have been folded since. */
	for_each_row(row, snapshot_table(survey->snapshot, "history"))
		if (has_word("loss policy", cell(row, "CLASS")))
			call_for_place(survey, row);
	table_sort(slight, "AGE_MS");
	for_each_row(row, slight) {
		if (nr_namespaces < MAX_SLIGHT_NAMESPACES)
			nr_namespaces += call_for_place(survey, row);
		if (is_known(cell(row, "DST")) && nr_flows++ < MAX_SLIGHT_FLOWS)
			call_for_ends(survey, row);
	}
}

/* A slow reader is told from the module's own tables. */
static void follow_waits(struct survey *survey)
{
	for_each_row(row, snapshot_table(survey->snapshot, "latency"))
		if (cell_u64(row, "MAX_NS") >= LONG_WAIT_NS && !cell_is(row, "STAGE", "rx_socket"))
			call_for_place(survey, row);
	for_each_row(row, snapshot_table(survey->snapshot, "napi"))
		if (cell_u64(row, "EXHAUSTED"))
			call_for_place(survey, row);
}

static void follow_focus(struct survey *survey, const struct focus *focus)
{
	call_for(survey, survey->focus);
	if (!focus->dev)
		return;
	for_each_row(row, snapshot_table(survey->snapshot, "interfaces"))
		if ((cell_is(row, "DEV", focus->dev) ||
		     cell_is(row, "DEV", text_escape(focus->dev))) &&
		    (!focus->netns || cell_is(row, "NETNS", survey->focus)))
			call_for_place(survey, row);
}

static bool wants_glance(const struct row *netns, void *context)
{
	const struct survey *survey = context;

	return cell_is(netns, "NETNS", survey->focus) ||
	       (!cell_is(netns, "PID", "1") && !cell_is(netns, "KIND", "host") &&
		is_quiet(signs_of(survey, cell(netns, "NETNS"))));
}

static void glance(struct visit *visit, void *context)
{
	struct survey *survey = context;
	struct visit aside = { survey->glimpsed, visit->netns };

	*map_slot(&survey->quiet, visit->netns) = (void *)netns_find(visit->snapshot, visit->netns);
	gather_addresses(&aside);
	gather_raw_sockets(&aside);
}

/* Without an address of its own, every look-up of an IPv6 route fails, and harmlessly. */
static bool shows_trouble(const struct survey *survey, const struct row *address)
{
	return cell_is(address, "STATE", "dadfailed") ||
	       (cell_is(address, "SCOPE", "global") && strchr(cell(address, "ADDR"), ':') &&
		cell_u64(signs_of(survey, cell(address, "NETNS")), "Ip6OutNoRoutes"));
}

static void glance_at_all(struct survey *survey)
{
	struct table *addresses = snapshot_add_schema(survey->glimpsed, schema_find("addresses"));
	struct table *sockets = snapshot_add_schema(survey->glimpsed, schema_find("sockets"));
	struct table *unread = snapshot_add_schema(survey->glimpsed, schema_find("unread"));

	visit_each(survey->snapshot, wants_glance, glance, survey);
	index_all(addresses, "ADDR", &survey->owners);
	for_each_row(address, addresses)
		if (shows_trouble(survey, address))
			call_for(survey, cell(address, "NETNS"));
	for_each_row(socket, sockets)
		call_for(survey, cell(socket, "NETNS"));
	for_each_row(failure, unread)
		call_for(survey, cell(failure, "NETNS"));
}

void survey_namespaces(struct snapshot *snapshot, const struct focus *focus)
{
	struct table *namespaces = snapshot_table(snapshot, "namespaces"), *addresses;
	struct survey survey = { snapshot, .focus = "-" };
	struct filter filter = {};
	struct error error;

	if (namespaces->nr_rows <= SMALL_HOST || !snapshot_has(snapshot, "netns"))
		return;
	if (focus->netns && !filter_resolve(&filter, snapshot, NULL, focus->netns, &error))
		survey.focus = filter.netns;
	survey.glimpsed = snapshot_new();
	glance_at_all(&survey);
	follow_focus(&survey, focus);
	follow_waits(&survey);
	follow_events(&survey);

	for_each_row(netns, namespaces)
		if (map_get(&survey.quiet, cell(netns, "NETNS")))
			row_set(netns, "READ", "no");
	addresses = snapshot_add_schema(snapshot, schema_find("addresses"));
	for_each_row(address, snapshot_table(survey.glimpsed, "addresses"))
		if (map_get(&survey.quiet, cell(address, "NETNS")))
			table_add_copy(addresses, address);
	map_free(&survey.quiet);
	map_free(&survey.owners);
	snapshot_free(survey.glimpsed);
}
