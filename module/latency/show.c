// SPDX-License-Identifier: GPL-2.0
/* The latency and histograms files. */
#include "core/registry.h"
#include "latency/files.h"
#include "latency/histogram.h"

static const char *const stage_names[NDM_STAGES] = {
	[NDM_RX_IRQ] = "rx_irq",
	[NDM_RX_SOFTIRQ] = "rx_softirq",
	[NDM_RX_POLL] = "rx_poll",
	[NDM_RX_BACKLOG] = "rx_backlog",
	[NDM_RX_SOCKET] = "rx_socket",
	[NDM_TX_QDISC] = "tx_qdisc",
	[NDM_TX_DEVICE] = "tx_device",
};

static int by_series(const struct ndm_bucket_row *a,
		     const struct ndm_bucket_row *b)
{
	return ndm_compare(a->key.stage, b->key.stage) ?:
	       ndm_compare(a->key.iface, b->key.iface);
}

static int by_series_and_bucket(const void *left, const void *right)
{
	const struct ndm_bucket_row *a = left, *b = right;

	return by_series(a, b) ?: ndm_compare(a->key.bucket, b->key.bucket);
}

static void cells_series(struct ndm_text *text, const struct ndm_bucket_row *row)
{
	ndm_cell(text, "%s", stage_names[row->key.stage]);
	ndm_cells_iface(text, row->key.iface);
}

static void cells_max_and_sum(struct ndm_text *text,
			      const struct ndm_bucket_row *row)
{
	ndm_cell_u64(text, row->max_ns);
	ndm_cell_u64_if(text, row->sum_ns != U64_MAX, row->sum_ns);
}

void ndm_show_latency(struct ndm_text *text)
{
	const struct ndm_bucket_row *first, *row, *end;

	ndm_text_header(text, "STAGE " NDM_IFACE_COLUMNS
			" ESTIMATE SAMPLES P50_NS P90_NS P99_NS MAX_NS SUM_NS");
	ndm_table_sort(&ndm_histograms.table, by_series_and_bucket);
	end = ndm_table_end(&ndm_histograms.table);

	for (first = ndm_histograms.table.rows; first < end; first = row) {
		struct ndm_bucket_row all = {};

		for (row = first; row < end && !by_series(first, row); row++)
			ndm_bucket_add(&all, row);
		cells_series(text, first);
		ndm_cell_u64(text, all.estimate);
		ndm_cell_u64(text, all.samples);
		ndm_cell_u64(text, ndm_percentile(first, all.estimate, 50));
		ndm_cell_u64(text, ndm_percentile(first, all.estimate, 90));
		ndm_cell_u64(text, ndm_percentile(first, all.estimate, 99));
		cells_max_and_sum(text, &all);
	}
}

void ndm_show_histograms(struct ndm_text *text)
{
	const struct ndm_bucket_row *row;

	ndm_text_header(text, "STAGE " NDM_IFACE_COLUMNS
			" FROM_NS TO_NS ESTIMATE SAMPLES MAX_NS SUM_NS");
	ndm_table_sort(&ndm_histograms.table, by_series_and_bucket);
	ndm_table_for_each(row, &ndm_histograms.table) {
		cells_series(text, row);
		ndm_cell_u64(text, ndm_bucket_start(row->key.bucket));
		ndm_cell_u64(text, ndm_bucket_start(row->key.bucket + 1));
		ndm_cell_u64(text, row->estimate);
		ndm_cell_u64(text, row->samples);
		cells_max_and_sum(text, row);
	}
}
