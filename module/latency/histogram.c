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
#include "latency/history.h"

/*
 * A pod whose waits have spread for months, from nanoseconds to seconds, takes
 * about 95 rows for its two devices. The default holds 110 such pods.
 */
#define BASE_ENTRIES	42240
#define ENTRIES_PER_CPU	128
/* The parameter counts buckets, on the assumption that rows are half full. */
#define ENTRIES_PER_ROW	(NDM_BUCKET_STEPS / 2)
/* A device in use has at least one row for each of three stages. */
#define ROWS_PER_DEVICE	3

struct device_row {
	u32 key;	/* its interface */
	bool folded;
	u64 samples;
};

unsigned int ndm_latency_entries;

static struct ndm_counter latency_samples __read_mostly;
static struct ndm_counter lost_latency_rows __read_mostly =
	NDM_LOST("latency_rows", &latency_samples);
static struct ndm_counter aged_latency_rows = NDM_AGED("latency_rows");

static void merge_bucket(const void *data);

struct ndm_cpu_table ndm_cpu_buckets __read_mostly =
	NDM_CPU_TABLE(struct ndm_bucket_count, NDM_BUCKET_SLOTS, merge_bucket, NULL);
static struct ndm_table devices = NDM_TABLE(struct device_row);
static struct ndm_backoff sweep_backoff;

static u64 add_octave(void *to, const void *from)
{
	struct ndm_waits waits;
	u64 samples = 0;
	u32 step;

	for (step = 0; step < NDM_BUCKET_STEPS; step++) {
		waits = ndm_octave_get(from, step);
		ndm_octave_add(to, step, &waits);
		samples += waits.samples;
	}
	return samples;
}

struct ndm_iface_table ndm_histograms = {
	.table = NDM_TABLE(struct ndm_octave),
	.add = add_octave,
	.aged = &aged_latency_rows,
	.lost = &lost_latency_rows,
};

/* Find or add a row in any slot. The bucket of @key may be out of range. */
static noinline void record_slowly(union ndm_bucket_key key, u64 ns, u32 weight)
{
	struct ndm_bucket_count *row = NULL;

	/* The clock has stepped back; see ndm_elapsed(). */
	if ((s64)ns < 0)
		ns = 0;
	key.bucket = ndm_bucket_of(ns);

	if (ndm_buckets_take_devices())
		row = ndm_cpu_table_get(&ndm_cpu_buckets, &key.word, NDM_PRIORITY_NORMAL);
	if (!row) {
		key.iface = NDM_IFACE_MANY;
		row = ndm_cpu_table_get(&ndm_cpu_buckets, &key.word, NDM_PRIORITY_RESERVE);
	}
	if (row) {
		ndm_waits_add_sample(&row->waits, ns, weight);
	} else {
		ndm_count(&latency_samples, 1);
		ndm_count(&lost_latency_rows, 1);
	}
}

/*
 * The part of ndm_record_latency() for a row that is not in its first slot. Chance
 * decides which rows those are, and a busy one must not cost much more.
 */
void ndm_record_latency_elsewhere(union ndm_bucket_key key, u64 ns, u32 weight)
{
	struct ndm_bucket_count *row;

	row = ndm_cpu_table_find_near(&ndm_cpu_buckets, NDM_BUCKET_SLOTS, key.word);
	if (likely(row && ndm_buckets_take_devices()))
		ndm_waits_add_sample(&row->waits, ns, weight);
	else
		record_slowly(key, ns, weight);
}

static bool is_lighter(const void *row, void *most_samples)
{
	u32 iface = ndm_row_iface(row);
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

	return ndm_iface_is_gone(device->key);
}

/* When there is no room for a new device, deleted ones are removed. */
static struct device_row *device_for(u32 iface)
{
	struct device_row *device = ndm_table_get(&devices, &iface);

	if (device || !ndm_backoff_allows(&sweep_backoff))
		return device;
	ndm_table_remove_if(&devices, is_deleted);
	ndm_backoff_start(&sweep_backoff);
	return ndm_table_get(&devices, &iface);
}

static struct ndm_octave *row_for(const struct ndm_octave_key *key, u64 samples)
{
	struct device_row *device = device_for(key->iface);

	if (device)
		device->samples += samples;
	if (device && !device->folded && !ndm_iface_table_make_room(&ndm_histograms, key))
		fold_lightest_devices();
	if (!device || device->folded)
		return ndm_iface_table_wildcard(&ndm_histograms, key);
	return ndm_iface_table_get(&ndm_histograms, key);
}

static void remember_bucket(const void *data)
{
	const struct ndm_bucket_count *count = data;

	ndm_remember_waits(count->key.stage, count->key.iface, count->key.bucket, &count->waits);
}

static void merge_bucket(const void *data)
{
	const struct ndm_bucket_count *count = data;
	const struct ndm_octave_key key __aligned(8) = {
		.iface = count->key.iface,
		.stage = count->key.stage,
		.octave = count->key.bucket / NDM_BUCKET_STEPS,
	};
	u64 samples = count->waits.samples;
	struct ndm_octave *row = row_for(&key, samples);

	ndm_count(&latency_samples, samples);
	remember_bucket(count);
	if (ndm_octave_add(row, count->key.bucket % NDM_BUCKET_STEPS, &count->waits))
		ndm_iface_table_counted(&ndm_histograms, row, key.iface, samples);
	else
		ndm_count(&lost_latency_rows, samples);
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
	u32 entries = ndm_latency_entries ?:
		      BASE_ENTRIES + ENTRIES_PER_CPU * num_possible_cpus();
	u32 rows = entries / ENTRIES_PER_ROW;
	int err;

	err = ndm_iface_table_init(&ndm_histograms, rows, NDM_STAGES * NDM_OCTAVES);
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
	.cpu_table = &ndm_cpu_buckets,
	.history = &ndm_wait_history,
	.glance = remember_bucket,
	.collect = histogram_collect,
	.reset = histogram_reset,
};
