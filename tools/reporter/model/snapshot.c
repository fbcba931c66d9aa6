// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "model/snapshot.h"
#include "why/why.h"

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
	return find_spec(module_tables, name) ?: find_spec(why_tables, name);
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
