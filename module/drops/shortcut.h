/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Shortcuts make the drops of a flood cheap.
 *
 * To count a drop in general, we look its device up in the registry, work out
 * its packet flags, and search this CPU's table for its row. In a flood the
 * answer is the same each time. So when a row's sampler is about to pass over
 * some drops, the CPU notes how to tell those from what the probe has at hand.
 *
 * The probe itself tries the CPU's latest shortcut. The others are in a small
 * hash table, which costs a call.
 *
 * A shortcut ends with the jiffy in which it was made, which keeps the row's time
 * current. It also ends when the registry's generation changes, as a new device
 * may then have taken an address, and when a drain frees rows of its CPU.
 */
#ifndef NDM_DROPS_SHORTCUT_H
#define NDM_DROPS_SHORTCUT_H

#include <linux/ip.h>
#include <linux/irqflags.h>
#include <linux/skbuff.h>

#include "compat/skb_events.h"
#include "core/registry.h"
#include "drops/cpu_row.h"
#include "drops/pkt_flags.h"

#define NDM_SHORTCUT_BITS 6

/* The start of an IPv4 packet that has no options, at any alignment. */
struct ndm_ipv4_ends {
	u8 unused[offsetof(struct iphdr, ttl)];
	u16 ttl_and_protocol;
	__sum16 checksum;
	u64 addresses;
	__be16 sport;
	__be16 dport;
} __packed;

/* What a drop's headers must share with the drop that made the shortcut. */
enum ndm_likeness {
	NDM_ANY_PACKET,
	NDM_SAME_SERVICE,	/* the addresses, protocol, TTL and destination port */
	NDM_SAME_CONNECTION,	/* the source port too */
};

/**
 * struct ndm_shortcut - leads drops of one kind to their row
 * @row: the row, on this CPU
 * @location: the caller of kfree_skb, or 0 if the shortcut is not in use
 * @place: the pointer value that decided the interface; see ndm_drop_place()
 * @addresses: from struct ndm_ipv4_ends, unless @likeness is NDM_ANY_PACKET
 * @stamp: the jiffy plus the registry's generation. Both only grow, so the sum
 *	stays the same only while both do.
 * @reason: the kernel's reason
 * @iif: skb->skb_iif
 * @proto: skb->protocol
 * @ttl_and_protocol: as @addresses
 * @sport: as @addresses
 * @dport: as @addresses
 * @likeness: an enum ndm_likeness
 */
struct ndm_shortcut {
	struct ndm_drop_count *row;
	unsigned long location;
	unsigned long place;
	u64 addresses;
	u32 stamp;
	u32 reason;
	int iif;
	__be16 proto;
	u16 ttl_and_protocol;
	__be16 sport;
	__be16 dport;
	u8 likeness;
};

struct ndm_shortcuts {
	struct ndm_shortcut slots[1 << NDM_SHORTCUT_BITS];
};

extern struct ndm_component ndm_shortcut_component;
extern struct ndm_shortcuts __percpu *ndm_shortcuts;
DECLARE_PER_CPU(struct ndm_shortcut, ndm_latest_shortcut);
/* The jiffy in which the CPU last made a shortcut. */
DECLARE_PER_CPU(u32, ndm_shortcut_jiffy);

void ndm_shortcut_make(struct ndm_drop_count *row, const struct sk_buff *skb,
		       const struct sock *rx_sk, const struct ndm_iface *iface,
		       u32 generation);
void ndm_shortcuts_forget(int cpu);

/*
 * Return the pointer value that decides a drop's interface. On an output hook
 * the skb has no device yet, and in TCP it has none any more, so its route
 * decides. A route belongs to one namespace and is freed by RCU, so its address
 * cannot be reused within the jiffy that a shortcut lasts. A socket's can, so a
 * shortcut that rests on one is only for the same connection.
 */
static __always_inline unsigned long ndm_drop_place(const struct sk_buff *skb,
						    const struct sock *rx_sk)
{
	return (unsigned long)skb->dev ?: skb->_skb_refdst ?:
	       (unsigned long)(rx_sk ?: skb->sk);
}

/* Interrupts must be off. */
static __always_inline struct ndm_shortcut *
ndm_shortcut_slot(const struct sk_buff *skb, unsigned long location, u32 reason,
		  unsigned long place)
{
	u32 sum = place + location + reason + (__force u16)skb->protocol;

	return &this_cpu_ptr(ndm_shortcuts)->slots[hash_32(sum, NDM_SHORTCUT_BITS)];
}

