// SPDX-License-Identifier: GPL-2.0
/*
 * /proc/iomem lists parents before their children, and siblings by address. Its
 * indentation stops at some depth, so ranges nest here by what they contain.
 */
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/mm.h>
#include <linux/overflow.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/sort.h>
#include <linux/string.h>

#include "core/alloc.h"
#include "memory/iomem.h"

struct builder {
	struct ndm_iomem *map;
	u32 old_count;	/* ranges that came from the old map */
	u32 hint;	/* the last of them that was matched */
	u32 open;	/* the innermost range that may get more children */
	bool has_address;
};

struct sibling {
	u64 start;
	u32 range;
};

static size_t map_size(u32 capacity)
{
	return sizeof(struct ndm_iomem) +
	       capacity * (sizeof(struct ndm_range) +
			   2 * sizeof(struct ndm_segment));
}

void ndm_iomem_free(struct ndm_iomem *map)
{
	if (map)
		ndm_free(map, map_size(map->capacity));
}

static struct ndm_iomem *copy_map(const struct ndm_iomem *old, const char *text)
{
	size_t capacity = (old ? old->count : 1) + 1;
	struct ndm_iomem *map;
	u32 i;

	for (; *text; text++)
		capacity += *text == '\n';
	capacity = min_t(size_t, capacity, NDM_MAX_RANGES + 1);

	map = ndm_alloc(map_size(capacity));
	if (!map)
		return NULL;
	map->capacity = capacity;
	map->count = old ? old->count : 1;
	map->segments = (struct ndm_segment *)(map->ranges + capacity);
	map->segment_count = 1;
	for (i = 0; old && i < old->count; i++) {
		map->ranges[i] = old->ranges[i];
		map->ranges[i].present = false;
		map->ranges[i].first_child = 0;
	}
	map->ranges[NDM_ROOT_RANGE].end = U64_MAX;
	return map;
}

/* A line looks like "00100000-7ffdffff : System RAM". */
static int parse_line(char *text, struct ndm_range *line)
{
	char *start = strsep(&text, "-");
	char *end = strsep(&text, " ");

	if (!text || text[0] != ':' || kstrtou64(start, 16, &line->start) ||
	    kstrtou64(end, 16, &line->end))
		return -EINVAL;
	strscpy(line->name, skip_spaces(text + 1), sizeof(line->name));
	return 0;
}

static struct ndm_segment *last_segment(const struct ndm_iomem *map)
{
	return &map->segments[map->segment_count - 1];
}

static void add_segment(struct ndm_iomem *map, u64 start, u32 range)
{
	if (last_segment(map)->start != start)
		map->segment_count++;
	*last_segment(map) = (struct ndm_segment){ start, range };
}

static void close_range(struct builder *builder)
{
	const struct ndm_range *range = &builder->map->ranges[builder->open];

	builder->open = range->parent;
	if (range->end != U64_MAX)
		add_segment(builder->map, range->end + 1, range->parent);
}

/*
 * Return the number that a line had in the old map, or 0. Hotplug makes ranges
 * grow and shrink, so an overlap with the same name and parent is a match. The
 * order seldom changes, so the search starts after the previous match.
 */
static u32 find_old(struct builder *builder, const struct ndm_range *line)
{
	u32 tried, at = builder->hint;

	for (tried = 1; tried < builder->old_count; tried++) {
		const struct ndm_range *old;

		at = at + 1 < builder->old_count ? at + 1 : 1;
		old = &builder->map->ranges[at];
		if (!old->present && old->parent == builder->open &&
		    old->start <= line->end && line->start <= old->end &&
		    !strcmp(old->name, line->name)) {
			builder->hint = at;
			return at;
		}
	}
	return 0;
}

