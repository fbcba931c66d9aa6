// SPDX-License-Identifier: GPL-2.0
/*
 * The module's figures can contradict each other in three ways. A sample stands
 * for drops that may never have come. Files and counters are read one after
 * another, while packets keep arriving. And in a difference, what was lost
 * during the period may have been counted in its total before the period began.
 */
#include <sys/param.h>

#include "model/index.h"
#include "model/parts.h"

/* Returns @value * @part / @whole, rounded down, where @part <= @whole. */
static uint64_t scale(uint64_t value, uint64_t part, uint64_t whole)
{
	long double scaled = (long double)value * part / whole;

	return scaled < value ? scaled : value;
}

static uint64_t samples_of(const struct row *row)
{
	return MIN(cell_u64(row, "SAMPLES"), cell_u64(row, "ESTIMATE"));
}

/*
 * Lowers the estimates of some rows until they add up to no more than @count.
 * Each sample is a drop that was seen, so the guesses beyond them give way first.
 */
static void share_count(const struct row_list *rows, uint64_t count)
{
	uint64_t estimated = 0, seen = 0, spare;

	for_each_in_list(item, rows) {
		estimated = add_u64(estimated, cell_u64(item->row, "ESTIMATE"));
		seen = add_u64(seen, samples_of(item->row));
	}
	if (estimated <= count)
		return;
	spare = count - MIN(count, seen);
	for_each_in_list(item, rows) {
		uint64_t samples = samples_of(item->row);
		uint64_t guess = cell_u64(item->row, "ESTIMATE") - samples;

		guess = spare ? scale(guess, spare, estimated - seen) : 0;
		guess = MIN(samples + guess, count);
		row_set_u64((struct row *)item->row, "ESTIMATE", guess);
		count -= guess;
	}
}

static bool has_estimate(const struct row *row, const void *unused)
{
	return cell_u64(row, "ESTIMATE");
}

static void bound_estimates(struct table *samples, const struct table *counts)
{
	struct map by_id = {};

	if (!samples->nr_rows)
		return;
	index_all(samples, "ID", &by_id);
	for_each_row(row, counts)
		if (is_known(cell(row, "ID")))
			share_count(map_get(&by_id, cell(row, "ID")),
				    cell_u64(row, "COUNT"));
	map_free(&by_id);
	table_keep(samples, has_estimate, NULL);
}

static void bound_column(struct table *table, const struct column *part)
{
	uint64_t whole;

	for_each_row(row, table)
		if (parse_u64(cell(row, part->part_of), &whole) &&
		    cell_u64(row, part->name) > whole)
			row_set_u64(row, part->name, whole);
}

/* Here the total is raised instead, because a loss must never be hidden. */
static void bound_losses(struct snapshot *snapshot)
{
	for_each_row(lost, snapshot_table(snapshot, "status")) {
		const char *key = cell(lost, "KEY");
		struct row *total;

		if (!starts_with(key, "lost_"))
			continue;
		total = (struct row *)snapshot_find(snapshot, "status", "KEY",
						    strf("total_%s", key + strlen("lost_")));
		if (total && cell_u64(total, "VALUE") < cell_u64(lost, "VALUE"))
			row_set(total, "VALUE", cell(lost, "VALUE"));
	}
}

void snapshot_bound_parts(struct snapshot *snapshot)
{
	for (struct table *table = snapshot->tables; table; table = table->next) {
		if (table->schema && table->schema->samples_of)
			bound_estimates(table, snapshot_table(snapshot,
							      table->schema->samples_of));
		for (size_t i = 0; i < table->nr_columns; i++)
			if (table->types[i] && table->types[i]->part_of)
				bound_column(table, table->types[i]);
	}
	bound_losses(snapshot);
}
