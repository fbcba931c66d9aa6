/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Traces that are still being written. The timeline file calls a trace a chain.
 *
 * A receive trace is one sampled run of NET_RX, from the interrupts that raised
 * it to the outcome of its packets: each is read, forwarded or freed. A reader
 * that comes late can make a trace slow long after its run has ended, so each
 * CPU keeps its latest few in a ring. A slow trace is copied to the recorder.
 *
 * A transmit trace is one packet. Its tracker entry holds all of its times, so
 * it needs no ring.
 *
 * All of these functions need interrupts to be off.
 */
#ifndef NDM_LATENCY_TRACE_H
#define NDM_LATENCY_TRACE_H

#include <linux/skbuff.h>
#include <linux/smp.h>
#include <linux/spinlock.h>

#include "latency/histogram.h"
#include "latency/recorder.h"
#include "latency/tracker.h"

#define NDM_RING_TRACES		8
/* Room is always kept for the softirq's exit and the count of omitted events. */
#define NDM_CLOSING_EVENTS	2
/* A packet needs room for its netif_rx, its netif_receive_skb and its outcome. */
#define NDM_PACKET_EVENTS	3

/**
 * struct ndm_trace - a receive trace
 * @number: with the CPU, identifies the trace that has this place in the ring
 * @room: how many more events fit, beside those for which room is kept
 * @packets: the number of its packets
 * @outcomes: the number of outcomes that came while it was open. They may come
 *	from any CPU, so they are put at the end of @events until it closes.
 * @open: its run of NET_RX has not ended
 * @recorded: the recorder has taken it
 * @omitted: the number of events that did not fit
 * @next: where the next event goes
 * @start_ns: the time of its earliest event
 * @waited_ns: the longest time that one of its packets waited for its outcome
 * @events: the events, in the order in which we learnt of them
 *
 * The ring's lock guards @number, @outcomes, @open, @recorded and @waited_ns,
 * and all of a closed trace. The rest of an open trace belongs to its CPU. So does
 * all of a trace whose number no packet has yet, as no other CPU looks past that.
 */
struct ndm_trace {
	u32 number;
	u32 room;
	u8 packets;
	u8 outcomes;
	bool open;
	bool recorded;
	u32 omitted;
	struct ndm_event *next;
	u64 start_ns;
	u64 waited_ns;
	struct ndm_event events[NDM_TRACE_EVENTS];
};

/**
 * struct ndm_trace_ring - one CPU's latest receive traces
 * @lock: lets other CPUs add outcomes; see struct ndm_trace for what it guards
 * @last_number: the number of the newest trace in @traces
 * @last_single: the number of the newest trace that holds a single packet
 * @traces: indexed by the low bits of their numbers
 */
struct ndm_trace_ring {
	raw_spinlock_t lock;
	u32 last_number;
	u32 last_single;
	struct ndm_trace traces[NDM_RING_TRACES];
};

extern struct ndm_component ndm_trace_component;
extern struct ndm_trace_ring __percpu *ndm_trace_rings;

struct ndm_trace *ndm_trace_open(enum ndm_event_type first, u64 now_ns);
void ndm_trace_close(struct ndm_trace *trace, u64 last_ns);

/* The outcomes of a received packet. Each packet has at most one. */
void ndm_trace_read(const struct ndm_tracker_entry *entry, u64 now_ns);
void ndm_trace_forwarded(const struct ndm_tracker_entry *entry,
			 const struct sk_buff *skb);
void ndm_trace_freed(const struct ndm_tracker_entry *entry,
		     enum ndm_event_type how, unsigned long location);

void ndm_trace_slow_transmit(const struct ndm_tracker_entry *entry,
			     enum ndm_event_type last, u64 last_ns,
			     unsigned int last_cpu);

