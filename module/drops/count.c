// SPDX-License-Identifier: GPL-2.0
#include "core/alloc.h"
#include "core/cpu_table.h"
#include "drops/count.h"
#include "drops/origin.h"
#include "drops/protocols.h"
#include "drops/reasons.h"
#include "drops/rows.h"

#define MIN_SLOTS	256
/* A row with fewer drops than this in a second is a trickle. */
#define TRICKLE_RATE	16
#define FLOOD_MEMORY	(2 * HZ)

unsigned int ndm_entries = 2048;
struct ndm_drop_cpu __percpu *ndm_drop_cpus __read_mostly;
/* Where shortcuts lead at first. Its generation matches none. */
static struct ndm_drop_count no_row;

static bool is_busy(const struct ndm_drop_count *row)
{
	return ndm_sampler_rate(&row->sampler) >= TRICKLE_RATE;
}

/* A flood's row stays, or its sampler would grant a new burst at each drain. */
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

/* Give up the protocol, then the place, then all, until there is room. */
static struct ndm_drop_count *row_for(struct ndm_drop_key key)
{
	unsigned long location = ndm_key_location(&key);
	u32 reason = ndm_key_reason(&key);
	u32 traits = ndm_key_traits(&key);
	struct ndm_drop_count *row;

	if (!ndm_proto_name(ndm_key_proto(&key))) {
		row = ndm_cpu_table_get(&cpu_table, key.words, NDM_PRIORITY_LOW);
		if (row)
			return row;
		key = ndm_drop_key(location, reason, ndm_key_iface(&key),
				   NDM_PROTO_MANY, traits);
	}
	row = ndm_cpu_table_get(&cpu_table, key.words, NDM_PRIORITY_NORMAL);
	if (row)
		return row;

	/* The summary shows neither location nor protocol; its class needs both. */
	key = ndm_drop_key(location, reason, NDM_IFACE_MANY,
			   ndm_key_proto(&key), traits);
	row = ndm_cpu_table_get(&cpu_table, key.words, NDM_PRIORITY_RESERVE);
	if (row)
		return row;

	key = ndm_drop_key(0, NDM_REASON_MANY, NDM_IFACE_MANY, NDM_PROTO_MANY, 0);
	return ndm_cpu_table_last_resort(&cpu_table, key.words);
}

/* gso_segs is 0 in what a tap or packet socket sent, until it is segmented. */
static u32 segments(const struct sk_buff *skb)
{
	return skb_is_gso(skb) ? max_t(u32, skb_shinfo(skb)->gso_segs, 1) : 1;
}

/* A flood that comes in waves earns a new burst in each pause. */
static bool is_flood(struct ndm_drop_cpu *cpu, const struct ndm_drop_key *key,
		     u64 weight)
{
	if (weight > 1) {
		cpu->flooded = *key;
		cpu->flooded_until = jiffies + FLOOD_MEMORY;
		return true;
	}
	return time_in_range(jiffies, cpu->flooded_until - FLOOD_MEMORY,
			     cpu->flooded_until) &&
	       !memcmp(&cpu->flooded, key, sizeof(*key));
}

static bool pick(struct ndm_drop_count *row, struct ndm_drop_sample *sample)
{
	u64 weight = ndm_sampler_pick(&row->sampler);

	if (!weight)
		return false;

	sample->key = row->key;
	/* A sender can spread one flood over any number of ethertypes. */
	sample->busy = is_busy(row) || !ndm_proto_name(ndm_key_proto(&row->key));
	sample->flood = false;
	if (!READ_ONCE(ndm_sample)) {
		struct ndm_drop_cpu *cpu = this_cpu_ptr(ndm_drop_cpus);

		weight *= ndm_sampler_pick(sample->busy ? &cpu->busy :
							  &cpu->trickles);
		sample->flood = is_flood(cpu, &row->key, weight);
	}
	sample->weight = min_t(u64, weight, U32_MAX);
	return weight;
}

