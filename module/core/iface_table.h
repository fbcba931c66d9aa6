/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A merged table of counts by interface, which never loses a count.
 *
 * When the table is full, the oldest rows of deleted interfaces are folded:
 * their counts move to a wildcard row, whose interface is NDM_IFACE_MANY. That
 * is ageing, and goes on for ever on a host whose devices come and go. If there
 * is no such row to fold, a new key is counted in its wildcard row too. That is
 * lost detail, and means that the table is too small. Wildcard rows have room of
 * their own.
 *
 * Everything here needs the collector's lock.
 */
#ifndef NDM_IFACE_TABLE_H
#define NDM_IFACE_TABLE_H

#include "core/counter.h"
#include "core/table.h"

#define NDM_IFACE_TABLE_MAX_KEY 32

/**
 * struct ndm_backoff - keeps a slow search for room from being repeated in vain
 * @until: the jiffy before which there is no search, unless something is deleted
 * @retired: what ndm_registry_retired() returned before the last search
 */
struct ndm_backoff {
	u64 until;
	unsigned long retired;
};

bool ndm_backoff_allows(struct ndm_backoff *backoff);
void ndm_backoff_start(struct ndm_backoff *backoff);

/**
 * struct ndm_iface_table - the caller sets the first six
 * @table: each row starts with its key, and the key with a u32 interface id
 * @add: add the counts of @row to @to, and return how many events they are
 * @aged: counts the events of deleted interfaces that are in wildcard rows
 * @lost: counts the other events that are in wildcard rows
 * @to_wildcard: optional; clear more of a key than its interface. The keys that
 *	result must fit in the room that ndm_iface_table_init() keeps for them.
 * @retired_ns: optional; if the row of a live interface can no longer grow,
 *	return since when, and otherwise 0
 * @limit: how many rows may name an interface
 * @wildcards: how many wildcard rows there are
 * @forgotten: what ndm_registry_forgotten() returned the last time
 * @backoff: for the search for rows to fold
 */
struct ndm_iface_table {
	struct ndm_table table;
	u64 (*add)(void *to, const void *row);
	struct ndm_counter *aged;
	struct ndm_counter *lost;
	void (*to_wildcard)(void *key);
	u64 (*retired_ns)(const void *key);
	u32 limit;
	u32 wildcards;
	unsigned long forgotten;
	struct ndm_backoff backoff;
};

static inline u32 ndm_row_iface(const void *row)
{
	return *(const u32 *)row;
}

static inline u32 ndm_iface_table_room(const struct ndm_iface_table *counts)
{
	return counts->limit - (counts->table.used - counts->wildcards);
}

/* A search for room goes on until an eighth of the table is free. */
static inline bool ndm_iface_table_is_roomy(const struct ndm_iface_table *counts)
{
	return ndm_iface_table_room(counts) >= DIV_ROUND_UP(counts->limit, 8);
}

int ndm_iface_table_init(struct ndm_iface_table *counts, u32 limit, u32 wildcards);
bool ndm_iface_table_make_room(struct ndm_iface_table *counts, const void *key);
void *ndm_iface_table_get(struct ndm_iface_table *counts, const void *key);
void *ndm_iface_table_wildcard(struct ndm_iface_table *counts, const void *key);
void ndm_iface_table_counted(const struct ndm_iface_table *counts,
			     const void *row, u32 iface, u64 events);
void ndm_iface_table_merge(struct ndm_iface_table *counts, const void *more);
bool ndm_iface_table_has_ended(const struct ndm_iface_table *counts,
			       const void *key);
void ndm_iface_table_fold_if(struct ndm_iface_table *counts,
			     bool (*chosen)(const void *row, void *arg), void *arg);
void ndm_iface_table_fold_forgotten(struct ndm_iface_table *counts);
void ndm_iface_table_clear(struct ndm_iface_table *counts);

#endif
