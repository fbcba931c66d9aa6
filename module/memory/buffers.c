// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/topology.h>

#include "core/counter.h"
#include "core/cpu_table.h"
#include "core/registry.h"
#include "core/sampler.h"
#include "memory/buffers.h"
#include "memory/hooks.h"
#include "memory/map.h"

#define CPU_SLOTS	256
#define NUMA_ROWS	4096
/* GRO and IP reassembly put up to this many skbs on a frag_list. */
#define MAX_FRAG_LIST	64
/* Of each event, a CPU looks at the first samples of a period, and then at fewer. */
#define FIRST_SAMPLES	100
#define THINNING	16

union numa_word {
	struct ndm_numa_key numa;
	u64 word;
};

/* Filling in a union instead would take the key through the stack. */
static __always_inline u64 key_word(u32 iface, enum ndm_memory_event event)
{
	static const union numa_word one_iface = { .numa.iface = 1 };
	static const union numa_word one_event = { .numa.event = 1 };

	return iface * one_iface.word | event * one_event.word;
}

/* A per-CPU row, which is merged into both the iomem tree and the NUMA table. */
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

/* Where a buffer lies. Its key has the node, the zone and the range, but no more. */
struct page_location {
	struct buffer_key key;
	bool remote;
};

/*
 * Each CPU remembers where the last head lay. The same page is often seen again
 * at once, because a packet is sent and then received or its head is recycled.
 * The answer is used for only one jiffy, so a new map need not invalidate it.
 */
struct last_head {
	unsigned long page;
	unsigned long tick;
	struct page_location where;
};

static DEFINE_PER_CPU(struct last_head, last_heads);
DEFINE_PER_CPU(struct ndm_thinning, ndm_thinnings[NDM_MEMORY_EVENTS]);

static struct ndm_counter memory_samples __read_mostly;
static struct ndm_counter lost_memory_rows __read_mostly =
	NDM_LOST("memory_rows", &memory_samples);
static struct ndm_counter aged_memory_rows = NDM_AGED("memory_rows");

static u64 add_numa(void *to, const void *from)
{
	const struct ndm_numa_row *more = from;
	struct ndm_numa_row *row = to;

	row->estimate += more->estimate;
	row->samples += more->samples;
	row->remote += more->remote;
	return more->samples;
}

struct ndm_iface_table ndm_numa = {
	.table = NDM_TABLE(struct ndm_numa_row),
	.add = add_numa,
	.aged = &aged_memory_rows,
	.lost = &lost_memory_rows,
};

static void merge_buffers(const void *data)
{
	const struct buffer_count *count = data;
	const struct ndm_numa_row more = {
		.key = count->key.numa,
		.estimate = count->sums.estimate,
		.samples = count->sums.samples,
		.remote = count->remote,
	};
	struct ndm_range *range = &ndm_map_locked()->ranges[count->key.range];

	ndm_buffer_sums_add(&range->sums[count->key.numa.event], &count->sums);
	ndm_iface_table_merge(&ndm_numa, &more);
	ndm_count(&memory_samples, more.samples);
}

static struct ndm_cpu_table cpu_table __read_mostly =
	NDM_CPU_TABLE(struct buffer_count, CPU_SLOTS, merge_buffers, NULL);

static struct buffer_count *row_for(u64 word, u64 range)
{
	struct buffer_key key = { .word = word, .range = range };
	struct buffer_count *row;

	row = ndm_cpu_table_get(&cpu_table, (u64 *)&key, NDM_PRIORITY_NORMAL);
	if (!row) {
		key.numa.iface = NDM_IFACE_MANY;
		row = ndm_cpu_table_get(&cpu_table, (u64 *)&key, NDM_PRIORITY_RESERVE);
	}
	if (!row) {
		ndm_count(&memory_samples, 1);
		ndm_count(&lost_memory_rows, 1);
	}
	return row;
}

/* @page is NULL for memory that has no physical address. */
static struct page_location locate_page(const struct page *page, u32 offset)
{
	const struct ndm_iomem *map = rcu_dereference_sched(ndm_map);
	struct page_location where = { .key.numa.node = NDM_NO_NODE };

	if (!page)
		return where;
	where.key.numa.node = page_to_nid(page);
	where.key.numa.zone = page_zonenum(page);
	where.key.range = ndm_iomem_find(map, PFN_PHYS(page_to_pfn(page)) + offset);
	where.remote = where.key.numa.node != numa_node_id();
	return where;
}

static __always_inline void add_buffer(struct buffer_count *row, u32 weight,
				       const struct page_location *where, u32 len)
{
	row->sums.estimate += weight;
	row->sums.samples++;
	row->sums.bytes += (u64)len * weight;
	if (where->remote)
		row->remote += weight;
}

/* Here and below, @base_key is a NUMA key with only its interface and event set. */
static void count_buffer(u64 base_key, u32 weight,
			 const struct page_location *where, u32 len)
{
	struct buffer_count *row;

	row = row_for(base_key | where->key.word, where->key.range);
	if (row)
		add_buffer(row, weight, where, len);
}

