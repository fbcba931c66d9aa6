// SPDX-License-Identifier: GPL-2.0
/* tx_qdisc and tx_device. */
#include <linux/jhash.h>
#include <linux/tcp.h>

#include "latency/chains.h"
#include "latency/deferred.h"
#include "latency/flight.h"
#include "latency/histogram.h"

struct ndm_pick ndm_packet_queued(const struct sk_buff *skb)
{
	u32 weight = ndm_latency_pick(&this_cpu_ptr(&ndm_latency_cpus)->transmit);
	struct ndm_flight *flight = ndm_tracker_hold((unsigned long)skb);
	const struct ndm_iface *iface;

	if (flight && flight->state == NDM_RECEIVED)
		ndm_received_forwarded(flight, skb);
	else if (flight)
		ndm_flight_superseded(flight);
	if (!weight) {
		if (flight)
			ndm_tracker_remove(flight);
		return (struct ndm_pick){};
	}

	iface = ndm_iface_at(skb->dev);
	flight = ndm_flight_begin(flight, skb, iface, weight,
				  ktime_get_mono_fast_ns());
	if (flight) {
		flight->state = NDM_QUEUED;
		flight->completes = iface && !iface->hands_over;
		flight->chain = ndm_chain_number_alone();
		ndm_tracker_let_go(flight);
	}
	return (struct ndm_pick){ .weight = weight, .iface = ndm_iface_id(iface) };
}

/*
 * Software GSO consumes a packet and sends new skbs instead, in some qdiscs
 * before the wait. The first of them has the packet's ports and sequence
 * number, so those make a key for both. It is odd, unlike any address. Return 0
 * unless @skb could be a TCP segment with data.
 */
static unsigned long alias_of(const struct sk_buff *skb)
{
	u32 tail = skb_tail_pointer(skb) - skb->head;
	const struct tcphdr *tcp;

	if (!skb_transport_header_was_set(skb) ||
	    skb->transport_header + sizeof(*tcp) > tail)
		return 0;
	tcp = tcp_hdr(skb);
	if ((int)skb->len <= skb_transport_offset(skb) + tcp->doff * 4)
		return 0;
	return jhash(tcp, offsetofend(struct tcphdr, seq),
		     (unsigned long)skb->dev) | 1;
}

/* Return the held entry under its new key, or NULL with the packet given up. */
static struct ndm_flight *follow_as(struct ndm_flight *flight, unsigned long key)
{
	struct ndm_flight *moved = key ? ndm_tracker_move(flight, key) : NULL;

	if (!moved) {
		ndm_flight_give_up(flight, &ndm_lost_segmented);
		ndm_tracker_remove(flight);
	}
	return moved;
}

static void follow_segments(struct ndm_flight *flight, const struct sk_buff *skb)
{
	bool tcp = skb_shinfo(skb)->gso_type & (SKB_GSO_TCPV4 | SKB_GSO_TCPV6);

	flight = follow_as(flight, tcp && !skb->encapsulation ? alias_of(skb) : 0);
	if (flight)
		ndm_tracker_let_go(flight);
}

static struct ndm_flight *hold_alias(const struct sk_buff *skb)
{
	unsigned long alias = alias_of(skb);

	return alias ? ndm_tracker_hold(alias) : NULL;
}

/* Or its retransmission would end the wait. */
void ndm_transmit_segment_dropped(const struct sk_buff *skb)
{
	struct ndm_flight *flight = hold_alias(skb);

	if (flight)
		ndm_tracker_remove(flight);
}

static void start(struct ndm_flight *flight, const struct sk_buff *skb)
{
	flight->state = NDM_STARTED;
	flight->head = skb->head;
	flight->started_ns = ktime_get_mono_fast_ns();
	flight->started_cpu = smp_processor_id();
	ndm_tracker_let_go(flight);
}

