// SPDX-License-Identifier: GPL-2.0
#include "core/alloc.h"
#include "core/cpu_table.h"
#include "drops/count.h"
#include "drops/history.h"
#include "drops/match.h"
#include "drops/origin.h"
#include "drops/protocols.h"
#include "drops/rare.h"
#include "drops/reasons.h"
#include "drops/rows.h"
#include "drops/shortcut.h"

#define MIN_SLOTS	256
/* A row is busy from this many drops in a second. */
#define BUSY_RATE	16

/**
 * struct cpu_sampling - bounds the samples that one CPU takes of all its rows
 * @busy: samples again what the busy rows have picked
 * @quiet: does the same for the other rows, which a flood thus cannot starve
 * @flooded: the row from which a sample with a weight above 1 last came
 * @flooded_until: the jiffy until which that row counts as flooded
 */
struct cpu_sampling {
	struct ndm_sampler busy;
	struct ndm_sampler quiet;
	struct ndm_drop_key flooded;
	unsigned long flooded_until;
};

static struct cpu_sampling __percpu *sampling __read_mostly;

static bool is_busy(const struct ndm_drop_count *row)
{
	return ndm_sampler_rate(&row->sampler) >= BUSY_RATE;
}

/*
 * A busy row stays in the table after a drain. A new row would have a new
 * sampler, and that would sample a whole burst of the flood again.
 */
static bool keep_row(void *data)
{
	struct ndm_drop_count *row = data;

	row->count = 0;
	row->bytes = 0;
	row->more_packets = 0;
	return is_busy(row) && time_before(jiffies, row->last + HZ);
}

static struct ndm_cpu_table cpu_table __read_mostly =
	NDM_CPU_TABLE(struct ndm_drop_count, MIN_SLOTS, ndm_rows_merge, keep_row);

/*
 * Find a row for a drop. As the table fills, we give up first an unknown
 * ethertype, then the interface, and at last the whole key, but never the count.
 */
static struct ndm_drop_count *search_rows(struct ndm_drop_key key)
{
	static const struct ndm_drop_key any_drop = {
		.iface = NDM_IFACE_MANY,
		.reason = NDM_REASON_MANY,
		.proto = NDM_PROTO_MANY,
	};
	struct ndm_drop_count *row;

	if (!ndm_proto_name(key.proto)) {
		row = ndm_cpu_table_get(&cpu_table, &key, NDM_PRIORITY_LOW);
		if (row)
			return row;
		key.proto = NDM_PROTO_MANY;
	}
	row = ndm_cpu_table_get(&cpu_table, &key, NDM_PRIORITY_NORMAL);
	if (row)
		return row;

	/* The location and the protocol stay, as the class depends on them. */
	key.iface = NDM_IFACE_MANY;
	return ndm_cpu_table_get(&cpu_table, &key, NDM_PRIORITY_RESERVE) ?:
	       ndm_cpu_table_last_resort(&cpu_table, &any_drop);
}

static noinline struct ndm_drop_count *any_row_for(struct ndm_drop_key *key)
{
	struct ndm_drop_count *row = search_rows(*key);

	*key = row->key;
	return row;
}

static bool is_ip(u32 proto)
{
	return proto == (__force u16)htons(ETH_P_IP) ||
	       proto == (__force u16)htons(ETH_P_IPV6);
}

/* If the table has no room for all of @key, @key is changed to that of the row. */
static struct ndm_drop_count *row_for(struct ndm_drop_key *key)
{
	struct ndm_drop_count *row = NULL;

	if (likely(is_ip(key->proto)))
		row = ndm_cpu_table_get_inline(&cpu_table, key, sizeof(*key),
					       NDM_PRIORITY_NORMAL);
	return row ?: any_row_for(key);
}

/* gso_segs is 0 in what a tap or packet socket sent, until it is segmented. */
static u32 segments(const struct sk_buff *skb)
{
	return max_t(u32, skb_shinfo(skb)->gso_segs, 1);
}

/*
 * The weight alone would miss a flood that comes in waves, because each pause
 * earns its sampler a new burst of samples with a weight of 1.
 */
