// SPDX-License-Identifier: GPL-2.0
/*
 * The cgroups (version 2) of the sockets that lost packets, with their limits
 * and their BPF programs. A cgroup's id is the inode of its directory.
 */
#include <dirent.h>
#include <errno.h>
#include <mntent.h>
#include <sys/stat.h>

#include "host/programs.h"
#include "host/visit.h"
#include "match.h"
#include "model/file.h"

#define MAX_DEPTH	32

/**
 * struct walk - the search of the cgroup tree
 * @visit: of the whole host
 * @root: what to put before @mount to reach it from here
 * @mount: where the tree is mounted
 * @wanted: the ids that other tables mention
 * @with_programs: a drop may be the work of a cgroup's program
 * @error: the last that was met
 */
struct walk {
	struct visit *visit;
	const char *root, *mount;
	struct map wanted;
	bool with_programs;
	int error;
};

/* Sets @column from the line "KEY VALUE" of @text, or from all of it without a key. */
static void set_number(struct row *cgroup, const char *column, const char *text,
		       const char *key)
{
	const char *word = text ? next_word(&text) : NULL;
	uint64_t value;

	while (key && word && !streq(word, key))
		word = next_word(&text);
	if (key && word)
		word = next_word(&text);
	if (word && parse_u64(word, &value))
		row_set_u64(cgroup, column, value);
}

/* Returns the file as one line, or NULL if the cgroup lacks that controller. */
static const char *read_control(const char *directory, const char *name)
{
	char *text = file_read_value(strf("%s/%s", directory, name));

	for (char *end = text; end && (end = strchr(end, '\n'));)
		*end = ' ';
	return text;
}

static void read_limits(struct row *cgroup, const char *directory)
{
	const char *memory = read_control(directory, "memory.stat");
	const char *cpu = read_control(directory, "cpu.stat");

	set_number(cgroup, "FROZEN", read_control(directory, "cgroup.events"), "frozen");
	set_number(cgroup, "MEMORY", read_control(directory, "memory.current"), NULL);
	set_number(cgroup, "MEMORY_MAX", read_control(directory, "memory.max"), NULL);
	set_number(cgroup, "MEMORY_SOCK", memory, "sock");
	set_number(cgroup, "MEMORY_FILE", memory, "file");
	set_number(cgroup, "CPU_PERIODS", cpu, "nr_periods");
	set_number(cgroup, "CPU_THROTTLED", cpu, "nr_throttled");
}

/* The systemd unit is the last part of the path that is named like one. */
static const char *unit_of(const char *path)
{
	char *rest = strf("%s", path), *part;
	const char *unit = NULL;

	while ((part = strsep(&rest, "/")))
		if (matches("*.service|*.socket|*.scope|*.slice|*.mount", part))
			unit = part;
	return unit;
}

static void add_cgroup(struct walk *walk, const char *path, const char *id, const char *parent)
{
	struct row *cgroup = table_add(snapshot_table(walk->visit->snapshot, "cgroups"));

	row_set(cgroup, "CGROUP", id);
	row_set(cgroup, "PARENT", parent);
	row_set_raw(cgroup, "PATH", *path ? path : "/");
	row_set_raw(cgroup, "DIRECTORY", strf("%s%s", walk->mount, path));
	row_set_raw(cgroup, "UNIT", unit_of(path));
	read_limits(cgroup, strf("%s%s%s", walk->root, walk->mount, path));
}

/* Returns how many there are. */
static unsigned int add_programs(struct walk *walk, DIR *directory, const char *id,
				 enum attachment attachment)
{
	struct program_ids programs;
	struct row *row;

	walk->error = list_programs(&programs, dirfd(directory), attachment) ?: walk->error;
	for (unsigned int i = 0; i < programs.count; i++) {
		row = visit_add(walk->visit, "programs");
		row_set(row, "CGROUP", id);
		row_set(row, "HOOK", attachment == ATTACH_CGROUP_INGRESS ? "ingress" : "egress");
		row_set_u64(row, "PROG", programs.ids[i]);
	}
	return programs.count;
}

/* Returns whether the cgroup got a row, as it does if one below it did. */
static bool walk_from(struct walk *walk, const char *path, const char *parent, int depth)
{
	DIR *directory = opendir(strf("%s%s%s", walk->root, walk->mount, path));
	struct dirent *entry;
	struct stat status;
	const char *id;
	bool keep;

	if (!directory) {
		walk->error = errno == ENOENT ? walk->error : errno;
		return false;
	}
	id = fstat(dirfd(directory), &status) ? "-" : strf("%ju", (uintmax_t)status.st_ino);
	keep = map_get(&walk->wanted, id);
	if (walk->with_programs)
		keep |= add_programs(walk, directory, id, ATTACH_CGROUP_INGRESS) +
			add_programs(walk, directory, id, ATTACH_CGROUP_EGRESS) > 0;
	while (depth < MAX_DEPTH && (entry = readdir(directory)))
		if (entry->d_type == DT_DIR && !matches(".|..", entry->d_name))
			keep |= walk_from(walk, strf("%s/%s", path, entry->d_name), id, depth + 1);
	closedir(directory);
	if (keep)
		add_cgroup(walk, path, id, parent);
	return keep;
}

static const char *find_mount(const char *mounts)
{
	FILE *file = setmntent(mounts, "re");
	const char *found = NULL;
	struct mntent *mount;

	while (file && !found && (mount = getmntent(file)))
		if (streq(mount->mnt_type, "cgroup2"))
			found = strf("%s", mount->mnt_dir);
	if (file)
		endmntent(file);
	return found;
}

static void want_cgroups(struct walk *walk, const char *table)
{
	for_each_row(row, snapshot_table(walk->visit->snapshot, table))
		if (cell_u64(row, "CGROUP"))
			*map_slot(&walk->wanted, cell(row, "CGROUP")) = row;
}

static bool may_be_program(const struct row *drop)
{
	const char *reason = cell(drop, "REASON");

	if (cell_is(drop, "CLASS", "noise"))
		return false;
	return matches("SOCKET_FILTER|BPF_CGROUP_EGRESS", reason) ||
	       (matches("NOT_SPECIFIED|-", reason) &&
		matches("*udp*|tcp_v?_rcv*|ip*_finish_output*", cell(drop, "LOCATION")));
}

void gather_cgroups(struct visit *visit)
{
	struct walk walk = { visit, "" };

	for_each_row(drop, snapshot_table(visit->snapshot, "drops"))
		walk.with_programs |= may_be_program(drop);
	want_cgroups(&walk, "sockets");
	want_cgroups(&walk, "holders");
	want_cgroups(&walk, "flow_details");
	want_cgroups(&walk, "tcp_flows");
	if (!walk.wanted.used && !walk.with_programs)
		return;
	walk.mount = find_mount("/proc/self/mounts");
	/* "ip netns exec" mounts a new /sys, which hides the tree from us. */
	if (!walk.mount) {
		walk.root = "/proc/1/root";
		walk.mount = find_mount("/proc/1/mounts");
	}
	if (walk.mount)
		walk_from(&walk, "", "-", 0);
	visit_failed(visit, "cgroups", walk.error);
	map_free(&walk.wanted);
}
