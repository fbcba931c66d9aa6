// SPDX-License-Identifier: GPL-2.0
/*
 * "ip netns exec" gives its command a new /sys, with nothing mounted under it.
 * The process that ran ip still has the old one, and /proc/PID/root leads there
 * for whoever may inspect that process. Mounting debugfs again would not be
 * harmless: on older kernels that resets the mode and owner of all its mounts.
 */
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "host/mounts.h"
#include "model/file.h"

/* PIDs are reused, so a walk that races with exits could go round in a circle. */
#define MAX_ANCESTORS	64

static bool has_type(const char *path, unsigned long magic)
{
	struct statfs fs;

	return !statfs(path, &fs) && (uint32_t)fs.f_type == magic;
}

/* With the same /sys as ours, someone unmounted what we lack, and meant it. */
static bool has_other_sysfs(pid_t pid)
{
	struct stat ours, theirs;

	return !stat("/sys", &ours) &&
	       !stat(strf("/proc/%d/root/sys", pid), &theirs) &&
	       ours.st_dev != theirs.st_dev;
}

pid_t parent_of(pid_t pid)
{
	const char *status = file_read_value(strf("/proc/%d/status", pid));
	const char *line = status ? strstr(status, "\nPPid:") : NULL;

	return line ? atoi(line + strlen("\nPPid:")) : 0;
}

const char *mount_find(const char *directory, unsigned long magic)
{
	pid_t pid = getppid();

	if (has_type(directory, magic))
		return directory;
	for (int i = 0; pid > 0 && i < MAX_ANCESTORS; i++, pid = parent_of(pid)) {
		const char *path = strf("/proc/%d/root%s", pid, directory);

		if (has_other_sysfs(pid) && has_type(path, magic))
			return path;
	}
	return NULL;
}
