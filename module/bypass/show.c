// SPDX-License-Identifier: GPL-2.0
/* The bypass file, and its lines in the summary. */
#include <linux/math64.h>

#include "bypass/hooks.h"
#include "bypass/reasons.h"
#include "bypass/rows.h"
#include "core/registry.h"
#include "core/summary.h"

#define SUMMARY_ROWS	4
#define SUMMARY_COLUMNS	"  COUNT    LAST CLASS  " NDM_SUMMARY_IFACE
#define REASON_WIDTH	(NDM_SUMMARY_WIDTH - (sizeof(SUMMARY_COLUMNS) - 1))

#define ERROR(name) { name, #name }

/* What XDP fails with. The kernel's own list of names is optional. */
static const struct {
	u32 number;
	const char *name;
} errors[] = {
	ERROR(EBADRQC), ERROR(EBUSY), ERROR(EINVAL), ERROR(EMSGSIZE),
	ERROR(ENETDOWN), ERROR(ENOBUFS), ERROR(ENODEV), ERROR(ENOENT),
	ERROR(ENOMEM), ERROR(ENOSPC), ERROR(ENXIO), ERROR(EOPNOTSUPP),
	ERROR(EOVERFLOW),
};

static const char *const targets[] = {
	[NDM_TARGET_NONE] = "-",
	[NDM_TARGET_DEV] = "dev",
	[NDM_TARGET_CPU] = "cpu",
	[NDM_TARGET_SOCKET] = "socket",
};

static int by_class_then_count(const void *left, const void *right)
{
	const struct ndm_bypass_row *a = left, *b = right;

	return ndm_compare(a->key.class, b->key.class) ?:
	       ndm_compare(b->count, a->count) ?:
	       memcmp(&a->key, &b->key, sizeof(a->key));
}

static void cell_error(struct ndm_text *text, u32 error)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(errors); i++) {
		if (errors[i].number == error) {
			ndm_cell(text, "%s", errors[i].name);
			return;
		}
	}
	ndm_cell_u64_if(text, error, error);
}

static void cells_xdp(struct ndm_text *text, const struct ndm_bypass_row *row)
{
	int i;

	if (row->key.iface == NDM_IFACE_MANY) {
		for (i = 0; i < 5; i++)
			ndm_cell(text, "*");
		return;
	}
	ndm_cell_u64_if(text, row->prog, row->prog);
	if (row->key.prog_name[0])
		ndm_cell_name(text, row->key.prog_name);
	else
		ndm_cell(text, "-");
	cell_error(text, row->key.error);
	ndm_cell(text, "%s", targets[row->key.target]);
	ndm_cell_u64_if(text, row->to_ifindex, row->to_ifindex);
}

/* Write the cells of NDM_BYPASS_COLUMNS. */
void ndm_cells_bypass(struct ndm_text *text, const struct ndm_bypass_row *row)
{
	ndm_cell(text, "%s", ndm_class_name(row->key.class));
	ndm_cell(text, "%s", ndm_bypass_source_name(row->key.reason));
	ndm_cell(text, "%s", ndm_bypass_reason_name(row->key.reason));
	ndm_cells_iface(text, row->key.iface);
	cells_xdp(text, row);
}

void ndm_show_bypass(struct ndm_text *text)
{
	const struct ndm_bypass_row *row;

	ndm_text_header(text, "COUNT AGE_MS " NDM_BYPASS_COLUMNS);
	ndm_table_sort(&ndm_bypass_rows.table, by_class_then_count);
	ndm_table_for_each(row, &ndm_bypass_rows.table) {
		ndm_cell_u64(text, row->count);
		ndm_cell_age(text, row->last);
		ndm_cells_bypass(text, row);
	}
}

static void summarize_row(struct ndm_text *text, const struct ndm_bypass_row *row)
{
	char reason[NDM_SUMMARY_WIDTH];

	ndm_summary_count(text, row->count);
	ndm_summary_age(text, div_u64(get_jiffies_64() - row->last, HZ));
	ndm_text_add(text, "%-6s ", ndm_class_name(row->key.class));
	ndm_summary_iface(text, row->key.iface);
	snprintf(reason, sizeof(reason), "%s %s",
		 ndm_bypass_reason_name(row->key.reason), row->key.prog_name);
	ndm_text_add_cut(text, strim(reason), REASON_WIDTH);
	ndm_text_add(text, "\n");
}

void ndm_summarize_bypass(struct ndm_text *text)
{
	const struct ndm_bypass_row *row;
	unsigned int rows = 0;
	u64 rest = 0;

	if (!ndm_bypass_has_drops())
		return;
	ndm_text_add(text, "\nDrops by XDP and devices\n" SUMMARY_COLUMNS "REASON\n");
	ndm_table_sort(&ndm_bypass_rows.table, by_class_then_count);
	ndm_table_for_each(row, &ndm_bypass_rows.table) {
		if (row->key.class == NDM_NOISE)
			break;
		if (++rows <= SUMMARY_ROWS)
			summarize_row(text, row);
		else
			rest += row->count;
	}
	if (!rest)
		return;

	rows -= SUMMARY_ROWS;
	ndm_summary_count(text, rest);
	ndm_text_add(text, "in %u other row%s\n", rows, rows == 1 ? "" : "s");
}
