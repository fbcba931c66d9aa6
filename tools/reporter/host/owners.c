// SPDX-License-Identifier: GPL-2.0
/* Which process holds each socket, in one pass over every open file. */
#include <dirent.h>
#include <errno.h>
#include <unistd.h>

#include "host/visit.h"
#include "model/file.h"

/* /proc/PID/stat is "PID (COMM) STATE ...", and COMM may hold anything. */
static void set_owner(struct row *socket, const char *pid)
{
	char *stat = file_read_value(strf("/proc/%s/stat", pid));
	char *open = stat ? strchr(stat, '(') : NULL;
	char *close = open ? strrchr(open, ')') : NULL;

	if (!close || !close[1])
		return;
	*close = '\0';
	row_set(socket, "PID", pid);
	row_set_raw(socket, "COMM", open + 1);
	row_set_raw(socket, "TASK", strf("%.1s", close + 2));
}

/* Returns 0 or an errno. */
static int search_process(const char *pid, const struct map *wanted)
{
	DIR *files = opendir(strf("/proc/%s/fd", pid));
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
		socket = map_get(wanted, target);
		/* PID 1 keeps a copy of the sockets that it opens for others. */
		if (socket && cell_u64(socket, "PID") <= 1)
			set_owner(socket, pid);
	}
	closedir(files);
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

void gather_owners(struct visit *visit)
{
	struct table *sockets = snapshot_table(visit->snapshot, "sockets");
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
