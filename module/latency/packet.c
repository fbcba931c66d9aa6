// SPDX-License-Identifier: GPL-2.0
/*
 * The life of a followed packet. This file has one function for each tracepoint,
 * in the order in which a forwarded packet meets them, and makes every change of
 * state that Documentation/tracker.rst draws.
 *
 * Each function claims the entry for the skb's address, ends the stage that the
 * entry was in, and then starts the next stage or removes the entry.
 */
#include <linux/sched.h>

#include "compat/clock.h"
#include "core/registry.h"
#include "latency/completion.h"
#include "latency/fingerprint.h"
#include "latency/gso.h"
#include "latency/histogram.h"
#include "latency/packet.h"
#include "latency/trace.h"
#include "memory/hooks.h"

/**
 * struct sample - the sampler's decision at the start of a stage
 * @weight: the number of packets that this one stands for; 0 if not sampled
 * @iface: the registry's id of its device, if it is sampled
 */
struct sample {
	u32 weight;
	u32 iface;
};

/*
 * Start a stage at @now_ns. @entry is the claimed entry of the skb's address, if
 * it has one. Return the claimed entry, or NULL if the tracker has no room.
 */
static __always_inline struct ndm_tracker_entry *
start_stage(struct ndm_tracker_entry *entry, const struct sk_buff *skb,
	    enum ndm_packet_state state, struct sample sample,
	    u64 now_ns)
{
	if (sample.weight)
		ndm_count(&ndm_tracked, 1);
	entry = entry ?: ndm_tracker_add((unsigned long)skb);
	if (unlikely(!entry)) {
		ndm_count(&ndm_lost_tracker_full, !!sample.weight);
		return NULL;
	}
	entry->state = state;
	entry->head = skb->head;
	entry->dev = skb->dev;
	WRITE_ONCE(entry->since_ns, now_ns);
	entry->weight = sample.weight;
	entry->iface = sample.iface;
	entry->len = skb->len;
	entry->cpu = smp_processor_id();
	return entry;
}

/*
 * tx_qdisc lasts until the attempt to transmit that succeeds, so it is recorded
 * only once the driver is known to have taken the packet.
 */
static __always_inline void end_tx_qdisc(const struct ndm_tracker_entry *entry)
{
	ndm_record_latency(NDM_TX_QDISC, entry->iface, entry->since_ns,
			   entry->xmit_ns, entry->weight);
	ndm_trace_transmit(entry, NDM_EV_START_XMIT, entry->xmit_ns,
			   entry->xmit_cpu);
}

/*
 * End an entry at an event that does not follow from its state. Usually the skb
 * was freed unseen, and the address now belongs to another packet. But a driver
 * that passes its skb on, as veth and VLANs do, has thereby taken it.
 */
static noinline void end_unexpectedly(const struct ndm_tracker_entry *entry)
{
	if (entry->state == NDM_IN_DRIVER)
		end_tx_qdisc(entry);
	else
		ndm_tracker_count_lost(entry, &ndm_lost_tracker_unmatched);
}

/* netif_rx starts rx_backlog. */
void ndm_packet_backlogged(const struct sk_buff *skb)
{
	struct ndm_tracker_entry *entry;
	struct sample sample;
	unsigned long flags;

	local_irq_save(flags);
	sample.weight = ndm_latency_pick(&ndm_latency_cpus.backlog);
	entry = ndm_tracker_claim((unsigned long)skb);
	/* Every packet that crosses a veth comes this way, so save it a call. */
	if (entry && entry->state == NDM_IN_DRIVER)
		end_tx_qdisc(entry);
	else if (entry)
		end_unexpectedly(entry);

	if (sample.weight) {
		u64 now_ns = ndm_clock_ns();

		sample.iface = ndm_iface_id(ndm_iface_at(skb->dev));
		entry = start_stage(entry, skb, NDM_IN_BACKLOG, sample, now_ns);
		if (entry)
			ndm_tracker_release(entry);
	} else if (entry) {
		ndm_tracker_remove(entry);
	}
	local_irq_restore(flags);
}

