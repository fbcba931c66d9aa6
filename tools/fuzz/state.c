// SPDX-License-Identifier: GPL-2.0
/*
 * The input is taken as each netlink message and each line of /proc that tells of
 * devices, traps, routes, neighbours, conntrack and IPVS.
 */
#include "cells.h"
#include "host/link_attrs.h"
#include "host/state/inquiry.h"
#include "host/traps.h"
#include "model/address.h"

static struct row *new_row(struct snapshot *snapshot, const char *table)
{
	if (!snapshot_has(snapshot, table))
		snapshot_add_schema(snapshot, schema_find(table));
	return table_add(snapshot_table(snapshot, table));
}

/* Addresses are compared as text, so each must be in its one usual form. */
static void check_types(const struct row *row)
{
	for (size_t i = 0; i < row->table->nr_columns; i++) {
		struct address address = address_parse(row->cells[i]);
		uint64_t number;

		if (!is_known(row->cells[i]))
			continue;
		if (row->table->types[i]->type == COLUMN_ADDRESS)
			assert(streq(address_text(address.bytes, address.size), row->cells[i]));
		if (column_is_numeric(row->table->types[i]))
			assert(parse_u64(row->cells[i], &number));
	}
}

static void parse_message(struct snapshot *snapshot, struct span message)
{
	parse_link(message, new_row(snapshot, "links"));
	parse_trap(message, new_row(snapshot, "traps"));
	parse_route(message, new_row(snapshot, "ip_routes"));
	parse_ip_rule(message, new_row(snapshot, "ip_rules"));
	parse_neighbour(message, new_row(snapshot, "neighbours"));
	parse_conntrack_message(message, new_row(snapshot, "connections"));
}

static void parse_line(struct snapshot *snapshot, char *line)
{
	parse_ipvs_server(line, new_row(snapshot, "ipvs_servers"));
	parse_ipvs_connection(line, new_row(snapshot, "ipvs_connections"));
	parse_conntrack_line(line, new_row(snapshot, "connections"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct snapshot *snapshot = snapshot_new();

	parse_message(snapshot, (struct span){ (const char *)data, size });
	parse_line(snapshot, arena_strndup(&scratch, (const char *)data, size));
	check_cells(snapshot);
	for (struct table *table = snapshot->tables; table; table = table->next)
		for_each_row(row, table)
			check_types(row);
	snapshot_free(snapshot);
	arena_free(&scratch);
	return 0;
}
