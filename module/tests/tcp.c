// SPDX-License-Identifier: GPL-2.0
#include "compat/tcp_events.c"
#include "tcp/counts.c"
#undef CPU_SLOTS
#include "tcp/flows.c"
#include "support.h"

/* The history has suites of its own. */
struct ndm_history ndm_tcp_history, ndm_tcp_flow_history;

void ndm_remember_tcp(u32 namespace, enum ndm_tcp_event event, u64 count, u64 segments,
		      unsigned long last)
{
}

void ndm_remember_tcp_flow(const struct ndm_tcp_flow *more)
{
}

static void start(struct kunit *test)
{
	ndm_tcp_counts_component.history = NULL;
	ndm_tcp_flows_component.history = NULL;
	ndm_test_use(test, &ndm_tcp_counts_component);
	ndm_test_use(test, &ndm_tcp_flows_component);
}

/* Any entry of the registry can stand for a namespace. */
static u32 new_place(struct kunit *test, int number)
{
	return ndm_test_iface(ndm_test_device(test, "place", 2 + number));
}

static void full_tables_lose_no_count(struct kunit *test)
{
	u64 sent[NDM_TCP_EVENTS] = {}, segments = 0;
	const u32 places = NAMESPACES + 50;
	const struct ndm_tcp_row *row;
	u32 *ids, i, event, size;

	start(test);
	ids = ndm_test_alloc(test, places * sizeof(*ids));
	for (i = 0; i < places; i++)
		ids[i] = new_place(test, i);

	/* Rare drains fill the CPU's table, and then frequent ones the merged one. */
	for (i = 0; i < 20000; i++) {
		event = ndm_test_below(NDM_TCP_EVENTS);
		size = event == NDM_TCP_RETRANSMIT ? 1 + ndm_test_below(40) : 1;
		local_irq_disable();
		ndm_tcp_count(ids[ndm_test_below(places)], event, size);
		local_irq_enable();
		sent[event]++;
		segments += event == NDM_TCP_RETRANSMIT ? size : 0;
		if (!ndm_test_below(i < 10000 ? 1000 : 30))
			ndm_test_drain(&cpu_table);
	}
	ndm_test_drain(&cpu_table);

	EXPECT_NUMBER(test, ndm_tcp_rows.table.used, NAMESPACES);
	ndm_table_for_each(row, &ndm_tcp_rows.table) {
		for (event = 0; event < NDM_TCP_EVENTS; event++)
			sent[event] -= row->count[event];
		segments -= row->resent;
	}
	for (event = 0; event < NDM_TCP_EVENTS; event++)
		EXPECT_NUMBER(test, sent[event], 0);
	EXPECT_NUMBER(test, segments, 0);
	KUNIT_EXPECT_TRUE(test, ndm_counter_read(&lost_tcp_rows) > 0);
}

static void record(u32 place, enum ndm_retransmit_reason reason, u16 port, u32 sent)
{
	const struct ndm_tcp_sample sample = {
		.key.group = { .namespace = place, .event = NDM_TCP_RETRANSMIT, .reason = reason },
		.key.conn.sport = port,
		.socket = { .sent = sent, .known = true },
		.weight = 1,
		.segments = 1,
	};

	local_irq_disable();
	ndm_tcp_record(&sample);
	local_irq_enable();
}

static void among_leaves_out_the_quiet_times(struct kunit *test)
{
	struct ndm_tcp_flow *flow;
	u32 place;

	start(test);
	place = new_place(test, 0);
	flow = ndm_table_row(&ndm_tcp_flows.table, 0);

	/* The socket's count wraps within this bout. */
	preempt_disable();
	record(place, NDM_RETRANSMIT_RECOVERY, 1, U32_MAX - 99);
	record(place, NDM_RETRANSMIT_RECOVERY, 1, 200);
	preempt_enable();
	ndm_test_drain(&ndm_tcp_flows.cpu_table);
	EXPECT_NUMBER(test, flow->among, 300);

	record(place, NDM_RETRANSMIT_RECOVERY, 1, 250);
	ndm_test_drain(&ndm_tcp_flows.cpu_table);
	EXPECT_NUMBER(test, flow->among, 350);

	flow->top.weights.last -= 2 * BOUT_GAP;
	record(place, NDM_RETRANSMIT_RECOVERY, 1, 9000000);
	ndm_test_drain(&ndm_tcp_flows.cpu_table);
	EXPECT_NUMBER(test, flow->among, 350);
	EXPECT_NUMBER(test, flow->socket.sent, 9000000);
}

static void heavier_loss_cannot_push_out_a_stall(struct kunit *test)
{
	const struct ndm_tcp_flow *flow;
	u32 place, port, stalls = 0;

	start(test);
	place = new_place(test, 0);
	record(place, NDM_RETRANSMIT_BACKOFF, 1, 0);
	for (port = 2; port < 3 * FLOW_ROWS; port++) {
		record(place, NDM_RETRANSMIT_RECOVERY, port, 0);
		record(place, NDM_RETRANSMIT_RECOVERY, port, 0);
		if (!(port % 16))
			ndm_test_drain(&ndm_tcp_flows.cpu_table);
	}
	ndm_table_for_each(flow, &ndm_tcp_flows.table)
		stalls += flow->item.sport == 1;
	EXPECT_NUMBER(test, stalls, 1);
	KUNIT_EXPECT_TRUE(test, ndm_counter_read(&lost_tcp_flows) > 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(full_tables_lose_no_count),
	KUNIT_CASE(among_leaves_out_the_quiet_times),
	KUNIT_CASE(heavier_loss_cannot_push_out_a_stall),
	{}
};

NDM_SUITE(tcp);
