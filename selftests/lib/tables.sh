# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Reading the module's files. TABLE is a name in debugfs, or the path of a copy.
# A TERM is COLUMN=REGEX or COLUMN!=REGEX, and the regex matches a whole cell.
# A missing file or column prints nothing, which fails any "want".

DEBUGFS=/sys/kernel/debug/netdropmon

# query_table ACTION COLUMNS TERMS FILE...
query_table() {
	ACTION=$1 FIELDS=$2 TERMS=$3 awk -f "$SELFTESTS/lib/table.awk" "${@:4}"
}

# query_now ACTION TABLE COLUMNS TERM...
query_now() {
	local IFS=$'\n' file=$2

	[[ $file == /* ]] || file=$DEBUGFS/$file
	query_table "$1" "$3" "${*:4}" "$file"
}

# query_since_mark ACTION TABLE COLUMNS TERM...
query_since_mark() {
	local IFS=$'\n'

	if [[ $2 != /* && -n $marked ]]; then
		query_table "$1" "$3" "${*:4}" "$TMP/mark.$2" "$DEBUGFS/$2"
	else
		query_now "$@"
	fi
}

marked=

# mark [TABLE...]: "sum", "rows" and "grown" count from here on, so a module
# that was already loaded needs no reset. It covers every file, or those named.
mark() {
	local files=("${@/#/$DEBUGFS/}")

	(($#)) || files=("$DEBUGFS"/*)
	awk -v to="$TMP/mark." '
		FNR == 1 { name = FILENAME; sub(/.*\//, to, name) }
		{ print >name }' "${files[@]}"
	marked=1
}

unmark() {
	marked=
}

# sum TABLE COLUMN TERM...: over the matching rows, since the mark.
sum() {
	query_since_mark sum "$@"
}

# rows TABLE TERM...: how many more rows match than at the mark.
rows() {
	query_since_mark count "$1" "" "${@:2}"
}

# largest TABLE COLUMN TERM...
largest() {
	query_now max "$@"
}

# cells TABLE "COLUMN..." TERM...: those columns of each matching row.
cells() {
	query_now cells "$@"
}

# reached NUMBER TABLE COLUMN TERM...: for "await".
reached() {
	local now

	now=$(sum "${@:2}") && ((now >= $1))
}

# want_sum WHAT NUMBER TABLE COLUMN TERM...: wait for the sum to get there,
# since packets may still be on their way, and want exactly that.
want_sum() {
	local deadline=$((SECONDS + ${PATIENCE:-10})) now

	while now=$(sum "${@:3}") && ((now < $2 && SECONDS < deadline)); do
		pause 0.05
	done
	want "$1" "$now" "$2" || show "$3"
}

# show TABLE TERM...: the first rows, as evidence. Returns 1, like the failed
# "want".
show() {
	query_now show "$1" "" "${@:2}"
	return 1
}

# status KEY [FILE]
status() {
	sed -n "s/^$1: *//p" "${2:-$DEBUGFS/status}"
}

# grown KEY: the growth of a counter in status since the mark.
grown() {
	local before=0 now

	[[ -z $marked ]] || before=$(status "$1" "$TMP/mark.status")
	now=$(status "$1")
	[[ -n $now && -n $before ]] && echo $((now - before))
}

has_reasons() {
	local format

	read -rd '' format </sys/kernel/tracing/events/skb/kfree_skb/format
	[[ $format == *reason* ]]
}

# has_reason REGEX: Ubuntu 22.04's kernel, for one, has only the first dozen.
has_reason() {
	grep -qE "\"($1)\"" /sys/kernel/tracing/events/skb/kfree_skb/format
}

# reason REGEX: the term for that reason, or for what a kernel without it gives.
reason() {
	if has_reason "$1"; then
		echo "REASON=$1"
	elif has_reasons; then
		echo "REASON=$1|NOT_SPECIFIED"
	else
		echo "REASON=-"
	fi
}
