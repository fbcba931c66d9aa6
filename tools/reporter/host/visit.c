// SPDX-License-Identifier: GPL-2.0
/* The walk through the namespaces, which calls each reader of readers.def. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/namespaces.h"
#include "host/netlink.h"
#include "host/visit.h"
#include "match.h"
#include "model/file.h"
#include "model/netns.h"
#include "output/text.h"

#define LONG_WAIT_NS	10000000

static const struct reader {
	void (*read)(struct visit *visit);
	bool whole_host;
	unsigned int needs;
} readers[] = {
#define EACH_NAMESPACE(name, needs)	{ name, false, needs },
#define WHOLE_HOST(name)		{ name, true, ALWAYS },
#include "host/readers.def"
};

struct row *visit_add(struct visit *visit, const char *table)
{
	struct row *row = table_add(snapshot_table(visit->snapshot, table));

	row_set(row, "NETNS", visit->netns);
	return row;
}

struct row *visit_link(struct visit *visit, unsigned int ifindex)
{
	return map_get(&visit->links, strf("%u", ifindex));
}

void visit_failed(struct visit *visit, const char *what, int error)
{
	struct row *row;

	if (!error)
		return;
	row = visit_add(visit, "unread");
	row_set_raw(row, "WHAT", what);
	row_set_raw(row, "ERROR", strerror(error));
}

char *visit_read(struct visit *visit, const char *name)
{
	const char *path = strf("/proc/net/%s", name);
	char *text = file_read_value(path);

	/* Every kernel has "snmp"; the others come with their features. */
	if (!text && (errno != ENOENT || streq(name, "snmp")))
		visit_failed(visit, path, errno);
	return text ?: arena_alloc(&scratch, 1);
}

void visit_set(struct visit *visit, const char *key, const char *value)
{
	struct row *row = visit_add(visit, "settings");

	row_set(row, "KEY", key);
	row_set_raw(row, "VALUE", value);
}

void visit_count(struct visit *visit, const struct row *link, const char *name,
		 uint64_t value)
{
	const char *key = text_escape(name);
	struct row *row;

	if (!snapshot_find(visit->snapshot, "counter_names", "KEY", key))
		row_set(visit_add(visit, "counter_names"), "KEY", key);
	if (!value)
		return;
	row = visit_add(visit, "counters");
	row_set(row, "IFINDEX", cell(link, "IFINDEX"));
	row_set(row, "KEY", key);
	row_set_u64(row, "VALUE", value);
}

static unsigned int needs_of_drop(const struct row *drop)
{
	const char *location = cell(drop, "LOCATION");
	unsigned int needs = NEED_DETAIL;

	if (cell_is(drop, "CLASS", "noise"))
		return 0;
	if (strstr(location, "udp"))
		needs |= NEED_UDP;
	if (strstr(location, "tcp"))
		needs |= NEED_LISTENERS;
	/* Listing connections is costly: the kernel walks those of all namespaces. */
	if (strstr(location, "tcp") &&
	    matches("SOCKET_*|PROTO_MEM|TCP_*WINDOW|TCP_OFO_*",
		    cell(drop, "REASON")))
		needs |= NEED_STREAMS;
	if (cell_is(drop, "REASON", "NETFILTER_DROP") ||
	    matches("nf_hook_*|br_handle_frame+*", location))
		needs |= NEED_CHAINS;
	if (starts_with(location, "nft_"))
		needs |= NEED_NFTABLES;
	return needs;
}

/* The module's rows by namespace. */
struct clues {
	struct map drops, flows, waits;
};

static unsigned int needs_of(const struct clues *clues, const char *netns)
{
	unsigned int needs = 0;

	for_each_in_list(item, map_get(&clues->drops, netns))
		needs |= needs_of_drop(item->row);
	for_each_in_list(item, map_get(&clues->waits, netns))
		if (cell_u64(item->row, "MAX_NS") >= LONG_WAIT_NS)
			needs |= NEED_DETAIL;
	/* Who listens behind a firewall is good to know, but not worth a module. */
	if (needs & NEED_CHAINS)
		needs |= (kernel_has("tcp_diag") ? NEED_LISTENERS : 0) |
			 (kernel_has("udp_diag") ? NEED_UDP : 0);
	return needs;
}

