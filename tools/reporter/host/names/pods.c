// SPDX-License-Identifier: GPL-2.0
/*
 * A pod is known by the id that the module gave its namespace, since the kernel
 * hands a deleted pod's inode number to the very next one.
 */
#include <errno.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "host/names/cache.h"
#include "host/names/pods.h"
#include "host/names/runtimes.h"
#include "host/namespaces.h"
#include "host/visit.h"
#include "model/file.h"
#include "model/pods.h"
#include "output/text.h"

/*
 * A deleted pod is kept while the module remembers one of its devices, which
 * bounds their number. This many more are kept for the sake of their addresses.
 */
#define MAX_FORGOTTEN	256

/**
 * struct naming - the work on one snapshot
 * @snapshot: which is being filled
 * @pods: its table
 * @cached: the rows of the cache, by ID
 * @live: the rows of "interfaces" that stand for live namespaces, by inode
 * @runtimes: the node's files
 * @fresh: the rows of @pods that rest on what was found just now
 * @may_enter: nothing has shown yet that we lack the privilege
 */
struct naming {
	struct snapshot *snapshot;
	struct table *pods;
	struct map cached, live;
	struct runtimes runtimes;
	const struct row_list *fresh;
	bool may_enter;
};

static void index_live(const struct snapshot *snapshot, struct map *live)
{
	for_each_row(row, snapshot_table(snapshot, "interfaces"))
		if (cell_is(row, "DEVID", cell(row, "NETNS_ID")) && !is_known(cell(row, "GONE")))
			*map_slot(live, cell(row, "NETNS")) = row;
}

/* A pod's name and addresses never change. Those of a container can. */
static bool is_settled(const struct row *cached)
{
	return starts_with(cell(cached, "NAME"), POD_PREFIX) && is_known(cell(cached, "ADDRS"));
}

/* Pods with hostNetwork run there. The module registers that namespace first. */
static bool is_host(const struct naming *naming, const struct row *netns)
{
	const struct row *first = table_row(snapshot_table(naming->snapshot, "interfaces"), 0);

	return cell_is(netns, "KIND", "host") || cell_is(netns, "PID", "1") ||
	       cell_is(first, "NETNS", cell(netns, "NETNS"));
}

static void take_addresses(struct visit *visit, void *pod)
{
	struct visit aside = { snapshot_new(), visit->netns };
	struct table *addresses = snapshot_add_schema(aside.snapshot, schema_find("addresses"));

	snapshot_add_schema(aside.snapshot, schema_find("unread"));
	gather_addresses(&aside);
	for_each_row(address, addresses)
		pod_add_address(pod, cell(address, "ADDR"));
	snapshot_free(aside.snapshot);
}

/* The 22nd word of /proc/PID/stat. The second is a name, and may hold anything. */
static uint64_t process_age_ns(const char *pid)
{
	const char *rest = strrchr(file_read_value(strf("/proc/%s/stat", pid)) ?: "", ')');
	uint64_t now = clock_ns(CLOCK_BOOTTIME), ticks;
	const char *word = NULL;

	for (int i = 2; i <= 22; i++)
		word = next_word(&rest);
	if (!word || !parse_u64(word, &ticks))
		return 0;
	return now - MIN(now, ticks * (NS_PER_SEC / sysconf(_SC_CLK_TCK)));
}

/* The inode's time is that of its mount. If it has none, it is the present. */
static uint64_t alive_since(const struct row *netns)
{
	uint64_t since = clock_ns(CLOCK_REALTIME);
	struct stat file;

	if (!cell_is(netns, "KIND", "netns"))
		since -= MIN(since, process_age_ns(cell(netns, "PID")));
	if (stat(text_unescape(cell(netns, "PATH")), &file))
		return since;
	return MIN(since, (uint64_t)(file.st_ctim.tv_sec * NS_PER_SEC + file.st_ctim.tv_nsec));
}

static bool identify(struct naming *naming, const struct row *netns, const struct row *cached)
{
	struct row *pod = table_add(naming->pods);
	const char *inode = cell(netns, "NETNS");

	if (!runtimes_identify(&naming->runtimes, netns, pod)) {
		naming->pods->nr_rows--;
		return false;
	}
	row_set(pod, "ID", cell(map_get(&naming->live, inode), "DEVID"));
	row_set(pod, "NETNS", inode);
	row_set_u64(pod, "FROM_NS", cell_u64(cached, "FROM_NS") ?: alive_since(netns));
	if (!is_known(cell(pod, "ADDRS")) && naming->may_enter)
		naming->may_enter =
			visit_again(naming->snapshot, inode, take_addresses, pod) != EPERM;
	if (!is_known(cell(pod, "ADDRS")))
		row_set(pod, "ADDRS", cell(cached, "ADDRS"));
	if (!cell_is(cached, "NAME", cell(pod, "NAME")))
		naming->fresh = row_list_add(naming->fresh, pod);
	return true;
}

