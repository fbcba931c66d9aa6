// SPDX-License-Identifier: GPL-2.0
/* Which flows to ask about, and in which namespaces. */
#include "host/sockets.h"
#include "host/state/inquiry.h"
#include "match.h"
#include "model/address.h"
#include "model/counters.h"
#include "model/file.h"
#include "model/flows.h"
#include "model/kernel_names.h"
#include "model/netns.h"

/* Namespaces whose own flows are asked about. */
#define MAX_OWN		128
/* These bound the questions that are asked where nothing was dropped. */
#define MAX_BYSTANDERS	32
#define MAX_FOREIGN	64

/**
 * struct search - the plan of an inquiry
 * @inquiry: what the readers see
 * @snapshot: which is being filled
 * @own: the leads of each namespace
 * @foreign: the leads that are asked about in other namespaces too
 * @chosen: the namespaces to visit, in order
 * @is_chosen: the same rows, by inode. FOREIGN is 1 if @foreign is asked about there.
 * @has_settings: the rows of "settings" from the first round of visits
 * @nr_bystanders: how many of @chosen have no leads of their own
 */
struct search {
	struct inquiry inquiry;
	struct snapshot *snapshot;
	struct map own;
	const struct lead *foreign;
	struct table *chosen;
	struct map is_chosen, has_settings;
	size_t nr_bystanders;
};

static const struct lead *lead_add(const struct lead *rest, struct lead lead)
{
	struct lead *first = arena_alloc(&scratch, sizeof(*first));

	*first = lead;
	first->next = rest;
	return first;
}

static void choose(struct search *search, const char *netns)
{
	bool bystander = !map_get(&search->own, netns);
	struct row *row;

	if (!is_known(netns) || map_get(&search->is_chosen, netns) ||
	    netns_was_skipped(search->snapshot, netns) ||
	    (bystander && search->nr_bystanders == MAX_BYSTANDERS))
		return;
	row = table_add(search->chosen);
	*map_slot(&search->is_chosen, netns) = row;
	row_set(row, "NETNS", netns);
	row_set_u64(row, "FOREIGN", bystander || search->chosen->nr_rows <= MAX_BYSTANDERS ||
		    cell_is(netns_find(search->snapshot, netns), "PID", "1"));
	search->nr_bystanders += bystander;
}

/* What a hook or the loopback device dropped tells nothing of other namespaces. */
static bool may_lead_away(const struct lead *lead)
{
	return lead->symptom != SYMPTOM_HOOK && !cell_is(lead->flow, "DEV", "lo");
}

static void find_leads(struct search *search)
{
	struct snapshot *snapshot = search->snapshot;
	struct table *flows = inquiry_drafts(&search->inquiry, "flows");
	size_t nr_foreign = 0;

	for_each_row(flow, snapshot_table(snapshot, "flows"))
		if (is_unicast(cell(flow, "DST")) && row_netns(snapshot, flow) &&
		    !netns_was_skipped(snapshot, cell(flow, "NETNS")))
			table_add_copy(flows, flow);
	/* A flow that is rare but recent can matter more than an old, heavy one. */
	table_sort(flows, flows->nr_rows > MAX_FOREIGN ? "AGE_MS" : "-ESTIMATE");
	for_each_row(flow, flows) {
		struct lead lead = {
			flow, flow_details(snapshot, flow),
			symptom_of(snapshot_find(snapshot, "drops", "ID", cell(flow, "ID"))),
		};
		void **slot;

		/* Its entry tells why conntrack found it invalid. */
		if (cell_is(flow_verdict(snapshot, flow), "SYMPTOM", "invalid"))
			lead.symptom = SYMPTOM_HOOK;
		if (!lead.symptom ||
		    (search->own.used == MAX_OWN && !map_get(&search->own, cell(flow, "NETNS"))))
			continue;
		slot = map_slot(&search->own, cell(flow, "NETNS"));
		*slot = (void *)lead_add(*slot, lead);
		choose(search, cell(flow, "NETNS"));
		inquiry_want(&search->inquiry, cell(flow, "SRC"));
		inquiry_want(&search->inquiry, cell(flow, "DST"));
		inquiry_want(&search->inquiry, cell(lead.detail, "DMAC"));
		if (may_lead_away(&lead) && nr_foreign++ < MAX_FOREIGN)
			search->foreign = lead_add(search->foreign, lead);
	}
}

/* The far end of the device on which the flow was dropped, and its own two ends. */
static void choose_around(struct search *search, const struct row *flow)
{
	const struct snapshot *snapshot = search->snapshot;

	choose(search, cell(snapshot_find(snapshot, "links", "NETNS IFINDEX",
					  strf("%s", row_key(flow, "NETNS IFINDEX"))),
			    "LINK_NETNS"));
	for (int end = 0; end < 2; end++)
		choose(search, cell(snapshot_find(snapshot, "addresses", "ADDR",
						  cell(flow, end ? "DST" : "SRC")),
				    "NETNS"));
}

