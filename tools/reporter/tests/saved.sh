#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Saved files: as they come back from mail, cut, damaged, and from later releases.
# shellcheck source=lib.sh
source "${0%/*}/lib.sh"

everything() {
	local command

	for command in "drops --all -v" why flows stacks latency times mem metrics status "pcap -j"; do
		# shellcheck disable=SC2086
		netdropmon $command -i "$1" || echo "$command failed"
	done 2>&1
}

netdropmon save good --payloads -i "$SAMPLE"
expected=$(everything "$SAMPLE")
want "saving changes no report" "$(everything good)" "$expected"
want "mode" "$(stat -c %a good)" 600
netdropmon save bare -i "$SAMPLE"
omits "no payloads unless asked" "$(<bare)" 4500002e
want "the checksum is gzip's, of the words" "$(sed -n 's/^\[napi\] crc32=//p' good)" \
	"$(sed '1,/^\[napi\]/d; /^$/,$d' good | tr ' ' '\n' | gzip | tail -c 8 | od -An -N4 -tx4 --endian=little | words)"

same() { want "$1" "$(everything variant)" "$expected"; }
{ printf '\xef\xbb\xbf\r\n'; sed 's/$/ \r\n\r/' good; } >variant
same "a BOM, CRLF, blank lines and trailing blanks"
sed 's/^/    /' good | head -c -1 >variant
same "indented, with no final newline"
edit '/^\[drops\]/,/^$/ s/^[^[].*/& LATER/' '/^\[napi\]/,/^$/ s/^[^[].*/LATER &/' \
	'/^\[host\]/i [future] crc32=0 rows=many\nany thing\nat all here' '/^kernel/a later_key 1' \
	's/^\[flows\]/& later=1/' >variant
same "sections, columns and keys from a later release"
want "a later column stays out of JSON" "$(json . -i variant)" "$(json . -i good)"

wrong=''
size=$(wc -c <good)
for ((length = 0; length < size - 1; length += length < size - 40 ? 37 : 1)); do
	head -c $length good | "$PLAIN" -i - >out 2>message
	[[ $? == 2 && ! -s out && $(<message) =~ line\ [0-9]+:\ . ]] || wrong+=" $length"
done
want "cut anywhere, it is refused with a line" "$wrong" ""
head -c 1500 good >variant
refuses "cut within a row" 2 "line $(($(wc -l <variant) + 1)): the file is cut short" -i variant

damage() { sed -E "$3" good >variant; refuses "$1" 2 "$2" -i variant; }
row=$(grep -n '^1 500' good | cut -d: -f1)
damage "a changed digit" "line $((row - 2)): \[drops\] is damaged" 's/^1 500/1 600/'
damage "a lost row" '\[drops\] is damaged' '/^1 500/d'
damage "a row that mail wrapped" "line $row: a row of drops has 9 of its 15" 's/^(1 500 .* 2) eth0/\1\neth0/'
damage "a word for a number" "line $row: COUNT is \"many\"" 's/^1 500/1 many/'
damage "a number past 2^64" "line $row: COUNT" 's/^1 500/1 18446744073709551616/'
damage "a lost header" "line $((row - 1)): the header of drops lacks" '/^ID COUNT/d'
damage "a lost section" '14 of its 15 sections' '/^\[flows\]/,/^$/d'
damage "a section twice" 'a second \[drops\]' 's/^\[flows\]/[drops]/'
damage "no-break spaces" "line $row: .*ASCII" '/^1 500/ s/ /\xc2\xa0/g'
tr '\n' '\r' <good >variant
refuses "CR alone" 2 'line 1: .*CR alone' -i variant
{ cat good; seq 50000; } | tr '\n' '\r' >variant
refuses "CR alone, in a large file" 2 'line 1: .*CR alone' -i variant
damage "a NUL" "line $row: a NUL" 's/^1 500/1 5\x000/'
damage "a later format" 'line 1: the file has format 2' '1s/1/2/'
cat good good >variant
refuses "two files in one" 2 'text after the end' -i variant
sed -E 's/^(\[flows\]).*/\1/; s/192\.0\.2\.1/redacted/' good >variant
says "an edited section, without its checksum" "$(netdropmon flows -i variant)" 'redacted:4000'

