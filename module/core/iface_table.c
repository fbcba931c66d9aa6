// SPDX-License-Identifier: GPL-2.0
#include <linux/jiffies.h>
#include <linux/math64.h>
#include <linux/sched.h>

#include "core/iface_table.h"
#include "core/registry.h"

/* No interface has this id, so it can mark a row that was folded. */
#define FOLDED		0
#define AGE_STEPS	8
#define RETRY_AFTER	(HZ / 10)

struct age_limit {
	const struct ndm_iface_table *counts;
	u64 retired_by_ns;
};

/* Allocate @limit rows that name an interface, and @wildcards that do not. */
int ndm_iface_table_init(struct ndm_iface_table *counts, u32 limit, u32 wildcards)
{
	if (WARN_ON_ONCE(counts->table.key_size > NDM_IFACE_TABLE_MAX_KEY))
		return -EINVAL;
	counts->limit = limit;
	counts->wildcards = 0;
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
		if (ndm_row_iface(row) == NDM_IFACE_MANY || !chosen(row, arg))
			continue;
		counts->fold(ndm_iface_table_wildcard(counts, row), row);
		*(u32 *)row = FOLDED;
	}
	ndm_table_remove_if(&counts->table, is_folded);
}

static u64 retired_ns(const struct ndm_iface_table *counts, const void *row)
{
	u64 ns = ndm_iface_retired_ns(ndm_row_iface(row));

	return !ns && counts->retired_ns ? counts->retired_ns(row) : ns;
}

static bool is_too_old(const void *row, void *arg)
{
	const struct age_limit *age = arg;
	u64 ns = retired_ns(age->counts, row);

	return ns && ns <= age->retired_by_ns;
}

/* Fold retired rows, oldest first, until an eighth of the table is free. */
static void fold_oldest(struct ndm_iface_table *counts)
{
	u32 wanted = DIV_ROUND_UP(counts->limit, 8);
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
		if (ndm_iface_table_room(counts) >= wanted)
			break;
	}
}

/* Fold old rows, unless that was just tried in vain. Rows may move. */
void ndm_iface_table_make_room(struct ndm_iface_table *counts)
{
	u32 room = ndm_iface_table_room(counts);

	if (time_before64(get_jiffies_64(), counts->retry_at))
		return;
	fold_oldest(counts);
	if (ndm_iface_table_room(counts) == room)
		counts->retry_at = get_jiffies_64() + RETRY_AFTER;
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
	void *row;

	if (iface == NDM_IFACE_MANY || !ndm_iface_keep_name(iface))
		return ndm_iface_table_wildcard(counts, key);

	row = ndm_table_find(&counts->table, key);
	if (row)
		return row;

	if (!ndm_iface_table_room(counts))
		ndm_iface_table_make_room(counts);
	if (!ndm_iface_table_room(counts))
		return ndm_iface_table_wildcard(counts, key);
	return ndm_table_get(&counts->table, key);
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
	counts->retry_at = 0;
}
