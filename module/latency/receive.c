// SPDX-License-Identifier: GPL-2.0
/* rx_backlog and rx_socket. */
#include <linux/ipv6.h>
#include <linux/sched.h>
#include <net/ip.h>

#include "latency/chains.h"
#include "latency/flight.h"
#include "latency/histogram.h"

/* IPv4's identification, and IPv6's length. Neither NAT nor routing changes them. */
#define STAMP_OFFSET 4

static __always_inline u16 stamp_at(const struct sk_buff *skb, u32 offset)
{
	u16 stamp;

	memcpy(&stamp, skb->head + offset, sizeof(stamp));
	return stamp;
}

static void take_fingerprint(struct ndm_flight *flight,
			     const struct sk_buff *skb)
{
	u32 offset = skb_headroom(skb) + STAMP_OFFSET;

	flight->stamp_at = 0;
	flight->fragment = false;
	if (skb_headlen(skb) < sizeof(struct iphdr) || offset > U16_MAX)
		return;

	/* IPv6 reassembly moves the header, and no field of it is a stamp. */
	if (skb->protocol == htons(ETH_P_IPV6) &&
	    skb->data[offsetof(struct ipv6hdr, nexthdr)] == IPPROTO_FRAGMENT) {
		flight->fragment = true;
		return;
	}
	flight->stamp_at = offset;
	flight->stamp = stamp_at(skb, offset);
	flight->fragment = skb->protocol == htons(ETH_P_IP) &&
			   ip_is_fragment((const struct iphdr *)skb->data);
}

/* The last fragment to arrive takes on the head of the first. */
static bool was_reassembled(const struct ndm_flight *flight,
			    const struct sk_buff *skb)
{
	return flight->fragment && skb_is_nonlinear(skb) && !skb_cloned(skb);
}

/*
 * The allocator hands out the same skb with the same head again and again, so
 * it takes more to be sure: an skb that was never received has no skb_iif, and
 * the clone of another packet has another stamp.
 */
static __always_inline bool is_same_packet(const struct ndm_flight *flight,
					   const struct sk_buff *skb)
{
	u32 offset = flight->stamp_at;

	if (!skb->skb_iif)
		return false;
	if (skb->head != flight->head && !was_reassembled(flight, skb))
		return false;
	return !offset || (offset + 2 <= skb_tail_pointer(skb) - skb->head &&
			   stamp_at(skb, offset) == flight->stamp);
}

static void enter_backlog(const struct sk_buff *skb)
{
	u32 weight = ndm_latency_pick(&this_cpu_ptr(&ndm_latency_cpus)->backlog);
	struct ndm_flight *flight = ndm_tracker_hold((unsigned long)skb);

	if (flight)
		ndm_flight_superseded(flight);
	if (!weight) {
		if (flight)
			ndm_tracker_remove(flight);
		return;
	}

	flight = ndm_flight_begin(flight, skb, ndm_iface_at(skb->dev), weight,
				  ktime_get_mono_fast_ns());
	if (!flight)
		return;
	flight->state = NDM_IN_BACKLOG;
	ndm_tracker_let_go(flight);
}

void ndm_packet_backlogged(const struct sk_buff *skb)
{
	unsigned long flags;

	local_irq_save(flags);
	enter_backlog(skb);
	local_irq_restore(flags);
}

/* End the last stage of this address. Return whether that was the backlog. */
static bool leaves_backlog(const struct ndm_flight *old,
			   const struct sk_buff *skb, u64 now_ns)
{
	if (old->state != NDM_IN_BACKLOG || old->dev != skb->dev ||
	    old->head != skb->head) {
		ndm_flight_superseded(old);
		return false;
	}
	ndm_record_latency(NDM_RX_BACKLOG, old->iface, old->since_ns, now_ns,
			   old->weight);
	return true;
}

/* In a sampled softirq, the timeline follows packets that have no weight. */
struct ndm_pick ndm_packet_received(const struct sk_buff *skb)
{
	struct ndm_latency_cpu *cpu = this_cpu_ptr(&ndm_latency_cpus);
	u32 weight = ndm_latency_pick(&cpu->receive);
	struct ndm_flight *flight = ndm_tracker_hold((unsigned long)skb);
	struct ndm_chain *chain = NULL;
	const struct ndm_iface *iface;
	bool waited;
	u64 now_ns;

	if (ndm_in_sampled_round() && ndm_chain_take_packet(cpu->running.chain))
		chain = cpu->running.chain;
	if (!weight && !flight && !chain)
		return (struct ndm_pick){};

	now_ns = ktime_get_mono_fast_ns();
	waited = flight && leaves_backlog(flight, skb, now_ns);
	if (!weight && !chain) {
		ndm_tracker_remove(flight);
		return (struct ndm_pick){};
	}
	if (chain && waited)
		ndm_chain_add_packet(chain, NDM_EV_NETIF_RX, flight);

