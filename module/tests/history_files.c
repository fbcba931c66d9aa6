// SPDX-License-Identifier: GPL-2.0
/* The sources' own histories, on a host that is busy in every step. */
#include "bypass/history.c"
#include "bypass/show.c"
#include "drops/flow_cells.c"
#include "drops/flows.c"
#include "drops/history.c"
#include "drops/show.c"
#include "drops/top_rows.c"
#include "latency/history.c"
#include "latency/show.c"
#include "history.h"

/* The most steps that there are, and the share of them that the test fills. */
#define ALL_STEPS	(366 + 1440 + 697)
#define SCALE		16

static struct ndm_component owners[] = {
	{ .history = &ndm_drop_history },
	{ .history = &ndm_flow_history },
	{ .history = &ndm_wait_history },
};

static void start(struct kunit *test, unsigned int kib)
{
	unsigned int i;

	ndm_test_start_history(test, kib);
	for (i = 0; i < ARRAY_SIZE(owners); i++)
		ndm_test_use(test, &owners[i]);
}

static struct ndm_drop_row some_row(u32 class, u32 reason)
{
	return (struct ndm_drop_row){
		.key = {
			.iface = 3 + ndm_test_below(5000),
			.reason = reason,
			.class = class,
			.proto = (__force u16)htons(ETH_P_IP),
			.location = { 200 + reason, 17 * reason + 300 },
		},
		.id = 1 + ndm_test_below(10000),
	};
}

static void add_drops(u32 class, u32 reason, u32 most)
{
	const struct ndm_drop_row owner = some_row(class, reason);
	struct ndm_drop_count count = { .count = 1 + ndm_test_below(most), .last = jiffies };

	count.bytes = 200 * count.count;
	ndm_remember_drops(&owner, &count);
}

/* An IPv4 flow that came over Ethernet, and that conntrack knows. */
static struct ndm_flow_count some_flow(u64 samples)
{
	struct ndm_flow flow = { .l4 = IPPROTO_TCP, .has = NDM_FLOW_IPV4 | NDM_FLOW_PORTS };
	struct ndm_flow_details details = {
		.known = U32_MAX, .iif = 2, .oif = 1, .min_len = 60, .max_len = 60,
		.l4_offset = 20, .ttl = 57, .fragment = NDM_FRAG_DONT, .tcp_all = 2,
		.tcp_any = 2, .ct_state = NDM_CT_NEW,
	};

	prandom_bytes_state(&ndm_test_random, flow.src, 4);
	prandom_bytes_state(&ndm_test_random, flow.dst, 4);
	prandom_bytes_state(&ndm_test_random, &details.macs, sizeof(details.macs));
	flow.sport = 32768 + ndm_test_below(28000);
	flow.dport = 443;
	memcpy(details.orig.src, flow.src, 4);
	memcpy(details.orig.dst, flow.dst, 4);
	details.orig.sport = flow.sport;
	details.orig.dport = flow.dport;
	details.nat = details.orig;
	return (struct ndm_flow_count){
		.key.flow = flow,
		.weights = { .estimate = samples, .samples = samples, .last = jiffies },
		.details = details,
	};
}

static void add_flow(u32 class, u32 reason)
{
	const struct ndm_drop_row owner = some_row(class, reason);
	const struct ndm_flow_count count = some_flow(3);

	ndm_remember_flow(&owner, &count);
}

/* A minute of 20,000 packets a second, whose tail reaches a millisecond. */
static void add_waits(enum ndm_stage stage)
{
	u32 iface = 3 + ndm_test_below(5000), estimate = 1000000;
	struct ndm_waits waits;
	u64 ns;

	for (ns = 2000; ns < NSEC_PER_MSEC; ns *= ns < 100000 ? 4 : 2, estimate /= 5) {
		waits = (struct ndm_waits){ estimate, estimate / 80 + 1, estimate * ns, ns };
		ndm_remember_waits(stage, iface, ndm_bucket_of(ns), &waits);
	}
}

