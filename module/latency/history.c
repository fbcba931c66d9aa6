// SPDX-License-Identifier: GPL-2.0
/*
 * The history_waits file. Every step of a busy host has waits at every stage, so
 * its histograms are coarse, and coarsest where waits are too short to matter.
 */
#include "core/glance.h"
#include "core/registry.h"
#include "latency/files.h"
#include "latency/history.h"

/* A device keeps a row of its own more readily from these waits on. */
#define NOTABLE_NS	NSEC_PER_MSEC
#define HARMFUL_NS	(10 * NSEC_PER_MSEC)

/* Each bucket starts at this power of two, but the first at 0. */
static const u8 powers[] = {
	0, 12, 14, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32,
};

struct past_waits {
	struct {
		u32 stage;
		u32 iface;
	} key;
	u64 samples;
	u64 sum_ns;
	u64 estimates[ARRAY_SIZE(powers)];
	u64 max_ns;
};

static enum ndm_grade appraise_waits(const void *row, u64 *weight)
{
	const struct past_waits *waits = row;

	*weight = waits->max_ns;
	if (waits->max_ns < NOTABLE_NS)
		return NDM_GRADE_TRIVIAL;
	return waits->max_ns < HARMFUL_NS ? NDM_GRADE_MINOR : NDM_GRADE_MAJOR;
}

static void merge_longest(void *to, const void *more)
{
	const struct past_waits *other = more;
	struct past_waits *waits = to;

	waits->max_ns = max(waits->max_ns, other->max_ns);
}

static void cell_buckets(struct ndm_text *text, const struct past_waits *waits)
{
	const char *comma = "";
	u32 i;

	for (i = 0; i < ARRAY_SIZE(powers); i++) {
		if (!waits->estimates[i])
			continue;
		ndm_text_add(text, "%s%u:%llu", comma, powers[i], waits->estimates[i]);
		comma = ",";
	}
	ndm_cell_end(text);
}

static void cells_past_waits(struct ndm_text *text, const void *row)
{
	const struct past_waits *waits = row;
	u64 estimate = 0;
	u32 i;

	for (i = 0; i < ARRAY_SIZE(powers); i++)
		estimate += waits->estimates[i];

	ndm_cell(text, "%s", ndm_stage_name(waits->key.stage));
	ndm_cells_iface(text, waits->key.iface ?: NDM_IFACE_MANY);
	ndm_cell_u64(text, estimate);
	ndm_cell_u64(text, waits->samples);
	ndm_cell_u64(text, waits->max_ns);
	ndm_cell_u64_if(text, waits->sum_ns != U64_MAX, waits->sum_ns);
	cell_buckets(text, waits);
}

struct ndm_history ndm_wait_history = {
	.name = "history_waits",
	.type = {
		NDM_ROW_TYPE(struct past_waits, key.stage, key.stage, estimates),
		.merge_rest = merge_longest,
		.appraise = appraise_waits,
	},
	.tally_size = NDM_MAX_TALLY_SIZE,
	.assured = 1,
	.cells = cells_past_waits,
};

static u32 coarse_bucket(u32 bucket)
{
	u32 i = ARRAY_SIZE(powers) - 1;

	while (i && ndm_bucket_start(bucket) < BIT_ULL(powers[i]))
		i--;
	return i;
}

/* Note a CPU's @waits in one bucket of the full histogram. */
void ndm_remember_waits(enum ndm_stage stage, u32 iface, u32 bucket,
			const struct ndm_waits *waits)
{
	u64 sums[] = { waits->samples, waits->estimate, waits->sum_ns };
	const u32 key[] __aligned(8) = { stage, iface, bucket };
	struct past_waits past = {
		.key = { stage, iface == NDM_IFACE_MANY ? 0 : iface },
		.max_ns = waits->max_ns,
	};

	if (!ndm_glance_deduct(key, sizeof(key), sums, ARRAY_SIZE(sums)))
		return;
	past.samples = sums[0];
	past.estimates[coarse_bucket(bucket)] = max(sums[0], sums[1]);
	past.sum_ns = sums[2];
	ndm_history_add(&ndm_wait_history, &past, jiffies);
}

void ndm_show_history_waits(struct ndm_text *text)
{
	ndm_text_header(text, NDM_STEP_COLUMNS " STAGE " NDM_IFACE_COLUMNS
			" ESTIMATE SAMPLES MAX_NS SUM_NS BUCKETS");
	ndm_history_show(&ndm_wait_history, text);
}
