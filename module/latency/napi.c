// SPDX-License-Identifier: GPL-2.0
#include "core/counter.h"
#include "core/cpu_table.h"
#include "core/iface_table.h"
#include "core/registry.h"
#include "latency/files.h"
#include "latency/napi.h"

#define CPU_SLOTS	128
#define NAPI_ROWS	2048

struct napi_row {
	union napi_key {
		struct {
			u32 iface;
			u32 zero;
		};
		u64 word;
	} key;
	u64 polls;
	u64 work;
	u64 exhausted;
};

DEFINE_PER_CPU(struct ndm_backlog_polls, ndm_backlog_polls);

static struct ndm_counter napi_polls __read_mostly;
static struct ndm_counter lost_napi_rows __read_mostly =
	NDM_LOST("napi_rows", &napi_polls);
static struct ndm_counter aged_napi_rows = NDM_AGED("napi_rows");

static u64 add_polls(void *to, const void *from)
{
	const struct napi_row *more = from;
	struct napi_row *row = to;

	row->polls += more->polls;
	row->work += more->work;
	row->exhausted += more->exhausted;
	return more->polls;
}

static struct ndm_iface_table counts = {
	.table = NDM_TABLE(struct napi_row),
	.add = add_polls,
	.aged = &aged_napi_rows,
	.lost = &lost_napi_rows,
};

static void merge_polls(const void *data)
{
	const struct napi_row *more = data;

	ndm_iface_table_merge(&counts, more);
	ndm_count(&napi_polls, more->polls);
}

static struct ndm_cpu_table cpu_table __read_mostly =
	NDM_CPU_TABLE(struct napi_row, CPU_SLOTS, merge_polls, NULL);

static noinline struct napi_row *new_row(union napi_key key)
{
	struct napi_row *row;

	row = ndm_cpu_table_get(&cpu_table, &key.word, NDM_PRIORITY_RESERVE);
	if (row)
		return row;
	key.iface = NDM_IFACE_MANY;
	return ndm_cpu_table_last_resort(&cpu_table, &key.word);
}

void ndm_count_device_poll(const struct net_device *dev, int work, int budget)
{
	struct napi_row *row;
	union napi_key key;
	unsigned long flags;

	local_irq_save(flags);
	key.iface = ndm_iface_id(ndm_iface_at(dev));
	key.zero = 0;
	row = ndm_cpu_table_first_slot(&cpu_table, CPU_SLOTS, key.word, 0);
	if (unlikely(row->key.word != key.word))
		row = new_row(key);
	row->polls++;
	row->work += work;
	row->exhausted += budget && work >= budget;
	local_irq_restore(flags);
}

/* The backlog's counters are never cleared and may wrap, so merge their growth. */
static void collect_backlog(void)
{
	static struct ndm_backlog_polls before;
	struct ndm_backlog_polls now = {};
	struct napi_row more = {};
	int cpu;

	for_each_possible_cpu(cpu) {
		struct ndm_backlog_polls *own = per_cpu_ptr(&ndm_backlog_polls, cpu);

		now.exhausted += READ_ONCE(own->exhausted);
		now.work += READ_ONCE(own->work);
		now.polls += READ_ONCE(own->polls);
	}
	more.key.iface = NDM_IFACE_NONE;
	more.polls = now.polls - before.polls;
	more.work = now.work - before.work;
	more.exhausted = now.exhausted - before.exhausted;
	before = now;
	if (more.polls || more.work || more.exhausted)
		merge_polls(&more);
}

static int by_iface(const void *a, const void *b)
{
	return ndm_compare(ndm_row_iface(a), ndm_row_iface(b));
}

void ndm_show_napi(struct ndm_text *text)
{
	const struct napi_row *row;

	ndm_text_header(text, NDM_IFACE_COLUMNS " POLLS WORK EXHAUSTED");
	ndm_table_sort(&counts.table, by_iface);
	ndm_table_for_each(row, &counts.table) {
		ndm_cells_iface(text, row->key.iface);
		ndm_cell_u64(text, row->polls);
		ndm_cell_u64(text, row->work);
		ndm_cell_u64(text, row->exhausted);
	}
}

static void napi_collect(void)
{
	ndm_iface_table_fold_forgotten(&counts);
	collect_backlog();
}

static void napi_reset(void)
{
	ndm_iface_table_clear(&counts);
}

static int napi_init(void)
{
	return ndm_iface_table_init(&counts, NAPI_ROWS, 1);
}

static void napi_exit(void)
{
	ndm_table_destroy(&counts.table);
}

struct ndm_component ndm_napi_component = {
	.counters = NDM_COUNTERS(&napi_polls, &lost_napi_rows, &aged_napi_rows),
	.init = napi_init,
	.exit = napi_exit,
	.cpu_table = &cpu_table,
	.collect = napi_collect,
	.reset = napi_reset,
};
