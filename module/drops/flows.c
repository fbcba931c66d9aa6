// SPDX-License-Identifier: GPL-2.0
/* The flows and flow_details files: whose packets were dropped. */
#include <linux/random.h>

#include "core/cpu_log.h"
#include "core/registry.h"
#include "drops/detail.h"
#include "drops/files.h"
#include "drops/flow_details.h"
#include "drops/flow_hash.h"
#include "drops/history.h"
#include "drops/top_rows.h"

#define FLOW_ROWS	4096
#define FLOW_COLUMNS	NDM_IFACE_COLUMNS " " NDM_FLOW_COLUMNS

struct flow_row {
	struct ndm_drop_top_row head;
	struct ndm_flow item;
	struct ndm_flow_details details;
};

u32 ndm_flow_secret[sizeof(struct ndm_flow) / sizeof(u32)] __read_mostly;

static struct ndm_counter flow_samples __read_mostly;
static struct ndm_counter lost_flows __read_mostly =
	NDM_LOST("flows", &flow_samples);
static struct ndm_counter aged_flows = NDM_AGED("flows");

static void merge_flows(const void *rows, u32 count);

static struct ndm_cpu_log cpu_log __read_mostly = {
	.row_size = sizeof(struct ndm_flow_count),
	.merge = merge_flows,
};

static struct ndm_top flows = {
	.table = NDM_TOP_TABLE(struct flow_row),
	.total = &flow_samples,
	.lost = &lost_flows,
	.is_orphan = ndm_drop_top_is_orphan,
	.has_ended = ndm_drop_top_has_ended,
	.aged = &aged_flows,
};

static u32 hash_of_row(const void *key)
{
	const struct flow_row *row = container_of(key, struct flow_row, head.top.group);

	return ndm_flow_hash(ndm_flow_digest(&row->item), row->head.top.group);
}

void ndm_sample_flow(const struct sk_buff *skb, const struct sock *rx_sk,
		     const struct ndm_drop_sample *sample)
{
	struct ndm_log_ring *ring = this_cpu_ptr(cpu_log.cpus);
	struct ndm_flow_count *new = ndm_log_draft(ring, sizeof(*new)), *count;

	/* AF_UNIX and netlink have no flows. */
	if (!skb->protocol)
		return;
	ndm_read_flow(skb, rx_sk, &new->key.flow, &new->details);
	new->key.drop = sample->key;
	new->weights = (struct ndm_weights){ sample->weight, 1, jiffies };
	new->digest = ndm_flow_digest(&new->key.flow);

	count = ndm_cpu_log_commit(&cpu_log, ring, sizeof(*new), sizeof(new->key),
				   ndm_flow_hash(new->digest, ndm_drop_key_hash(&sample->key, 32)),
				   ndm_sample_priority(sample));
	if (count == new) {
		ndm_count(&flow_samples, 1);
		return;
	}
	ndm_top_count(&flows, count ? &count->weights : NULL, sample->weight);
	if (count)
		ndm_flow_details_merge(&count->details, &new->details);
}

static void glance_at_flow(const void *data)
{
	const struct ndm_flow_count count = *(const struct ndm_flow_count *)data;

	ndm_remember_flow(ndm_row_for(&count.key.drop), &count);
}

/* A group has only one owner. */
static __always_inline bool have_same_key(const void *left, const void *right)
{
	const struct flow_row *a = left, *b = right;

	return ndm_words_equal(&a->item, &b->item, sizeof(a->item) / sizeof(u64)) &&
	       a->head.top.group == b->head.top.group;
}

/*
 * Most flows are new, so each is written straight into the table's free row. Return
 * the samples that the flow now has.
 */
