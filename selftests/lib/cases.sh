# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154 # shares variables with ktap.sh
#
# Running cases, cleaning up after them, waiting, and reasons to skip.

deferred=()
finished=

# defer COMMAND...: run it when this case ends (outside a case, when the test
# ends), last first.
defer() {
	deferred+=("${*@Q}")
}

# run_deferred KEEP: all but the first KEEP.
run_deferred() {
	local command

	while ((${#deferred[@]} > $1)); do
		command=${deferred[-1]}
		unset 'deferred[-1]'
		eval "$command"
	done
}

on_exit() {
	ktap_prefix=
	[[ -n $finished ]] || fail "the test ran to its end"
	run_deferred 0
	ktap_end
	exit $?
}

finish() {
	finished=1
	exit
}

# skip_all REASON
skip_all() {
	skip "$1"
	((${#deferred[@]} == 0)) || finish
	ktap_end
	exit $?
}

run_case() {
	local keep=${#deferred[@]} start=$SECONDS before=$ktap_number

	ktap_prefix="$1: "
	"case_$1"
	run_deferred "$keep"
	((ktap_number > before)) || fail "the case checks something"
	diag "$1 took $((SECONDS - start)) s"
}

# Run the script's case_NAME functions in the order written, or those named on
# the command line, and finish.
run_cases() {
	local names=("${CHOSEN_CASES[@]}") name

	((${#names[@]})) ||
		mapfile -t names < <(sed -n 's/^case_\(\w*\)().*/\1/p' "$0")
	for name in "${names[@]}"; do
		run_case "$name"
	done
	finish
}

# await COMMAND...: poll until it succeeds, for at most $PATIENCE seconds.
await() {
	local deadline=$((SECONDS + ${PATIENCE:-20}))

	until "$@"; do
		((SECONDS < deadline)) || return 1
		pause 0.05
	done
}

exec {silent_fd}<> <(:)

# pause SECONDS: sleep with no exec, which is slow under emulation.
pause() {
	read -rt "$1" -u "$silent_fd" || :
}

in_guest() {
	[[ ${NETDROPMON_GUEST-} == 1 ]]
}

# The need_* functions record a skip and fail: write "need_guest || return".
need_guest() {
	in_guest || skip "changes the whole host, so runs only in a guest"
}

# need_command NAME...
need_command() {
	local name

	for name; do
		hash "$name" 2>/dev/null || skip "needs $name" || return
	done
}

# need_kmod NAME: load a feature of the kernel, unless it is built in.
need_kmod() {
	[[ ! -d /sys/module/$1 ]] || return 0
	modprobe -q "$1" || skip "the kernel has no $1" || return
	# These two would put conntrack or the firewall into later tests' namespaces.
	[[ $1 != @(openvswitch|br_netfilter) ]] || defer modprobe -qr "$1"
}

# Distributions backport these, so the kernel's version says nothing.
need_ovs_reasons() {
	need_command zstdcat && need_kmod openvswitch || return
	grep -aq OVS_DROP_ <(zstdcat -f "$(modinfo -n openvswitch)") ||
		skip "this Open vSwitch has no drop reasons"
}

need_two_cpus() {
	(($(nproc) >= 2)) || skip "needs two CPUs"
}

# kernel_at_least MAJOR MINOR
kernel_at_least() {
	local major minor

	IFS=.- read -r major minor _ </proc/sys/kernel/osrelease
	((major > $1 || (major == $1 && minor >= $2)))
}
