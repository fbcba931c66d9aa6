/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the filesystems that are mounted under /sys. */
#ifndef HOST_MOUNTS_H
#define HOST_MOUNTS_H

#include "util.h"

/*
 * Returns a path to the filesystem of type @magic that belongs at @directory:
 * that directory itself, or, if this process was given a new /sys, the directory
 * as an ancestor sees it. It is NULL if none of them has it mounted.
 */
const char *mount_find(const char *directory, unsigned long magic);

/* Returns 0 for a process that has ended, or whose parent is out of sight. */
pid_t parent_of(pid_t pid);

#endif
