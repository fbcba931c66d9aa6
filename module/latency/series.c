// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include "core/collector.h"
#include "latency/series.h"

struct walk {
	struct ndm_series series;
	struct ndm_octave rows[];
};

static int by_series(const void *left, const void *right)
{
	const struct ndm_octave *a = left, *b = right;

	return ndm_compare(a->key.stage, b->key.stage) ?:
	       ndm_compare(a->key.iface, b->key.iface);
}

static void unpack(struct ndm_series *series, const struct ndm_octave *row)
{
	struct ndm_waits waits;
	u32 step;

	for (step = 0; step < NDM_BUCKET_STEPS; step++) {
		waits = ndm_octave_get(row, step);
		if (!waits.samples)
			continue;
		series->buckets[ndm_octave_bucket(row, step)] = waits;
		ndm_waits_add(&series->all, &waits);
	}
}

static struct walk *copy_sorted(struct ndm_table *table)
{
	struct walk *walk;
	u32 i;

	walk = kvmalloc(struct_size(walk, rows, table->used), GFP_KERNEL | __GFP_NOWARN);
	if (!walk)
		return NULL;
	ndm_table_sort(table, by_series);
	for (i = 0; i < table->used; i++) {
		walk->rows[i] = *(struct ndm_octave *)ndm_table_row(table, i);
		cond_resched();
	}
	return walk;
}

/**
 * ndm_series_walk() - go through all series, by stage and then by device
 * @visit: gets each series, which is valid until it returns
 * @arg: for @visit
 *
 * Writing out a full table takes longer than a busy CPU needs to fill its own. So
 * this works on a copy, and lets crowded tables be drained on the way. The rows of
 * any merged table may therefore move between two visits.
 *
 * Context: under the collector's lock.
 * Return: 0 or -ENOMEM.
 */
int ndm_series_walk(void (*visit)(const struct ndm_series *series, void *arg),
		    void *arg)
{
	struct walk *walk = copy_sorted(&ndm_histograms.table);
	const struct ndm_octave *first, *row, *end;

	if (!walk)
		return -ENOMEM;

	end = walk->rows + ndm_histograms.table.used;
	for (first = walk->rows; first < end; first = row) {
		memset(&walk->series, 0, sizeof(walk->series));
		walk->series.iface = first->key.iface;
		walk->series.stage = first->key.stage;
		for (row = first; row < end && !by_series(first, row); row++)
			unpack(&walk->series, row);
		if (walk->series.all.samples)
			visit(&walk->series, arg);
		ndm_collector_drain_crowded();
		cond_resched();
	}
	kvfree(walk);
	return 0;
}

/* Estimate a percentile, from 1 to 100, in nanoseconds. */
u64 ndm_percentile(const struct ndm_series *series, unsigned int percent)
{
	u64 rank = DIV_ROUND_UP_ULL(series->all.estimate * percent, 100);
	u32 bucket;

	for (bucket = 0; series->buckets[bucket].estimate < rank; bucket++)
		rank -= series->buckets[bucket].estimate;
	return min(ndm_bucket_middle(bucket), series->buckets[bucket].max_ns);
}
