// SPDX-License-Identifier: GPL-2.0
#include <linux/jiffies.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/spinlock.h>

#include "core/alloc.h"
#include "core/counter.h"
#include "core/text.h"
#include "latency/recorder.h"

/* A trace of this age gives way to any slow trace, even a faster one. */
#define STALE_AFTER (600 * HZ)

/**
 * struct slot - a recorded trace; its events lie in the pool's array
 * @id: the CHAIN column
 * @took_ns: how slow it was, which decides whether it stays
 * @kept_at: the jiffy at which it was recorded
 * @count: the number of its events
 */
struct slot {
	u64 id;
	u64 took_ns;
	u64 kept_at;
	u32 count;
};

/**
 * struct pool - the traces of one kind
 * @name: its name in the status file
 * @size: the number of its slots
 * @events_each: the most events that one trace can have
 * @overflow: counts the traces that were refused or replaced
 * @lock: guards the fields below; it nests inside the lock of a trace ring
 * @used: the number of slots in use
 * @least_us: what the fastest trace took, in units of 1,024 ns
 * @stale_at: the jiffy at which the oldest trace becomes stale
 * @slots: the traces
 * @events: room for @events_each events for each slot
 *
 * @least_us and @stale_at are also read without @lock, to refuse a trace early.
 */
struct pool {
	const char *name;
	u32 size;
	u32 events_each;
	struct ndm_counter *overflow;
	raw_spinlock_t lock;
	u32 used;
	u32 least_us;
	u64 stale_at;
	struct slot *slots;
	struct ndm_event *events;
};

unsigned int ndm_slow_us __read_mostly = 1000;

static struct ndm_counter rx_overflow __read_mostly;
static struct ndm_counter reader_overflow __read_mostly;
static struct ndm_counter tx_overflow __read_mostly;

static struct pool pools[NDM_POOLS] = {
	[NDM_POOL_RX] = { "rx", 96, NDM_TRACE_EVENTS, &rx_overflow },
	[NDM_POOL_READER] = { "reader", 32, NDM_TRACE_EVENTS,
			      &reader_overflow },
	[NDM_POOL_TX] = { "tx", 256, NDM_TX_EVENTS, &tx_overflow },
};

static size_t pool_bytes(const struct pool *pool)
{
	return pool->size * (sizeof(struct slot) +
			     pool->events_each * sizeof(struct ndm_event));
}

static struct ndm_event *events_of(const struct pool *pool,
				   const struct slot *slot)
{
	return pool->events + (slot - pool->slots) * pool->events_each;
}

static u32 rough_us(u64 ns)
{
	return min_t(u64, ns >> 10, U32_MAX);
}

/* A caller that does not hold the lock must check the id again once it does. */
static struct slot *find_slot(const struct pool *pool, u64 id)
{
	u32 i, used = READ_ONCE(pool->used);

	for (i = 0; i < used; i++)
		if (READ_ONCE(pool->slots[i].id) == id)
			return &pool->slots[i];
	return NULL;
}

/*
 * Choose the slot of a full pool that a trace which took @took_ns may replace: a
 * stale one, or else the fastest if that is faster. Return NULL if there is none.
 */
static struct slot *slot_to_replace(struct pool *pool, u64 took_ns)
{
	struct slot *oldest = pool->slots, *fastest = pool->slots, *slot;

	for (slot = pool->slots; slot < pool->slots + pool->size; slot++) {
		if (slot->kept_at < oldest->kept_at)
			oldest = slot;
		if (slot->took_ns < fastest->took_ns)
			fastest = slot;
	}
	WRITE_ONCE(pool->stale_at, oldest->kept_at + STALE_AFTER);
	if (time_after64(get_jiffies_64(), pool->stale_at)) {
		WRITE_ONCE(pool->least_us, 0);
		return oldest;
	}
	WRITE_ONCE(pool->least_us, rough_us(fastest->took_ns));
	return fastest->took_ns < took_ns ? fastest : NULL;
}

static struct slot *slot_for(struct pool *pool, u64 id, u64 took_ns)
{
	struct slot *slot = find_slot(pool, id);

	if (slot)
		return slot;
	if (pool->used < pool->size) {
		pool->slots[pool->used].count = 0;
		WRITE_ONCE(pool->used, pool->used + 1);
		return &pool->slots[pool->used - 1];
	}
	ndm_count(pool->overflow, 1);
	return slot_to_replace(pool, took_ns);
}

/**
 * ndm_recorder_offer() - keep a slow trace, if it is among the slowest
 * @kind: its pool
 * @id: the trace's id; an earlier offer of it with fewer events is replaced
 * @took_ns: how slow it was
 * @events: its events, in any order
 * @count: the number of events
 *
 * Context: interrupts off.
 * Return: whether it was kept.
 */
