# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Cgroups for a case. They are removed when it ends, after its daemons.

# add_cgroup PATH: a cgroup below the root, which can have a memory limit.
add_cgroup() {
	need_guest || return
	CGROUPS=$TMP/cgroup
	if [[ ! -e $CGROUPS/cgroup.procs ]]; then
		mount -o X-mount.mkdir -t cgroup2 none "$CGROUPS" ||
			skip "the kernel has no cgroups" || return
		defer umount "$CGROUPS"
		echo +memory >"$CGROUPS/cgroup.subtree_control" ||
			skip "the kernel has no memory cgroups" || return
	fi
	must mkdir "$CGROUPS/$1" || return
	defer await rmdir "$CGROUPS/$1"
}

# in_cgroup PATH COMMAND...: this shell is in that cgroup while the command runs.
in_cgroup() {
	echo $$ >"$CGROUPS/$1/cgroup.procs"
	"${@:2}"
	echo $$ >"$CGROUPS/cgroup.procs"
}
