// SPDX-License-Identifier: GPL-2.0
#include "bypass/history.h"
#include "bypass/hooks.h"
#include "bypass/reasons.h"
#include "bypass/rows.h"
#include "core/cpu_table.h"
#include "core/registry.h"
#include "core/symbols.h"

#define BYPASS_ROWS	640
/* Each reason has a class of its own, and can also be noise. */
#define WILDCARDS	(2 * NDM_BYPASS_REASONS)

static struct ndm_counter bypass_events;
static struct ndm_counter lost_bypass_rows = NDM_LOST("bypass_rows", &bypass_events);
static struct ndm_counter aged_bypass_rows = NDM_AGED("bypass_rows");

static u64 add_row(void *to, const void *from)
{
	const struct ndm_bypass_row *more = from;
	struct ndm_bypass_row *row = to;

	if (more->last >= row->last) {
		row->last = more->last;
		row->prog = more->prog;
		row->to_ifindex = more->to_ifindex;
	}
	row->count += more->count;
	return more->count;
}

static void to_wildcard(void *data)
{
	struct ndm_bypass_row_key *key = data;

	key->target = NDM_TARGET_NONE;
	key->error = 0;
	memset(key->prog_name, 0, sizeof(key->prog_name));
}

struct ndm_iface_table ndm_bypass_rows = {
	.table = NDM_TABLE(struct ndm_bypass_row),
	.add = add_row,
	.aged = &aged_bypass_rows,
	.lost = &lost_bypass_rows,
	.to_wildcard = to_wildcard,
};

static const char *freed_in(const struct ndm_bypass_key *key)
{
	if (!key->freed_at || key->freed_at == NDM_SURELY_FREED)
		return "-";
	return ndm_symbol_name(ndm_locate(key->freed_at).symbol);
}

static struct ndm_bypass_row name_and_classify(const struct ndm_bypass_event *event)
{
	const struct ndm_bypass_key *key = &event->key;
	u8 reason = ndm_bypass_reason(key);
	struct ndm_bypass_row more = {
		.key.iface = key->iface,
		.key.reason = reason,
		.key.class = ndm_bypass_class(key, reason, freed_in(key)),
		.key.target = key->target,
		.key.error = key->error,
		.count = event->count,
		.last = ndm_widen_jiffy(event->last),
	};

	if (!ndm_is_trap(key->kind)) {
		memcpy(more.key.prog_name, event->prog_name, BPF_OBJ_NAME_LEN - 1);
		more.prog = key->prog;
		more.to_ifindex = key->to_ifindex;
	}
	return more;
}

/* Add a struct ndm_bypass_event that was drained from a CPU. */
void ndm_bypass_merge(const void *data)
{
	const struct ndm_bypass_event *event = data;
	const struct ndm_bypass_row more = name_and_classify(event);

	ndm_iface_table_merge(&ndm_bypass_rows, &more);
	ndm_count(&bypass_events, more.count);
	ndm_remember_bypass(&event->key, &more);
}

/* Tell the history of one that stays on its CPU. */
void ndm_bypass_glance(const void *data)
{
	const struct ndm_bypass_event *event = data;
	const struct ndm_bypass_row more = name_and_classify(event);

	ndm_remember_bypass(&event->key, &more);
}

/* Return whether the file has anything but noise. */
bool ndm_bypass_has_drops(void)
{
	const struct ndm_bypass_row *row;

	ndm_table_for_each(row, &ndm_bypass_rows.table)
		if (row->key.class != NDM_NOISE)
			return true;
	return false;
}

static void rows_collect(void)
{
	ndm_iface_table_fold_forgotten(&ndm_bypass_rows);
}

static void rows_reset(void)
{
	ndm_iface_table_clear(&ndm_bypass_rows);
}

static int rows_init(void)
{
	return ndm_iface_table_init(&ndm_bypass_rows, BYPASS_ROWS, WILDCARDS);
}

static void rows_exit(void)
{
	ndm_table_destroy(&ndm_bypass_rows.table);
}

struct ndm_component ndm_bypass_rows_component = {
	.counters = NDM_COUNTERS(&bypass_events, &lost_bypass_rows,
				 &aged_bypass_rows),
	.init = rows_init,
	.exit = rows_exit,
	.collect = rows_collect,
	.reset = rows_reset,
};