bool ndm_recorder_offer(enum ndm_pool kind, u64 id, u64 took_ns,
			const struct ndm_event *events, u32 count)
{
	struct pool *pool = &pools[kind];
	struct slot *slot;

	if (rough_us(took_ns) < READ_ONCE(pool->least_us) &&
	    time_before64(get_jiffies_64(), READ_ONCE(pool->stale_at))) {
		ndm_count(pool->overflow, 1);
		return false;
	}

	raw_spin_lock(&pool->lock);
	slot = slot_for(pool, id, took_ns);
	/* Two CPUs may offer the same trace, and the shorter offer may come last. */
	if (slot && (slot->id != id || slot->count <= count)) {
		WRITE_ONCE(slot->id, id);
		slot->took_ns = took_ns;
		slot->kept_at = get_jiffies_64();
		slot->count = min(count, pool->events_each);
		memcpy(events_of(pool, slot), events,
		       slot->count * sizeof(*events));
	}
	raw_spin_unlock(&pool->lock);
	return slot;
}

static bool append_in(struct pool *pool, u64 id, const struct ndm_event *event,
		      u64 took_ns)
{
	struct slot *slot = find_slot(pool, id);
	bool found;

	if (!slot)
		return false;

	raw_spin_lock(&pool->lock);
	found = slot->id == id;
	if (found && slot->count < pool->events_each) {
		events_of(pool, slot)[slot->count++] = *event;
		slot->took_ns = max(slot->took_ns, took_ns);
	}
	raw_spin_unlock(&pool->lock);
	return found;
}

/* Add a packet's outcome to a receive trace. Return false if it is not here. */
bool ndm_recorder_append(u64 id, const struct ndm_event *event, u64 waited_ns)
{
	return append_in(&pools[NDM_POOL_RX], id, event, 0) ||
	       append_in(&pools[NDM_POOL_READER], id, event, waited_ns);
}

/* The lock is held for one trace at a time, so that no probe waits for long. */
static bool copy_slot(struct pool *pool, u32 number, struct ndm_recorded_trace *to)
{
	const struct slot *slot = &pool->slots[number];
	bool used;

	raw_spin_lock_irq(&pool->lock);
	used = number < pool->used;
	if (used) {
		to->id = slot->id;
		to->count = slot->count;
		to->transmit = pool == &pools[NDM_POOL_TX];
		memcpy(to->events, events_of(pool, slot),
		       slot->count * sizeof(*to->events));
	}
	raw_spin_unlock_irq(&pool->lock);
	return used;
}

/**
 * ndm_recorder_copy() - copy all traces
 * @count: gets their number
 *
 * Return: an array for the caller to kvfree(), or NULL if there is no memory.
 */
struct ndm_recorded_trace *ndm_recorder_copy(u32 *count)
{
	size_t slots = 0, events = 0;
	struct ndm_recorded_trace *traces;
	struct ndm_event *next;
	struct pool *pool;
	u32 i;

	for (pool = pools; pool < pools + NDM_POOLS; pool++) {
		slots += pool->size;
		events += pool->size * pool->events_each;
	}
	traces = kvmalloc(slots * sizeof(*traces) + events * sizeof(*next),
			  GFP_KERNEL);
	if (!traces)
		return NULL;

	next = (struct ndm_event *)(traces + slots);
	*count = 0;
	for (pool = pools; pool < pools + NDM_POOLS; pool++) {
		for (i = 0; i < pool->size; i++) {
			traces[*count].events = next;
			if (!copy_slot(pool, i, &traces[*count]))
				break;
			next += traces[(*count)++].count;
		}
	}
	return traces;
}

static void recorder_reset(void)
{
	struct pool *pool;

	for (pool = pools; pool < pools + NDM_POOLS; pool++) {
		raw_spin_lock_irq(&pool->lock);
		WRITE_ONCE(pool->used, 0);
		WRITE_ONCE(pool->least_us, 0);
		raw_spin_unlock_irq(&pool->lock);
	}
}

static void recorder_status(struct ndm_text *text)
{
	const struct pool *pool;

	for (pool = pools; pool < pools + NDM_POOLS; pool++) {
		ndm_text_add(text, "timeline_%s_kept: %u\n", pool->name,
			     READ_ONCE(pool->used));
		ndm_text_add(text, "timeline_%s_overflow: %llu\n", pool->name,
			     ndm_counter_read(pool->overflow));
	}
}

static void recorder_exit(void)
{
	struct pool *pool;

	for (pool = pools; pool < pools + NDM_POOLS; pool++)
		ndm_free(pool->slots, pool_bytes(pool));
}

static int recorder_init(void)
{
	struct pool *pool;

	for (pool = pools; pool < pools + NDM_POOLS; pool++) {
		raw_spin_lock_init(&pool->lock);
		pool->slots = ndm_alloc(pool_bytes(pool));
		if (!pool->slots) {
			recorder_exit();
			return -ENOMEM;
		}
		pool->events = (struct ndm_event *)(pool->slots + pool->size);
	}
	return 0;
}

struct ndm_component ndm_recorder_component = {
	.counters = NDM_COUNTERS(&rx_overflow, &reader_overflow, &tx_overflow),
	.init = recorder_init,
	.exit = recorder_exit,
	.reset = recorder_reset,
	.status = recorder_status,
};
