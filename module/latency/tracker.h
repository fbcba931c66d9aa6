/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tracker holds the sampled packets between one event and the next, which
 * may come on another CPU. It is a fixed set-associative table. A packet that
 * is not sampled reads one word of it and writes none.
 *
 * There is no lock. An skb has one owner at a time, so an event takes hold of
 * its entry by swapping the key out, and nobody waits: the rare event that
 * finds its entry held misses it, like a silent free.
 *
 * A full set refuses the newcomer. To evict instead would lose the packets that
 * wait longest, which are the ones that we are looking for.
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
#define NDM_TRACKER_WAYS	7
#define NDM_TRACKER_SET_BYTES	512
/* Neither an address nor an alias. */
#define NDM_TRACKER_HELD	2UL
#define NDM_TRACKER_MAX_AGE_NS	(180ULL * NSEC_PER_SEC)

/* The last event seen, which says which ones may come next. */
enum ndm_flight_state {
	NDM_IN_BACKLOG,		/* netif_rx */
	NDM_RECEIVED,		/* netif_receive_skb */
	NDM_QUEUED,		/* net_dev_queue */
	NDM_STARTED,		/* net_dev_start_xmit */
	NDM_SENT,		/* net_dev_xmit, and the driver took it */
};

/**
 * struct ndm_flight - a packet that is being followed
 * @key: the skb's address, or an odd alias for one that was segmented
 * @head: skb->head, to tell it from a later skb at that address
 * @dev: skb->dev, for the same; never followed
 * @since_ns: when it was queued or received
 * @started_ns: transmit: when the driver got it
 * @weight: the packets that it stands for; 0 if only the timeline wants it
 * @iface: its device
 * @len: its length at @since_ns
 * @chain: with @cpu, its chain in the timeline; 0 for none
 * @cpu: where it was queued or received
 * @started_cpu: transmit: where the driver got it
 * @stamp_at: receive: where @stamp lies, from @head; 0 for nowhere
 * @stamp: receive: two bytes that differ between packets
 * @state: an enum ndm_flight_state
 * @way: its place in its set
 * @number: receive: its number in the chain
 * @fragment: receive: reassembly may give it another head
 * @completes: transmit: its device frees it when done
 */
struct ndm_flight {
	unsigned long key;
	const void *head;
	const void *dev;
	u64 since_ns;
	union {
		u64 started_ns;
		u16 stamp;
	};
	u32 weight;
	u32 iface;
	u32 len;
	u32 chain;
	u16 cpu;
	union {
		u16 started_cpu;
		u16 stamp_at;
	};
	u8 state;
	u8 way;
	u8 number;
	union {
		bool fragment;
		bool completes;
	};
};

/* A byte for each way in use, so that its holder can change it alone. */
union ndm_tracker_use {
	u8 ways[sizeof(u64)];
	u64 any;
};

/* A search reads only the keys. Its alignment leads from a way to its set. */
struct ndm_tracker_set {
	unsigned long keys[NDM_TRACKER_WAYS];	/* 0 for a free way */
	union ndm_tracker_use *use;
	struct ndm_flight ways[NDM_TRACKER_WAYS];
} __aligned(NDM_TRACKER_SET_BYTES);

static_assert(sizeof(struct ndm_tracker_set) == NDM_TRACKER_SET_BYTES);

extern struct ndm_component ndm_tracker_component;
extern struct ndm_tracker_set *ndm_tracker_sets;
extern union ndm_tracker_use ndm_tracker_use[1 << NDM_TRACKER_SET_BITS];
extern atomic_t ndm_tracker_aliases;

extern struct ndm_counter ndm_tracked;
extern struct ndm_counter ndm_silent_frees;
extern struct ndm_counter ndm_lost_tracker_full;
extern struct ndm_counter ndm_lost_tracker_expired;
extern struct ndm_counter ndm_lost_tracker_unmatched;
extern struct ndm_counter ndm_lost_segmented;
extern struct ndm_counter ndm_lost_deferred_free;

static __always_inline u32 ndm_tracker_set(unsigned long key)
{
	/* hash_32() needs no 64-bit constant, and skbs differ in the low bits. */
	return hash_32(key, NDM_TRACKER_SET_BITS);
}