/* Whether the fast path can tell this drop from others without its headers. */
static bool has_shortcut(const struct sk_buff *skb, u32 reason)
{
	return NDM_HAS_REASONS ? !ndm_reason_is_unclear(reason) :
				 ndm_address_traits(skb);
}

/* Whether it was the route that named the device, as on an output hook. */
static bool is_routed(const struct sk_buff *skb, const struct ndm_iface *iface)
{
	return !skb->dev && !skb->skb_iif && skb->protocol && iface &&
	       iface->ifindex;
}

static void make_shortcut(struct ndm_drop_count *row, const struct sk_buff *skb,
			  u32 generation)
{
	u32 shortcut = ndm_shortcut(skb, ndm_key_location(&row->key));

	row->anchor = ndm_anchor(skb);
	row->generation = generation;
	__this_cpu_write(ndm_drop_cpus->shortcuts[shortcut], row);
}

/**
 * ndm_count_drop() - count any drop, and offer it to the detail sampler
 * @skb: the dropped packet
 * @location: the caller of kfree_skb
 * @reason: the kernel's reason
 * @rx_sk: the receiving socket or NULL; may be stale
 * @sample: describes the drop, if it is picked
 *
 * Context: any but NMI.
 * Return: whether it was picked.
 */
bool ndm_count_drop(const struct sk_buff *skb, unsigned long location,
		    u32 reason, const struct sock *rx_sk,
		    struct ndm_drop_sample *sample)
{
	const struct ndm_iface *device, *iface;
	struct ndm_drop_count *row;
	u32 generation, traits = 0;
	bool anchored, picked;
	unsigned long flags;

	local_irq_save(flags);
	/* Pairs with the registry's release: the look-up is no older than this. */
	generation = smp_load_acquire(&ndm_registry_generation);
	device = ndm_iface_at(skb->dev);
	iface = device ?: ndm_origin(skb, rx_sk);
	anchored = device || is_routed(skb, iface);
	if (!anchored || ndm_reason_is_unclear(reason))
		traits = ndm_traits(skb, rx_sk, device);
	sample->iface = ndm_iface_id(iface);

	row = row_for(ndm_drop_key(location, reason, sample->iface,
				   (__force u16)skb->protocol, traits));
	row->count++;
	row->bytes += skb->len;
	row->more_packets += segments(skb) - 1;
	row->last = jiffies;
	row->generation = 0;
	if (anchored && ndm_key_iface(&row->key) == iface->id &&
	    has_shortcut(skb, reason))
		make_shortcut(row, skb, generation);

	picked = ndm_match_allows(skb, iface) && pick(row, sample);
	local_irq_restore(flags);
	return picked;
}

static void restart_samplers(void *unused)
{
	struct ndm_drop_cpu *cpu = this_cpu_ptr(ndm_drop_cpus);

	cpu->trickles = (struct ndm_sampler){};
	cpu->busy = (struct ndm_sampler){};
	cpu->flooded = (struct ndm_drop_key){};
}

static void count_reset(void)
{
	on_each_cpu(restart_samplers, NULL, true);
}

static int count_init(void)
{
	int cpu, i;

	cpu_table.slots = max_t(u32, roundup_pow_of_two(ndm_entries / 2), MIN_SLOTS);
	ndm_drop_cpus = ndm_alloc_percpu(sizeof(struct ndm_drop_cpu));
	if (!ndm_drop_cpus)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		for (i = 0; i < 1 << NDM_SHORTCUT_BITS; i++)
			per_cpu_ptr(ndm_drop_cpus, cpu)->shortcuts[i] = &no_row;
	return 0;
}

static void count_exit(void)
{
	ndm_free_percpu(ndm_drop_cpus, sizeof(struct ndm_drop_cpu));
}

struct ndm_component ndm_drop_count_component = {
	.init = count_init,
	.exit = count_exit,
	.cpu_table = &cpu_table,
	.reset = count_reset,
};
