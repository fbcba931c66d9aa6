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

#include "latency/softirq.h"
#include "latency/tracker.h"

static __always_inline bool ndm_can_skip_backlog(const struct sk_buff *skb)
{
	return ndm_cpu_sampler_skips(&ndm_latency_cpus.backlog, ndm_tracker_usage_at(skb));
}

static __always_inline bool ndm_can_skip_receive(const struct sk_buff *skb)
{
	return ndm_cpu_sampler_skips(&ndm_latency_cpus.receive,
				     ndm_tracker_usage_at(skb) | ndm_run_weight());
}

static __always_inline bool ndm_can_skip_queue(const struct sk_buff *skb)
{
	return ndm_cpu_sampler_skips(&ndm_latency_cpus.transmit, ndm_tracker_usage_at(skb));
}

/* The test for events that may also be about a followed packet's first segment. */
static __always_inline bool ndm_may_be_followed(const struct sk_buff *skb)
{
	return unlikely(ndm_tracker_usage_at(skb) | (u32)atomic_read(&ndm_tracker_segments));
}

/*
 * These may be called in any context but NMI. Some have a parameter that they do
 * not use, so that their probe has no register to move before its test.
 */
void ndm_packet_backlogged(const struct sk_buff *skb);
void ndm_packet_received(const struct sk_buff *skb);
void ndm_packet_read(const struct sk_buff *skb);
void ndm_packet_queued(const struct sk_buff *skb);
void ndm_packet_xmit_started(void *unused, const struct sk_buff *skb,
			     const struct net_device *dev);
void ndm_packet_xmit_returned(void *unused, const void *skb, int rc,
			      const struct net_device *dev);
void ndm_packet_consumed(void *unused, const struct sk_buff *skb, unsigned long location);
void ndm_packet_dropped(const struct sk_buff *skb, unsigned long location);

#endif
