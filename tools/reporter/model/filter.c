// SPDX-License-Identifier: GPL-2.0
#include "model/flows.h"
#include "model/netns.h"
#include "model/pods.h"
#include "output/text.h"

static bool netns_matches(const struct row *row, const struct filter *filter)
{
	if (!filter->netns)
		return true;
	if (filter->pod)
		return streq(row_pod(filter->snapshot, row), filter->pod);
	return cell_is(row, "NETNS", filter->netns) &&
	       !(filter->live_netns && cell_is(row, "GONE", "netns"));
}

bool filter_matches_place(const struct filter *filter, const struct row *row)
{
	return netns_matches(row, filter) &&
	       (!filter->dev || cell_is(row, "DEV", filter->dev));
}

bool filter_has_traffic(const struct filter *filter)
{
	return *filter->traffic.prefix || filter->traffic.has_port;
}

bool filter_matches_traffic(const struct filter *filter,
			    const struct snapshot *snapshot,
			    const struct row *row)
{
	const struct traffic *traffic = &filter->traffic;
	const struct row *details = flow_details(snapshot, row);

	return (traffic_has_address(traffic, row) ||
		traffic_has_address(traffic, details)) &&
	       (traffic_has_port(traffic, row) ||
		(connection_has_ports(details) && traffic_has_port(traffic, details)));
}

/* Returns the distinct known cells of a column, from every table that has it. */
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

/* The user may type a name as it really is, or escaped as a report shows it. */
static struct row *find_name(const struct table *table, const char *typed)
{
	return table_find(table, "NAME", text_escape(typed)) ?:
	       table_find(table, "NAME", typed);
}

static void choose_pod(struct filter *filter, const char *name)
{
	filter->pod = strf("%s", name);
	/* No namespace has this inode. */
	filter->netns = "0";
	for_each_row(pod, snapshot_table(filter->snapshot, "pods"))
		if (cell_is(pod, "NAME", name) && is_known(cell(pod, "NETNS")) &&
		    !filter->live_netns) {
			filter->netns = strf("%s", cell(pod, "NETNS"));
			filter->live_netns = true;
		}
}

