/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A merged table of counts by place, which never loses a count. When it is
 * full, the oldest rows of deleted places fold into rows whose place is
 * NDM_IFACE_MANY, and when there are none, so does the newcomer. Those summary
 * rows have room of their own. All of this needs the collector's lock.
 */
#ifndef NDM_IFACE_TABLE_H
#define NDM_IFACE_TABLE_H

#include "core/table.h"

#define NDM_IFACE_TABLE_MAX_KEY 24

/**
 * struct ndm_iface_table - the caller sets the first four
 * @table: its rows start with their key, which starts with a u32 place
 * @fold: add @row's counts to @wildcard
 * @to_wildcard: optional; blur more of a key than its place. The keys that this
 *	gives must fit in the room that ndm_iface_table_init() was told to keep.
 * @retired_ns: optional; another time since which a row cannot have grown
 * @limit: how many rows may name a place
 * @wildcards: rows that do not
 * @forgotten: ndm_registry_forgotten() at the last look
 * @retry_at: the jiffy until which there is no point in looking for room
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
