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
	const struct table *names = snapshot_table(visit->snapshot, "counter_names");
	const char *key = text_escape(name);
	struct row *row;

	/* Zeroes come while that table still grows, when an index would be built anew for each. */
	if (!(value || link ? snapshot_find(visit->snapshot, "counter_names", "KEY", key) :
			      table_find(names, "KEY", key)))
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

static void read_namespace(struct visit *visit, void *context)
{
	const struct clues *clues = context;

	visit->needs = needs_of(clues, visit->netns);
	visit->drops = map_get(&clues->drops, visit->netns);
	visit->flows = map_get(&clues->flows, visit->netns);
	visit->is_first = !snapshot_table(visit->snapshot, "places")->nr_rows;
	visit_add(visit, "places");
	run_readers(visit, false);
}

/* Returns 0 or an errno. */
static int enter(const struct row *netns)
{
	int fd = netns_open(netns);
	int error = fd < 0 || setns(fd, CLONE_NEWNET) ? errno : 0;
	struct stat here;

	if (fd >= 0)
		close(fd);
	/* /proc says EACCES of a process that is just ending. */
	else if (access(text_unescape(cell(netns, "PATH")), F_OK))
		error = errno;
	/* setns() needs privilege even to stay where we are. */
	if (error && !stat("/proc/self/ns/net", &here) &&
	    here.st_ino == cell_u64(netns, "NETNS"))
		return 0;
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

static void walk(struct snapshot *snapshot, bool notes_failures,
		 bool (*wanted)(const struct row *netns, void *context),
		 void (*read)(struct visit *visit, void *context), void *context)
{
	int home = open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC), error;
	uint64_t self = getpid();

	if (home < 0)
		return;
	for_each_row(netns, snapshot_table(snapshot, "namespaces")) {
		struct visit visit = { snapshot, cell(netns, "NETNS") };

		if (!wanted(netns, context))
			continue;
		/* The path through our own process leads to wherever we are. */
		if (cell_u64(netns, "PID") == self)
			go_home(home);
		error = enter(netns);
		if (!error)
			read(&visit, context);
		else if (notes_failures && error != ENOENT && error != ESRCH)
			visit_failed(&visit, "counters, sockets and settings", error);
	}
	go_home(home);
	close(home);
}

void visit_each(struct snapshot *snapshot,
		bool (*wanted)(const struct row *netns, void *context),
		void (*read)(struct visit *visit, void *context), void *context)
{
	walk(snapshot, false, wanted, read, context);
}

static bool is_to_be_read(const struct row *netns, void *unused)
{
	return !cell_is(netns, "READ", "no");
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
	const struct row *row = netns_find(snapshot, netns);
	int home = open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC);
	int error;

	if (home < 0)
		return errno;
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
		if (schema->origin == ORIGIN_HOST && !snapshot_has(snapshot, schema->name))
			snapshot_add_schema(snapshot, schema);
	if (home < 0) {
		visit_failed(&(struct visit){ snapshot, "-" }, "/proc", error);
		return;
	}
	index_all(snapshot_table(snapshot, "drops"), "NETNS", &clues.drops);
	index_all(snapshot_table(snapshot, "flows"), "NETNS", &clues.flows);
	index_all(snapshot_table(snapshot, "latency"), "NETNS", &clues.waits);
	walk(snapshot, true, is_to_be_read, read_namespace, &clues);
	visit_host(snapshot);
	go_home(home);
	close(home);
	map_free(&clues.drops);
	map_free(&clues.flows);
	map_free(&clues.waits);
}