/* @skb was never queued, so it is a segment. @stale is its address's entry. */
static noinline void start_segment(struct ndm_flight *stale,
				   const struct sk_buff *skb)
{
	struct ndm_flight *flight;

	if (stale) {
		ndm_flight_superseded(stale);
		ndm_tracker_remove(stale);
	}
	flight = ndm_tracker_has_aliases() ? hold_alias(skb) : NULL;
	if (flight)
		flight = follow_as(flight, (unsigned long)skb);
	if (flight)
		start(flight, skb);
}

/* The driver is about to get @skb, and may free it at once on any CPU. */
void ndm_packet_started(const struct sk_buff *skb, const struct net_device *dev)
{
	struct ndm_flight *flight;
	unsigned long flags;

	local_irq_save(flags);
	flight = ndm_tracker_hold((unsigned long)skb);
	if (flight && flight->state == NDM_QUEUED && flight->dev == dev)
		start(flight, skb);
	else
		start_segment(flight, skb);
	local_irq_restore(flags);
}

void ndm_transmit_accepted(const struct ndm_flight *flight)
{
	ndm_record_latency(NDM_TX_QDISC, flight->iface, flight->since_ns,
			   flight->started_ns, flight->weight);
	ndm_chain_transmitted(flight, NDM_EV_START_XMIT, flight->started_ns);
}

/* By now the address may be another packet's, or a lower device's. */
static bool awaits_return(const struct ndm_flight *flight,
			  const struct net_device *dev)
{
	return flight->state == NDM_STARTED && flight->dev == dev &&
	       flight->started_cpu == smp_processor_id();
}

static void end_attempt(const void *skb, const struct net_device *dev, int rc)
{
	struct ndm_flight *flight = ndm_tracker_hold((unsigned long)skb);
	struct ndm_flight accepted;

	if (!flight)
		return;
	if (!awaits_return(flight, dev)) {
		ndm_tracker_let_go(flight);
		return;
	}
	if (!dev_xmit_complete(rc)) {
		flight->state = NDM_QUEUED;
		ndm_tracker_let_go(flight);
		return;
	}

	/* Another CPU may be about to free it, so hold it only for a moment. */
	flight->state = NDM_SENT;
	accepted = *flight;
	if (flight->completes)
		ndm_tracker_let_go(flight);
	else
		ndm_tracker_remove(flight);
	ndm_transmit_accepted(&accepted);
}

/* The driver has returned @rc. @skb is only an address by now. */
void ndm_packet_returned(const void *skb, const struct net_device *dev, int rc)
{
	unsigned long flags;

	local_irq_save(flags);
	end_attempt(skb, dev, rc);
	local_irq_restore(flags);
}

static void completed(const struct ndm_flight *flight, enum ndm_event_type how)
{
	u64 now_ns = ktime_get_mono_fast_ns();

	ndm_record_latency(NDM_TX_DEVICE, flight->iface, flight->started_ns,
			   now_ns, flight->weight);
	ndm_chain_transmitted(flight, how, now_ns);
}

/* Takes @flight over from its holder. */
void ndm_transmit_freed(struct ndm_flight *flight, const struct sk_buff *skb,
			enum ndm_event_type how, unsigned long location)
{
	switch (flight->state) {
	case NDM_QUEUED:
		if (how != NDM_EV_CONSUME || !skb_is_gso(skb))
			break;
		follow_segments(flight, skb);
		return;
	case NDM_STARTED:
		ndm_transmit_accepted(flight);
		/* A driver that drops an skb does so before it returns. */
		if (flight->completes && !(how == NDM_EV_KFREE &&
					   flight->started_cpu == smp_processor_id()))
			completed(flight, how);
		break;
	case NDM_SENT:
		if (skb->dev != flight->dev || skb->head != flight->head)
			ndm_flight_give_up(flight, &ndm_lost_tracker_unmatched);
		else if (how == NDM_EV_CONSUME && ndm_free_was_deferred(location))
			ndm_flight_give_up(flight, &ndm_lost_deferred_free);
		else
			completed(flight, how);
		break;
	}
	ndm_tracker_remove(flight);
}
