// SPDX-License-Identifier: GPL-2.0
#include "core/iface_table.c"
#include "support.h"

#define LIMIT	16
#define KINDS	3

struct row {
	struct row_key {
		u32 iface;
		u32 kind;
	} key __aligned(8);
	u64 count;
};

static void fold(void *wildcard, const void *row)
{
	((struct row *)wildcard)->count += ((const struct row *)row)->count;
}

static struct ndm_iface_table counts = {
	.table = NDM_TABLE(struct row),
	.fold = fold,
};

static struct row *row_of(u32 iface, u32 kind, bool add)
{
	struct row_key key __aligned(8) = { iface, kind };

	/* A test cannot wait out the pause after a search in vain. */
	counts.retry_at = 0;
	return add ? ndm_iface_table_get(&counts, &key) :
		     ndm_table_find(&counts.table, &key);
}

static void the_oldest_deleted_folds_first(struct kunit *test)
{
	struct net_device *dev = ndm_test_device(test, "veth", 2);
	u32 ids[LIMIT + 1], i;

	ASSERT_NUMBER(test, ndm_iface_table_init(&counts, LIMIT, KINDS), 0);
	for (i = 0; i <= LIMIT; i++) {
		ids[i] = ndm_test_iface(dev);
		row_of(ids[i], 0, true)->count += i + 1;
		ndm_registry_add(dev);
	}
	KUNIT_EXPECT_FALSE(test, row_of(ids[0], 0, false));
	KUNIT_EXPECT_TRUE(test, row_of(ids[LIMIT - 1], 0, false));
	KUNIT_EXPECT_TRUE(test, row_of(ids[LIMIT], 0, false));
	ndm_table_destroy(&counts.table);
}

static void live_rows_stay_and_newcomers_fold(struct kunit *test)
{
	u32 id = ndm_test_iface(ndm_test_device(test, "eth0", 2)), kind;

	ASSERT_NUMBER(test, ndm_iface_table_init(&counts, LIMIT, 1), 0);
	for (kind = 0; kind < LIMIT; kind++)
		EXPECT_NUMBER(test, row_of(id, kind, true)->key.iface, id);
	EXPECT_NUMBER(test, row_of(id, LIMIT, true)->key.iface, NDM_IFACE_MANY);
	EXPECT_NUMBER(test, row_of(id, 0, true)->key.iface, id);
	ndm_table_destroy(&counts.table);
}

static void churn_never_changes_a_total(struct kunit *test)
{
	u64 want[KINDS] = {}, got[KINDS] = {};
	struct net_device *devs[8];
	const struct row *row;
	int i;

	ASSERT_NUMBER(test, ndm_iface_table_init(&counts, LIMIT, KINDS), 0);
	for (i = 0; i < ARRAY_SIZE(devs); i++)
		devs[i] = ndm_test_device(test, "veth", 2 + i);

	for (i = 0; i < 500; i++) {
		struct net_device *dev = devs[ndm_test_below(ARRAY_SIZE(devs))];
		u32 kind = ndm_test_below(KINDS);

		row_of(ndm_test_iface(dev), kind, true)->count += i;
		want[kind] += i;
		if (!ndm_test_below(4))
			ndm_registry_add(dev);
	}
	ndm_table_for_each(row, &counts.table)
		got[row->key.kind] += row->count;
	for (i = 0; i < KINDS; i++)
		EXPECT_NUMBER(test, got[i], want[i]);
	EXPECT_NUMBER(test, counts.wildcards, KINDS);
	ndm_table_destroy(&counts.table);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(the_oldest_deleted_folds_first),
	KUNIT_CASE(live_rows_stay_and_newcomers_fold),
	KUNIT_CASE(churn_never_changes_a_total),
	{}
};

NDM_SUITE(iface_table);
