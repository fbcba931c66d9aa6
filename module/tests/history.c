// SPDX-License-Identifier: GPL-2.0
#include "core/archive.c"
#include "core/history.c"
#include "history.h"

#define SECOND		((u64)NSEC_PER_SEC)
#define ASSURED		2
#define MAX_BURSTS	2048

/* @ticks is the sum of the events' ticks, and @groups that of their groups. */
struct row {
	struct {
		u32 kind;
		u32 group;
		u64 detail;
	} key;
	u64 count;
	u64 ticks;
	u64 groups;
};

static enum ndm_grade appraise_row(const void *data, u64 *weight)
{
	const struct row *row = data;

	return NDM_GRADE_MAJOR + row->key.kind;
}

#define TEST_HISTORY {							\
	.name = "test",							\
	.type = {							\
		NDM_ROW_TYPE(struct row, key.kind, key.group, groups),	\
		.appraise = appraise_row,				\
	},								\
	.tally_size = SZ_4K,						\
	.assured = ASSURED,						\
}

static struct ndm_history histories[] = { TEST_HISTORY, TEST_HISTORY };
static struct ndm_component owners[] = {
	{ .history = &histories[0] },
	{ .history = &histories[1] },
};

/* The jiffy is far ahead, so that the real one counts as no later. */
static struct ndm_moment moment(u64 boot_ns)
{
	return (struct ndm_moment){ .boot_ns = boot_ns, .jiffy = jiffies + 3600 * HZ };
}

/* The clock starts at 0, and steps start at its multiples. */
void ndm_test_start_history(struct kunit *test, unsigned int kib)
{
	ndm_history_kib = kib;
	ndm_test_use(test, &ndm_history_component);
	restart(moment(0), 0);
}

void ndm_test_collect_at(u64 boot_ns)
{
	ndm_history_collected(moment(boot_ns));
}

const struct ndm_archive *ndm_test_archive(void)
{
	return &archive;
}

static void start(struct kunit *test, unsigned int kib)
{
	ndm_test_start_history(test, kib);
	ndm_test_use(test, &owners[0]);
	ndm_test_use(test, &owners[1]);
}

static void add(struct ndm_history *history, u32 kind, u32 group, u64 detail, u64 count)
{
	const struct row row = {
		.key = { kind, group, detail },
		.count = count,
		.ticks = count * open_tick,
		.groups = count * group,
	};

	ndm_history_add(history, &row, collected.jiffy);
}

/* What was really added to one history at one tick. */
struct burst {
	u32 tick;
	u32 count;
};

struct audit {
	struct kunit *test;
	const struct burst *next, *end;
	u32 step;
	u32 step_end;
	s64 missing;
};

static void finish_step(struct audit *audit)
{
	ASSERT_NUMBER(audit->test, audit->missing, 0);
}

static void start_step(struct audit *audit, u32 step)
{
	u32 length = ndm_step_length(&archive.steps, step);
	struct kunit *test = audit->test;

	finish_step(audit);
	KUNIT_ASSERT_GE(test, step, audit->step_end);
	ASSERT_NUMBER(test, step % length, 0);
	if (open_tick - step < length + 360)
		ASSERT_NUMBER(test, length, 1);
	if (open_tick - step < length + 8640)
		KUNIT_ASSERT_LE(test, length, 6U);

	audit->step = step;
	audit->step_end = step + length;
	for (; audit->next < audit->end && audit->next->tick < step + length; audit->next++) {
		KUNIT_ASSERT_GE(test, audit->next->tick, step);
		audit->missing += audit->next->count;
	}
}

static void audit_row(u32 step, const void *data, void *arg)
{
	const struct row *row = data;
	struct audit *audit = arg;

	if (step != audit->step)
		start_step(audit, step);
	audit->missing -= row->count;
	KUNIT_ASSERT_GE(audit->test, row->ticks, row->count * step);
	KUNIT_ASSERT_LT(audit->test, row->ticks, row->count * audit->step_end);
	ASSERT_NUMBER(audit->test, row->groups, row->count * row->key.group);
}

/* Each step must hold exactly what was added during it, unless it has expired. */
static void audit_history(struct kunit *test, struct ndm_history *history,
			  const struct burst *bursts, u32 count)
{
	struct audit audit = {
		.test = test,
		.next = bursts,
		.end = bursts + count,
		.step = U32_MAX,
	};
	u64 expired = 0;

	for (; audit.next < audit.end && audit.next->tick < archive.steps.hours_from; audit.next++)
		expired += audit.next->count;
	ASSERT_NUMBER(test, history->shelf.expired, expired);
	walk(history, audit_row, &audit);
	finish_step(&audit);
	ASSERT_NUMBER(test, audit.end - audit.next, 0);
}

