// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/topology.h>

#include "core/buffer.h"
#include "core/counters.h"
#include "core/registry.h"
#include "memory/buffers.h"
#include "memory/map.h"

#define BUFFER_SLOTS	256
#define NUMA_ROWS	4096
/* GRO and reassembly chain up to 64 skbs. */
#define MAX_CHAINED	64

/* One row of the buffer feeds both the iomem tree and the NUMA table. */
struct buffer_count {
	struct buffer_key {
		union {
			struct ndm_numa_key numa;
			u64 word;
		};
		u64 range;
	} key;
	struct ndm_buffer_sums sums;
	u64 remote;
};

static DEFINE_PER_CPU(u32, last_segment);

static void add_numa(void *to, const void *from)
{
	const struct ndm_numa_row *more = from;
	struct ndm_numa_row *row = to;

	row->estimate += more->estimate;
	row->samples += more->samples;
	row->remote += more->remote;
	if (row->key.place == NDM_PLACE_MANY)
		ndm_count(NDM_LOST_MEMORY_ROWS, more->samples);
}

struct ndm_ledger ndm_numa = {
	.table = NDM_TABLE(struct ndm_numa_row),
	.fold = add_numa,
};

static void merge_buffers(const void *data)
{
	const struct buffer_count *count = data;
	const struct ndm_numa_row more = {
		.estimate = count->sums.estimate,
		.samples = count->sums.samples,
		.remote = count->remote,
	};
	struct ndm_range *range = &ndm_map_locked()->ranges[count->key.range];

	ndm_buffer_sums_add(&range->sums[count->key.numa.event], &count->sums);
	add_numa(ndm_ledger_get(&ndm_numa, &count->key.numa), &more);
	ndm_count(NDM_MEMORY_SAMPLES, more.samples);
}

static struct ndm_buffer buffer __read_mostly =
	NDM_BUFFER(struct buffer_count, merge_buffers, NULL);

static noinline struct buffer_count *new_row(u64 word, u64 range)
{
	struct buffer_key key = { .word = word, .range = range };
	struct buffer_count *row;

	row = ndm_buffer_get(&buffer, (u64 *)&key, NDM_PRIORITY_NORMAL);
	if (!row) {
		key.numa.place = NDM_PLACE_MANY;
		row = ndm_buffer_get(&buffer, (u64 *)&key, NDM_PRIORITY_RESERVE);
	}
	if (!row) {
		ndm_count(NDM_MEMORY_SAMPLES, 1);
		ndm_count(NDM_LOST_MEMORY_ROWS, 1);
	}
	return row;
}

/* A CPU's buffers mostly lie in one range, so try the last one first. */
static __always_inline u32 range_of(u64 address)
{
	const struct ndm_iomem *map = rcu_dereference_sched(ndm_map);
	u32 segment = __this_cpu_read(last_segment);

	if (unlikely(!ndm_segment_holds(map, segment, address))) {
		segment = ndm_iomem_segment(map, address);
		__this_cpu_write(last_segment, segment);
	}
	return map->segments[segment].range;
}

/* @page is NULL for memory that has no physical address. */
static __always_inline void count_buffer(struct ndm_numa_key numa, u32 weight,
					 const struct page *page, u32 offset,
					 u32 len)
{
	struct buffer_key key = { .numa = numa, .range = NDM_ROOT_RANGE };
	struct buffer_count *row;
	bool remote = false;

	if (likely(page)) {
		key.numa.node = page_to_nid(page);
		key.numa.zone = page_zonenum(page);
		key.range = range_of(PFN_PHYS(page_to_pfn(page)) + offset);
		remote = key.numa.node != numa_node_id();
	}

	row = ndm_buffer_peek(&buffer, key.word, key.range, 2) ?:
	      new_row(key.word, key.range);
	if (unlikely(!row))
		return;
	row->sums.estimate += weight;
	row->sums.samples++;
	row->sums.bytes += (u64)len * weight;
	if (remote)
		row->remote += weight;
}

/*
 * The kernel frees a head as slab or page memory, so it lies in the linear map,
 * unless it is one of netlink's larger ones.
 */
static __always_inline void count_head(struct ndm_numa_key numa, u32 weight,
				       const struct sk_buff *skb)
{
	const void *head = skb->head;

	count_buffer(numa, weight, is_vmalloc_addr(head) ? NULL : virt_to_page(head),
		     offset_in_page(head), skb_headlen(skb));
}

static void count_frags(struct ndm_numa_key numa, u32 weight,
			const struct sk_buff *skb)
{
	const struct skb_shared_info *shared = skb_shinfo(skb);
	u32 i, frags = min_t(u32, shared->nr_frags, MAX_SKB_FRAGS);

	for (i = 0; i < frags; i++) {
		const skb_frag_t *frag = &shared->frags[i];

		count_buffer(numa, weight, skb_frag_page(frag),
			     skb_frag_off(frag), skb_frag_size(frag));
	}
}

static noinline void count_beyond_head(struct ndm_numa_key numa, u32 weight,
				       const struct sk_buff *skb)
{
	int left = MAX_CHAINED;

	count_frags(numa, weight, skb);

	/* Each skb chained to a dropped one gets a kfree_skb of its own. */
	if (numa.event == NDM_MEMORY_DROP)
		return;
	for (skb = skb_shinfo(skb)->frag_list; skb && left--; skb = skb->next) {
		count_head(numa, weight, skb);
		count_frags(numa, weight, skb);
	}
}

/**
 * ndm_sample_buffers() - count the head and fragments of a sampled packet
 * @event: where it was seen
 * @skb: the packet
 * @place: its device
 * @weight: the packets that it stands for
 *
 * Context: interrupts off.
 */
void ndm_sample_buffers(enum ndm_memory_event event, const struct sk_buff *skb,
			u32 place, u32 weight)
{
	struct ndm_numa_key numa = {
		.place = place,
		.node = NDM_NO_NODE,
		.event = event,
	};

	count_head(numa, weight, skb);
	if (skb_is_nonlinear(skb))
		count_beyond_head(numa, weight, skb);
}

static void buffers_collect(void)
{
	ndm_ledger_fold_forgotten(&ndm_numa);
	ndm_buffer_drain(&buffer);
}

static void buffers_reset(void)
{
	ndm_ledger_clear(&ndm_numa);
}

static int buffers_init(void)
{
	u32 summaries = NDM_MEMORY_EVENTS * (nr_node_ids * MAX_NR_ZONES + 1);
	int err = ndm_ledger_init(&ndm_numa, NUMA_ROWS, summaries);

	if (err)
		return err;
	err = ndm_buffer_init(&buffer, BUFFER_SLOTS);
	if (err)
		ndm_table_destroy(&ndm_numa.table);
	return err;
}

static void buffers_exit(void)
{
	ndm_buffer_destroy(&buffer);
	ndm_table_destroy(&ndm_numa.table);
}

const struct ndm_part ndm_buffers_part = {
	.init = buffers_init,
	.exit = buffers_exit,
	.collect = buffers_collect,
	.reset = buffers_reset,
};
