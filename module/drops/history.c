// SPDX-License-Identifier: GPL-2.0
/* The history and history_flows files. */
#include "core/glance.h"
#include "drops/classes.h"
#include "drops/files.h"
#include "drops/history.h"
#include "drops/reasons.h"

/*
 * A drop row with all that names it, as the row itself may be folded long before
 * its past is. The reason is one more than the kernel's, which makes 0 stand for
 * NDM_REASON_MANY.
 */
struct past_owner {
	u32 class;
	u32 reason;
	u32 iface;
	u32 proto;
	struct ndm_location location;
	u64 id;
};

struct past_drops {
	struct past_owner key;
	u64 count;
	u64 more_packets;
	u64 bytes;
};

struct past_flow {
	struct {
		struct past_owner owner;
		struct ndm_flow flow;
	} key;
	u64 samples;
	u64 estimate;
	struct ndm_flow_details details;
};

/*
 * A scan brings newcomers without end. To rank them, only to leave most out again,
 * would cost more than all else that is done for a drop. So in a crowded step, each
 * drop row gets only this many more.
 */
#define MAX_NEWCOMERS 8

/* This is a cache by the id of the drop row. A miss only lets more in. */
static struct newcomers {
	u64 owner;
	u32 step;
	u32 count;
} newcomers[16];

static struct past_owner past_owner(const struct ndm_drop_row *row)
{
	return (struct past_owner){
		.class = row->key.class,
		.reason = row->key.reason + 1,
		.iface = row->key.iface,
		.proto = row->key.proto,
		.location = row->key.location,
		.id = row->id,
	};
}

static void cell_id(struct ndm_text *text, const struct past_owner *owner)
{
	if (owner->id)
		ndm_cell_u64(text, owner->id);
	else
		ndm_cell(text, "*");
}

static void cells_owner(struct ndm_text *text, const struct past_owner *owner)
{
	struct ndm_row_key key = {
		.class = owner->class,
		.reason = owner->reason - 1,
		.iface = NDM_IFACE_MANY,
		.proto = NDM_PROTO_MANY,
		.location.symbol = NDM_SYMBOL_MANY,
	};

	if (owner->id) {
		key.iface = owner->iface;
		key.proto = owner->proto;
		key.location = owner->location;
	}
	ndm_cells_row_key(text, &key);
}

static enum ndm_grade appraise_drops(const void *row, u64 *weight)
{
	const struct past_drops *drops = row;

	if (drops->key.class == NDM_NOISE)
		return NDM_GRADE_TRIVIAL;
	return drops->key.class == NDM_STRAY ? NDM_GRADE_MINOR : NDM_GRADE_MAJOR;
}

static void cells_drops(struct ndm_text *text, const void *row)
{
	const struct past_drops *drops = row;

	cell_id(text, &drops->key);
	ndm_cell_u64(text, drops->count);
	ndm_cell_u64(text, drops->count + drops->more_packets);
	ndm_cell_u64(text, drops->bytes);
	cells_owner(text, &drops->key);
}

struct ndm_history ndm_drop_history = {
	.name = "history_rows",
	.type = {
		NDM_ROW_TYPE(struct past_drops, key.class, key.reason, bytes),
		.appraise = appraise_drops,
	},
	.tally_size = 36 * SZ_1K,
	.assured = 4,
	.cells = cells_drops,
};

/* Note a CPU's @count, which belongs to the merged row @owner. */
void ndm_remember_drops(const struct ndm_drop_row *owner, const struct ndm_drop_count *count)
{
	u64 sums[] = { count->count, count->more_packets, count->bytes };
	struct past_drops drops = { .key = past_owner(owner) };

	if (!ndm_glance_deduct(&count->key, sizeof(count->key), sums, ARRAY_SIZE(sums)))
		return;
	drops.count = sums[0];
	drops.more_packets = sums[1];
	drops.bytes = sums[2];
	ndm_history_add(&ndm_drop_history, &drops, count->last);
}

void ndm_glance_at_drops(const void *data)
{
	const struct ndm_drop_count *count = data;

	ndm_remember_drops(ndm_row_for(&count->key), count);
}

