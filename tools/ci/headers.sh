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

# runs_on TEST SERIES. The rt and arm64 kernels are 6.12, and run its tests.
runs_on() {
	local kernels

	kernels=" $(header "$1" kernels "5.10 6.1 6.12 7") "
	[[ $kernels == *" $2 "* ]] ||
		[[ $2 =~ ^(rt|arm64)$ && $kernels == *" 6.12 "* ]]
}
