/* SPDX-License-Identifier: GPL-2.0 */
/* Rows and tables as JSON. */
#ifndef MODEL_JSON_H
#define MODEL_JSON_H

#include "model/snapshot.h"
#include "output/json.h"

/*
 * A row's cells as members of the open object, under their columns' names in
 * lower case. NETNS brings netns_name with it, and pods and services are added
 * where they are known. A column that is not in the schema is left out, unless it
 * is in @numbers or @strings (or NULL).
 */
void json_cells(const struct snapshot *snapshot, const struct row *row,
		const char *numbers, const char *strings);
/* PREFIXpod or PREFIXcontainer, if @name is known. See model/pods.h. */
void json_pod(const char *prefix, const char *name);
/* netns, netns_name, its pod and dev, from a row that may be NULL. */
void json_place(const struct snapshot *snapshot, const struct row *row);
/* An array with such an object for each row of a table that has a schema. */
void json_table(const char *key, const struct snapshot *snapshot,
		const struct table *table);

#endif
