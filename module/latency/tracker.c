// SPDX-License-Identifier: GPL-2.0
#include <linux/irqflags.h>
#include <linux/ktime.h>

#include "core/alloc.h"
#include "core/text.h"
#include "latency/tracker.h"

#define SETS			((u32)ARRAY_SIZE(ndm_tracker_usage))
#define EXPIRY_PERIOD_NS	(10ULL * NSEC_PER_SEC)

struct ndm_tracker_set *ndm_tracker_sets __read_mostly;
union ndm_tracker_usage ndm_tracker_usage[1 << NDM_TRACKER_SET_BITS] __cacheline_aligned;
atomic_t ndm_tracker_segments __cacheline_aligned;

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

/* The part of ndm_tracker_claim_in() that follows the first slot. */
struct ndm_tracker_entry *ndm_tracker_claim_later_slot(struct ndm_tracker_set *set,
						       unsigned long key)
{
	int slot;

	for (slot = 1; slot < NDM_TRACKER_SLOTS; slot++)
		if (ndm_tracker_claim_slot(set, slot, key))
			return &set->entries[slot];
	return NULL;
}

/**
 * ndm_tracker_rekey() - give a claimed entry another key
 * @entry: the entry
 * @key: the new key
 *
 * Return: the new entry, claimed, in place of @entry. If there is no room or the
 * key is taken, NULL, and @entry is still claimed.
 */
struct ndm_tracker_entry *ndm_tracker_rekey(struct ndm_tracker_entry *entry,
					    unsigned long key)
{
	struct ndm_tracker_entry *moved;
	u8 slot;

	moved = ndm_tracker_peek(key) ? NULL : ndm_tracker_add(key);
	if (!moved)
		return NULL;
	slot = moved->slot;
	*moved = *entry;
	moved->key = key;
	moved->slot = slot;
	ndm_tracker_remove(entry);
	return moved;
}

/*
 * Remove an entry if it began before @before_ns. Its age is tested before the
 * claim too, since a claim on a young entry could make its next event miss it.
 */
static void sweep_slot(struct ndm_tracker_set *set, int slot, u64 before_ns,
		       bool count)
{
	unsigned long key = READ_ONCE(set->keys[slot]);
	struct ndm_tracker_entry *entry;

	if (!key || key == NDM_TRACKER_CLAIMED ||
	    READ_ONCE(set->entries[slot].since_ns) >= before_ns)
		return;

	local_irq_disable();
	entry = ndm_tracker_claim(key);
	if (entry && entry->since_ns >= before_ns) {
		ndm_tracker_release(entry);
	} else if (entry) {
		if (count)
			ndm_tracker_count_lost(entry, &ndm_lost_tracker_expired);
		ndm_tracker_remove(entry);
	}
	local_irq_enable();
}

static void sweep(u64 before_ns, bool count)
{
	u32 set, slot;

	for (set = 0; set < SETS; set++)
		for (slot = 0; slot < NDM_TRACKER_SLOTS; slot++)
			if (READ_ONCE(ndm_tracker_usage[set].slots[slot]))
				sweep_slot(&ndm_tracker_sets[set], slot, before_ns,
					   count);
}

/* Remove the entries older than NDM_TRACKER_MAX_AGE_NS, and count them as lost. */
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
		used += hweight64(READ_ONCE(ndm_tracker_usage[set].any));
	ndm_text_add(text, "tracker_size: %u\ntracker_used: %u\n",
		     SETS * NDM_TRACKER_SLOTS, used);
	ndm_text_add(text, "tracker_silent_frees: %llu\n",
		     ndm_counter_read(&ndm_silent_frees));
}

static int tracker_init(void)
{
	u32 set, slot;

	ndm_tracker_sets = ndm_alloc(SETS * sizeof(*ndm_tracker_sets));
	if (!ndm_tracker_sets)
		return -ENOMEM;
	for (set = 0; set < SETS; set++) {
		ndm_tracker_sets[set].usage = &ndm_tracker_usage[set];
		for (slot = 0; slot < NDM_TRACKER_SLOTS; slot++)
			ndm_tracker_sets[set].entries[slot].slot = slot;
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
