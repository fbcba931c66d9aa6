// SPDX-License-Identifier: GPL-2.0
/* Our own copy of the names of reasons, as a subsystem's go with its module. */
#include "compat/skb_events.h"
#include "core/symbols.h"
#include "core/table.h"
#include "core/text.h"
#include "drops/reasons.h"

#define MAX_REASONS 1024

struct reason {
	u64 key;
	u16 symbol;
};

static struct ndm_table reasons = NDM_TABLE(struct reason);

/* A foreign subnet's broadcast gets this too, like a packet that was not routed. */
static u32 not_forwarding __read_mostly = NDM_REASON_VAGUE;

/* Whether the class of a drop depends on its traits. Any context. */
bool ndm_reason_is_unclear(u32 reason)
{
	return reason == NDM_REASON_VAGUE || reason == not_forwarding;
}

static void learn(u32 reason, const char *name)
{
	u64 key = reason;
	struct reason *row;
	u16 symbol;

	if (ndm_table_find(&reasons, &key))
		return;
	if (!strcmp(name, "IP_INADDRERRORS"))
		not_forwarding = reason;
	symbol = ndm_symbol_intern(name, "-");
	row = symbol != NDM_SYMBOL_MANY ? ndm_table_get(&reasons, &key) : NULL;
	if (row)
		row->symbol = symbol;
}

/* The kernel's name without its prefix, or NULL. */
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

/* Subsystems register as their module loads, which causes a collection. */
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