static void identify_all(struct naming *naming)
{
	for_each_row(netns, snapshot_table(naming->snapshot, "namespaces")) {
		const char *id = cell(map_get(&naming->live, cell(netns, "NETNS")), "DEVID");
		const struct row *cached = map_get(&naming->cached, id);

		if (!is_settled(cached) && !is_host(naming, netns) &&
		    identify(naming, netns, cached))
			*map_slot(&naming->cached, id) = NULL;
	}
}

static bool has_name(const struct row *pod, const void *unused)
{
	return is_known(cell(pod, "NAME"));
}

/*
 * An inode could have passed to a new pod after the module's file was read. A
 * name is sure to go with an id only if that id still has the inode afterwards.
 */
static void confirm_fresh(struct naming *naming, void (*read_interfaces)(struct snapshot *into))
{
	struct snapshot *later = snapshot_new();
	struct map live = {};

	read_interfaces(later);
	index_live(later, &live);
	for_each_in_list(item, naming->fresh) {
		struct row *pod = (struct row *)item->row;

		if (!cell_is(map_get(&live, cell(pod, "NETNS")), "DEVID", cell(pod, "ID")))
			row_set(pod, "NAME", "-");
	}
	table_keep(naming->pods, has_name, NULL);
	map_free(&live);
	snapshot_free(later);
}

/* Adds the pods of the cache that are still of use, and that were not found anew. */
static void add_cached(struct naming *naming, struct table *cached)
{
	const struct snapshot *snapshot = naming->snapshot;
	size_t nr_forgotten = 0;

	table_sort(cached, "-SEEN_NS");
	for_each_row(old, cached) {
		const char *id = cell(old, "ID");
		const struct row *entry = snapshot_find(snapshot, "interfaces", "DEVID", id);
		bool is_live = entry && !is_known(cell(entry, "GONE"));

		if (map_get(&naming->cached, id) != old)
			continue;
		if (!entry && !snapshot_find(snapshot, "interfaces", "NETNS_ID", id) &&
		    !snapshot_find(snapshot, "interfaces", "PEER_ID", id) &&
		    nr_forgotten++ >= MAX_FORGOTTEN)
			continue;
		row_set(table_add_copy(naming->pods, old), "NETNS",
			is_live ? cell(entry, "NETNS") : "-");
	}
}

static void index_addresses(struct snapshot *snapshot, const struct table *pods)
{
	struct table *leases = snapshot_add_schema(snapshot, schema_find("pod_addresses"));
	struct map last = {};

	for_each_row(pod, pods) {
		const char *addresses = cell(pod, "ADDRS"), *address;

		while ((address = next_word(&addresses)) && is_known(address)) {
			struct row *lease = table_add_copy(leases, pod);
			void **slot = map_slot(&last, address);

			row_set(lease, "ADDR", address);
			row_set_u64(lease, "NTH", *slot ? cell_u64(*slot, "NTH") + 1 : 0);
			if (!is_known(cell(pod, "NETNS")))
				row_set_u64(lease, "UNTIL_NS", cell_u64(pod, "SEEN_NS"));
			*slot = lease;
		}
	}
	map_free(&last);
}

static bool has_flows(const struct snapshot *snapshot)
{
	for (const struct table *table = snapshot->tables; table; table = table->next)
		if (table_column(table, "DST") >= 0)
			return true;
	return false;
}

void find_pods(struct snapshot *snapshot, void (*read_interfaces)(struct snapshot *into))
{
	const char *now = snapshot_value(snapshot, "host", "realtime_ns");
	struct naming naming = {
		.snapshot = snapshot,
		.pods = snapshot_add_schema(snapshot, schema_find("pods")),
		.runtimes.root = node_root(),
		.may_enter = true,
	};
	struct name_cache cache;
	struct table *cached;

	cache_open(&cache, naming.runtimes.root, snapshot_value(snapshot, "status", "load_id"));
	cached = snapshot_table(cache.stored, "pods");
	table_index(cached, "ID", &naming.cached);
	for_each_row(pod, cached)
		if (is_settled(pod))
			*map_slot(&naming.runtimes.settled, cell(pod, "CONTAINER")) = pod;
	index_live(snapshot, &naming.live);

	identify_all(&naming);
	if (naming.fresh && naming.live.used)
		confirm_fresh(&naming, read_interfaces);
	add_cached(&naming, cached);
	for_each_row(pod, naming.pods)
		if (is_known(cell(pod, "NETNS")))
			row_set(pod, "SEEN_NS", now);
	cache_close(&cache, naming.pods);

	if (has_flows(snapshot))
		index_addresses(snapshot, naming.pods);
	runtimes_free(&naming.runtimes);
	map_free(&naming.cached);
	map_free(&naming.live);
}
