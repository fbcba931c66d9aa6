// SPDX-License-Identifier: GPL-2.0
#include <linux/math64.h>
#include <linux/random.h>

#include "core/alloc.h"
#include "core/sampler.h"

#define REFILL_PER_TICK	DIV_ROUND_UP(NDM_SAMPLER_BURST, HZ)
/* The load rises this many times as fast as usual, until it has met a flood. */
#define FLOOD_GAIN	4

/* A block must fit in the sampler's bit-fields. */
static_assert(!(NDM_SAMPLE_MAX >> 24));

unsigned int ndm_sample __read_mostly;

/* get_random_u32() takes a lock that sleeps on PREEMPT_RT. */
static struct rnd_state __percpu *cpu_random __read_mostly;

static void give_up_block(struct ndm_sampler *sampler)
{
	sampler->seen -= ndm_sampler_unseen(sampler);
	sampler->skip = 0;
	sampler->rest = 0;
	sampler->weight = 0;
}

static void start_tick(struct ndm_sampler *sampler, u32 now)
{
	u32 elapsed = min_t(u32, now - sampler->tick, HZ + 1);
	u32 refill = elapsed * REFILL_PER_TICK;
	bool flooded = sampler->spent >= NDM_SAMPLER_BURST;
	u64 load, seen;

	give_up_block(sampler);

	/*
	 * A tick in which a flood went on earns no new burst. Otherwise a
	 * lasting flood would still be sampled at the full rate.
	 */
	if (flooded && sampler->seen > refill)
		refill -= REFILL_PER_TICK;
	sampler->spent -= min_t(u32, sampler->spent, refill);

	seen = (u64)sampler->seen << NDM_SAMPLER_LOAD_SHIFT;
	load = sampler->load + seen;
	if (flooded && elapsed == 1 && load + FLOOD_GAIN * seen <= HZ * seen)
		load += (FLOOD_GAIN - 1) * seen;
	load = elapsed < HZ ? div_u64(load * (HZ - elapsed), HZ) : 0;
	sampler->load = min_t(u64, load, U32_MAX);
	sampler->seen = 0;
	sampler->tick = now;
}

static u32 block_size(struct ndm_sampler *sampler)
{
	if (sampler->spent < NDM_SAMPLER_BURST) {
		sampler->spent++;
		return 1;
	}
	return clamp_t(u32, ndm_sampler_rate_in_blocks(sampler) / NDM_SAMPLER_FLOOD_RATE,
		       2, NDM_SAMPLE_MAX);
}

/* The new block begins after the rest of the one that was last picked from. */
static void start_block(struct ndm_sampler *sampler, u32 fixed,
			struct rnd_state *random)
{
	u32 size = fixed ?: block_size(sampler);
	u32 before = 0;

	if (size > 1)
		before = reciprocal_scale(prandom_u32_state(random), size);
	sampler->skip = sampler->rest + before;
	sampler->weight = size;
	sampler->rest = size - 1 - before;
	sampler->seen += size;
}

/* Pick the event without starting a block, if the burst is not used up. */
static __always_inline bool pick_from_burst(struct ndm_sampler *sampler, u32 fixed)
{
	if (sampler->weight || fixed || sampler->spent >= NDM_SAMPLER_BURST)
		return false;
	sampler->spent++;
	sampler->seen++;
	return true;
}

/**
 * ndm_sampler_decide() - offer an event to a sampler
 * @sampler: the stream's sampler
 * @now: the time, in jiffies
 * @fixed: N, or 0 to adapt it
 * @random: the source of chance
 *
 * Return: the number of events that this one stands for, or 0 to pass over it.
 */
noinline u32 ndm_sampler_decide(struct ndm_sampler *sampler, u32 now, u32 fixed,
				struct rnd_state *random)
{
	u32 weight;

	if (sampler->tick != now)
		start_tick(sampler, now);
	if (pick_from_burst(sampler, fixed))
		return 1;
	if (!sampler->weight)
		start_block(sampler, fixed, random);
	if (sampler->skip > 0) {
		sampler->skip--;
		return 0;
	}

	/*
	 * In a flood, start the next block now. The events up to its pick then
	 * need no call to this function.
	 */
	weight = sampler->weight;
	if (weight > 1)
		start_block(sampler, fixed, random);
	else
		sampler->weight = 0;
	return weight;
}

/* Call ndm_sampler_decide() from a probe. Interrupts must be off. */
u32 ndm_sampler_decide_here(struct ndm_sampler *sampler)
{
	u32 now = jiffies, fixed = READ_ONCE(ndm_sample);

	if (sampler->tick == now && pick_from_burst(sampler, fixed))
		return 1;
	return ndm_sampler_decide(sampler, now, fixed, this_cpu_ptr(cpu_random));
}

/* Return a random number from 0 to @n - 1. Interrupts must be off. */
u32 ndm_random_below(u32 n)
{
	return reciprocal_scale(prandom_u32_state(this_cpu_ptr(cpu_random)), n);
}

static int sampler_init(void)
{
	int cpu;

	cpu_random = ndm_alloc_percpu(sizeof(struct rnd_state));
	if (!cpu_random)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		prandom_seed_state(per_cpu_ptr(cpu_random, cpu),
				   get_random_u64());
	return 0;
}

static void sampler_exit(void)
{
	ndm_free_percpu(cpu_random, sizeof(struct rnd_state));
}

struct ndm_component ndm_sampler_component = {
	.init = sampler_init,
	.exit = sampler_exit,
};
