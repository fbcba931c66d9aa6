// SPDX-License-Identifier: GPL-2.0
#include "compat/skb_events.h"
#include "drops/drivers.c"
#include "drops/rows.c"
#include "support.h"

static void start(struct kunit *test)
{
	ndm_entries = 64;
	ndm_test_use(test, &ndm_symbols_component);
	ndm_test_use(test, &ndm_reasons_component);
	ndm_test_use(test, &ndm_rows_component);
	rows_reset();
}

/* Return the row that the drop went to. */
static struct ndm_drop_row *drop(u32 offset, u32 reason, u32 iface,
				 u16 ethertype)
{
	struct ndm_drop_count count = {
		.key = {
			.iface = iface,
			.reason = reason,
			.location = (unsigned long)netif_receive_skb + offset,
			.proto = (__force u16)htons(ethertype),
			.pkt_flags = ethertype ? 0 : NDM_PKT_NO_PACKET,
		},
		.count = 1,
		.last = jiffies,
	};

	ndm_rows_merge(&count);
	return ndm_row_for(&count.key);
}

static void expect_total(struct kunit *test, u64 want)
{
	const struct ndm_drop_row *row;
	u64 total = 0;

	ndm_table_for_each(row, &ndm_rows.table)
		total += row->sums.count;
	EXPECT_NUMBER(test, total, want);
	EXPECT_NUMBER(test, ndm_counter_read(&drop_events), want);
}

static void ethertypes_get_few_rows(struct kunit *test)
{
	u32 iface = ndm_test_iface(ndm_test_device(test, "eth0", 2)), i;

	start(test);
	for (i = 0; i < 500; i++)
		drop(0, NDM_REASON_VAGUE, iface, 0x9300 + i);
	EXPECT_NUMBER(test, ndm_rows.table.used, MAX_ETHERTYPE_ROWS + 1);
	EXPECT_NUMBER(test, ndm_counter_read(&lost_ethertypes),
		      500 - MAX_ETHERTYPE_ROWS);
	expect_total(test, 500);
}

static void noise_leaves_room_for_a_loss(struct kunit *test)
{
	const struct ndm_drop_row *loss;
	u32 i;

	start(test);
	for (i = 0; i < ndm_rows.limit; i++)
		drop(i, NDM_REASON_VAGUE, NDM_IFACE_NONE, 0);
	EXPECT_NUMBER(test, noise.rows, ndm_rows.limit / 2);

	loss = drop(0, NDM_REASON_VAGUE, NDM_IFACE_NONE, ETH_P_IP);
	EXPECT_NUMBER(test, loss->key.class, NDM_LOSS);
	EXPECT_NUMBER(test, loss->key.iface, NDM_IFACE_NONE);
}

static void deleted_devices_give_their_quota_back(struct kunit *test)
{
	struct net_device *dev = ndm_test_device(test, "veth", 2);
	u32 i;

	start(test);
	for (i = 0; i < 3 * MAX_ETHERTYPE_ROWS; i++) {
		ndm_registry_add(dev);
		drop(0, NDM_REASON_VAGUE, ndm_test_iface(dev), 0x88e1);
	}
	EXPECT_NUMBER(test, ndm_counter_read(&lost_ethertypes), 0);
	EXPECT_NUMBER(test, ndm_counter_read(&lost_drop_rows), 0);
	EXPECT_NUMBER(test, ndm_counter_read(&aged_drop_rows), 2 * MAX_ETHERTYPE_ROWS);
	expect_total(test, i);
}

static void noise_gives_way_to_a_new_loss(struct kunit *test)
{
	u32 i;

	start(test);
	for (i = 0; i < ndm_rows.limit; i++)
		drop(i, NDM_REASON_VAGUE, NDM_IFACE_NONE, i % 2 ? ETH_P_IP : 0);
	EXPECT_NUMBER(test, drop(i, NDM_REASON_VAGUE, NDM_IFACE_NONE, ETH_P_IP)->key.iface,
		      NDM_IFACE_NONE);
	EXPECT_NUMBER(test, ndm_counter_read(&lost_drop_rows), ndm_rows.limit / 2);
	expect_total(test, i + 1);
}

static void a_quiet_device_gives_way_whole(struct kunit *test)
{
	u32 quiet = ndm_test_iface(ndm_test_device(test, "quiet", 2));
	u32 busy = ndm_test_iface(ndm_test_device(test, "busy", 3)), i;
	struct ndm_drop_row *row;

	start(test);
	for (i = 0; i < ndm_rows.limit; i++)
		drop(i, NDM_REASON_VAGUE, i % 2 ? quiet : busy, ETH_P_IP)->last -= 120 * HZ;
	/* One recent drop saves all the rows of its device. */
	drop(0, NDM_REASON_VAGUE, busy, ETH_P_IP);

	EXPECT_NUMBER(test, drop(0, NDM_REASON_VAGUE, busy, ETH_P_IPV6)->key.iface, busy);
	ndm_table_for_each(row, &ndm_rows.table)
		KUNIT_EXPECT_NE(test, row->key.iface, quiet);
	EXPECT_NUMBER(test, ndm_counter_read(&lost_drop_rows), ndm_rows.limit / 2);
	expect_total(test, i + 2);
}

static void made_up_reasons_are_still_counted(struct kunit *test)
{
	u32 i, kinds;

	start(test);
	kinds = ndm_rows.limit + NDM_DROP_WILDCARDS + 10;
	for (i = 0; i < kinds; i++)
		drop(0, 0x7000000 + i, NDM_IFACE_NONE, ETH_P_IP);
	expect_total(test, kinds);
	EXPECT_NUMBER(test, ndm_counter_read(&lost_drop_rows),
		      kinds - ndm_rows.limit);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(ethertypes_get_few_rows),
	KUNIT_CASE(noise_leaves_room_for_a_loss),
	KUNIT_CASE(deleted_devices_give_their_quota_back),
	KUNIT_CASE(noise_gives_way_to_a_new_loss),
	KUNIT_CASE(a_quiet_device_gives_way_whole),
	KUNIT_CASE(made_up_reasons_are_still_counted),
	{}
};

NDM_SUITE(rows);
