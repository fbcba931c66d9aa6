// SPDX-License-Identifier: GPL-2.0
/* The files of the memory source. Documentation/ABI/ explains each column. */
#include <stdlib.h>

#include "model/table.h"

#define RANGE_KIND	"EVENT DEPTH NAME"

static const struct column iomem[] = {
	{ "EVENT", COLUMN_TEXT, COLUMN_KEY | COLUMN_REQUIRED },
	{ "ESTIMATE", COLUMN_COUNT, COLUMN_GROWS | COLUMN_REQUIRED },
	{ "SAMPLES", COLUMN_COUNT, COLUMN_GROWS, "ESTIMATE" },
	{ "BYTES", COLUMN_NUMBER, COLUMN_GROWS },
	{ "DEPTH", COLUMN_NUMBER, COLUMN_KEY | COLUMN_REQUIRED },
	{ "START", COLUMN_TEXT, COLUMN_KEY | COLUMN_REQUIRED },
	{ "END", COLUMN_TEXT, COLUMN_KEY | COLUMN_REQUIRED },
	{ "NAME", COLUMN_TEXT, COLUMN_KEY | COLUMN_REQUIRED },
	{}
};

static const struct column numa[] = {
	{ "EVENT", COLUMN_TEXT, COLUMN_KEY | COLUMN_REQUIRED | COLUMN_SURVIVES_FOLD },
	PLACE_COLUMNS(COLUMN_KEY, COLUMN_REQUIRED),
	{ "NODE", COLUMN_NUMBER, COLUMN_KEY | COLUMN_REQUIRED | COLUMN_SURVIVES_FOLD },
	{ "ZONE", COLUMN_TEXT, COLUMN_KEY | COLUMN_SURVIVES_FOLD },
	{ "ESTIMATE", COLUMN_COUNT, COLUMN_GROWS | COLUMN_REQUIRED },
	{ "SAMPLES", COLUMN_COUNT, COLUMN_GROWS, "ESTIMATE" },
	{ "REMOTE", COLUMN_COUNT, COLUMN_GROWS | COLUMN_REQUIRED, "ESTIMATE" },
	{}
};

static uint64_t address(const struct row *range, const char *column)
{
	return strtoull(cell(range, column), NULL, 16);
}

/*
 * Hotplug moves a range's bounds, and its counts go with it. This returns a
 * copy of @before with the bounds of @now. Both tables list the ranges of one
 * kind by address, so one pass over each finds the ranges that overlap.
 */
static struct table *follow_ranges(const struct table *now,
				   const struct table *before)
{
	struct table *old = table_group_by_key(before);
	struct map next = {};

	table_sort(old, RANGE_KIND);
	for (size_t i = old->nr_rows; i--;)
		*map_slot(&next, row_key(old->rows[i], RANGE_KIND)) = old->rows + i;
	for_each_row(range, now) {
		void **slot = map_slot(&next, row_key(range, RANGE_KIND));
		const char *kind = strf("%s", row_key(range, RANGE_KIND));
		struct row **at = *slot;

		while (at && at < old->rows + old->nr_rows &&
		       streq(row_key(*at, RANGE_KIND), kind) &&
		       address(*at, "START") <= address(range, "END")) {
			struct row *row = *at++;

			if (address(row, "END") < address(range, "START"))
				continue;
			row_set(row, "START", cell(range, "START"));
			row_set(row, "END", cell(range, "END"));
			break;
		}
		*slot = at;
	}
	map_free(&next);
	return old;
}

const struct schema memory_tables[] = {
	{
		.name = "iomem",
		.origin = ORIGIN_MODULE,
		.flags = TABLE_DROP_IDLE,
		.columns = iomem,
		.align = follow_ranges,
	},
	{
		.name = "numa",
		.origin = ORIGIN_MODULE,
		.flags = TABLE_DROP_IDLE | TABLE_FOLDS,
		.columns = numa,
	},
	{}
};
