#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Every file, column, status key and parameter that was ever released is still
# there. lib/released.txt lists them. With RECORD=FILE, this writes such a list
# of the module that it loads, from which a release adds its new lines.
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"

RELEASED=$SELFTESTS/lib/released.txt

offered() {
	local file

	for file in "$PARAMETERS"/*; do
		echo "parameter ${file##*/}"
	done
	find "$PARAMETERS" -type f -perm -u+r -printf 'readable %f\n'
	find "$PARAMETERS" -type f -perm -u+w -printf 'writable %f\n'
	awk '
		FNR == 1 { file = FILENAME; sub(/.*\//, "", file); print "file", file }
		file == "summary" { next }
		file == "status" { sub(/:.*/, ""); print "status", $0; next }
		FNR == 1 { for (i = 1; i <= NF; i++) print "column", file, $i }
	' "$DEBUGFS"/*
}

case_names() {
	local kind

	offered | sort -u >"$TMP/offered"
	[[ -z ${RECORD-} ]] || cp "$TMP/offered" "$RECORD"
	for kind in file column status parameter readable writable; do
		grep "^$kind " "$RELEASED" >"$TMP/released" ||
			fail "the list has $kind lines" || continue
		want_eq "no $kind line is gone" "$(grep -vxFf "$TMP"/{offered,released})" ""
	done
}

use_module
run_cases
