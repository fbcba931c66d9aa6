// SPDX-License-Identifier: GPL-2.0
#include <linux/jiffies.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/spinlock.h>

#include "core/alloc.h"
#include "core/counter.h"
#include "core/text.h"
#include "latency/recorder.h"

/* After this, any slow chain may take a chain's place. */
#define STALE_AFTER (600 * HZ)

struct slot {
	u64 id;
	u64 took_ns;
	u64 kept_at;
	u32 count;
};

/**
 * struct pool - the chains of one kind
 * @name: in the status file
 * @size: slots
 * @events_each: the most events of a chain
 * @overflow: counts the chains that were refused or replaced
 * @lock: guards the rest; nests inside a chain's lock
 * @used: slots in use
 * @least_us: what the fastest chain took, in 1,024 ns; a hint without @lock
 * @stale_at: the jiffy when the oldest chain goes stale; a hint too
 * @slots: the chains
 * @events: @events_each for each slot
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
	[NDM_POOL_RX] = { "rx", 96, NDM_CHAIN_EVENTS, &rx_overflow },
	[NDM_POOL_READER] = { "reader", 32, NDM_CHAIN_EVENTS,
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

/* Without the lock, this is only a hint. */
static struct slot *find_slot(const struct pool *pool, u64 id)
{
	u32 i, used = READ_ONCE(pool->used);

	for (i = 0; i < used; i++)
		if (data_race(pool->slots[i].id) == id) /* rechecked */
			return &pool->slots[i];
	return NULL;
}

/* The slot of a full pool to give up for a chain that took @took_ns, if any. */
static struct slot *victim(struct pool *pool, u64 took_ns)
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
	return victim(pool, took_ns);
}

/**
 * ndm_recorder_offer() - keep a slow chain, if it is among the worst
 * @kind: its pool
 * @id: the chain; it replaces an earlier, shorter offer of itself
 * @took_ns: how bad it is
 * @events: its events, in any order
 * @count: how many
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
	/* Two CPUs may offer one chain, the shorter of them last. */
	if (slot && (slot->id != id || slot->count <= count)) {
		slot->id = id;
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

/* Add a packet's fate to a receive chain. Return false if that is not kept. */
bool ndm_recorder_append(u64 id, const struct ndm_event *event, u64 waited_ns)
{
	return append_in(&pools[NDM_POOL_RX], id, event, 0) ||
	       append_in(&pools[NDM_POOL_READER], id, event, waited_ns);
}

/* One chain for each hold of the lock, so that no probe waits for long. */
static bool copy_slot(struct pool *pool, u32 number, struct ndm_kept_chain *to)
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
 * ndm_recorder_copy() - copy all chains
 * @count: gets their number
 *
 * Return: an array for kvfree(), or NULL.
 */
struct ndm_kept_chain *ndm_recorder_copy(u32 *count)
{
	size_t slots = 0, events = 0;
	struct ndm_kept_chain *chains;
	struct ndm_event *next;
	struct pool *pool;
	u32 i;

	for (pool = pools; pool < pools + NDM_POOLS; pool++) {
		slots += pool->size;
		events += pool->size * pool->events_each;
	}
	chains = kvmalloc(slots * sizeof(*chains) + events * sizeof(*next),
			  GFP_KERNEL);
	if (!chains)
		return NULL;

	next = (struct ndm_event *)(chains + slots);
	*count = 0;
	for (pool = pools; pool < pools + NDM_POOLS; pool++) {
		for (i = 0; i < pool->size; i++) {
			chains[*count].events = next;
			if (!copy_slot(pool, i, &chains[*count]))
				break;
			next += chains[(*count)++].count;
		}
	}
	return chains;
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
