// SPDX-License-Identifier: GPL-2.0
/*
 * Evidence leaves zeroes out, so a difference assumes that a row which the
 * earlier snapshot lacks was 0 then. That is wrong where the earlier snapshot
 * did not look, or could not. This file makes those counts unknown, so that a
 * total since boot is never reported as the change in a period.
 */
#include "match.h"
#include "model/baseline.h"
#include "model/counters.h"
#include "model/index.h"
#include "output/text.h"

struct baseline {
	struct snapshot *now;
	const struct snapshot *before;
	struct map unread, namespaces, links, settings;	/* of @before */
	struct map links_now, reported;
};

static bool was_unread(const struct baseline *base, const struct row *row,
		       const char *what)
{
	for_each_in_list(item, map_get(&base->unread, cell(row, "NETNS")))
		if (matches(what, text_spaced(cell(item->row, "WHAT"))))
			return true;
	return false;
}

/*
 * A virtual device that is new in the period began at 0. A new NIC, which has
 * no KIND, was moved in from another namespace and brought its counts along.
 */
static bool counter_was_missed(const struct baseline *base, const struct row *row)
{
	const char *key = strf("%s", row_key(row, "NETNS IFINDEX"));
	const struct row *link = map_get(&base->links_now, key);

	if (snapshot_has(base->now, "counter_names") &&
	    !counter_was_sought(base->before, cell(row, "KEY")))
		return true;
	if (!link)
		return was_unread(base, row, UNREAD_NAMESPACE_COUNTERS);
	return was_unread(base, row, UNREAD_DEVICE_COUNTERS) ||
	       (cell_is(link, "KIND", "-") && !map_get(&base->links, key));
}

static bool qdisc_was_missed(const struct baseline *base, const struct row *row)
{
	return was_unread(base, row, "counters*|qdiscs");
}

/*
 * UDP sockets and listeners are listed as soon as a counter shows that any has
 * dropped, so an unlisted one had no drops. Packet sockets and TCP connections
 * have no such counter, and a setting records whether they were listed.
 */
static bool socket_was_missed(const struct baseline *base, const struct row *row)
{
	const char *netns = cell(row, "NETNS"), *proto = cell(row, "PROTO");

	if (was_unread(base, row, strf("counters*|%s sockets*", proto)))
		return true;
	if (!streq(proto, "packet") &&
	    !(streq(proto, "tcp") && cell_is(row, "STATE", "connected")))
		return false;
	return map_get(&base->namespaces, netns) &&
	       !map_get(&base->settings, strf("%s listed_%s_sockets", netns, proto));
}

static void report_gap(struct baseline *base, const struct row *counter)
{
	struct table *unread = snapshot_table(base->now, "unread");
	void **slot = map_slot(&base->reported, cell(counter, "NETNS"));

	if (*slot || table_column(unread, "WHAT") < 0 ||
	    table_column(unread, "ERROR") < 0)
		return;
	*slot = table_add_copy(unread, counter);
	row_set_raw(*slot, "WHAT", "some counters at the start");
	row_set_raw(*slot, "ERROR", "they are left out");
}

static bool namespace_was_missed(const struct baseline *base,
				 const struct row *row)
{
	return !snapshot_find(base->before, row->table->name, "NETNS",
			      cell(row, "NETNS"));
}

static void forget(struct baseline *base, const char *name,
		   bool (*was_missed)(const struct baseline *base,
				      const struct row *row))
{
	const char *counts = schema_columns(schema_find(name), COLUMN_GROWS);
	const char *keys = schema_columns(schema_find(name), COLUMN_KEY);

	for_each_row(row, snapshot_table(base->now, name)) {
		const char *rest = counts, *column;

		if (snapshot_find(base->before, name, keys, row_key(row, keys)) ||
		    !was_missed(base, row))
			continue;
		while ((column = next_word(&rest)))
			if (cell_u64(row, column))
				row_set(row, column, "-");
		if (streq(name, "counters"))
			report_gap(base, row);
	}
}

void forget_old_counts(struct snapshot *now, const struct snapshot *before)
{
	struct baseline base = { now, before };

	index_all(snapshot_table(before, "unread"), "NETNS", &base.unread);
	table_index(snapshot_table(before, "namespaces"), "NETNS", &base.namespaces);
	table_index(snapshot_table(before, "links"), "NETNS IFINDEX", &base.links);
	table_index(snapshot_table(before, "settings"), "NETNS KEY", &base.settings);
	table_index(snapshot_table(now, "links"), "NETNS IFINDEX", &base.links_now);
	forget(&base, "counters", counter_was_missed);
	forget(&base, "qdiscs", qdisc_was_missed);
	forget(&base, "sockets", socket_was_missed);
	for_each_schema(schema)
		if (schema->flags & TABLE_ON_DEMAND)
			forget(&base, schema->name, namespace_was_missed);
	map_free(&base.unread);
	map_free(&base.namespaces);
	map_free(&base.links);
	map_free(&base.settings);
	map_free(&base.links_now);
	map_free(&base.reported);
}
