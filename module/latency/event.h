/* SPDX-License-Identifier: GPL-2.0 */
/* An event is one line of the timeline file. A trace is a list of events. */
#ifndef NDM_LATENCY_EVENT_H
#define NDM_LATENCY_EVENT_H

#include <linux/compiler.h>
#include <linux/types.h>

/* The most events and packets in the trace of one run of NET_RX. */
#define NDM_TRACE_EVENTS	48
#define NDM_TRACE_PACKETS	12
/* A transmitted packet is queued, given to the driver, and freed. */
#define NDM_TX_EVENTS		3

/* Events that have the same time are shown in this order. */
enum ndm_event_type {
	NDM_EV_IRQ_ENTRY,
	NDM_EV_NETIF_RX,
	NDM_EV_SOFTIRQ_RAISE,
	NDM_EV_IRQ_EXIT,
	NDM_EV_SOFTIRQ_ENTRY,
	NDM_EV_RECEIVE,
	NDM_EV_QUEUE,
	NDM_EV_START_XMIT,
	NDM_EV_READ,
	NDM_EV_CONSUME,
	NDM_EV_KFREE,
	NDM_EV_NAPI_POLL,
	NDM_EV_SOFTIRQ_EXIT,
	NDM_EV_OMITTED,
	NDM_EVENT_TYPES
};

/**
 * struct ndm_event - one line of the timeline
 * @time_ns: when it happened
 * @iface: the registry's id of its device, or 0
 * @value: depending on @type, a length, a poll's work, an interrupt's number, a
 *	pid, or the number of events that were left out
 * @location: where a received packet was dropped; it replaces those two
 * @cpu: where it happened
 * @type: an enum ndm_event_type
 * @packet: the number of its packet in the trace, counted from 1, or 0
 * @name: the name of the interrupt or of the reading task
 */
struct ndm_event {
	u64 time_ns;
	union {
		struct {
			u32 iface;
			u32 value;
		};
		unsigned long location;
	};
	u16 cpu;
	u8 type;
	u8 packet;
	char name[28];
};

/* Set every field but the value, which only some types have. */
static __always_inline struct ndm_event *
ndm_event_init(struct ndm_event *event, enum ndm_event_type type, u64 time_ns,
	       unsigned int cpu)
{
	event->time_ns = time_ns;
	event->iface = 0;
	event->cpu = cpu;
	event->type = type;
	event->packet = 0;
	event->name[0] = '\0';
	return event;
}

#endif
