// SPDX-License-Identifier: GPL-2.0
#include "drops/heavy.c"
#include "drops/reasons.h"
#include "support.h"

#define ROWS 32

struct item_row {
	struct ndm_heavy_row head;
	u64 item;
};

static struct ndm_counter lost_flows;

static struct ndm_heavy heavy = {
	.table = NDM_HEAVY_TABLE(struct item_row),
	.lost = &lost_flows,
};

static int heavy_init(void)
{
	return ndm_table_init(&heavy.table, ROWS);
}

static void heavy_exit(void)
{
	ndm_table_destroy(&heavy.table);
}

static struct ndm_component component = {
	.counters = NDM_COUNTERS(&lost_flows),
	.init = heavy_init,
	.exit = heavy_exit,
};

static void start(struct kunit *test)
{
	ndm_test_use(test, &ndm_symbols_component);
	ndm_test_use(test, &ndm_reasons_component);
	ndm_test_use(test, &ndm_rows_component);
	ndm_test_use(test, &component);
}

/* Each @reason makes a drop row of its own. */
static void sample(u32 reason, u64 item, u64 estimate, u64 samples)
{
	struct ndm_drop_key key = ndm_drop_key(0, reason, NDM_IFACE_NONE, 0, 0);
	struct ndm_weights weights = { estimate, samples, jiffies };
	struct item_row row = { .item = item };

	ndm_heavy_merge(&heavy, &row.head, &key, &weights);
}

static u64 estimate_of(u32 reason, u64 item)
{
	const struct item_row *row;

	ndm_table_for_each(row, &heavy.table)
		if (row->head.owner.reason == reason && row->item == item)
			return row->head.weights.estimate;
	return 0;
}

static void a_spoofed_flood_takes_nothing_real(struct kunit *test)
{
	const struct item_row *row;
	u64 i, kept = 0;

	start(test);
	sample(100, 1, 50, 50);
	for (i = 1; i <= 8; i++)
		sample(200, i, 1, 1);
	for (i = 1000; i < 1500; i++)
		sample(100, i, 4000 + ndm_test_below(1000), 1);

	EXPECT_NUMBER(test, estimate_of(100, 1), 50);
	for (i = 1; i <= 8; i++)
		EXPECT_NUMBER(test, estimate_of(200, i), 1);
	ndm_table_for_each(row, &heavy.table)
		kept += row->head.weights.samples;
	EXPECT_NUMBER(test, kept + ndm_counter_read(&lost_flows), 558);
}

static void a_heavy_flow_gets_in_during_a_flood(struct kunit *test)
{
	u64 i;

	start(test);
	for (i = 1000; i < 1500; i++) {
		sample(100, i, 4000, 1);
		if (i >= 1200 && !(i % 2))
			sample(100, 1, 4000, 1);
	}
	KUNIT_EXPECT_GE(test, estimate_of(100, 1), 145 * 4000ULL);
	ndm_heavy_sort(&heavy);
	EXPECT_NUMBER(test, ((struct item_row *)heavy.table.rows)->item, 1);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_spoofed_flood_takes_nothing_real),
	KUNIT_CASE(a_heavy_flow_gets_in_during_a_flood),
	{}
};

NDM_SUITE(heavy);
