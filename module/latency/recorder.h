/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The recorder keeps the slowest recent traces, for the timeline file. Only a
 * slow trace is offered to it, and one that is not among the slowest is usually
 * refused without taking a lock.
 */
#ifndef NDM_LATENCY_RECORDER_H
#define NDM_LATENCY_RECORDER_H

#include <linux/compiler.h>
#include <linux/time64.h>

#include "core/component.h"
#include "latency/event.h"

#define NDM_SLOW_US_MAX		60000000

/* Each kind has its own room, so that slow readers push out no slow softirq. */
enum ndm_pool {
	NDM_POOL_RX,
	NDM_POOL_READER,
	NDM_POOL_TX,
	NDM_POOLS
};

/* A copy of a trace, as ndm_recorder_copy() returns it. */
struct ndm_recorded_trace {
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

/* The same for a span, with no test for a clock that has stepped back. */
static __always_inline bool ndm_took_long(u64 from_ns, u64 to_ns)
{
	return unlikely(to_ns >= from_ns + (u64)READ_ONCE(ndm_slow_us) * NSEC_PER_USEC);
}

/* These two need interrupts to be off. */
bool ndm_recorder_offer(enum ndm_pool pool, u64 id, u64 took_ns,
			const struct ndm_event *events, u32 count);
bool ndm_recorder_append(u64 id, const struct ndm_event *event, u64 waited_ns);

struct ndm_recorded_trace *ndm_recorder_copy(u32 *count);

#endif
