/* SPDX-License-Identifier: GPL-2.0 */
/* Counting a drop: the part that runs for every one. */
#ifndef NDM_DROPS_COUNT_H
#define NDM_DROPS_COUNT_H

#include <linux/irqflags.h>
#include <linux/skbuff.h>

#include "compat/skb_events.h"
#include "core/buffer.h"
#include "core/registry.h"
#include "core/sampler.h"
#include "drops/key.h"
#include "drops/match.h"
#include "drops/traits.h"

#define NDM_ENTRIES_MIN	16
#define NDM_ENTRIES_MAX	65536

/**
 * struct ndm_drop_count - one CPU's drops of one kind, since the last drain
 * @key: the kind
 * @count: kfree_skb events
 * @bytes: their lengths
 * @more_packets: GSO segments beyond the first of each
 * @last: the jiffy of the latest
 * @sampler: one for each row, so that a flood hides no trickle
 */
struct ndm_drop_count {
	struct ndm_drop_key key;
	u64 count;
	u64 bytes;
	u64 more_packets;
	unsigned long last;
	struct ndm_sampler sampler;
};

/* A drop that was picked for detail. */
struct ndm_drop_sample {
	struct ndm_drop_key key;
	u32 place;
	u32 weight;
	bool flood;	/* it was picked from several, as the rate was high */
	bool busy;	/* its row is more than a trickle */
};

extern const struct ndm_part ndm_drop_count_part;
extern struct ndm_buffer ndm_drop_buffer;
extern unsigned int ndm_entries;

bool ndm_count_drop(const struct sk_buff *skb, unsigned long location,
		    u32 reason, const struct sock *rx_sk,
		    struct ndm_drop_sample *sample);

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
	struct ndm_place *place;
	struct ndm_drop_key key;
	unsigned long flags;
	u32 traits = 0;

	if (static_branch_unlikely(&ndm_match_active) ||
	    unlikely(skb_is_gso(skb)))
		return false;
	if (unlikely(reason == NDM_REASON_VAGUE)) {
		traits = ndm_address_traits(skb);
		if (!traits)
			return false;
		traits |= ndm_checksum_traits(skb);
	}

	local_irq_save(flags);
	place = ndm_place_at(skb->dev);
	if (unlikely(!place))
		goto slow;
	key = ndm_drop_key(location, reason, place->id,
			   (__force u16)skb->protocol, traits);
	row = ndm_buffer_peek(&ndm_drop_buffer, key.words, NDM_DROP_KEY_WORDS,
			      sizeof(*row));
	if (unlikely(!row || !ndm_sampler_skips(&row->sampler)))
		goto slow;
	row->count++;
	row->bytes += skb->len;
	local_irq_restore(flags);
	return true;

slow:
	local_irq_restore(flags);
	return false;
}

#endif