/* Nearest first, since a large host has more namespaces than are visited. */
static void choose_bystanders(struct search *search)
{
	struct table *namespaces = snapshot_table(search->snapshot, "namespaces");

	choose(search, cell(table_find(namespaces, "PID", "1"), "NETNS"));
	for_each_lead(lead, search->foreign)
		choose_around(search, lead->flow);
	for_each_row(netns, namespaces)
		choose(search, cell(netns, "NETNS"));
}

/* A sender that finds no route builds no packet, and so leaves only a counter. */
static bool has_failed_senders(const struct search *search, const char *netns)
{
	const struct row *ipv6 = map_get(&search->has_settings,
					 strf("%s global_ipv6", netns));

	return !matches("0|-", counter_value(search->snapshot, netns, "-", "IpOutNoRoutes")) ||
	       (cell_u64(ipv6, "VALUE") &&
		!matches("0|-", counter_value(search->snapshot, netns, "-", "Ip6OutNoRoutes")));
}

static void begin_visit(struct search *search, struct visit *visit)
{
	struct inquiry *inquiry = &search->inquiry;

	inquiry->visit = visit;
	inquiry->own = map_get(&search->own, visit->netns);
	inquiry->leads = inquiry->own;
	inquiry->own_symptoms = has_failed_senders(search, visit->netns) ? SYMPTOM_NO_ROUTE : 0;
	for_each_lead(lead, inquiry->own)
		inquiry->own_symptoms |= lead->symptom;
	inquiry->symptoms = inquiry->own_symptoms;
	if (!cell_u64(map_get(&search->is_chosen, visit->netns), "FOREIGN"))
		return;
	for_each_lead(lead, search->foreign) {
		if (!cell_is(lead->flow, "NETNS", visit->netns))
			inquiry->leads = lead_add(inquiry->leads, *lead);
		inquiry->symptoms |= lead->symptom;
	}
}

/* This comes first everywhere, since it tells which gateways matter. */
static void trace_flows(struct visit *visit, void *context)
{
	struct search *search = context;

	begin_visit(search, visit);
	ask_paths(&search->inquiry);
}

static void read_settings(const struct search *search, struct visit *visit)
{
	char *ports = file_read_value("/proc/sys/net/ipv4/ip_local_port_range");

	if (!map_get(&search->has_settings, strf("%s global_ipv6", visit->netns)))
		gather_settings(visit);
	read_sysctls(visit, state_sysctls);
	if (ports && strchr(ports, '\t')) {
		*strchr(ports, '\t') = '-';
		visit_set(visit, "local_ports", ports);
	}
}

static void read_tables(struct visit *visit, void *context)
{
	size_t nr_entries = snapshot_table(visit->snapshot, "connections")->nr_rows;
	struct search *search = context;

	begin_visit(search, visit);
	read_settings(search, visit);
	ask_conntrack(&search->inquiry);
	ask_nat_rules(&search->inquiry, nr_entries);
	ask_ipvs(&search->inquiry);
	ask_routing_tables(&search->inquiry);
	ask_neighbours(&search->inquiry);
	ask_sockets(&search->inquiry);
}

static bool neighbours_were_full(const struct snapshot *snapshot)
{
	for_each_row(drop, snapshot_table(snapshot, "drops"))
		if (cell_is(drop, "REASON", "NEIGH_CREATEFAIL") ||
		    matches("ip*_finish_output2*", cell(drop, "LOCATION")))
			return true;
	return false;
}

static void choose_namespaces(struct search *search)
{
	find_leads(search);
	if (search->foreign)
		choose_bystanders(search);
	for_each_row(netns, snapshot_table(search->snapshot, "namespaces"))
		if (has_failed_senders(search, cell(netns, "NETNS")))
			choose(search, cell(netns, "NETNS"));
}

void gather_state(struct visit *visit)
{
	struct snapshot *snapshot = visit->snapshot;
	struct search search = {
		.inquiry.visit = visit,
		.snapshot = snapshot,
		.chosen = table_new(&scratch, "", "NETNS FOREIGN"),
	};

	table_index(snapshot_table(snapshot, "settings"), "NETNS KEY", &search.has_settings);
	choose_namespaces(&search);
	for_each_row(row, search.chosen)
		if (map_get(&search.own, cell(row, "NETNS")))
			visit_again(snapshot, cell(row, "NETNS"), trace_flows, &search);
	for_each_row(row, search.chosen)
		visit_again(snapshot, cell(row, "NETNS"), read_tables, &search);
	find_owners(visit, snapshot_table(snapshot, "port_sockets"));
	/* Every namespace has a share in the neighbour tables. */
	if (neighbours_were_full(snapshot))
		for_each_row(netns, snapshot_table(snapshot, "namespaces"))
			visit_again(snapshot, cell(netns, "NETNS"), count_neighbours, NULL);
	map_free(&search.inquiry.wanted);
	map_free(&search.own);
	map_free(&search.is_chosen);
	map_free(&search.has_settings);
}
