/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The shortcut cache makes the drops of a flood cheap.
 *
 * To count a drop in general, we look its device up in the registry, build a
 * key, and search this CPU's table for it. In a flood the answer is the same
 * each time. So each CPU has a small array of pointers to its rows, indexed by
 * a hash of what the probe has at hand: the location, the protocol, and the
 * value of skb->dev.
 *
 * A pointer in the array is only a guess. It is never NULL and never cleared,
 * and it always points to valid memory, as rows are not freed before unload.
 * The row itself says whether the guess is right:
 *
 * - Its key must have the drop's location, reason and protocol. A drain that
 *   frees the row zeroes it, after which nothing matches.
 * - It must have been made for the same value of skb->dev.
 * - The registry's generation must not have changed since then. If it has, a
 *   new device may have taken that address.
 *
 * A drop that the sampler has to decide on takes the general path too. That
 * happens at least once in each jiffy, which keeps the row's time current.
 */
#ifndef NDM_DROPS_SHORTCUT_H
#define NDM_DROPS_SHORTCUT_H

#include <linux/irqflags.h>
#include <linux/skbuff.h>

#include "compat/skb_events.h"
#include "core/registry.h"
#include "drops/cpu_row.h"
#include "drops/match.h"
#include "drops/pkt_flags.h"

#define NDM_SHORTCUT_BITS 8

struct ndm_shortcuts {
	struct ndm_drop_count *rows[1 << NDM_SHORTCUT_BITS];
};

extern struct ndm_component ndm_shortcut_component;
extern struct ndm_shortcuts __percpu *ndm_shortcuts;

void ndm_shortcut_update(struct ndm_drop_count *row, const struct sk_buff *skb,
			 const struct ndm_iface *iface, u32 generation);

/*
 * Return the pointer value that decides a drop's interface. On an output hook
 * the skb has no device yet, and its route decides. Routes are freed by RCU, so
 * the address of one cannot be reused within the jiffy that a shortcut lasts.
 */
static __always_inline unsigned long ndm_dev_or_dst(const struct sk_buff *skb)
{
	unsigned long value = (unsigned long)skb->dev;

	if (unlikely(!value) && !skb->skb_iif)
		value = skb->_skb_refdst;
	return value;
}

static __always_inline u32 ndm_shortcut_slot(const struct sk_buff *skb,
					     unsigned long location)
{
	return hash_32(ndm_dev_or_dst(skb) + location +
		       (__force u16)skb->protocol, NDM_SHORTCUT_BITS);
}

static __always_inline bool
ndm_shortcut_fits(const struct ndm_drop_count *row, const struct sk_buff *skb,
		  unsigned long location, u32 reason)
{
	if (row->dev_or_dst != ndm_dev_or_dst(skb) ||
	    row->generation != READ_ONCE(ndm_registry_generation) ||
	    row->key.location != location || row->key.reason != reason ||
	    row->key.proto != (__force u16)skb->protocol)
		return false;

	/*
	 * On a kernel with reasons, only rows that have no packet flags get a
	 * shortcut. Without reasons every row needs them.
	 */
	return NDM_HAS_REASONS ||
	       row->key.pkt_flags == (ndm_address_flags(skb) | ndm_checksum_flags(skb));
}

/**
 * ndm_shortcut_count() - count one more drop of a flood, without a call
 * @skb: the dropped packet
 * @location: the caller of kfree_skb
 * @reason: the kernel's reason
 *
 * Context: any but NMI.
 * Return: true if the drop is counted. Otherwise nothing has changed, and the
 * caller must use ndm_count_drop().
 */
static __always_inline bool ndm_shortcut_count(const struct sk_buff *skb,
					       unsigned long location,
					       u32 reason)
{
	struct ndm_drop_count *row;
	unsigned long flags;

	if (static_branch_unlikely(&ndm_match_active) ||
	    unlikely(skb_is_gso(skb) || skb_pfmemalloc(skb)))
		return false;

	local_irq_save(flags);
	row = __this_cpu_read(ndm_shortcuts->rows[ndm_shortcut_slot(skb, location)]);
	if (likely(ndm_shortcut_fits(row, skb, location, reason) &&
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
