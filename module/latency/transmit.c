// SPDX-License-Identifier: GPL-2.0
/* tx_qdisc and tx_device. */
#include <linux/jhash.h>
#include <linux/tcp.h>

#include "latency/chains.h"
#include "latency/deferred.h"
#include "latency/flight.h"
#include "latency/histogram.h"

struct attempt {
	const struct sk_buff *skb;
	const struct net_device *dev;
	int rc;
	bool matched;
};

struct ndm_pick ndm_packet_queued(const struct sk_buff *skb)
{
	u32 weight = ndm_latency_pick(&this_cpu_ptr(ndm_latency_cpus)->transmit);
	struct ndm_flight flight;

	if (ndm_tracker_take((unsigned long)skb, &flight)) {
		if (flight.state == NDM_RECEIVED)
			ndm_received_forwarded(&flight, skb);
		else
			ndm_flight_superseded(&flight);
	}
	if (!weight)
		return (struct ndm_pick){};

	ndm_flight_begin(&flight, skb, NDM_QUEUED, weight,
			 ktime_get_mono_fast_ns());
	flight.chain = ndm_chain_number_alone();
	ndm_flight_follow(&flight);
	return (struct ndm_pick){ .weight = weight, .place = flight.place };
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

static void follow_segments(struct ndm_flight *flight, const struct sk_buff *skb)
{
	bool tcp = skb_shinfo(skb)->gso_type & (SKB_GSO_TCPV4 | SKB_GSO_TCPV6);

	flight->key = tcp && !skb->encapsulation ? alias_of(skb) : 0;
	if (!flight->key || !ndm_tracker_put(flight))
		ndm_flight_give_up(flight, NDM_LOST_SEGMENTED);
}

static bool take_alias(const struct sk_buff *skb, struct ndm_flight *flight)
{
	unsigned long alias = alias_of(skb);

	return alias && ndm_tracker_take(alias, flight);
}

/* Or its retransmission would end the wait. */
void ndm_transmit_segment_dropped(const struct sk_buff *skb)
{
	struct ndm_flight flight;

	take_alias(skb, &flight);
}

static bool start(struct ndm_flight *flight, void *arg)
{
	struct attempt *attempt = arg;

	attempt->matched = flight->state == NDM_QUEUED &&
			   flight->dev == attempt->dev;
	if (attempt->matched) {
		flight->state = NDM_STARTED;
		flight->head = attempt->skb->head;
		flight->started_ns = ktime_get_mono_fast_ns();
		flight->started_cpu = smp_processor_id();
	}
	return attempt->matched;
}

/* The driver is about to get @skb, and may free it at once on any CPU. */
void ndm_packet_started(const struct sk_buff *skb, const struct net_device *dev)
{
	struct attempt attempt = { .skb = skb, .dev = dev };
	struct ndm_flight flight;

	if (ndm_tracker_visit((unsigned long)skb, start, &attempt, &flight) &&
	    !attempt.matched)
		ndm_flight_superseded(&flight);

	if (attempt.matched || !ndm_tracker_has_aliases() ||
	    !take_alias(skb, &flight))
		return;
	flight.key = (unsigned long)skb;
	if (!start(&flight, &attempt) || !ndm_tracker_put(&flight))
		ndm_flight_give_up(&flight, NDM_LOST_SEGMENTED);
}

void ndm_transmit_accepted(const struct ndm_flight *flight)
{
	ndm_record_latency(NDM_TX_QDISC, flight->place, flight->since_ns,
			   flight->started_ns, flight->weight);
	ndm_chain_transmitted(flight, NDM_EV_START_XMIT, flight->started_ns);
}

/* By now the address may be another packet's, or a lower device's. */
static bool finish(struct ndm_flight *flight, void *arg)
{
	struct attempt *attempt = arg;

	if (flight->state != NDM_STARTED || flight->dev != attempt->dev ||
	    flight->started_cpu != smp_processor_id())
		return true;

	attempt->matched = dev_xmit_complete(attempt->rc);
	flight->state = attempt->matched ? NDM_SENT : NDM_QUEUED;
	return !attempt->matched || flight->completes;
}

/* The driver has returned @rc. @skb is only an address by now. */
void ndm_packet_returned(const void *skb, const struct net_device *dev, int rc)
{
	struct attempt attempt = { .dev = dev, .rc = rc };
	struct ndm_flight flight;

	if (ndm_tracker_visit((unsigned long)skb, finish, &attempt, &flight) &&
	    attempt.matched)
		ndm_transmit_accepted(&flight);
}

static void completed(const struct ndm_flight *flight, enum ndm_event_type how)
{
	u64 now_ns = ktime_get_mono_fast_ns();

	ndm_record_latency(NDM_TX_DEVICE, flight->place, flight->started_ns,
			   now_ns, flight->weight);
	ndm_chain_transmitted(flight, how, now_ns);
}

void ndm_transmit_freed(struct ndm_flight *flight, const struct sk_buff *skb,
			enum ndm_event_type how, unsigned long location)
{
	switch (flight->state) {
	case NDM_QUEUED:
		if (how == NDM_EV_CONSUME && skb_is_gso(skb))
			follow_segments(flight, skb);
		break;
	case NDM_STARTED:
		ndm_transmit_accepted(flight);
		if (flight->completes)
			completed(flight, how);
		break;
	case NDM_SENT:
		if (skb->dev != flight->dev || skb->head != flight->head)
			ndm_flight_give_up(flight, NDM_LOST_TRACKER_UNMATCHED);
		else if (how == NDM_EV_CONSUME && ndm_free_was_deferred(location))
			ndm_flight_give_up(flight, NDM_LOST_DEFERRED_FREE);
		else
			completed(flight, how);
		break;
	}
}