static void add_busy_step(void)
{
	u32 i;

	for (i = 0; i < 12; i++)
		add_drops(NDM_NOISE, 1 + i / 2, 5000);
	for (i = 0; i < 6; i++)
		add_drops(i / 2, 10 + i / 2, 200);
	for (i = 0; i < 3; i++)
		add_flow(i, 10 + i);
	for (i = 0; i < NDM_STAGES; i++)
		add_waits(i);
}

static void the_default_holds_a_month_of_busy_steps(struct kunit *test)
{
	u32 tick;

	start(test, NDM_HISTORY_KIB_DEFAULT / SCALE);
	for (tick = 1; tick <= ALL_STEPS / SCALE; tick++) {
		add_busy_step();
		ndm_test_collect_at(tick * NDM_TICK_NS);
	}
	kunit_info(test, "%zu bytes a step; folded %llu of %llu drops, %llu of %llu flow samples\n",
		   ndm_test_archive()->used / (ALL_STEPS / SCALE),
		   ndm_drop_history.shelf.tally.folded, ndm_drop_history.events,
		   ndm_flow_history.shelf.tally.folded, ndm_flow_history.events);
	EXPECT_NUMBER(test, ndm_test_archive()->steps.hours_from, 0);
}

static u32 flows_in_tally(const struct ndm_drop_row *owner)
{
	const struct ndm_entry *entry;
	u32 rows = 0;

	ndm_table_for_each(entry, &ndm_flow_history.shelf.tally.table)
		rows += ((const struct past_flow *)entry->row)->key.owner.id == owner->id;
	return rows;
}

static void add_newcomers(const struct ndm_drop_row *owner, u32 flows)
{
	struct ndm_flow_count count;

	while (flows--) {
		count = some_flow(1);
		ndm_remember_newcomer(owner, &count);
	}
}

static void a_scan_leaves_room_for_the_newcomers_of_other_rows(struct kunit *test)
{
	struct ndm_drop_row scan = some_row(NDM_POLICY, 10), other = some_row(NDM_POLICY, 11);
	const struct ndm_tally *tally = &ndm_flow_history.shelf.tally;
	u32 step, kept;

	start(test, NDM_HISTORY_KIB_MIN);
	ndm_forget_newcomers();
	scan.id = 1;
	other.id = 2;
	kept = tally->table.capacity / 4 * 3 + MAX_NEWCOMERS;
	for (step = 1; step <= 2; step++) {
		add_newcomers(&scan, 1000);
		add_newcomers(&other, MAX_NEWCOMERS);
		EXPECT_NUMBER(test, flows_in_tally(&scan), kept);
		EXPECT_NUMBER(test, flows_in_tally(&other), MAX_NEWCOMERS);
		EXPECT_NUMBER(test, ndm_flow_history.events, step * (1000 + MAX_NEWCOMERS));
		EXPECT_NUMBER(test, tally->folded, step * (1000 - kept));
		ndm_test_collect_at(step * NDM_TICK_NS);
	}
}

static void waits_go_to_the_bucket_that_holds_them(struct kunit *test)
{
	u32 bucket, coarse;

	for (bucket = 0; bucket < NDM_BUCKETS; bucket++) {
		coarse = coarse_bucket(bucket);
		if (coarse)
			KUNIT_ASSERT_GE(test, ndm_bucket_start(bucket), BIT_ULL(powers[coarse]));
		if (coarse + 1 < ARRAY_SIZE(powers))
			KUNIT_ASSERT_LE(test, ndm_bucket_start(bucket + 1),
					BIT_ULL(powers[coarse + 1]));
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(the_default_holds_a_month_of_busy_steps),
	KUNIT_CASE(a_scan_leaves_room_for_the_newcomers_of_other_rows),
	KUNIT_CASE(waits_go_to_the_bucket_that_holds_them),
	{}
};

NDM_SUITE(history_files);
