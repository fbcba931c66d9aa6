// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/param.h>

#include "why/scope.h"
#include "why/troubles.h"

void visit_sets(struct table *troubles, const char *columns, visit_set_fn *visit,
		const struct evidence *evidence)
{
	const struct row_list **sets = xalloc(troubles->nr_rows + 1, sizeof(*sets));
	struct map index = {};
	size_t count = 0;

	/* All sets are found first, as @visit may change the columns. */
	index_all(troubles, columns, &index);
	for_each_row(row, troubles) {
		const struct row_list *set = map_get(&index, row_key(row, columns));

		if (set->row == row)
			sets[count++] = set;
	}
	for (size_t i = 0; i < count; i++)
		visit(evidence, sets[i]);
	map_free(&index);
	free(sets);
}

uint64_t sum_of_rows(const struct row_list *rows, const char *column)
{
	uint64_t sum = 0;

	for_each_in_list(item, rows)
		sum = add_u64(sum, cell_u64(item->row, column));
	return sum;
}

void set_in_rows(const struct row_list *rows, const char *column, const char *text)
{
	for_each_in_list(item, rows)
		row_set((struct row *)item->row, column, text);
}

static bool is_asked_about(const struct row *row, const void *evidence)
{
	struct suspect suspect = trouble_suspect(evidence, row);

	return is_known(cell(row, "KIND")) && is_in_scope(&suspect);
}

struct table *tcp_troubles(const struct evidence *evidence, const struct findings *findings)
{
	struct table *troubles = trouble_rows(evidence);

	find_trouble_roots(evidence, troubles, findings);
	find_trouble_kinds(evidence, troubles);
	table_keep(troubles, is_asked_about, evidence);
	/* A finding quotes its first row. */
	table_sort(troubles, "-LIVE -WAITING -SEGMENTS AGE_MS");
	group_troubles(evidence, troubles);
	return troubles;
}

void take_trouble(struct finding *finding, const struct row *row,
		  const struct findings *findings)
{
	uint64_t age_ms;

	if (is_known(cell(row, "ROOT")))
		finding->root = findings->all[cell_u64(row, "ROOT")];
	if (parse_u64(cell(row, "AGE_MS"), &age_ms))
		finding->age_ms = MIN(finding->age_ms, age_ms);
	finding->undated = false;
	finding->by_kernel = !is_dated(finding);
	finding->estimated = cell_u64(row, "ESTIMATED");
}

static bool has_same_ports(const struct row *a, const struct row *b)
{
	return cell_is(a, "SPORT", cell(b, "SPORT")) && cell_is(a, "DPORT", cell(b, "DPORT"));
}

bool is_same_trouble(const struct row *row, const struct row *past)
{
	bool connecting = cell_is(row, "STATE", "connecting");

	if (has_word("stall black-hole", cell(row, "KIND")))
		return is_stall(past) || (!is_stall(row) && cell_is(past, "STATE", "syn_sent")) ||
		       (cell_u64(past, "RETRIES") && has_same_ports(row, past));
	if (cell_is(row, "EVENT", "reset_sent"))
		return cell_is(past, "REASON", cell(row, "REASON"));
	if (cell_is(row, "EVENT", "reset_received"))
		return cell_is(past, "STATE", connecting ? "syn_sent" : "established");
	return !cell_is(past, "REASON", "PATH_MTU");
}