static bool is_flood(struct cpu_sampling *cpu, const struct ndm_drop_key *key,
		     u64 weight)
{
	if (weight > 1) {
		cpu->flooded = *key;
		cpu->flooded_until = jiffies + NDM_FLOOD_MEMORY;
		ndm_rare_watch();
		return true;
	}
	return ndm_is_flooded_until(cpu->flooded_until) &&
	       ndm_drop_keys_equal(&cpu->flooded, key);
}

/* Return the weight that both the row's sampler and the CPU's give a drop. */
static u64 weigh(struct ndm_drop_count *row, struct ndm_drop_sample *sample)
{
	u32 now = jiffies, fixed = READ_ONCE(ndm_sample);
	struct cpu_sampling *cpu;
	u64 weight;

	weight = ndm_sampler_pick_at(&row->sampler, now, fixed);
	if (!weight)
		return 0;
	/* A sender can spread one flood over any number of ethertypes. */
	sample->busy = is_busy(row) || !ndm_proto_name(row->key.proto);
	if (unlikely(fixed))
		return weight;

	cpu = this_cpu_ptr(sampling);
	weight *= ndm_sampler_pick_at(sample->busy ? &cpu->busy : &cpu->quiet, now, 0);
	sample->flood = is_flood(cpu, &row->key, weight);
	return weight;
}

static bool pick(struct ndm_drop_count *row, struct ndm_drop_sample *sample)
{
	sample->weight = unlikely(sample->rare) ? 1 : min_t(u64, weigh(row, sample), U32_MAX);
	return sample->weight;
}

/**
 * ndm_count_drop() - count any drop, and offer it to the sampler
 * @skb: the dropped packet
 * @location: the caller of kfree_skb
 * @reason: the kernel's reason
 * @rx_sk: the receiving socket or NULL; may be stale
 * @sample: all zeros but for whether the drop is rare; describes it if it is picked
 *
 * Context: interrupts off, and not in an NMI.
 * Return: whether it was picked.
 */
bool ndm_count_drop(const struct sk_buff *skb, unsigned long location,
		    u32 reason, const struct sock *rx_sk,
		    struct ndm_drop_sample *sample)
{
	u32 generation, tested = ndm_reason_flags(reason);
	struct ndm_drop_key *key = &sample->key;
	const struct ndm_iface *iface;
	struct ndm_drop_count *row;
	bool picked;

	key->reason = reason;
	key->location = location;
	key->proto = (__force u16)skb->protocol;

	/* Pairs with the registry's release, so the look-up is no older. */
	generation = smp_load_acquire(&ndm_registry_generation);
	iface = ndm_iface_at(skb->dev) ?: ndm_origin(skb, rx_sk);
	key->iface = ndm_iface_id(iface);
	sample->iface = key->iface;
	key->pkt_flags = ndm_may_have_flags(tested) ? ndm_pkt_flags(skb, rx_sk, iface, tested) : 0;

	row = row_for(key);
	row->count++;
	row->bytes += skb->len;
	if (unlikely(skb_is_gso(skb)))
		row->more_packets += segments(skb) - 1;
	row->last = jiffies;

	picked = ndm_match_allows(skb, iface) && pick(row, sample);
	if (row->sampler.skip > 0 && !sample->rare)
		ndm_shortcut_make(row, skb, rx_sk, iface, generation);
	return picked;
}

static void restart_samplers(void *unused)
{
	memset(this_cpu_ptr(sampling), 0, sizeof(struct cpu_sampling));
}

static void count_reset(void)
{
	on_each_cpu(restart_samplers, NULL, true);
}

static int count_init(void)
{
	cpu_table.slots = max_t(u32, roundup_pow_of_two(ndm_entries / 2),
				MIN_SLOTS);
	cpu_table.forget = ndm_shortcuts_forget;
	sampling = ndm_alloc_percpu(sizeof(struct cpu_sampling));
	return sampling ? 0 : -ENOMEM;
}

static void count_exit(void)
{
	ndm_free_percpu(sampling, sizeof(struct cpu_sampling));
}

struct ndm_component ndm_drop_count_component = {
	.init = count_init,
	.exit = count_exit,
	.cpu_table = &cpu_table,
	.history = &ndm_drop_history,
	.glance = ndm_glance_at_drops,
	.reset = count_reset,
	.status = ndm_drop_history_status,
};