static __always_inline bool is_last_head(const struct last_head *last,
					 const void *head)
{
	return last->page == ((unsigned long)head & PAGE_MASK) &&
	       time_before_eq(jiffies, last->tick);
}

static void count_head(u64 base_key, u32 weight, const struct sk_buff *skb)
{
	struct last_head *last = this_cpu_ptr(&last_heads);
	const void *head = skb->head;

	if (!is_last_head(last, head)) {
		/* A large netlink head is vmalloc memory, which has no single page. */
		last->where = locate_page(virt_addr_valid(head) ? virt_to_page(head) : NULL,
					  offset_in_page(head));
		last->page = (unsigned long)head & PAGE_MASK;
		last->tick = jiffies;
	}
	count_buffer(base_key, weight, &last->where, skb_headlen(skb));
}

static void count_frags(u64 base_key, u32 weight, const struct sk_buff *skb)
{
	const struct skb_shared_info *shared = skb_shinfo(skb);
	u32 i, frags = min_t(u32, shared->nr_frags, MAX_SKB_FRAGS);

	for (i = 0; i < frags; i++) {
		const skb_frag_t *frag = &shared->frags[i];
		struct page_location where;

		where = locate_page(skb_frag_page(frag), skb_frag_off(frag));
		count_buffer(base_key, weight, &where, skb_frag_size(frag));
	}
}

static noinline void count_packet(u64 base_key, u32 weight, const struct sk_buff *skb)
{
	const union numa_word key = { .word = base_key };
	int left = MAX_FRAG_LIST;

	count_head(base_key, weight, skb);
	if (!skb_is_nonlinear(skb))
		return;
	count_frags(base_key, weight, skb);

	/* Each skb on a dropped packet's frag_list gets a kfree_skb of its own. */
	if (key.numa.event == NDM_MEMORY_DROP)
		return;
	for (skb = skb_shinfo(skb)->frag_list; skb && left--; skb = skb->next) {
		count_head(base_key, weight, skb);
		count_frags(base_key, weight, skb);
	}
}

/* The next block begins after the @rest samples that the last one has left. */
static void start_block(struct ndm_thinning *thinning, u32 rest)
{
	u32 before = ndm_random_below(THINNING);

	thinning->skip = rest + before;
	thinning->rest = THINNING - 1 - before;
}

/* Return the number of samples that this one stands for. */
static __always_inline u32 thin_out(struct ndm_thinning *thinning)
{
	if (unlikely(jiffies - thinning->since >= NDM_THINNING_PERIOD))
		*thinning = (struct ndm_thinning){ .since = jiffies };
	if (thinning->seen == FIRST_SAMPLES) {
		start_block(thinning, thinning->rest);
		return THINNING;
	}
	if (++thinning->seen == FIRST_SAMPLES)
		start_block(thinning, 0);
	return 1;
}

static noinline void count_some_packets(u64 base_key, const struct sk_buff *skb,
					enum ndm_memory_event event, u32 weight)
{
	u64 factor = thin_out(this_cpu_ptr(&ndm_thinnings[event]));

	count_packet(base_key, min_t(u64, factor * weight, U32_MAX), skb);
}

/* The part of ndm_sample_buffers() for a sample that is not passed over. */
void ndm_count_buffers(enum ndm_memory_event event, const struct sk_buff *skb,
		       u32 iface, u32 weight)
{
	u64 base_key = key_word(iface, event), word, range;
	const struct last_head *last;
	struct buffer_count *row;

	if (!READ_ONCE(ndm_sample)) {
		count_some_packets(base_key, skb, event, weight);
		return;
	}

	/* Most packets are linear, lie in the last page and have a row already. */
	last = this_cpu_ptr(&last_heads);
	word = base_key | last->where.key.word;
	range = last->where.key.range;
	row = ndm_cpu_table_first_slot(&cpu_table, CPU_SLOTS, word, range);
	if (likely(!skb_is_nonlinear(skb) && is_last_head(last, skb->head) &&
		   row->key.word == word && row->key.range == range))
		add_buffer(row, weight, &last->where, skb->len);
	else
		count_packet(base_key, weight, skb);
}

static void buffers_collect(void)
{
	ndm_iface_table_fold_forgotten(&ndm_numa);
}

static void restart_thinning(void *unused)
{
	memset(this_cpu_ptr(ndm_thinnings), 0, sizeof(ndm_thinnings));
}

static void buffers_reset(void)
{
	on_each_cpu(restart_thinning, NULL, true);
	ndm_iface_table_clear(&ndm_numa);
}

static int buffers_init(void)
{
	u32 wildcards = NDM_MEMORY_EVENTS * (nr_node_ids * MAX_NR_ZONES + 1);

	return ndm_iface_table_init(&ndm_numa, NUMA_ROWS, wildcards);
}

static void buffers_exit(void)
{
	ndm_table_destroy(&ndm_numa.table);
}

struct ndm_component ndm_buffers_component = {
	.counters = NDM_COUNTERS(&memory_samples, &lost_memory_rows,
				 &aged_memory_rows),
	.init = buffers_init,
	.exit = buffers_exit,
	.cpu_table = &cpu_table,
	.collect = buffers_collect,
	.reset = buffers_reset,
};
