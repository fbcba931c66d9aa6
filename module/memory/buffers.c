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
}

static struct ndm_buffer buffer __read_mostly =
	NDM_BUFFER(struct buffer_count, merge_buffers, NULL);

static noinline struct buffer_count *new_row(struct buffer_key key)
{
	struct buffer_count *row;

	row = ndm_buffer_get(&buffer, (u64 *)&key, NDM_PRIORITY_NORMAL);
	if (row)
		return row;
	key.numa.place = NDM_PLACE_MANY;
	return ndm_buffer_get(&buffer, (u64 *)&key, NDM_PRIORITY_RESERVE);
}

/* @page is NULL for memory that has no physical address. */
static void count_buffer(struct ndm_numa_key numa, u32 weight,
			 const struct page *page, u32 offset, u32 len)
{
	struct buffer_key key = { .numa = numa, .range = NDM_ROOT_RANGE };
	struct buffer_count *row;

	if (page) {
		key.numa.node = page_to_nid(page);
		key.numa.zone = page_zonenum(page);
		key.range = ndm_iomem_find(rcu_dereference_sched(ndm_map),
					   PFN_PHYS(page_to_pfn(page)) + offset);
	}

	ndm_count(NDM_MEMORY_SAMPLES, 1);
	row = ndm_buffer_peek(&buffer, key.word, key.range, 2) ?: new_row(key);
	if (unlikely(!row)) {
		ndm_count(NDM_LOST_MEMORY_ROWS, 1);
		return;
	}
	row->sums.estimate += weight;
	row->sums.samples++;
	row->sums.bytes += (u64)len * weight;
	if (page && key.numa.node != numa_node_id())
		row->remote += weight;
}

static void count_skb(struct ndm_numa_key numa, u32 weight,
		      const struct sk_buff *skb)
{
	const struct skb_shared_info *shared = skb_shinfo(skb);
	u32 i, frags = min_t(u32, shared->nr_frags, MAX_SKB_FRAGS);

	/* Netlink's larger heads are vmalloc memory. */
	count_buffer(numa, weight,
		     virt_addr_valid(skb->head) ? virt_to_page(skb->head) : NULL,
		     offset_in_page(skb->head), skb_headlen(skb));
	for (i = 0; i < frags; i++) {
		const skb_frag_t *frag = &shared->frags[i];

		count_buffer(numa, weight, skb_frag_page(frag),
			     skb_frag_off(frag), skb_frag_size(frag));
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
	const struct sk_buff *chained;
	int left = MAX_CHAINED;

	count_skb(numa, weight, skb);

	/* Each skb chained to a dropped one gets a kfree_skb of its own. */
	if (event == NDM_MEMORY_DROP)
		return;
	for (chained = skb_shinfo(skb)->frag_list; chained && left--;
	     chained = chained->next)
		count_skb(numa, weight, chained);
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
