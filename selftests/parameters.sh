#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: 5.10 6.12
#
# Good values take effect; a bad one is refused, logged, and changes nothing.
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"

# Only what the kernel logs from now on is read from $log.
open_log() {
	exec {log}</dev/kmsg
	defer eval "exec $log<&-"
	new_log_lines >/dev/null
}

new_log_lines() {
	dd iflag=nonblock status=none bs=8k <&"$log" 2>/dev/null
}

# want_refused NAME VALUE REGEX: the log names the parameter, and has the regex.
want_refused() {
	local before error

	before=$(<"$PARAMETERS/$1")
	error=$(write_param "$1" "$2" 2>&1)
	want_match "$1=${2:0:40} is refused" \
		"$error; now $(<"$PARAMETERS/$1"); $(new_log_lines)" \
		"Invalid argument" "netdropmon: $1: .*$3" "; now $before;"
}

case_defaults() {
	local name values=

	need_own_module || return
	for name in sample latency slow_us snaplen match; do
		values+="$name=$(<"$PARAMETERS/$name") "
	done
	want_match "are as documented" "$values" \
		'^sample=0 latency=[1Y] slow_us=1000 snaplen=0 match= $'
}

case_bad_at_load() {
	local value

	need_own_module || return
	must unload
	open_log
	for value in 0 15 65537 4000000000 many -1; do
		load entries="$value" 2>/dev/null
		want_match "entries=$value is refused" "status $?; $(new_log_lines)" \
			"^status 1" "netdropmon: entries: .*16.*65536"
	done
	load match=port=9 snaplen=64 sample=x 2>/dev/null
	want "good values before a bad one" $? 1
	want_status "nothing is left" 1 test -e "$DEBUGFS"
	want_status "the largest size loads" 0 load entries=65536
	reload
}

case_bad_while_loaded() {
	set_params sample=7 slow_us=55 snaplen=64 || return
	open_log
	want_refused sample -1 "0 to 1000000"
	want_refused sample 1000001 "0 to 1000000"
	want_refused sample 1x "0 to 1000000"
	want_refused sample "" "0 to 1000000"
	want_refused slow_us 60000001 "0 to 60000000"
	want_refused slow_us 4294967297 "0 to 60000000"
	want_refused snaplen 2049 "0 to 2048"
	want_refused latency 2 ""
	want_refused latency maybe ""
	want_status "entries is fixed once loaded" 1 write_param entries 64
}

case_bad_match() {
	local term

	set_params match="port=53" || return
	open_log
	for term in port=x port=65536 port= addr=10.0.0.256 addr=10.0.0.0/33 \
		addr=fd00::/129 proto=nonsense colour=red nonsense \
		dev=sixteen-letters-x; do
		want_refused match "sport=1 $term" "$term"
	done
	want_refused match "port=1 port=2" "port=2"
	want_refused match "$(printf 'port=1%300s' x)" "255"
}

case_as_typed() {
	set_params slow_us=$'250\r' || return
	want_eq "a carriage return" "$(<"$PARAMETERS/slow_us")" 250
	printf 300 >"$PARAMETERS/slow_us"
	want_eq "no newline" "$(<"$PARAMETERS/slow_us")" 300
	write_param slow_us 0100
	want_eq "a leading zero is not octal" "$(<"$PARAMETERS/slow_us")" 100
}

case_reset() {
	local epoch file filled=

	need_guest && set_params sample=1 snaplen=64 slow_us=0 || return
	ns_add a b
	wire a b 1
	traffic udp 10.0.1.9 9 ns=a count=10
	traffic deliver 10.0.1.2 7000 ns=a to=b count=10
	epoch=$(status epoch)
	want_status "only 1 resets" 1 write_param reset 2
	want "reading does not" "$(sum drops COUNT DEV=b1)" 10

	reset_module
	for file in drops flows latency histograms timeline numa; do
		[[ $(rows "$file" 'DEV=[ab]1') == 0 ]] || filled+=" $file"
	done
	[[ $(rows stacks CLASS!=noise) == 0 ]] || filled+=" stacks"
	[[ $(rows totals CLASS!=noise) == 0 ]] || filled+=" totals"
	[[ $(rows packets ETHERTYPE=0x0800) == 0 ]] || filled+=" packets"
	[[ $(rows iomem 'EVENT=rx|tx') == 0 ]] || filled+=" iomem"
	want_eq "every table is emptied" "$filled" ""
	want_no_match "the epoch changes" "$(status epoch)" "^$epoch\$"
	traffic udp 10.0.1.9 9 ns=a count=4
	want_sum "devices are still known" 4 drops COUNT DEV=b1 "$(in_ns b)"
}

case_content_is_fixed_at_open() {
	local fd

	ns_add a b
	wire a b 1
	traffic frame a1 "$(ether 1) 88b7" ns=a count=5
	await reached 5 drops COUNT "$(in_ns b)" PROTO=0x88b7
	exec {fd}<"$DEBUGFS/drops"
	traffic frame a1 "$(ether 1) 88b7" ns=a count=6
	dd bs=7 status=none <&"$fd" >"$TMP/opened"
	exec {fd}<&-
	want "later drops are not in it" \
		"$(sum "$TMP/opened" COUNT "$(in_ns b)" IFINDEX!=- PROTO=0x88b7)" 5
}

use_module
run_cases
