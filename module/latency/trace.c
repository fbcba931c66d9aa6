// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>

#include "compat/clock.h"
#include "core/alloc.h"
#include "core/registry.h"
#include "latency/trace.h"

struct ndm_trace_ring __percpu *ndm_trace_rings __read_mostly;

/* The CHAIN column. Each CPU numbers its traces of a single packet apart. */
static u64 trace_id(unsigned int cpu, u32 number, bool single)
{
	return ((u64)number * nr_cpu_ids + cpu) * 2 + single;
}

/* Add an event for which room was kept. */
static __always_inline struct ndm_event *append(struct ndm_trace *trace,
						enum ndm_event_type type,
						u64 time_ns)
{
	return ndm_event_init(trace->next++, type, time_ns, smp_processor_id());
}

/* Give the place of the oldest trace to the next one. This needs the ring's lock. */
static __always_inline void vacate_next(struct ndm_trace_ring *ring)
{
	u32 number = ring->last_number + 1;

	WRITE_ONCE(ring->traces[number % NDM_RING_TRACES].number, number);
}

static noinline struct ndm_trace *vacate_and_open(struct ndm_trace_ring *ring,
						  enum ndm_event_type first, u64 now_ns)
{
	raw_spin_lock(&ring->lock);
	vacate_next(ring);
	raw_spin_unlock(&ring->lock);
	return ndm_trace_open(first, now_ns);
}

/*
 * Start a receive trace on this CPU. Its place is usually vacant since the last
 * one was closed, so that a run takes the lock only once.
 */
struct ndm_trace *ndm_trace_open(enum ndm_event_type first, u64 now_ns)
{
	struct ndm_trace_ring *ring = this_cpu_ptr(ndm_trace_rings);
	u32 number = ring->last_number + 1;
	struct ndm_trace *trace = &ring->traces[number % NDM_RING_TRACES];

	if (unlikely(trace->number != number))
		return vacate_and_open(ring, first, now_ns);
	ring->last_number = number;
	trace->room = NDM_TRACE_EVENTS - NDM_CLOSING_EVENTS - 1;
	trace->packets = 0;
	trace->outcomes = 0;
	trace->open = true;
	trace->recorded = false;
	trace->omitted = 0;
	trace->next = trace->events;
	trace->start_ns = now_ns;
	trace->waited_ns = 0;
	append(trace, first, now_ns);
	return trace;
}

static void offer_if_slow(struct ndm_trace *trace, unsigned int cpu,
			  enum ndm_pool pool, u64 took_ns)
{
	if (trace->recorded || !ndm_is_slow(took_ns))
		return;
	WRITE_ONCE(trace->recorded,
		   ndm_recorder_offer(pool, trace_id(cpu, trace->number, false),
				      took_ns, trace->events,
				      trace->next - trace->events));
}

static noinline void add_closing_events(struct ndm_trace *trace, u64 last_ns)
{
	unsigned int cpu = smp_processor_id();

	if (ndm_took_long(trace->start_ns, last_ns)) {
		last_ns = ndm_clock_ns();
		append(trace, NDM_EV_SOFTIRQ_EXIT, last_ns);
	}
	if (trace->omitted)
		append(trace, NDM_EV_OMITTED, last_ns)->value = trace->omitted;
	for (; trace->outcomes; trace->outcomes--)
		*trace->next++ = trace->events[NDM_TRACE_EVENTS - trace->outcomes];

	offer_if_slow(trace, cpu, NDM_POOL_RX, ndm_elapsed(trace->start_ns, last_ns));
	if (trace->waited_ns)
		offer_if_slow(trace, cpu, NDM_POOL_READER, trace->waited_ns);
}

/*
 * Close a trace of this CPU at the end of its run, whose last poll ended at
 * @last_ns. The clock is read for the exit only if the trace is slow by then.
 */
void ndm_trace_close(struct ndm_trace *trace, u64 last_ns)
{
	struct ndm_trace_ring *ring = this_cpu_ptr(ndm_trace_rings);

	raw_spin_lock(&ring->lock);
	if (ndm_took_long(trace->start_ns, last_ns) || trace->omitted || trace->outcomes)
		add_closing_events(trace, last_ns);
	/* Pairs with the acquire in ndm_trace_wants_outcome(). */
	smp_store_release(&trace->open, false);
	vacate_next(ring);
	raw_spin_unlock(&ring->lock);
}

