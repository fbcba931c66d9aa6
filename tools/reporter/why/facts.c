// SPDX-License-Identifier: GPL-2.0
/* The named facts that the knowledge tests and quotes. */
#include <stdlib.h>

#include "model/netns.h"
#include "why/knowledge.h"
#include "why/suspect.h"

#define CALLERS		4	/* frames of each stack that "via" holds */

static const char *number(uint64_t value)
{
	return strf("%" PRIu64, value);
}

static const char *function_of(const char *location)
{
	return arena_strndup(&scratch, location, strcspn(location, ".+;"));
}

static const char *fact_reason(const struct suspect *suspect)
{
	const char *reason = cell(suspect->row, "REASON");

	return streq(reason, "-") || streq(reason, "NOT_SPECIFIED") ? "none" :
								      reason;
}

static const char *fact_at(const struct suspect *suspect)
{
	return function_of(cell(suspect->row, "LOCATION"));
}

static const char *fact_via(const struct suspect *suspect)
{
	const struct row_list *stacks = look_up(suspect, INDEX_STACKS, "%s",
					   cell(suspect->row, "ID"));
	const char *frames = "", *frame;

	/* The first is the heaviest, and the others may be other faults. */
	frame = stacks ? cell(stacks->row, "STACK") : NULL;
	for (int i = 0; frame && i < CALLERS; i++) {
		frames = strf("%s %s", frames, function_of(frame));
		frame = strchr(frame, ';');
		frame = frame ? frame + 1 : NULL;
	}
	return *frames ? frames + 1 : "-";
}

static const char *fact_sentence(const struct suspect *suspect)
{
	return reason_sentence(cell(suspect->row, "REASON")) ?: "-";
}

static const char *fact_count(const struct suspect *suspect)
{
	return number(suspect->count);
}

static const char *fact_size(const struct suspect *suspect)
{
	uint64_t packets = cell_u64(suspect->row, "PACKETS");

	return packets ? number(cell_u64(suspect->row, "BYTES") / packets) : "-";
}

static const char *fact_interval(const struct suspect *suspect)
{
	return suspect->evidence->snapshot->is_difference ? "yes" : "-";
}

static const char *fact_filtered(const struct suspect *suspect)
{
	return snapshot_value(suspect->evidence->snapshot, "host", "filter");
}

static const char *fact_faults(const struct suspect *suspect)
{
	return number(suspect->evidence->nr_faults);
}

static const char *fact_next_hop(const struct suspect *suspect)
{
	const char *gateway = fact(suspect, "to.GATEWAY");

	return is_known(gateway) ? gateway : cell(suspect->flow, "DST");
}

static const char *fact_peer_netns(const struct suspect *suspect)
{
	return netns_name(suspect->evidence->snapshot,
			  fact(suspect, "peer.NETNS"));
}

static uint64_t sum_of(const struct row_list *list, const char *column)
{
	uint64_t sum = 0;

	for_each_in_list(item, list)
		sum = add_u64(sum, cell_u64(item->row, column));
	return sum;
}

static const char *fact_seen_on_dev(const struct suspect *suspect)
{
	return number(sum_of(look_up(suspect, INDEX_DEVICE_DROPS, "%s %s",
				     suspect->netns,
				     cell(suspect->row, "IFINDEX")), "COUNT"));
}

static const char *fact_slow_reads(const struct suspect *suspect)
{
	return number(sum_of(look_up(suspect, INDEX_READERS, "%s",
				     cell(suspect->row, "DEVID")), "READS"));
}

static const char *fact_explained(const struct suspect *suspect)
{
	return suspect->explained ? "yes" : "-";
}

static const char *fact_recent_waits(const struct suspect *suspect)
{
	uint64_t count = 0;

	for_each_in_list(item, look_up(suspect, INDEX_RECENT_WAITS, "%s",
				       row_key(suspect->row, "STAGE DEVID")))
		count++;
	return number(count);
}

static const char *waited_over(const struct suspect *suspect, uint64_t ms)
{
	uint64_t sum = 0;

	for_each_in_list(item, look_up(suspect, INDEX_BUCKETS, "%s",
				       row_key(suspect->row, "STAGE NETNS DEVID")))
		if (cell_u64(item->row, "TO_NS") > ms * NS_PER_MS)
			sum = add_u64(sum, cell_u64(item->row, "ESTIMATE"));
	return number(sum);
}

const char *counter_name(const struct suspect *suspect, const char *name)
{
	const char *mark = strchr(name, '?');
	bool v6 = cell_is(suspect->row, "PROTO", "ipv6") ||
		  strchr(cell(suspect->row, "ADDR"), ':');

	if (!mark)
		return name;
	return strf("%.*s%s%s", (int)(mark - name), name, v6 ? "6" : "", mark + 1);
}

/* The device's, the namespace's or the host's. Zeroes are not stored. */
static const char *counter(const struct suspect *suspect, const char *name)
{
	const char *netns = suspect->netns;
	const struct row_list *found;

	name = counter_name(suspect, name);
	found = look_up(suspect, INDEX_COUNTERS, "%s %s %s", netns,
			cell(suspect->row, "IFINDEX"), name) ?:
		look_up(suspect, INDEX_COUNTERS, "%s - %s", netns, name) ?:
		look_up(suspect, INDEX_COUNTERS, "- - %s", name);
	if (found)
		return cell(found->row, "VALUE");
	/* Every namespace that could be read has a loopback. */
	return look_up(suspect, INDEX_LINKS, "%s 1", netns) ? "0" : "-";
}

static const char *setting(const struct suspect *suspect, const char *name)
{
	const struct row_list *found;

	found = look_up(suspect, INDEX_SETTINGS, "%s %s", suspect->netns, name) ?:
		look_up(suspect, INDEX_SETTINGS, "- %s", name);
	return found ? cell(found->row, "VALUE") : "-";
}

static const struct {
	char name[16];
	const char *(*get)(const struct suspect *suspect);
} derived[] = {
	{ "reason", fact_reason },
	{ "at", fact_at },
	{ "via", fact_via },
	{ "sentence", fact_sentence },
	{ "count", fact_count },
	{ "size", fact_size },
	{ "interval", fact_interval },
	{ "filtered", fact_filtered },
	{ "faults", fact_faults },
	{ "next_hop", fact_next_hop },
	{ "peer_netns", fact_peer_netns },
	{ "seen_on_dev", fact_seen_on_dev },
	{ "slow_reads", fact_slow_reads },
	{ "explained", fact_explained },
	{ "recent_waits", fact_recent_waits },
	{ "hooks", fact_hooks },
	{ "hook", fact_hook },
	{ "family", fact_family },
	{ "chains", fact_chains },
	{ "selector", fact_selector },
};

const char *fact(const struct suspect *suspect, const char *name)
{
	const char *dot = strchr(name, '.');

	if (starts_with(name, "n."))
		return counter(suspect, dot + 1);
	if (starts_with(name, "net."))
		return setting(suspect, name);
	if (starts_with(name, "now."))
		return setting(suspect, dot + 1);
	if (starts_with(name, "over."))
		return waited_over(suspect, strtoull(dot + 1, NULL, 10));
	if (dot)
		return cell(related_row(suspect, function_of(name)), dot + 1);
	for (size_t i = 0; i < ARRAY_SIZE(derived); i++)
		if (streq(derived[i].name, name))
			return derived[i].get(suspect);
	die(EXIT_TROUBLE, "bug: the knowledge asks for \"%s\"", name);
}
