/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The stages of one packet: rx_backlog, rx_socket, tx_qdisc and tx_device.
 *
 * A probe first makes one of the inline tests below, which is all that most
 * packets pay, and calls packet.c only if the test says so. An event that starts
 * a stage needs the call if its packet may be sampled. It also needs it if the
 * tracker may have an entry for that address: skbs are freed unseen and their
 * addresses come back, so the old entry must not outlive the new packet's start.
 */
#ifndef NDM_LATENCY_PACKET_H
#define NDM_LATENCY_PACKET_H

#include <linux/skbuff.h>

#include "latency/event.h"
#include "latency/softirq.h"
#include "latency/tracker.h"

/**
 * struct ndm_packet_sample - the sampler's decision at the start of a stage
 * @weight: the number of packets that this one stands for; 0 if not sampled
 * @iface: the registry's id of its device, if it is sampled
 */
struct ndm_packet_sample {
	u32 weight;
	u32 iface;
};

static __always_inline bool ndm_can_skip(const struct sk_buff *skb,
					 struct ndm_sampler __percpu *sampler)
{
	return !ndm_tracker_may_have(skb) && ndm_cpu_sampler_skips(sampler);
}

static __always_inline bool ndm_can_skip_backlog(const struct sk_buff *skb)
{
	return ndm_can_skip(skb, &ndm_latency_cpus.backlog);
}

static __always_inline bool ndm_can_skip_receive(const struct sk_buff *skb)
{
	return !ndm_run_is_sampled() && ndm_can_skip(skb, &ndm_latency_cpus.receive);
}

static __always_inline bool ndm_can_skip_queue(const struct sk_buff *skb)
{
	return ndm_can_skip(skb, &ndm_latency_cpus.transmit);
}

/*
 * At net_dev_xmit the skb may already have another owner, who would miss the
 * entry if we claimed it. So look first whether it is this CPU's to claim.
 */
static __always_inline bool ndm_may_be_in_driver(const void *skb)
{
	const struct ndm_tracker_entry *entry = ndm_tracker_peek((unsigned long)skb);

	return entry && READ_ONCE(entry->state) == NDM_IN_DRIVER &&
	       READ_ONCE(entry->xmit_cpu) == raw_smp_processor_id();
}

/* The test for events that may also be about a followed packet's first segment. */
static __always_inline bool ndm_may_be_followed(const struct sk_buff *skb)
{
	return ndm_tracker_may_have(skb) || ndm_tracker_has_segments();
}

/* These two need interrupts to be off. */
struct ndm_packet_sample ndm_packet_received(const struct sk_buff *skb);
struct ndm_packet_sample ndm_packet_queued(const struct sk_buff *skb);

/* These may be called in any context but NMI. */
void ndm_packet_backlogged(const struct sk_buff *skb);
void ndm_packet_read(const struct sk_buff *skb);
void ndm_packet_xmit_started(const struct sk_buff *skb, const struct net_device *dev);
void ndm_packet_xmit_returned(const void *skb, const struct net_device *dev, int rc);
void ndm_packet_freed(const struct sk_buff *skb, enum ndm_event_type how,
		      unsigned long location);

#endif
