# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Assertions. Each prints one KTAP result, and returns 1 if it failed, so that
# "want ... || show drops" adds the evidence.

KSFT_SKIP=4
ktap_number=0 ktap_passed=0 ktap_failed=0 ktap_skipped=0
ktap_prefix=

ktap_begin() {
	echo "KTAP version 1"
}

# ktap_result VERDICT WHAT [DIRECTIVE]
ktap_result() {
	ktap_number=$((ktap_number + 1))
	echo "$1 $ktap_number $ktap_prefix${2//[#$'\n']/ }${3-}"
}

# Print the plan, and return the test's exit status.
ktap_end() {
	echo "1..$ktap_number"
	echo "# Totals: pass:$ktap_passed fail:$ktap_failed skip:$ktap_skipped"
	((ktap_failed == 0)) || return 1
	((ktap_passed > 0)) || return $KSFT_SKIP
}

# diag TEXT: a comment, which may have several lines.
diag() {
	echo "# ${1//$'\n'/$'\n'# }"
}

# pass WHAT
pass() {
	ktap_passed=$((ktap_passed + 1))
	ktap_result ok "$1"
}

# fail WHAT [DETAIL]
fail() {
	ktap_failed=$((ktap_failed + 1))
	[[ -z ${2-} ]] || diag "$2"
	ktap_result "not ok" "$1"
	return 1
}

# skip REASON: returns 1, for "need_something || return".
skip() {
	ktap_skipped=$((ktap_skipped + 1))
	ktap_result ok "not run" " # SKIP $1"
	return 1
}

# want WHAT GOT LOW [HIGH]: GOT is the integer LOW, or from LOW to HIGH.
want() {
	local number='^-?[0-9]+$' high=${4-$3}

	if [[ $2 =~ $number && $3 =~ $number && $high =~ $number ]] &&
		(($2 >= $3 && $2 <= high)); then
		pass "$1"
	else
		fail "$1" "got ${2:-nothing}, want ${3:-nothing}${4+ to $4}"
	fi
}

# want_min WHAT GOT LOW
want_min() {
	want "$1" "$2" "$3" $((1 << 62))
}

# want_near WHAT GOT TRUTH [PERCENT]: within 10% of TRUTH, or PERCENT.
want_near() {
	local slack=$((${3:-0} * ${4:-10} / 100))

	want "$1" "$2" "${3:+$(($3 - slack))}" $((${3:-0} + slack))
}

# want_eq WHAT GOT TEXT
want_eq() {
	if [[ $2 == "$3" ]]; then
		pass "$1"
	else
		fail "$1" "got: $2"$'\n'"want: $3"
	fi
}

# want_match WHAT TEXT REGEX...: each extended regex is found in TEXT.
want_match() {
	local regex

	for regex in "${@:3}"; do
		[[ $2 =~ $regex ]] && continue
		fail "$1" "no /$regex/ in:"$'\n'"$2"
		return
	done
	pass "$1"
}

# want_no_match WHAT TEXT REGEX: TEXT is not empty, and lacks the regex.
want_no_match() {
	if [[ -n $2 && ! $2 =~ $3 ]]; then
		pass "$1"
	else
		fail "$1" "want text without /$3/, got:"$'\n'"$2"
	fi
}

# want_status WHAT STATUS COMMAND...: leaves all that it printed in $OUT.
want_status() {
	OUT=$("${@:3}" 2>&1)
	want "$1" $? "$2" || { diag "$OUT"; return 1; }
}

# must COMMAND...: a step of the set-up, which is a result only if it fails.
must() {
	"$@" || fail "set-up: $*"
}
