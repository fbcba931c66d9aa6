// SPDX-License-Identifier: GPL-2.0
#include <linux/smp.h>
#include <linux/spinlock.h>

#include "core/alloc.h"
#include "latency/chains.h"
#include "latency/histogram.h"

#define RING_CHAINS	8
/* The softirq's exit and the count of omitted events always fit. */
#define LAST_EVENTS	2

/**
 * struct chain - a receive chain
 * @number: which one this is now, or 0
 * @count: events, which only its CPU adds while it is open
 * @packets: its packets, for each of which there is room for a fate
 * @omitted: events that did not fit
 * @fates: those that came while it was open, at the end of @events
 * @open: its softirq has not ended
 * @kept: the recorder took it
 * @start_ns: its earliest event
 * @waited_ns: the longest that a packet waited for its fate
 * @events: in the order in which we learnt of them
 *
 * The ring's lock guards @number, @fates, @open, @kept and @waited_ns, and all
 * of a closed chain.
 */
struct chain {
	u32 number;
	u32 count;
	u32 packets;
	u32 omitted;
	u32 fates;
	bool open;
	bool kept;
	u64 start_ns;
	u64 waited_ns;
	struct ndm_event events[NDM_CHAIN_EVENTS];
};

struct ring {
	raw_spinlock_t lock;	/* a packet's fate may come from any CPU */
	u32 last_number;
	u32 last_alone;
	struct chain chains[RING_CHAINS];
};

static struct ring __percpu *rings;

static u32 next_number(u32 *last)
{
	*last = *last + 1 ?: 1;
	return *last;
}

/* Chains that are never in a ring are numbered apart. */
static u64 chain_id(unsigned int cpu, u32 number, bool alone)
{
	return ((u64)number * nr_cpu_ids + cpu) * 2 + alone;
}

static struct chain *own_chain(u32 number)
{
	return &this_cpu_ptr(rings)->chains[number % RING_CHAINS];
}

static struct ndm_event *set_event(struct ndm_event *event,
				   enum ndm_event_type type, u64 time_ns,
				   unsigned int cpu)
{
	event->time_ns = time_ns;
	event->place = 0;
	event->cpu = cpu;
	event->type = type;
	event->packet = 0;
	event->name[0] = '\0';
	return event;
}

static void describe_packet(struct ndm_event *event,
			    const struct ndm_flight *flight, u8 packet)
{
	event->place = flight->place;
	event->value = flight->len;
	event->packet = packet;
}

static struct ndm_event *append(struct chain *chain, enum ndm_event_type type,
				u64 time_ns, unsigned int cpu)
{
	chain->start_ns = min(chain->start_ns, time_ns);
	return set_event(&chain->events[chain->count++], type, time_ns, cpu);
}

static bool has_room(const struct chain *chain, u32 events)
{
	return chain->count + chain->packets + events + LAST_EVENTS <=
	       NDM_CHAIN_EVENTS;
}

/* Start a chain on this CPU, in place of its oldest, and return its number. */
u32 ndm_chain_open(void)
{
	struct ring *ring = this_cpu_ptr(rings);
	u32 number = next_number(&ring->last_number);
	struct chain *chain = own_chain(number);

	raw_spin_lock(&ring->lock);
	memset(chain, 0, offsetof(struct chain, events));
	chain->number = number;
	chain->open = true;
	chain->start_ns = U64_MAX;
	raw_spin_unlock(&ring->lock);
	return number;
}

/* Add to an open chain of this CPU. Return the event to fill in, or NULL. */
struct ndm_event *ndm_chain_add(u32 number, enum ndm_event_type type,
				u64 time_ns)
{
	struct chain *chain = own_chain(number);

	if (has_room(chain, 1))
		return append(chain, type, time_ns, smp_processor_id());
	chain->omitted++;
	return NULL;
}

static bool takes_packet(struct chain *chain)
{
	if (chain->packets < NDM_CHAIN_PACKETS && has_room(chain, 3))
		return true;
	chain->omitted++;
	return false;
}

/* Ask before reading the clock for the chain alone. A no counts as omitted. */
bool ndm_chain_wants_packet(u32 number)
{
	return takes_packet(own_chain(number));
}

/**
 * ndm_chain_add_packet() - add a received packet to an open chain of this CPU
 * @number: the chain
 * @received: the packet
 * @backlog: its wait in the backlog, or NULL
 *
 * Return: the packet's number in the chain, or 0 if the chain is full.
 */
u8 ndm_chain_add_packet(u32 number, const struct ndm_flight *received,
			const struct ndm_flight *backlog)
{
	struct chain *chain = own_chain(number);
	struct ndm_event *event;

	if (!takes_packet(chain))
		return 0;

	chain->packets++;
	if (backlog) {
		event = append(chain, NDM_EV_NETIF_RX, backlog->since_ns,
			       backlog->cpu);
		describe_packet(event, backlog, chain->packets);
	}
	event = append(chain, NDM_EV_RECEIVE, received->since_ns, received->cpu);
	describe_packet(event, received, chain->packets);
	return chain->packets;
}

