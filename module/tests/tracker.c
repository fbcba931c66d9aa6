// SPDX-License-Identifier: GPL-2.0
#include "latency/tracker.c"
#include "support.h"

#define KEYS 24

static bool put(unsigned long key, u64 since_ns, enum ndm_packet_state state)
{
	struct ndm_tracker_entry *entry;

	entry = ndm_tracker_peek(key) ? NULL : ndm_tracker_add(key);
	if (!entry)
		return false;
	entry->since_ns = since_ns;
	entry->weight = 1;
	entry->state = state;
	ndm_tracker_release(entry);
	return true;
}

/* Remove an entry. Return its time, or 0 if it was not there. */
static u64 take(unsigned long key)
{
	struct ndm_tracker_entry *entry = ndm_tracker_claim(key);
	u64 since_ns = entry ? entry->since_ns : 0;

	if (entry)
		ndm_tracker_remove(entry);
	return since_ns;
}

static void agrees_with_a_model(struct kunit *test)
{
	u32 i, step, fill[2] = {}, refused = 0;
	unsigned long keys[KEYS], key = 0;
	u64 model[KEYS] = {};

	/* All keys fall in the first two sets, so those are often full. */
	for (i = 0; i < KEYS; i++) {
		do
			key += 8;
		while (ndm_tracker_hash(key) != i % 2);
		keys[i] = key;
	}

	ndm_test_use(test, &ndm_tracker_component);
	for (step = 1; step <= 3000; step++) {
		i = ndm_test_below(KEYS);
		if (ndm_test_below(2)) {
			bool fits = !model[i] && fill[i % 2] < NDM_TRACKER_SLOTS;

			ASSERT_NUMBER(test, put(keys[i], step, NDM_QUEUED), fits);
			refused += !model[i] && !fits;
			model[i] = fits ? step : model[i];
			fill[i % 2] += fits;
		} else {
			ASSERT_NUMBER(test, take(keys[i]), model[i]);
			fill[i % 2] -= !!model[i];
			model[i] = 0;
		}
		EXPECT_NUMBER(test, ndm_tracker_may_have((void *)keys[i]),
			      fill[i % 2] > 0);
	}
	KUNIT_EXPECT_GT(test, refused, 0U);
}

static void only_the_old_expire_and_are_counted(struct kunit *test)
{
	const u64 now_ns = 1000ULL * NSEC_PER_SEC;
	const u64 minute_ago_ns = now_ns - 60ULL * NSEC_PER_SEC;

	ndm_test_use(test, &ndm_tracker_component);
	put(256, 1, NDM_QUEUED);
	put(512, 1, NDM_RECEIVED);
	put(768, minute_ago_ns, NDM_QUEUED);
	ndm_tracker_expire(now_ns);

	EXPECT_NUMBER(test, take(256), 0);
	EXPECT_NUMBER(test, take(512), 0);
	EXPECT_NUMBER(test, take(768), minute_ago_ns);
	EXPECT_NUMBER(test, ndm_counter_read(&ndm_lost_tracker_expired), 1);
	EXPECT_NUMBER(test, ndm_counter_read(&ndm_silent_frees), 1);
}

static void segment_keys_are_known_while_they_last(struct kunit *test)
{
	ndm_test_use(test, &ndm_tracker_component);
	put(256, 1, NDM_QUEUED);
	KUNIT_EXPECT_FALSE(test, ndm_tracker_has_segments());
	put(257, 1, NDM_QUEUED);
	put(513, 1, NDM_QUEUED);
	take(257);
	KUNIT_EXPECT_TRUE(test, ndm_tracker_has_segments());
	ndm_tracker_clear();
	KUNIT_EXPECT_FALSE(test, ndm_tracker_has_segments());
}

static void a_claimed_entry_is_hidden_and_can_be_rekeyed(struct kunit *test)
{
	struct ndm_tracker_entry *entry;

	ndm_test_use(test, &ndm_tracker_component);
	put(256, 7, NDM_QUEUED);
	put(513, 9, NDM_QUEUED);
	entry = ndm_tracker_claim(256);
	KUNIT_ASSERT_TRUE(test, entry);
	EXPECT_NUMBER(test, take(256), 0);

	KUNIT_EXPECT_FALSE(test, ndm_tracker_rekey(entry, 513));
	entry = ndm_tracker_rekey(entry, 257);
	KUNIT_ASSERT_TRUE(test, entry);
	ndm_tracker_release(entry);
	EXPECT_NUMBER(test, take(256), 0);
	EXPECT_NUMBER(test, take(257), 7);
	EXPECT_NUMBER(test, take(513), 9);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(agrees_with_a_model),
	KUNIT_CASE(only_the_old_expire_and_are_counted),
	KUNIT_CASE(segment_keys_are_known_while_they_last),
	KUNIT_CASE(a_claimed_entry_is_hidden_and_can_be_rekeyed),
	{}
};

NDM_SUITE(tracker);
