// SPDX-License-Identifier: GPL-2.0
#include "model/index.h"

struct row_list *row_list_add(const struct row_list *rest, const struct row *row)
{
	struct row_list *item = arena_alloc(&scratch, sizeof(*item));

	*item = (struct row_list){ row, rest };
	return item;
}

const struct row_list *row_list_reversed(const struct row_list *list)
{
	const struct row_list *reversed = NULL;

	for_each_in_list(item, list)
		reversed = row_list_add(reversed, item->row);
	return reversed;
}

void index_all(const struct table *table, const char *columns,
	       struct map *index)
{
	for (size_t i = table->nr_rows; i--;) {
		void **slot = map_slot(index, row_key(table->rows[i], columns));

		*slot = row_list_add(*slot, table->rows[i]);
	}
}