/* Return false if the trace has been recorded, or overwritten by a newer one. */
static bool add_outcome_in_ring(const struct ndm_tracker_entry *entry,
				const struct ndm_event *outcome, u64 waited_ns)
{
	struct ndm_trace_ring *ring = per_cpu_ptr(ndm_trace_rings, entry->cpu);
	struct ndm_trace *trace = ndm_trace_of(entry);
	bool found;

	raw_spin_lock(&ring->lock);
	found = trace->number == entry->trace && !trace->recorded;
	if (found) {
		trace->waited_ns = max(trace->waited_ns, waited_ns);
		if (trace->open) {
			trace->events[NDM_TRACE_EVENTS - ++trace->outcomes] = *outcome;
		} else {
			*trace->next++ = *outcome;
			offer_if_slow(trace, entry->cpu, NDM_POOL_READER, waited_ns);
		}
	}
	raw_spin_unlock(&ring->lock);
	return found;
}

/* A slow packet that has no trace, or has lost it, gets one of its own. */
static noinline void offer_single_packet(const struct ndm_tracker_entry *entry,
					 const struct ndm_event *outcome,
					 u64 waited_ns)
{
	u64 id = trace_id(smp_processor_id(), ndm_trace_number_for_packet(), true);
	struct ndm_event events[2] = { [1] = *outcome };

	ndm_event_from_entry(events, NDM_EV_RECEIVE, entry, 1);
	events[1].packet = 1;
	ndm_recorder_offer(NDM_POOL_READER, id, waited_ns, events,
			   ARRAY_SIZE(events));
}

/* Add @outcome to the packet's trace, whether in its ring or in the recorder. */
static void add_outcome(const struct ndm_tracker_entry *entry,
			struct ndm_event *outcome)
{
	u64 waited_ns = ndm_elapsed(entry->since_ns, outcome->time_ns);
	u64 id = trace_id(entry->cpu, entry->trace, false);

	outcome->cpu = smp_processor_id();
	outcome->packet = entry->number;
	if (entry->number && (add_outcome_in_ring(entry, outcome, waited_ns) ||
			      ndm_recorder_append(id, outcome, waited_ns)))
		return;
	if (ndm_is_slow(waited_ns))
		offer_single_packet(entry, outcome, waited_ns);
}

/* The current task has read the packet. */
void ndm_trace_read(const struct ndm_tracker_entry *entry, u64 now_ns)
{
	struct ndm_event outcome = {
		.time_ns = now_ns,
		.value = task_pid_nr(current),
		.type = NDM_EV_READ,
	};

	/* The last byte stays 0, even if the task is renamed meanwhile. */
	memcpy(outcome.name, current->comm,
	       min(sizeof(current->comm), sizeof(outcome.name) - 1));
	add_outcome(entry, &outcome);
}

/* The packet is being queued on skb->dev. */
void ndm_trace_forwarded(const struct ndm_tracker_entry *entry,
			 const struct sk_buff *skb)
{
	struct ndm_event outcome = {
		.time_ns = ndm_clock_ns(),
		.type = NDM_EV_QUEUE,
	};

	outcome.iface = ndm_iface_id(ndm_iface_at(skb->dev));
	outcome.value = skb->len;
	add_outcome(entry, &outcome);
}

/* The packet was dropped at @location, or the stack has consumed it. */
void ndm_trace_freed(const struct ndm_tracker_entry *entry,
		     enum ndm_event_type how, unsigned long location)
{
	struct ndm_event outcome = {
		.time_ns = ndm_clock_ns(),
		.location = how == NDM_EV_KFREE ? location : 0,
		.type = how,
	};

	add_outcome(entry, &outcome);
}

/* The part of ndm_trace_transmit() that only slow packets reach. */
void ndm_trace_slow_transmit(const struct ndm_tracker_entry *entry,
			     enum ndm_event_type last, u64 last_ns,
			     unsigned int last_cpu)
{
	struct ndm_event events[NDM_TX_EVENTS] = {};

	ndm_event_from_entry(&events[0], NDM_EV_QUEUE, entry, 1);
	ndm_event_from_entry(&events[1], NDM_EV_START_XMIT, entry, 1);
	events[1].time_ns = entry->xmit_ns;
	events[1].cpu = entry->xmit_cpu;
	ndm_event_from_entry(&events[2], last, entry, 1);
	events[2].time_ns = last_ns;
	events[2].cpu = last_cpu;

	ndm_recorder_offer(NDM_POOL_TX, trace_id(entry->cpu, entry->trace, true),
			   ndm_elapsed(entry->since_ns, last_ns), events,
			   last == NDM_EV_START_XMIT ? 2 : NDM_TX_EVENTS);
}

static int traces_init(void)
{
	int cpu;

	ndm_trace_rings = ndm_alloc_percpu(sizeof(struct ndm_trace_ring));
	if (!ndm_trace_rings)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		raw_spin_lock_init(&per_cpu_ptr(ndm_trace_rings, cpu)->lock);
	return 0;
}

static void traces_exit(void)
{
	ndm_free_percpu(ndm_trace_rings, sizeof(struct ndm_trace_ring));
}

struct ndm_component ndm_trace_component = {
	.init = traces_init,
	.exit = traces_exit,
};
