/* SPDX-License-Identifier: GPL-2.0 */
/* Counting a drop: the part that runs for every one. */
#ifndef NDM_DROPS_COUNT_H
#define NDM_DROPS_COUNT_H

#include <linux/irqflags.h>
#include <linux/skbuff.h>

#include "compat/skb_events.h"
#include "core/registry.h"
#include "core/sampler.h"
#include "drops/key.h"
#include "drops/match.h"
#include "drops/traits.h"

#define NDM_ENTRIES_MIN		16
#define NDM_ENTRIES_MAX		65536
#define NDM_SHORTCUT_BITS	8

/**
 * struct ndm_drop_count - one CPU's drops of one kind, since the last drain
 * @key: the kind
 * @count: kfree_skb events
 * @bytes: their lengths
 * @more_packets: GSO segments beyond the first of each
 * @last: the jiffy of the latest
 * @anchor: the ndm_anchor() that stands for the place in @key
 * @generation: the registry's, when that was so; 0 if there is no such value
 * @sampler: one for each row, so that a flood hides no trickle
 */
struct ndm_drop_count {
	struct ndm_drop_key key;
	u64 count;
	u64 bytes;
	u64 more_packets;
	unsigned long last;
	unsigned long anchor;
	u32 generation;
	struct ndm_sampler sampler;
};

/**
 * struct ndm_drop_cpu - what a CPU has beside its rows
 * @shortcuts: lead from what the probe is given straight to a row, past the
 *	registry and the hash. They are never NULL and never cleared: the row
 *	itself says whether it is still the right one.
 * @trickles: with @busy, bounds the detail of all rows together
 * @busy: for the rows that are more than a trickle
 * @flooded: the row that was last picked from at a high rate
 * @flooded_until: the jiffy until which it counts as a flood, pauses included
 */
struct ndm_drop_cpu {
	struct ndm_drop_count *shortcuts[1 << NDM_SHORTCUT_BITS];
	struct ndm_sampler trickles;
	struct ndm_sampler busy;
	struct ndm_drop_key flooded;
	unsigned long flooded_until;
};

/* A drop that was picked for detail. */
struct ndm_drop_sample {
	struct ndm_drop_key key;
	u32 iface;
	u32 weight;
	bool flood;	/* its row is flooded, or was just now */
	bool busy;	/* its row is more than a trickle */
};

extern struct ndm_component ndm_drop_count_component;
extern struct ndm_drop_cpu __percpu *ndm_drop_cpus;
extern unsigned int ndm_entries;

bool ndm_count_drop(const struct sk_buff *skb, unsigned long location,
		    u32 reason, const struct sock *rx_sk,
		    struct ndm_drop_sample *sample);

/*
 * A value that decides a drop's place: the device or, before output has chosen
 * one, the route. A route's address cannot come back within the jiffy for which
 * a shortcut holds, as routes are freed by RCU.
 */
static __always_inline unsigned long ndm_anchor(const struct sk_buff *skb)
{
	unsigned long anchor = (unsigned long)skb->dev;

	if (unlikely(!anchor) && !skb->skb_iif)
		anchor = skb->_skb_refdst;
	return anchor;
}

static __always_inline u32 ndm_shortcut(const struct sk_buff *skb,
					unsigned long location)
{
	return hash_32(ndm_anchor(skb) + location + (__force u16)skb->protocol,
		       NDM_SHORTCUT_BITS);
}

static __always_inline bool ndm_row_counts(const struct ndm_drop_count *row,
					   const struct sk_buff *skb,
					   unsigned long location, u32 reason,
					   u32 traits)
{
	/* The device and the protocol decide this one, and both are compared. */
	if (!NDM_HAS_REASONS)
		traits |= ndm_key_traits(&row->key) & NDM_TRAIT_MAYBE_SENT;

	return row->anchor == ndm_anchor(skb) &&
	       row->generation == READ_ONCE(ndm_registry_generation) &&
	       ndm_key_location(&row->key) == location &&
	       ndm_key_reason(&row->key) == reason &&
	       row->key.words[2] == ndm_key_kind((__force u16)skb->protocol,
						 traits);
}

/**
 * ndm_count_drop_fast() - count one more drop of a flood, without a call
 * @skb: the dropped packet
 * @location: the caller of kfree_skb
 * @reason: the kernel's reason
 *
 * The sampler asks for a decision once in each jiffy, so the row's time needs
 * no update here.
 *
 * Context: any but NMI.
 * Return: false if it changed nothing, and ndm_count_drop() has to do it.
 */
static __always_inline bool ndm_count_drop_fast(const struct sk_buff *skb,
						unsigned long location,
						u32 reason)
{
	struct ndm_drop_count *row;
	unsigned long flags;
	u32 traits = 0;

	if (static_branch_unlikely(&ndm_match_active) ||
	    unlikely(skb_is_gso(skb)))
		return false;
	if (!NDM_HAS_REASONS)
		traits = ndm_address_traits(skb) | ndm_checksum_traits(skb);

	local_irq_save(flags);
	row = __this_cpu_read(ndm_drop_cpus->shortcuts[ndm_shortcut(skb, location)]);
	if (likely(ndm_row_counts(row, skb, location, reason, traits) &&
		   ndm_sampler_skips(&row->sampler))) {
		row->count++;
		row->bytes += skb->len;
		local_irq_restore(flags);
		return true;
	}
	local_irq_restore(flags);
	return false;
}

#endif
