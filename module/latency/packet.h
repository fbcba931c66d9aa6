/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The stages of one packet: rx_backlog, rx_socket, tx_qdisc and tx_device.
 *
 * Three events start a stage. Each of them, sampled or not, also ends what the
 * tracker held for that address, since skbs are freed silently and their
 * addresses come back. The inline tests are all that other packets pay.
 */
#ifndef NDM_LATENCY_PACKET_H
#define NDM_LATENCY_PACKET_H

#include <linux/skbuff.h>

#include "latency/recorder.h"
#include "latency/softirq.h"
#include "latency/tracker.h"

/* A packet at a start event: it stands for @weight packets, or for none. */
struct ndm_pick {
	u32 weight;
	u32 iface;
};

static __always_inline bool ndm_passes(const struct sk_buff *skb,
				       struct ndm_sampler __percpu *sampler)
{
	return !ndm_tracker_may_hold(skb) && ndm_cpu_sampler_skips(sampler);
}

static __always_inline bool ndm_backlog_passes(const struct sk_buff *skb)
{
	return ndm_passes(skb, &ndm_latency_cpus.backlog);
}

static __always_inline bool ndm_receive_passes(const struct sk_buff *skb)
{
	return !ndm_round_is_sampled() &&
	       ndm_passes(skb, &ndm_latency_cpus.receive);
}

static __always_inline bool ndm_queue_passes(const struct sk_buff *skb)
{
	return ndm_passes(skb, &ndm_latency_cpus.transmit);
}

/* The skb is no longer the caller's, so it must not hold another's entry. */
static __always_inline bool ndm_may_await_return(const void *skb)
{
	const struct ndm_flight *flight = ndm_tracker_peek((unsigned long)skb);

	return flight && READ_ONCE(flight->state) == NDM_STARTED &&
	       READ_ONCE(flight->started_cpu) == raw_smp_processor_id();
}

/* For the events that may be about the first segment of a followed packet. */
static __always_inline bool ndm_may_be_followed(const struct sk_buff *skb)
{
	return ndm_tracker_may_hold(skb) || ndm_tracker_has_aliases();
}

/* These two need interrupts off, as does what is done with their pick. */
struct ndm_pick ndm_packet_received(const struct sk_buff *skb);
struct ndm_pick ndm_packet_queued(const struct sk_buff *skb);

/* Any context but NMI. */
void ndm_packet_backlogged(const struct sk_buff *skb);
void ndm_packet_read(const struct sk_buff *skb);
void ndm_packet_started(const struct sk_buff *skb, const struct net_device *dev);
void ndm_packet_returned(const void *skb, const struct net_device *dev, int rc);
void ndm_packet_freed(const struct sk_buff *skb, enum ndm_event_type how,
		      unsigned long location);

#endif
