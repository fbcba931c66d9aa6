// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/param.h>

#include "model/histogram.h"

#define LAST_POWER	32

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

/* Takes the next "POWER:ESTIMATE" from a cell of BUCKETS. */
static bool next_bucket(const char **list, unsigned int *power, uint64_t *estimate)
{
	char *end;

	*power = strtoul(*list, &end, 10);
	if (*end != ':' || *power > LAST_POWER)
		return false;
	*estimate = strtoull(end + 1, &end, 10);
	*list = end + (*end == ',');
	return true;
}

/* The history's buckets double from 2^16 ns on, and are wider below. */
static uint64_t bucket_end(unsigned int power, uint64_t longest)
{
	if (power == LAST_POWER)
		return MAX(add_u64(longest, 1), 1ULL << power);
	return 1ULL << (power < 12 ? 12 : power < 16 ? power + 2 : power + 1);
}

/* SAMPLES and SUM_NS are known for the whole row, so only their sums are exact. */
void histogram_unpack(struct table *histograms, const struct row *waits)
{
	uint64_t total = cell_u64(waits, "ESTIMATE"), samples = cell_u64(waits, "SAMPLES");
	uint64_t longest = cell_u64(waits, "MAX_NS"), estimate;
	const char *list = cell(waits, "BUCKETS");
	unsigned int power;

	for (int i = 0; i <= LAST_POWER && next_bucket(&list, &power, &estimate); i++) {
		struct row *bucket = table_add_copy(histograms, waits);
		uint64_t share = share_of(samples, estimate, total);

		row_set_u64(bucket, "FROM_NS", power ? 1ULL << power : 0);
		row_set_u64(bucket, "TO_NS", bucket_end(power, longest));
		row_set_u64(bucket, "MAX_NS", MIN(longest, bucket_end(power, longest)));
		row_set_u64(bucket, "ESTIMATE", estimate);
		row_set_u64(bucket, "SAMPLES", share);
		if (i)
			row_set(bucket, "SUM_NS", "0");
		samples -= MIN(share, samples);
		total -= MIN(estimate, total);
	}
}

uint64_t histogram_long_waits(const struct row *waits)
{
	const char *list = cell(waits, "BUCKETS");
	uint64_t count = 0, estimate;
	unsigned int power;

	while (next_bucket(&list, &power, &estimate))
		if (power >= LONG_WAIT_POWER)
			count = add_u64(count, estimate);
	return count;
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