	iface = ndm_iface_at(skb->dev);
	flight = ndm_flight_begin(flight, skb, iface, weight, now_ns);
	if (flight) {
		flight->state = NDM_RECEIVED;
		flight->number = 0;
		if (chain)
			ndm_chain_add_packet(chain, NDM_EV_RECEIVE, flight);
		take_fingerprint(flight, skb);
		ndm_tracker_let_go(flight);
	} else if (chain) {
		chain->omitted++;
	}
	return (struct ndm_pick){ .weight = weight, .iface = ndm_iface_id(iface) };
}

static noinline void chain_read(const struct ndm_flight *flight, u64 now_ns)
{
	struct ndm_event fate = {
		.time_ns = now_ns,
		.value = task_pid_nr(current),
		.type = NDM_EV_READ,
	};

	/* The last byte stays 0, whatever a rename does meanwhile. */
	memcpy(fate.name, current->comm, min(sizeof(current->comm),
					     sizeof(fate.name) - 1));
	ndm_chain_add_fate(flight, &fate);
}

static __always_inline void was_read(const struct ndm_flight *flight)
{
	u64 now_ns = ktime_get_mono_fast_ns();

	if (flight->weight)
		ndm_record_latency(NDM_RX_SOCKET, flight->iface,
				   flight->since_ns, now_ns, flight->weight);
	if (ndm_chain_wants_fate(flight, now_ns))
		chain_read(flight, now_ns);
}

static void end_by_read(const struct sk_buff *skb)
{
	struct ndm_flight *flight = ndm_tracker_hold((unsigned long)skb);

	if (!flight)
		return;
	/* A tap's reader copies an skb that is being transmitted. */
	if (flight->state != NDM_RECEIVED) {
		ndm_tracker_let_go(flight);
		return;
	}
	if (is_same_packet(flight, skb))
		was_read(flight);
	else
		ndm_flight_superseded(flight);
	ndm_tracker_remove(flight);
}

/* A task copies from @skb, which may be AF_UNIX or netlink data. */
void ndm_packet_read(const struct sk_buff *skb)
{
	unsigned long flags;

	local_irq_save(flags);
	end_by_read(skb);
	local_irq_restore(flags);
}

/*
 * Most UDP reads show only as a consume_skb. So do a SYN and an ARP request,
 * but in a softirq or, from a TCP socket's backlog, with skb->dev cleared. UDP
 * keeps the truesize in that field.
 */
static bool consume_is_read(const struct sk_buff *skb)
{
	return !irq_count() && !(current->flags & PF_KTHREAD) && skb->dev;
}

static noinline void chain_free(const struct ndm_flight *flight,
				enum ndm_event_type how, unsigned long location)
{
	struct ndm_event fate = {
		.time_ns = ktime_get_mono_fast_ns(),
		.location = how == NDM_EV_KFREE ? location : 0,
		.type = how,
	};

	ndm_chain_add_fate(flight, &fate);
}

static void received_freed(const struct ndm_flight *flight,
			   const struct sk_buff *skb, enum ndm_event_type how,
			   unsigned long location)
{
	if (!is_same_packet(flight, skb))
		ndm_flight_superseded(flight);
	else if (how == NDM_EV_CONSUME && consume_is_read(skb))
		was_read(flight);
	else
		chain_free(flight, how, location);
}

/**
 * ndm_packet_freed() - end whichever stage a freed packet was in
 * @skb: the packet, of which only head and data can be trusted
 * @how: NDM_EV_CONSUME or NDM_EV_KFREE
 * @location: the caller, or 0 if the kernel does not say
 */
void ndm_packet_freed(const struct sk_buff *skb, enum ndm_event_type how,
		      unsigned long location)
{
	struct ndm_flight *flight;
	unsigned long flags;

	local_irq_save(flags);
	if (how == NDM_EV_KFREE && ndm_tracker_has_aliases())
		ndm_transmit_segment_dropped(skb);
	flight = ndm_tracker_hold((unsigned long)skb);
	if (flight && flight->state >= NDM_QUEUED) {
		ndm_transmit_freed(flight, skb, how, location);
	} else if (flight) {
		if (flight->state == NDM_RECEIVED)
			received_freed(flight, skb, how, location);
		ndm_tracker_remove(flight);
	}
	local_irq_restore(flags);
}

void ndm_received_forwarded(const struct ndm_flight *flight,
			    const struct sk_buff *skb)
{
	struct ndm_event fate = { .type = NDM_EV_QUEUE, .value = skb->len };

	if (!is_same_packet(flight, skb)) {
		ndm_flight_superseded(flight);
		return;
	}
	fate.time_ns = ktime_get_mono_fast_ns();
	fate.iface = ndm_iface_id(ndm_iface_at(skb->dev));
	ndm_chain_add_fate(flight, &fate);
}
