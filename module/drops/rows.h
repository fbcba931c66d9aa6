/* SPDX-License-Identifier: GPL-2.0 */
/* The merged drop rows. All of this needs the collector's lock. */
#ifndef NDM_DROPS_ROWS_H
#define NDM_DROPS_ROWS_H

#include "core/component.h"
#include "core/iface_table.h"
#include "core/symbols.h"
#include "drops/key.h"

#define NDM_ENTRIES_MIN		16
#define NDM_ENTRIES_MAX		65536
/* There is a wildcard row for each class and reason that was folded. */
#define NDM_DROP_WILDCARDS	512

/* A struct ndm_drop_key after its location was named and its class chosen. */
struct ndm_row_key {
	u32 iface;
	u32 reason;
	u32 class;
	u32 proto;
	struct ndm_location location;
};

struct ndm_drop_sums {
	u64 count;
	u64 packets;
	u64 bytes;
};

/* A row's count is 0 while only a sample of it has been collected. */
struct ndm_drop_row {
	struct ndm_row_key key;
	u64 id;
	struct ndm_drop_sums sums;
	u64 last;
};

extern struct ndm_component ndm_rows_component;
extern struct ndm_iface_table ndm_rows;
/* The entries parameter. */
extern unsigned int ndm_entries;

void ndm_rows_merge(const void *count);
struct ndm_drop_row *ndm_row_for(const struct ndm_drop_key *key);

static inline void ndm_sums_add(struct ndm_drop_sums *to,
				const struct ndm_drop_sums *more)
{
	to->count += more->count;
	to->packets += more->packets;
	to->bytes += more->bytes;
}

#endif
