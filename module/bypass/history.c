// SPDX-License-Identifier: GPL-2.0
/* The history_bypass file. */
#include "bypass/history.h"
#include "bypass/reasons.h"
#include "core/glance.h"
#include "core/registry.h"
#include "core/text.h"

/* A struct ndm_bypass_row, with its key in the order that folding needs. */
struct past_bypass {
	struct {
		u16 class;
		u16 reason;
		u32 iface;
		u32 target;
		u32 error;
		char prog_name[BPF_OBJ_NAME_LEN];
	} key;
	u64 count;
	u32 prog;
	u32 to_ifindex;
};

static enum ndm_grade appraise_bypass(const void *row, u64 *weight)
{
	const struct past_bypass *past = row;

	return past->key.class == NDM_NOISE ? NDM_GRADE_TRIVIAL : NDM_GRADE_MAJOR;
}

static void keep_latest_ids(void *to, const void *more)
{
	const struct past_bypass *later = more;
	struct past_bypass *past = to;

	past->prog = later->prog;
	past->to_ifindex = later->to_ifindex;
}

static void cells_past_bypass(struct ndm_text *text, const void *data)
{
	const struct past_bypass *past = data;
	struct ndm_bypass_row row = {
		.key.iface = past->key.iface ?: NDM_IFACE_MANY,
		.key.reason = past->key.reason,
		.key.class = past->key.class,
		.key.target = past->key.target,
		.key.error = past->key.error,
		.prog = past->prog,
		.to_ifindex = past->to_ifindex,
	};

	memcpy(row.key.prog_name, past->key.prog_name, sizeof(row.key.prog_name));
	ndm_cell_u64(text, past->count);
	ndm_cells_bypass(text, &row);
}

struct ndm_history ndm_bypass_history = {
	.name = "history_bypass",
	.type = {
		NDM_ROW_TYPE(struct past_bypass, key.class, key.reason, count),
		.merge_rest = keep_latest_ids,
		.appraise = appraise_bypass,
	},
	.tally_size = 8 * SZ_1K,
	.assured = 1,
	.cells = cells_past_bypass,
};

/* Note a CPU's count of @raw, which @more has named and classed. */
void ndm_remember_bypass(const struct ndm_bypass_key *raw, const struct ndm_bypass_row *more)
{
	struct past_bypass past = {
		.key.class = more->key.class,
		.key.reason = more->key.reason,
		.key.iface = more->key.iface,
		.key.target = more->key.target,
		.key.error = more->key.error,
		.count = more->count,
		.prog = more->prog,
		.to_ifindex = more->to_ifindex,
	};

	memcpy(past.key.prog_name, more->key.prog_name, sizeof(past.key.prog_name));
	if (ndm_glance_deduct(raw, sizeof(*raw), &past.count, 1))
		ndm_history_add(&ndm_bypass_history, &past, more->last);
}

void ndm_show_history_bypass(struct ndm_text *text)
{
	ndm_text_header(text, NDM_STEP_COLUMNS " COUNT " NDM_BYPASS_COLUMNS);
	ndm_history_show(&ndm_bypass_history, text);
}
