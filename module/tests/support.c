// SPDX-License-Identifier: GPL-2.0
/* Every test gets a fresh registry, and must free all it took. */
#include <linux/moduleparam.h>

#include "core/alloc.c"
#include "core/collector.h"
#include "core/component.c"
#include "core/counter.c"
#include "core/registry.h"
#include "drops/protocols.c"
#include "drops/reasons.c"
#include "support.h"

static unsigned int seed = 1;
module_param(seed, uint, 0444);
MODULE_PARM_DESC(seed, "seed of the property tests");

struct rnd_state ndm_test_random;
unsigned int ndm_test_kicks;

static struct ndm_component *in_use[12];
static unsigned int in_use_count;
static unsigned long allocated_before;

/* There is no collector here: tests drain when they choose to. */
void ndm_test_kick(void)
{
	ndm_test_kicks++;
}

void ndm_collector_drain_crowded(void)
{
}

bool ndm_collector_spares(int cpu)
{
	return false;
}

/* Set a component up until the end of the test. */
void ndm_test_use(struct kunit *test, struct ndm_component *component)
{
	KUNIT_ASSERT_TRUE(test, in_use_count < ARRAY_SIZE(in_use));
	ASSERT_NUMBER(test, ndm_component_init(component, ndm_test_kick), 0);
	in_use[in_use_count++] = component;
}

int ndm_test_init(struct kunit *test)
{
	prandom_seed_state(&ndm_test_random, seed);
	ndm_test_kicks = 0;
	allocated_before = ndm_allocated();
	ndm_test_use(test, &ndm_registry_component);
	return 0;
}

void ndm_test_exit(struct kunit *test)
{
	while (in_use_count)
		ndm_component_exit(in_use[--in_use_count]);
	EXPECT_NUMBER(test, ndm_allocated(), allocated_before);
}

void *ndm_test_alloc(struct kunit *test, size_t size)
{
	void *memory = kunit_kzalloc(test, size, GFP_KERNEL);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, memory);
	return memory;
}

/* A device that only our registry knows. */
struct net_device *ndm_test_device(struct kunit *test, const char *name,
				   int ifindex)
{
	struct net_device *dev = ndm_test_alloc(test, sizeof(*dev));

	strscpy(dev->name, name, sizeof(dev->name));
	dev->ifindex = ifindex;
	dev->flags = ifindex == LOOPBACK_IFINDEX ? IFF_LOOPBACK : 0;
	dev_net_set(dev, &init_net);
	ndm_registry_add(dev);
	return dev;
}

u32 ndm_test_iface(const void *address)
{
	u32 id;

	local_irq_disable();
	id = ndm_iface_id(ndm_iface_at(address));
	local_irq_enable();
	return id;
}
