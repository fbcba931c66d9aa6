// SPDX-License-Identifier: GPL-2.0
#include "why/index.h"

struct bag *bag_add(const struct bag *rest, const struct row *row)
{
	struct bag *item = arena_alloc(&scratch, sizeof(*item));

	*item = (struct bag){ row, rest };
	return item;
}

void index_all(const struct table *table, const char *columns,
	       struct map *index)
{
	for (size_t i = table->nr_rows; i--;) {
		void **slot = map_slot(index, row_key(table->rows[i], columns));

		*slot = bag_add(*slot, table->rows[i]);
	}
}