void ndm_show_history(struct ndm_text *text)
{
	ndm_text_header(text, NDM_STEP_COLUMNS " ID COUNT PACKETS BYTES " NDM_ROW_KEY_COLUMNS);
	ndm_history_show(&ndm_drop_history, text);
}

void ndm_drop_history_status(struct ndm_text *text)
{
	ndm_text_add(text, "history_expired_drops: %llu\n", ndm_drop_history.shelf.expired);
}

/* Scans leave flows of one sample all day, and a flood gives each a great weight. */
static enum ndm_grade appraise_flow(const void *row, u64 *weight)
{
	const struct past_flow *flow = row;

	*weight = ndm_proven(flow->estimate, flow->samples) + 1;
	if (flow->key.owner.class == NDM_NOISE)
		return NDM_GRADE_TRIVIAL;
	if (flow->key.owner.class != NDM_LOSS && flow->samples == 1)
		return NDM_GRADE_MINOR;
	return NDM_GRADE_MAJOR;
}

static void merge_details(void *to, const void *more)
{
	const struct past_flow *other = more;
	struct past_flow *flow = to;

	ndm_flow_details_merge(&flow->details, &other->details);
}

static void cells_past_flow(struct ndm_text *text, const void *row)
{
	const struct past_flow *flow = row;

	cell_id(text, &flow->key.owner);
	ndm_cell_u64(text, flow->estimate);
	ndm_cell_u64(text, flow->samples);
	cells_owner(text, &flow->key.owner);
	ndm_cells_flow(text, &flow->key.flow);
	ndm_cells_flow_details(text, &flow->key.flow, &flow->details);
}

struct ndm_history ndm_flow_history = {
	.name = "history_flows",
	.type = {
		NDM_ROW_TYPE(struct past_flow, key.owner.class, key.owner, estimate),
		.only_heaviest = true,
		.merge_rest = merge_details,
		.appraise = appraise_flow,
	},
	.tally_size = 32 * SZ_1K,
	.assured = 1,
	.cells = cells_past_flow,
};

/* Note a CPU's samples of one flow, whose drop has the merged row @owner. */
void ndm_remember_flow(const struct ndm_drop_row *owner, const struct ndm_flow_count *count)
{
	u64 sums[] = { count->weights.samples, count->weights.estimate };
	struct past_flow past = {
		.key = { past_owner(owner), count->key.flow },
		.details = count->details,
	};

	if (!ndm_glance_deduct(&count->key, sizeof(count->key), sums, ARRAY_SIZE(sums)))
		return;
	past.samples = sums[0];
	past.estimate = max(sums[0], sums[1]);
	ndm_history_add(&ndm_flow_history, &past, count->weights.last);
}

/* Return whether the drop row with this @id may bring one more newcomer. */
static bool admits_newcomer(u64 id)
{
	struct newcomers *own = &newcomers[id & (ARRAY_SIZE(newcomers) - 1)];
	u32 step = ndm_history_open_step();

	if (own->owner != id || own->step != step)
		*own = (struct newcomers){ .owner = id, .step = step };
	if (own->count == MAX_NEWCOMERS)
		return false;
	own->count++;
	return true;
}

/*
 * Do what ndm_remember_flow() does, for one sample of a newcomer. Return false if it
 * was left out, as the next newcomers of @owner may be.
 */
bool ndm_remember_newcomer(const struct ndm_drop_row *owner, const struct ndm_flow_count *count)
{
	if (ndm_tally_lacks_room(&ndm_flow_history.shelf.tally) && ndm_glance_is_idle() &&
	    !admits_newcomer(owner->id)) {
		ndm_history_leave_out(&ndm_flow_history, 1);
		return false;
	}
	ndm_remember_flow(owner, count);
	return true;
}

/* After a reset, the ids of drop rows start again. */
void ndm_forget_newcomers(void)
{
	memset(newcomers, 0, sizeof(newcomers));
}

void ndm_show_history_flows(struct ndm_text *text)
{
	ndm_text_header(text, NDM_STEP_COLUMNS " ID ESTIMATE SAMPLES " NDM_ROW_KEY_COLUMNS " "
			NDM_FLOW_COLUMNS " " NDM_FLOW_DETAILS_COLUMNS);
	ndm_history_show(&ndm_flow_history, text);
}
