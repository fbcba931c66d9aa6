// SPDX-License-Identifier: GPL-2.0
/*
 * A histogram that lacked some of its buckets would give wrong percentiles. So
 * when the rows run out, whole devices fold into wildcard rows, those with the
 * fewest samples first, and stay there until the next reset.
 */
#include "core/counter.h"
#include "core/cpu_table.h"
#include "core/registry.h"
#include "latency/histogram.h"

#define CPU_SLOTS	512
#define BASE_ROWS	16384
#define ROWS_PER_CPU	128
#define ROWS_PER_DEVICE	4	/* the least that a device in use takes */

struct device_row {
	u64 key;	/* its interface */
	u64 samples;
	bool folded;
};

unsigned int ndm_latency_entries;

static struct ndm_counter latency_samples __read_mostly;
static struct ndm_counter lost_latency_rows __read_mostly =
	NDM_LOST("latency_rows", &latency_samples);
static struct ndm_counter aged_latency_rows = NDM_AGED("latency_rows");

static void merge_bucket(const void *data);

static struct ndm_cpu_table cpu_table __read_mostly =
	NDM_CPU_TABLE(struct ndm_bucket_row, CPU_SLOTS, merge_bucket, NULL);
static struct ndm_table devices = NDM_TABLE(struct device_row);
static struct ndm_backoff sweep_backoff;

static u64 add_bucket(void *to, const void *from)
{
	const struct ndm_bucket_row *more = from;

	ndm_bucket_add(to, more);
	return more->samples;
}

struct ndm_iface_table ndm_histograms = {
	.table = NDM_TABLE(struct ndm_bucket_row),
	.add = add_bucket,
	.aged = &aged_latency_rows,
	.lost = &lost_latency_rows,
};

static __always_inline void add_sample(struct ndm_bucket_row *row, u64 ns,
				       u32 weight)
{
	row->estimate += weight;
	row->samples++;
	row->sum_ns += ns * weight;
	if (ns > row->max_ns)
		row->max_ns = ns;
}

/*
 * Once a CPU's table is full, all samples go to wildcard rows. If it went on
 * counting in the buckets that it already has, a device would lose only its rare
 * buckets. Those are the tail, so its percentiles would be too low.
 */
static __always_inline bool takes_devices(void)
{
	return !ndm_cpu_table_is_full(&cpu_table, CPU_SLOTS, NDM_PRIORITY_NORMAL);
}

static noinline void add_to_new_row(union ndm_bucket_key key, u64 ns, u32 weight)
{
	struct ndm_bucket_row *row = NULL;

	if (takes_devices())
		row = ndm_cpu_table_get(&cpu_table, &key.word, NDM_PRIORITY_NORMAL);
	if (!row) {
		key.iface = NDM_IFACE_MANY;
		row = ndm_cpu_table_get(&cpu_table, &key.word, NDM_PRIORITY_RESERVE);
	}
	if (row) {
		add_sample(row, ns, weight);
	} else {
		ndm_count(&latency_samples, 1);
		ndm_count(&lost_latency_rows, 1);
	}
}

/**
 * ndm_record_latency() - count one wait
 * @stage: the kind of wait
 * @iface: the registry's id of the device
 * @from_ns: the start
 * @to_ns: the end
 * @weight: the number of waits that it stands for, as fixed at its start; not 0
 *
 * Context: interrupts off.
 */
void ndm_record_latency(enum ndm_stage stage, u32 iface, u64 from_ns, u64 to_ns,
			u32 weight)
{
	u64 ns = ndm_elapsed(from_ns, to_ns);
	union ndm_bucket_key key = {
		.iface = iface,
		.stage = stage,
		.bucket = ndm_bucket_of(ns),
	};
	struct ndm_bucket_row *row;

	row = ndm_cpu_table_first_slot(&cpu_table, CPU_SLOTS, key.word, 0);
	if (likely(row->key.word == key.word) && takes_devices())
		add_sample(row, ns, weight);
	else
		add_to_new_row(key, ns, weight);
}

static bool is_lighter(const void *row, void *most_samples)
{
	u64 iface = ndm_row_iface(row);
	struct device_row *device = ndm_table_find(&devices, &iface);

	if (!device)
		return true;
	if (iface != NDM_IFACE_NONE && device->samples <= *(u64 *)most_samples)
		device->folded = true;
	return device->folded;
}

static void fold_lightest_devices(void)
{
	u64 most_samples;

	for (most_samples = 1; most_samples; most_samples *= 2) {
		ndm_iface_table_fold_if(&ndm_histograms, is_lighter, &most_samples);
		if (ndm_iface_table_room(&ndm_histograms) >= ndm_histograms.limit / 16)
			break;
	}
}

static bool is_deleted(const void *data)
{
	const struct device_row *device = data;

	return ndm_iface_forgotten(device->key) ||
	       ndm_iface_retired_ns(device->key);
}

/* When there is no room for a new device, deleted ones are removed. */
static struct device_row *device_for(u64 iface)
{
	struct device_row *device = ndm_table_get(&devices, &iface);

	if (device || !ndm_backoff_allows(&sweep_backoff))
		return device;
	ndm_table_remove_if(&devices, is_deleted);
	ndm_backoff_start(&sweep_backoff);
	return ndm_table_get(&devices, &iface);
}

static struct ndm_bucket_row *row_for(const struct ndm_bucket_row *more)
{
	struct ndm_iface_table *counts = &ndm_histograms;
	struct device_row *device = device_for(more->key.iface);

	if (device)
		device->samples += more->samples;
	if (device && !device->folded &&
	    !ndm_iface_table_make_room(counts, &more->key))
		fold_lightest_devices();
	if (!device || device->folded)
		return ndm_iface_table_wildcard(counts, &more->key);
	return ndm_iface_table_get(counts, &more->key);
}

static void merge_bucket(const void *data)
{
	const struct ndm_bucket_row *more = data;
	struct ndm_bucket_row *row = row_for(more);

	ndm_iface_table_counted(&ndm_histograms, row, more->key.iface,
				add_bucket(row, more));
	ndm_count(&latency_samples, more->samples);
}

static void histogram_collect(void)
{
	ndm_iface_table_fold_forgotten(&ndm_histograms);
}

static void histogram_reset(void)
{
	ndm_iface_table_clear(&ndm_histograms);
	ndm_table_truncate(&devices, 0);
}

static int histogram_init(void)
{
	u32 rows = ndm_latency_entries ?:
		   BASE_ROWS + ROWS_PER_CPU * num_possible_cpus();
	int err;

	err = ndm_iface_table_init(&ndm_histograms, rows, NDM_STAGES * NDM_BUCKETS);
	if (err)
		return err;
	err = ndm_table_init(&devices, rows / ROWS_PER_DEVICE);
	if (err)
		ndm_table_destroy(&ndm_histograms.table);
	return err;
}

static void histogram_exit(void)
{
	ndm_table_destroy(&devices);
	ndm_table_destroy(&ndm_histograms.table);
}

struct ndm_component ndm_histogram_component = {
	.counters = NDM_COUNTERS(&latency_samples, &lost_latency_rows,
				 &aged_latency_rows),
	.init = histogram_init,
	.exit = histogram_exit,
	.cpu_table = &cpu_table,
	.collect = histogram_collect,
	.reset = histogram_reset,
};
