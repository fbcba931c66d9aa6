// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "model/snapshot.h"
#include "output/text.h"

#define PLACE "DEVID NETNS"

static const struct table_spec module_tables[] = {
	{ "drops", "ID", "COUNT PACKETS BYTES", TABLE_DROP_IDLE,
	  "CLASS REASON" },
	{ "totals", "CLASS REASON", "COUNT PACKETS BYTES", TABLE_DROP_IDLE },
	{ "flows", "ID VLAN L4PROTO SRC SPORT DST DPORT ICMP",
	  "ESTIMATE SAMPLES", TABLE_DROP_IDLE },
	{ "stacks", "ID STACK", "ESTIMATE SAMPLES", TABLE_DROP_IDLE },
	{ "latency" },	/* a difference computes it from the histograms */
	{ "histograms", "STAGE FROM_NS " PLACE, "ESTIMATE SAMPLES SUM_NS",
	  TABLE_DROP_IDLE, "STAGE FROM_NS" },
	{ "napi", PLACE, "POLLS WORK EXHAUSTED", TABLE_DROP_IDLE, "" },
	{ "iomem", "EVENT DEPTH START END NAME", "ESTIMATE SAMPLES BYTES",
	  TABLE_DROP_IDLE },
	{ "numa", "EVENT NODE ZONE " PLACE, "ESTIMATE SAMPLES REMOTE",
	  TABLE_DROP_IDLE, "EVENT NODE ZONE" },
	{}
};

#define TABLE_ANYWHERE	(TABLE_ANY_NETNS | TABLE_ANY_DEV)

/* A diagnosis looks beyond the device, and the namespace, that it is about. */
static const struct table_spec host_tables[] = {
	{ "links", "NETNS IFINDEX", NULL, TABLE_ANYWHERE },
	{ "qdiscs", "NETNS IFINDEX HANDLE PARENT KIND", "DROPS", TABLE_ANY_DEV },
	{ "counters", "NETNS IFINDEX KEY", "VALUE",
	  TABLE_ANYWHERE | TABLE_DROP_IDLE },
	{ "settings", "NETNS KEY", NULL, TABLE_ANYWHERE },
	{ "sockets", "NETNS PROTO COOKIE", "DROPS", TABLE_ANY_DEV },
	{ "routes", "NETNS ADDR", NULL, TABLE_ANY_DEV },
	{ "chains", "NETNS FAMILY TABLE CHAIN", NULL, TABLE_ANY_DEV },
	/* Each namespace and device. What a filter leaves here is examined. */
	{ "places", "NETNS IFINDEX" },
	{ "unread", "NETNS WHAT", NULL, TABLE_ANYWHERE },
	{}
};

static const struct table_spec *find_spec(const struct table_spec *spec,
					  const char *name)
{
	for (; spec->name; spec++)
		if (streq(spec->name, name))
			return spec;
	return NULL;
}

const struct table_spec *table_spec_of(const char *name)
{
	return find_spec(module_tables, name) ?: find_spec(host_tables, name);
}

struct snapshot *snapshot_new(void)
{
	return xalloc(1, sizeof(struct snapshot));
}

struct snapshot *snapshot_copy(const struct snapshot *snapshot)
{
	struct snapshot *copy = snapshot_new();

	for (struct table *from = snapshot->tables; from; from = from->next) {
		const char *columns = "";
		struct table *to;

		for (size_t i = 0; i < from->nr_columns; i++)
			columns = strf("%s %s", columns, from->columns[i]);
		to = snapshot_add(copy, from->name, columns);
		for_each_row(row, from)
			table_add_copy(to, row);
	}
	return copy;
}

void snapshot_free(struct snapshot *snapshot)
{
	if (!snapshot)
		return;
	map_free(&snapshot->names);
	arena_free(&snapshot->arena);
	free(snapshot);
}

struct table *snapshot_add(struct snapshot *snapshot, const char *name,
			   const char *columns)
{
	struct table **last = &snapshot->tables;

	while (*last)
		last = &(*last)->next;
	*last = table_new(&snapshot->arena, name, columns);
	return *last;
}

static struct table *find_table(const struct snapshot *snapshot,
				const char *name)
{
	struct table *table = snapshot->tables;

	while (table && !streq(table->name, name))
		table = table->next;
	return table;
}

bool snapshot_has(const struct snapshot *snapshot, const char *name)
{
	return find_table(snapshot, name);
}

struct table *snapshot_table(const struct snapshot *snapshot, const char *name)
{
	static struct table absent = { .name = "", .arena = &scratch };

	return find_table(snapshot, name) ?: &absent;
}

const char *snapshot_value(const struct snapshot *snapshot, const char *table,
			   const char *key)
{
	return table_value(snapshot_table(snapshot, table), key);
}

uint64_t snapshot_u64(const struct snapshot *snapshot, const char *table,
		      const char *key)
{
	uint64_t value = 0;

	parse_u64(snapshot_value(snapshot, table, key), &value);
	return value;
}

void snapshot_set(struct snapshot *snapshot, const char *table, const char *key,
		  const char *value)
{
	struct table *pairs = find_table(snapshot, table) ?:
			      snapshot_add(snapshot, table, "KEY VALUE");
	struct row *row = table_find(pairs, "KEY", key) ?: table_add(pairs);

	row_set(row, "KEY", key);
	row_set(row, "VALUE", value);
}

uint64_t snapshot_span_ns(const struct snapshot *snapshot)
{
	uint64_t now = snapshot_u64(snapshot, "host", "monotonic_ns");
	uint64_t since = snapshot_u64(snapshot, "status", "since_ns");

	if (snapshot->is_difference)
		return snapshot_u64(snapshot, "host", "interval_ns");
	return now > since ? now - since : 0;
}

const char *scope_words(const struct snapshot *snapshot)
{
	const char *filter = snapshot_value(snapshot, "host", "filter");
	const char *span = format_ns(snapshot_span_ns(snapshot));

	span = snapshot->is_difference ? strf("in %s", span) :
	       strf("in the %s since load or reset", span);
	return is_known(filter) ? strf("%s %s", filter, span) : span;
}
