// SPDX-License-Identifier: GPL-2.0
/* The lines of the summary file about drops. */
#include <linux/math64.h>

#include "bypass/hooks.h"
#include "compat/skb_events.h"
#include "core/summary.h"
#include "drops/classes.h"
#include "drops/files.h"
#include "drops/reasons.h"
#include "drops/rows.h"

#define COLUMNS		"  COUNT    LAST CLASS  " NDM_SUMMARY_IFACE
#define REASON_WIDTH	(NDM_SUMMARY_WIDTH - (sizeof(COLUMNS) - 1))

/* Each class has its own share, so that many small losses cannot hide a rule. */
static const unsigned int most_rows[NDM_NOISE] = {
	[NDM_LOSS] = 5,
	[NDM_POLICY] = 3,
	[NDM_STRAY] = 2,
};

static int by_class_then_count(const void *left, const void *right)
{
	const struct ndm_drop_row *a = left, *b = right;

	return ndm_compare(a->key.class, b->key.class) ?:
	       ndm_compare(b->sums.count, a->sums.count) ?:
	       ndm_compare(a->id, b->id);
}

/* Where the kernel gives no reason that has a name, the function says more. */
static void add_reason(struct ndm_text *text, const struct ndm_row_key *key)
{
	const char *reason = ndm_reason_name(key->reason);
	char place[NDM_SUMMARY_WIDTH];

	if (!reason || key->reason == NDM_REASON_VAGUE) {
		snprintf(place, sizeof(place), "in %s",
			 ndm_symbol_name(key->location.symbol));
		reason = place;
	}
	ndm_text_add_cut(text, reason, REASON_WIDTH);
}

static void add_row(struct ndm_text *text, const struct ndm_drop_row *row)
{
	ndm_summary_count(text, row->sums.count);
	ndm_summary_age(text, div_u64(get_jiffies_64() - row->last, HZ));
	ndm_text_add(text, "%-6s ", ndm_class_name(row->key.class));
	ndm_summary_iface(text, row->key.iface);
	add_reason(text, &row->key);
	ndm_text_add(text, "\n");
}

/* Show the largest rows of a class, and add its others up in one line. */
static void add_class(struct ndm_text *text, enum ndm_class class)
{
	const struct ndm_drop_row *row;
	u64 rest = 0, last = 0;
	unsigned int rows = 0;

	ndm_table_for_each(row, &ndm_rows.table) {
		if (row->key.class != class || !row->sums.count)
			continue;
		if (++rows <= most_rows[class]) {
			add_row(text, row);
		} else {
			rest += row->sums.count;
			last = max(last, row->last);
		}
	}
	if (!rest)
		return;

	rows -= most_rows[class];
	ndm_summary_count(text, rest);
	ndm_summary_age(text, div_u64(get_jiffies_64() - last, HZ));
	ndm_text_add(text, "%-6s in %u other row%s\n", ndm_class_name(class), rows,
		     rows == 1 ? "" : "s");
}

static bool has_more_than_noise(void)
{
	const struct ndm_drop_row *row;

	ndm_table_for_each(row, &ndm_rows.table)
		if (row->key.class != NDM_NOISE && row->sums.count)
			return true;
	return false;
}

void ndm_summarize_drops(struct ndm_text *text)
{
	enum ndm_class class;

	if (!has_more_than_noise()) {
		if (!ndm_bypass_has_drops())
			ndm_text_add(text, "\nNo packet was seen to be dropped.\n");
		return;
	}
	ndm_text_add(text, "\nDrops\n" COLUMNS "REASON\n");
	ndm_table_sort(&ndm_rows.table, by_class_then_count);
	for (class = 0; class < NDM_NOISE; class++)
		add_class(text, class);
}
