/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A merged table of counts by interface, which never loses a count.
 *
 * When the table is full, the oldest rows of deleted interfaces are folded:
 * their counts move to a wildcard row, whose interface is NDM_IFACE_MANY. If
 * there is no such row to fold, a new key is counted in its wildcard row too.
 * Wildcard rows have room of their own.
 *
 * Everything here needs the collector's lock.
 */
#ifndef NDM_IFACE_TABLE_H
#define NDM_IFACE_TABLE_H

#include "core/table.h"

#define NDM_IFACE_TABLE_MAX_KEY 24

/**
 * struct ndm_iface_table - the caller sets the first four
 * @table: each row starts with its key, and the key with a u32 interface id
 * @fold: add the counts of @row to @wildcard
 * @to_wildcard: optional; clear more of a key than its interface. The keys that
 *	result must fit in the room that ndm_iface_table_init() keeps for them.
 * @retired_ns: optional; if the row of a live interface can no longer grow,
 *	return since when, and otherwise 0
 * @limit: how many rows may name an interface
 * @wildcards: how many wildcard rows there are
 * @forgotten: what ndm_registry_forgotten() returned the last time
 * @retry_at: the jiffy before which no room is looked for, after a vain search
 */
struct ndm_iface_table {
	struct ndm_table table;
	void (*fold)(void *wildcard, const void *row);
	void (*to_wildcard)(void *key);
	u64 (*retired_ns)(const void *row);
	u32 limit;
	u32 wildcards;
	unsigned long forgotten;
	u64 retry_at;
};

static inline u32 ndm_row_iface(const void *row)
{
	return *(const u32 *)row;
}

static inline u32 ndm_iface_table_room(const struct ndm_iface_table *counts)
{
	return counts->limit - (counts->table.used - counts->wildcards);
}

int ndm_iface_table_init(struct ndm_iface_table *counts, u32 limit, u32 wildcards);
void *ndm_iface_table_get(struct ndm_iface_table *counts, const void *key);
void *ndm_iface_table_wildcard(struct ndm_iface_table *counts, const void *key);
void ndm_iface_table_make_room(struct ndm_iface_table *counts);
void ndm_iface_table_fold_if(struct ndm_iface_table *counts,
			     bool (*chosen)(const void *row, void *arg), void *arg);
void ndm_iface_table_fold_forgotten(struct ndm_iface_table *counts);
void ndm_iface_table_clear(struct ndm_iface_table *counts);

#endif
