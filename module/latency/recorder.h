/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The flight recorder: the worst recent chains of events. Only a slow chain
 * gets as far as its locks, and one that is not among the worst takes none.
 */
#ifndef NDM_LATENCY_RECORDER_H
#define NDM_LATENCY_RECORDER_H

#include <linux/compiler.h>
#include <linux/time64.h>

#include "core/component.h"

#define NDM_SLOW_US_MAX		60000000
#define NDM_CHAIN_EVENTS	48
#define NDM_CHAIN_PACKETS	12
#define NDM_TX_EVENTS		3

/* Events with the same time are shown in this order. */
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
 * @time_ns: when
 * @iface: its device, or 0
 * @value: by @type: the length, work, interrupt, pid, or events left out
 * @location: for NDM_EV_KFREE of a received packet, instead of those two
 * @cpu: where
 * @type: an enum ndm_event_type
 * @packet: its packet's number in the chain, from 1, or 0
 * @name: of the interrupt or the reading task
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

/* Separate, so that a slow reader cannot push out a slow softirq. */
enum ndm_pool {
	NDM_POOL_RX,
	NDM_POOL_READER,
	NDM_POOL_TX,
	NDM_POOLS
};

struct ndm_kept_chain {
	u64 id;
	u32 count;
	bool transmit;
	struct ndm_event *events;
};

extern struct ndm_component ndm_recorder_component;
extern unsigned int ndm_slow_us;

static inline bool ndm_is_slow(u64 ns)
{
	return ns >= (u64)READ_ONCE(ndm_slow_us) * NSEC_PER_USEC;
}

/* These need interrupts off. */
bool ndm_recorder_offer(enum ndm_pool pool, u64 id, u64 took_ns,
			const struct ndm_event *events, u32 count);
bool ndm_recorder_append(u64 id, const struct ndm_event *event, u64 waited_ns);

struct ndm_kept_chain *ndm_recorder_copy(u32 *count);

#endif
