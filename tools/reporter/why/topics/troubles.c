// SPDX-License-Identifier: GPL-2.0
/* What goes with a row of "tcp_troubles". */
#include "why/topic.h"

static const struct index cgroups = { "cgroups", "CGROUP" };
static const struct index events = { "tcp", "NETNS GONE" };
static const struct index links = { "links", "NETNS DEV" };

/* The root cgroup names nobody. */
static const struct row *find_cgroup(const struct suspect *suspect)
{
	const struct row *cgroup = first_row(look_up(suspect, &cgroups, "%s",
						     cell(suspect->row, "CGROUP")));

	return cell_is(cgroup, "PATH", "/") ? NULL : cgroup;
}

/* HOP begins with the namespace that has the device. */
static const struct row *find_out(const struct suspect *suspect)
{
	const char *hop = cell(suspect->row, "HOP"), *netns = next_word(&hop);

	return first_row(look_up(suspect, &links, "%s %s", netns ?: "-",
				 cell(suspect->row, "OUT")));
}

/* Whether a drop of the connection's packets may be missing from the findings. */
static const char *fact_partial(const struct suspect *suspect)
{
	const struct snapshot *snapshot = suspect->evidence->snapshot;

	return yes_if(snapshot->filter.dev ||
		      is_known(snapshot_value(snapshot, "parameters", "match")));
}

/* The segments that the module saw the namespace retransmit. */
static const char *fact_seen_retransmits(const struct suspect *suspect)
{
	uint64_t seen = 0;

	for_each_in_list(item, look_up(suspect, &events, "%s -", suspect->netns))
		if (strstr(cell(item->row, "EVENT"), "retransmit"))
			seen = add_u64(seen, cell_u64(item->row, "SEGMENTS"));
	return number_cell(seen);
}

static const struct fact facts[] = {
	{ "seen_retransmits", fact_seen_retransmits },
	{ "partial", fact_partial },
	{}
};

static const struct relation relations[] = {
	{ "trouble_cgroup", "cgroups", .find = find_cgroup },
	{ "trouble_out", "links", .find = find_out },
	{}
};

const struct topic troubles_topic = { facts, relations };