static void offer(struct chain *chain, unsigned int cpu, enum ndm_pool pool,
		  u64 took_ns)
{
	u64 id = chain_id(cpu, chain->number, false);

	if (!chain->kept && ndm_is_slow(took_ns))
		chain->kept = ndm_recorder_offer(pool, id, took_ns,
						 chain->events, chain->count);
}

/* End a chain of this CPU with its softirq. */
void ndm_chain_close(u32 number, u64 now_ns)
{
	struct ring *ring = this_cpu_ptr(rings);
	struct chain *chain = own_chain(number);
	unsigned int cpu = smp_processor_id();

	append(chain, NDM_EV_SOFTIRQ_EXIT, now_ns, cpu);
	if (chain->omitted)
		append(chain, NDM_EV_OMITTED, now_ns, cpu)->value = chain->omitted;

	raw_spin_lock(&ring->lock);
	for (; chain->fates; chain->fates--)
		chain->events[chain->count++] =
			chain->events[NDM_CHAIN_EVENTS - chain->fates];
	chain->open = false;
	offer(chain, cpu, NDM_POOL_RX, ndm_elapsed(chain->start_ns, now_ns));
	if (chain->waited_ns)
		offer(chain, cpu, NDM_POOL_READER, chain->waited_ns);
	raw_spin_unlock(&ring->lock);
}

/* Return false if the chain has left its ring. */
static bool add_fate_in_ring(const struct ndm_flight *received,
			     const struct ndm_event *fate, u64 waited_ns)
{
	struct ring *ring = per_cpu_ptr(rings, received->cpu);
	struct chain *chain = &ring->chains[received->chain % RING_CHAINS];
	bool found;

	raw_spin_lock(&ring->lock);
	found = chain->number == received->chain && !chain->kept;
	if (found) {
		chain->waited_ns = max(chain->waited_ns, waited_ns);
		if (chain->open) {
			chain->events[NDM_CHAIN_EVENTS - ++chain->fates] = *fate;
		} else {
			chain->events[chain->count++] = *fate;
			offer(chain, received->cpu, NDM_POOL_READER, waited_ns);
		}
	}
	raw_spin_unlock(&ring->lock);
	return found;
}

u32 ndm_chain_number_alone(void)
{
	return next_number(&this_cpu_ptr(rings)->last_alone);
}

/* A slow packet whose softirq was not sampled, or is forgotten. */
static noinline void offer_alone(const struct ndm_flight *received,
				 const struct ndm_event *fate, u64 waited_ns)
{
	u64 id = chain_id(smp_processor_id(), ndm_chain_number_alone(), true);
	struct ndm_event events[2] = { [1] = *fate };

	set_event(events, NDM_EV_RECEIVE, received->since_ns, received->cpu);
	describe_packet(events, received, 1);
	events[1].packet = 1;
	ndm_recorder_offer(NDM_POOL_READER, id, waited_ns, events,
			   ARRAY_SIZE(events));
}

/**
 * ndm_chain_add_fate() - say what became of a received packet
 * @received: the packet, which has just left the tracker, so this happens once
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

static noinline void offer_transmit(const struct ndm_flight *flight,
				    enum ndm_event_type last, u64 last_ns)
{
	u32 i, count = last == NDM_EV_START_XMIT ? 2 : NDM_TX_EVENTS;
	struct ndm_event events[NDM_TX_EVENTS] = {};

	set_event(&events[0], NDM_EV_QUEUE, flight->since_ns, flight->cpu);
	set_event(&events[1], NDM_EV_START_XMIT, flight->started_ns,
		  flight->started_cpu);
	set_event(&events[2], last, last_ns, smp_processor_id());
	for (i = 0; i < count; i++)
		describe_packet(&events[i], flight, 1);
	ndm_recorder_offer(NDM_POOL_TX, chain_id(flight->cpu, flight->chain, true),
			   ndm_elapsed(flight->since_ns, last_ns), events, count);
}

/**
 * ndm_chain_transmitted() - offer a transmit chain, as far as it has come
 * @flight: the packet
 * @last: NDM_EV_START_XMIT, or how the skb was freed
 * @last_ns: the time of that
 */
void ndm_chain_transmitted(const struct ndm_flight *flight,
			   enum ndm_event_type last, u64 last_ns)
{
	if (ndm_is_slow(ndm_elapsed(flight->since_ns, last_ns)))
		offer_transmit(flight, last, last_ns);
}

static int chains_init(void)
{
	int cpu;

	rings = ndm_alloc_percpu(sizeof(struct ring));
	if (!rings)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		raw_spin_lock_init(&per_cpu_ptr(rings, cpu)->lock);
	return 0;
}

static void chains_exit(void)
{
	ndm_free_percpu(rings, sizeof(struct ring));
}

const struct ndm_part ndm_chains_part = {
	.init = chains_init,
	.exit = chains_exit,
};
