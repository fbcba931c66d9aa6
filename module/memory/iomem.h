/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A map is the tree of /proc/iomem, with counts for each range. It also holds the
 * same addresses as a flat, sorted list of segments, which probes can search.
 */
#ifndef NDM_MEMORY_IOMEM_H
#define NDM_MEMORY_IOMEM_H

#include <linux/types.h>

#define NDM_MAX_RANGES		8192
/* Range 0 is the parent of the top level. It counts what lies in no range. */
#define NDM_ROOT_RANGE		0

enum ndm_memory_event {
	NDM_MEMORY_DROP,
	NDM_MEMORY_RX,
	NDM_MEMORY_TX,
	NDM_MEMORY_EVENTS
};

struct ndm_buffer_sums {
	u64 estimate;
	u64 samples;
	u64 bytes;
};

/**
 * struct ndm_range - one line of /proc/iomem; its number never changes
 * @start: its first byte
 * @end: its last byte
 * @parent: its parent's number, which is always lower than its own
 * @first_child: its child with the lowest address, or 0
 * @next_sibling: its sibling with the next higher address, or 0
 * @depth: 0 at the top level
 * @present: it was in the latest text; otherwise it is kept for its counts
 * @name: its name, cut to fit
 * @sums: the counts of the buffers for which this is the most specific range
 */
struct ndm_range {
	u64 start;
	u64 end;
	u32 parent;
	u32 first_child;
	u32 next_sibling;
	u16 depth;
	bool present;
	char name[64];
	struct ndm_buffer_sums sums[NDM_MEMORY_EVENTS];
};

/* From @start up to the next segment, @range is the most specific. */
struct ndm_segment {
	u64 start;
	u32 range;
};

/**
 * struct ndm_iomem - a map
 * @capacity: the number of ranges allocated
 * @count: the number of ranges in use, the root included
 * @lines: the number of lines in the text
 * @refused: the number left out, as they were out of order or past NDM_MAX_RANGES
 * @segment_count: the number of segments in use
 * @segments: sorted by address, starting at 0; never changed once built
 * @ranges: indexed by their numbers
 */
struct ndm_iomem {
	u32 capacity;
	u32 count;
	u32 lines;
	u32 refused;
	u32 segment_count;
	struct ndm_segment *segments;
	struct ndm_range ranges[];
};

struct ndm_iomem *ndm_iomem_build(const struct ndm_iomem *old, char *text);
void ndm_iomem_free(struct ndm_iomem *map);
u32 ndm_iomem_find(const struct ndm_iomem *map, u64 address);
void ndm_iomem_roll_up(const struct ndm_iomem *map, enum ndm_memory_event event,
		       struct ndm_buffer_sums *sums);
u32 ndm_iomem_next(const struct ndm_iomem *map, u32 range);

static inline void ndm_buffer_sums_add(struct ndm_buffer_sums *to,
				       const struct ndm_buffer_sums *more)
{
	to->estimate += more->estimate;
	to->samples += more->samples;
	to->bytes += more->bytes;
}

#endif
