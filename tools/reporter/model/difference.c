// SPDX-License-Identifier: GPL-2.0
/* What happened between two snapshots. */
#include "model/baseline.h"

/* The state of one table's subtraction. */
struct subtraction {
	const char *keys, *kept_by_folds;	/* lists of columns */
	const char **counters;
	size_t nr_counters;
	struct map folds;	/* from the cells of @kept_by_folds to struct fold */
};

/*
 * When the module folds a row, it moves the row's whole count into a "*" row,
 * where that count would look new. But no fold changes the sum over the rows
 * that agree in the COLUMN_SURVIVES_FOLD columns. So what is really new in "*"
 * is the growth of that sum, less the growth of the other rows.
 */
struct fold {
	struct row *target;	/* the "*" row that will show what is new */
	/* For each counter, the sum's growth less that of its rows, modulo 2^64. */
	uint64_t left[];
};

static bool is_fold_target(const struct row *row)
{
	return cell_is(row, "NETNS", "*") || cell_is(row, "DEV", "*") ||
	       cell_is(row, "LOCATION", "*");
}

static bool has_moved(const struct row *row, const void *context)
{
	const struct subtraction *sub = context;

	for (size_t i = 0; i < sub->nr_counters; i++)
		if (cell_u64(row, sub->counters[i]))
			return true;
	return false;
}

static struct fold *fold_of(struct subtraction *sub, const struct row *row)
{
	void **slot = map_slot(&sub->folds, row_key(row, sub->kept_by_folds));

	if (!*slot)
		*slot = arena_alloc(&scratch, sizeof(struct fold) +
				    sub->nr_counters * sizeof(uint64_t));
	return *slot;
}

static void account(struct subtraction *sub, const struct row *row, int sign)
{
	struct fold *fold = fold_of(sub, row);

	for (size_t i = 0; i < sub->nr_counters; i++)
		fold->left[i] += sign * cell_u64(row, sub->counters[i]);
}

/* Whether what the "*" rows gained is all new, so that they can stay apart. */
static bool is_settled(const struct subtraction *sub, const struct fold *fold)
{
	for (size_t i = 0; i < sub->nr_counters; i++)
		if (fold->left[i])
			return false;
	return true;
}

static void merge_target(struct subtraction *sub, struct row *target,
			 struct row *row)
{
	for (size_t i = 0; i < row->table->nr_columns; i++) {
		const char *column = row->table->columns[i];
		uint64_t a = cell_u64(target, column), b = cell_u64(row, column);

		if (column_has(row->table->types[i], COLUMN_GROWS)) {
			row_set_u64(target, column, add_u64(a, b));
			row->cells[i] = "0";
		} else if (column_has(row->table->types[i], COLUMN_LEAST)) {
			row_set_u64(target, column, a < b ? a : b);
		} else if (!streq(target->cells[i], row->cells[i])) {
			target->cells[i] = "*";
		}
	}
}

/* Removes from the "*" rows the old counts that folding moved into them. */
static void undo_folds(struct subtraction *sub, struct table *now)
{
	for_each_row(row, now)
		account(sub, row, -1);
	for_each_row(row, now) {
		struct fold *fold = fold_of(sub, row);

		if (!is_fold_target(row) || !has_moved(row, sub) ||
		    is_settled(sub, fold))
			continue;
		if (fold->target)
			merge_target(sub, fold->target, row);
		else
			fold->target = row;
	}
	for_each_row(row, now) {
		struct fold *fold = fold_of(sub, row);

		for (size_t i = 0; row == fold->target && i < sub->nr_counters;
		     i++) {
			const char *column = sub->counters[i];
			uint64_t gained = cell_u64(row, column);
			uint64_t old = -fold->left[i];

			if (is_known(cell(row, column)))
				row_set_u64(row, column,
					    gained > old ? gained - old : 0);
		}
	}
}

static void subtract_row(const struct subtraction *sub, struct row *row,
			 const struct row *old)
{
	uint64_t now, then;

	for (size_t i = 0; i < sub->nr_counters; i++)
		if (parse_u64(cell(row, sub->counters[i]), &now) &&
		    now < cell_u64(old, sub->counters[i]))
			return;
	for (size_t i = 0; i < sub->nr_counters; i++) {
		const char *column = sub->counters[i];

		if (parse_u64(cell(row, column), &now) &&
		    parse_u64(cell(old, column), &then))
			row_set_u64(row, column, now - then);
		else
			row_set(row, column, "-");
	}
}

/* Adds the rows that repeat a key to the first of them. */
static void merge_twins(const struct subtraction *sub, struct table *table)
{
	struct map index = {};

	for_each_row(row, table) {
		void **slot = map_slot(&index, row_key(row, sub->keys));
		struct row *first = *slot;

		*slot = first ?: row;
		for (size_t i = 0; first && i < sub->nr_counters; i++) {
			const char *column = sub->counters[i];

			row_set_u64(first, column,
				    add_u64(cell_u64(first, column),
					    cell_u64(row, column)));
			row_set(row, column, "0");
		}
	}
	map_free(&index);
	table_keep(table, has_moved, sub);
}

