/* SPDX-License-Identifier: GPL-2.0 */
/* Finding all the rows that share a key, without searching. */
#ifndef MODEL_INDEX_H
#define MODEL_INDEX_H

#include "model/table.h"

/* A list of rows, in scratch. NULL is empty. */
struct row_list {
	const struct row *row;
	const struct row_list *next;
};

#define for_each_in_list(item, first) \
	for (const struct row_list *item = (first); item; item = item->next)

/* Returns a new list, with @row in front of @rest. */
struct row_list *row_list_add(const struct row_list *rest, const struct row *row);
/* Returns a new list, with the rows of @list in the other order. */
const struct row_list *row_list_reversed(const struct row_list *list);
/* Makes @index map each row_key() to the list of its rows, in their order. */
void index_all(const struct table *table, const char *columns,
	       struct map *index);

#endif
