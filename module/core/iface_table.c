// SPDX-License-Identifier: GPL-2.0
#include <linux/jiffies.h>
#include <linux/math64.h>
#include <linux/sched.h>

#include "core/iface_table.h"
#include "core/registry.h"

/* No interface has this id, so it can mark a row that was folded. */
#define FOLDED		0
#define AGE_STEPS	8
#define BACKOFF		HZ

struct age_limit {
	const struct ndm_iface_table *counts;
	u64 retired_by_ns;
};

/* Return whether a search may begin now. */
bool ndm_backoff_allows(struct ndm_backoff *backoff)
{
	unsigned long retired = ndm_registry_retired();

	if (retired == backoff->retired &&
	    time_before64(get_jiffies_64(), backoff->until))
		return false;
	backoff->retired = retired;
	backoff->until = 0;
	return true;
}

/* The search has found all that there is. */
void ndm_backoff_start(struct ndm_backoff *backoff)
{
	backoff->until = get_jiffies_64() + BACKOFF;
}

/* Allocate @limit rows that name an interface, and @wildcards that do not. */
int ndm_iface_table_init(struct ndm_iface_table *counts, u32 limit, u32 wildcards)
{
	if (WARN_ON_ONCE(counts->table.key_size > NDM_IFACE_TABLE_MAX_KEY))
		return -EINVAL;
	counts->limit = limit;
	counts->wildcards = 0;
	counts->backoff.until = 0;
	return ndm_table_init(&counts->table, limit + wildcards);
}

/* Find or add the wildcard row that stands for @key. */
void *ndm_iface_table_wildcard(struct ndm_iface_table *counts, const void *key)
{
	u32 wide_key[NDM_IFACE_TABLE_MAX_KEY / sizeof(u32)] __aligned(8);
	u32 used = counts->table.used;
	void *row;

	memcpy(wide_key, key, min(counts->table.key_size, sizeof(wide_key)));
	wide_key[0] = NDM_IFACE_MANY;
	if (counts->to_wildcard)
		counts->to_wildcard(wide_key);
	row = ndm_table_get(&counts->table, wide_key);
	counts->wildcards += counts->table.used - used;
	return row;
}

static u64 retired_ns(const struct ndm_iface_table *counts, const void *key)
{
	u64 ns = ndm_iface_retired_ns(ndm_row_iface(key));

	return !ns && counts->retired_ns ? counts->retired_ns(key) : ns;
}

/* Return whether what @key describes is gone, so that giving it up is ageing. */
bool ndm_iface_table_has_ended(const struct ndm_iface_table *counts,
			       const void *key)
{
	return ndm_iface_forgotten(ndm_row_iface(key)) || retired_ns(counts, key);
}

static void fold(struct ndm_iface_table *counts, void *row)
{
	bool ended = ndm_iface_table_has_ended(counts, row);

	ndm_count(ended ? counts->aged : counts->lost,
		  counts->add(ndm_iface_table_wildcard(counts, row), row));
	*(u32 *)row = FOLDED;
}

static bool is_folded(const void *row)
{
	return ndm_row_iface(row) == FOLDED;
}

/* Fold the rows that @chosen picks. Other rows may move. */
void ndm_iface_table_fold_if(struct ndm_iface_table *counts,
			     bool (*chosen)(const void *row, void *arg), void *arg)
{
	void *row;

	ndm_table_for_each(row, &counts->table) {
		cond_resched();
		if (ndm_row_iface(row) != NDM_IFACE_MANY && chosen(row, arg))
			fold(counts, row);
	}
	ndm_table_remove_if(&counts->table, is_folded);
}

static bool is_too_old(const void *row, void *arg)
{
	const struct age_limit *age = arg;
	u64 ns = retired_ns(age->counts, row);

	return ns && ns <= age->retired_by_ns;
}

/* Fold retired rows, oldest first, until the table is roomy. */
static void fold_oldest(struct ndm_iface_table *counts)
{
	struct age_limit age = { .counts = counts };
	u64 oldest = U64_MAX, newest = 0, ns;
	void *row;
	int step;

	ndm_table_for_each(row, &counts->table) {
		cond_resched();
		ns = retired_ns(counts, row);
		oldest = ns ? min(oldest, ns) : oldest;
		newest = max(newest, ns);
	}
	if (!newest)
		return;

	for (step = 1; step <= AGE_STEPS; step++) {
		age.retired_by_ns = oldest + div_u64((newest - oldest) * step,
						     AGE_STEPS);
		ndm_iface_table_fold_if(counts, is_too_old, &age);
		if (ndm_iface_table_is_roomy(counts))
			break;
	}
}

/**
 * ndm_iface_table_make_room() - age the table, if a key would not fit otherwise
 * @counts: the table; its rows may move
 * @key: the full key
 *
 * Return: false if @key needs a new row, and live interfaces hold them all.
 */
bool ndm_iface_table_make_room(struct ndm_iface_table *counts, const void *key)
{
	u32 iface = ndm_row_iface(key);

	if (ndm_iface_table_room(counts) || iface == NDM_IFACE_MANY ||
	    ndm_iface_forgotten(iface) || ndm_table_find(&counts->table, key))
		return true;
	if (!ndm_backoff_allows(&counts->backoff))
		return false;

	fold_oldest(counts);
	if (ndm_iface_table_room(counts))
		return true;
	ndm_backoff_start(&counts->backoff);
	return false;
}

/**
 * ndm_iface_table_get() - find or add the row in which to count @key
 * @counts: the table; its other rows may move
 * @key: the full key
 *
 * Return: that key's row or else its wildcard row, never NULL.
 */
void *ndm_iface_table_get(struct ndm_iface_table *counts, const void *key)
{
	u32 iface = ndm_row_iface(key);

	if (iface == NDM_IFACE_MANY || !ndm_iface_keep_name(iface) ||
	    !ndm_iface_table_make_room(counts, key))
		return ndm_iface_table_wildcard(counts, key);
	return ndm_table_get(&counts->table, key);
}

/**
 * ndm_iface_table_counted() - account for new events that may have no device
 * @counts: the table
 * @row: the row to which they were added; only a wildcard row matters
 * @iface: the interface that the probe saw
 * @events: how many they are
 */
void ndm_iface_table_counted(const struct ndm_iface_table *counts,
			     const void *row, u32 iface, u64 events)
{
	if (ndm_row_iface(row) == NDM_IFACE_MANY)
		ndm_count(ndm_iface_forgotten(iface) ? counts->aged : counts->lost,
			  events);
}

/* Add @more, which has the form of a row. Other rows may move. */
void ndm_iface_table_merge(struct ndm_iface_table *counts, const void *more)
{
	void *row = ndm_iface_table_get(counts, more);

	ndm_iface_table_counted(counts, row, ndm_row_iface(more),
				counts->add(row, more));
}

static bool is_forgotten(const void *row, void *unused)
{
	return ndm_iface_forgotten(ndm_row_iface(row));
}

/*
 * Fold the rows of interfaces that the registry has forgotten. A component
 * calls this in each collection.
 */
void ndm_iface_table_fold_forgotten(struct ndm_iface_table *counts)
{
	if (counts->forgotten == ndm_registry_forgotten())
		return;
	counts->forgotten = ndm_registry_forgotten();
	ndm_iface_table_fold_if(counts, is_forgotten, NULL);
}

void ndm_iface_table_clear(struct ndm_iface_table *counts)
{
	ndm_table_truncate(&counts->table, 0);
	counts->wildcards = 0;
}
