// SPDX-License-Identifier: GPL-2.0
#include "core/cpu_table.c"
#include "support.h"

#define KEYS	300
#define SLOTS	256

struct row {
	u64 key[2];
	u64 count;
	u64 padding[8];	/* so that a drain takes several chunks */
};

static u64 counted[KEYS + 1], merged[KEYS + 1];

static void merge(const void *data)
{
	const struct row *row = data;

	merged[row->key[1]] += row->count;
}

static bool keep_even(void *data)
{
	struct row *row = data;

	row->count = 0;
	return !(row->key[1] & 1);
}

static struct ndm_cpu_table cpu_table = NDM_CPU_TABLE(struct row, SLOTS, merge, keep_even);

static void start(struct kunit *test)
{
	memset(counted, 0, sizeof(counted));
	memset(merged, 0, sizeof(merged));
	ASSERT_NUMBER(test, ndm_cpu_table_init(&cpu_table, ndm_test_kick), 0);
}

static void count_burst(void *unused)
{
	u32 left = ndm_test_below(400);

	while (left--) {
		u64 key[] = { 1, ndm_test_below(KEYS) }, other[] = { 1, KEYS };
		struct row *row;

		row = ndm_cpu_table_first_slot(&cpu_table, SLOTS, key[0], key[1]);
		if (memcmp(row->key, key, sizeof(key)))
			row = ndm_cpu_table_get(&cpu_table, key, NDM_PRIORITY_NORMAL);
		counted[row ? key[1] : KEYS]++;
		row = row ?: ndm_cpu_table_last_resort(&cpu_table, other);
		row->count++;
	}
}

static void no_count_is_lost_or_moved(struct kunit *test)
{
	int round, cpu, key;

	start(test);
	for (round = 0; round < 30; round++) {
		for_each_online_cpu(cpu)
			smp_call_function_single(cpu, count_burst, NULL, true);
		ndm_test_drain(&cpu_table);
	}
	for (key = 0; key <= KEYS; key++)
		EXPECT_NUMBER(test, merged[key], counted[key]);
	KUNIT_EXPECT_TRUE(test, merged[KEYS] > 0);
	ndm_cpu_table_destroy(&cpu_table);
}

static u32 fill(u64 first_word, enum ndm_priority priority)
{
	u64 key[] = { first_word, 0 };

	for (; key[1] < KEYS; key[1]++)
		ndm_cpu_table_get(&cpu_table, key, priority);
	return this_cpu_ptr(cpu_table.cpus)->used;
}

static void priorities_leave_room(struct kunit *test)
{
	u32 low, normal, reserve;
	int cpu;

	start(test);
	local_irq_disable();
	low = fill(1, NDM_PRIORITY_LOW);
	normal = fill(2, NDM_PRIORITY_NORMAL);
	reserve = fill(3, NDM_PRIORITY_RESERVE);
	local_irq_enable();

	EXPECT_NUMBER(test, low, 128);
	EXPECT_NUMBER(test, normal, 192);
	KUNIT_EXPECT_GE(test, reserve, 250U);
	KUNIT_EXPECT_GT(test, ndm_test_kicks, 0U);

	ndm_cpu_table_clear(&cpu_table);
	for_each_possible_cpu(cpu)
		EXPECT_NUMBER(test, per_cpu_ptr(cpu_table.cpus, cpu)->used, 0);
	ndm_cpu_table_destroy(&cpu_table);
}

static void only_a_crowded_buffer_is_drained_early(struct kunit *test)
{
	u32 used;
	int cpu;

	start(test);
	local_irq_disable();
	cpu = smp_processor_id();
	ndm_cpu_table_get(&cpu_table, (u64[]){ 1, 1 }, NDM_PRIORITY_LOW);
	local_irq_enable();
	ndm_cpu_table_drain_crowded(&cpu_table);
	EXPECT_NUMBER(test, per_cpu_ptr(cpu_table.cpus, cpu)->used, 1);

	local_irq_disable();
	cpu = smp_processor_id();
	used = fill(2, NDM_PRIORITY_LOW);
	local_irq_enable();
	ndm_cpu_table_drain_crowded(&cpu_table);
	KUNIT_EXPECT_LE(test, per_cpu_ptr(cpu_table.cpus, cpu)->used, used / 2);
	ndm_cpu_table_destroy(&cpu_table);
}

static bool every_cpu(int cpu)
{
	return true;
}

static void a_spared_cpu_keeps_its_counts(struct kunit *test)
{
	struct row *row;

	start(test);
	KUNIT_EXPECT_TRUE(test, ndm_cpu_table_drain_except(&cpu_table, every_cpu));
	local_irq_disable();
	row = ndm_cpu_table_last_resort(&cpu_table, (u64[]){ 1, 1 });
	row->count = 7;
	local_irq_enable();

	KUNIT_EXPECT_FALSE(test, ndm_cpu_table_drain_except(&cpu_table, every_cpu));
	EXPECT_NUMBER(test, merged[1], 0);
	KUNIT_EXPECT_TRUE(test, ndm_cpu_table_drain_except(&cpu_table, NULL));
	EXPECT_NUMBER(test, merged[1], 7);
	ndm_cpu_table_destroy(&cpu_table);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(no_count_is_lost_or_moved),
	KUNIT_CASE(priorities_leave_room),
	KUNIT_CASE(only_a_crowded_buffer_is_drained_early),
	KUNIT_CASE(a_spared_cpu_keeps_its_counts),
	{}
};

NDM_SUITE(cpu_table);