refuses "a foreign file" 2 'line 1: not a file from netdropmon save' -i "$TESTS/lib.sh"
refuses "a program" 2 'line 1: not a file from netdropmon save' -i "$PLAIN"
refuses "an empty file" 2 'empty' -i /dev/null
refuses "no file" 2 'absent: No such file' -i absent
refuses "a directory" 2 'Is a directory' -i .
{ head -n 4 good; printf 'name %070000d\n' 0; tail -n +5 good; } >variant
refuses "a very long line" 2 'line 5: longer than the limit' -i variant

# Escaping makes this name four times as long.
edit "s/^name sample/name $(head -c 20000 /dev/zero | tr '\0' '\377')/" | netdropmon save long -i -
want "what save writes always opens" "$(json '[.host, .kernel]' -i long)" '[null,"6.12.0"]'

# capped WHAT REGEX FILE: with 30 MB of memory, it is refused in those words.
capped() {
	says "$1" "$(ulimit -v 30000 -t 20; "$PLAIN" -i "$3" 2>&1; echo "status $?")" "$2" 'status 2'
}
truncate -s 257M huge
capped "a file past the size limit" 'limit of 256 MiB' huge
capped "/dev/zero" 'line 1: longer than the limit of 65536 bytes' /dev/zero
capped "an endless line" 'line 5: longer than the limit' <(head -n 4 good; tr '\0' x </dev/zero)
capped "endless rows" 'limit of 256 MiB' <(head -n 4 good; yes "key $(printf %0200d 0)")
capped "an endless foreign stream" 'line 1: not a file from netdropmon save' <(yes)
capped "too little memory for a file within the limits" 'limit of 30000 KiB.*ulimit -v' \
	<(head -n 4 good; yes "key $(printf %0200d 0)" | head -c 40M)

# The command that the message gives must work as it stands.
advice() { netdropmon "$@" 2>&1 | sed -E 's/^netdropmon: .*(read it with|write): //'; }
for packer in gzip bzip2 xz "xz --format=lzma" zstd "pzstd -q" lz4 "zip -q - good" "iconv -t UTF-16" "iconv -t UTF-16LE"; do
	if ! type -P "${packer%% *}" >/dev/null || { [[ $packer == zip* ]] && ! type -P funzip >/dev/null; }; then
		skip "$packer" "it is not installed"
		continue
	fi
	$packer <good | cat >"it's packed"
	want "$packer: the advice works" \
		"$(bash -c "$(advice flows -ji "it's packed" --port 53)" | jq -c '[.flows[].estimate]')" '[480]'
done
tar -cf archive good
want "tar: the advice works" "$(bash -c "$(advice times tx -i archive)")" "$(netdropmon times tx -i good)"
gzip -k good
want "with two files, the advice works" \
	"$(bash -c "netdropmon -j -i good --since $(advice -i good --since good.gz)" | jq .difference)" true
refuses "compressed, on stdin" 2 'stdin is compressed with gzip; pipe it through: gzip -dc$' -i - <good.gz
refuses "stdin twice" 1 'both read stdin' -i - --since -

mkdir disk
echo old >disk/file
for command in save "metrics --output"; do
	# shellcheck disable=SC2086
	says "$command: a write that fails" "$(ulimit -f 1; netdropmon $command disk/file -i good 2>&1; echo "status $?")" \
		'cannot write disk/file' 'status 2'
	want "$command: the old file is untouched, and alone" "$(cat disk/*)" old
done
says "a full stdout" "$(netdropmon -i good 2>&1 >/dev/full; echo "status $?")" 'No space left' 'status 2'
refuses "no such directory" 2 'cannot write absent/file' save absent/file -i good
mkfifo pipe
netdropmon save pipe --payloads -i good &
want "a pipe is written to, not replaced" "$(timeout 20 cat pipe)" "$(<good)"
wait
