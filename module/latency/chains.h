/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Chains of events in the making. A receive chain is one sampled NET_RX
 * softirq, from the interrupts that raised it to the fate of its packets. Each
 * CPU keeps its latest few, since a late reader can still make one slow.
 *
 * A chain is known by its CPU and a number. All of this needs
 * interrupts off.
 */
#ifndef NDM_LATENCY_CHAINS_H
#define NDM_LATENCY_CHAINS_H

#include <linux/smp.h>
#include <linux/spinlock.h>

#include "latency/histogram.h"
#include "latency/recorder.h"
#include "latency/tracker.h"

#define NDM_RING_CHAINS	8
/* The softirq's exit and the count of omitted events always fit. */
#define NDM_LAST_EVENTS	2

/**
 * struct ndm_chain - a receive chain
 * @number: which one this is now
 * @room: how many more may come, beside the packets' fates and the last two
 * @packets: its packets
 * @fates: those that came while it was open, at the end of @events
 * @open: its softirq has not ended
 * @kept: the recorder took it
 * @omitted: events that did not fit
 * @next: where the next event goes; only its CPU adds any while it is open
 * @start_ns: its earliest event
 * @waited_ns: the longest that a packet waited for its fate
 * @events: in the order in which we learnt of them
 *
 * The ring's lock guards @number, @fates, @open, @kept and @waited_ns, and all
 * of a closed chain.
 */
struct ndm_chain {
	u32 number;
	u32 room;
	u8 packets;
	u8 fates;
	bool open;
	bool kept;
	u32 omitted;
	struct ndm_event *next;
	u64 start_ns;
	u64 waited_ns;
	struct ndm_event events[NDM_CHAIN_EVENTS];
};

struct ndm_ring {
	/* A fate may come from any CPU. Bare, since interrupts are off. */
	arch_spinlock_t lock;
	u32 last_number;
	u32 last_alone;
	struct ndm_chain chains[NDM_RING_CHAINS];
};

extern struct ndm_component ndm_chains_component;
extern struct ndm_ring __percpu *ndm_rings;

struct ndm_chain *ndm_chain_open(enum ndm_event_type first, u64 now_ns);
void ndm_chain_close(struct ndm_chain *chain, u64 last_ns);
void ndm_chain_add_fate(const struct ndm_flight *received,
			struct ndm_event *fate);
void ndm_chain_offer_transmit(const struct ndm_flight *flight,
			      enum ndm_event_type last, u64 last_ns);

static __always_inline struct ndm_event *
ndm_event_set(struct ndm_event *event, enum ndm_event_type type, u64 time_ns,
	      unsigned int cpu)
{
	event->time_ns = time_ns;
	event->iface = 0;
	event->cpu = cpu;
	event->type = type;
	event->packet = 0;
	event->name[0] = '\0';
	return event;
}

static __always_inline void ndm_event_describe(struct ndm_event *event,
					       const struct ndm_flight *flight,
					       u8 packet)
{
	event->iface = flight->iface;
	event->value = flight->len;
	event->packet = packet;
}

/* Add to an open chain of this CPU. Return the event to fill in, or NULL. */
static __always_inline struct ndm_event *
ndm_chain_add(struct ndm_chain *chain, enum ndm_event_type type, u64 time_ns)
{
	if (unlikely(!chain->room)) {
		chain->omitted++;
		return NULL;
	}
	chain->room--;
	return ndm_event_set(chain->next++, type, time_ns, smp_processor_id());
}

/* Make room for a packet's netif_rx, its receipt and its fate, if there is. */
static __always_inline bool ndm_chain_take_packet(struct ndm_chain *chain)
{
	if (chain->packets == NDM_CHAIN_PACKETS || chain->room < 3) {
		chain->omitted++;
		return false;
	}
	chain->room -= 3;
	chain->packets++;
	return true;
}

/* Add the stage that @flight began, for the packet that was just taken. */
static __always_inline void ndm_chain_add_packet(struct ndm_chain *chain,
						 enum ndm_event_type type,
						 struct ndm_flight *flight)
{
	struct ndm_event *event = chain->next++;

	if (type == NDM_EV_NETIF_RX) {
		chain->start_ns = min(chain->start_ns, flight->since_ns);
	} else {
		flight->chain = chain->number;
		flight->number = chain->packets;
	}
	ndm_event_set(event, type, flight->since_ns, flight->cpu);
	ndm_event_describe(event, flight, chain->packets);
}

static __always_inline struct ndm_chain *
ndm_chain_of(const struct ndm_flight *received)
{
	struct ndm_ring *ring = per_cpu_ptr(ndm_rings, received->cpu);

	return &ring->chains[received->chain % NDM_RING_CHAINS];
}

/* False if no slow chain can ever show this packet's fate. Takes no lock. */
static __always_inline bool
ndm_chain_wants_fate(const struct ndm_flight *received, u64 now_ns)
{
	const struct ndm_chain *chain = ndm_chain_of(received);

	if (ndm_is_slow(ndm_elapsed(received->since_ns, now_ns)))
		return true;
	if (!received->number)
		return false;
	/* Pairs with ndm_chain_close(), which sets kept first. */
	return smp_load_acquire(&chain->open) || READ_ONCE(chain->kept) ||
	       READ_ONCE(chain->packets) > 1 ||
	       READ_ONCE(chain->number) != received->chain;
}

/* A number for a chain that is never in a ring. */
static __always_inline u32 ndm_chain_number_alone(void)
{
	return __this_cpu_inc_return(ndm_rings->last_alone);
}

/**
 * ndm_chain_transmitted() - offer a transmit chain, as far as it has come
 * @flight: the packet
 * @last: NDM_EV_START_XMIT, or how the skb was freed
 * @last_ns: the time of that
 */
static inline void ndm_chain_transmitted(const struct ndm_flight *flight,
					 enum ndm_event_type last, u64 last_ns)
{
	if (ndm_is_slow(ndm_elapsed(flight->since_ns, last_ns)))
		ndm_chain_offer_transmit(flight, last, last_ns);
}

#endif
