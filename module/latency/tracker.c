// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>
#include <linux/spinlock.h>
#include <linux/ktime.h>

#include "core/alloc.h"
#include "core/text.h"
#include "latency/tracker.h"

#define SETS			((u32)ARRAY_SIZE(ndm_tracker_fill))
#define EXPIRY_PERIOD_NS	(10ULL * NSEC_PER_SEC)

struct tracker_set {
	raw_spinlock_t lock;	/* guards the ways and this set's fill */
	struct ndm_flight ways[NDM_TRACKER_WAYS];	/* the used ones first */
};

u8 ndm_tracker_fill[1 << NDM_TRACKER_SET_BITS];
atomic_t ndm_tracker_aliases;
static struct tracker_set *sets;

static struct ndm_flight *find_way(u32 set, unsigned long key)
{
	struct ndm_flight *way = sets[set].ways;
	struct ndm_flight *end = way + ndm_tracker_fill[set];

	for (; way < end; way++)
		if (way->key == key)
			return way;
	return NULL;
}

static void remove_way(u32 set, struct ndm_flight *way)
{
	u8 fill = ndm_tracker_fill[set] - 1;

	if (way->key & 1)
		atomic_dec(&ndm_tracker_aliases);
	if (way != &sets[set].ways[fill])
		*way = sets[set].ways[fill];
	WRITE_ONCE(ndm_tracker_fill[set], fill);
}

/**
 * ndm_tracker_put() - start to follow a packet
 * @flight: the packet; the tracker keeps a copy
 *
 * Context: interrupts off.
 * Return: false if its set is full or holds that key already.
 */
bool ndm_tracker_put(const struct ndm_flight *flight)
{
	u32 set = ndm_tracker_set(flight->key);
	bool room;
	u8 fill;

	raw_spin_lock(&sets[set].lock);
	fill = ndm_tracker_fill[set];
	room = fill < NDM_TRACKER_WAYS && !find_way(set, flight->key);
	if (room) {
		sets[set].ways[fill] = *flight;
		WRITE_ONCE(ndm_tracker_fill[set], fill + 1);
		if (flight->key & 1)
			atomic_inc(&ndm_tracker_aliases);
	}
	raw_spin_unlock(&sets[set].lock);
	return room;
}

/**
 * ndm_tracker_visit() - find a packet, and change it or take it out
 * @key: its key
 * @stays: runs under the set's lock, may change all but the key, and says
 *	whether the packet stays. NULL takes it out.
 * @arg: for @stays
 * @copy: gets the packet as @stays left it
 *
 * Context: interrupts off.
 * Return: whether it was there.
 */
bool ndm_tracker_visit(unsigned long key, ndm_visitor stays, void *arg,
		       struct ndm_flight *copy)
{
	u32 set = ndm_tracker_set(key);
	struct ndm_flight *way;

	/* Whatever passed the skb to this CPU also ordered its put before us. */
	if (!READ_ONCE(ndm_tracker_fill[set]))
		return false;

	raw_spin_lock(&sets[set].lock);
	way = find_way(set, key);
	if (way) {
		bool keep = stays && stays(way, arg);

		*copy = *way;
		if (!keep)
			remove_way(set, way);
	}
	raw_spin_unlock(&sets[set].lock);
	return way;
}

static void sweep_set(u32 set, u64 before_ns, bool count)
{
	int way;

	raw_spin_lock_irq(&sets[set].lock);
	for (way = ndm_tracker_fill[set] - 1; way >= 0; way--) {
		struct ndm_flight *flight = &sets[set].ways[way];

		if (flight->since_ns >= before_ns)
			continue;
		if (count)
			ndm_flight_give_up(flight, NDM_LOST_TRACKER_EXPIRED);
		remove_way(set, flight);
	}
	raw_spin_unlock_irq(&sets[set].lock);
}

static void sweep(u64 before_ns, bool count)
{
	u32 set;

	for (set = 0; set < SETS; set++)
		if (READ_ONCE(ndm_tracker_fill[set]))
			sweep_set(set, before_ns, count);
}

/* Give up the packets that are older than NDM_TRACKER_MAX_AGE_NS. */
void ndm_tracker_expire(u64 now_ns)
{
	if (now_ns > NDM_TRACKER_MAX_AGE_NS)
		sweep(now_ns - NDM_TRACKER_MAX_AGE_NS, true);
}

void ndm_tracker_clear(void)
{
	sweep(U64_MAX, false);
}

static void tracker_collect(void)
{
	u64 now_ns = ktime_get_ns();
	static u64 due_ns;

	if (now_ns < due_ns)
		return;
	due_ns = now_ns + EXPIRY_PERIOD_NS;
	ndm_tracker_expire(now_ns);
}

static void tracker_status(struct ndm_text *text)
{
	u32 set, used = 0;

	for (set = 0; set < SETS; set++)
		used += READ_ONCE(ndm_tracker_fill[set]);
	ndm_text_add(text, "tracker_size: %u\ntracker_used: %u\n",
		     SETS * NDM_TRACKER_WAYS, used);
	ndm_text_add(text, "tracker_silent_frees: %llu\n",
		     ndm_counter_read(NDM_SILENT_FREES));
}

static int tracker_init(void)
{
	u32 set;

	sets = ndm_alloc(SETS * sizeof(*sets));
	if (!sets)
		return -ENOMEM;
	for (set = 0; set < SETS; set++)
		raw_spin_lock_init(&sets[set].lock);
	return 0;
}

static void tracker_exit(void)
{
	ndm_tracker_clear();
	ndm_free(sets, SETS * sizeof(*sets));
}

const struct ndm_part ndm_tracker_part = {
	.init = tracker_init,
	.exit = tracker_exit,
	.collect = tracker_collect,
	.reset = ndm_tracker_clear,
	.status = tracker_status,
};