/* Mostly a few rows, and now and then a flood. Return their events. */
static u32 add_burst(struct ndm_history *history)
{
	u32 rows = ndm_test_below(40) ? ndm_test_below(5) : 80, total = 0, count;

	while (rows--) {
		count = 1 + ndm_test_below(1 << ndm_test_below(20));
		add(history, ndm_test_below(3), 1 + ndm_test_below(3), 1 + ndm_test_below(99),
		    count);
		total += count;
	}
	return total;
}

/* Mostly the next step or the same, and now and then hours of quiet or suspend. */
static u64 random_pause(void)
{
	static const u32 most_seconds[] = { 20, 20, 20, 20, 20, 200, 5000, 50000 };

	return ndm_test_below(most_seconds[ndm_test_below(ARRAY_SIZE(most_seconds))]) * SECOND;
}

static void live_forty_days(struct kunit *test)
{
	struct burst *bursts[ARRAY_SIZE(histories)];
	u32 used[ARRAY_SIZE(histories)] = {}, round = 0, i, count;
	u64 now = 0;

	for (i = 0; i < ARRAY_SIZE(histories); i++)
		bursts[i] = ndm_test_alloc(test, MAX_BURSTS * sizeof(struct burst));
	while (now < 40 * NDM_DAY * NDM_TICK_NS) {
		KUNIT_ASSERT_LT(test, round, (u32)MAX_BURSTS);
		now += random_pause();
		ndm_test_collect_at(now);
		for (i = 0; i < ARRAY_SIZE(histories); i++) {
			count = add_burst(&histories[i]);
			if (count)
				bursts[i][used[i]++] = (struct burst){ open_tick, count };
		}
		if (++round % 50 == 0) {
			i = round / 50 % ARRAY_SIZE(histories);
			audit_history(test, &histories[i], bursts[i], used[i]);
		}
	}
	for (i = 0; i < ARRAY_SIZE(histories); i++)
		audit_history(test, &histories[i], bursts[i], used[i]);
}

static void sums_are_kept_for_thirty_days_of_forty(struct kunit *test)
{
	start(test, 44);
	live_forty_days(test);
	EXPECT_NUMBER(test, archive.steps.hours_from, rounddown(open_tick - 30 * 8640, 360));
	KUNIT_EXPECT_TRUE(test, histories[0].shelf.expired);
	KUNIT_EXPECT_TRUE(test, archive.used > archive.size / 2);
}

static void a_small_archive_gives_up_whole_steps(struct kunit *test)
{
	start(test, 2);
	live_forty_days(test);
	KUNIT_EXPECT_GT(test, archive.steps.hours_from, open_tick - 10 * NDM_DAY);
}

static void a_step_is_not_kept_in_part(struct kunit *test)
{
	u32 tick;

	start(test, 2);
	for (tick = 0; tick < 200; tick++) {
		ndm_test_collect_at(tick * NDM_TICK_NS);
		add(&histories[0], 0, 1, 1, 1);
	}
	KUNIT_EXPECT_GT(test, archive.steps.hours_from, 0U);
	ndm_test_collect_at(30 * HOUR_NS);
	EXPECT_NUMBER(test, archive.steps.hours_from, 360);
	EXPECT_NUMBER(test, histories[0].shelf.expired, 200);
}

struct found {
	u32 step;
	u64 in_detail;
	u64 all;
};

static void count_step(u32 step, const void *data, void *arg)
{
	const struct row *row = data;
	struct found *found = arg;

	if (step != found->step)
		return;
	found->all += row->count;
	found->in_detail += row->key.detail ? row->count : 0;
}

static struct found find_step(struct ndm_history *history, u32 step)
{
	struct found found = { .step = step };

	walk(history, count_step, &found);
	return found;
}

static void a_flood_takes_nothing_from_the_past(struct kunit *test)
{
	u32 tick, i;

	start(test, 16);
	for (i = 1; i <= 8 * ASSURED; i++) {
		add(&histories[0], i % 3, 1, i, 1);
		add(&histories[1], i % 3, 1, i, 1);
	}
	for (tick = 1; tick <= 40; tick++) {
		ndm_test_collect_at(tick * NDM_TICK_NS);
		for (i = 1; i <= 60; i++)
			add(&histories[0], 0, 1, i, 1000000);
	}
	EXPECT_NUMBER(test, find_step(&histories[0], 0).in_detail, 8 * ASSURED);
	EXPECT_NUMBER(test, find_step(&histories[1], 0).in_detail, 8 * ASSURED);
	EXPECT_NUMBER(test, find_step(&histories[0], 1).all, 60000000);
	KUNIT_EXPECT_LE(test, find_step(&histories[0], 1).in_detail, 16 * ASSURED * 1000000ULL);
}