/* Return whether @skb is the packet that @entry saw enter the backlog. */
static bool end_rx_backlog(const struct ndm_tracker_entry *entry,
			   const struct sk_buff *skb, u64 now_ns)
{
	if (entry->state != NDM_IN_BACKLOG || entry->dev != skb->dev ||
	    entry->head != skb->head) {
		end_unexpectedly(entry);
		return false;
	}
	ndm_record_latency(NDM_RX_BACKLOG, entry->iface, entry->since_ns, now_ns,
			   entry->weight);
	return true;
}

/*
 * End rx_backlog, if @entry is in it, and start rx_socket if the packet is sampled
 * or has room in @trace.
 */
static __always_inline void start_rx_socket(struct ndm_tracker_entry *entry,
					    const struct sk_buff *skb, u32 weight,
					    struct ndm_trace *trace)
{
	struct sample sample = { .weight = weight };
	u64 now_ns = ndm_clock_ns();

	if (entry && end_rx_backlog(entry, skb, now_ns)) {
		sample.iface = entry->iface;
		if (trace)
			ndm_trace_backlogged(trace, entry);
	} else {
		sample.iface = ndm_iface_id(ndm_iface_at(skb->dev));
	}
	if (!weight && !trace) {
		ndm_tracker_remove(entry);
		return;
	}

	entry = start_stage(entry, skb, NDM_RECEIVED, sample, now_ns);
	if (entry) {
		entry->number = 0;
		if (trace)
			ndm_trace_received(trace, entry);
		ndm_fingerprint_take(entry, skb);
		ndm_tracker_release(entry);
	} else if (trace) {
		trace->omitted++;
	}
	if (weight)
		ndm_sample_buffers(NDM_MEMORY_RX, skb, sample.iface, weight);
}

/*
 * netif_receive_skb ends rx_backlog and starts rx_socket. In a sampled run of
 * NET_RX, the first packets are followed for its trace even if they are not
 * sampled themselves.
 */
void ndm_packet_received(const struct sk_buff *skb)
{
	struct ndm_tracker_entry *entry;
	struct ndm_trace *trace = NULL;
	unsigned long flags;
	u32 weight;

	local_irq_save(flags);
	weight = ndm_latency_pick(&ndm_latency_cpus.receive);
	entry = ndm_tracker_claim((unsigned long)skb);
	if (ndm_in_sampled_run()) {
		trace = __this_cpu_read(ndm_latency_cpus.running.trace);
		if (!ndm_trace_reserve_packet(trace))
			trace = NULL;
	}
	if (weight || entry || trace)
		start_rx_socket(entry, skb, weight, trace);
	local_irq_restore(flags);
}

static __always_inline void end_rx_socket(const struct ndm_tracker_entry *entry)
{
	u64 now_ns = ndm_clock_ns();

	if (entry->weight)
		ndm_record_latency(NDM_RX_SOCKET, entry->iface, entry->since_ns,
				   now_ns, entry->weight);
	if (ndm_trace_wants_outcome(entry, now_ns))
		ndm_trace_read(entry, now_ns);
}

/* A copy to a task ends rx_socket. @skb may also be AF_UNIX or netlink data. */
void ndm_packet_read(const struct sk_buff *skb)
{
	struct ndm_tracker_entry *entry;
	unsigned long flags;

	local_irq_save(flags);
	entry = ndm_tracker_claim((unsigned long)skb);
	if (entry && entry->state == NDM_RECEIVED) {
		if (ndm_fingerprint_matches(entry, skb))
			end_rx_socket(entry);
		else
			end_unexpectedly(entry);
		ndm_tracker_remove(entry);
	} else if (entry) {
		/* The reader of a tap copies an skb that is being transmitted. */
		ndm_tracker_release(entry);
	}
	local_irq_restore(flags);
}

