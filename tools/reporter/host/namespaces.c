// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "host/namespaces.h"
#include "model/file.h"
#include "output/text.h"

/* The kernel gives the first PID namespace this fixed inode. */
#define PROC_PID_INIT_INO	0xEFFFFFFC

struct discovery {
	struct table *table;
	struct map seen;
};

/* The row for the namespace at @path, new or old; NULL if it is none. */
static struct row *visit(struct discovery *found, const char *path)
{
	struct stat file;
	const char *inode;
	struct row *row;
	void **slot;

	if (stat(path, &file))
		return NULL;
	inode = strf("%ju", (uintmax_t)file.st_ino);
	slot = map_slot(&found->seen, inode);
	if (!*slot) {
		row = table_add(found->table);
		row_set(row, "NETNS", inode);
		row_set_raw(row, "PATH", path);
		*slot = row;
	}
	return *slot;
}

static void give_name(struct row *row, const char *kind, const char *name)
{
	if (!row || !cell_is(row, "KIND", "-"))
		return;
	row_set(row, "KIND", kind);
	row_set_raw(row, "NAME", name);
}

static void visit_mounts(struct discovery *found, const char *directory,
			 const char *kind, const char *prefix)
{
	struct dirent **entries;
	int count = scandir(directory, &entries, NULL, alphasort);

	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;
		const char *path = strf("%s/%s", directory, name);
		struct statfs fs;

		if (!statfs(path, &fs) && fs.f_type == NSFS_MAGIC)
			give_name(visit(found, path), kind,
				  strf("%s%s", prefix, name));
		free(entries[i]);
	}
	if (count >= 0)
		free(entries);
}

static const char *runtime_of(const char *cgroup)
{
	static const char *const marks[][2] = {
		{ "kubepods", "pod" }, { "docker", "docker" },
		{ "libpod", "podman" }, { "crio", "crio" },
		{ "containerd", "containerd" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
		if (strstr(cgroup, marks[i][0]))
			return marks[i][1];
	return "container";
}

const char *container_id_in(const char *text)
{
	const char *id = NULL;

	for (const char *at = text; *at; at++) {
		size_t digits = strspn(at, "0123456789abcdef");

		/* Containers nest, so take the last id of the first line with one. */
		if (digits == CONTAINER_ID_DIGITS)
			id = at;
		at += digits;
		if (!*at || (*at == '\n' && id))
			break;
	}
	return id ? arena_strndup(&scratch, id, SHORT_ID_DIGITS) : NULL;
}

/* Runtimes put a container's id, or its name, in its control group's path. */
static const char *container_of_cgroup(const char *cgroup)
{
	static const char *const named[][2] = {
		{ "/lxc.payload.", "lxc" },
		{ "/systemd-nspawn@", "nspawn" },
	};
	const char *at, *id = container_id_in(cgroup);

	if (id)
		return strf("%s:%s", runtime_of(cgroup), id);
	for (size_t i = 0; i < ARRAY_SIZE(named); i++) {
		at = strstr(cgroup, named[i][0]);
		if (!at)
			continue;
		at += strlen(named[i][0]);
		return strf("%s:%.*s", named[i][1], (int)strcspn(at, "./\n"),
			    at);
	}
	return NULL;
}

static ino_t inode_of(const char *path)
{
	struct stat file;

	return stat(path, &file) ? 0 : file.st_ino;
}

/*
 * PID 1 is the host's init only if we see all of the host's processes. From
 * within a container, only our own namespace can be tested: some settings exist
 * in the host's alone.
 */
static bool is_hosts(const struct row *netns, const char *pid, const char *comm)
{
	bool is_first = streq(pid, "1") || (streq(pid, "2") && streq(comm, "kthreadd"));

	if (is_first && inode_of(strf("/proc/%s/ns/pid", pid)) == PROC_PID_INIT_INO)
		return true;
	return inode_of("/proc/self/ns/net") == cell_u64(netns, "NETNS") &&
	       !table_find(netns->table, "KIND", "host") &&
	       !access("/proc/sys/net/core/netdev_max_backlog", F_OK);
}

static void visit_process(struct discovery *found, const char *pid)
{
	struct row *row = visit(found, strf("/proc/%s/ns/net", pid));
	const char *cgroup, *container, *comm;

	if (!row || !cell_is(row, "PID", "-"))
		return;
	row_set(row, "PID", pid);
	/* A thousand pods have names already, and this would be a read for each. */
	if (!cell_is(row, "KIND", "-"))
		return;
	comm = file_read_value(strf("/proc/%s/comm", pid)) ?: "";
	if (is_hosts(row, pid, comm))
		give_name(row, "host", "host");
	if (!cell_is(row, "KIND", "-"))
		return;
	cgroup = file_read_value(strf("/proc/%s/cgroup", pid));
	container = container_of_cgroup(cgroup ?: "");
	if (container)
		give_name(row, "container", container);
	give_name(row, "process", strf("%s[%s]", comm, pid));
}

static void visit_processes(struct discovery *found)
{
	DIR *proc = opendir("/proc");
	struct dirent *entry;
	uint64_t pid;

	if (!proc)
		return;
	while ((entry = readdir(proc)))
		if (parse_u64(entry->d_name, &pid))
			visit_process(found, entry->d_name);
	closedir(proc);
}

/* A container's root is not PID 1's, unless that is the container's own. */
const char *node_root(void)
{
	const char *chosen = getenv("NETDROPMON_ROOT");
	struct stat ours, its;

	if (chosen && *chosen)
		return chosen;
	if (stat("/", &ours) || stat("/proc/1/root", &its) ||
	    (ours.st_dev == its.st_dev && ours.st_ino == its.st_ino))
		return "";
	return "/proc/1/root";
}

/* A namespace keeps the first name that it gets, so the best source is first. */
void netns_discover(struct snapshot *snapshot)
{
	struct discovery found = {
		.table = snapshot_add_schema(snapshot, schema_find("namespaces")),
	};
	const char *root = node_root();

	visit_mounts(&found, "/run/netns", "netns", "");
	if (*root)
		visit_mounts(&found, strf("%s/run/netns", root), "netns", "");
	visit_processes(&found);
	visit_mounts(&found, strf("%s/run/docker/netns", root), "mount", "docker-netns:");
	map_free(&found.seen);
}

int netns_open(const struct row *netns)
{
	int fd = open(text_unescape(cell(netns, "PATH")), O_RDONLY | O_CLOEXEC);
	struct stat file;

	if (fd < 0)
		return -1;
	if (!fstat(fd, &file) && file.st_ino == cell_u64(netns, "NETNS"))
		return fd;
	close(fd);
	errno = ENOENT;
	return -1;
}
