// SPDX-License-Identifier: GPL-2.0
#include <linux/ktime.h>

#include "core/alloc.h"
#include "latency/chains.h"

struct ndm_ring __percpu *ndm_rings __read_mostly;

/* Chains that are never in a ring are numbered apart. */
static u64 chain_id(unsigned int cpu, u32 number, bool alone)
{
	return ((u64)number * nr_cpu_ids + cpu) * 2 + alone;
}

static __always_inline struct ndm_event *append(struct ndm_chain *chain,
						enum ndm_event_type type,
						u64 time_ns)
{
	return ndm_event_set(chain->next++, type, time_ns, smp_processor_id());
}

/* Start a chain on this CPU, in place of its oldest. */
struct ndm_chain *ndm_chain_open(enum ndm_event_type first, u64 now_ns)
{
	struct ndm_ring *ring = this_cpu_ptr(ndm_rings);
	struct ndm_chain *chain;

	arch_spin_lock(&ring->lock);
	chain = &ring->chains[++ring->last_number % NDM_RING_CHAINS];
	memset(chain, 0, offsetof(struct ndm_chain, events));
	chain->number = ring->last_number;
	chain->room = NDM_CHAIN_EVENTS - NDM_LAST_EVENTS - 1;
	chain->open = true;
	chain->next = chain->events;
	chain->start_ns = now_ns;
	append(chain, first, now_ns);
	arch_spin_unlock(&ring->lock);
	return chain;
}

static void offer(struct ndm_chain *chain, unsigned int cpu, enum ndm_pool pool,
		  u64 took_ns)
{
	if (!chain->kept && ndm_is_slow(took_ns))
		chain->kept = ndm_recorder_offer(pool,
						 chain_id(cpu, chain->number, false),
						 took_ns, chain->events,
						 chain->next - chain->events);
}

static noinline void finish(struct ndm_chain *chain, bool slow, u64 last_ns)
{
	unsigned int cpu = smp_processor_id();

	if (slow) {
		last_ns = ktime_get_mono_fast_ns();
		append(chain, NDM_EV_SOFTIRQ_EXIT, last_ns);
	}
	if (chain->omitted)
		append(chain, NDM_EV_OMITTED, last_ns)->value = chain->omitted;
	for (; chain->fates; chain->fates--)
		*chain->next++ = chain->events[NDM_CHAIN_EVENTS - chain->fates];

	offer(chain, cpu, NDM_POOL_RX, ndm_elapsed(chain->start_ns, last_ns));
	if (chain->waited_ns)
		offer(chain, cpu, NDM_POOL_READER, chain->waited_ns);
}

/*
 * End a chain of this CPU with its softirq, whose last poll ended at @last_ns.
 * Only a chain that is slow by then is worth a clock read for the exit.
 */
void ndm_chain_close(struct ndm_chain *chain, u64 last_ns)
{
	bool slow = ndm_is_slow(ndm_elapsed(chain->start_ns, last_ns));
	struct ndm_ring *ring = this_cpu_ptr(ndm_rings);

	arch_spin_lock(&ring->lock);
	if (slow || chain->omitted || chain->fates)
		finish(chain, slow, last_ns);
	/* Pairs with ndm_chain_wants_fate(). */
	smp_store_release(&chain->open, false);
	arch_spin_unlock(&ring->lock);
}

/* Return false if the chain has left its ring. */
static bool add_fate_in_ring(const struct ndm_flight *received,
			     const struct ndm_event *fate, u64 waited_ns)
{
	struct ndm_ring *ring = per_cpu_ptr(ndm_rings, received->cpu);
	struct ndm_chain *chain = ndm_chain_of(received);
	bool found;

	arch_spin_lock(&ring->lock);
	found = chain->number == received->chain && !chain->kept;
	if (found) {
		chain->waited_ns = max(chain->waited_ns, waited_ns);
		if (chain->open) {
			chain->events[NDM_CHAIN_EVENTS - ++chain->fates] = *fate;
		} else {
			*chain->next++ = *fate;
			offer(chain, received->cpu, NDM_POOL_READER, waited_ns);
		}
	}
	arch_spin_unlock(&ring->lock);
	return found;
}

/* A slow packet whose softirq was not sampled, or is forgotten. */
static noinline void offer_alone(const struct ndm_flight *received,
				 const struct ndm_event *fate, u64 waited_ns)
{
	u64 id = chain_id(smp_processor_id(), ndm_chain_number_alone(), true);
	struct ndm_event events[2] = { [1] = *fate };

	ndm_event_set(events, NDM_EV_RECEIVE, received->since_ns, received->cpu);
	ndm_event_describe(events, received, 1);
	events[1].packet = 1;
	ndm_recorder_offer(NDM_POOL_READER, id, waited_ns, events,
			   ARRAY_SIZE(events));
}

/**
 * ndm_chain_add_fate() - say what became of a received packet
 * @received: the packet, which is leaving the tracker, so this happens once
 * @fate: the event, but for its CPU and packet
 */
void ndm_chain_add_fate(const struct ndm_flight *received,
			struct ndm_event *fate)
{
	u64 waited_ns = ndm_elapsed(received->since_ns, fate->time_ns);
	u64 id = chain_id(received->cpu, received->chain, false);

	fate->cpu = smp_processor_id();
	fate->packet = received->number;
	if (received->number && (add_fate_in_ring(received, fate, waited_ns) ||
				 ndm_recorder_append(id, fate, waited_ns)))
		return;
	if (ndm_is_slow(waited_ns))
		offer_alone(received, fate, waited_ns);
}

void ndm_chain_offer_transmit(const struct ndm_flight *flight,
			      enum ndm_event_type last, u64 last_ns)
{
	u32 i, count = last == NDM_EV_START_XMIT ? 2 : NDM_TX_EVENTS;
	struct ndm_event events[NDM_TX_EVENTS] = {};

	ndm_event_set(&events[0], NDM_EV_QUEUE, flight->since_ns, flight->cpu);
	ndm_event_set(&events[1], NDM_EV_START_XMIT, flight->started_ns,
		      flight->started_cpu);
	ndm_event_set(&events[2], last, last_ns, smp_processor_id());
	for (i = 0; i < count; i++)
		ndm_event_describe(&events[i], flight, 1);
	ndm_recorder_offer(NDM_POOL_TX, chain_id(flight->cpu, flight->chain, true),
			   ndm_elapsed(flight->since_ns, last_ns), events, count);
}

static int chains_init(void)
{
	int cpu;

	ndm_rings = ndm_alloc_percpu(sizeof(struct ndm_ring));
	if (!ndm_rings)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		per_cpu_ptr(ndm_rings, cpu)->lock =
			(arch_spinlock_t)__ARCH_SPIN_LOCK_UNLOCKED;
	return 0;
}

static void chains_exit(void)
{
	ndm_free_percpu(ndm_rings, sizeof(struct ndm_ring));
}

struct ndm_component ndm_chains_component = {
	.init = chains_init,
	.exit = chains_exit,
};
