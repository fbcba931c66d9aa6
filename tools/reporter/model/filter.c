// SPDX-License-Identifier: GPL-2.0
/* --dev and --netns. */
#include "model/netns.h"
#include "output/text.h"

static bool netns_matches(const struct row *row, const struct filter *filter)
{
	if (!filter->netns)
		return true;
	return cell_is(row, "NETNS", filter->netns) &&
	       !(filter->live_netns && cell_is(row, "GONE", "netns"));
}

static bool matches(const struct row *row, const void *context)
{
	const struct filter *filter = context;

	return netns_matches(row, filter) &&
	       (!filter->dev || cell_is(row, "DEV", filter->dev));
}

/* The distinct known cells of a column, in every table that has it. */
static struct table *values_of(const struct snapshot *snapshot,
			       const char *column, const struct filter *within)
{
	struct table *values = table_new(&scratch, "", "NAME");
	struct map seen = {};

	for (struct table *table = snapshot->tables; table; table = table->next) {
		if (table_column(table, column) < 0)
			continue;
		for_each_row(row, table) {
			const char *value = cell(row, column);
			void **slot;

			if (!is_known(value) || !netns_matches(row, within))
				continue;
			slot = map_slot(&seen, value);
			if (!*slot)
				row_set(table_add(values), "NAME", value);
			*slot = values;
		}
	}
	map_free(&seen);
	return values;
}

/* A name is taken both as it is and as a report shows it. */
static struct row *find_name(const struct table *table, const char *typed)
{
	return table_find(table, "NAME", text_escape(typed)) ?:
	       table_find(table, "NAME", typed);
}

static int resolve_netns(struct filter *filter, const struct snapshot *snapshot,
			 const char *typed, struct error *error)
{
	struct table *live = snapshot_table(snapshot, "namespaces"), *inodes;
	const struct row *row = find_name(live, typed);

	if (!row && streq(typed, "host"))
		row = table_find(live, "KIND", "host") ?:
		      table_find(live, "PID", "1");
	if (row) {
		filter->netns = strf("%s", cell(row, "NETNS"));
		filter->live_netns = true;
		return 0;
	}
	inodes = values_of(snapshot, "NETNS", filter);
	if (table_find(inodes, "NAME", typed)) {
		filter->netns = typed;
		return 0;
	}
	for_each_row(inode, inodes)
		row_set(inode, "NAME", netns_name(snapshot, cell(inode, "NAME")));
	return fail(error, "no namespace is called \"%.100s\"; there are: %s",
		    typed, table_list(inodes, "NAME"));
}

int filter_resolve(struct filter *filter, const struct snapshot *snapshot,
		   const char *dev, const char *netns, struct error *error)
{
	const struct row *row;
	struct table *devices;

	*filter = (struct filter){};
	if (netns && resolve_netns(filter, snapshot, netns, error))
		return -1;
	if (!dev)
		return 0;
	devices = values_of(snapshot, "DEV", filter);
	row = find_name(devices, dev);
	if (!row)
		return fail(error, "no device is called \"%.100s\"%s; there are: %s",
			    dev, netns ? " in that namespace" : "",
			    table_list(devices, "NAME"));
	filter->dev = cell(row, "NAME");
	return 0;
}

static bool has_listed_chain(const struct row *row, const void *chains)
{
	return map_get(chains, cell(row, "CHAIN"));
}

void timeline_keep(struct table *timeline,
		   bool (*wanted)(const struct row *row, const void *context),
		   const void *context)
{
	struct map chains = {};

	for_each_row(row, timeline)
		if (wanted(row, context))
			*map_slot(&chains, cell(row, "CHAIN")) = row;
	table_keep(timeline, has_listed_chain, &chains);
	map_free(&chains);
}

/* Drops that may belong to what was asked for, for all that we know. */
static uint64_t count_unplaced(const struct table *drops,
			       const struct filter *filter)
{
	uint64_t count = 0;

	for_each_row(row, drops) {
		const char *dev = cell(row, "DEV");

		if (cell_is(row, "CLASS", "noise") || matches(row, filter))
			continue;
		if ((netns_matches(row, filter) ||
		     !is_known(cell(row, "NETNS"))) &&
		    (!filter->dev || !is_known(dev) || streq(dev, filter->dev)))
			count = add_u64(count, cell_u64(row, "COUNT"));
	}
	return count;
}

static bool has_listed_id(const struct row *row, const void *ids)
{
	return map_get(ids, cell(row, "ID"));
}

/* These tables name no device, and follow the drop rows that are left. */
static void follow_drops(struct snapshot *snapshot)
{
	struct table *totals = snapshot_table(snapshot, "totals");
	struct table *drops = snapshot_table(snapshot, "drops"), *sums;
	struct map ids = {};

	table_index(drops, "ID", &ids);
	table_keep(snapshot_table(snapshot, "stacks"), has_listed_id, &ids);
	table_keep(snapshot_table(snapshot, "packets"), has_listed_id, &ids);
	map_free(&ids);
	if (!totals->nr_columns)
		return;
	sums = table_group(drops, "CLASS REASON", "COUNT PACKETS BYTES");
	totals->nr_rows = 0;
	for_each_row(sum, sums)
		table_add_copy(totals, sum);
}

static const char *describe(const struct snapshot *snapshot,
			    const struct filter *filter)
{
	const char *netns;

	if (!filter->netns)
		return strf("on %s", filter->dev);
	netns = filter->live_netns ? netns_name(snapshot, filter->netns) :
				     filter->netns;
	return filter->dev ? strf("on %s in %s", filter->dev, netns) :
			     strf("in %s", netns);
}

void snapshot_filter(struct snapshot *snapshot, const struct filter *filter)
{
	uint64_t left_out;

	if (!filter->dev && !filter->netns)
		return;
	left_out = add_u64(snapshot_u64(snapshot, "host", "left_out"),
			   count_unplaced(snapshot_table(snapshot, "drops"),
					  filter));
	snapshot_set(snapshot, "host", "filter", describe(snapshot, filter));
	snapshot_set(snapshot, "host", "left_out", strf("%" PRIu64, left_out));
	for (struct table *table = snapshot->tables; table; table = table->next) {
		const struct table_spec *spec = table_spec_of(table->name);
		struct filter part = *filter;

		if (!spec)
			continue;
		if (spec->flags & TABLE_ANY_DEV || table_column(table, "DEV") < 0)
			part.dev = NULL;
		if (spec->flags & TABLE_ANY_NETNS ||
		    table_column(table, "NETNS") < 0)
			part.netns = NULL;
		table_keep(table, matches, &part);
	}
	timeline_keep(snapshot_table(snapshot, "timeline"), matches, filter);
	follow_drops(snapshot);
}
