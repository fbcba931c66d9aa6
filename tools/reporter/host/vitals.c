// SPDX-License-Identifier: GPL-2.0
/*
 * The little evidence that the metrics need every few seconds. It is all of our own
 * namespace, so it takes no privilege, and it hardly grows with the pods.
 */
#include <sys/stat.h>

#include "host/visit.h"

static const char *const conntrack_levels[] = {
	"netfilter.nf_conntrack_count", "netfilter.nf_conntrack_max", NULL
};

void gather_vitals(struct snapshot *snapshot)
{
	const char *tables = "links places counters counter_names settings unread", *table;
	struct visit visit = { snapshot, .is_first = true };
	struct stat own;

	if (stat("/proc/self/ns/net", &own))
		return;
	visit.netns = strf("%" PRIu64, (uint64_t)own.st_ino);
	snapshot_set(snapshot, "host", "vitals_of", visit.netns);
	while ((table = next_word(&tables)))
		snapshot_add_schema(snapshot, schema_find(table));
	gather_counters(&visit);
	gather_nics(&visit);
	read_sysctls(&visit, conntrack_levels);
	map_free(&visit.links);
}
