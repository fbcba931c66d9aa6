// SPDX-License-Identifier: GPL-2.0
#include "memory/iomem.c"
#include "support.h"

#define TEXT_SIZE SZ_16K

static const char machine[] =
	"00000000-00000fff : Reserved\r\n"
	"00001000-0009fbff : System RAM\n"
	"\n"
	"00100000-7ffdffff : System RAM\n"
	"  01000000-01ffffff : Kernel code\n"
	"100000000-17fffffff : virtio0\n"
	"  100000000-17fffffff : PCI Bus 0000:00\n"
	"    100000000-107ffffff : System RAM (virtio_mem)\n"
	"ffffffffffff0000-ffffffffffffffff : Top";

static struct ndm_iomem *try_build(struct kunit *test,
				   const struct ndm_iomem *old, const char *text)
{
	char *copy = ndm_test_alloc(test, strlen(text) + 1);

	memcpy(copy, text, strlen(text));
	return ndm_iomem_build(old, copy);
}

static struct ndm_iomem *build(struct kunit *test, const struct ndm_iomem *old,
			       const char *text)
{
	struct ndm_iomem *map = try_build(test, old, text);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, map);
	return map;
}

static struct ndm_range *range_at(struct ndm_iomem *map, u64 address)
{
	return &map->ranges[ndm_iomem_find(map, address)];
}

static void addresses_find_the_most_specific_range(struct kunit *test)
{
	static const struct {
		u64 address;
		const char *name;
		u32 depth;
	} want[] = {
		{ 0, "Reserved", 0 },
		{ 0x9fbff, "System RAM", 0 },
		{ 0x9fc00, "", 0 },
		{ 0x1ffffff, "Kernel code", 1 },
		{ 0x2000000, "System RAM", 0 },
		{ 0x100000000, "System RAM (virtio_mem)", 2 },
		{ 0x108000000, "PCI Bus 0000:00", 1 },
		{ 0x180000000, "", 0 },
		{ U64_MAX, "Top", 0 },
	};
	struct ndm_iomem *map = build(test, NULL, machine);
	int i;

	for (i = 0; i < ARRAY_SIZE(want); i++) {
		const struct ndm_range *range = range_at(map, want[i].address);

		KUNIT_EXPECT_STREQ(test, (const char *)range->name, want[i].name);
		EXPECT_NUMBER(test, range->depth, want[i].depth);
	}
	KUNIT_EXPECT_TRUE(test, range_at(map, 0x1000) != range_at(map, 0x100000));
	ndm_iomem_free(map);
}

static void counts_roll_up(struct kunit *test)
{
	static const u64 want[] = { 1000, 0, 0, 11, 10, 100, 100, 100, 0 };
	struct ndm_iomem *map = build(test, NULL, machine);
	struct ndm_buffer_sums sums[ARRAY_SIZE(want)];
	u32 i, at = NDM_ROOT_RANGE;

	ASSERT_NUMBER(test, map->count, ARRAY_SIZE(want));
	range_at(map, 0x100000)->sums[NDM_MEMORY_RX].samples = 1;
	range_at(map, 0x1000000)->sums[NDM_MEMORY_RX].samples = 10;
	range_at(map, 0x100000000)->sums[NDM_MEMORY_RX].samples = 100;
	range_at(map, 0x90000000)->sums[NDM_MEMORY_RX].samples = 1000;
	ndm_iomem_roll_up(map, NDM_MEMORY_RX, sums);
	for (i = 0; i < ARRAY_SIZE(want); i++, at = ndm_iomem_next(map, at))
		EXPECT_NUMBER(test, sums[at].samples, want[i]);
	EXPECT_NUMBER(test, at, NDM_ROOT_RANGE);
	ndm_iomem_free(map);
}

