// SPDX-License-Identifier: GPL-2.0
/* The kernel's counters (n.NAME), sysctls (net.NAME) and levels (now.NAME). */
#include "model/counters.h"
#include "model/kernel_names.h"
#include "why/topic.h"

static const struct index settings = { "settings", "NETNS KEY" };

static const char *for_family(const char *name, bool v6)
{
	const char *mark = strchr(name, '?');

	if (!mark)
		return name;
	return strf("%.*s%s%s", (int)(mark - name), name, v6 ? "6" : "", mark + 1);
}

const char *counter_name(const struct suspect *suspect, const char *name)
{
	return for_family(name, cell_is(suspect->row, "PROTO", "ipv6") ||
				strchr(cell(suspect->row, "ADDR"), ':'));
}

static bool has_counter(const char *name)
{
	return is_gathered_counter(for_family(name, false)) &&
	       is_gathered_counter(for_family(name, true));
}

static const char *get_counter(const struct suspect *suspect, const char *name)
{
	return counter_value(suspect->evidence->snapshot, suspect->netns,
			     cell(suspect->row, "IFINDEX"),
			     counter_name(suspect, name));
}

/* The namespace's own value, or else the host's. */
static const char *get_level(const struct suspect *suspect, const char *name)
{
	const struct row_list *found;

	found = look_up(suspect, &settings, "%s %s", suspect->netns, name) ?:
		look_up(suspect, &settings, "- %s", name);
	return cell(first_row(found), "VALUE");
}

static const char *get_sysctl(const struct suspect *suspect, const char *name)
{
	return get_level(suspect, strf("net.%s", name));
}

static const struct fact_family families[] = {
	{ "n", get_counter, has_counter },
	{ "net", get_sysctl, is_gathered_sysctl },
	{ "now", get_level, is_gathered_level },
	{}
};

const struct topic counters_topic = { .families = families };
