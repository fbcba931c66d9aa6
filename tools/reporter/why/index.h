/* SPDX-License-Identifier: GPL-2.0 */
/* Finding all the rows that share a key, without searching. */
#ifndef WHY_INDEX_H
#define WHY_INDEX_H

#include "model/table.h"

/* A list of rows, in scratch. NULL is empty. */
struct bag {
	const struct row *row;
	const struct bag *next;
};

#define for_each_in_bag(item, first) \
	for (const struct bag *item = (first); item; item = item->next)

/* A bag with @row in front of @rest. */
struct bag *bag_add(const struct bag *rest, const struct row *row);
/* Fills @index from row_key() to a bag in the table's order. */
void index_all(const struct table *table, const char *columns,
	       struct map *index);

#endif
