/* SPDX-License-Identifier: GPL-2.0 */
/* What the receive and transmit stages share. All need interrupts off. */
#ifndef NDM_LATENCY_FLIGHT_H
#define NDM_LATENCY_FLIGHT_H

#include <linux/ktime.h>

#include "core/registry.h"
#include "latency/packet.h"

static inline void ndm_flight_begin(struct ndm_flight *flight,
				    const struct sk_buff *skb,
				    enum ndm_flight_state state, u32 weight,
				    u64 now_ns)
{
	const struct ndm_place *place = ndm_place_at(skb->dev);

	*flight = (struct ndm_flight){
		.key = (unsigned long)skb,
		.head = skb->head,
		.dev = skb->dev,
		.since_ns = now_ns,
		.weight = weight,
		.place = ndm_place_id(place),
		.len = skb->len,
		.cpu = smp_processor_id(),
		.state = state,
		.completes = place && !place->hands_over,
	};
}

static inline void ndm_flight_follow(const struct ndm_flight *flight)
{
	bool followed = ndm_tracker_put(flight);

	if (!flight->weight)
		return;
	ndm_count(NDM_TRACKED, 1);
	if (!followed)
		ndm_count(NDM_LOST_TRACKER_FULL, 1);
}

void ndm_flight_superseded(const struct ndm_flight *old);

void ndm_received_freed(const struct ndm_flight *flight,
			const struct sk_buff *skb, enum ndm_event_type how,
			unsigned long location);
void ndm_received_forwarded(const struct ndm_flight *flight,
			    const struct sk_buff *skb);

void ndm_transmit_accepted(const struct ndm_flight *flight);
void ndm_transmit_freed(struct ndm_flight *flight, const struct sk_buff *skb,
			enum ndm_event_type how, unsigned long location);
void ndm_transmit_segment_dropped(const struct sk_buff *skb);

#endif
