#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: 6.12
#
# Full tables lose detail and say so, but never a count, and memory is bounded.
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/pairs.sh
source "$SELFTESTS/lib/pairs.sh"

ADDRESSES="ffffffffffff 020000000001"

# Prints how many devices inN have more than N drops, or with "=", exactly N.
devices_with() {
	cells drops "DEV COUNT" "$(in_ns a)" PROTO=ipv4 'DEV=in[0-9]+' |
		awk "{ count[\$1] += \$2 }
		END { for (dev in count) n += count[dev] $1 substr(dev, 3) + 0; print n + 0 }"
}

want_bounded_memory() {
	want "$1" "$(status memory_bytes)" 1 \
		$(((8192 + 256 * $(nproc --all)) * 1024))
}

case_ethertype_scan() {
	need_own_module || return
	reload
	ns_add a
	add_pairs 1 1
	traffic frame out1 "$ADDRESSES 9300" ns=a count=3000 vary=12
	want_sum "all are counted" 3000 drops COUNT DEV=in1
	want "in a few dozen rows" "$(rows drops DEV=in1)" 2 100
	want "the folded ones are reported" "$(status lost_ethertypes)" \
		"$(sum drops COUNT 'PROTO=[*]')"
	traffic frame out1 "$ADDRESSES 86dd" ns=a count=7
	want_sum "a known protocol still gets its row" 7 drops COUNT DEV=in1 PROTO=ipv6
}

case_more_devices_than_rows() {
	local total=$((60 * 61 / 2)) folded

	need_guest || return
	reload entries=16
	ns_add a
	add_pairs 1 60
	must traffic spread out "$STRAY" ns=a last=60
	want_sum "rows keep the count, class and reason" "$total" drops COUNT \
		"$(reason OTHERHOST)" CLASS=stray
	want "and so does totals" "$(sum totals COUNT CLASS!=noise)" "$total"
	want "no device has another's" "$(devices_with '>')" 0
	folded=$(sum drops COUNT 'DEV=[*]' CLASS!=noise)
	want_min "some were folded" "$folded" 1
	want_min "which status reports" "$(status lost_drop_rows)" "$folded"
}

case_reused_addresses() {
	need_own_module || return
	reload
	ns_add a
	churn 200 25
	want "each of 200 devices has its own count" "$(devices_with '==')" 200
	want "and all are gone" "$(rows drops 'DEV=in[0-9]+' IFINDEX!=-)" 0
}

case_churn_frees_rows() {
	need_guest || return
	reload entries=16
	ns_add a
	churn 48 6
	want "all are counted" "$(sum drops COUNT CLASS!=noise)" $((48 * 49 / 2))
	want "no device has another's" "$(devices_with '>')" 0
	want "the newest still got a row" "$(sum drops COUNT DEV=in48)" 48 || show drops
	want_min "the others have aged" "$(status aged_drop_rows)" \
		"$(sum drops COUNT 'DEV=[*]' CLASS!=noise)"
	want "aged and lost are all that is folded" \
		$(($(status aged_drop_rows) + $(status lost_drop_rows))) "$(sum drops COUNT 'DEV=[*]')"
}

# The kernel's own account, against which the module's is checked.
vmalloc_bytes() {
	awk '/\[netdropmon\]/ { bytes += $2 - 4096 } END { print bytes + 0 }' \
		/proc/vmallocinfo
}

case_thousand_devices() {
	local before

	need_guest || return
	reload sample=1
	want_bounded_memory "memory at load"
	want_min "which covers what vmalloc gave it" "$(status memory_bytes)" \
		"$(vmalloc_bytes)"
	ns_add a
	add_pairs 1 500
	must traffic spread out "$STRAY" ns=a last=500 each=2
	must await reached 1000 drops COUNT 'DEV=in[0-9]+'
	must traffic spread in "$STRAY" ns=a last=500 each=2
	want_sum "each has its row" 2000 drops COUNT "$(in_ns a)" PROTO=ipv4 'DEV=(in|out)[0-9]+'
	want "latency keeps every sample" "$(sum latency SAMPLES STAGE=tx_qdisc)" 2000
	want_min "and reports those that it folded" "$(status lost_latency_rows)" \
		"$(sum latency SAMPLES 'DEV=[*]')"
	want_bounded_memory "memory with 1,000 devices"

	before=$(status memory_bytes)
	must traffic spread out "$STRAY" ns=a last=500 each=10
	want "is flat" "$(status memory_bytes)" 1 "$before"
	ip_in a <<<"link del group 1"
}

use_module
run_cases
