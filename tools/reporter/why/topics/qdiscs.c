// SPDX-License-Identifier: GPL-2.0
/* Which of a device's qdiscs is most to blame for a drop or a wait. */
#include "match.h"
#include "why/topic.h"

static const struct index qdiscs = { "qdiscs", "NETNS IFINDEX" };

/*
 * A parent counts its children's drops too, so a child that has half of them
 * is preferred. For a wait, a qdisc that delays or shapes comes before others.
 */
static uint64_t blame_of(const struct row *qdisc, bool for_wait)
{
	bool child = !cell_is(qdisc, "PARENT", "root");
	uint64_t blame = cell_u64(qdisc, for_wait ? "QLEN" : "DROPS");

	if (for_wait && (cell_u64(qdisc, "DELAY_NS") || cell_u64(qdisc, "RATE_BPS")))
		blame += 1ULL << 32;
	return 2 * blame * (1 + child) + child;
}

static const struct row *most_to_blame(const struct row_list *list,
				       bool of_filters, bool for_wait)
{
	const struct row *best = NULL;

	for_each_in_list(item, list) {
		const char *kind = cell(item->row, "KIND");

		if (matches("mq|mqprio", kind) ||
		    matches("clsact|ingress", kind) != of_filters)
			continue;
		if (!best || blame_of(item->row, for_wait) > blame_of(best, for_wait))
			best = item->row;
	}
	return best;
}

/* A device may have thousands of qdiscs, so they are searched only once. */
static const struct row *choose(const struct suspect *suspect, bool of_filters)
{
	const struct row_list *list = look_up(suspect, &qdiscs, "%s %s", suspect->netns,
					      cell(suspect->row, "IFINDEX"));
	bool for_wait = !of_filters && suspect_is(suspect, "latency");
	const void **choice = remembered(suspect, "qdisc %p %d %d", list,
					 of_filters, for_wait);

	if (!*choice)
		*choice = row_list_add(NULL, most_to_blame(list, of_filters, for_wait));
	return first_row(*choice);
}

static const struct row *find_qdisc(const struct suspect *suspect)
{
	return choose(suspect, false);
}

static const struct row *find_clsact(const struct suspect *suspect)
{
	return choose(suspect, true);
}

static const struct relation relations[] = {
	{ "qdisc", "qdiscs", .find = find_qdisc },
	{ "clsact", "qdiscs", .find = find_clsact },
	{}
};

const struct topic qdiscs_topic = { .relations = relations };
