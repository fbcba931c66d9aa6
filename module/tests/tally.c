// SPDX-License-Identifier: GPL-2.0
#include "core/packing.c"
#include "core/tally.c"
#include "support.h"

#define MEMORY	4096

struct row {
	struct {
		u32 kind;
		u32 group;
		u64 detail;
	} key;
	u64 count;
	u64 other_sum;
	u64 rest[5];
};

/* Kind 1 is trivial. */
static enum ndm_grade appraise_row(const void *data, u64 *weight)
{
	const struct row *row = data;

	return row->key.kind ? NDM_GRADE_TRIVIAL : NDM_GRADE_MAJOR;
}

static const struct ndm_row_type row_type = {
	NDM_ROW_TYPE(struct row, key.kind, key.group, other_sum),
	.appraise = appraise_row,
};

static struct ndm_tally *new_tally(struct kunit *test, const struct ndm_row_type *type)
{
	struct ndm_tally *tally = ndm_test_alloc(test, sizeof(*tally));

	tally->type = type;
	ndm_tally_init(tally, ndm_test_alloc(test, MEMORY), MEMORY);
	return tally;
}

static void add(struct ndm_tally *tally, u32 kind, u32 group, u64 detail, u64 count)
{
	const struct row row = { .key = { kind, group, detail }, .count = count };

	ndm_tally_add(tally, 0, &row);
}

static u64 count_of(const struct ndm_tally *tally, u32 kind, u32 group, u64 detail)
{
	const struct row wanted = { .key = { kind, group, detail } };
	const struct ndm_entry *entry;

	ndm_table_for_each(entry, &tally->table)
		if (!memcmp(entry->row, &wanted.key, sizeof(wanted.key)))
			return ndm_row_events(tally->type, entry->row);
	return 0;
}

static u64 total(const struct ndm_tally *tally)
{
	const struct ndm_entry *entry;
	u64 sum = 0;

	ndm_table_for_each(entry, &tally->table)
		sum += ndm_row_events(tally->type, entry->row);
	return sum;
}

static void a_flood_spares_the_one_row_of_another_group(struct kunit *test)
{
	struct ndm_tally *tally = new_tally(test, &row_type);
	u32 i;

	add(tally, 0, 1, 1, 1);
	for (i = 1; i <= 300; i++)
		add(tally, 0, 2, i, i == 7 ? 2000000 : 1000000);
	EXPECT_NUMBER(test, count_of(tally, 0, 1, 1), 1);
	EXPECT_NUMBER(test, count_of(tally, 0, 2, 7), 2000000);
	EXPECT_NUMBER(test, count_of(tally, 0, 2, 0), tally->folded);
	EXPECT_NUMBER(test, total(tally), 301000001);
}

static void a_scan_fills_the_tally_only_once(struct kunit *test)
{
	struct ndm_tally *tally = new_tally(test, &row_type);
	u32 i;

	for (i = 1; i <= 300; i++) {
		add(tally, 0, 1, i, 1);
		if (i > tally->table.capacity)
			KUNIT_ASSERT_LE(test, tally->table.used, tally->table.capacity / 2 + 2);
	}
	add(tally, 0, 1, 1000, 2);
	add(tally, 0, 1, 1000, 1);
	add(tally, 0, 2, 1000, 1);
	EXPECT_NUMBER(test, count_of(tally, 0, 1, 1000), 3);
	EXPECT_NUMBER(test, count_of(tally, 0, 2, 1000), 1);
	EXPECT_NUMBER(test, total(tally), 304);
}

static void trivial_rows_leave_room(struct kunit *test)
{
	struct ndm_tally *tally = new_tally(test, &row_type);
	u32 i;

	for (i = 1; i <= 300; i++)
		add(tally, 1, 1, i, 1000);
	EXPECT_NUMBER(test, tally->table.used, tally->table.capacity / 4 * 3 + 1);
	add(tally, 0, 1, 1, 1);
	EXPECT_NUMBER(test, count_of(tally, 0, 1, 1), 1);
	EXPECT_NUMBER(test, total(tally), 300001);
}

