/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tracker remembers a sampled packet from one tracepoint to the next, which
 * may fire on another CPU. It is a hash table of fixed size: a key belongs to
 * one set, and may take any slot of it. A packet that is not sampled reads one
 * word of the table and writes none.
 *
 * The table has no lock, because an skb has one owner at a time. An event
 * claims its entry by swapping the key for a marker, and puts the key back when
 * it is done. Nobody ever waits for a claim: the rare event that meets one does
 * not find its packet, and the sample is later counted as lost.
 *
 * A full set refuses a new packet. Evicting an old one instead would lose the
 * packets that wait longest, which are the ones that we are looking for.
 *
 * Documentation/tracker.rst has the states of an entry, and packet.c the code
 * that moves it between them.
 */
#ifndef NDM_LATENCY_TRACKER_H
#define NDM_LATENCY_TRACKER_H

#include <linux/atomic.h>
#include <linux/build_bug.h>
#include <linux/hash.h>
#include <linux/time64.h>

#include "core/component.h"
#include "core/counter.h"

#define NDM_TRACKER_SET_BITS	10
#define NDM_TRACKER_SLOTS	7
#define NDM_TRACKER_SET_BYTES	512
/* Marks a claimed slot. It is neither an skb's address nor a segment key. */
#define NDM_TRACKER_CLAIMED	2UL
#define NDM_TRACKER_MAX_AGE_NS	(180ULL * NSEC_PER_SEC)

/* The last tracepoint that saw a packet decides which ones may see it next. */
enum ndm_packet_state {
	NDM_IN_BACKLOG,		/* after netif_rx */
	NDM_RECEIVED,		/* after netif_receive_skb */
	NDM_QUEUED,		/* after net_dev_queue */
	NDM_IN_DRIVER,		/* after net_dev_start_xmit */
	NDM_SENT,		/* after net_dev_xmit, if the driver took it */
};

/**
 * struct ndm_tracker_entry - a packet that is being followed
 * @key: the skb's address, or a segment key (see gso.h), which is odd
 * @head: skb->head, which helps to tell it from a later skb at that address
 * @dev: skb->dev, for the same purpose; it is never dereferenced
 * @since_ns: when the packet was queued or received
 * @xmit_ns: on transmit, when the driver was given the packet
 * @ip_id: on receive, two bytes of the IP header that differ between packets
 * @weight: the number of packets that it stands for, or 0 if it is followed
 *	only for the timeline
 * @iface: the registry's id of its device
 * @len: its length at @since_ns
 * @trace: the number of its trace on @cpu
 * @cpu: where it was queued or received
 * @xmit_cpu: on transmit, where the driver was given the packet
 * @ip_id_offset: on receive, the offset of @ip_id from @head, or 0 for none
 * @state: an enum ndm_packet_state
 * @slot: the entry's index in its set
 * @number: on receive, its number among the packets of @trace, counted from 1,
 *	or 0 if it is in no trace
 * @fragment: on receive, it is an IP fragment, so reassembly may change its head
 * @completes: on transmit, its device frees it when it has been sent
 */
struct ndm_tracker_entry {
	unsigned long key;
	const void *head;
	const void *dev;
	u64 since_ns;
	union {
		u64 xmit_ns;
		u16 ip_id;
	};
	u32 weight;
	u32 iface;
	u32 len;
	u32 trace;
	u16 cpu;
	union {
		u16 xmit_cpu;
		u16 ip_id_offset;
	};
	u8 state;
	u8 slot;
	u8 number;
	union {
		bool fragment;
		bool completes;
	};
};

/*
 * Which slots of a set are in use. Each has a byte of its own, so that it can be
 * changed without an atomic operation, and one load tests all of them.
 */
union ndm_tracker_usage {
	u8 slots[sizeof(u64)];
	u64 any;
};

/*
 * The keys lie together, so that a search reads one cache line. A free slot has
 * the key 0. Sets are aligned, so that an entry's address leads to its set.
 */
struct ndm_tracker_set {
	unsigned long keys[NDM_TRACKER_SLOTS];
	union ndm_tracker_usage *usage;
	struct ndm_tracker_entry entries[NDM_TRACKER_SLOTS];
} __aligned(NDM_TRACKER_SET_BYTES);

static_assert(sizeof(struct ndm_tracker_set) == NDM_TRACKER_SET_BYTES);

extern struct ndm_component ndm_tracker_component;
extern struct ndm_tracker_set *ndm_tracker_sets;
extern union ndm_tracker_usage ndm_tracker_usage[1 << NDM_TRACKER_SET_BITS];
/* The number of entries that have a segment key. */
extern atomic_t ndm_tracker_segments;

/* The samples that started a stage, and those of them that never ended it. */
extern struct ndm_counter ndm_tracked;
extern struct ndm_counter ndm_silent_frees;
extern struct ndm_counter ndm_lost_tracker_full;
extern struct ndm_counter ndm_lost_tracker_expired;
extern struct ndm_counter ndm_lost_tracker_unmatched;
extern struct ndm_counter ndm_lost_segmented;
extern struct ndm_counter ndm_lost_deferred_free;

static __always_inline u32 ndm_tracker_hash(unsigned long key)
{
	/* hash_32() needs no 64-bit constant, and skbs differ in the low bits. */
	return hash_32(key, NDM_TRACKER_SET_BITS);
}

static __always_inline bool ndm_is_segment_key(unsigned long key)
{
	return unlikely(key & 1);
}

