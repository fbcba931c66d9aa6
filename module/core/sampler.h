/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The adaptive sampler: every event up to NDM_SAMPLER_BURST in a second, then
 * one in N.
 *
 * Events are taken in blocks of N, and one event in each block, chosen at
 * random, is picked with the weight N. N depends only on what came before the
 * block, so every event's expected weight is exactly 1. A block is given up
 * at the next tick, so the N of a flood never outlasts it.
 */
#ifndef NDM_SAMPLER_H
#define NDM_SAMPLER_H

#include <linux/jiffies.h>
#include <linux/percpu.h>
#include <linux/prandom.h>

#include "core/component.h"

#define NDM_SAMPLER_BURST	1000
/* A lasting flood is sampled about this many times in a second. */
#define NDM_SAMPLER_FLOOD_RATE	256
#define NDM_SAMPLER_LOAD_SHIFT	8
#define NDM_SAMPLE_MAX		1000000
/* A slow stream's rate and burst are brought up to date only this often. */
#define NDM_SAMPLER_LAG		(HZ / 16)
/* A stream still counts as flooded for this long after its flood has paused. */
#define NDM_FLOOD_MEMORY	(2 * HZ)

/**
 * struct ndm_sampler - one CPU's view of one stream; starts as all zeros
 * @tick: the jiffy of the last event, or in a slow stream of a recent one
 * @skip: events to pass over before the next pick; none if it is below 0
 * @seen: events from @tick on, the whole of the current block included
 * @load: events of about the second before @tick, in 256ths
 * @spent: how much of the burst is used up
 * @rest: events of the next pick's block that follow it
 * @weight: the size of that block, or 0 if none has started
 */
struct ndm_sampler {
	u32 tick;
	s32 skip;
	u32 seen;
	u32 load;
	u64 spent : 16;
	u64 rest : 24;
	u64 weight : 24;
};

extern struct ndm_component ndm_sampler_component;
/* The sample parameter: 0 lets N adapt, and any other value is N. */
extern unsigned int ndm_sample;

u32 ndm_sampler_decide(struct ndm_sampler *sampler, u32 now, u32 fixed,
		       struct rnd_state *random);
u32 ndm_sampler_decide_here(struct ndm_sampler *sampler);
u32 ndm_random_below(u32 n);

/*
 * Return the rate with the whole of the current block counted. The size of the
 * next block follows from this, so it must not depend on where the pick fell.
 */
static __always_inline u32 ndm_sampler_rate_in_blocks(const struct ndm_sampler *sampler)
{
	return (sampler->load >> NDM_SAMPLER_LOAD_SHIFT) + sampler->seen;
}

/* Return how many events of the current block are counted but yet to come. */
static __always_inline u32 ndm_sampler_unseen(const struct ndm_sampler *sampler)
{
	if (!sampler->weight)
		return 0;
	return min_t(u32, sampler->seen, max(sampler->skip, 0) + 1 + sampler->rest);
}

/* Return the number of events in about the last second. */
static __always_inline u32 ndm_sampler_rate(const struct ndm_sampler *sampler)
{
	return ndm_sampler_rate_in_blocks(sampler) - ndm_sampler_unseen(sampler);
}

/*
 * Pick the event if the stream is far from using up its burst. In such a stream
 * most events are the first of their tick, so they count in an earlier one.
 */
static __always_inline bool ndm_sampler_pick_if_slow(struct ndm_sampler *sampler, u32 now,
						     u32 fixed)
{
	if (now - sampler->tick > NDM_SAMPLER_LAG || fixed || sampler->weight ||
	    sampler->spent >= NDM_SAMPLER_BURST / 2)
		return false;
	sampler->spent++;
	sampler->seen++;
	return true;
}

/* Offer an event from a probe, as ndm_sampler_decide() does. Interrupts must be off. */
static __always_inline u32 ndm_sampler_pick_at(struct ndm_sampler *sampler, u32 now, u32 fixed)
{
	if (likely(ndm_sampler_pick_if_slow(sampler, now, fixed)))
		return 1;
	return ndm_sampler_decide_here(sampler);
}

static __always_inline u32 ndm_sampler_pick(struct ndm_sampler *sampler)
{
	return ndm_sampler_pick_at(sampler, jiffies, READ_ONCE(ndm_sample));
}

/* @until is NDM_FLOOD_MEMORY after a flood was last seen, however long ago. */
static inline bool ndm_is_flooded_until(unsigned long until)
{
	unsigned long left = until - jiffies;

	return left <= NDM_FLOOD_MEMORY;
}

/*
 * Return true if this event is surely not picked, and count it as passed over.
 * Otherwise the caller must call ndm_sampler_pick(). Interrupts must be off.
 */
static __always_inline bool ndm_sampler_skips(struct ndm_sampler *sampler)
{
	return likely(sampler->tick == (u32)jiffies && --sampler->skip >= 0);
}

/*
 * The same for this CPU's sampler, in any context. An interrupt or a migration
 * after the test can take the count below 0, which delays a pick by one event.
 * No event is passed over unless @veto is 0; that shares a branch with the tick.
 */
static __always_inline bool
ndm_cpu_sampler_skips(struct ndm_sampler __percpu *sampler, u64 veto)
{
	if (unlikely((veto | (raw_cpu_read(sampler->tick) ^ (u32)jiffies)) ||
		     raw_cpu_read(sampler->skip) <= 0))
		return false;
	this_cpu_dec(sampler->skip);
	return true;
}

#endif
