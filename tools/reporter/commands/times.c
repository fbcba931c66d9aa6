// SPDX-License-Identifier: GPL-2.0
/* The timeline, in the layout of perf's netdev-times. */
#include <stdlib.h>

#include "commands/frame.h"
#include "commands/rows.h"
#include "model/json.h"

#define JOINT	"         |"

struct request {
	bool rx, tx, debug;
	const char *dev;
};

/* The events of one receive softirq or one transmit, which are adjacent rows. */
struct chain {
	struct row **events;
	size_t count;
};

static struct request read_request(const struct options *options)
{
	struct request request = {};

	for (char **word = options->words; *word; word++) {
		if (!strcasecmp(*word, "rx"))
			request.rx = true;
		else if (!strcasecmp(*word, "tx"))
			request.tx = true;
		else if (!strcasecmp(*word, "debug"))
			request.debug = true;
		else if (!strncasecmp(*word, "dev=", 4) && (*word)[4] &&
			 !request.dev)
			request.dev = *word + 4;
		else
			bad_usage(options,
				  "times takes rx, tx, one dev=NAME and debug, not \"%s\"",
				  *word);
	}
	if (!request.rx && !request.tx) {
		request.rx = true;
		request.tx = true;
	}
	return request;
}

static void check_times(struct options *options)
{
	read_request(options);
}

static bool is_event(const struct row *row, const char *event)
{
	return cell_is(row, "EVENT", event);
}

/* Returns what dev= is compared with: an interrupt's name, or else the device's. */
static const char *source_of(const struct row *row)
{
	return cell(row, is_event(row, "irq_entry") ? "NAME" : "DEV");
}

static bool has_wanted_kind(const struct row *row, const void *context)
{
	const struct request *request = context;

	return cell_is(row, "KIND", "tx") ? request->tx :
	       cell_is(row, "KIND", "rx") && request->rx;
}

static bool has_wanted_source(const struct row *row, const void *part)
{
	const char *source = source_of(row);

	return is_known(source) &&
	       (strstr(source, part) || strstr(text_unescape(source), part));
}

static void select_chains(struct snapshot *snapshot,
			  const struct options *options)
{
	struct request request = read_request(options);
	struct table *timeline = snapshot_table(snapshot, "timeline");
	struct table *sources = table_new(&scratch, "", "NAME");

	table_keep_bound(timeline, has_wanted_kind, &request);
	if (!request.dev)
		return;
	for_each_row(row, timeline)
		if (is_known(source_of(row)))
			row_set(table_add(sources), "NAME", source_of(row));
	table_keep_bound(timeline, has_wanted_source, request.dev);
	if (!timeline->nr_rows)
		die(EXIT_TROUBLE,
		    "no chain matches dev=%s; the devices and interrupts with chains are: %s",
		    request.dev,
		    table_list(table_group(sources, "NAME", ""), "NAME"));
}

/* Moves @chain, which starts zeroed, to the next; false after the last. */
static bool next_chain(const struct table *timeline, struct chain *chain)
{
	size_t left;

	if (!timeline->nr_rows)
		return false;
	chain->events = chain->count ? chain->events + chain->count :
				       timeline->rows;
	left = timeline->rows + timeline->nr_rows - chain->events;
	for (chain->count = 0; chain->count < left; chain->count++)
		if (!cell_is(chain->events[chain->count], "CHAIN",
			     cell(chain->events[0], "CHAIN")))
			break;
	return chain->count;
}

static const struct row *find_event(const struct chain *chain, const char *event)
{
	for (size_t i = 0; i < chain->count; i++)
		if (is_event(chain->events[i], event))
			return chain->events[i];
	return NULL;
}

static double msec_between(const struct row *from, const struct row *to)
{
	uint64_t start = cell_u64(from, "TIME_NS"), end = cell_u64(to, "TIME_NS");

	return end > start ? (end - start) / 1e6 : 0;
}

static const char *time_of(const struct row *row, int width)
{
	uint64_t us = cell_u64(row, "TIME_NS") / 1000;

	return strf("%*" PRIu64 ".%06" PRIu64 "sec", width, us / 1000000,
		    us % 1000000);
}