static void subtract_counts(struct table *now, const struct table *before)
{
	const struct schema *schema = now->schema;
	struct table *counters = table_new(&scratch, "",
					   schema_columns(schema, COLUMN_GROWS));
	struct subtraction sub = {
		.keys = schema_columns(schema, COLUMN_KEY),
		.kept_by_folds = schema_columns(schema, COLUMN_SURVIVES_FOLD),
		.counters = counters->columns,
		.nr_counters = counters->nr_columns,
	};
	struct map index = {};

	if (schema->flags & TABLE_KEY_REPEATS) {
		merge_twins(&sub, now);
		before = table_group_by_key(before);
	}
	if (schema->align)
		before = schema->align(now, before);
	if (schema->flags & TABLE_FOLDS) {
		for_each_row(row, now)
			account(&sub, row, 1);
		for_each_row(row, before)
			account(&sub, row, -1);
	}
	table_index(before, sub.keys, &index);
	for_each_row(row, now) {
		const struct row *old = map_get(&index, row_key(row, sub.keys));

		if (old)
			subtract_row(&sub, row, old);
	}
	if (schema->flags & TABLE_FOLDS)
		undo_folds(&sub, now);
	if (schema->flags & TABLE_DROP_IDLE)
		table_keep(now, has_moved, &sub);
	map_free(&sub.folds);
	map_free(&index);
}

bool status_key_grows(const char *key)
{
	return starts_with(key, "lost_") || starts_with(key, "total_") ||
	       starts_with(key, "aged_") ||
	       has_word("drop_events tracker_silent_frees", key) ||
	       (starts_with(key, "timeline_") && strstr(key, "_overflow"));
}

static void subtract_status(struct table *now, const struct table *before)
{
	struct map index = {};

	table_index(before, "KEY", &index);
	for_each_row(row, now) {
		const char *key = cell(row, "KEY");
		uint64_t then = cell_u64(map_get(&index, key), "VALUE");
		uint64_t value = cell_u64(row, "VALUE");

		if (status_key_grows(key) && value >= then)
			row_set_u64(row, "VALUE", value - then);
	}
	map_free(&index);
}

struct cutoff {
	const char *time_column;
	uint64_t start;
};

static bool is_new(const struct row *row, const void *context)
{
	const struct cutoff *cutoff = context;

	return cell_u64(row, cutoff->time_column) >= cutoff->start;
}

static void subtract_table(struct table *table, const struct snapshot *before)
{
	const struct schema *schema = table->schema;
	struct cutoff cutoff = {
		.time_column = schema_columns(schema, COLUMN_TIME),
		.start = snapshot_u64(before, "host", "monotonic_ns"),
	};

	if (*cutoff.time_column)
		table_keep_bound(table, is_new, &cutoff);
	if (!*schema_columns(schema, COLUMN_GROWS))
		return;
	if (snapshot_has(before, table->name))
		subtract_counts(table, snapshot_table(before, table->name));
	else if (!(schema->flags & TABLE_ON_DEMAND))
		table->nr_rows = 0;	/* or all of its counts would pass for new */
}

static int check_comparable(const struct snapshot *now,
			    const struct snapshot *before, struct error *error)
{
	const char *then = snapshot_value(before, "status", "epoch");
	const char *epoch = snapshot_value(now, "status", "epoch");

	if (!streq(epoch, then) || !is_known(epoch))
		return fail(error,
			    "the module was reset or reloaded in between, or it is another host (epoch %s, then %s), so the counts cannot be compared",
			    then, epoch);
	if (now->is_difference || before->is_difference)
		return fail(error,
			    "a file that was saved with --since or a program holds a change, not totals");
	if (is_known(snapshot_value(now, "host", "filter")) ||
	    is_known(snapshot_value(before, "host", "filter")))
		return fail(error,
			    "a file that was saved with --dev or --netns holds only part of the counts");
	if (snapshot_u64(now, "host", "monotonic_ns") <
	    snapshot_u64(before, "host", "monotonic_ns"))
		return fail(error, "it is the later of the two; swap -i and --since");
	return 0;
}

int snapshot_subtract(struct snapshot *now, const struct snapshot *before,
		      struct error *error)
{
	uint64_t start = snapshot_u64(before, "host", "monotonic_ns");
	uint64_t end = snapshot_u64(now, "host", "monotonic_ns");

	if (check_comparable(now, before, error))
		return -1;
	for (struct table *table = now->tables; table; table = table->next)
		if (table->schema)
			subtract_table(table, before);
	forget_old_counts(now, before);
	subtract_status(snapshot_table(now, "status"),
			snapshot_table(before, "status"));
	for_each_schema(schema)
		if (schema->recompute)
			schema->recompute(now);
	snapshot_set(now, "host", "interval_ns", strf("%" PRIu64, end - start));
	now->is_difference = true;
	return 0;
}