static bool place_line(struct builder *builder, const struct ndm_range *line)
{
	struct ndm_iomem *map = builder->map;
	struct ndm_range *range;
	u32 number;

	if (line->end < line->start || line->start < last_segment(map)->start)
		return false;
	while (line->start > map->ranges[builder->open].end)
		close_range(builder);
	if (line->end > map->ranges[builder->open].end)
		return false;

	number = find_old(builder, line);
	if (!number && map->count == map->capacity)
		return false;
	number = number ?: map->count++;

	range = &map->ranges[number];
	range->start = line->start;
	range->end = line->end;
	range->parent = builder->open;
	range->depth = builder->open ? map->ranges[builder->open].depth + 1 : 0;
	range->present = true;
	memcpy(range->name, line->name, sizeof(range->name));
	builder->open = number;
	add_segment(map, line->start, number);
	return true;
}

static int add_lines(struct builder *builder, char *text)
{
	struct ndm_iomem *map = builder->map;

	while (text) {
		char *trimmed = strim(strsep(&text, "\n"));
		struct ndm_range line = {};

		if (!*trimmed)
			continue;
		if (parse_line(trimmed, &line))
			return -EINVAL;
		builder->has_address |= !!line.end;
		map->lines++;
		map->refused += !place_line(builder, &line);
		cond_resched();
	}
	while (builder->open != NDM_ROOT_RANGE)
		close_range(builder);
	return map->lines && !builder->has_address ? -EPERM : 0;
}

static int highest_first(const void *left, const void *right)
{
	const struct sibling *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? 1 : -1;
	return (int)b->range - (int)a->range;
}

static int link_siblings(struct ndm_iomem *map)
{
	struct sibling *order;
	u32 i;

	order = kvmalloc_array(map->count, sizeof(*order), GFP_KERNEL);
	if (!order)
		return -ENOMEM;
	for (i = 1; i < map->count; i++)
		order[i] = (struct sibling){ map->ranges[i].start, i };
	sort(order + 1, map->count - 1, sizeof(*order), highest_first, NULL);

	for (i = 1; i < map->count; i++) {
		struct ndm_range *range = &map->ranges[order[i].range];
		struct ndm_range *parent = &map->ranges[range->parent];

		range->next_sibling = parent->first_child;
		parent->first_child = order[i].range;
	}
	kvfree(order);
	return 0;
}

/**
 * ndm_iomem_build() - make a map from the text of /proc/iomem
 * @old: the map whose numbers and counts carry over, or NULL
 * @text: the text, which may be empty and is cut up in place
 *
 * Return: the map, or as an ERR_PTR() -EINVAL for another format, -EPERM if
 * every address is 0, or -ENOMEM.
 */
struct ndm_iomem *ndm_iomem_build(const struct ndm_iomem *old, char *text)
{
	struct builder builder = { .map = copy_map(old, text) };
	int err;

	if (!builder.map)
		return ERR_PTR(-ENOMEM);
	builder.old_count = builder.map->count;
	err = add_lines(&builder, text) ?: link_siblings(builder.map);
	if (err) {
		ndm_iomem_free(builder.map);
		return ERR_PTR(err);
	}
	return builder.map;
}

/* Return the most specific range that holds @address, or the root. Never sleeps. */
u32 ndm_iomem_find(const struct ndm_iomem *map, u64 address)
{
	const struct ndm_segment *first = map->segments;
	u32 count = map->segment_count;

	while (count > 1) {
		u32 half = count / 2;

		if (first[half].start <= address)
			first += half;
		count -= half;
	}
	return first->range;
}

/* Fill @sums, by number, with each range's own counts and its children's. */
void ndm_iomem_roll_up(const struct ndm_iomem *map, enum ndm_memory_event event,
		       struct ndm_buffer_sums *sums)
{
	u32 i;

	for (i = 0; i < map->count; i++)
		sums[i] = map->ranges[i].sums[event];
	for (i = map->count - 1; i; i--)
		if (map->ranges[i].parent != NDM_ROOT_RANGE)
			ndm_buffer_sums_add(&sums[map->ranges[i].parent],
					    &sums[i]);
}

/* Return the range after @range in a depth-first walk, which ends at the root. */
u32 ndm_iomem_next(const struct ndm_iomem *map, u32 range)
{
	if (map->ranges[range].first_child)
		return map->ranges[range].first_child;
	while (range != NDM_ROOT_RANGE && !map->ranges[range].next_sibling)
		range = map->ranges[range].parent;
	return map->ranges[range].next_sibling;
}