static void old_steps_lose_their_detail_before_their_counts(struct kunit *test)
{
	u32 hour, i;

	start(test, 2);
	for (hour = 0; hour < 68; hour++) {
		ndm_test_collect_at(hour * HOUR_NS);
		for (i = 1; i <= ASSURED; i++)
			add(&histories[0], 0, 1, i * 0x01010101010101ULL, 1);
	}
	EXPECT_NUMBER(test, find_step(&histories[0], 0).all, ASSURED);
	EXPECT_NUMBER(test, find_step(&histories[0], 0).in_detail, 0);
	EXPECT_NUMBER(test, find_step(&histories[0], 44 * 360).in_detail, ASSURED);
}

static void quiet_steps_take_no_room(struct kunit *test)
{
	u32 tick;

	start(test, 2);
	for (tick = 0; tick < 2 * NDM_DAY; tick += 5)
		ndm_test_collect_at(tick * NDM_TICK_NS);
	EXPECT_NUMBER(test, archive.used, 0);
}

/* Add events of which the last came @ms after the previous collection. */
static void add_after(u32 ms, u64 count)
{
	const struct row row = { .key = { 0, 1, 1 }, .count = count };

	ndm_history_add(&histories[0], &row, collected.jiffy + msecs_to_jiffies(ms));
}

static void a_late_collector_dates_rows_by_their_last_event(struct kunit *test)
{
	start(test, 2);
	ndm_test_collect_at(5 * SECOND);
	add_after(4000, 1);
	add_after(5100, 10);
	add_after(7000, 100);
	add_after(28000, 1000);
	add_after(95000, 10000);
	ndm_test_collect_at(101 * SECOND);

	EXPECT_NUMBER(test, find_step(&histories[0], 0).all, 11);
	EXPECT_NUMBER(test, find_step(&histories[0], 1).all, 100);
	EXPECT_NUMBER(test, find_step(&histories[0], 3).all, 1000);
	EXPECT_NUMBER(test, find_step(&histories[0], 10).all, 10000);
	EXPECT_NUMBER(test, ndm_counter_read(&undated_records), 3);
}

static void what_came_before_a_suspend_stays_there(struct kunit *test)
{
	start(test, 2);
	ndm_test_collect_at(65 * SECOND);
	add_after(3000, 1);
	ndm_test_collect_at(8 * HOUR_NS);
	add_after(3000, 10);

	EXPECT_NUMBER(test, find_step(&histories[0], 6).all, 1);
	EXPECT_NUMBER(test, find_step(&histories[0], 8 * 360).all, 10);
	EXPECT_NUMBER(test, ndm_counter_read(&undated_records), 0);
}

static void steps_end_with_the_wall_clocks(struct kunit *test)
{
	/* The host booted 2.5 s before a whole hour, and it is now 4 s after that. */
	start(test, 2);
	restart(moment(4 * SECOND), 500000 * HOUR_NS - 2500 * NSEC_PER_MSEC);

	EXPECT_NUMBER(test, open_tick % 360, 0);
	EXPECT_NUMBER(test, time_of(open_tick), 2500 * NSEC_PER_MSEC);
	EXPECT_NUMBER(test, time_of(open_tick - 1), 0);
	EXPECT_NUMBER(test, ndm_history_next_edge(4 * SECOND, 2), 7500 * NSEC_PER_MSEC);
	EXPECT_NUMBER(test, ndm_history_next_edge(7500 * NSEC_PER_MSEC, 2),
		      12500 * NSEC_PER_MSEC);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(sums_are_kept_for_thirty_days_of_forty),
	KUNIT_CASE(a_small_archive_gives_up_whole_steps),
	KUNIT_CASE(a_step_is_not_kept_in_part),
	KUNIT_CASE(a_flood_takes_nothing_from_the_past),
	KUNIT_CASE(old_steps_lose_their_detail_before_their_counts),
	KUNIT_CASE(quiet_steps_take_no_room),
	KUNIT_CASE(a_late_collector_dates_rows_by_their_last_event),
	KUNIT_CASE(what_came_before_a_suspend_stays_there),
	KUNIT_CASE(steps_end_with_the_wall_clocks),
	{}
};

NDM_SUITE(history);
