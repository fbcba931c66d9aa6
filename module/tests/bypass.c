// SPDX-License-Identifier: GPL-2.0
#include "bypass/count.c"
#include "bypass/reasons.c"
#include "bypass/rows.c"
#include "support.h"

#define ANY_CLASS	NDM_CLASSES
#define IN_GENERIC_XDP	((unsigned long)do_xdp_generic + 1)
#define IN_THE_STACK	((unsigned long)netif_receive_skb + 1)

static struct net_device *start(struct kunit *test)
{
	ndm_test_use(test, &ndm_symbols_component);
	ndm_test_use(test, &ndm_bypass_reasons_component);
	ndm_test_use(test, &ndm_bypass_rows_component);
	ndm_test_use(test, &ndm_bypass_count_component);
	return ndm_test_device(test, "eth0", 2);
}

static struct ndm_bypass_event event_of(u32 iface, enum ndm_bypass_kind kind)
{
	struct ndm_bypass_event event;

	memset(&event, 0, sizeof(event));
	event.key.iface = iface;
	event.key.kind = kind;
	event.count = 1;
	event.last = jiffies;
	return event;
}

static u64 total(enum ndm_class class)
{
	const struct ndm_bypass_row *row;
	u64 sum = 0;

	collect_held();
	ndm_test_drain(&cpu_table);
	ndm_table_for_each(row, &ndm_bypass_rows.table)
		if (class == ANY_CLASS || row->key.class == class)
			sum += row->count;
	return sum;
}

static void only_its_own_free_makes_an_event_noise(struct kunit *test)
{
	struct net_device *dev = start(test), *other = ndm_test_device(test, "eth1", 3);
	struct ndm_bypass_event event = event_of(ndm_test_iface(dev), NDM_XDP_ABORTED);
	struct sk_buff *skb = ndm_test_alloc(test, sizeof(*skb));
	u64 own = 0, i;

	local_irq_disable();
	for (i = 0; i < 200; i++) {
		bool in_xdp = ndm_test_below(2);

		event.last = jiffies;
		ndm_bypass_hold(&event, dev);
		if (!ndm_test_below(3))
			continue;
		skb->dev = ndm_test_below(2) ? dev : other;
		ndm_bypass_freed(skb, in_xdp ? IN_GENERIC_XDP : IN_THE_STACK,
				 NDM_REASON_VAGUE);
		own += in_xdp && skb->dev == dev;
		/* A second free must find nothing left to claim. */
		skb->dev = dev;
		ndm_bypass_freed(skb, IN_GENERIC_XDP, NDM_REASON_VAGUE);
	}
	local_irq_enable();
	EXPECT_NUMBER(test, total(NDM_NOISE), own);
	EXPECT_NUMBER(test, total(NDM_LOSS), 200 - own);
}

static void a_collection_waits_for_the_free(struct kunit *test)
{
	struct net_device *dev = start(test);
	struct ndm_bypass_event event = event_of(ndm_test_iface(dev), NDM_XDP_ABORTED);
	struct sk_buff *skb = ndm_test_alloc(test, sizeof(*skb));

	skb->dev = dev;
	local_bh_disable();
	local_irq_disable();
	event.last = jiffies;
	ndm_bypass_hold(&event, dev);
	release_if_over(&event.key);
	ndm_bypass_freed(skb, IN_GENERIC_XDP, NDM_REASON_VAGUE);
	local_irq_enable();
	local_bh_enable();
	EXPECT_NUMBER(test, total(NDM_NOISE), 1);
	EXPECT_NUMBER(test, total(ANY_CLASS), 1);
}

static void a_held_trap_outlives_its_driver(struct kunit *test)
{
	struct ndm_bypass_event event = event_of(ndm_test_iface(start(test)), NDM_TRAP_DROP);
	const struct ndm_bypass_row *row = ndm_bypass_rows.table.rows;
	char name[] = "tail_drop";

	event.key.trap = name;
	event.last = jiffies;
	local_bh_disable();
	local_irq_disable();
	ndm_bypass_hold(&event, NULL);
	local_irq_enable();
	release_online(smp_processor_id());
	strscpy(name, "reused", sizeof(name));
	local_irq_disable();
	release(smp_processor_id());
	local_irq_enable();
	local_bh_enable();

	ASSERT_NUMBER(test, total(NDM_LOSS), 1);
	KUNIT_EXPECT_STREQ(test, ndm_bypass_reason_name(row->key.reason), "tail_drop");
}

