// SPDX-License-Identifier: GPL-2.0
#include "model/schema.h"

static const struct schema *const files[] = {
#define TABLES(file) file##_tables,
#include "model/tables/list.def"
#undef TABLES
	NULL
};

const struct schema *schema_next(const struct schema *schema)
{
	if (!schema)
		return files[0];
	if (schema[1].name)
		return schema + 1;
	for (const struct schema *const *file = files; *file; file++)
		for (const struct schema *other = *file; other->name; other++)
			if (other == schema)
				return file[1];
	return NULL;
}

const struct schema *schema_find(const char *table)
{
	for (const struct schema *const *file = files; *file; file++)
		for (const struct schema *schema = *file; schema->name; schema++)
			if (streq(schema->name, table))
				return schema;
	return NULL;
}

const struct column *schema_column(const struct schema *schema,
				   const char *name)
{
	const struct column *column;
	const char *tables, *table;

	if (!schema)
		return NULL;
	for (column = schema->columns; column->name; column++)
		if (streq(column->name, name))
			return column;
	for (tables = schema->past_of; (table = next_word(&tables));) {
		column = schema_column(schema_find(table), name);
		if (column)
			return column;
	}
	return NULL;
}

const char *schema_columns(const struct schema *schema, unsigned int flags)
{
	const char *list = "";

	for (const struct column *column = schema->columns; column->name; column++)
		if ((column->flags & flags) == flags)
			list = strf("%s%s%s", list, *list ? " " : "", column->name);
	return list;
}
