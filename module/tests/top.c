// SPDX-License-Identifier: GPL-2.0
#include "core/top.c"
#include "support.h"

#define ROWS		32
/* The groups from this one on have ended. */
#define FIRST_DELETED	1000

struct item_row {
	struct ndm_top_row head;
	u64 item;
};

static struct ndm_counter lost, aged;
static u64 removed_group;

static bool is_removed(const void *row)
{
	return ((const struct ndm_top_row *)row)->group == removed_group;
}

static bool is_deleted(const void *row)
{
	return ((const struct ndm_top_row *)row)->group >= FIRST_DELETED;
}

static struct ndm_top top = {
	.table = NDM_TOP_TABLE(struct item_row),
	.lost = &lost,
	.is_orphan = is_removed,
	.has_ended = is_deleted,
	.aged = &aged,
};

static int top_init(void)
{
	removed_group = 0;
	return ndm_table_init(&top.table, ROWS);
}

static void top_exit(void)
{
	ndm_table_destroy(&top.table);
}

static struct ndm_component component = {
	.counters = NDM_COUNTERS(&lost, &aged),
	.init = top_init,
	.exit = top_exit,
};

static void sample(u64 group, u64 item, u64 estimate, u64 samples)
{
	struct ndm_weights weights = { estimate, samples, jiffies };
	struct item_row row = { .head.group = group, .item = item };

	ndm_top_merge(&top, &row.head, &weights);
}

static u64 estimate_of(u64 group, u64 item)
{
	const struct item_row *row;

	ndm_table_for_each(row, &top.table)
		if (row->head.group == group && row->item == item)
			return row->head.weights.estimate;
	return 0;
}

static void a_spoofed_flood_takes_nothing_real(struct kunit *test)
{
	const struct item_row *row;
	u64 i, kept = 0;

	ndm_test_use(test, &component);
	sample(100, 1, 50, 50);
	for (i = 1; i <= 8; i++)
		sample(200, i, 1, 1);
	for (i = 1000; i < 1500; i++)
		sample(100, i, 4000 + ndm_test_below(1000), 1);

	EXPECT_NUMBER(test, estimate_of(100, 1), 50);
	for (i = 1; i <= 8; i++)
		EXPECT_NUMBER(test, estimate_of(200, i), 1);
	ndm_table_for_each(row, &top.table)
		kept += row->head.weights.samples;
	EXPECT_NUMBER(test, kept + ndm_counter_read(&lost), 558);
}

static void a_heavy_flow_gets_in_during_a_flood(struct kunit *test)
{
	u64 i;

	ndm_test_use(test, &component);
	for (i = 1000; i < 1500; i++) {
		sample(100, i, 4000, 1);
		if (i >= 1200 && !(i % 2))
			sample(100, 1, 4000, 1);
	}
	KUNIT_EXPECT_GE(test, estimate_of(100, 1), 145 * 4000ULL);
}

static void orphans_make_room_first(struct kunit *test)
{
	u64 i;

	ndm_test_use(test, &component);
	for (i = 0; i < ROWS; i++)
		sample(1 + i % 2, i, 10, 10);
	removed_group = 1;
	sample(2, ROWS, 1, 1);

	EXPECT_NUMBER(test, top.table.used, ROWS / 2 + 1);
	EXPECT_NUMBER(test, estimate_of(1, 0), 0);
	EXPECT_NUMBER(test, estimate_of(2, 1), 10);
	EXPECT_NUMBER(test, ndm_counter_read(&lost), 10 * ROWS / 2);
}

static void ended_groups_go_before_any_live_item(struct kunit *test)
{
	u64 i;

	ndm_test_use(test, &component);
	for (i = 0; i < ROWS / 2; i++)
		sample(1, i, 1, 1);
	for (i = 0; i < 200; i++)
		sample(FIRST_DELETED + i, 0, 50, 50);

	for (i = 0; i < ROWS / 2; i++)
		EXPECT_NUMBER(test, estimate_of(1, i), 1);
	EXPECT_NUMBER(test, ndm_counter_read(&lost), 0);
	EXPECT_NUMBER(test, ndm_counter_read(&aged),
		      50 * (ROWS / 2 + 200 - top.table.used));
}

static void a_flood_spares_a_group_that_has_just_ended(struct kunit *test)
{
	u64 i;

	ndm_test_use(test, &component);
	sample(FIRST_DELETED, 0, 3, 3);
	for (i = 0; i < 200; i++)
		sample(1, i, 4000, 1);
	EXPECT_NUMBER(test, estimate_of(FIRST_DELETED, 0), 3);
}

/* Fill the table, mostly with single samples of group 1, no two equally old. */
static void fill_as_a_scan_would(void)
{
	struct item_row *row;
	u64 i;

	ndm_table_truncate(&top.table, 0);
	for (i = 0; i < ROWS; i++)
		sample(ndm_test_below(4) ? 1 : 2, i, 100, ndm_test_below(4) ? 1 : 2);
	ndm_table_for_each(row, &top.table)
		row->head.weights.last = ndm_test_below(1000) * ROWS + row->item;
}

static u64 items_left(void)
{
	const struct item_row *row;
	u64 items = 0;

	ndm_table_for_each(row, &top.table)
		items |= BIT_ULL(row->item);
	return items;
}

static void a_scan_loses_the_same_rows_without_sorting(struct kunit *test)
{
	const struct item_row new = { .head.group = 1 };
	u32 round, unsorted = 0, keep = ROWS / 4 * 3;
	struct rnd_state random;
	u64 left;

	ndm_test_use(test, &component);
	for (round = 0; round < 200; round++) {
		random = ndm_test_random;
		fill_as_a_scan_would();
		if (!remove_oldest_of_scan(&top, &new.head, keep))
			continue;
		unsorted++;
		left = items_left();

		ndm_test_random = random;
		fill_as_a_scan_would();
		remove_lightest(&top, keep);
		EXPECT_NUMBER(test, left, items_left());
	}
	KUNIT_EXPECT_GT(test, unsorted, 100U);
}

static void a_scan_within_one_jiffy_loses_a_quarter(struct kunit *test)
{
	const struct item_row new = { .head.group = 1 };
	struct item_row *row;
	u64 i;

	ndm_test_use(test, &component);
	for (i = 0; i < ROWS; i++)
		sample(1, i, 1, 1);
	ndm_table_for_each(row, &top.table)
		row->head.weights.last = row->item == 5 ? 7 : U32_MAX * 1000ULL;

	ndm_top_make_room(&top, &new.head);
	EXPECT_NUMBER(test, hweight64(items_left()), ROWS / 4 * 3);
	EXPECT_NUMBER(test, ndm_counter_read(&lost), ROWS / 4);
	EXPECT_NUMBER(test, estimate_of(1, 5), 0);
	EXPECT_NUMBER(test, estimate_of(1, ROWS - 1), 1);
	ndm_table_for_each(row, &top.table)
		KUNIT_EXPECT_TRUE(test, ndm_table_find(&top.table, &row->head.group) == row);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_scan_loses_the_same_rows_without_sorting),
	KUNIT_CASE(a_scan_within_one_jiffy_loses_a_quarter),
	KUNIT_CASE(a_spoofed_flood_takes_nothing_real),
	KUNIT_CASE(a_heavy_flow_gets_in_during_a_flood),
	KUNIT_CASE(orphans_make_room_first),
	KUNIT_CASE(ended_groups_go_before_any_live_item),
	KUNIT_CASE(a_flood_spares_a_group_that_has_just_ended),
	{}
};

NDM_SUITE(top);