/* Every container has an eth0, so say whose it is, unless it is the host's. */
static const char *netns_suffix(const struct snapshot *snapshot,
				const struct chain *chain)
{
	for (size_t i = 0; i < chain->count; i++) {
		const struct row *row = chain->events[i];

		if (!is_known(cell(row, "NETNS")))
			continue;
		if (cell_is(row_netns(snapshot, row), "KIND", "host"))
			break;
		return strf(" netns=%s", row_netns_name(snapshot, row));
	}
	return "";
}

static bool is_fate(const struct row *row)
{
	return has_word("read kfree_skb consume_skb net_dev_queue",
			cell(row, "EVENT"));
}

/* Returns, for each event, the later one that read, freed or sent its skb, or NULL. */
static const struct row **find_fates(const struct chain *chain)
{
	const struct row **fates = arena_alloc(&scratch,
					       chain->count * sizeof(*fates));
	struct map next = {};

	for (size_t i = chain->count; i--;) {
		struct row *row = chain->events[i];
		void **slot = map_slot(&next, cell(row, "SKB"));

		fates[i] = *slot;
		if (is_fate(row))
			*slot = row;
	}
	map_free(&next);
	return fates;
}

static void print_fate(const struct row *start, const struct row *fate)
{
	const char *name = cell(fate, "EVENT"), *detail = "";

	if (is_event(fate, "read")) {
		name = "skb_copy_datagram_iovec";
		detail = strf(" %s:%s", cell(fate, "PID"), cell(fate, "NAME"));
	} else if (is_event(fate, "kfree_skb")) {
		detail = strf(" location=%s", cell(fate, "LOCATION"));
	} else if (is_event(fate, "net_dev_queue")) {
		detail = strf(" %s", cell(fate, "DEV"));
	}
	printf(JOINT "            |\n" JOINT "      %s(+%.3fmsec%s)\n", name,
	       msec_between(start, fate), detail);
}

/* Returns an event's line in the tree, or NULL if it has none of its own. */
static const char *tree_line(const struct row *start, const struct row *row)
{
	const char *at = strf("+%.3fmsec", msec_between(start, row));
	const char *dev = cell(row, "DEV");

	if (is_event(row, "irq_entry"))
		return strf("  irq_entry(%s irq=%s:%s)", at, cell(row, "IRQ"),
			    cell(row, "NAME"));
	if (is_event(row, "softirq_entry") ||
	    (is_event(row, "softirq_raise") && row == start))
		return strf("  %s(%s)", cell(row, "EVENT"), at);
	if (is_event(row, "napi_poll"))
		return strf("  napi_poll_exit(%s %s)", at,
			    is_known(dev) ? dev : "(no_device)");
	if (is_event(row, "netif_rx"))
		return strf(JOINT "---netif_rx(%s skb=%s)", at, cell(row, "SKB"));
	if (is_event(row, "netif_receive_skb"))
		return strf(JOINT "---netif_receive_skb(%s skb=%s len=%s)", at,
			    cell(row, "SKB"), cell(row, "LEN"));
	if (is_event(row, "omitted"))
		return strf(JOINT "---(%s more events)", cell(row, "MORE"));
	return NULL;
}

/* The backlog's poll names no device, so the tree would otherwise have none. */
static const char *dev_suffix(const struct chain *chain)
{
	const char *dev = cell(find_event(chain, "netif_receive_skb"), "DEV");

	if (!is_known(dev) || is_known(cell(find_event(chain, "napi_poll"), "DEV")))
		return "";
	return strf(" dev=%s", dev);
}

static void print_receive(const struct snapshot *snapshot,
			  const struct chain *chain)
{
	const struct row **fates = find_fates(chain), *start = chain->events[0];
	const char *joint = "";

	printf("%s cpu=%s%s%s\n", time_of(start, 1), cell(start, "CPU"),
	       dev_suffix(chain), netns_suffix(snapshot, chain));
	for (size_t i = 0; i < chain->count; i++) {
		const struct row *row = chain->events[i];
		const char *line = tree_line(start, row);

		if (!line)
			continue;
		printf("%s%s\n", joint, line);
		joint = JOINT "\n";
		if (is_event(row, "netif_receive_skb") && fates[i])
			print_fate(start, fates[i]);
	}
	putchar('\n');
}

static const char *span_of(const struct row *from, const struct row *to)
{
	return from && to ? strf("%.3fmsec", msec_between(from, to)) : "-";
}

