// SPDX-License-Identifier: GPL-2.0
/* Which process holds each socket, in one pass over every open file. */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "host/sockets.h"
#include "model/file.h"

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
static int search_process(const char *pid, const struct map *wanted)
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
		socket = map_get(wanted, target);
		/* PID 1 keeps a copy of the sockets that it opens for others. */
		if (socket && cell_u64(socket, "PID") <= 1)
			held = row_list_add(held, socket);
	}
	closedir(files);
	if (held)
		set_owner(held, pid, nr_files);
	return error;
}

static int search_processes(const struct map *wanted)
{
	DIR *proc = opendir("/proc");
	struct dirent *entry;
	int refusal = 0, error;
	uint64_t pid;

	if (!proc)
		return errno;
	while ((entry = readdir(proc))) {
		if (!parse_u64(entry->d_name, &pid))
			continue;
		error = search_process(entry->d_name, wanted);
		/* /proc says EACCES of a process that is just ending. */
		if (error && error != ENOENT && error != ESRCH &&
		    !faccessat(dirfd(proc), entry->d_name, F_OK, 0))
			refusal = error;
	}
	closedir(proc);
	return refusal;
}

void find_owners(struct visit *visit, const struct table *sockets)
{
	struct map wanted = {};
	int error;

	if (!sockets->nr_rows)
		return;
	for_each_row(socket, sockets) {
		const char *target = strf("socket:[%s]", cell(socket, "INODE"));

		*map_slot(&wanted, target) = socket;
	}
	error = search_processes(&wanted);
	if (table_find(sockets, "PID", "-"))
		visit_failed(visit, "which processes hold the sockets", error);
	map_free(&wanted);
}

void gather_owners(struct visit *visit)
{
	find_owners(visit, snapshot_table(visit->snapshot, "sockets"));
}
