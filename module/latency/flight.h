/* SPDX-License-Identifier: GPL-2.0 */
/* What the receive and transmit stages share. All need interrupts off. */
#ifndef NDM_LATENCY_FLIGHT_H
#define NDM_LATENCY_FLIGHT_H

#include <linux/ktime.h>

#include "core/registry.h"
#include "latency/packet.h"

/**
 * ndm_flight_begin() - start a stage of a packet
 * @flight: the held entry of its address, whose last stage is over, or NULL
 * @skb: the packet
 * @iface: its device, or NULL
 * @weight: the packets that it stands for; 0 if only the timeline wants it
 * @now_ns: the time
 *
 * Return: the held entry, still without a state, or NULL if there is no room.
 */
static __always_inline struct ndm_flight *
ndm_flight_begin(struct ndm_flight *flight, const struct sk_buff *skb,
		 const struct ndm_iface *iface, u32 weight, u64 now_ns)
{
	if (weight)
		ndm_count(&ndm_tracked, 1);
	flight = flight ?: ndm_tracker_add((unsigned long)skb);
	if (unlikely(!flight)) {
		ndm_count(&ndm_lost_tracker_full, !!weight);
		return NULL;
	}
	flight->head = skb->head;
	flight->dev = skb->dev;
	flight->since_ns = now_ns;
	flight->weight = weight;
	flight->iface = ndm_iface_id(iface);
	flight->len = skb->len;
	flight->cpu = smp_processor_id();
	return flight;
}

void ndm_received_forwarded(const struct ndm_flight *flight,
			    const struct sk_buff *skb);

void ndm_transmit_accepted(const struct ndm_flight *flight);
void ndm_transmit_freed(struct ndm_flight *flight, const struct sk_buff *skb,
			enum ndm_event_type how, unsigned long location);
void ndm_transmit_segment_dropped(const struct sk_buff *skb);

/* An event came for this address that does not continue @old. */
static inline void ndm_flight_superseded(const struct ndm_flight *old)
{
	/* A driver that passes an skb on, as veth or a VLAN does, accepted it. */
	if (old->state == NDM_STARTED)
		ndm_transmit_accepted(old);
	else
		ndm_flight_give_up(old, &ndm_lost_tracker_unmatched);
}

#endif
