// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/param.h>

#include "why/scope.h"
#include "why/troubles.h"

void for_each_set(struct table *troubles, const char *columns,
		  void (*visit)(const struct evidence *evidence, const struct row_list *rows),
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
