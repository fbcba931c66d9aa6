# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For the tests of latency. Percentiles cannot be differenced, so they reset
# the module and need one of their own.

US=1000 MS=1000000 SECOND=1000000000
export US MS SECOND

# shellcheck disable=SC2120 # most tests want the defaults
use_own_module() {
	use_module "$@"
	need_own_module || finish
}

# want_delay WHAT STAGE DEV NANOSECONDS [SAMPLES]: the median is within 10%.
want_delay() {
	local median samples

	read -r median samples < <(cells latency "P50_NS SAMPLES" STAGE="$2" DEV="$3")
	want_near "$1" "$median" "$4" || show latency
	[[ -z ${5-} ]] || want "$1, samples" "$samples" "$5"
}

# want_short WHAT NANOSECONDS TERM...: there are samples, and none is longer.
want_short() {
	want "$1" "$(largest latency MAX_NS "${@:3}")" 1 "$2" || show latency
}
