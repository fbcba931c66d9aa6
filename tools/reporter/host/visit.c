// SPDX-License-Identifier: GPL-2.0
/* The evidence tables, and the walk through the namespaces that fills them. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/namespaces.h"
#include "host/visit.h"
#include "match.h"
#include "model/file.h"
#include "output/text.h"

#define LONG_WAIT_NS	10000000

static void add_tables(struct snapshot *snapshot)
{
	snapshot_add(snapshot, "links",
		     "NETNS IFINDEX DEV KIND STATE MTU TXQLEN MASTER LINK FORWARDING RP_FILTER XDP STP VLANS PVID");
	snapshot_add(snapshot, "qdiscs",
		     "NETNS IFINDEX HANDLE PARENT KIND DROPS QLEN LIMIT RATE_BPS BURST DELAY_NS LOSS");
	snapshot_add(snapshot, "counters", "NETNS IFINDEX KEY VALUE");
	snapshot_add(snapshot, "settings", "NETNS KEY VALUE");
	snapshot_add(snapshot, "sockets",
		     "NETNS PROTO COOKIE INODE STATE ADDR PORT V6ONLY RADDR RPORT DROPS QUEUED LIMIT PID COMM TASK");
	snapshot_add(snapshot, "routes", "NETNS ADDR TYPE OIF GATEWAY MTU");
	snapshot_add(snapshot, "chains", "NETNS FAMILY TABLE CHAIN HOOK POLICY");
	snapshot_add(snapshot, "places", "NETNS IFINDEX DEV");
	snapshot_add(snapshot, "unread", "NETNS WHAT ERROR");
}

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
	struct row *row;

	if (!value)
		return;
	row = visit_add(visit, "counters");
	row_set(row, "IFINDEX", cell(link, "IFINDEX"));
	row_set_raw(row, "KEY", name);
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
	/* To list one namespace's connections, the kernel walks them all. */
	if (strstr(location, "tcp") &&
	    matches("SOCKET_*|PROTO_MEM|TCP_*WINDOW|TCP_OFO_*",
		    cell(drop, "REASON")))
		needs |= NEED_STREAMS;
	if (cell_is(drop, "REASON", "NETFILTER_DROP") ||
	    starts_with(location, "nf_hook_slow"))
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
	return needs;
}

static void visit_current(struct snapshot *snapshot, const struct clues *clues,
			  const char *netns)
{
	struct visit visit = {
		.snapshot = snapshot,
		.netns = netns,
		.needs = needs_of(clues, netns),
		.flows = map_get(&clues->flows, netns),
	};

	visit_add(&visit, "places");
	gather_counters(&visit);
	gather_sockets(&visit);
	gather_links(&visit);
	gather_qdiscs(&visit);
	if (visit.needs)
		gather_settings(&visit);
	if (visit.needs & NEED_CHAINS)
		gather_chains(&visit);
	gather_routes(&visit);
	map_free(&visit.links);
}

/* Returns 0 or an errno. Staying where we are takes no privilege. */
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

static void visit_all(struct snapshot *snapshot, const struct clues *clues)
{
	for_each_row(netns, snapshot_table(snapshot, "namespaces")) {
		struct visit outside = { snapshot, cell(netns, "NETNS") };
		int error = enter(netns);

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
	gather_host(&visit);
	gather_owners(&visit);
}

static void go_home(int home)
{
	struct stat here, there;

	if (!stat("/proc/self/ns/net", &here) && !fstat(home, &there) &&
	    here.st_ino == there.st_ino)
		return;
	/* A PROGRAM must not run in a stranger's namespace. */
	if (setns(home, CLONE_NEWNET))
		die(EXIT_TROUBLE, "cannot return to our network namespace: %s",
		    strerror(errno));
}

void gather_evidence(struct snapshot *snapshot)
{
	int home = open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC);
	int error = errno;
	struct clues clues = {};

	add_tables(snapshot);
	if (home < 0) {
		visit_failed(&(struct visit){ snapshot, "-" }, "/proc", error);
		return;
	}
	index_all(snapshot_table(snapshot, "drops"), "NETNS", &clues.drops);
	index_all(snapshot_table(snapshot, "flows"), "NETNS", &clues.flows);
	index_all(snapshot_table(snapshot, "latency"), "NETNS", &clues.waits);
	visit_all(snapshot, &clues);
	go_home(home);
	visit_host(snapshot);
	go_home(home);
	close(home);
	map_free(&clues.drops);
	map_free(&clues.flows);
	map_free(&clues.waits);
}
