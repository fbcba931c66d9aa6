// SPDX-License-Identifier: GPL-2.0
/* The input is /proc/iomem as it changes over time, with "%" between texts. */
#include "core/alloc.h"
#include "fuzz.h"
#include "memory/iomem.h"

static size_t allocated;

void *ndm_alloc_node(size_t size, int node)
{
	allocated += size;
	return calloc(1, size);
}

void ndm_free(const void *memory, size_t size)
{
	allocated -= size;
	free((void *)memory);
}

static void check_find(const struct ndm_iomem *map, u64 address)
{
	u32 deepest = NDM_ROOT_RANGE;

	for (u32 i = 1; i < map->count; i++) {
		const struct ndm_range *range = &map->ranges[i];

		if (range->present && range->start <= address &&
		    address <= range->end &&
		    (!deepest || range->depth > map->ranges[deepest].depth))
			deepest = i;
	}
	assert(ndm_iomem_find(map, address) == deepest);
}

/* The walk meets each range once, and a look-up agrees with a plain search. */
static void check_tree(const struct ndm_iomem *map)
{
	u32 met = 1, present = 0;

	for (u32 i = 0; (i = ndm_iomem_next(map, i));) {
		const struct ndm_range *range = &map->ranges[i];

		assert(++met <= map->count && range->parent < i);
		present += range->present;
		check_find(map, range->start - 1);
		check_find(map, range->start);
		check_find(map, range->end);
		check_find(map, range->end + 1);
	}
	assert(met == map->count && present + map->refused == map->lines);
}

/* Each sample is counted once at the top, whatever became of its range. */
static void check_sums(const struct ndm_iomem *map, u64 samples)
{
	struct ndm_buffer_sums *sums = calloc(map->count, sizeof(*sums));

	ndm_iomem_roll_up(map, NDM_MEMORY_RX, sums);
	for (u32 i = 0; i < map->count; i++)
		if (map->ranges[i].parent == NDM_ROOT_RANGE)
			samples -= sums[i].samples;
	assert(!samples);
	free(sums);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *texts = strndup((const char *)data, size), *rest = texts;
	struct ndm_iomem *old = NULL, *map;
	u64 samples = 0;

	while (rest) {
		char *text = strdup(strsep(&rest, "%"));

		map = ndm_iomem_build(old, text);
		free(text);
		if (IS_ERR(map))
			continue;
		ndm_iomem_free(old);
		old = map;
		for (u32 i = 0; i < map->count; i++, samples++)
			map->ranges[i].sums[NDM_MEMORY_RX].samples++;
		check_tree(map);
		check_sums(map, samples);
	}
	ndm_iomem_free(old);
	assert(!allocated);
	free(texts);
	return 0;
}
