#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The ABI file names exactly the files, columns, status keys and parameters
# that the module has.
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"

first_file ABI "$SELFTESTS"/{../Documentation/ABI/testing/,}debugfs-netdropmon

# Both print a line for each path, and one for each column or key: PATH NAME.
documented() {
	awk '
		$1 == "What:" && $2 !~ /\/$/ { path = $2; print path }
		/^\t\t``[A-Za-z0-9_]+``$/ && path ~ /debug/ {
			gsub(/[`\t]/, "")
			print path, $0
		}' "$ABI" | sort
}

actual() {
	{
		printf '%s\n' "$PARAMETERS"/* "$DEBUGFS"/*
		awk '
			FILENAME ~ /summary$/ { next }
			FILENAME ~ /status$/ { sub(/:.*/, ""); print FILENAME, $0; next }
			FNR == 1 { for (i = 1; i <= NF; i++) print FILENAME, $i }
		' "$DEBUGFS"/*
	} | sort
}

case_names() {
	[[ -n $ABI ]] || fail "the ABI file is there" || return
	documented >"$TMP/documented"
	actual >"$TMP/actual"
	want_eq "all that exists is documented" "$(comm -13 "$TMP"/{documented,actual})" ""
	want_eq "all that is documented exists" "$(comm -23 "$TMP"/{documented,actual})" ""
}

case_modes() {
	want_eq "the only one that RHEL 9 opens under lockdown" \
		"$(stat -c %a "$DEBUGFS"/* | sort -u)" 444
}

case_each_loss_has_a_total() {
	want_eq "in status" "$(sed -n 's/^lost_\(.*\):.*/\1/p' "$DEBUGFS/status" | sort)" \
		"$(sed -n 's/^total_\(.*\):.*/\1/p' "$DEBUGFS/status" | sort)"
}

# Only the last column may hold spaces, and only in iomem does it.
case_rows_split_on_spaces() {
	[[ -z $own_module ]] || set_params sample=1 slow_us=0 snaplen=32
	ns_add a b
	wire a b 1
	traffic udp 10.0.1.2 9 ns=a count=3
	traffic deliver 10.0.1.2 7000 ns=a to=b count=3
	want_eq "into as many cells as the header" "$(awk '
		FILENAME ~ /(status|summary)$/ { next }
		FNR == 1 { columns = NF }
		NF < columns || (NF > columns && FILENAME !~ /iomem$/) { print FILENAME, $0 }
	' "$DEBUGFS"/*)" ""
}

use_module
run_cases
