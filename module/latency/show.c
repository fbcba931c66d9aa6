// SPDX-License-Identifier: GPL-2.0
/* The latency and histograms files. */
#include "core/registry.h"
#include "latency/files.h"
#include "latency/series.h"

static const char *const stage_names[NDM_STAGES] = {
	[NDM_RX_IRQ] = "rx_irq",
	[NDM_RX_SOFTIRQ] = "rx_softirq",
	[NDM_RX_POLL] = "rx_poll",
	[NDM_RX_BACKLOG] = "rx_backlog",
	[NDM_RX_SOCKET] = "rx_socket",
	[NDM_TX_QDISC] = "tx_qdisc",
	[NDM_TX_DEVICE] = "tx_device",
};

const char *ndm_stage_name(unsigned int stage)
{
	return stage_names[stage];
}

static void cells_series(struct ndm_text *text, const struct ndm_series *series)
{
	ndm_cell(text, "%s", stage_names[series->stage]);
	ndm_cells_iface(text, series->iface);
}

static void cells_max_and_sum(struct ndm_text *text, const struct ndm_waits *waits)
{
	ndm_cell_u64(text, waits->max_ns);
	ndm_cell_u64_if(text, waits->sum_ns != U64_MAX, waits->sum_ns);
}

static void show_percentiles(const struct ndm_series *series, void *text)
{
	cells_series(text, series);
	ndm_cell_u64(text, series->all.estimate);
	ndm_cell_u64(text, series->all.samples);
	ndm_cell_u64(text, ndm_percentile(series, 50));
	ndm_cell_u64(text, ndm_percentile(series, 90));
	ndm_cell_u64(text, ndm_percentile(series, 99));
	cells_max_and_sum(text, &series->all);
}

void ndm_show_latency(struct ndm_text *text)
{
	ndm_text_header(text, "STAGE " NDM_IFACE_COLUMNS
			" ESTIMATE SAMPLES P50_NS P90_NS P99_NS MAX_NS SUM_NS");
	if (ndm_series_walk(show_percentiles, text))
		text->error = -ENOMEM;
}

static void show_buckets(const struct ndm_series *series, void *text)
{
	const struct ndm_waits *waits;
	u32 bucket;

	for (bucket = 0; bucket < NDM_BUCKETS; bucket++) {
		waits = &series->buckets[bucket];
		if (!waits->samples)
			continue;
		cells_series(text, series);
		ndm_cell_u64(text, ndm_bucket_start(bucket));
		ndm_cell_u64(text, ndm_bucket_start(bucket + 1));
		ndm_cell_u64(text, waits->estimate);
		ndm_cell_u64(text, waits->samples);
		cells_max_and_sum(text, waits);
	}
}

void ndm_show_histograms(struct ndm_text *text)
{
	ndm_text_header(text, "STAGE " NDM_IFACE_COLUMNS
			" FROM_NS TO_NS ESTIMATE SAMPLES MAX_NS SUM_NS");
	if (ndm_series_walk(show_buckets, text))
		text->error = -ENOMEM;
}
