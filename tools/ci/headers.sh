# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The lines at the top of a selftest that say where it runs.

# header TEST KEY DEFAULT
header() {
	local value

	value=$(sed -n "1,40s/^# $2: *//p" "$1")
	echo "${value:-$3}"
}

guest_of() { header "$1" guest default; }

kernels_of() { header "$1" kernels "5.10 6.1 6.12 7"; }

# runs_on TEST SERIES. A series that no header names, such as rt, arm64 or an
# imported one, runs the tests of 6.12, but for those whose "# except:" line has it.
runs_on() {
	local series=$2

	[[ " $(header "$1" except '') " != *" $series "* ]] || return 1
	[[ $series =~ ^([0-9.]+|debug)$ ]] || series=6.12
	[[ " $(kernels_of "$1") " == *" $series "* ]]
}

# needs_run_on TEST SERIES: whether "make test" runs it there. It runs a test on
# 6.12, or else on the first of its kernels; on the debug kernel, whose checks
# no other has; and on those of its "# repeat:" line.
needs_run_on() {
	local first=6.12

	runs_on "$1" 6.12 || read -r first _ <<<"$(kernels_of "$1")"
	runs_on "$1" "$2" && [[ " $first debug $(header "$1" repeat '') " == *" $2 "* ]]
}
