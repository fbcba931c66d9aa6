// SPDX-License-Identifier: GPL-2.0
/* How long packets waited, how recently, and for which process. */
#include <sys/param.h>

#include "why/topic.h"

#define LONG_WAIT_NS	(10 * NS_PER_MS)
#define READER_COLUMNS	"DEVID PID NAME READS FROM_NS TO_NS SPAN_NS"

/* FROM_NS to TO_NS is the time over which a reader was found to be slow. */
static void add_read(struct row *reader, uint64_t arrived, uint64_t read)
{
	uint64_t from = MIN(cell_u64(reader, "FROM_NS") ?: arrived, arrived);
	uint64_t to = MAX(cell_u64(reader, "TO_NS"), read);

	row_set_u64(reader, "READS", cell_u64(reader, "READS") + 1);
	row_set_u64(reader, "FROM_NS", from);
	row_set_u64(reader, "TO_NS", to);
	row_set_u64(reader, "SPAN_NS", to - from);
}

/* The processes that were slow to read a device's packets, the slowest first. */
static struct table *slow_readers(const struct table *timeline)
{
	struct table *readers = table_new(&scratch, "", READER_COLUMNS);
	struct map arrivals = {}, by_pid = {};

	for_each_row(event, timeline) {
		void **slot = map_slot(&arrivals, row_key(event, "CHAIN SKB"));
		const struct row *arrival = *slot;
		uint64_t arrived = cell_u64(arrival, "TIME_NS");

		if (cell_is(event, "EVENT", "netif_receive_skb"))
			*slot = event;
		if (!arrival || !cell_is(event, "EVENT", "read") ||
		    cell_u64(event, "TIME_NS") < add_u64(arrived, LONG_WAIT_NS))
			continue;
		slot = map_slot(&by_pid, strf("%s %s", cell(arrival, "DEVID"),
					      cell(event, "PID")));
		if (!*slot) {
			*slot = table_add_copy(readers, event);
			row_set(*slot, "DEVID", cell(arrival, "DEVID"));
		}
		add_read(*slot, arrived, cell_u64(event, "TIME_NS"));
	}
	map_free(&arrivals);
	map_free(&by_pid);
	table_sort(readers, "-READS");
	return readers;
}

/* The stage that ends with this event, or NULL. */
static const char *stage_ended_by(const struct row *event)
{
	static const struct {
		char event[22], stage[11];
	} ends[] = {
		{ "rx irq_exit", "rx_irq" },
		{ "rx softirq_entry", "rx_softirq" },
		{ "rx napi_poll", "rx_poll" },
		{ "rx netif_receive_skb", "rx_backlog" },
		{ "rx read", "rx_socket" },
		{ "tx net_dev_start_xmit", "tx_qdisc" },
		{ "tx consume_skb", "tx_device" },
	};
	const char *key = row_key(event, "KIND EVENT");

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++)
		if (streq(ends[i].event, key))
			return ends[i].stage;
	return NULL;
}

/* Histograms have no dates, but the timeline's long waits do. */
static void index_recent_waits(const struct snapshot *snapshot, struct map *index)
{
	uint64_t now = snapshot_u64(snapshot, "host", "monotonic_ns");
	struct map latest = {};

	for_each_row(event, snapshot_table(snapshot, "timeline")) {
		void **slot = map_slot(&latest, row_key(event, "CHAIN SKB"));
		uint64_t time = cell_u64(event, "TIME_NS");
		const char *stage = stage_ended_by(event);
		const struct row *start = *slot;

		*slot = event;
		if (!start || !stage || add_u64(time, STALE_MS * NS_PER_MS) < now ||
		    time < add_u64(cell_u64(start, "TIME_NS"), LONG_WAIT_NS))
			continue;
		/* A read names no device, so its packet's arrival gives it. */
		slot = map_slot(index, strf("%s %s", stage,
					    cell(streq(stage, "rx_socket") ?
						 start : event, "DEVID")));
		*slot = row_list_add(*slot, event);
	}
	map_free(&latest);
}

static void index_readers(const struct snapshot *snapshot, struct map *index)
{
	index_all(slow_readers(snapshot_table(snapshot, "timeline")), "DEVID", index);
}

static const struct index buckets = { "histograms", "STAGE NETNS DEVID" };
static const struct index readers = { .build = index_readers };
static const struct index recent_waits = { .build = index_recent_waits };

static const struct row_list *list_readers(const struct suspect *suspect)
{
	return look_up(suspect, &readers, "%s", cell(suspect->row, "DEVID"));
}

static const char *fact_slow_reads(const struct suspect *suspect)
{
	return sum_cell(suspect, "timeline", list_readers(suspect), "READS");
}

static const char *fact_recent_waits(const struct suspect *suspect)
{
	uint64_t count = 0;

	if (!snapshot_has(suspect->evidence->snapshot, "timeline"))
		return "-";
	for_each_in_list(item, look_up(suspect, &recent_waits, "%s",
				       row_key(suspect->row, "STAGE DEVID")))
		count++;
	return number_cell(count);
}

static bool is_number(const char *text)
{
	uint64_t value;

	return parse_u64(text, &value);
}

static const struct row_list *list_buckets(const struct suspect *suspect)
{
	return look_up(suspect, &buckets, "%s", row_key(suspect->row, "STAGE NETNS DEVID"));
}

/* What the row's sum leaves for each of this bucket's waits, if the others' are middling. */
static double mean_within(const struct suspect *suspect, const struct row *bucket)
{
	double sum = cell_u64(suspect->row, "SUM_NS");

	for_each_in_list(item, list_buckets(suspect))
		if (item->row != bucket)
			sum -= cell_u64(item->row, "ESTIMATE") / 2.0 *
			       add_u64(cell_u64(item->row, "FROM_NS"),
				       cell_u64(item->row, "MAX_NS"));
	return sum / (cell_u64(bucket, "ESTIMATE") ?: 1);
}

/* A period's buckets are wide, so the one that holds @limit goes by its mean. */
static bool is_longer(const struct suspect *suspect, const struct row *bucket, uint64_t limit)
{
	if (cell_u64(bucket, "TO_NS") <= limit)
		return false;
	return !is_period(suspect->evidence->snapshot) || cell_u64(bucket, "FROM_NS") >= limit ||
	       (cell_u64(bucket, "MAX_NS") > limit && mean_within(suspect, bucket) > limit);
}

/* The packets of a row of "latency" that waited longer than @ms. */
static const char *waited_over(const struct suspect *suspect, const char *ms)
{
	const struct row_list *longer = NULL;
	uint64_t limit = 0;

	parse_u64(ms, &limit);
	for_each_in_list(item, list_buckets(suspect))
		if (is_longer(suspect, item->row, limit * NS_PER_MS))
			longer = row_list_add(longer, item->row);
	return sum_cell(suspect, "histograms", longer, "ESTIMATE");
}

static const struct fact facts[] = {
	{ "slow_reads", fact_slow_reads },
	{ "recent_waits", fact_recent_waits },
	{}
};

static const struct relation relations[] = {
	{ "reader", .columns = READER_COLUMNS, .list = list_readers },
	{}
};

static const struct fact_family families[] = {
	{ "over", waited_over, is_number },
	{}
};

const struct topic waits_topic = { facts, relations, families };