static void a_failed_redirect_has_one_echo(struct kunit *test)
{
	struct net_device *dev = start(test);
	struct ndm_bypass_event echo = event_of(ndm_test_iface(dev), NDM_XDP_REDIRECT_FAILED);
	struct ndm_bypass_event failure = echo;
	bool first, second, third;

	failure.key.error = ENETDOWN;
	local_irq_disable();
	ndm_bypass_hold(&failure, dev);
	first = ndm_bypass_take_echo(&echo);
	second = ndm_bypass_take_echo(&echo);
	ndm_bypass_hold(&echo, dev);
	third = ndm_bypass_take_echo(&echo);
	local_irq_enable();
	KUNIT_EXPECT_TRUE(test, first && !second && !third);
	EXPECT_NUMBER(test, total(NDM_LOSS), 2);
}

static void frees_are_known_by_their_function(struct kunit *test)
{
	static const struct {
		enum ndm_bypass_kind kind;
		const char *function;
		bool own;
	} frees[] = {
		{ NDM_XDP_ABORTED, "veth_xdp_rcv.constprop.0", true },
		{ NDM_XDP_REDIRECT_FAILED, "veth_xdp_rcv_skb", false },
		{ NDM_XDP_REDIRECT_FAILED, "do_xdp_generic.part.0", true },
		{ NDM_XDP_TX_FAILED, "generic_xdp_tx", true },
		{ NDM_XDP_ABORTED, "__netif_receive_skb_core", false },
		{ NDM_XDP_ABORTED, "mlx5e_poll_rx_cq", false },
		{ NDM_TRAP_DROP, "mlx5e_trap_handle_rx_cqe", true },
		{ NDM_TRAP_DROP, "ip_rcv_core", false },
	};
	int i;

	for (i = 0; i < ARRAY_SIZE(frees); i++)
		KUNIT_EXPECT_TRUE_MSG(test,
				      is_own_free(frees[i].kind, frees[i].function) == frees[i].own,
				      "%s", frees[i].function);
}

/* Both tables overflow, with programs of ever new names. */
static void full_tables_keep_count_and_class(struct kunit *test)
{
	u32 iface = ndm_test_iface(start(test));
	u64 sent[NDM_CLASSES] = {};
	int i;

	for (i = 1; i <= 8 * BYPASS_ROWS; i++) {
		struct ndm_bypass_event event;
		bool freed = ndm_test_below(2);

		event = event_of(iface, NDM_XDP_ABORTED + ndm_test_below(4));
		event.key.prog = i;
		event.key.freed_at = freed ? NDM_SURELY_FREED : 0;
		event.count += ndm_test_below(16);
		snprintf(event.prog_name, sizeof(event.prog_name), "p%d", i);
		sent[freed ? NDM_NOISE : NDM_LOSS] += event.count;
		local_irq_disable();
		ndm_bypass_count(&event);
		local_irq_enable();
		if (!(i % 100))
			ndm_test_drain(&cpu_table);
	}
	EXPECT_NUMBER(test, total(NDM_LOSS), sent[NDM_LOSS]);
	EXPECT_NUMBER(test, total(NDM_NOISE), sent[NDM_NOISE]);
	EXPECT_NUMBER(test, ndm_iface_table_room(&ndm_bypass_rows), 0);
	KUNIT_EXPECT_TRUE(test, ndm_counter_read(&lost_bypass_rows) > 0);
}

static const char *trap_named(const char *name)
{
	struct ndm_bypass_key key = { .kind = NDM_TRAP_DROP, .trap = name };

	return ndm_bypass_reason_name(ndm_bypass_reason(&key));
}

static void a_trap_is_named_or_folded(struct kunit *test)
{
	char name[TRAP_NAME_SIZE + 1] = {};
	int i;

	start(test);
	KUNIT_EXPECT_STREQ(test, trap_named(NULL), "*");
	KUNIT_EXPECT_STREQ(test, trap_named(""), "*");
	KUNIT_EXPECT_STREQ(test, trap_named("two words"), "*");
	memset(name, 'a', TRAP_NAME_SIZE);
	KUNIT_EXPECT_STREQ(test, trap_named(name), "*");
	for (i = 0; i <= NDM_MAX_TRAPS; i++) {
		snprintf(name, sizeof(name), "trap_%d", i);
		KUNIT_EXPECT_STREQ(test, trap_named(name), i < NDM_MAX_TRAPS ? name : "*");
	}
	KUNIT_EXPECT_STREQ(test, trap_named("trap_5"), "trap_5");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(only_its_own_free_makes_an_event_noise),
	KUNIT_CASE(a_collection_waits_for_the_free),
	KUNIT_CASE(a_held_trap_outlives_its_driver),
	KUNIT_CASE(a_failed_redirect_has_one_echo),
	KUNIT_CASE(frees_are_known_by_their_function),
	KUNIT_CASE(full_tables_keep_count_and_class),
	KUNIT_CASE(a_trap_is_named_or_folded),
	{}
};

NDM_SUITE(bypass);