/*
 * The header of a malformed packet may reach past its tail, but the shared info
 * follows the end, so this never reads outside the skb's head.
 */
static __always_inline bool ndm_shortcut_has_ends(const struct ndm_shortcut *shortcut,
						  const struct sk_buff *skb)
{
	const struct ndm_ipv4_ends *ends = (void *)skb_network_header(skb);

	return likely(skb->network_header <= skb_end_offset(skb)) &&
	       likely(ends->addresses == shortcut->addresses) &&
	       likely(ends->ttl_and_protocol == shortcut->ttl_and_protocol) &&
	       likely(ends->dport == shortcut->dport);
}

static __always_inline u32 ndm_shortcut_stamp(void)
{
	/* A caller reads this only once, and READ_ONCE() would cost it a move. */
	return (u32)jiffies + data_race(ndm_registry_generation);
}

static __always_inline bool ndm_shortcut_fits(const struct ndm_shortcut *shortcut,
					      const struct sk_buff *skb,
					      unsigned long location, u32 reason,
					      unsigned long place)
{
	if (unlikely(shortcut->location != location || shortcut->reason != reason ||
		     shortcut->place != place || shortcut->proto != skb->protocol ||
		     shortcut->stamp != ndm_shortcut_stamp() ||
		     skb_is_gso(skb)))
		return false;

	/* Without reasons, every row depends on these flags. */
	if (!NDM_HAS_REASONS &&
	    (skb_pfmemalloc(skb) || shortcut->row->key.pkt_flags !=
				    (ndm_address_flags(skb) | ndm_checksum_flags(skb))))
		return false;
	if (likely(shortcut->likeness))
		return ndm_shortcut_has_ends(shortcut, skb);
	return likely(!skb_pfmemalloc(skb));
}

/* A drop that the sampler has to decide on takes the general path. */
static __always_inline bool ndm_shortcut_take(const struct ndm_shortcut *shortcut,
					      const struct sk_buff *skb)
{
	struct ndm_drop_count *row = shortcut->row;

	if (unlikely(--row->sampler.skip < 0))
		return false;
	row->count++;
	row->bytes += skb->len;
	return true;
}

/**
 * ndm_count_by_latest_shortcut() - count one more drop of a flood, without a call
 * @skb: the dropped packet
 * @location: the caller of kfree_skb
 * @reason: the kernel's reason
 *
 * A drop that ndm_is_rare() would pick never fits this shortcut.
 *
 * Context: any but NMI.
 * Return: true if the drop is counted.
 */
static __always_inline bool ndm_count_by_latest_shortcut(const struct sk_buff *skb,
							 unsigned long location,
							 u32 reason)
{
	const struct ndm_shortcut *shortcut;

	/* Few floods come with interrupts off, and to save that state takes a register. */
	if (unlikely(irqs_disabled()))
		return false;

	local_irq_disable();
	shortcut = this_cpu_ptr(&ndm_latest_shortcut);
	/* This keeps the compiler from holding the address twice. */
	OPTIMIZER_HIDE_VAR(shortcut);
	if (likely(ndm_shortcut_fits(shortcut, skb, location, reason,
				     (unsigned long)skb->dev ?: skb->_skb_refdst) &&
		   ndm_shortcut_take(shortcut, skb))) {
		local_irq_enable();
		return true;
	}
	local_irq_enable();
	return false;
}

/* The same by any shortcut, for a drop that is not rare. Interrupts must be off. */
static __always_inline bool ndm_count_by_shortcut(const struct sk_buff *skb,
						  unsigned long location, u32 reason,
						  const struct sock *rx_sk)
{
	const struct ndm_shortcut *shortcut;
	const struct ndm_ipv4_ends *ends;
	unsigned long place;

	if (__this_cpu_read(ndm_shortcut_jiffy) != (u32)jiffies)
		return false;
	ends = (void *)skb_network_header(skb);
	place = ndm_drop_place(skb, rx_sk);
	shortcut = ndm_shortcut_slot(skb, location, reason, place);
	return ndm_shortcut_fits(shortcut, skb, location, reason, place) &&
	       (skb->dev || shortcut->iif == skb->skb_iif) &&
	       (shortcut->likeness != NDM_SAME_CONNECTION ||
		shortcut->sport == ends->sport) &&
	       ndm_shortcut_take(shortcut, skb);
}

#endif
