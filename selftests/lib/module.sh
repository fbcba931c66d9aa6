# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Loading the module. One that was loaded before the test began is someone's
# evidence: it is never unloaded, reset or given a parameter.

PARAMETERS=/sys/module/netdropmon/parameters
own_module=

# first_file VARIABLE FILE...: unless it is set, set it to the first that exists.
first_file() {
	local -n variable=$1
	local file

	for file in "${@:2}"; do
		[[ -z ${variable-} && -f $file ]] && variable=$file
	done
	: "${variable=}"
}

first_file NETDROPMON_KO "$SELFTESTS"/{../,}netdropmon.ko
first_file NETDROPMON "$SELFTESTS"/{../tools/reporter/,}netdropmon
: "${NETDROPMON:=netdropmon}"

module_loaded() {
	[[ -d /sys/module/netdropmon ]]
}

# load [PARAMETER...]
load() {
	unmark
	if [[ -n $NETDROPMON_KO ]]; then
		insmod "$NETDROPMON_KO" "$@"
	else
		modprobe netdropmon "$@"
	fi
}

unload() {
	! module_loaded || rmmod netdropmon
}

# reload [PARAMETER...]: only after need_own_module.
reload() {
	must unload && must load "$@"
}

# mount_if_empty TYPE DIRECTORY: in the test's own mount namespace.
mount_if_empty() {
	compgen -G "$2/*" >/dev/null || mount -t "$1" none "$2"
}

# use_module [PARAMETER...]: call it once, before the cases. The parameters
# apply only if the module is the test's own.
# shellcheck disable=SC2120 # most tests want the defaults
use_module() {
	mount_if_empty debugfs /sys/kernel/debug
	mount_if_empty tracefs /sys/kernel/tracing
	module_loaded && ! in_guest && return
	[[ -n $NETDROPMON_KO ]] || modinfo netdropmon &>/dev/null ||
		skip_all "netdropmon.ko is neither built nor installed"
	own_module=1
	defer must unload
	reload "$@" || finish
}

need_own_module() {
	[[ -n $own_module ]] ||
		skip "would disturb the module that was already loaded"
}

need_reporter() {
	command -v "$NETDROPMON" >/dev/null || skip "the reporter is not built"
}

# write_param NAME VALUE
write_param() {
	echo "$2" >"$PARAMETERS/$1"
}

# set_params NAME=VALUE...: until the case ends. On a module that is not the
# test's own it skips, so write "set_params ... || return".
set_params() {
	local setting

	need_own_module || return
	for setting; do
		defer write_param "${setting%%=*}" "$(<"$PARAMETERS/${setting%%=*}")"
		must write_param "${setting%%=*}" "${setting#*=}" || return
	done
}

# Zero the module, for what a difference cannot give, such as a percentile.
reset_module() {
	need_own_module && must write_param reset 1 && unmark
}
