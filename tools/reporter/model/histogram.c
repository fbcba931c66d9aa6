// SPDX-License-Identifier: GPL-2.0
#include "model/histogram.h"

void histogram_index(struct table *histograms, struct map *index)
{
	table_sort(histograms, HISTOGRAM_KEY " FROM_NS");
	for (size_t i = histograms->nr_rows; i--;)
		*map_slot(index, row_key(histograms->rows[i], HISTOGRAM_KEY)) =
			&histograms->rows[i];
}

size_t histogram_buckets(const struct table *histograms,
			 const struct map *index, const struct row *latency,
			 struct row ***buckets)
{
	struct row **first = map_get(index, row_key(latency, HISTOGRAM_KEY));
	struct row **end = first;

	*buckets = first;
	if (!first)
		return 0;
	while (end < histograms->rows + histograms->nr_rows &&
	       map_get(index, row_key(*end, HISTOGRAM_KEY)) == first)
		end++;
	return end - first;
}

/* A percentile is the middle of its bucket, or the longest wait if that is less. */
static uint64_t percentile(struct row **buckets, size_t count, uint64_t total,
			   unsigned int rank)
{
	uint64_t wanted = total / 100 * rank + (total % 100 * rank + 99) / 100;
	uint64_t seen = 0, from, middle, longest = UINT64_MAX;
	const struct row *bucket = NULL;

	for (size_t i = 0; i < count && seen < wanted; i++) {
		bucket = buckets[i];
		seen = add_u64(seen, cell_u64(bucket, "ESTIMATE"));
	}
	from = cell_u64(bucket, "FROM_NS");
	middle = from + (cell_u64(bucket, "TO_NS") - from) / 2;
	parse_u64(cell(bucket, "MAX_NS"), &longest);
	return middle < longest ? middle : longest;
}

void histogram_summarise(struct snapshot *snapshot)
{
	struct table *histograms = snapshot_table(snapshot, "histograms");
	struct table *latency = snapshot_table(snapshot, "latency"), *sums;
	struct map index = {};

	if (!latency->nr_columns)
		return;
	sums = table_group(histograms, HISTOGRAM_KEY " IFINDEX GONE",
			   "ESTIMATE SAMPLES MAX_NS SUM_NS");
	histogram_index(histograms, &index);
	latency->nr_rows = 0;
	for_each_row(sum, sums) {
		uint64_t total = cell_u64(sum, "ESTIMATE");
		struct row *row = table_add_copy(latency, sum), **buckets;
		size_t n = histogram_buckets(histograms, &index, sum, &buckets);

		row_set_u64(row, "P50_NS", percentile(buckets, n, total, 50));
		row_set_u64(row, "P90_NS", percentile(buckets, n, total, 90));
		row_set_u64(row, "P99_NS", percentile(buckets, n, total, 99));
	}
	map_free(&index);
}