static __always_inline void start_tx_qdisc(struct ndm_tracker_entry *entry,
					   const struct sk_buff *skb, u32 weight)
{
	u64 now_ns = ndm_clock_ns();
	const struct ndm_iface *iface = ndm_iface_at(skb->dev);
	struct sample sample = { .weight = weight, .iface = ndm_iface_id(iface) };

	entry = start_stage(entry, skb, NDM_QUEUED, sample, now_ns);
	if (entry) {
		entry->completes = iface && !iface->hands_over;
		entry->trace = ndm_trace_number_for_packet();
		ndm_tracker_release(entry);
	}
	ndm_sample_buffers(NDM_MEMORY_TX, skb, sample.iface, weight);
}

/* net_dev_queue starts tx_qdisc. A received packet is thereby forwarded. */
void ndm_packet_queued(const struct sk_buff *skb)
{
	struct ndm_tracker_entry *entry;
	unsigned long flags;
	u32 weight;

	local_irq_save(flags);
	weight = ndm_latency_pick(&ndm_latency_cpus.transmit);
	entry = ndm_tracker_claim((unsigned long)skb);
	if (entry && entry->state == NDM_RECEIVED &&
	    ndm_fingerprint_matches(entry, skb))
		ndm_trace_forwarded(entry, skb);
	else if (entry)
		end_unexpectedly(entry);

	if (weight)
		start_tx_qdisc(entry, skb, weight);
	else if (entry)
		ndm_tracker_remove(entry);
	local_irq_restore(flags);
}

/*
 * An skb that reaches a driver without having been queued may be the first
 * segment of one that was. @stale is the claimed entry of its address, or NULL.
 */
static noinline struct ndm_tracker_entry *
claim_as_segment(struct ndm_tracker_entry *stale, const struct sk_buff *skb)
{
	if (stale) {
		end_unexpectedly(stale);
		ndm_tracker_remove(stale);
	}
	return ndm_tracker_has_segments() ? ndm_gso_claim_segment(skb) : NULL;
}

/*
 * net_dev_start_xmit starts tx_device. It is the last chance to read the skb,
 * which the driver may free at once and on any CPU.
 */
void ndm_packet_xmit_started(void *unused, const struct sk_buff *skb,
			     const struct net_device *dev)
{
	struct ndm_tracker_entry *entry;
	unsigned long flags;

	local_irq_save(flags);
	entry = ndm_tracker_claim((unsigned long)skb);
	if (unlikely(!entry || entry->state != NDM_QUEUED || entry->dev != dev))
		entry = claim_as_segment(entry, skb);
	if (entry) {
		entry->state = NDM_IN_DRIVER;
		entry->head = skb->head;
		entry->xmit_ns = ndm_clock_ns();
		entry->xmit_cpu = smp_processor_id();
		ndm_tracker_release(entry);
	}
	local_irq_restore(flags);
}

/*
 * Another CPU may be about to free the skb, and would miss a claimed entry. So
 * end the claim first, and record the wait from a copy.
 */
static void taken_by_driver(struct ndm_tracker_entry *entry)
{
	struct ndm_tracker_entry copy;

	entry->state = NDM_SENT;
	copy = *entry;
	if (entry->completes)
		ndm_tracker_release(entry);
	else
		ndm_tracker_remove(entry);
	end_tx_qdisc(&copy);
}

static __always_inline bool is_in_driver_here(const struct ndm_tracker_entry *entry)
{
	return READ_ONCE(entry->state) == NDM_IN_DRIVER &&
	       READ_ONCE(entry->xmit_cpu) == raw_smp_processor_id();
}

static noinline void end_call_of_driver(const void *skb, int rc,
					const struct net_device *dev)
{
	struct ndm_tracker_entry *entry;
	unsigned long flags;

	local_irq_save(flags);
	entry = ndm_tracker_claim((unsigned long)skb);
	if (!entry)
		goto out;

	if (!is_in_driver_here(entry) || entry->dev != dev) {
		ndm_tracker_release(entry);
	} else if (!dev_xmit_complete(rc)) {
		/* The driver was busy, and the qdisc will try again. */
		entry->state = NDM_QUEUED;
		ndm_tracker_release(entry);
	} else {
		taken_by_driver(entry);
	}
out:
	local_irq_restore(flags);
}

