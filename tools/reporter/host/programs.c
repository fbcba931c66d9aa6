// SPDX-License-Identifier: GPL-2.0
/* BPF programs: where they are attached, what they are called, and how old they are. */
#include <errno.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#include <linux/bpf.h>

#include "host/programs.h"
#include "host/visit.h"

static int bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	return syscall(SYS_bpf, command, attr, sizeof(*attr));
}

int list_programs(struct program_ids *programs, int target, enum attachment attachment)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.query.target_fd = target;
	attr.query.attach_type = attachment;
	attr.query.prog_ids = (uintptr_t)programs->ids;
	attr.query.prog_cnt = ARRAY_SIZE(programs->ids);
	programs->count = 0;
	if (bpf(BPF_PROG_QUERY, &attr))
		return errno == EINVAL || errno == ENOSYS || errno == ENODEV ||
		       errno == ENOENT ? 0 : errno;
	programs->count = attr.query.prog_cnt;
	return 0;
}

/* Returns 0 or an errno. */
static int read_program(uint32_t id, struct bpf_prog_info *info)
{
	union bpf_attr attr;
	int fd, error;

	memset(&attr, 0, sizeof(attr));
	attr.prog_id = id;
	fd = bpf(BPF_PROG_GET_FD_BY_ID, &attr);
	if (fd < 0)
		return errno;
	memset(info, 0, sizeof(*info));
	attr.info.bpf_fd = fd;
	attr.info.info_len = sizeof(*info);
	attr.info.info = (uintptr_t)info;
	error = bpf(BPF_OBJ_GET_INFO_BY_FD, &attr) ? errno : 0;
	close(fd);
	return error;
}

/* Returns the last error, but for that of a program that has just been unloaded. */
static int name_programs(const struct table *table)
{
	struct bpf_prog_info info;
	int result = 0, error;

	for_each_row(row, table) {
		if (!cell_u64(row, "PROG"))
			continue;
		error = read_program(cell_u64(row, "PROG"), &info);
		if (error) {
			result = error == ENOENT ? result : error;
			continue;
		}
		row_set_raw(row, "PROG_NAME", strf("%.*s", (int)sizeof(info.name), info.name));
		row_set_u64(row, "PROG_AGE_MS",
			    (clock_ns(CLOCK_BOOTTIME) - info.load_time) / 1000000);
	}
	return result;
}

void gather_programs(struct visit *visit)
{
	struct table *programs = snapshot_table(visit->snapshot, "programs");
	struct row *program;
	int error;

	for_each_row(link, snapshot_table(visit->snapshot, "links")) {
		if (!cell_u64(link, "XDP"))
			continue;
		program = table_add_copy(programs, link);
		row_set(program, "HOOK", "xdp");
		row_set(program, "PROG", cell(link, "XDP"));
	}
	error = name_programs(programs);
	error = name_programs(snapshot_table(visit->snapshot, "filters")) ?: error;
	visit_failed(visit, "the names of BPF programs", error);
}
