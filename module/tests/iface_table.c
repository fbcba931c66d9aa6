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

static struct ndm_counter aged, lost;

static u64 add_row(void *to, const void *from)
{
	const struct row *more = from;
	struct row *row = to;

	row->count += more->count;
	return more->count;
}

static struct ndm_iface_table counts = {
	.table = NDM_TABLE(struct row),
	.add = add_row,
	.aged = &aged,
	.lost = &lost,
};

static int counts_init(void)
{
	return ndm_iface_table_init(&counts, LIMIT, KINDS);
}

static void counts_exit(void)
{
	ndm_table_destroy(&counts.table);
}

static struct ndm_component component = {
	.counters = NDM_COUNTERS(&aged, &lost),
	.init = counts_init,
	.exit = counts_exit,
};

static void merge(u32 iface, u32 kind, u64 count)
{
	const struct row more = { .key = { iface, kind }, .count = count };

	ndm_iface_table_merge(&counts, &more);
}

static struct row *row_of(u32 iface, u32 kind, bool add)
{
	struct row_key key __aligned(8) = { iface, kind };

	return add ? ndm_iface_table_get(&counts, &key) :
		     ndm_table_find(&counts.table, &key);
}

static void the_oldest_deleted_folds_first(struct kunit *test)
{
	struct net_device *dev = ndm_test_device(test, "veth", 2);
	u32 ids[LIMIT + 1], i;

	ndm_test_use(test, &component);
	for (i = 0; i <= LIMIT; i++) {
		ids[i] = ndm_test_iface(dev);
		row_of(ids[i], 0, true)->count += i + 1;
		ndm_registry_add(dev);
	}
	KUNIT_EXPECT_FALSE(test, row_of(ids[0], 0, false));
	KUNIT_EXPECT_TRUE(test, row_of(ids[LIMIT - 1], 0, false));
	KUNIT_EXPECT_TRUE(test, row_of(ids[LIMIT], 0, false));
}

static void live_rows_stay_and_newcomers_fold(struct kunit *test)
{
	u32 id = ndm_test_iface(ndm_test_device(test, "eth0", 2)), kind;

	ndm_test_use(test, &component);
	for (kind = 0; kind < LIMIT; kind++)
		EXPECT_NUMBER(test, row_of(id, kind, true)->key.iface, id);
	EXPECT_NUMBER(test, row_of(id, LIMIT, true)->key.iface, NDM_IFACE_MANY);
	EXPECT_NUMBER(test, row_of(id, 0, true)->key.iface, id);
}

static void a_deletion_makes_room_at_once_and_is_no_loss(struct kunit *test)
{
	struct net_device *old = ndm_test_device(test, "old", 2);
	u32 new = ndm_test_iface(ndm_test_device(test, "new", 3)), kind;

	ndm_test_use(test, &component);
	for (kind = 0; kind < LIMIT - 1; kind++)
		merge(new, kind + 1, 1);
	merge(ndm_test_iface(old), 0, 100);
	merge(new, 0, 5);
	EXPECT_NUMBER(test, ndm_counter_read(&lost), 5);

	ndm_registry_retire(old);
	merge(new, 0, 7);
	KUNIT_EXPECT_TRUE(test, row_of(new, 0, false));
	EXPECT_NUMBER(test, ndm_counter_read(&lost), 5);
	EXPECT_NUMBER(test, ndm_counter_read(&aged), 100);
}

static void a_late_count_of_a_forgotten_iface_has_aged(struct kunit *test)
{
	ndm_test_use(test, &component);
	merge(U32_MAX, 0, 3);
	merge(NDM_IFACE_MANY, 0, 4);
	EXPECT_NUMBER(test, ndm_counter_read(&aged), 3);
	EXPECT_NUMBER(test, ndm_counter_read(&lost), 4);
}

static void churn_never_changes_a_total(struct kunit *test)
{
	u64 want[KINDS] = {}, got[KINDS] = {}, folded = 0;
	struct net_device *devs[8];
	const struct row *row;
	int i;

	ndm_test_use(test, &component);
	for (i = 0; i < ARRAY_SIZE(devs); i++)
		devs[i] = ndm_test_device(test, "veth", 2 + i);

	for (i = 0; i < 500; i++) {
		struct net_device *dev = devs[ndm_test_below(ARRAY_SIZE(devs))];
		u32 kind = ndm_test_below(KINDS);

		merge(ndm_test_iface(dev), kind, i);
		want[kind] += i;
		if (!ndm_test_below(4))
			ndm_registry_add(dev);
	}
	ndm_table_for_each(row, &counts.table) {
		got[row->key.kind] += row->count;
		folded += row->key.iface == NDM_IFACE_MANY ? row->count : 0;
	}
	EXPECT_NUMBER(test, ndm_counter_read(&aged) + ndm_counter_read(&lost), folded);
	for (i = 0; i < KINDS; i++)
		EXPECT_NUMBER(test, got[i], want[i]);
	EXPECT_NUMBER(test, counts.wildcards, KINDS);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(the_oldest_deleted_folds_first),
	KUNIT_CASE(live_rows_stay_and_newcomers_fold),
	KUNIT_CASE(a_deletion_makes_room_at_once_and_is_no_loss),
	KUNIT_CASE(a_late_count_of_a_forgotten_iface_has_aged),
	KUNIT_CASE(churn_never_changes_a_total),
	{}
};

NDM_SUITE(iface_table);
