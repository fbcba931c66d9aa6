// SPDX-License-Identifier: GPL-2.0
#include "core/table.c"
#include "support.h"

#define KEYS		200
#define CAPACITY	64

struct row {
	u64 value;
	u64 key;
};

static bool is_odd(const void *row)
{
	return ((const struct row *)row)->value & 1;
}

static int by_value(const void *a, const void *b)
{
	return ndm_compare(((const struct row *)a)->value,
			   ((const struct row *)b)->value);
}

/* The model is an array by key, in which 0 is absent. */
static void expect_model(struct kunit *test, const struct ndm_table *table,
			 const u64 *model)
{
	u32 present = 0;
	u64 key;

	for (key = 0; key < KEYS; key++) {
		const struct row *row = ndm_table_find(table, &key);

		EXPECT_NUMBER(test, row ? row->value : 0, model[key]);
		present += !!model[key];
	}
	EXPECT_NUMBER(test, table->used, present);
}

static void agrees_with_a_model(struct kunit *test)
{
	u64 *model = ndm_test_alloc(test, KEYS * sizeof(*model)), key;
	struct ndm_table table = NDM_TABLE(struct row);
	int step, refused = 0;
	struct row *row;

	ASSERT_NUMBER(test, ndm_table_init(&table, CAPACITY), 0);
	for (step = 1; step <= 3000; step++) {
		bool full = table.used == CAPACITY;

		key = ndm_test_below(KEYS);
		row = ndm_table_get(&table, &key);
		EXPECT_NUMBER(test, !row, full && !model[key]);
		refused += !row;
		if (row) {
			row->value += step;
			model[key] += step;
		}
		if (step % 100)
			continue;

		ndm_table_sort(&table, by_value);
		for (row = ndm_table_row(&table, 1);
		     (void *)row < ndm_table_end(&table); row++)
			KUNIT_EXPECT_LE(test, row[-1].value, row->value);
		ndm_table_remove_if(&table, is_odd);
		for (key = 0; key < KEYS; key++)
			model[key] = model[key] & 1 ? 0 : model[key];
		expect_model(test, &table, model);
	}
	KUNIT_EXPECT_GT(test, refused, 0);
	ndm_table_destroy(&table);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(agrees_with_a_model),
	{}
};

NDM_SUITE(table);
