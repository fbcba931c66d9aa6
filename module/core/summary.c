// SPDX-License-Identifier: GPL-2.0
#include <linux/math64.h>
#include <net/net_namespace.h>

#include "core/registry.h"
#include "core/summary.h"

#define NUMBER_WIDTH	7
#define NETNS_WIDTH	10
#define DEV_WIDTH	(IFNAMSIZ - 1)

/**
 * struct unit - one of a list of units, from the smallest to the largest
 * @name: its suffix
 * @below: from this value on, the next unit is used; 0 in the last one
 * @in_next: how many of these the next unit is
 */
struct unit {
	const char *name;
	u32 below;
	u32 in_next;
};

static void add_scaled(struct ndm_text *text, u64 value, const struct unit *unit)
{
	for (; unit->below && value >= unit->below; unit++)
		value = div_u64(value, unit->in_next);
	ndm_text_add(text, "%*llu%s ", NUMBER_WIDTH - (int)strlen(unit->name),
		     value, unit->name);
}

void ndm_summary_count(struct ndm_text *text, u64 count)
{
	static const struct unit units[] = {
		{ "", 10000000, 1000000 }, { "M", 1000000, 1000 },
		{ "G", 1000000, 1000 }, { "T", 1000000, 1000 }, { "P" },
	};

	add_scaled(text, count, units);
}

/* This list starts at nanoseconds, and seconds are its fourth unit. */
#define SECONDS 3
static const struct unit times[] = {
	{ "ns", 10000, 1000 }, { "us", 10000, 1000 }, { "ms", 10000, 1000 },
	{ "s", 300, 60 }, { "m", 300, 60 }, { "h", 120, 24 }, { "d" },
};

void ndm_summary_wait(struct ndm_text *text, u64 ns)
{
	add_scaled(text, ns, times);
}

void ndm_summary_age(struct ndm_text *text, u64 seconds)
{
	add_scaled(text, seconds, &times[SECONDS]);
}

static const char *unnamed(u32 id)
{
	return id == NDM_IFACE_NONE ? "-" : "*";
}

void ndm_summary_netns(struct ndm_text *text, u32 id)
{
	struct ndm_iface iface;

	if (!ndm_iface_copy(id, &iface))
		ndm_text_add(text, "%-*s ", NETNS_WIDTH, unnamed(id));
	/* By now the name or the number may belong to something else. */
	else if (iface.retired_ns)
		ndm_text_add(text, "%-*s ", NETNS_WIDTH, "(gone)");
	else if (iface.netns == init_net.ns.inum)
		ndm_text_add(text, "%-*s ", NETNS_WIDTH, "host");
	else
		ndm_text_add(text, "%-*u ", NETNS_WIDTH, iface.netns);
}

void ndm_summary_iface(struct ndm_text *text, u32 id)
{
	struct ndm_iface iface;
	size_t len;

	ndm_summary_netns(text, id);
	if (!ndm_iface_copy(id, &iface)) {
		ndm_text_add(text, "%-*s ", DEV_WIDTH, unnamed(id));
		return;
	}
	len = ndm_text_add_cut(text, iface.name, DEV_WIDTH);
	ndm_text_add(text, "%*s ", (int)(DEV_WIDTH - len), "");
}