static void run_readers(struct visit *visit, bool whole_host)
{
	for (size_t i = 0; i < ARRAY_SIZE(readers); i++)
		if (readers[i].whole_host == whole_host &&
		    (readers[i].needs == ALWAYS || readers[i].needs & visit->needs))
			readers[i].read(visit);
	map_free(&visit->links);
}

static void visit_current(struct snapshot *snapshot, const struct clues *clues,
			  const char *netns)
{
	struct visit visit = {
		.snapshot = snapshot,
		.netns = netns,
		.needs = needs_of(clues, netns),
		.drops = map_get(&clues->drops, netns),
		.flows = map_get(&clues->flows, netns),
		.is_first = !snapshot_table(snapshot, "places")->nr_rows,
	};

	visit_add(&visit, "places");
	run_readers(&visit, false);
}

/* Returns 0 or an errno. setns() needs privilege, so it is skipped if it can be. */
static int enter(const struct row *netns)
{
	struct stat here;
	int fd, error;

	if (!stat("/proc/self/ns/net", &here) &&
	    here.st_ino == cell_u64(netns, "NETNS"))
		return 0;
	fd = netns_open(netns);
	if (fd < 0) {
		error = errno;
		/* /proc says EACCES of a process that is just ending. */
		if (access(text_unescape(cell(netns, "PATH")), F_OK))
			error = errno;
		return error;
	}
	error = setns(fd, CLONE_NEWNET) ? errno : 0;
	close(fd);
	return error;
}

static void go_home(int home)
{
	struct stat here, there;

	if (!stat("/proc/self/ns/net", &here) && !fstat(home, &there) &&
	    here.st_ino == there.st_ino)
		return;
	/* The user's program would otherwise run in the wrong namespace. */
	if (setns(home, CLONE_NEWNET))
		die(EXIT_TROUBLE, "cannot return to our network namespace: %s",
		    strerror(errno));
}

static void visit_all(struct snapshot *snapshot, const struct clues *clues, int home)
{
	for_each_row(netns, snapshot_table(snapshot, "namespaces")) {
		struct visit outside = { snapshot, cell(netns, "NETNS") };
		int error;

		/* The path through our own process leads to wherever we are. */
		if (cell_u64(netns, "PID") == (uint64_t)getpid())
			go_home(home);
		error = enter(netns);
		if (!error)
			visit_current(snapshot, clues, outside.netns);
		else if (error != ENOENT && error != ESRCH)
			visit_failed(&outside, "counters, sockets and settings",
				     error);
	}
}

/* The host's own settings show only in its namespace, so try to be there. */
static void visit_host(struct snapshot *snapshot)
{
	struct table *namespaces = snapshot_table(snapshot, "namespaces");
	const struct row *host = table_find(namespaces, "PID", "1");
	struct visit visit = { snapshot, "-" };

	if (host)
		enter(host);
	run_readers(&visit, true);
}

int visit_again(struct snapshot *snapshot, const char *netns,
		void (*read)(struct visit *visit, void *context), void *context)
{
	int home = open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC);
	const struct row *row = netns_find(snapshot, netns);
	int error;

	if (home < 0)
		return ENOENT;
	error = row ? enter(row) : ENOENT;
	if (!error)
		read(&(struct visit){ snapshot, netns }, context);
	go_home(home);
	close(home);
	return error;
}

void gather_evidence(struct snapshot *snapshot)
{
	int home = open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC);
	int error = errno;
	struct clues clues = {};

	for_each_schema(schema)
		if (schema->origin == ORIGIN_HOST)
			snapshot_add_schema(snapshot, schema);
	if (home < 0) {
		visit_failed(&(struct visit){ snapshot, "-" }, "/proc", error);
		return;
	}
	index_all(snapshot_table(snapshot, "drops"), "NETNS", &clues.drops);
	index_all(snapshot_table(snapshot, "flows"), "NETNS", &clues.flows);
	index_all(snapshot_table(snapshot, "latency"), "NETNS", &clues.waits);
	visit_all(snapshot, &clues, home);
	go_home(home);
	visit_host(snapshot);
	go_home(home);
	close(home);
	map_free(&clues.drops);
	map_free(&clues.flows);
	map_free(&clues.waits);
}
