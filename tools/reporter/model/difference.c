// SPDX-License-Identifier: GPL-2.0
/* What happened between two snapshots. */
#include <stdlib.h>

#include "model/baseline.h"
#include "model/histogram.h"

#define RANGE_KIND	"EVENT DEPTH NAME"

/* The state of one table's subtraction. */
struct subtraction {
	const struct table_spec *spec;
	const char **counters;
	size_t nr_counters;
	struct map folds;	/* from fold_keeps to struct fold */
};

/*
 * A fold moves a row's whole count into a "*" row, where it would look new.
 * No fold changes the sum over the rows that share fold_keeps, so what is new
 * in "*" is the growth of that sum, less the growth of the other rows.
 */
struct fold {
	struct row *target;	/* the "*" row that will show it */
	uint64_t left[];	/* for each counter, modulo 2^64 */
};

static bool is_fold_target(const struct row *row)
{
	return cell_is(row, "DEV", "*") || cell_is(row, "LOCATION", "*");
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
	void **slot = map_slot(&sub->folds, row_key(row, sub->spec->fold_keeps));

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

		if (has_word(sub->spec->counters, column)) {
			row_set_u64(target, column, add_u64(a, b));
			row->cells[i] = "0";
		} else if (streq(column, "AGE_MS")) {
			row_set_u64(target, column, a < b ? a : b);
		} else if (!streq(target->cells[i], row->cells[i])) {
			target->cells[i] = "*";
		}
	}
}

/* Takes the old counts that folds brought out of the "*" rows. */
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

/* Two call paths can read the same once their offsets are gone. */
static void merge_twins(const struct subtraction *sub, struct table *table)
{
	struct map index = {};

	for_each_row(row, table) {
		void **slot = map_slot(&index, row_key(row, sub->spec->keys));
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

static uint64_t address(const struct row *range, const char *column)
{
	return strtoull(cell(range, column), NULL, 16);
}

/*
 * Hotplug moves a range's bounds, and its counts go with it. Returns a copy of
 * @before with the bounds of @now. Both list the ranges of a kind by address.
 */
static struct table *follow_ranges(const struct table *now,
				   const struct table *before,
				   const struct table_spec *spec)
{
	struct table *old = table_group(before, spec->keys, spec->counters);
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

static void subtract_table(struct table *now, const struct table *before,
			   const struct table_spec *spec)
{
	struct table *counters = table_new(&scratch, "", spec->counters);
	struct subtraction sub = { spec, counters->columns, counters->nr_columns };
	struct map index = {};

	if (streq(spec->name, "stacks")) {
		merge_twins(&sub, now);
		before = table_group(before, spec->keys, spec->counters);
	}
	if (streq(spec->name, "iomem"))
		before = follow_ranges(now, before, spec);
	if (spec->fold_keeps) {
		for_each_row(row, now)
			account(&sub, row, 1);
		for_each_row(row, before)
			account(&sub, row, -1);
	}
	table_index(before, spec->keys, &index);
	for_each_row(row, now) {
		const struct row *old = map_get(&index, row_key(row, spec->keys));

		if (old)
			subtract_row(&sub, row, old);
	}
	if (spec->fold_keeps)
		undo_folds(&sub, now);
	if (spec->flags & TABLE_DROP_IDLE)
		table_keep(now, has_moved, &sub);
	map_free(&sub.folds);
	map_free(&index);
}

static bool status_key_grows(const char *key)
{
	return starts_with(key, "lost_") || starts_with(key, "total_") ||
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

static bool is_after(const struct row *row, const void *start)
{
	return cell_u64(row, "TIME_NS") >= *(const uint64_t *)start;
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
	for (struct table *table = now->tables; table; table = table->next) {
		const struct table_spec *spec = table_spec_of(table->name);

		if (!spec || !spec->counters)
			continue;
		/* With no starting point, all of it would pass for new. */
		if (!snapshot_has(before, table->name))
			table->nr_rows = 0;
		subtract_table(table, snapshot_table(before, table->name), spec);
	}
	forget_old_counts(now, before);
	subtract_status(snapshot_table(now, "status"),
			snapshot_table(before, "status"));
	histogram_summarise(now);
	table_keep(snapshot_table(now, "packets"), is_after, &start);
	timeline_keep(snapshot_table(now, "timeline"), is_after, &start);
	snapshot_set(now, "host", "interval_ns", strf("%" PRIu64, end - start));
	now->is_difference = true;
	return 0;
}