/*
 * Return 0 if the tracker surely has no entry for this address. Whatever passed
 * the skb to this CPU also made its entry visible here, so no barrier is needed.
 * This may be called in any context. A probe can OR the result with other words,
 * and so test them all with one branch.
 */
static __always_inline u64 ndm_tracker_usage_at(const void *skb)
{
	/* Only the byte of its own entry matters, so the load may tear. */
	return data_race(ndm_tracker_usage[ndm_tracker_hash((unsigned long)skb)].any);
}

static __always_inline bool ndm_tracker_may_have(const void *skb)
{
	return unlikely(ndm_tracker_usage_at(skb));
}

static __always_inline bool ndm_tracker_has_segments(void)
{
	return unlikely(atomic_read(&ndm_tracker_segments));
}

/* Find an entry without claiming it. Its fields may change at any time. */
static __always_inline struct ndm_tracker_entry *ndm_tracker_peek(unsigned long key)
{
	struct ndm_tracker_set *set = &ndm_tracker_sets[ndm_tracker_hash(key)];
	int slot;

	if (likely(READ_ONCE(set->keys[0]) == key))
		return set->entries;
	for (slot = 1; slot < NDM_TRACKER_SLOTS; slot++)
		if (READ_ONCE(set->keys[slot]) == key)
			return &set->entries[slot];
	return NULL;
}

/* Claim a slot if it has @key, which is 0 for a free one. */
static __always_inline bool ndm_tracker_claim_slot(struct ndm_tracker_set *set,
						   int slot, unsigned long key)
{
	return READ_ONCE(set->keys[slot]) == key &&
	       cmpxchg(&set->keys[slot], key, NDM_TRACKER_CLAIMED) == key;
}

struct ndm_tracker_entry *ndm_tracker_claim_later_slot(struct ndm_tracker_set *set,
						       unsigned long key);

/* Few sets have more than one entry, so only the first slot is tried inline. */
static __always_inline struct ndm_tracker_entry *
ndm_tracker_claim_in(struct ndm_tracker_set *set, unsigned long key)
{
	if (likely(ndm_tracker_claim_slot(set, 0, key)))
		return set->entries;
	return ndm_tracker_claim_later_slot(set, key);
}

/**
 * ndm_tracker_claim() - find an entry, and hide it from other events
 * @key: its key
 *
 * Context: interrupts off, until ndm_tracker_release() or ndm_tracker_remove().
 * Return: the entry, or NULL if there is none or another event has claimed it.
 */
static __always_inline struct ndm_tracker_entry *ndm_tracker_claim(unsigned long key)
{
	if (!ndm_tracker_usage_at((void *)key))
		return NULL;
	return ndm_tracker_claim_in(&ndm_tracker_sets[ndm_tracker_hash(key)], key);
}

/**
 * ndm_tracker_add() - add an entry, which starts out claimed
 * @key: a key that is not in the tracker
 *
 * Context: as for ndm_tracker_claim().
 * Return: the entry, for the caller to fill in, or NULL if its set is full.
 */
static __always_inline struct ndm_tracker_entry *ndm_tracker_add(unsigned long key)
{
	struct ndm_tracker_set *set = &ndm_tracker_sets[ndm_tracker_hash(key)];
	struct ndm_tracker_entry *entry = ndm_tracker_claim_in(set, 0);

	if (unlikely(!entry))
		return NULL;
	WRITE_ONCE(set->usage->slots[entry->slot], 1);
	if (ndm_is_segment_key(key))
		atomic_inc(&ndm_tracker_segments);
	entry->key = key;
	return entry;
}

static __always_inline struct ndm_tracker_set *
ndm_tracker_set_of(const struct ndm_tracker_entry *entry)
{
	return (void *)round_down((unsigned long)entry, NDM_TRACKER_SET_BYTES);
}

/* End a claim, and keep the entry for the packet's next event. */
static __always_inline void ndm_tracker_release(struct ndm_tracker_entry *entry)
{
	/* Pairs with the cmpxchg() in ndm_tracker_claim(). */
	smp_store_release(&ndm_tracker_set_of(entry)->keys[entry->slot], entry->key);
}

/* End a claim, and free the entry's slot. */
static __always_inline void ndm_tracker_remove(struct ndm_tracker_entry *entry)
{
	struct ndm_tracker_set *set = ndm_tracker_set_of(entry);
	u8 slot = entry->slot;

	if (ndm_is_segment_key(entry->key))
		atomic_dec(&ndm_tracker_segments);
	WRITE_ONCE(set->usage->slots[slot], 0);
	/* Pairs with the cmpxchg() in ndm_tracker_add(). */
	smp_store_release(&set->keys[slot], 0);
}

/*
 * Count a sample whose stage never ended, under @cause. That is normal for a
 * received packet, since TCP frees bare ACKs and coalesced segments without any
 * tracepoint, so those are counted apart and not as a loss.
 */
static inline void ndm_tracker_count_lost(const struct ndm_tracker_entry *entry,
					  struct ndm_counter *cause)
{
	if (entry->weight)
		ndm_count(entry->state == NDM_RECEIVED ? &ndm_silent_frees : cause,
			  1);
}

struct ndm_tracker_entry *ndm_tracker_rekey(struct ndm_tracker_entry *entry,
					    unsigned long key);

/* These two go through the whole table, and need interrupts to be on. */
void ndm_tracker_expire(u64 now_ns);
void ndm_tracker_clear(void);

#endif
