// SPDX-License-Identifier: GPL-2.0
/* Metrics of the faults that the module cannot see, or cannot tell from others. */
#include <sys/param.h>

#include "commands/metrics.h"
#include "model/counters.h"
#include "model/netns.h"
#include "model/pods.h"

#define MAX_NICS	256
#define MAX_NAMESPACES	256
#define OVERFLOWS	"TcpExtListenOverflows"

/* What was not read is left out, as 0 would say that all is well. */
static void export_conntrack(struct exporter *to, const struct row *netns, const char *name,
			     const char *sysctl, const char *help)
{
	const char *key = strf("%s net.netfilter.%s", cell(netns, "NETNS"), sysctl);
	uint64_t level;

	if (!parse_u64(cell(snapshot_find(to->snapshot, "settings", "NETNS KEY", key), "VALUE"),
		       &level))
		return;
	family(to, name, "gauge", help);
	sample(to, "", LABELS("netns", netns_label(to, netns)), whole(level));
}

/*
 * The module reads this counter in every namespace. With one that does not, there
 * is only that of @own. Zeroes fill the room that is left, so that rate() sees a
 * namespace's first overflows too.
 */
static void export_overflows(struct exporter *to, const struct row *own)
{
	struct table *rows = table_new(&scratch, "netns", "NETNS DEVID " OVERFLOWS);
	uint64_t count;

	for_each_row(netns, table_of(to, "netns"))
		table_add_copy(rows, netns);
	if (!rows->nr_rows && own)
		row_set(table_add_copy(rows, own), OVERFLOWS,
			counter_value(to->snapshot, cell(own, "NETNS"), "-", OVERFLOWS));
	table_sort(rows, "-" OVERFLOWS " DEVID");
	rows->nr_rows = MIN(rows->nr_rows, MAX_NAMESPACES);

	family(to, "listen_overflows_total", "counter", "Handshakes that met a full accept queue.");
	for_each_row(row, rows)
		if (parse_u64(cell(row, OVERFLOWS), &count))
			sample(to, "", LABELS("netns", netns_label(to, row),
					      "devid", cell(row, "DEVID"),
					      POD_LABEL(row_pod(to->snapshot, row))),
			       whole(count));
}

/* Drivers count one overrun under several names, so the largest of @names stands. */
static void export_nics(struct exporter *to, const struct table *nics, const char *names)
{
	for_each_row(nic, nics) {
		const char *rest = names, *name;
		uint64_t largest = 0, value;
		bool known = false;

		while ((name = next_word(&rest))) {
			if (!parse_u64(counter_value(to->snapshot, cell(nic, "NETNS"),
						     cell(nic, "IFINDEX"), name), &value))
				continue;
			largest = MAX(largest, value);
			known = true;
		}
		if (known)
			sample(to, "", LABELS("netns", netns_label(to, nic),
					      "dev", cell(nic, "DEV")), whole(largest));
	}
}

static struct table *nics_in(const struct exporter *to, const struct row *netns)
{
	struct table *nics = table_new(&scratch, "links", "NETNS IFINDEX DEV");

	for_each_row(link, table_of(to, "links"))
		if (cell_is(link, "KIND", "-") && cell_is(link, "NETNS", cell(netns, "NETNS")) &&
		    nics->nr_rows < MAX_NICS)
			table_add_copy(nics, link);
	return nics;
}

void export_vitals(struct exporter *to)
{
	const struct snapshot *snapshot = to->snapshot;
	const struct row *netns;
	struct table *nics;

	netns = netns_find(snapshot, snapshot_value(snapshot, "host", "vitals_of")) ?:
		table_find(table_of(to, "namespaces"), "KIND", "host") ?:
		table_find(table_of(to, "namespaces"), "PID", "1");
	if (is_known(snapshot_value(snapshot, "host", "filter")))
		return;
	export_overflows(to, netns);
	if (!netns)
		return;

	export_conntrack(to, netns, "conntrack_entries", "nf_conntrack_count",
			 "Entries in the connection tracking table.");
	export_conntrack(to, netns, "conntrack_entries_limit", "nf_conntrack_max",
			 "The most that it may have.");
	nics = nics_in(to, netns);
	family(to, "nic_overruns_total", "counter", "Packets for which a NIC had no room.");
	export_nics(to, nics, "rx_missed_errors rx_fifo_errors rx_over_errors");
	family(to, "nic_received_packets_total", "counter", "Packets that it received.");
	export_nics(to, nics, "rx_packets");
}
