// SPDX-License-Identifier: GPL-2.0
/* The flows and flow_details files: whose packets were dropped. */
#include "core/registry.h"
#include "drops/detail.h"
#include "drops/files.h"
#include "drops/flow_details.h"
#include "drops/history.h"
#include "drops/protocols.h"
#include "drops/top_rows.h"

#define FLOW_SLOTS	256
#define FLOW_ROWS	4096
#define FLOW_COLUMNS	NDM_IFACE_COLUMNS " " NDM_FLOW_COLUMNS

struct flow_count {
	struct flow_key {
		struct ndm_drop_key drop;
		struct ndm_flow flow;
	} key __aligned(8);
	struct ndm_weights weights;
	struct ndm_flow_details details;
};

struct flow_row {
	struct ndm_drop_top_row head;
	struct ndm_flow item;
	struct ndm_flow_details details;
};

static_assert(sizeof(struct ndm_flow) % sizeof(u64) == 0);

static struct ndm_counter flow_samples __read_mostly;
static struct ndm_counter lost_flows __read_mostly =
	NDM_LOST("flows", &flow_samples);
static struct ndm_counter aged_flows = NDM_AGED("flows");

static void merge_flow(const void *data);

static struct ndm_top flows = {
	.cpu_table = NDM_CPU_TABLE(struct flow_count, FLOW_SLOTS, merge_flow, NULL),
	.table = NDM_TOP_TABLE(struct flow_row),
	.total = &flow_samples,
	.lost = &lost_flows,
	.is_orphan = ndm_drop_top_is_orphan,
	.has_ended = ndm_drop_top_has_ended,
	.aged = &aged_flows,
};

void ndm_sample_flow(const struct sk_buff *skb, const struct sock *rx_sk,
		     const struct ndm_drop_sample *sample)
{
	struct flow_key key = { .drop = sample->key };
	struct ndm_flow_details details = {};
	struct flow_count *count;

	/* AF_UNIX and netlink have no flows. */
	if (!skb->protocol)
		return;
	ndm_read_flow(skb, rx_sk, &key.flow, &details);

	count = ndm_cpu_table_get_inline(&flows.cpu_table, &key, sizeof(key),
					 ndm_sample_priority(sample));
	ndm_top_count(&flows, count ? &count->weights : NULL, sample->weight);
	if (count && count->weights.samples == 1)
		count->details = details;
	else if (count)
		ndm_flow_details_merge(&count->details, &details);
}

static void remember_flow(const struct ndm_drop_row *owner, const struct flow_count *count)
{
	ndm_remember_flow(owner, &count->key.drop, &count->key.flow, &count->weights,
			  &count->details);
}

static void glance_at_flow(const void *data)
{
	const struct flow_count *count = data;

	remember_flow(ndm_row_for(&count->key.drop), count);
}

static void merge_flow(const void *data)
{
	const struct flow_count *count = data;
	struct flow_row new = { .item = count->key.flow }, *row;

	row = ndm_drop_top_merge(&flows, &new.head, &count->key.drop,
				 &count->weights);
	if (row->head.top.weights.samples == count->weights.samples)
		row->details = count->details;
	else
		ndm_flow_details_merge(&row->details, &count->details);
	remember_flow(ndm_row_for(&count->key.drop), count);
}

static void cell_l4(struct ndm_text *text, const struct ndm_flow *flow)
{
	const char *name = ndm_l4_name(flow->l4);

	if (!(flow->has & NDM_FLOW_KNOWN))
		ndm_cell(text, "-");
	else if (name)
		ndm_cell(text, "%s", name);
	else
		ndm_cell(text, "%u", flow->l4);
}

static void cells_end(struct ndm_text *text, const struct ndm_flow *flow,
		      const u8 *address, u16 port)
{
	if (flow->has & NDM_FLOW_KNOWN)
		ndm_cell_address(text, flow->has & NDM_FLOW_IPV6, address);
	else
		ndm_cell(text, "-");
	ndm_cell_u64_if(text, flow->has & NDM_FLOW_PORTS, port);
}

/* Write the cells of NDM_FLOW_COLUMNS. */
void ndm_cells_flow(struct ndm_text *text, const struct ndm_flow *flow)
{
	ndm_cell_u64_if(text, flow->has & NDM_FLOW_VLAN, flow->vlan);
	cell_l4(text, flow);
	cells_end(text, flow, flow->src, flow->sport);
	cells_end(text, flow, flow->dst, flow->dport);
	if (flow->has & NDM_FLOW_ICMP)
		ndm_cell(text, "%u/%u", flow->sport, flow->dport);
	else
		ndm_cell(text, "-");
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
}

static int flows_init(void)
{
	return ndm_table_init(&flows.table, FLOW_ROWS);
}

static void flows_exit(void)
{
	ndm_table_destroy(&flows.table);
}

struct ndm_component ndm_flows_component = {
	.counters = NDM_COUNTERS(&flow_samples, &lost_flows, &aged_flows),
	.init = flows_init,
	.exit = flows_exit,
	.cpu_table = &flows.cpu_table,
	.history = &ndm_flow_history,
	.glance = glance_at_flow,
	.reset = flows_reset,
};
