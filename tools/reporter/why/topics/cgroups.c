// SPDX-License-Identifier: GPL-2.0
/* The cgroup of a flow's socket: its BPF programs, its limits, and who fills them. */
#include "match.h"
#include "model/netns.h"
#include "why/topic.h"

/* A saved file can claim that a cgroup is its own parent. */
#define MAX_DEPTH	64

static const struct index cgroups = { "cgroups", "CGROUP" };
static const struct index attached = { "programs", "CGROUP HOOK" };
static const struct index by_hook = { "programs", "HOOK" };
static const struct index holders = { "holders", "PROTO" };

static const struct row *cgroup_of(const struct suspect *suspect, const struct row *row,
				   const char *column)
{
	return first_row(look_up(suspect, &cgroups, "%s", cell(row, column)));
}

static bool is_egress(const struct suspect *suspect)
{
	return streq(fact(suspect, "reason"), "BPF_CGROUP_EGRESS") ||
	       strstr(fact(suspect, "at"), "_output");
}

/* On the way out, "socket" is whoever has the destination's port here. */
static const struct row *find_cgroup(const struct suspect *suspect)
{
	const struct row *cgroup = cgroup_of(suspect, related_row(suspect, "detail"), "CGROUP");

	if (cgroup || is_egress(suspect))
		return cgroup;
	return cgroup_of(suspect, related_row(suspect, "socket"), "CGROUP");
}

/* Returns the first cgroup, from @cgroup upwards, of which @holds is true. */
static const struct row *search_up(const struct suspect *suspect, const struct row *cgroup,
				   bool (*holds)(const struct row *cgroup, void *context),
				   void *context)
{
	for (int depth = 0; cgroup && depth < MAX_DEPTH; depth++) {
		if (holds(cgroup, context))
			return cgroup;
		cgroup = cgroup_of(suspect, cgroup, "PARENT");
	}
	return NULL;
}

struct program_search {
	const struct suspect *suspect;
	const char *hook;
	const struct row_list *found;
};

static bool collect_programs(const struct row *cgroup, void *context)
{
	struct program_search *search = context;

	for_each_in_list(item, look_up(search->suspect, &attached, "%s %s",
				       cell(cgroup, "CGROUP"), search->hook))
		search->found = row_list_add(search->found, item->row);
	return false;
}

/*
 * The programs of the socket's cgroup and of those above it, the nearest first.
 * Only such a program drops on the way out, so there any of them will do when
 * the sender is unknown.
 */
static const struct row_list *list_programs(const struct suspect *suspect)
{
	struct program_search search = { suspect, is_egress(suspect) ? "egress" : "ingress" };
	const struct row *cgroup = find_cgroup(suspect);

	if (!cgroup && is_egress(suspect))
		return look_up(suspect, &by_hook, "egress");
	search_up(suspect, cgroup, collect_programs, &search);
	return row_list_reversed(search.found);
}

/* The cgroup that "guard" is attached to. */
static const struct row *find_guarded(const struct suspect *suspect)
{
	return cgroup_of(suspect, related_row(suspect, "guard"), "CGROUP");
}

/* The page cache fills a cgroup too, but gives way, so it does not count. */
static bool is_full(const struct row *cgroup, void *context)
{
	uint64_t used = cell_u64(cgroup, "MEMORY"), cache = cell_u64(cgroup, "MEMORY_FILE"), max;

	return parse_u64(cell(cgroup, "MEMORY_MAX"), &max) && used >= cache &&
	       used - cache >= max - max / 5;
}

static const struct row *find_full(const struct suspect *suspect)
{
	return search_up(suspect, find_cgroup(suspect), is_full, NULL);
}

static bool has_limit(const struct row *cgroup, void *context)
{
	return is_known(cell(cgroup, "MEMORY_MAX"));
}

static const struct row *find_limited(const struct suspect *suspect)
{
	return search_up(suspect, find_cgroup(suspect), has_limit, NULL);
}

/* One period in twenty is enough to stall a reader several times a minute. */
static bool is_throttled(const struct row *cgroup, void *context)
{
	return cell_u64(cgroup, "CPU_THROTTLED") > cell_u64(cgroup, "CPU_PERIODS") / 20;
}

static const struct row *find_throttled(const struct suspect *suspect)
{
	return search_up(suspect, find_cgroup(suspect), is_throttled, NULL);
}

static bool is_same(const struct row *cgroup, void *context)
{
	return cgroup == context;
}

/* The three largest holders in @within, or on the host, that matter beside the first. */
static const struct row_list *largest_holders(const struct suspect *suspect,
					      const struct row *within)
{
	const char *proto = strstr(fact(suspect, "at"), "udp") ? "udp" : "tcp";
	const struct row_list *found = NULL;
	uint64_t least = 0;
	int count = 0;

	for_each_in_list(item, look_up(suspect, &holders, "%s", proto)) {
		const struct row *cgroup = cgroup_of(suspect, item->row, "CGROUP");

		if (within && !search_up(suspect, cgroup, is_same, (void *)within))
			continue;
		if (cell_u64(item->row, "BYTES") < least || count++ == 3)
			break;
		least = least ?: cell_u64(item->row, "BYTES") / 10;
		found = row_list_add(found, item->row);
	}
	return row_list_reversed(found);
}

static const struct row_list *list_holders(const struct suspect *suspect)
{
	return largest_holders(suspect, NULL);
}

static const struct row_list *list_cgroup_holders(const struct suspect *suspect)
{
	const struct row *full = find_full(suspect);

	return full ? largest_holders(suspect, full) : NULL;
}

static const char *fact_holder_netns(const struct suspect *suspect)
{
	return netns_name(suspect->evidence->snapshot,
			  cell(related_row(suspect, "holder"), "NETNS"));
}

static const struct fact facts[] = {
	{ "holder_netns", fact_holder_netns },
	{}
};

static const struct relation relations[] = {
	{ "cgroup", "cgroups", .find = find_cgroup },
	{ "guard", "programs", .list = list_programs },
	{ "guarded", "cgroups", .find = find_guarded },
	{ "full_cgroup", "cgroups", .find = find_full },
	{ "limited_cgroup", "cgroups", .find = find_limited },
	{ "throttled", "cgroups", .find = find_throttled },
	{ "holder", "holders", .list = list_holders },
	{ "cgroup_holder", "holders", .list = list_cgroup_holders },
	{}
};

const struct topic cgroups_topic = { facts, relations };
