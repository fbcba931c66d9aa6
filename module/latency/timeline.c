// SPDX-License-Identifier: GPL-2.0
/* The timeline file, which lists the events of the recorded traces by time. */
#include <linux/mm.h>
#include <linux/slab.h>

#include "core/registry.h"
#include "core/symbols.h"
#include "core/table.h"
#include "latency/files.h"
#include "latency/recorder.h"

/* Each type of event shows its value in one of these columns. */
enum column {
	LEN,
	WORK,
	IRQ,
	PID,
	MORE,
	NO_VALUE
};

static const struct {
	const char *name;
	enum column column;
} types[NDM_EVENT_TYPES] = {
	[NDM_EV_IRQ_ENTRY] = { "irq_entry", IRQ },
	[NDM_EV_NETIF_RX] = { "netif_rx", LEN },
	[NDM_EV_SOFTIRQ_RAISE] = { "softirq_raise", NO_VALUE },
	[NDM_EV_IRQ_EXIT] = { "irq_exit", IRQ },
	[NDM_EV_SOFTIRQ_ENTRY] = { "softirq_entry", NO_VALUE },
	[NDM_EV_RECEIVE] = { "netif_receive_skb", LEN },
	[NDM_EV_QUEUE] = { "net_dev_queue", LEN },
	[NDM_EV_START_XMIT] = { "net_dev_start_xmit", LEN },
	[NDM_EV_READ] = { "read", PID },
	[NDM_EV_CONSUME] = { "consume_skb", LEN },
	[NDM_EV_KFREE] = { "kfree_skb", LEN },
	[NDM_EV_NAPI_POLL] = { "napi_poll", WORK },
	[NDM_EV_SOFTIRQ_EXIT] = { "softirq_exit", NO_VALUE },
	[NDM_EV_OMITTED] = { "omitted", MORE },
};

static int by_time(const void *left, const void *right)
{
	const struct ndm_event *a = left, *b = right;

	return ndm_compare(a->time_ns, b->time_ns) ?:
	       ndm_compare(a->type, b->type) ?:
	       ndm_compare(a->packet, b->packet);
}

static int by_start(const void *left, const void *right)
{
	const struct ndm_recorded_trace *a = left, *b = right;

	return by_time(a->events, b->events) ?: ndm_compare(a->id, b->id);
}

static void show_event(struct ndm_text *text,
		       const struct ndm_recorded_trace *trace,
		       const struct ndm_event *event)
{
	bool located = event->type == NDM_EV_KFREE && !trace->transmit;
	bool has_iface = !located && event->iface;
	enum column column, shown = types[event->type].column;

	if (shown == LEN && !has_iface)
		shown = NO_VALUE;

	ndm_cell_u64(text, text->rows);
	ndm_cell_u64(text, trace->id);
	ndm_cell(text, trace->transmit ? "tx" : "rx");
	ndm_cell_u64(text, event->time_ns);
	ndm_cell_u64(text, event->cpu);
	ndm_cell(text, "%s", types[event->type].name);
	ndm_cells_iface(text, has_iface ? event->iface : NDM_IFACE_NONE);
	ndm_cell_u64_if(text, event->packet, trace->id * 16 + event->packet);
	for (column = LEN; column < NO_VALUE; column++)
		ndm_cell_u64_if(text, column == shown, event->value);
	ndm_cell_name(text, event->name);
	if (located)
		ndm_cell_location(text, ndm_locate_at(event->location,
						      event->time_ns));
	else
		ndm_cell(text, "-");
}

void ndm_show_timeline(struct ndm_text *text)
{
	struct ndm_recorded_trace *traces, *trace;
	u32 count, i;

	traces = ndm_recorder_copy(&count);
	if (!traces) {
		text->error = -ENOMEM;
		return;
	}
	for (trace = traces; trace < traces + count; trace++)
		sort(trace->events, trace->count, sizeof(*trace->events),
		     by_time, NULL);
	sort(traces, count, sizeof(*traces), by_start, NULL);

	ndm_text_header(text, "SEQ CHAIN KIND TIME_NS CPU EVENT "
			NDM_IFACE_COLUMNS
			" SKB LEN WORK IRQ PID MORE NAME LOCATION");
	for (trace = traces; trace < traces + count; trace++)
		for (i = 0; i < trace->count; i++)
			show_event(text, trace, &trace->events[i]);
	kvfree(traces);
}
