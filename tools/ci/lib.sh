# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Keeping score. Results are lines of verdict, name and reason in the file
# $RESULTS, which the outermost script makes and the others add to.
# shellcheck source=tools/vm/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../vm/lib.sh"

ci=$top/tools/ci
logs=$work/logs
mkdir -p "$logs"
cd "$top" || exit

if [[ -z ${RESULTS:-} ]]; then
	RESULTS=$(mktemp)
	export RESULTS
	outermost=1
	trap 'rm -f "$RESULTS"' EXIT
fi

# record VERDICT NAME [REASON]
record() { printf '%s\t%s\t%s\n' "$1" "$2" "${3:-}" >>"$RESULTS"; }

log_of() { echo "$logs/${1//[^[:alnum:]._-]/_}.log"; }

show_failure() {
	echo "FAIL  $1 (all of it is in $2)"
	tail -n 100 "$2" | sed 's/^/      /'
}

# check NAME COMMAND...: one test, which passes if the command does.
check() {
	local log start=$SECONDS

	log=$(log_of "$1")
	if "${@:2}" >"$log" 2>&1 </dev/null; then
		record pass "$1"
		echo "ok    $1 ($((SECONDS - start)) s)"
	else
		record fail "$1" "exit status $?"
		show_failure "$1" "$log"
	fi
}

# prepare NAME COMMAND...: a step that tests depend on. Only a failure counts.
prepare() {
	local log

	log=$(log_of "$1")
	"${@:2}" >"$log" 2>&1 </dev/null && return
	record fail "$1" "exit status $?"
	show_failure "$1" "$log"
	return 1
}

# judge_tap NAME STATUS LOG [SECONDS]: score a program by its output.
judge_tap() {
	local results

	results=$(awk -v program="$1" -v status="$2" -f "$ci/ktap.awk" "$3")
	echo "$results" >>"$RESULTS"
	if grep -q ^fail <<<"$results"; then
		show_failure "$1" "$3"
	else
		echo "ok    $1: $(tally <<<"$results")${4:+ ($4 s)}"
	fi
}

# check_tap NAME COMMAND...: as many tests as the command reports.
check_tap() {
	local log status=0 start=$SECONDS

	log=$(log_of "$1")
	"${@:2}" >"$log" 2>&1 </dev/null || status=$?
	judge_tap "$1" $status "$log" $((SECONDS - start))
}

# judge_stream PREFIX: score each test in what a guest prints (see run-tests).
# VERBOSE=1 also shows it. Fails unless a test passed or failed.
judge_stream() {
	local line name='' log=/dev/stdout start=0 before

	before=$(grep -vc ^skip "$RESULTS") || true
	while IFS= read -r line; do
		case $line in
		"@@ begin "*)
			name="$1 ${line#@@ begin }" start=$SECONDS
			log=$(log_of "$name")
			: >"$log"
			;;
		"@@ end "*)
			judge_tap "$name" "${line#@@ end }" "$log" $((SECONDS - start))
			name=''
			;;
		*)
			[[ -z $name ]] || printf '%s\n' "$line" >>"$log"
			[[ $name && -z ${VERBOSE:-} ]] || printf '%s\n' "$line"
			;;
		esac
	done
	[[ -z $name ]] || judge_tap "$name" 125 "$log"
	(($(grep -vc ^skip "$RESULTS") > before))
}

# check_guest PREFIX NAME BOOT-ARGUMENT...: boot a guest and score its tests.
# The guest itself is a failure if it hangs, warns, or runs no test.
check_guest() {
	local job=$logs/${2// /-} start=$SECONDS statuses=(0 0)

	"$vm/boot" -j "$job" "${@:3}" 2>&1 | judge_stream "$1" ||
		statuses=("${PIPESTATUS[@]}")
	if ((statuses[0])); then
		record fail "$2" "status ${statuses[0]}; see $job/console"
	elif ((statuses[1])); then
		record fail "$2" "ran no test"
	fi
	say "$2 took $((SECONDS - start)) s"
}

tally() {
	awk -F'\t' '{ n[$1]++ } END {
		printf "%d passed, %d failed", n["pass"], n["fail"]
		print n["skip"] ? ", " n["skip"] " skipped" : ""
	}'
}

# The outermost script lists skips and failures, and ends with the totals.
finish() {
	[[ ${outermost:-} ]] || exit 0
	[[ -s $RESULTS ]] || record fail "${0##*/}" "ran no test"
	echo
	awk -F'\t' '$1 == "skip" { print "skipped: " $2 ": " $3 }' "$RESULTS"
	awk -F'\t' '$1 == "fail" { print "FAILED: " $2 ": " $3 }' "$RESULTS"
	tally <"$RESULTS"
	if grep -q ^fail "$RESULTS"; then exit 1; fi
	exit 0
}

# part SCRIPT [ARGUMENT...]: run another script of this folder. One that dies
# must not pass for one that had nothing to report.
part() { "$ci/$1" "${@:2}" || record fail "$*" "stopped with status $?"; }