/* False if @skb is surely not followed by its address. Any context. */
static __always_inline bool ndm_tracker_may_hold(const void *skb)
{
	u32 set = ndm_tracker_set((unsigned long)skb);

	/* A stale value only costs a look; READ_ONCE() costs an instruction. */
	return unlikely(data_race(ndm_tracker_use[set].any));
}

static __always_inline bool ndm_tracker_has_aliases(void)
{
	return unlikely(atomic_read(&ndm_tracker_aliases));
}

/* Find a packet without holding it: its fields may change at any time. */
static __always_inline struct ndm_flight *ndm_tracker_peek(unsigned long key)
{
	struct ndm_tracker_set *set = &ndm_tracker_sets[ndm_tracker_set(key)];
	int way;

	/* Whatever passed the skb to this CPU also ordered its entry before us. */
	if (!ndm_tracker_may_hold((void *)key))
		return NULL;
	for (way = 0; way < NDM_TRACKER_WAYS; way++)
		if (READ_ONCE(set->keys[way]) == key)
			return &set->ways[way];
	return NULL;
}

/**
 * ndm_tracker_hold() - find a packet, and keep others from it
 * @key: its key
 *
 * Context: interrupts off, until ndm_tracker_let_go() or ndm_tracker_remove().
 * Return: the packet, or NULL.
 */
static __always_inline struct ndm_flight *ndm_tracker_hold(unsigned long key)
{
	struct ndm_tracker_set *set = &ndm_tracker_sets[ndm_tracker_set(key)];
	int way;

	if (!ndm_tracker_may_hold((void *)key))
		return NULL;
	for (way = 0; way < NDM_TRACKER_WAYS; way++)
		if (READ_ONCE(set->keys[way]) == key &&
		    cmpxchg(&set->keys[way], key, NDM_TRACKER_HELD) == key)
			return &set->ways[way];
	return NULL;
}

/* Like ndm_tracker_hold(), for a new entry. Return NULL if its set is full. */
static __always_inline struct ndm_flight *ndm_tracker_add(unsigned long key)
{
	struct ndm_tracker_set *set = &ndm_tracker_sets[ndm_tracker_set(key)];
	int way;

	for (way = 0; way < NDM_TRACKER_WAYS; way++) {
		if (READ_ONCE(set->keys[way]) ||
		    cmpxchg(&set->keys[way], 0, NDM_TRACKER_HELD))
			continue;
		WRITE_ONCE(set->use->ways[way], 1);
		if (key & 1)
			atomic_inc(&ndm_tracker_aliases);
		set->ways[way].key = key;
		return &set->ways[way];
	}
	return NULL;
}

static __always_inline struct ndm_tracker_set *
ndm_set_of(const struct ndm_flight *flight)
{
	return (void *)round_down((unsigned long)flight, NDM_TRACKER_SET_BYTES);
}

static __always_inline void ndm_tracker_let_go(struct ndm_flight *flight)
{
	/* Pairs with the cmpxchg() of the next holder. */
	smp_store_release(&ndm_set_of(flight)->keys[flight->way], flight->key);
}

static __always_inline void ndm_tracker_remove(struct ndm_flight *flight)
{
	struct ndm_tracker_set *set = ndm_set_of(flight);
	u8 way = flight->way;

	if (flight->key & 1)
		atomic_dec(&ndm_tracker_aliases);
	WRITE_ONCE(set->use->ways[way], 0);
	/* Pairs with the cmpxchg() of the next to add. */
	smp_store_release(&set->keys[way], 0);
}

struct ndm_flight *ndm_tracker_move(struct ndm_flight *flight, unsigned long key);

/*
 * Count a packet whose next event never came. For a received one that is no
 * loss: TCP frees bare ACKs and coalesced segments without a trace.
 */
static inline void ndm_flight_give_up(const struct ndm_flight *flight,
				      struct ndm_counter *cause)
{
	if (flight->weight)
		ndm_count(flight->state == NDM_RECEIVED ? &ndm_silent_frees : cause,
			  1);
}

/* These need interrupts on. */
void ndm_tracker_expire(u64 now_ns);
void ndm_tracker_clear(void);

#endif
