// SPDX-License-Identifier: GPL-2.0
/* What the report could not take in. With any such gap, no host is "Healthy". */
#include "model/netns.h"
#include "output/text.h"
#include "why/findings.h"
#include "why/scope.h"

/* So many, and one a second, may be a fault that no single peer shows. */
#define MANY_RETRANSMITS	1000

static void add_gap(struct table *gaps, const char *text)
{
	row_set(table_add(gaps), "TEXT", text);
}

static void add_unread(struct table *gaps, const struct snapshot *snapshot)
{
	struct table *unread = snapshot_table(snapshot, "unread");
	struct map index = {};

	index_all(unread, "WHAT ERROR", &index);
	for_each_row(row, unread) {
		const struct row_list *same = map_get(&index, row_key(row, "WHAT ERROR"));
		const char *where = netns_name(snapshot, cell(row, "NETNS"));
		size_t count = 0;

		if (same->row != row)
			continue;
		for_each_in_list(item, same)
			count++;
		where = count > 1 ? strf(" in %zu namespaces", count) :
			is_known(where) ? strf(" in namespace %s", where) : "";
		add_gap(gaps, strf("Could not read %s%s: %s.",
				   text_spaced(cell(row, "WHAT")), where,
				   text_spaced(cell(row, "ERROR"))));
	}
	map_free(&index);
}

/* A filter's namespace is read in any case, with those that its traffic reaches. */
static void add_skipped(struct table *gaps, const struct snapshot *snapshot)
{
	struct map skipped = {};

	for (const struct table *table = snapshot->tables; table; table = table->next)
		for (size_t i = 0; table_has_events(table) && i < table->nr_rows; i++) {
			const struct row *row = table->rows[i], *netns = row_netns(snapshot, row);

			if (cell_is(netns, "READ", "no") && !cell_is(row, "CLASS", "noise"))
				*map_slot(&skipped, cell(netns, "NETNS")) = gaps;
		}
	if (skipped.used && !snapshot->filter.netns)
		add_gap(gaps,
			strf("Not examined: %s namespace%s with only %s. %s",
			     format_count(skipped.used), plural(skipped.used),
			     "older strays or TCP events",
			     "--all or --netns does that."));
	map_free(&skipped);
}

static bool has_drops_elsewhere(const struct snapshot *snapshot)
{
	for_each_row(drop, snapshot_table(snapshot, "drops"))
		if (has_word("loss policy", cell(drop, "CLASS")) &&
		    !filter_matches_place(&snapshot->filter, drop))
			return true;
	return false;
}

static void add_scope_gaps(struct table *gaps, const struct evidence *evidence,
			   uint64_t nr_unsampled)
{
	const struct snapshot *snapshot = evidence->snapshot;

	if (!snapshot_has(snapshot, "addresses") && scope_has_addresses(evidence) &&
	    has_drops_elsewhere(snapshot))
		add_gap(gaps,
			"This file has no addresses by which to trace drops elsewhere to this place.");
	else if (nr_unsampled)
		add_gap(gaps,
			strf("No flow was sampled for %s other drop%s, which may be relevant.",
			     format_count(nr_unsampled), plural(nr_unsampled)));
}

static void add_period_gaps(struct table *gaps, const struct findings *findings)
{
	size_t count = findings->nr_timeless;

	add_gap(gaps,
		"The host's state is today's, and may have changed since: rules, sockets, routes and settings were read now. The kernel's counters have run since boot.");
	add_gap(gaps,
		strf("What only they show, such as NIC overruns, has no date and is left out%s.",
		     !count ? "" : strf("; without a period, why has %zu such finding%s", count,
					plural(count))));
}

static bool speaks_of_tcp(const struct findings *findings)
{
	for (size_t i = 0; i < findings->nr_major; i++)
		if (findings->all[i]->effects ||
		    suspect_is(&findings->all[i]->suspect, "tcp_troubles"))
			return true;
	return false;
}

/* Only in a difference is it known what the retransmits are a share of. */
static void add_retransmits(struct table *gaps, const struct snapshot *snapshot,
			    const struct findings *findings)
{
	uint64_t resent = 0;

	if (snapshot->is_difference || filter_has_traffic(&snapshot->filter) ||
	    speaks_of_tcp(findings))
		return;
	for_each_row(row, snapshot_table(snapshot, "tcp"))
		if (cell_is(row, "EVENT", "retransmit") &&
		    filter_matches_place(&snapshot->filter, row))
			resent = add_u64(resent, cell_u64(row, "SEGMENTS"));
	if (resent >= MANY_RETRANSMITS && resent >= snapshot_span_ns(snapshot) / NS_PER_SEC)
		add_gap(gaps,
			strf("No finding explains TCP's %s retransmits. To weigh them, %s",
			     format_count(resent), "run: netdropmon why -- sleep 10"));
}

struct table *describe_gaps(const struct evidence *evidence,
			    const struct findings *findings)
{
	const struct snapshot *snapshot = evidence->snapshot;
	const char *match = snapshot_value(snapshot, "parameters", "match");
	struct table *gaps = table_new(&scratch, "", "TEXT");

	if (is_period(snapshot))
		add_period_gaps(gaps, findings);
	add_unread(gaps, snapshot);
	add_skipped(gaps, snapshot);
	if (!snapshot_has(snapshot, "links"))
		add_gap(gaps, "This file has none of the host's counters, sockets or settings.");
	else if (!snapshot_table(snapshot, "links")->nr_rows)
		add_gap(gaps, "No namespace could be examined.");
	if (is_known(match))
		add_gap(gaps, strf("Flows and stacks were kept only for \"%s\".",
				   text_spaced(match)));
	add_retransmits(gaps, snapshot, findings);
	add_scope_gaps(gaps, evidence, findings->nr_unsampled);
	if (findings->nr_flowless)
		add_gap(gaps, strf("The filter left out %zu finding%s whose traffic is unknown.",
				   findings->nr_flowless, plural(findings->nr_flowless)));
	return gaps;
}