static void counts_survive_hotplug(struct kunit *test)
{
	struct ndm_iomem *old, *map;
	u32 removed;

	old = build(test, NULL, "1000-1fff : RAM\n8000-8fff : RAM\n");
	range_at(old, 0x1000)->sums[0].samples = 5;
	range_at(old, 0x8000)->sums[0].samples = 7;
	removed = ndm_iomem_find(old, 0x8000);

	map = build(test, old, "0100-01ff : New\n1000-3fff : RAM\n");
	EXPECT_NUMBER(test, range_at(map, 0x3000)->sums[0].samples, 5);
	EXPECT_NUMBER(test, ndm_iomem_find(map, 0x8000), NDM_ROOT_RANGE);
	EXPECT_NUMBER(test, map->ranges[removed].sums[0].samples, 7);
	EXPECT_NUMBER(test, ndm_iomem_next(map, NDM_ROOT_RANGE),
		      ndm_iomem_find(map, 0x100));
	ndm_iomem_free(old);
	ndm_iomem_free(map);
}

static void bad_text_is_refused(struct kunit *test)
{
	struct ndm_iomem *map;

	map = try_build(test, NULL, "00000000-00000000 : A\n  00000000-00000000 : B\n");
	EXPECT_NUMBER(test, PTR_ERR(map), -EPERM);
	EXPECT_NUMBER(test, PTR_ERR(try_build(test, NULL, "hello\n")), -EINVAL);
	EXPECT_NUMBER(test, PTR_ERR(try_build(test, NULL, "10-1g : A\n")), -EINVAL);

	map = build(test, NULL, "20-2f : A\n10-1f : Early\n28-3f : Overlap\n50-40 : B\n");
	EXPECT_NUMBER(test, map->refused, 3);
	ndm_iomem_free(map);
}

static void nesting_goes_as_deep_as_the_limit(struct kunit *test)
{
	char *text = ndm_test_alloc(test, (NDM_MAX_RANGES + 6) * 16);
	struct ndm_iomem *map;
	int i, len = 0;

	for (i = 0; i < NDM_MAX_RANGES + 5; i++)
		len += sprintf(text + len, "%x-%x : R\n", i, 0xffff - i);
	map = build(test, NULL, text);
	EXPECT_NUMBER(test, map->refused, 5);
	EXPECT_NUMBER(test, range_at(map, 0x8000)->depth, NDM_MAX_RANGES - 1);
	EXPECT_NUMBER(test, range_at(map, 0xfffe)->depth, 1);
	ndm_iomem_free(map);
}

static int random_tree(char *text, int len, u32 start, u32 end, int depth)
{
	while (depth && start <= end && ndm_test_below(4)) {
		u32 first = start + ndm_test_below(2) * ndm_test_below(end - start + 1) / 2;
		u32 last = end - ndm_test_below(2) * ndm_test_below(end - first + 1);

		len += scnprintf(text + len, TEXT_SIZE - len, "%x-%x : R\n", first, last);
		len = random_tree(text, len, first, last, depth - 1);
		start = last + 1;
	}
	return len;
}

static void agrees_with_a_linear_search(struct kunit *test)
{
	char *text = ndm_test_alloc(test, TEXT_SIZE);
	u32 round, address, i, want;

	for (round = 0; round < 30; round++) {
		struct ndm_iomem *map;

		text[random_tree(text, 0, 1, 250, 5)] = '\0';
		map = build(test, NULL, text);
		EXPECT_NUMBER(test, map->refused, 0);
		for (address = 0; address < 256; address++) {
			/* Of the lines that hold it, the last is the deepest. */
			for (want = 0, i = 1; i < map->count; i++)
				if (map->ranges[i].start <= address &&
				    address <= map->ranges[i].end)
					want = i;
			EXPECT_NUMBER(test, ndm_iomem_find(map, address), want);
		}
		ndm_iomem_free(map);
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(addresses_find_the_most_specific_range),
	KUNIT_CASE(counts_roll_up),
	KUNIT_CASE(counts_survive_hotplug),
	KUNIT_CASE(bad_text_is_refused),
	KUNIT_CASE(nesting_goes_as_deep_as_the_limit),
	KUNIT_CASE(agrees_with_a_linear_search),
	{}
};

NDM_SUITE(iomem);
