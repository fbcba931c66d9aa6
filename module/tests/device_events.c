// SPDX-License-Identifier: GPL-2.0
#include "core/device_events.c"
#include "history.h"

#define UPLINK	3
#define BRIDGE	4

static void happen(enum ndm_device_event type, u32 id)
{
	const struct ndm_iface iface = { .id = id };

	ndm_note_device_event(type, &iface, 1500, 0);
}

static unsigned int events_of(u32 id)
{
	unsigned int count = 0, i;

	for (i = 0; i < events_used; i++)
		count += events[i].iface == id;
	return count;
}

static void start(struct kunit *test)
{
	unsigned int i;

	ndm_test_start_history(test, 1);
	ndm_test_use(test, &ndm_device_events_component);
	for (i = 0; i < 20; i++)
		happen(i % 2 ? NDM_DEVICE_CARRIER_ON : NDM_DEVICE_CARRIER_OFF, UPLINK);
}

static void pods_push_out_only_their_own(struct kunit *test)
{
	u32 id;

	start(test);
	for (id = 100; id < 500; id++) {
		happen(NDM_DEVICE_ADDED, id);
		happen(NDM_DEVICE_UP, id);
		if (id % 2)
			happen(NDM_DEVICE_REMOVED, id);
	}
	EXPECT_NUMBER(test, events_of(UPLINK), 20);
	EXPECT_NUMBER(test, events_of(499), 3);
	EXPECT_NUMBER(test, ndm_counter_read(&lost_events), 0);
	EXPECT_NUMBER(test, ndm_counter_read(&aged_events), 1020 - MAX_EVENTS);
}

static void a_flapping_link_pushes_out_only_its_own(struct kunit *test)
{
	u32 i;

	start(test);
	for (i = 0; i < 1000; i++)
		happen(i % 2 ? NDM_DEVICE_UP : NDM_DEVICE_DOWN, BRIDGE);
	happen(NDM_DEVICE_MTU, BRIDGE);
	EXPECT_NUMBER(test, events_of(UPLINK), 20);
	EXPECT_NUMBER(test, events[MAX_EVENTS - 1].type, NDM_DEVICE_MTU);
	EXPECT_NUMBER(test, ndm_counter_read(&lost_events), 1021 - MAX_EVENTS);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(pods_push_out_only_their_own),
	KUNIT_CASE(a_flapping_link_pushes_out_only_its_own),
	{}
};

NDM_SUITE(device_events);
