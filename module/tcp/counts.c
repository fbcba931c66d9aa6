// SPDX-License-Identifier: GPL-2.0
#include "compat/tcp_events.h"
#include "core/cpu_table.h"
#include "core/registry.h"
#include "core/text.h"
#include "tcp/counts.h"
#include "tcp/history.h"

#define CPU_SLOTS	64
#define NAMESPACES	1024

struct cpu_count {
	union count_key {
		struct {
			u32 namespace;
			u32 event;
		};
		u64 word;
	} key;
	u64 count;
	u64 segments;
	unsigned long last;
};

static struct ndm_counter tcp_events;
static struct ndm_counter lost_tcp_rows = NDM_LOST("tcp_rows", &tcp_events);
static struct ndm_counter aged_tcp_rows = NDM_AGED("tcp_rows");

static u64 add_events(void *to, const void *from)
{
	const struct ndm_tcp_row *more = from;
	struct ndm_tcp_row *row = to;
	u64 events = 0;
	int event;

	for (event = 0; event < NDM_TCP_EVENTS; event++) {
		if (!more->count[event])
			continue;
		row->count[event] += more->count[event];
		row->last[event] = max(row->last[event], more->last[event]);
		events += more->count[event];
	}
	row->resent += more->resent;
	return events;
}

struct ndm_iface_table ndm_tcp_rows = {
	.table = NDM_TABLE(struct ndm_tcp_row),
	.add = add_events,
	.aged = &aged_tcp_rows,
	.lost = &lost_tcp_rows,
};

static void remember_count(const void *data)
{
	const struct cpu_count *row = data;

	ndm_remember_tcp(row->key.namespace, row->key.event, row->count, row->segments, row->last);
}

static void merge_count(const void *data)
{
	const struct cpu_count *drained = data;
	struct ndm_tcp_row more = { .key.namespace = drained->key.namespace };
	enum ndm_tcp_event event = drained->key.event;

	more.count[event] = drained->count;
	more.last[event] = ndm_widen_jiffy(drained->last);
	if (event == NDM_TCP_RETRANSMIT)
		more.resent = drained->segments;
	ndm_iface_table_merge(&ndm_tcp_rows, &more);
	ndm_count(&tcp_events, drained->count);
	remember_count(drained);
}

static struct ndm_cpu_table cpu_table __read_mostly =
	NDM_CPU_TABLE(struct cpu_count, CPU_SLOTS, merge_count, NULL);

/*
 * A full table gives up the namespace. The reserve is a quarter of the slots, and
 * only one key for each event asks for it, so that search cannot fail.
 */
static noinline struct cpu_count *find_count(union count_key key)
{
	struct cpu_count *row;

	row = ndm_cpu_table_get(&cpu_table, &key.word, NDM_PRIORITY_NORMAL);
	if (row)
		return row;
	key.namespace = NDM_IFACE_MANY;
	return ndm_cpu_table_get(&cpu_table, &key.word, NDM_PRIORITY_RESERVE);
}

/**
 * ndm_tcp_count() - count an event in this CPU's table
 * @namespace: the id of the namespace's entry in the registry
 * @event: what happened
 * @segments: how many segments it stands for
 *
 * Context: interrupts off. Not NMI.
 */
void ndm_tcp_count(u32 namespace, enum ndm_tcp_event event, u32 segments)
{
	union count_key key = { .namespace = namespace, .event = event };
	struct cpu_count *row;

	row = ndm_cpu_table_first_slot(&cpu_table, CPU_SLOTS, key.word, 0);
	if (unlikely(row->key.word != key.word))
		row = find_count(key);
	if (unlikely(!row))
		return;
	row->count++;
	row->segments += segments;
	row->last = jiffies;
}

static u64 retransmits(const struct ndm_tcp_row *row)
{
	return row->resent + row->count[NDM_TCP_SYNACK_RETRANSMIT];
}

static u64 resets(const struct ndm_tcp_row *row)
{
	return row->count[NDM_TCP_RESET_SENT] + row->count[NDM_TCP_RESET_RECEIVED];
}

static int by_retransmits_then_resets(const void *a, const void *b)
{
	return ndm_compare(retransmits(b), retransmits(a)) ?:
	       ndm_compare(resets(b), resets(a)) ?:
	       ndm_compare(ndm_row_iface(a), ndm_row_iface(b));
}

void ndm_tcp_sort_rows(void)
{
	ndm_table_sort(&ndm_tcp_rows.table, by_retransmits_then_resets);
}

static void show_event(struct ndm_text *text, const struct ndm_tcp_row *row,
		       enum ndm_tcp_event event)
{
	ndm_cell(text, "%s", ndm_tcp_event_name(event));
	ndm_cells_netns(text, row->key.namespace);
	ndm_cell_u64(text, row->count[event]);
	ndm_cell_u64(text, event == NDM_TCP_RETRANSMIT ? row->resent :
							 row->count[event]);
	ndm_cell_age(text, row->last[event]);
}

void ndm_show_tcp(struct ndm_text *text)
{
	const struct ndm_tcp_row *row;
	int event;

	ndm_text_header(text, "EVENT " NDM_NETNS_COLUMNS " COUNT SEGMENTS AGE_MS");
	ndm_tcp_sort_rows();
	ndm_table_for_each(row, &ndm_tcp_rows.table)
		for (event = 0; event < NDM_TCP_EVENTS; event++)
			if (row->count[event])
				show_event(text, row, event);
}

static void counts_status(struct ndm_text *text)
{
	ndm_text_add(text, "tcp_reset_reasons: %s\n",
		     NDM_HAS_RESET_REASONS ? "yes" : "no");
}

static void counts_collect(void)
{
	ndm_iface_table_fold_forgotten(&ndm_tcp_rows);
}

static void counts_reset(void)
{
	ndm_iface_table_clear(&ndm_tcp_rows);
}

static int counts_init(void)
{
	return ndm_iface_table_init(&ndm_tcp_rows, NAMESPACES - 1, 1);
}

static void counts_exit(void)
{
	ndm_table_destroy(&ndm_tcp_rows.table);
}

struct ndm_component ndm_tcp_counts_component = {
	.counters = NDM_COUNTERS(&tcp_events, &lost_tcp_rows, &aged_tcp_rows),
	.init = counts_init,
	.exit = counts_exit,
	.cpu_table = &cpu_table,
	.history = &ndm_tcp_history,
	.glance = remember_count,
	.collect = counts_collect,
	.reset = counts_reset,
	.status = counts_status,
};
