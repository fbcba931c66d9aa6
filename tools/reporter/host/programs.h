/* SPDX-License-Identifier: GPL-2.0 */
/* Which BPF programs are attached to a device or a cgroup. */
#ifndef HOST_PROGRAMS_H
#define HOST_PROGRAMS_H

#include "util.h"

/* The kernel's enum bpf_attach_type, whose tcx values older headers lack. */
enum attachment {
	ATTACH_CGROUP_INGRESS	= 0,
	ATTACH_CGROUP_EGRESS	= 1,
	ATTACH_TCX_INGRESS	= 46,
	ATTACH_TCX_EGRESS	= 47,
};

struct program_ids {
	uint32_t ids[64];	/* the kernel attaches no more in one place */
	unsigned int count;
};

/*
 * @target is an ifindex, or a cgroup's open directory. A kernel that has no such
 * attachments has no programs there. Returns 0 or an errno.
 */
int list_programs(struct program_ids *programs, int target, enum attachment attachment);

#endif
