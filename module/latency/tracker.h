/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tracker holds the sampled packets between one event and the next, which
 * may come on another CPU. It is a fixed set-associative table with a lock for
 * each set. A packet that is not sampled reads one byte of it and writes none.
 *
 * A full set refuses the newcomer. To evict instead would lose the packets that
 * wait longest, which are the ones that we are looking for.
 */
#ifndef NDM_LATENCY_TRACKER_H
#define NDM_LATENCY_TRACKER_H

#include <linux/atomic.h>
#include <linux/hash.h>
#include <linux/time64.h>

#include "core/counters.h"

#define NDM_TRACKER_SET_BITS	10
#define NDM_TRACKER_WAYS	6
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
 * @place: its device
 * @len: its length at @since_ns
 * @chain: with @cpu, its chain in the timeline; 0 for none
 * @cpu: where it was queued or received
 * @started_cpu: transmit: where the driver got it
 * @stamp_at: receive: where @stamp lies, from @head; 0 for nowhere
 * @stamp: receive: two bytes that differ between packets
 * @state: an enum ndm_flight_state
 * @number: receive: its number in the chain
 * @fragment: receive: reassembly may give it another head
 * @completes: transmit: its device frees it when done
 */
struct ndm_flight {
	unsigned long key;
	const void *head;
	const void *dev;
	u64 since_ns;
	u64 started_ns;
	u32 weight;
	u32 place;
	u32 len;
	u32 chain;
	u16 cpu;
	union {
		u16 started_cpu;
		u16 stamp_at;
	};
	u16 stamp;
	u8 state;
	u8 number : 6;
	u8 fragment : 1;
	u8 completes : 1;
};

extern const struct ndm_part ndm_tracker_part;
/* How many ways of each set are in use; written under that set's lock. */
extern u8 ndm_tracker_fill[1 << NDM_TRACKER_SET_BITS];
extern atomic_t ndm_tracker_aliases;

static __always_inline u32 ndm_tracker_set(unsigned long key)
{
	/* hash_32() needs no 64-bit constant, and skbs differ in the low bits. */
	return hash_32(key, NDM_TRACKER_SET_BITS);
}

/* False if @skb is surely not followed by its address. Any context. */
static __always_inline bool ndm_tracker_may_hold(const void *skb)
{
	u32 set = ndm_tracker_set((unsigned long)skb);

	/* A stale count only costs a look; READ_ONCE() costs an instruction. */
	return unlikely(data_race(ndm_tracker_fill[set]));
}

static __always_inline bool ndm_tracker_has_aliases(void)
{
	return unlikely(atomic_read(&ndm_tracker_aliases));
}

typedef bool (*ndm_visitor)(struct ndm_flight *flight, void *arg);

bool ndm_tracker_put(const struct ndm_flight *flight);
bool ndm_tracker_visit(unsigned long key, ndm_visitor stays, void *arg,
		       struct ndm_flight *copy);

static inline bool ndm_tracker_take(unsigned long key, struct ndm_flight *copy)
{
	return ndm_tracker_visit(key, NULL, NULL, copy);
}

/*
 * Count a packet whose next event never came. For a received one that is no
 * loss: TCP frees bare ACKs and coalesced segments without a trace.
 */
static inline void ndm_flight_give_up(const struct ndm_flight *flight,
				      enum ndm_counter cause)
{
	if (flight->weight)
		ndm_count(flight->state == NDM_RECEIVED ? NDM_SILENT_FREES : cause,
			  1);
}

/* These need interrupts on. */
void ndm_tracker_expire(u64 now_ns);
void ndm_tracker_clear(void);

#endif
