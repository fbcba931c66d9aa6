// SPDX-License-Identifier: GPL-2.0
#include <linux/irqflags.h>
#include <linux/ktime.h>

#include "core/alloc.h"
#include "core/text.h"
#include "latency/tracker.h"

#define SETS			((u32)ARRAY_SIZE(ndm_tracker_use))
#define EXPIRY_PERIOD_NS	(10ULL * NSEC_PER_SEC)

struct ndm_tracker_set *ndm_tracker_sets __read_mostly;
union ndm_tracker_use ndm_tracker_use[1 << NDM_TRACKER_SET_BITS] __cacheline_aligned;
atomic_t ndm_tracker_aliases __cacheline_aligned;

struct ndm_counter ndm_tracked __read_mostly;
struct ndm_counter ndm_silent_frees __read_mostly;
struct ndm_counter ndm_lost_tracker_full __read_mostly =
	NDM_LOST("tracker_full", &ndm_tracked);
struct ndm_counter ndm_lost_tracker_expired __read_mostly =
	NDM_LOST("tracker_expired", &ndm_tracked);
struct ndm_counter ndm_lost_tracker_unmatched __read_mostly =
	NDM_LOST("tracker_unmatched", &ndm_tracked);
struct ndm_counter ndm_lost_segmented __read_mostly =
	NDM_LOST("segmented", &ndm_tracked);
struct ndm_counter ndm_lost_deferred_free __read_mostly =
	NDM_LOST("deferred_free", &ndm_tracked);

/**
 * ndm_tracker_move() - give a held packet another key
 * @flight: the packet
 * @key: the new key
 *
 * Return: its new entry, held. NULL, with @flight still held, if there is no
 * room or the key is taken.
 */
struct ndm_flight *ndm_tracker_move(struct ndm_flight *flight, unsigned long key)
{
	struct ndm_flight *moved;
	u8 way;

	moved = ndm_tracker_peek(key) ? NULL : ndm_tracker_add(key);
	if (!moved)
		return NULL;
	way = moved->way;
	*moved = *flight;
	moved->key = key;
	moved->way = way;
	ndm_tracker_remove(flight);
	return moved;
}

/* Only old entries are held, or the events of new ones could miss them. */
static void sweep_way(struct ndm_tracker_set *set, int way, u64 before_ns,
		      bool count)
{
	unsigned long key = READ_ONCE(set->keys[way]);
	struct ndm_flight *flight;

	if (!key || key == NDM_TRACKER_HELD ||
	    data_race(set->ways[way].since_ns) >= before_ns) /* rechecked */
		return;

	local_irq_disable();
	flight = ndm_tracker_hold(key);
	if (flight && flight->since_ns >= before_ns) {
		ndm_tracker_let_go(flight);
	} else if (flight) {
		if (count)
			ndm_flight_give_up(flight, &ndm_lost_tracker_expired);
		ndm_tracker_remove(flight);
	}
	local_irq_enable();
}

static void sweep(u64 before_ns, bool count)
{
	u32 set, way;

	for (set = 0; set < SETS; set++)
		for (way = 0; way < NDM_TRACKER_WAYS; way++)
			if (READ_ONCE(ndm_tracker_use[set].ways[way]))
				sweep_way(&ndm_tracker_sets[set], way, before_ns,
					  count);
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
		used += hweight64(data_race(ndm_tracker_use[set].any)); /* a gauge */
	ndm_text_add(text, "tracker_size: %u\ntracker_used: %u\n",
		     SETS * NDM_TRACKER_WAYS, used);
	ndm_text_add(text, "tracker_silent_frees: %llu\n",
		     ndm_counter_read(&ndm_silent_frees));
}

static int tracker_init(void)
{
	u32 set, way;

	ndm_tracker_sets = ndm_alloc(SETS * sizeof(*ndm_tracker_sets));
	if (!ndm_tracker_sets)
		return -ENOMEM;
	for (set = 0; set < SETS; set++) {
		ndm_tracker_sets[set].use = &ndm_tracker_use[set];
		for (way = 0; way < NDM_TRACKER_WAYS; way++)
			ndm_tracker_sets[set].ways[way].way = way;
	}
	return 0;
}

static void tracker_exit(void)
{
	ndm_tracker_clear();
	ndm_free(ndm_tracker_sets, SETS * sizeof(*ndm_tracker_sets));
}

struct ndm_component ndm_tracker_component = {
	.counters = NDM_COUNTERS(&ndm_tracked, &ndm_silent_frees,
				 &ndm_lost_tracker_full,
				 &ndm_lost_tracker_expired,
				 &ndm_lost_tracker_unmatched,
				 &ndm_lost_segmented, &ndm_lost_deferred_free),
	.init = tracker_init,
	.exit = tracker_exit,
	.collect = tracker_collect,
	.reset = ndm_tracker_clear,
	.status = tracker_status,
};
