// SPDX-License-Identifier: GPL-2.0
/*
 * Prometheus text. No counter may fall within an epoch, so each is a sum that
 * folding leaves alone, or belongs to one live device.
 */
#include "commands/bypass.h"
#include "commands/frame.h"
#include "commands/metrics.h"
#include "commands/rows.h"
#include "commands/tcp.h"
#include "model/file.h"
#include "model/histogram.h"
#include "output/json.h"

/* Powers of 4 from about 1 us to 69 s, each an edge of the module's buckets. */
#define NR_EDGES		14
#define EDGE_NS(i)		(1024ULL << 2 * (i))

/* The module shows a sum as unknown once it has passed 2^64 ns. */
static const char *summed_seconds(const struct row *row)
{
	if (row && !is_known(cell(row, "SUM_NS")))
		return "NaN";
	return seconds(cell_u64(row, "SUM_NS"));
}

static void export_reasons(struct exporter *to, const char *name,
			   const char *column, const char *help)
{
	struct table *sums = table_group(table_of(to, "totals"), "CLASS REASON",
					 column);

	family(to, name, "counter", help);
	table_sort(sums, "CLASS REASON");
	for_each_row(row, sums)
		sample(to, "", LABELS("class", cell(row, "CLASS"),
				      "reason", cell(row, "REASON")),
		       whole(cell_u64(row, column)));
}

static void export_totals(struct exporter *to)
{
	struct table *sums = table_group(table_of(to, "totals"), "CLASS", "COUNT");
	const char *classes = CLASSES, *class;

	/* rate() misses a series' first value, so these exist from the start. */
	family(to, "class_drops_total", "counter", "Drops, by class.");
	while ((class = next_word(&classes)))
		sample(to, "", LABELS("class", class),
		       whole(cell_u64(table_find(sums, "CLASS", class), "COUNT")));
	export_reasons(to, "drops_total", "COUNT", "Drops, by class and reason.");
	export_reasons(to, "dropped_packets_total", "PACKETS",
		       "Dropped packets, with each GSO segment counted.");
	export_reasons(to, "dropped_bytes_total", "BYTES", "Dropped bytes.");
}

static void export_devices(struct exporter *to)
{
	struct table *series;

	/* An unloaded module's rows may fold, so MODULE keeps them in their own series. */
	series = device_series(to, "drops", "CLASS REASON MODULE", "COUNT AGE_MS",
			       "AGE_MS -COUNT");
	family(to, "device_drops_total", "counter",
	       "Drops other than noise, on the live devices that dropped last.");
	for_each_row(row, series)
		sample(to, "", LABELS(DEVICE_LABELS(to, row),
				      "class", cell(row, "CLASS"),
				      "reason", cell(row, "REASON"),
				      "module", cell(row, "MODULE")),
		       whole(cell_u64(row, "COUNT")));

	series = device_series(to, "latency", "STAGE", "ESTIMATE SUM_NS",
			       "-SUM_NS");
	family(to, "device_latency_seconds", "summary",
	       "Estimated waits, on the live devices that waited most.");
	for_each_row(row, series) {
		const char *const *labels = LABELS(DEVICE_LABELS(to, row),
						   "stage", cell(row, "STAGE"));

		sample(to, "_sum", labels, summed_seconds(row));
		sample(to, "_count", labels, whole(cell_u64(row, "ESTIMATE")));
	}
	family(to, "device_series_omitted", "gauge",
	       "Rows of devices that were left out, to bound the series.");
	sample(to, "", NULL, whole(to->omitted));
}

static void export_stage(struct exporter *to, const char *stage,
			 const struct table *buckets, const struct row *sum)
{
	const char *total = whole(cell_u64(sum, "ESTIMATE"));

	for (int i = 0; i < NR_EDGES; i++) {
		uint64_t count = 0;

		for_each_row(row, buckets)
			if (cell_is(row, "STAGE", stage) &&
			    cell_u64(row, "TO_NS") - 1 < EDGE_NS(i))
				count = add_u64(count, cell_u64(row, "ESTIMATE"));
		sample(to, "_bucket",
		       LABELS("stage", stage, "le", seconds(EDGE_NS(i))),
		       whole(count));
	}
	sample(to, "_bucket", LABELS("stage", stage, "le", "+Inf"), total);
	sample(to, "_sum", LABELS("stage", stage), summed_seconds(sum));
	sample(to, "_count", LABELS("stage", stage), total);
}

static void export_latency(struct exporter *to)
{
	const char *stages = STAGES, *stage;
	struct table *buckets, *sums;

	buckets = table_group(table_of(to, "histograms"), "STAGE TO_NS",
			      "ESTIMATE SUM_NS");
	sums = table_group(buckets, "STAGE", "ESTIMATE SUM_NS");
	family(to, "latency_seconds", "histogram",
	       "Estimated waits of packets, by stage.");
	while ((stage = next_word(&stages)))
		export_stage(to, stage, buckets, table_find(sums, "STAGE", stage));
}

