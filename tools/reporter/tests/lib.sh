# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Sourced by each test, which then runs in an empty directory of its own.
# "netdropmon" is the build under ASan and UBSan; $PLAIN is the one we ship.
set -u
export LC_ALL=C
TESTS=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
export TOP=$TESTS/../../.. PLAIN=$TESTS/../netdropmon SAMPLE=$TESTS/sample.txt
PATH=$TESTS/../build/sanitized:$PATH:/usr/sbin
TMP=$(mktemp -d) && cd "$TMP" || exit
export ASAN_OPTIONS=log_path=$TMP/sanitizer:exitcode=99
export UBSAN_OPTIONS=$ASAN_OPTIONS
unset NO_COLOR NETDROPMON_DIR
cleanups=()

# defer COMMAND: run it when the test ends.
defer() { cleanups=("$1" "${cleanups[@]}"); }

finish() {
	local step

	for step in "${cleanups[@]}"; do eval "$step"; done
	want "no sanitizer report" "$(cat "$TMP"/sanitizer.* 2>/dev/null)" ""
	rm -rf "$TMP"
}
trap finish EXIT
trap 'exit 1' INT TERM

# want WHAT GOT EXPECTED
want() {
	if [[ $2 == "$3" ]]; then
		echo "ok - $1"
	else
		echo "not ok - $1"
		printf 'got:\n%s\nwanted:\n%s\n' "$2" "$3" | head -n 80 | sed 's/^/# /'
	fi
}

skip() { echo "ok - $1 # SKIP $2"; }

# says WHAT TEXT REGEX...: each is found on some line.
says() {
	local regex

	for regex in "${@:3}"; do
		grep -aqE -- "$regex" <<<"$2" || { want "$1" "$2" "a match for $regex"; return; }
	done
	echo "ok - $1"
}

# omits WHAT TEXT REGEX: there is text, and no line of it matches.
omits() { want "$1" "$([[ $2 ]] && grep -aE -- "$3" <<<"$2" || echo "${2:+none}")" none; }

# refuses WHAT STATUS REGEX ARGUMENT...: with that message, and no report.
refuses() {
	local report

	report=$(netdropmon "${@:4}" 2>"$TMP/stderr")
	says "$1" "$? ${report:-nothing} $(<"$TMP/stderr")" "^$2 nothing netdropmon: .*($3)"
}

# json FILTER ARGUMENT...: that part of the report's JSON, on one line.
json() { netdropmon -j "${@:2}" | jq -c "$1"; }

# words: squeeze the padding out of a table.
words() { sed -E 's/^ +//; s/ +$//; s/ +/ /g'; }

# edit SED-SCRIPT...: the sample, changed.
edit() { sed -E "${@/#/-e}" "$SAMPLE"; }

# saved_header SECONDS: how a file begins that was saved so long after the load.
saved_header() {
	cat <<-END
		netdropmon-snapshot 1
		[host]
		KEY VALUE
		monotonic_ns ${1}000000000
		[status]
		KEY VALUE
		format 1
		epoch 1
		since_ns 0
	END
}

# past FILE UTC-TIME [OPTION...]: save the host whose faults are on stdin; see "past".
past() { "$TESTS/past" -v now="$(date -ud "$2" +%s)" "${@:3}" >"$1"; }

# fake_module [FILE]: serve a saved file's tables as if from debugfs.
# shellcheck disable=SC2120
fake_module() {
	local dir

	dir=$(mktemp -d "$TMP/module.XXXXXX")
	awk -v dir="$dir" '
		/^\[/ { name = substr($1, 2, length($1) - 2); next }
		!name || !NF { next }
		name == "status" && $1 == "KEY" { next }
		name == "status" { $1 = $1 ":" }
		{ print >(dir "/" name) }' "${1:-$SAMPLE}"
	ln -s "$dir" "$TMP/next" && mv -T "$TMP/next" "$TMP/module"
	export NETDROPMON_DIR=$TMP/module
}

# eventually COMMAND...: wait up to 30 seconds for it to succeed.
eventually() {
	local deadline=$((SECONDS + 30))

	until "$@"; do
		((SECONDS < deadline)) || return
		sleep 0.05
	done
}