static void print_transmit(const struct snapshot *snapshot,
			   const struct chain *chain)
{
	const struct row *sent = find_event(chain, "net_dev_start_xmit");
	const struct row *dropped = find_event(chain, "kfree_skb");
	const struct row *freed = dropped ?: find_event(chain, "consume_skb");
	const struct row *queued = chain->events[0];

	printf("%7s %5s %s %16s      %16s%s%s\n", cell(queued, "DEV"),
	       cell(queued, "LEN"), time_of(queued, 6),
	       span_of(queued, sent ?: freed), span_of(sent, freed),
	       netns_suffix(snapshot, chain), dropped ? " dropped" : "");
}

static const struct buffer {
	const char *name, *remain, *overflow;
} buffers[] = {
	{ "xmit", "timeline_tx_kept", "timeline_tx_overflow" },
	{ "receive", "timeline_rx_kept", "timeline_rx_overflow" },
	{ "reader", "timeline_reader_kept", "timeline_reader_overflow" },
	{ "tracker", "tracker_used", "lost_tracker_full" },
};

static void print_buffers(const struct snapshot *snapshot)
{
	puts("debug buffer status\n----------------------------");
	for (size_t i = 0; i < ARRAY_SIZE(buffers); i++)
		printf("%s:remain:%s overflow:%s\n", buffers[i].name,
		       snapshot_value(snapshot, "status", buffers[i].remain),
		       snapshot_value(snapshot, "status", buffers[i].overflow));
}

static void print_times(struct snapshot *snapshot, const struct options *options)
{
	struct table *timeline = snapshot_table(snapshot, "timeline");
	struct chain chain = {};

	if (!timeline->nr_rows)
		printf("No chain of at least slow_us (%s) was kept %s.\n",
		       snapshot_value(snapshot, "parameters", "slow_us"),
		       scope_words(snapshot));
	while (next_chain(timeline, &chain))
		if (cell_is(chain.events[0], "KIND", "rx"))
			print_receive(snapshot, &chain);
	if (table_find(timeline, "KIND", "tx"))
		printf("%6s %6s %10s %24s %16s\n", "dev", "len", "Qdisc",
		       "netdevice", "free");
	while (next_chain(timeline, &chain))
		if (cell_is(chain.events[0], "KIND", "tx"))
			print_transmit(snapshot, &chain);
	if (read_request(options).debug)
		print_buffers(snapshot);
	print_latency_note(snapshot);
}

static void json_times(struct snapshot *snapshot, const struct options *options)
{
	struct table *timeline = snapshot_table(snapshot, "timeline");
	struct chain chain = {};

	json_array("chains");
	while (next_chain(timeline, &chain)) {
		json_object(NULL);
		json_number("chain", cell(chain.events[0], "CHAIN"));
		json_text("kind", cell(chain.events[0], "KIND"));
		json_array("events");
		for (size_t i = 0; i < chain.count; i++) {
			json_object(NULL);
			json_cells(snapshot, chain.events[i], NULL, NULL);
			json_end();
		}
		json_end();
		json_end();
	}
	json_end();
	json_array("buffers");
	for (size_t i = 0; i < ARRAY_SIZE(buffers); i++) {
		json_object(NULL);
		json_string("name", buffers[i].name);
		json_number("remain",
			    snapshot_value(snapshot, "status", buffers[i].remain));
		json_number("overflow",
			    snapshot_value(snapshot, "status", buffers[i].overflow));
		json_end();
	}
	json_end();
}

const struct command times_command = {
	.name = "times",
	.summary = "the slowest recent packets, event by event",
	.usage = "[rx] [tx] [dev=NAME] [debug]",
	.help = "The chains that took at least slow_us, as perf's netdev-times draws them: a\n"
		"tree for each receive softirq, and a table of transmits.\n\n"
		"  rx, tx            only that direction\n"
		"  dev=NAME          only devices and interrupts with NAME in their name\n"
		"  debug             add what remains in, and overflowed from, each buffer\n\n"
		"Examples:\n"
		"  netdropmon times rx dev=eth0\n"
		"  netdropmon times tx -- ping -c 3 192.0.2.1\n",
	.options = "words",
	.tables = "timeline",
	.losses = LATENCY_LOSSES,
	.check = check_times,
	.select = select_chains,
	.print = print_times,
	.print_json = json_times,
};
