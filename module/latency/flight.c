// SPDX-License-Identifier: GPL-2.0
/* The events that can end either a receive or a transmit. */
#include "latency/flight.h"

/* An event came for this address that does not continue @old. */
void ndm_flight_superseded(const struct ndm_flight *old)
{
	/* A driver that passes an skb on, as veth or a VLAN does, accepted it. */
	if (old->state == NDM_STARTED)
		ndm_transmit_accepted(old);
	else
		ndm_flight_give_up(old, NDM_LOST_TRACKER_UNMATCHED);
}

/**
 * ndm_packet_freed() - handle consume_skb or kfree_skb
 * @skb: the packet, of which only head and data can be trusted
 * @how: NDM_EV_CONSUME or NDM_EV_KFREE
 * @location: the caller, or 0 if the kernel does not say
 */
void ndm_packet_freed(const struct sk_buff *skb, enum ndm_event_type how,
		      unsigned long location)
{
	struct ndm_flight flight;

	if (how == NDM_EV_KFREE && ndm_tracker_has_aliases())
		ndm_transmit_segment_dropped(skb);
	if (!ndm_tracker_take((unsigned long)skb, &flight))
		return;

	if (flight.state == NDM_RECEIVED)
		ndm_received_freed(&flight, skb, how, location);
	else if (flight.state != NDM_IN_BACKLOG)
		ndm_transmit_freed(&flight, skb, how, location);
}