/*
 * net_dev_xmit says whether the driver took the packet. @skb is only an address
 * by now, and its entry may be that of another packet or of a lower device. Its
 * owner would miss a claimed entry, so look first whether it is ours to claim.
 */
void ndm_packet_xmit_returned(void *unused, const void *skb, int rc,
			      const struct net_device *dev)
{
	const struct ndm_tracker_entry *entry = ndm_tracker_peek((unsigned long)skb);

	if (entry && is_in_driver_here(entry))
		end_call_of_driver(skb, rc, dev);
}

/*
 * Most UDP reads show only as a consume_skb. A SYN or an ARP request ends that
 * way too, but either in a softirq or, from a TCP socket's backlog, with
 * skb->dev cleared. UDP keeps the truesize in that field, so it is not NULL.
 */
static bool consume_is_read(const struct sk_buff *skb)
{
	return !irq_count() && !(current->flags & PF_KTHREAD) && skb->dev;
}

static __always_inline void
freed_after_receive(const struct ndm_tracker_entry *entry, const struct sk_buff *skb,
		    enum ndm_event_type how, unsigned long location)
{
	if (!ndm_fingerprint_matches(entry, skb))
		end_unexpectedly(entry);
	else if (how == NDM_EV_CONSUME && consume_is_read(skb))
		end_rx_socket(entry);
	else
		ndm_trace_freed(entry, how, location);
}

/* The free has come before net_dev_xmit, so the driver did take the packet. */
static noinline void freed_in_driver(const struct ndm_tracker_entry *entry,
				     enum ndm_event_type how)
{
	/* A driver that drops an skb does so on this CPU, before it returns. */
	bool dropped = how == NDM_EV_KFREE && entry->xmit_cpu == smp_processor_id();

	end_tx_qdisc(entry);
	if (entry->completes && !dropped)
		ndm_end_tx_device(entry, how, 0);
}

static void freed_after_send(const struct ndm_tracker_entry *entry,
			     const struct sk_buff *skb,
			     enum ndm_event_type how, unsigned long location)
{
	if (skb->dev != entry->dev || skb->head != entry->head)
		end_unexpectedly(entry);
	else
		ndm_end_tx_device(entry, how, how == NDM_EV_CONSUME ? location : 0);
}

static __always_inline void
entry_freed(struct ndm_tracker_entry *entry, const struct sk_buff *skb,
	    enum ndm_event_type how, unsigned long location)
{
	if (entry->state == NDM_QUEUED && how == NDM_EV_CONSUME && skb_is_gso(skb)) {
		ndm_gso_split(entry, skb);
		return;
	}

	/* A packet that is freed in the backlog or a qdisc was dropped there. */
	if (entry->state == NDM_RECEIVED)
		freed_after_receive(entry, skb, how, location);
	else if (entry->state == NDM_IN_DRIVER)
		freed_in_driver(entry, how);
	else if (entry->state == NDM_SENT)
		freed_after_send(entry, skb, how, location);
	ndm_tracker_remove(entry);
}

/*
 * A free ends whichever stage the packet was in. Of the skb's pointers, only head
 * and data may be followed. @location is the caller, or 0 if the kernel does not say.
 */
void ndm_packet_consumed(void *unused, const struct sk_buff *skb, unsigned long location)
{
	struct ndm_tracker_entry *entry;
	unsigned long flags;

	local_irq_save(flags);
	entry = ndm_tracker_claim((unsigned long)skb);
	if (entry)
		entry_freed(entry, skb, NDM_EV_CONSUME, location);
	local_irq_restore(flags);
}

/* The same for a drop, which may also be that of a followed packet's first segment. */
void ndm_packet_dropped(const struct sk_buff *skb, unsigned long location)
{
	struct ndm_tracker_entry *entry;
	unsigned long flags;

	local_irq_save(flags);
	if (ndm_tracker_has_segments())
		ndm_gso_segment_dropped(skb);
	entry = ndm_tracker_claim((unsigned long)skb);
	if (entry)
		entry_freed(entry, skb, NDM_EV_KFREE, location);
	local_irq_restore(flags);
}
