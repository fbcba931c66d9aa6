// SPDX-License-Identifier: GPL-2.0
/* netdropmon latency: percentiles and histograms of each stage. */
#include "commands/frame.h"
#include "commands/rows.h"
#include "model/histogram.h"
#include "model/json.h"

#define BAR_WIDTH	50
#define OCTAVES		64
#define FIRST_OCTAVE	9	/* all that is under 1024 ns */
#define WIDE_UNTIL_NS	65536

/* The module's fine buckets, added up to one for each power of two. */
struct bars {
	uint64_t counts[OCTAVES];
	int spans[OCTAVES];	/* the further powers that a bucket of the history covers */
};

static void add_bucket(struct bars *bars, const struct row *bucket)
{
	uint64_t from = cell_u64(bucket, "FROM_NS") | 1U << FIRST_OCTAVE;
	uint64_t to = cell_u64(bucket, "TO_NS");
	int octave = OCTAVES - 1 - __builtin_clzll(from);

	bars->counts[octave] = add_u64(bars->counts[octave], cell_u64(bucket, "ESTIMATE"));
	while (from < to && to <= WIDE_UNTIL_NS && to > 2ULL << (octave + bars->spans[octave]))
		bars->spans[octave]++;
}

static void print_bars(const char *title, const struct bars *bars)
{
	int first = OCTAVES, last = -1;
	uint64_t most = 0, total = 0;

	for (int i = 0; i < OCTAVES; i++) {
		if (!bars->counts[i])
			continue;
		first = i < first ? i : first;
		last = i;
		most = bars->counts[i] > most ? bars->counts[i] : most;
		total = add_u64(total, bars->counts[i]);
	}
	if (most)
		printf("\n%s\n", coloured(COLOUR_BOLD, title));
	for (int i = first; i <= last; i += 1 + bars->spans[i]) {
		uint64_t count = bars->counts[i];
		int width = (double)count / most * BAR_WIDTH;

		printf("  %7s - %-7s %11" PRIu64 " %5.1f%% |",
		       i == FIRST_OCTAVE ? "0" : format_ns(1ULL << i),
		       format_ns(i < OCTAVES - 1 ? 2ULL << (i + bars->spans[i]) : UINT64_MAX),
		       count, percent(count, total));
		for (width = width ?: !!count; width; width--)
			putchar('#');
		putchar('\n');
	}
}

static void print_stage_bars(const struct table *histograms)
{
	const char *stages = STAGES, *stage;

	while ((stage = next_word(&stages))) {
		struct bars bars = {};

		for_each_row(bucket, histograms)
			if (cell_is(bucket, "STAGE", stage))
				add_bucket(&bars, bucket);
		print_bars(stage, &bars);
	}
}

static void print_row_bars(const struct snapshot *snapshot,
			   const struct table *latency, struct table *histograms)
{
	struct map index = {};

	histogram_index(histograms, &index);
	for_each_row(row, latency) {
		struct bars bars = {};
		struct row **buckets;
		size_t count = histogram_buckets(histograms, &index, row, &buckets);

		while (count--)
			add_bucket(&bars, buckets[count]);
		print_bars(strf("%s%s", cell(row, "STAGE"),
				place_words(snapshot, row)), &bars);
	}
	map_free(&index);
}

/*
 * Sorts the stages in the order in which a packet meets them, with any from a
 * later release at the end. Within a stage, the slowest device comes first.
 */
static struct table *rows_to_show(struct snapshot *snapshot)
{
	struct table *latency = snapshot_table(snapshot, "latency");

	table_sort(latency, "-P99_NS");
	order_rows(latency, "STAGE", STAGES);
	return latency;
}

static void print_latency(struct snapshot *snapshot,
			  const struct options *options)
{
	struct table *histograms = snapshot_table(snapshot, "histograms");
	struct table *napi = snapshot_table(snapshot, "napi");
	struct table *latency = rows_to_show(snapshot);

	if (!latency->nr_rows)
		printf("No waits were measured %s.\n", scope_words(snapshot));
	print_rows(stdout, snapshot, latency,
		   "STAGE NETNS DEV ESTIMATE SAMPLES P50_NS P90_NS P99_NS MAX_NS");
	print_ageing_note(snapshot, latency, "latency_rows");
	if (options->all)
		print_row_bars(snapshot, latency, histograms);
	else
		print_stage_bars(histograms);
	if (napi->nr_rows)
		printf("\n%s\n", coloured(COLOUR_BOLD, "NAPI polls"));
	table_sort(napi, "-EXHAUSTED -WORK");
	print_rows(stdout, snapshot, napi, "NETNS DEV POLLS WORK EXHAUSTED");
	if (is_period(snapshot) && latency->nr_rows)
		puts("\nThe history's buckets are wide, so percentiles are rough; MAX is exact.");
	print_latency_note(snapshot);
}

static void json_buckets(struct row **buckets, size_t count)
{
	json_array("buckets");
	for (size_t i = 0; i < count; i++) {
		json_object(NULL);
		json_number("from_ns", cell(buckets[i], "FROM_NS"));
		json_number("to_ns", cell(buckets[i], "TO_NS"));
		json_number("estimate", cell(buckets[i], "ESTIMATE"));
		json_number("samples", cell(buckets[i], "SAMPLES"));
		json_end();
	}
	json_end();
}

static void json_latency(struct snapshot *snapshot,
			 const struct options *options)
{
	struct table *histograms = snapshot_table(snapshot, "histograms");
	struct table *latency = rows_to_show(snapshot);
	struct map index = {};

	histogram_index(histograms, &index);
	json_array("latency");
	for_each_row(row, latency) {
		struct row **buckets;
		size_t count = histogram_buckets(histograms, &index, row, &buckets);

		json_object(NULL);
		json_cells(snapshot, row, NULL, NULL);
		json_buckets(buckets, count);
		json_end();
	}
	json_end();
	json_table("napi", snapshot, snapshot_table(snapshot, "napi"));
	map_free(&index);
}

const struct command latency_command = {
	.name = "latency",
	.summary = "where packets waited: percentiles and histograms",
	.usage = "[--all]",
	.help = "Percentiles for each stage and device, then a histogram of each stage.\n\n"
		"  rx_irq            in the interrupt handler\n"
		"  rx_softirq        from the interrupt until the softirq runs\n"
		"  rx_poll           in the driver's poll\n"
		"  rx_backlog        in the per-CPU backlog\n"
		"  rx_socket         until a task reads it\n"
		"  tx_qdisc          in the qdisc\n"
		"  tx_device         until the driver frees it\n\n"
		"  -a, --all         a histogram for each device too\n\n"
		"Examples:\n"
		"  netdropmon latency --dev eth0\n"
		"  netdropmon latency -- sleep 10\n",
	.options = "all",
	.tables = "latency histograms napi",
	.losses = LATENCY_LOSSES " napi_rows",
	.has_past = true,
	.print = print_latency,
	.print_json = json_latency,
};