/* The names of the namespaces themselves come first, and then those of pods. */
static int resolve_netns(struct filter *filter, const struct snapshot *snapshot,
			 const char *typed, struct error *error)
{
	struct table *live = snapshot_table(snapshot, "namespaces"), *inodes;
	const struct row *row = find_name(live, typed);
	const char *pod;

	if (!row && streq(typed, "host"))
		row = netns_of_host(snapshot);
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
	if (pod_resolve(snapshot, typed, &pod, error))
		return -1;
	if (pod) {
		choose_pod(filter, pod);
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

	*filter = (struct filter){ .snapshot = snapshot, .traffic = filter->traffic };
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

/* Counts the drops whose place is unknown, and so may be the one asked for. */
static uint64_t count_unplaced(const struct table *drops,
			       const struct filter *filter)
{
	uint64_t count = 0;

	for_each_row(row, drops) {
		const char *dev = cell(row, "DEV");

		if (cell_is(row, "CLASS", "noise") ||
		    filter_matches_place(filter, row))
			continue;
		if ((netns_matches(row, filter) ||
		     !is_known(cell(row, "NETNS"))) &&
		    (!filter->dev || !is_known(dev) || streq(dev, filter->dev)))
			count = add_u64(count, cell_u64(row, "COUNT"));
	}
	return count;
}

static bool is_in_place(const struct row *row, const void *filter)
{
	return filter_matches_place(filter, row);
}

static void keep_place(struct table *table, const struct filter *filter)
{
	struct filter part = *filter;

	if (table->schema->flags & TABLE_ANY_DEV ||
	    !schema_column(table->schema, "DEV"))
		part.dev = NULL;
	if (table->schema->flags & TABLE_ANY_NETNS ||
	    !schema_column(table->schema, "NETNS"))
		part.netns = NULL;
	table_keep_bound(table, is_in_place, &part);
}

static bool has_listed_id(const struct row *row, const void *ids)
{
	return map_get(ids, cell(row, "ID"));
}

static void keep_details(struct table *table, const struct table *parent)
{
	struct map ids = {};

	table_index(parent, "ID", &ids);
	table_keep(table, has_listed_id, &ids);
	map_free(&ids);
}

static void add_up_again(struct table *table, const struct table *parts)
{
	struct table *sums = table_group(parts,
					 schema_columns(table->schema, COLUMN_KEY),
					 schema_columns(table->schema, COLUMN_GROWS));

	table->nr_rows = 0;
	for_each_row(sum, sums)
		table_add_copy(table, sum);
}

/* Brings the tables that depend on another in line with what is left of it. */
static void follow_parents(struct snapshot *snapshot)
{
	for (struct table *table = snapshot->tables; table; table = table->next) {
		const struct schema *schema = table->schema;

		if (schema && schema->detail_of)
			keep_details(table, snapshot_table(snapshot, schema->detail_of));
		if (schema && schema->sum_of)
			add_up_again(table, snapshot_table(snapshot, schema->sum_of));
	}
}

static const char *describe(const struct snapshot *snapshot,
			    const struct filter *filter)
{
	const char *text = "";

	if (filter_has_traffic(filter))
		text = strf(" for %s", traffic_words(&filter->traffic));
	if (filter->dev)
		text = strf("%s on %s", text, filter->dev);
	if (filter->pod)
		text = strf("%s in %s", text, filter->pod);
	else if (filter->netns)
		text = strf("%s in %s", text, !filter->live_netns ? filter->netns :
			    netns_name(snapshot, filter->netns));
	return text + 1;
}

static bool has_place(const struct filter *filter)
{
	return filter->dev || filter->netns;
}

void snapshot_note_filter(struct snapshot *snapshot, const struct filter *filter)
{
	uint64_t left_out;

	snapshot->filter = *filter;
	snapshot->filter.snapshot = snapshot;
	filter = &snapshot->filter;
	if (!has_place(filter) && !filter_has_traffic(filter))
		return;
	left_out = add_u64(snapshot_u64(snapshot, "host", "left_out"),
			   count_unplaced(snapshot_table(snapshot, "drops"),
					  filter));
	left_out = add_u64(left_out, count_unplaced(snapshot_table(snapshot, "bypass"), filter));
	snapshot_set(snapshot, "host", "filter", describe(snapshot, filter));
	snapshot_set(snapshot, "host", "left_out", strf("%" PRIu64, left_out));
}

static bool is_chosen_traffic(const struct row *row, const void *context)
{
	const struct snapshot *snapshot = context;

	return filter_matches_traffic(&snapshot->filter, snapshot, row);
}

/* The host's tables stay whole, because a cause may have other addresses. */
static bool holds_flows(const struct schema *schema)
{
	if (!schema || schema->origin != ORIGIN_MODULE)
		return false;
	for (const struct column *column = schema->columns; column->name; column++)
		if (column->type == COLUMN_ADDRESS)
			return true;
	return false;
}

static void keep_traffic(struct snapshot *snapshot)
{
	snapshot_set(snapshot, "host", "without_flow",
		     strf("%" PRIu64, drops_without_flow(snapshot)));
	for (struct table *table = snapshot->tables; table; table = table->next)
		if (holds_flows(table->schema))
			table_keep(table, is_chosen_traffic, snapshot);
}

void snapshot_filter(struct snapshot *snapshot, const struct filter *filter)
{
	snapshot_note_filter(snapshot, filter);
	if (has_place(filter)) {
		for (struct table *table = snapshot->tables; table; table = table->next)
			if (table->schema && !table->schema->detail_of)
				keep_place(table, &snapshot->filter);
		follow_parents(snapshot);
	}
	if (filter_has_traffic(filter))
		keep_traffic(snapshot);
}
