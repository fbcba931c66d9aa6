// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "model/json.h"
#include "model/netns.h"
#include "model/pods.h"

void json_pod(const char *prefix, const char *name)
{
	if (is_known(name))
		json_text(strf("%s%s", prefix, pod_key(name)), pod_value(name));
}

static void json_parties(const struct snapshot *snapshot, const struct row *flow)
{
	struct parties parties = parties_of(snapshot, flow);

	json_pod("src_", parties.src);
	json_pod("dst_", parties.dst);
	if (is_known(parties.service))
		json_text("service", parties.service);
}

static void json_netns_name(const struct snapshot *snapshot,
			    const struct row *row)
{
	json_text("netns_name", cell_is(row, "NETNS", "*") ? "*" :
		  cell(row_netns(snapshot, row), "NAME"));
	json_pod("", row_any_pod(snapshot, row));
}

void json_place(const struct snapshot *snapshot, const struct row *row)
{
	json_number("netns", cell(row, "NETNS"));
	json_netns_name(snapshot, row);
	json_text("dev", cell(row, "DEV"));
}

void json_cells(const struct snapshot *snapshot, const struct row *row,
		const char *numbers, const char *strings)
{
	for (size_t i = 0; i < row->table->nr_columns; i++) {
		const char *column = row->table->columns[i];
		const struct column *type = row->table->types[i];
		char key[32] = "";

		for (size_t j = 0; column[j] && j < sizeof(key) - 1; j++)
			key[j] = tolower((unsigned char)column[j]);
		if (has_word(numbers, column) ||
		    (column_is_numeric(type) && !has_word(strings, column)))
			json_number(key, row->cells[i]);
		else if (type || has_word(strings, column))
			json_text(key, row->cells[i]);
		if (streq(column, "NETNS"))
			json_netns_name(snapshot, row);
	}
	if (table_column(row->table, "DST") >= 0 || table_column(row->table, "SRC") >= 0)
		json_parties(snapshot, row);
}

void json_table(const char *key, const struct snapshot *snapshot,
		const struct table *table)
{
	json_array(key);
	for_each_row(row, table) {
		json_object(NULL);
		json_cells(snapshot, row, NULL, NULL);
		json_end();
	}
	json_end();
}