static void export_napi(struct exporter *to)
{
	static const char *const counters[][3] = {
		{ "napi_polls_total", "POLLS", "NAPI polls." },
		{ "napi_work_total", "WORK",
		  "Work that NAPI polls reported; an upper bound on packets." },
		{ "napi_exhausted_total", "EXHAUSTED",
		  "NAPI polls that used their whole budget." },
	};

	for (size_t i = 0; i < ARRAY_SIZE(counters); i++) {
		family(to, counters[i][0], "counter", counters[i][2]);
		sample(to, "", NULL,
		       whole(table_sum(table_of(to, "napi"), counters[i][1])));
	}
}

static void export_buffers(struct exporter *to, const char *name,
			   const char *column, const char *help)
{
	struct table *sums = table_group(table_of(to, "numa"), "EVENT", column);
	const char *events = "drop rx tx", *event;

	family(to, name, "counter", help);
	while ((event = next_word(&events)))
		sample(to, "", LABELS("event", event),
		       whole(cell_u64(table_find(sums, "EVENT", event), column)));
}

static void export_causes(struct exporter *to, const char *name,
			  const char *prefix, const char *help)
{
	struct table *status = table_of(to, "status");

	family(to, name, "counter", help);
	for_each_row(row, status)
		if (starts_with(cell(row, "KEY"), prefix))
			sample(to, "",
			       LABELS("cause", cell(row, "KEY") + strlen(prefix)),
			       whole(cell_u64(row, "VALUE")));
}

static void export_health(struct exporter *to)
{
	const struct snapshot *snapshot = to->snapshot;

	export_causes(to, "lost_entries_total", "lost_",
		      "Detail that the module could not record, by cause.");
	export_causes(to, "aged_entries_total", "aged_",
		      "Detail of deleted devices that was folded to make room.");
	export_causes(to, "entries_total", "total_",
		      "What netdropmon_lost_entries_total is a share of.");
	family(to, "memory_bytes", "gauge", "Memory that the module holds.");
	sample(to, "", NULL,
	       whole(snapshot_u64(snapshot, "status", "memory_bytes")));
	family(to, "snapshot_timestamp_seconds", "gauge",
	       "When these metrics were read from the module.");
	sample(to, "", NULL,
	       seconds(snapshot_u64(snapshot, "host", "realtime_ns")));
	family(to, "info", "gauge", "The module's version.");
	sample(to, "",
	       LABELS("version", snapshot_value(snapshot, "status", "version")),
	       "1");
}

static void export_all(FILE *out, const void *snapshot)
{
	struct exporter to = { out, snapshot };

	export_totals(&to);
	export_latency(&to);
	export_bypass(&to);
	export_devices(&to);
	export_napi(&to);
	export_tcp(&to);
	export_buffers(&to, "buffers_total", "ESTIMATE",
		       "Estimated packet buffers, by event.");
	export_buffers(&to, "remote_buffers_total", "REMOTE",
		       "Estimated buffers that a CPU of another node handled.");
	export_vitals(&to);
	export_health(&to);
}

static void export_only_findings(FILE *out, const void *snapshot)
{
	export_findings(&(struct exporter){ out, snapshot });
}

static void check_metrics(struct options *options)
{
	if (options->output && options->json)
		bad_usage(options, "--output cannot go with -j");
	if (options->state && !options->findings)
		bad_usage(options, "--state needs --findings");
	if (options->state && (streq(options->state, "-") ||
			       streq(options->state, options->output ?: "")))
		bad_usage(options, "--state needs a file of its own");
	if (options->state && (options->input || options->since || options->program ||
			       options->dev || options->netns))
		bad_usage(options,
			  "--state covers the whole host since the last run, so it cannot go with -i, a period or a filter");
	options->for_programs = true;
}

static void print_metrics(struct snapshot *snapshot,
			  const struct options *options)
{
	file_replace(options->output ?: "-", 0644,
		     options->findings ? export_only_findings : export_all, snapshot);
}

static void json_metrics(struct snapshot *snapshot,
			 const struct options *options)
{
	json_array("metrics");
	(options->findings ? export_only_findings : export_all)(NULL, snapshot);
	json_end();
}

static void run_metrics(const struct options *options)
{
	const char *tables = options->findings ? why_command.tables : metrics_command.tables;
	struct snapshot *snapshot = options->state ? since_last_run(options->state, tables) :
						     acquire(options, tables);

	print_report(snapshot, options);
	snapshot_free(snapshot);
}

const struct command metrics_command = {
	.name = "metrics",
	.summary = "Prometheus text, for node_exporter",
	.usage = "[--output FILE] [--findings [--state FILE]]",
	.help = "Drops, latency, TCP and the module's health in Prometheus' text format.\n"
		"netdropmon-metrics.timer runs this for node_exporter's textfile collector.\n\n"
		"  -o, --output FILE replace FILE atomically, with mode 0644\n"
		"  --findings        the findings of why instead, by cause and namespace;\n"
		"                    netdropmon-findings.timer runs this\n"
		"  --state FILE      only those since the last run, whose snapshot FILE keeps\n\n"
		"Examples:\n"
		"  netdropmon metrics | grep 'class=\"loss\"'\n"
		"  netdropmon metrics --findings -- sleep 10\n"
		"  netdropmon metrics --output /var/lib/prometheus/node-exporter/netdropmon.prom\n",
	.options = "output findings state",
	.tables = "vitals netns totals bypass latency histograms napi numa tcp",
	.check = check_metrics,
	.print = print_metrics,
	.print_json = json_metrics,
	.run = run_metrics,
};
