// SPDX-License-Identifier: GPL-2.0
/*
 * We keep our own copy of the names of reasons, because the names that a
 * subsystem registered go away with its module.
 */
#include "compat/skb_events.h"
#include "core/symbols.h"
#include "core/table.h"
#include "core/text.h"
#include "drops/classes.h"
#include "drops/reasons.h"

#define MAX_REASONS	1024

struct reason {
	u64 key;
	u16 symbol;
};

u32 ndm_firewall_reason __read_mostly = NDM_REASON_VAGUE;

static struct ndm_table reasons = NDM_TABLE(struct reason);

u32 ndm_tested_flags[NDM_REASON_SUBSYSTEMS][NDM_REASONS_EACH] __read_mostly;

static void learn(u32 reason, const char *name)
{
	u32 *pkt_flags = ndm_tested_flags_of(reason);
	u64 key = reason;
	struct reason *row;
	u16 symbol;

	if (ndm_table_find(&reasons, &key))
		return;
	if (!strcmp(name, "NETFILTER_DROP"))
		ndm_firewall_reason = reason;
	if (pkt_flags)
		WRITE_ONCE(*pkt_flags, ndm_class_flags(name));
	symbol = ndm_symbol_intern(name, "-");
	row = symbol != NDM_SYMBOL_MANY ? ndm_table_get(&reasons, &key) : NULL;
	if (row)
		row->symbol = symbol;
}

/* Return the kernel's name without its prefix, or NULL if it has none. */
const char *ndm_reason_name(u32 reason)
{
	u64 key = reason;
	const struct reason *row = ndm_table_find(&reasons, &key);

	return row ? ndm_symbol_name(row->symbol) : NULL;
}

void ndm_cell_reason(struct ndm_text *text, u32 reason)
{
	const char *name = ndm_reason_name(reason);

	if (name)
		ndm_cell(text, "%s", name);
	else if (reason == NDM_REASON_MANY)
		ndm_cell(text, "*");
	else
		ndm_cell(text, "0x%x", reason);
}

/* A subsystem registers its reasons as it loads, which causes a collection. */
static void reasons_collect(void)
{
	ndm_list_subsys_reasons(learn);
}

static int reasons_init(void)
{
	int err = ndm_table_init(&reasons, MAX_REASONS);

	if (!err)
		ndm_list_core_reasons(learn);
	return err;
}

static void reasons_exit(void)
{
	ndm_table_destroy(&reasons);
}

struct ndm_component ndm_reasons_component = {
	.init = reasons_init,
	.exit = reasons_exit,
	.collect = reasons_collect,
};