/* Add to an open trace of this CPU. Return the event, or NULL if it is full. */
static __always_inline struct ndm_event *
ndm_trace_add(struct ndm_trace *trace, enum ndm_event_type type, u64 time_ns)
{
	if (unlikely(!trace->room)) {
		trace->omitted++;
		return NULL;
	}
	trace->room--;
	return ndm_event_init(trace->next++, type, time_ns, smp_processor_id());
}

/* Keep room for the events of one more packet. Return false if there is none. */
static __always_inline bool ndm_trace_reserve_packet(struct ndm_trace *trace)
{
	if (unlikely(trace->packets == NDM_TRACE_PACKETS ||
		     trace->room < NDM_PACKET_EVENTS)) {
		trace->omitted++;
		return false;
	}
	trace->room -= NDM_PACKET_EVENTS;
	trace->packets++;
	return true;
}

/* Describe the event at which @entry began its stage. */
static __always_inline void
ndm_event_from_entry(struct ndm_event *event, enum ndm_event_type type,
		     const struct ndm_tracker_entry *entry, u8 packet)
{
	u32 iface = entry->iface, len = entry->len;

	ndm_event_init(event, type, entry->since_ns, entry->cpu);
	event->iface = iface;
	event->value = len;
	event->packet = packet;
}

/* Add the netif_rx of the packet for which room was just reserved. */
static __always_inline void ndm_trace_backlogged(struct ndm_trace *trace,
						 const struct ndm_tracker_entry *entry)
{
	if (entry->since_ns < trace->start_ns)
		trace->start_ns = entry->since_ns;
	ndm_event_from_entry(trace->next++, NDM_EV_NETIF_RX, entry, trace->packets);
}

/* Add its netif_receive_skb, and note in @entry where its outcome belongs. */
static __always_inline void ndm_trace_received(struct ndm_trace *trace,
					       struct ndm_tracker_entry *entry)
{
	entry->trace = trace->number;
	entry->number = trace->packets;
	ndm_event_from_entry(trace->next++, NDM_EV_RECEIVE, entry, trace->packets);
}

/* The place of a received packet's trace, which a newer one may have taken. */
static __always_inline struct ndm_trace *
ndm_trace_of(const struct ndm_tracker_entry *entry)
{
	struct ndm_trace_ring *ring = per_cpu_ptr(ndm_trace_rings, entry->cpu);

	return &ring->traces[entry->trace % NDM_RING_TRACES];
}

/*
 * Return false if no slow trace can ever show this packet's outcome, which saves
 * the lock. That is so when the packet was quick, and was the only one of a
 * trace that has closed without being recorded.
 */
static __always_inline bool
ndm_trace_wants_outcome(const struct ndm_tracker_entry *entry, u64 now_ns)
{
	const struct ndm_trace *trace = ndm_trace_of(entry);

	if (ndm_took_long(entry->since_ns, now_ns))
		return true;
	if (!entry->number)
		return false;
	/* Pairs with ndm_trace_close(), which sets recorded before it clears open. */
	return smp_load_acquire(&trace->open) || READ_ONCE(trace->recorded) ||
	       READ_ONCE(trace->packets) > 1 ||
	       READ_ONCE(trace->number) != entry->trace;
}

/* Number a trace that holds a single packet, and so is never in a ring. */
static __always_inline u32 ndm_trace_number_for_packet(void)
{
	return __this_cpu_inc_return(ndm_trace_rings->last_single);
}

/**
 * ndm_trace_transmit() - offer a transmit trace to the recorder, if it is slow
 * @entry: the packet
 * @last: its latest event: NDM_EV_START_XMIT, or the way in which it was freed
 * @last_ns: the time of that event
 * @last_cpu: its CPU
 */
static __always_inline void ndm_trace_transmit(const struct ndm_tracker_entry *entry,
					       enum ndm_event_type last,
					       u64 last_ns, unsigned int last_cpu)
{
	if (ndm_took_long(entry->since_ns, last_ns))
		ndm_trace_slow_transmit(entry, last, last_ns, last_cpu);
}

#endif
