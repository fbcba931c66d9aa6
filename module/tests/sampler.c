// SPDX-License-Identifier: GPL-2.0
#include "core/sampler.c"
#include "support.h"

struct run {
	struct ndm_sampler sampler;
	u32 now;
	u32 fixed;
};

struct tally {
	u64 events;
	u64 estimate;
	u64 samples;
};

static void offer(struct run *run, u32 events, struct tally *tally)
{
	tally->events += events;
	while (events--) {
		u32 weight = 1;

		if (!ndm_sampler_pick_if_slow(&run->sampler, run->now, run->fixed))
			weight = ndm_sampler_decide(&run->sampler, run->now, run->fixed,
						    &ndm_test_random);
		tally->estimate += weight;
		tally->samples += !!weight;
	}
}

static struct tally steady(struct run *run, u32 per_second, u32 ticks)
{
	struct tally tally = {};
	u32 i;

	for (i = 0; i < ticks; i++, run->now++)
		offer(run, (i + 1) * per_second / HZ - i * per_second / HZ, &tally);
	return tally;
}

static void expect_within(struct kunit *test, const struct tally *tally,
			  u32 percent)
{
	KUNIT_EXPECT_GE(test, tally->estimate * 100,
			tally->events * (100 - percent));
	KUNIT_EXPECT_LE(test, tally->estimate * 100,
			tally->events * (100 + percent));
}

static void low_rates_and_bursts_are_whole(struct kunit *test)
{
	struct run run = { .now = U32_MAX - HZ };
	struct tally tally = steady(&run, 1000, 3 * HZ);
	int i;

	for (i = 0; i < 3; i++) {
		run.now += HZ;
		offer(&run, NDM_SAMPLER_BURST, &tally);
	}
	EXPECT_NUMBER(test, tally.samples, 6000);
	EXPECT_NUMBER(test, tally.estimate, 6000);
}

static void a_lasting_flood_gets_cheap(struct kunit *test)
{
	struct run run = {};
	struct tally first = steady(&run, 60000, 2 * HZ);
	struct tally later = steady(&run, 60000, HZ);

	expect_within(test, &first, 6);
	expect_within(test, &later, 15);
	KUNIT_EXPECT_LE(test, later.samples, 400ULL);
}

static void a_flood_gets_cheap_within_half_a_second(struct kunit *test)
{
	struct run run = {};
	struct tally first = steady(&run, 60000, HZ / 2);
	struct tally later = steady(&run, 60000, HZ / 2);

	expect_within(test, &first, 10);
	KUNIT_EXPECT_LE(test, later.samples, (u64)NDM_SAMPLER_FLOOD_RATE * 2 / 3);
}

static void a_trickle_after_a_flood_is_whole(struct kunit *test)
{
	struct run run = {};
	struct tally tally;

	steady(&run, 100000, HZ / 2);
	run.now++;
	tally = steady(&run, 50, HZ);
	EXPECT_NUMBER(test, tally.samples, 50);
	EXPECT_NUMBER(test, tally.estimate, 50);
}

static void small_bursts_recover_after_a_flood(struct kunit *test)
{
	struct tally tally = {};
	struct run run = {};
	int i;

	steady(&run, 100000, HZ / 2);
	for (i = 0; i < HZ; i++) {
		run.now += 2;
		if (i == 10)
			tally = (struct tally){};
		offer(&run, REFILL_PER_TICK * 3 / 2, &tally);
	}
	EXPECT_NUMBER(test, tally.samples, tally.events);
}

/* Every position counts alike, even in blocks that a tick cuts short. */
static void no_position_is_favoured(struct kunit *test)
{
	struct run run = { .fixed = 4 };
	struct tally positions[7] = {};
	int i;

	for (; run.now < 10000; run.now++)
		for (i = 0; i < ARRAY_SIZE(positions); i++)
			offer(&run, 1, &positions[i]);
	for (i = 0; i < ARRAY_SIZE(positions); i++) {
		expect_within(test, &positions[i], 8);
		EXPECT_NUMBER(test, positions[i].estimate, 4 * positions[i].samples);
	}
}

static void changing_rates_leave_no_bias(struct kunit *test)
{
	struct tally light = {}, heavy = {};
	struct run run = {};
	int i;

	for (i = 0; i < 3000; i++) {
		run.now += ndm_test_below(3);
		offer(&run, ndm_test_below(200), &heavy);
		offer(&run, 10, &light);
	}
	expect_within(test, &heavy, 4);
	expect_within(test, &light, 15);
	KUNIT_EXPECT_LT(test, heavy.samples * 2, heavy.events);
}

static void the_rate_counts_only_what_came(struct kunit *test)
{
	struct run run = { .fixed = 12 };
	struct tally tally = {};

	while (tally.events < 100) {
		offer(&run, 1, &tally);
		ASSERT_NUMBER(test, ndm_sampler_rate(&run.sampler), tally.events);
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(low_rates_and_bursts_are_whole),
	KUNIT_CASE(a_lasting_flood_gets_cheap),
	KUNIT_CASE(a_flood_gets_cheap_within_half_a_second),
	KUNIT_CASE(a_trickle_after_a_flood_is_whole),
	KUNIT_CASE(small_bursts_recover_after_a_flood),
	KUNIT_CASE(no_position_is_favoured),
	KUNIT_CASE(changing_rates_leave_no_bias),
	KUNIT_CASE(the_rate_counts_only_what_came),
	{}
};

NDM_SUITE(sampler);
