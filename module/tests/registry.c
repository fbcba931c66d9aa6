// SPDX-License-Identifier: GPL-2.0
#include "core/registry.c"
#include "support.h"

static void expect_name(struct kunit *test, u32 id, const char *name)
{
	struct ndm_iface iface;

	KUNIT_ASSERT_TRUE(test, ndm_iface_copy(id, &iface));
	KUNIT_EXPECT_STREQ(test, (const char *)iface.name, name);
}

static const char *gone(u32 id)
{
	return what_is_gone(xa_load(&by_id, id));
}

/* As if a second had passed, and then two collections. */
static void let_time_pass(void)
{
	struct ndm_iface *iface;

	list_for_each_entry(iface, &lingering, retired_link)
		iface->retired_ns = 1;
	registry_collect();
	registry_collect();
}

static void rubbish_finds_nothing(struct kunit *test)
{
	struct net_device *dev = ndm_test_device(test, "eth0", 2);
	unsigned long value;

	KUNIT_EXPECT_GT(test, ndm_test_iface(dev), NDM_IFACE_MANY);
	EXPECT_NUMBER(test, ndm_test_iface((void *)dev + 8), NDM_IFACE_NONE);
	for (value = 0; value < 20000; value += 7)
		ASSERT_NUMBER(test, ndm_test_iface((void *)value), NDM_IFACE_NONE);
}

static void a_rename_keeps_the_id(struct kunit *test)
{
	struct net_device *dev = ndm_test_device(test, "eth0", 2);
	u32 id = ndm_test_iface(dev);

	strscpy(dev->name, "uplink", sizeof(dev->name));
	ndm_registry_rename(dev);
	EXPECT_NUMBER(test, ndm_test_iface(dev), id);
	expect_name(test, id, "uplink");
}

static void a_reused_address_is_a_new_iface(struct kunit *test)
{
	struct net_device *dev = ndm_test_device(test, "old", 2);
	u32 old = ndm_test_iface(dev), generation = ndm_registry_generation;

	ndm_registry_retire(dev);
	ndm_registry_retire(dev);
	EXPECT_NUMBER(test, ndm_test_iface(dev), old);

	strscpy(dev->name, "new", sizeof(dev->name));
	ndm_registry_add(dev);
	KUNIT_EXPECT_NE(test, ndm_test_iface(dev), old);
	KUNIT_EXPECT_NE(test, ndm_registry_generation, generation);
	expect_name(test, old, "old");
	expect_name(test, ndm_test_iface(dev), "new");
}

static void only_named_ifaces_are_remembered(struct kunit *test)
{
	struct net_device *named = ndm_test_device(test, "named", 2);
	struct net_device *idle = ndm_test_device(test, "idle", 3);
	u32 named_id = ndm_test_iface(named), idle_id = ndm_test_iface(idle);

	KUNIT_EXPECT_TRUE(test, ndm_iface_keep_name(named_id));
	ndm_registry_retire(named);
	ndm_registry_retire(idle);
	let_time_pass();

	EXPECT_NUMBER(test, ndm_test_iface(named), NDM_IFACE_NONE);
	expect_name(test, named_id, "named");
	KUNIT_EXPECT_TRUE(test, ndm_iface_forgotten(idle_id));
	KUNIT_EXPECT_FALSE(test, ndm_iface_keep_name(idle_id));
}

static void undrained_ifaces_are_remembered(struct kunit *test)
{
	struct net_device *dev = ndm_test_device(test, "isolated", 2);
	u32 id = ndm_test_iface(dev);

	/* A new device at the same address hides the old one at once. */
	ndm_registry_add(dev);
	registry_collect();
	ndm_registry_keep_undrained();
	let_time_pass();
	expect_name(test, id, "isolated");
}

static void churn_forgets_the_oldest(struct kunit *test)
{
	struct net_device *dev = ndm_test_device(test, "veth", 2);
	u32 first = ndm_test_iface(dev), last = 0;
	int i;

	for (i = 0; i <= NDM_MAX_RETIRED; i++) {
		last = ndm_test_iface(dev);
		ndm_iface_keep_name(last);
		ndm_registry_add(dev);
	}
	let_time_pass();
	KUNIT_EXPECT_TRUE(test, ndm_iface_forgotten(first));
	KUNIT_EXPECT_FALSE(test, ndm_iface_forgotten(last));
}

static void loopback_brings_its_namespace(struct kunit *test)
{
	struct net_device *lo = ndm_test_device(test, "lo", LOOPBACK_IFINDEX);
	struct net_device *dev = ndm_test_device(test, "eth0", 7);
	u32 space = ndm_test_iface(&init_net), id = ndm_test_iface(dev);
	u32 here, elsewhere;

	rcu_read_lock();
	here = ndm_iface_id(ndm_iface_by_ifindex(space, 7));
	elsewhere = ndm_iface_id(ndm_iface_by_ifindex(space + 100, 7));
	rcu_read_unlock();
	EXPECT_NUMBER(test, here, id);
	EXPECT_NUMBER(test, elsewhere, NDM_IFACE_NONE);

	KUNIT_EXPECT_STREQ(test, gone(id), "-");
	ndm_registry_retire(dev);
	KUNIT_EXPECT_STREQ(test, gone(id), "dev");
	ndm_registry_retire(lo);
	KUNIT_EXPECT_STREQ(test, gone(id), "netns");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(rubbish_finds_nothing),
	KUNIT_CASE(a_rename_keeps_the_id),
	KUNIT_CASE(a_reused_address_is_a_new_iface),
	KUNIT_CASE(only_named_ifaces_are_remembered),
	KUNIT_CASE(undrained_ifaces_are_remembered),
	KUNIT_CASE(churn_forgets_the_oldest),
	KUNIT_CASE(loopback_brings_its_namespace),
	{}
};

NDM_SUITE(registry);
