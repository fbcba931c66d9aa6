#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The units that save hourly and at shutdown, and the files that they keep.
# shellcheck source=lib.sh
source "${0%/*}/lib.sh"

monitoring=$TOP/tools/packaging/monitoring
IFS=- read -r boot _ </proc/sys/kernel/random/boot_id
save() { NETDROPMON=$PLAIN "$monitoring/save-and-prune" "$@"; }
# The folder's files, without their times, and with this boot's id as "now".
kept() { find "saved files" -type f -printf '%f\n' | sort | sed -E "s/-[0-9T]+Z//; s/$boot/now/" | xargs; }

mkdir "saved files"
fake_module
save "saved files"
want "the first save" "$? $(kept)" "0 000001-now.txt"
want "opens" "$(json '[.drops[].count] | add' drops -i "saved files"/*)" \
	"$(json '[.drops[].count] | add' drops -i "$SAMPLE")"

# Six earlier boots left two files each, under a clock that was far ahead.
rm "saved files"/*
for i in {1..12}; do
	printf -v name %06d-20990101T000000Z-%08x.txt "$i" $(((i + 1) / 2))
	echo "$i" >"saved files/$name"
done
touch "saved files"/{before-upgrade,000001-incident.txt}
before=$(kept)

NETDROPMON_DIR=$TMP/none save "saved files" 2>stderr
want "a save that fails says so" "$(($? != 0)) $(grep -c '^netdropmon: ' stderr)" "1 1"
want "and changes nothing" "$(kept)" "$before"
(ulimit -f 1 && trap '' XFSZ && save "saved files") 2>/dev/null
want "nor does one that finds no room" "$(($? != 0)) $(kept)" "1 $before"

for i in {1..5}; do save "saved files"; done
want "three of this boot stay, the last of five others, and what is not ours" "$(kept)" \
	"000001-incident.txt 000004-00000002.txt 000006-00000003.txt 000008-00000004.txt \
000010-00000005.txt 000012-00000006.txt 000015-now.txt 000016-now.txt 000017-now.txt before-upgrade"
says "it wants a folder" "$(save 2>&1; echo $?)" '^usage: ' '^2$'

for part in reporter packaging/monitoring; do
	MAKEFLAGS='' make -s -C "$TOP/tools/$part" -o netdropmon install PREFIX="$TMP/prefix"
done
units=$TMP/prefix/lib/systemd/system
want "the units follow PREFIX" "$(grep -h '^[^#]*/usr/' "$units"/*)" ""
if command -v systemd-analyze >/dev/null; then
	want "systemd-analyze verifies every unit" \
		"$(systemd-analyze verify --man=no "$units"/* 2>&1; echo $?)" 0
else
	skip "systemd-analyze verifies every unit" "it is not installed"
fi
