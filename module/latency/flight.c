// SPDX-License-Identifier: GPL-2.0
/* The event that can end either a receive or a transmit. */
#include "latency/flight.h"

/**
 * ndm_packet_freed() - handle consume_skb or kfree_skb
 * @skb: the packet, of which only head and data can be trusted
 * @how: NDM_EV_CONSUME or NDM_EV_KFREE
 * @location: the caller, or 0 if the kernel does not say
 */
void ndm_packet_freed(const struct sk_buff *skb, enum ndm_event_type how,
		      unsigned long location)
{
	struct ndm_flight *flight;

	if (how == NDM_EV_KFREE && ndm_tracker_has_aliases())
		ndm_transmit_segment_dropped(skb);
	flight = ndm_tracker_hold((unsigned long)skb);
	if (!flight)
		return;

	if (flight->state >= NDM_QUEUED) {
		ndm_transmit_freed(flight, skb, how, location);
		return;
	}
	if (flight->state == NDM_RECEIVED)
		ndm_received_freed(flight, skb, how, location);
	ndm_tracker_remove(flight);
}