static __always_inline u64 merge_flow(const struct ndm_drop_row *owner,
				      const struct ndm_flow_count *count)
{
	struct flow_row *new = ndm_table_end(&flows.table), *row;

	new->head.top.group = owner->id;
	new->head.owner = owner->key;
	new->item = count->key.flow;
	row = ndm_table_commit(&flows.table, new, ndm_flow_hash(count->digest, owner->id),
			       have_same_key);
	if (unlikely(row)) {
		ndm_weights_merge(&row->head.top.weights, &count->weights);
		ndm_flow_details_merge(&row->details, &count->details);
		return row->head.top.weights.samples;
	}

	new->head.top.weights.estimate = count->weights.estimate;
	new->head.top.weights.samples = count->weights.samples;
	new->head.top.weights.last = ndm_widen_jiffy(count->weights.last);
	new->details = count->details;
	if (unlikely(flows.table.used > FLOW_ROWS))
		ndm_top_make_room(&flows, &new->head.top);
	return count->weights.samples;
}

/* The flow now has @samples. @admitted is cleared when the history wants no newcomer. */
static __always_inline void remember(const struct ndm_drop_row *owner,
				     const struct ndm_flow_count *count, u64 samples,
				     bool *admitted)
{
	if (samples > NDM_NEWCOMER_SAMPLES || count->weights.samples > 1)
		ndm_remember_flow(owner, count);
	else if (*admitted)
		*admitted = ndm_remember_newcomer(owner, count);
	else
		ndm_history_leave_out(&ndm_flow_history, 1);
}

static void merge_flows(const void *rows, u32 count)
{
	const struct ndm_flow_count *flow = rows, *end = flow + count;
	const struct ndm_drop_row *owner;
	const struct ndm_drop_key *drop;
	bool admitted;

	while (flow < end) {
		/* Flows that follow each other are mostly of the same drop. */
		drop = &flow->key.drop;
		owner = ndm_row_for(drop);
		admitted = true;
		do {
			remember(owner, flow, merge_flow(owner, flow), &admitted);
		} while (++flow < end && ndm_drop_keys_equal(&flow->key.drop, drop));
	}
}

/* Write the cells of FLOW_COLUMNS. */
static void cells_flow(struct ndm_text *text, const struct flow_row *row)
{
	ndm_cells_iface(text, row->head.owner.iface);
	ndm_cells_flow(text, &row->item);
}

void ndm_show_flows(struct ndm_text *text)
{
	const struct flow_row *row;

	ndm_text_header(text, NDM_DROP_TOP_COLUMNS " " FLOW_COLUMNS);
	ndm_drop_top_sort(&flows);
	ndm_table_for_each(row, &flows.table) {
		ndm_cells_drop_top(text, &row->head);
		cells_flow(text, row);
	}
}

void ndm_show_flow_details(struct ndm_text *text)
{
	const struct flow_row *row;

	ndm_text_header(text, "ID " FLOW_COLUMNS " " NDM_FLOW_DETAILS_COLUMNS);
	ndm_drop_top_sort(&flows);
	ndm_table_for_each(row, &flows.table) {
		ndm_cell_u64(text, row->head.top.group);
		cells_flow(text, row);
		ndm_cells_flow_details(text, &row->item, &row->details);
	}
}

static void flows_reset(void)
{
	ndm_table_truncate(&flows.table, 0);
	ndm_forget_newcomers();
}

static int flows_init(void)
{
	get_random_bytes(ndm_flow_secret, sizeof(ndm_flow_secret));
	flows.table.hash = hash_of_row;
	/* One row is always free, for merge_flow() to write in. */
	return ndm_table_init(&flows.table, FLOW_ROWS + 1);
}

static void flows_exit(void)
{
	ndm_table_destroy(&flows.table);
}

struct ndm_component ndm_flows_component = {
	.counters = NDM_COUNTERS(&flow_samples, &lost_flows, &aged_flows),
	.init = flows_init,
	.exit = flows_exit,
	.cpu_log = &cpu_log,
	.history = &ndm_flow_history,
	.glance = glance_at_flow,
	.reset = flows_reset,
};
