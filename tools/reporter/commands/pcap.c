// SPDX-License-Identifier: GPL-2.0
/* netdropmon pcap: the captured packets, as pcapng. */
#include <unistd.h>

#include "commands/frame.h"
#include "commands/rows.h"
#include "model/file.h"
#include "model/json.h"
#include "model/packet.h"

struct capture {
	const struct snapshot *snapshot;
	struct table *packets;
	struct table *ends;	/* the addresses and ports in their headers */
	struct map drops;	/* by ID */
};

static void check_pcap(struct options *options)
{
	if (!options->output == !options->json)
		bad_usage(options, "pcap needs either -w FILE or -j");
	if (options->output && streq(options->output, "-") &&
	    isatty(STDOUT_FILENO))
		bad_usage(options, "a capture is not for a terminal; pipe it to tcpdump -nr -");
	options->for_programs = true;
}

static const struct row *drop_of(const struct capture *capture,
				 const struct row *packet)
{
	return map_get(&capture->drops, cell(packet, "ID"));
}

static bool is_signal(const struct row *packet, const void *capture)
{
	return !cell_is(drop_of(capture, packet), "CLASS", "noise");
}

/*
 * A packet shows its addresses on one side of NAT only. If the other side is
 * what matches, the filter has kept the packet's row of "flows".
 */
static bool is_chosen_traffic(const struct row *packet, const void *context)
{
	const struct capture *capture = context;
	const struct snapshot *snapshot = capture->snapshot;
	const struct row *ends = packet_add_ends(capture->ends, packet);

	return filter_matches_traffic(&snapshot->filter, snapshot, ends) ||
	       snapshot_find(snapshot, "flows", PACKET_ENDS,
			     row_key(ends, PACKET_ENDS));
}

static void open_capture(struct capture *capture, struct snapshot *snapshot,
			 const struct options *options)
{
	*capture = (struct capture){
		.snapshot = snapshot,
		.packets = snapshot_table(snapshot, "packets"),
		.ends = table_new(&scratch, "flows", PACKET_ENDS),
	};
	table_index(snapshot_table(snapshot, "drops"), "ID", &capture->drops);
	if (!options->all)
		table_keep(capture->packets, is_signal, capture);
	if (filter_has_traffic(&snapshot->filter))
		table_keep(capture->packets, is_chosen_traffic, capture);
	table_sort(capture->packets, "TIME_NS");
}

static const char *comment_of(const struct snapshot *snapshot,
			      const struct row *drop)
{
	const char *reason = cell(drop, "REASON");

	if (!drop)
		return "dropped; its row has since been folded";
	return strf("%s (%s) at %s%s", is_known(reason) ? reason : "dropped",
		    cell(drop, "CLASS"), readable_cell(snapshot, drop, "LOCATION"),
		    place_words(snapshot, drop));
}

static void print_capture(FILE *out, const void *context)
{
	const struct capture *capture = context;
	const struct snapshot *snapshot = capture->snapshot;
	uint64_t boot_ns = snapshot_u64(snapshot, "host", "realtime_ns") -
			   snapshot_u64(snapshot, "host", "monotonic_ns");

	pcapng_begin(out);
	for_each_row(row, capture->packets) {
		struct packet packet = packet_decode(row);

		packet.time_ns = boot_ns + cell_u64(row, "TIME_NS");
		packet.comment = comment_of(snapshot, drop_of(capture, row));
		pcapng_add(out, &packet);
	}
}

static const char *why_empty(const struct snapshot *snapshot)
{
	if (streq(snapshot_value(snapshot, "parameters", "snaplen"), "0"))
		return "snaplen is 0; set it with: echo 128 >" PARAMETERS "snaplen";
	if (!snapshot_has(snapshot, "packets"))
		return "a saved file has packets only from save --payloads";
	return strf("none was kept %s", scope_words(snapshot));
}

static void write_pcap(struct snapshot *snapshot, const struct options *options)
{
	struct capture capture;

	open_capture(&capture, snapshot, options);
	file_replace(options->output, 0600, print_capture, &capture);
	if (!capture.packets->nr_rows)
		complain("the capture has no packets: %s", why_empty(snapshot));
	print_match_note(stderr, snapshot);
	map_free(&capture.drops);
}

static void json_pcap(struct snapshot *snapshot, const struct options *options)
{
	struct capture capture;

	open_capture(&capture, snapshot, options);
	json_array("packets");
	for_each_row(row, capture.packets) {
		const struct row *drop = drop_of(&capture, row);

		json_object(NULL);
		json_cells(snapshot, row, NULL, NULL);
		json_text("class", cell(drop, "CLASS"));
		json_text("reason", cell(drop, "REASON"));
		json_text("location", cell(drop, "LOCATION"));
		json_place(snapshot, drop);
		json_end();
	}
	json_end();
	map_free(&capture.drops);
}

const struct command pcap_command = {
	.name = "pcap",
	.summary = "the latest dropped packets, for tcpdump or Wireshark",
	.usage = "-w FILE [--all]",
	.help = "Writes the latest dropped packets as pcapng, with each one's reason,\n"
		"location and device in its comment. The module keeps packets only while\n"
		"snaplen is set.\n\n"
		"  -w, --write FILE  the capture, with mode 0600; - is stdout\n"
		"  -a, --all         include noise\n\n"
		"Examples:\n"
		"  echo 128 >/sys/module/netdropmon/parameters/snaplen\n"
		"  netdropmon pcap -w - | tcpdump -nr -\n",
	.options = "write output all",
	.tables = "packets flows",
	.has_flows = true,
	.check = check_pcap,
	.print = write_pcap,
	.print_json = json_pcap,
};