static void too_many_groups_fold_into_their_kinds(struct kunit *test)
{
	struct ndm_tally *tally = new_tally(test, &row_type);
	u32 i;

	for (i = 1; i <= 300; i++)
		add(tally, i % 2, i, 1, 1);
	KUNIT_EXPECT_TRUE(test, count_of(tally, 0, 0, 0) && count_of(tally, 1, 0, 0));
	KUNIT_EXPECT_TRUE(test, tally->folded <= 300);
	EXPECT_NUMBER(test, total(tally), 300);
}

static void what_is_left_out_is_counted(struct kunit *test)
{
	const struct ndm_quota two = { .rows[NDM_GRADE_MAJOR] = 2 };
	struct ndm_row_type type = row_type;
	struct ndm_tally *tally;
	u32 i;

	type.only_heaviest = true;
	tally = new_tally(test, &type);
	for (i = 1; i <= 100; i++)
		add(tally, 0, 1, i, i);
	ndm_tally_trim(tally, &two);
	EXPECT_NUMBER(test, total(tally), 100 + 99);
	EXPECT_NUMBER(test, tally->folded, 5050 - 199);
}

static void sums_stop_at_their_greatest(struct kunit *test)
{
	struct ndm_tally *tally = new_tally(test, &row_type);

	add(tally, 0, 1, 1, U64_MAX - 1);
	add(tally, 0, 1, 1, 5);
	EXPECT_NUMBER(test, total(tally), U64_MAX);
}

/* Words of every length, with zero bytes within them. */
static u64 random_word(void)
{
	u64 word = (u64)prandom_u32_state(&ndm_test_random) << 32 |
		   prandom_u32_state(&ndm_test_random);

	if (!ndm_test_below(4))
		return ndm_test_below(2) ? 0 : U64_MAX;
	return (word & ~(0xffULL << 8 * ndm_test_below(8))) >> ndm_test_below(64);
}

static void rows_unpack_as_they_were(struct kunit *test)
{
	struct ndm_tally *tally = new_tally(test, &row_type);
	u8 *packed = ndm_test_alloc(test, MEMORY / 4 * 5);
	struct ndm_unpacker from = { .type = &row_type, .at = packed };
	u64 row[sizeof(struct row) / sizeof(u64)];
	const struct ndm_entry *entry;
	u32 i, word;

	for (i = 0; i < 200; i++) {
		for (word = 0; word < ARRAY_SIZE(row); word++)
			row[word] = random_word();
		row[0] &= 0x0000000100000001;
		ndm_tally_add(tally, i % 2, row);
	}
	from.end = packed + ndm_pack(tally, 1, packed);
	EXPECT_NUMBER(test, ndm_pack(tally, 1, NULL), from.end - packed);
	KUNIT_EXPECT_TRUE(test, from.end > packed);

	ndm_table_for_each(entry, &tally->table) {
		if (entry->step != 1)
			continue;
		KUNIT_ASSERT_TRUE(test, ndm_unpack(&from));
		ASSERT_NUMBER(test, memcmp(from.row, entry->row, sizeof(row)), 0);
	}
	KUNIT_EXPECT_FALSE(test, ndm_unpack(&from));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_flood_spares_the_one_row_of_another_group),
	KUNIT_CASE(a_scan_fills_the_tally_only_once),
	KUNIT_CASE(trivial_rows_leave_room),
	KUNIT_CASE(too_many_groups_fold_into_their_kinds),
	KUNIT_CASE(what_is_left_out_is_counted),
	KUNIT_CASE(sums_stop_at_their_greatest),
	KUNIT_CASE(rows_unpack_as_they_were),
	{}
};

NDM_SUITE(tally);
