/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A merged table of counts by place, which never loses a count. When it is
 * full, the oldest rows of deleted places fold into rows whose place is
 * NDM_PLACE_MANY, and when there are none, so does the newcomer. Those summary
 * rows have room of their own. All of this needs the collector's lock.
 */
#ifndef NDM_LEDGER_H
#define NDM_LEDGER_H

#include "core/table.h"

#define NDM_LEDGER_MAX_KEY 24

/**
 * struct ndm_ledger - the caller sets the first four
 * @table: its rows start with their key, which starts with a u32 place
 * @fold: add @row's counts to @summary
 * @summarize: optional; blur more of a key than its place. The keys that this
 *	gives must fit in the room that ndm_ledger_init() was told to keep.
 * @retired_ns: optional; another time since which a row cannot have grown
 * @limit: how many rows may name a place
 * @summaries: rows that do not
 * @forgotten: ndm_registry_forgotten() at the last look
 * @retry_at: the jiffy until which there is no point in looking for room
 */
struct ndm_ledger {
	struct ndm_table table;
	void (*fold)(void *summary, const void *row);
	void (*summarize)(void *key);
	u64 (*retired_ns)(const void *row);
	u32 limit;
	u32 summaries;
	unsigned long forgotten;
	u64 retry_at;
};

static inline u32 ndm_row_place(const void *row)
{
	return *(const u32 *)row;
}

static inline u32 ndm_ledger_room(const struct ndm_ledger *ledger)
{
	return ledger->limit - (ledger->table.used - ledger->summaries);
}

int ndm_ledger_init(struct ndm_ledger *ledger, u32 limit, u32 summaries);
void *ndm_ledger_get(struct ndm_ledger *ledger, const void *key);
void *ndm_ledger_summary(struct ndm_ledger *ledger, const void *key);
void ndm_ledger_make_room(struct ndm_ledger *ledger);
void ndm_ledger_fold_if(struct ndm_ledger *ledger,
			bool (*chosen)(const void *row, void *arg), void *arg);
void ndm_ledger_fold_forgotten(struct ndm_ledger *ledger);
void ndm_ledger_clear(struct ndm_ledger *ledger);

#endif
