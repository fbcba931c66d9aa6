// SPDX-License-Identifier: GPL-2.0
/*
 * Which process holds each socket. Only a look at every open file can tell, so
 * the processes in the sockets' own namespaces come first, and the rest only
 * while some socket still has no owner.
 */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/sockets.h"
#include "model/file.h"

struct search {
	struct map sockets;	/* rows, by the target of a link in /proc/PID/fd */
	struct map namespaces;	/* theirs, by inode */
	size_t nr_left;		/* that no process but PID 1 is known to hold */
	int refusal;
};

/* /proc/PID/stat is "PID (COMM) STATE ...", and COMM may hold anything. */
static void set_owner(const struct row_list *sockets, const char *pid, uint64_t nr_files)
{
	char *stat = file_read_value(strf("/proc/%s/stat", pid));
	char *open = stat ? strchr(stat, '(') : NULL;
	char *close = open ? strrchr(open, ')') : NULL;
	struct rlimit limit;
	bool has_limit;

	if (!close || !close[1])
		return;
	*close = '\0';
	has_limit = !prlimit(atoi(pid), RLIMIT_NOFILE, NULL, &limit);
	for_each_in_list(item, sockets) {
		struct row *socket = (struct row *)item->row;

		row_set(socket, "PID", pid);
		row_set_raw(socket, "COMM", open + 1);
		row_set_raw(socket, "TASK", strf("%.1s", close + 2));
		row_set_u64(socket, "FILES", nr_files);
		row_set(socket, "MAX_FILES",
			has_limit ? strf("%ju", (uintmax_t)limit.rlim_cur) : "-");
	}
}

/* Returns 0 or an errno. */
static int search_process(struct search *search, const char *pid)
{
	DIR *files = opendir(strf("/proc/%s/fd", pid));
	const struct row_list *held = NULL;
	uint64_t nr_files = 0;
	struct dirent *file;
	struct row *socket;
	char target[32];
	ssize_t len;
	int error = 0;

	if (!files)
		return errno;
	while ((file = readdir(files))) {
		len = readlinkat(dirfd(files), file->d_name, target,
				 sizeof(target) - 1);
		if (len < 0) {
			error = errno == EACCES ? errno : error;
			continue;
		}
		target[len] = '\0';
		nr_files++;
		socket = map_get(&search->sockets, target);
		if (!socket)
			continue;
		held = row_list_add(held, socket);
		/* PID 1 keeps a copy of the sockets that it opens for others. */
		if (!streq(pid, "1")) {
			*map_slot(&search->sockets, target) = NULL;
			search->nr_left--;
		}
	}
	closedir(files);
	if (held)
		set_owner(held, pid, nr_files);
	return error;
}

static bool is_near(const struct search *search, const char *pid)
{
	struct stat file;

	return !stat(strf("/proc/%s/ns/net", pid), &file) &&
	       map_get(&search->namespaces, strf("%ju", (uintmax_t)file.st_ino));
}

static void search_processes(struct search *search, bool near)
{
	DIR *proc = opendir("/proc");
	struct dirent *entry;
	uint64_t pid;
	int error;

	if (!proc) {
		search->refusal = errno;
		return;
	}
	while (search->nr_left && (entry = readdir(proc))) {
		if (!parse_u64(entry->d_name, &pid) || is_near(search, entry->d_name) != near)
			continue;
		error = search_process(search, entry->d_name);
		/* /proc says EACCES of a process that is just ending. */
		if (error && error != ENOENT && error != ESRCH &&
		    !faccessat(dirfd(proc), entry->d_name, F_OK, 0))
			search->refusal = error;
	}
	closedir(proc);
}

/* A socket whose inode is 0 has been closed, or not yet accepted. */
static void find_owners_of(struct visit *visit, const struct row_list *sockets)
{
	struct search search = {};
	bool is_missing = false;

	for_each_in_list(item, sockets) {
		if (!cell_u64(item->row, "INODE"))
			continue;
		*map_slot(&search.sockets, strf("socket:[%s]", cell(item->row, "INODE"))) =
			(void *)item->row;
		*map_slot(&search.namespaces, cell(item->row, "NETNS")) = &search;
	}
	search.nr_left = search.sockets.used;
	if (search.nr_left)
		search_processes(&search, true);
	if (search.nr_left)
		search_processes(&search, false);
	for_each_in_list(item, sockets)
		is_missing |= cell_is(item->row, "PID", "-");
	if (is_missing)
		visit_failed(visit, "which processes hold the sockets", search.refusal);
	map_free(&search.sockets);
	map_free(&search.namespaces);
}

void find_owners(struct visit *visit, const struct table *sockets)
{
	const struct row_list *all = NULL;

	for_each_row(socket, sockets)
		all = row_list_add(all, socket);
	find_owners_of(visit, all);
}

/* A finding names the owner of a socket that has dropped, or that a dropped flow was for. */
void gather_owners(struct visit *visit)
{
	const struct row_list *wanted = NULL;
	struct map ports = {};

	for (const struct table *table = visit->snapshot->tables; table; table = table->next)
		for (size_t i = 0; table_column(table, "DPORT") >= 0 && i < table->nr_rows; i++) {
			*map_slot(&ports, cell(table->rows[i], "SPORT")) = &ports;
			*map_slot(&ports, cell(table->rows[i], "DPORT")) = &ports;
		}
	for_each_row(socket, snapshot_table(visit->snapshot, "sockets"))
		if (cell_u64(socket, "DROPS") || cell_u64(socket, "OPTMEM") ||
		    cell_u64(socket, "QUEUED") || map_get(&ports, cell(socket, "PORT")))
			wanted = row_list_add(wanted, socket);
	find_owners_of(visit, wanted);
	map_free(&ports);
}
