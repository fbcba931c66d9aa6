#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: debug
#
# Fail the first allocation that the module asks for, then the second, and so on
# until an action needs no more. The short round takes only some of them.

# shellcheck source=selftests/lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=selftests/lib/torture.sh
source "$SELFTESTS/lib/torture.sh"

FAULTS=(/sys/kernel/debug/{failslab,fail_page_alloc})
ANY_MODULE=(require-start=0xffffffffa0000000 require-end=0xffffffffff000000)
PLENTY=1000000
EVERY=${TORTURE_EVERY_ALLOCATION:-0}

set_faults() {
	local setting dir

	for setting; do
		for dir in "${FAULTS[@]}"; do
			echo "${setting#*=}" >"$dir/${setting%=*}"
		done
	done
}

# Only what has a module on its stack fails, and not the program's own start.
# Of pages, only those of a large kmalloc(): the others merely refill a slab.
aim_faults() {
	defer set_faults probability=0
	set_faults verbose=0 ignore-gfp-wait=N task-filter=Y stacktrace-depth=32 \
		"${ANY_MODULE[@]}"
	echo 2 >"${FAULTS[1]}/min-order"
	[[ $(</proc/cmdline) != *kmemleak=on* ]] || spare_kmemleak
}

# Until the case ends. Other modules, such as conntrack, allocate for each new
# namespace too, and rightly refuse the namespace when that fails.
aim_at_own_module() {
	local code

	mapfile -t code < <(awk '$2 ~ /^[tT]$/ && $4 == "[netdropmon]" { print $1 }' \
		/proc/kallsyms | sort)
	((${#code[@]})) || fail "set-up: the module is in /proc/kallsyms" || return
	defer set_faults "${ANY_MODULE[@]}"
	set_faults require-start="0x${code[0]}" require-end="0x${code[-1]}"
}

# It allocates a record for each allocation, which would double every sweep.
spare_kmemleak() {
	local start end

	read -r start end < <(awk 'start { print start, $1; exit }
		$3 == "__alloc_object" { start = $1 }' /proc/kallsyms) &&
		set_faults reject-start="0x$start" reject-end="0x$end"
}

was_injected() {
	local slab pages

	read -r slab <"${FAULTS[0]}/times"
	read -r pages <"${FAULTS[1]}/times"
	((slab < PLENTY || pages < PLENTY))
}

# failing COMMAND...: run a program or a function, with allocation $nth failing.
failing() {
	(
		echo 1 >/proc/self/make-it-fail
		echo "$nth" >/proc/self/fail-nth
		declare -F "$1" >/dev/null || exec "$@"
		"$@"
	) 2>/dev/null
	refused=$?
	return "$refused"
}

# attempt ACTION CHANCE: allocation $nth fails, and CHANCE% of those after it.
# ACTION calls "failing", and prints what it finds wrong.
attempt() {
	set_faults probability="$2" times="$PLENTY"
	$1 >"$TMP/problem"
	[[ ! -s $TMP/problem ]] ||
		fail "$1 with allocation $nth failing" "$(<"$TMP/problem")"
}

# sweep ACTION STRIDE. kvmalloc() gets over a single failure, so a long round
# then fails all that follow as well.
sweep() {
	local stride=$2 chance=$((RANDOM % 2 * 100)) nth injected=0

	((!EVERY)) || stride=1 chance=0
	for ((nth = 1; ; nth += stride / 2 + 1 + RANDOM % (stride - stride / 2))); do
		attempt "$1" "$chance" || return
		was_injected || break
		((++injected % 50)) || diag "$1: $injected so far, after $SECONDS s"
		((!EVERY || refused)) || attempt "$1" 100 || return
	done
	diag "$1: $injected failures"
	want_min "$1 survives failed allocations" "$injected" 1
}

try_load() {
	if failing insmod "$NETDROPMON_KO" snaplen=64; then
		{ cat "$DEBUGFS"/* >/dev/null; } 2>&1
		rmmod netdropmon 2>&1
	fi
	[[ ! -e $DEBUGFS ]] || echo "its files were left behind"
}

case_load() {
	must unload && sweep try_load 120
	must load && want_still_exact
}

# Every file has something to say, and the collector something to do.
cause_events() {
	traffic udp 10.0.1.9 9 ns=a count=5 sport=$((1024 + RANDOM))
	sent=$((sent + 5))
}

print_file() {
	local text

	IFS= read -rd '' text <"$1"
	[[ -n ${text-} ]] && printf %s "$text" >"$TMP/text"
}

# A file may refuse to open, but must not come out shorter.
try_open() {
	local lines

	failing print_file "$file" || return 0
	mapfile lines <"$TMP/text"
	((${#lines[@]} >= whole)) || echo "$file has ${#lines[@]} of $whole lines"
}

case_open() {
	local files file whole sent=0

	reload sample=1 snaplen=64 slow_us=0 || return
	must traffic deliver 10.0.1.2 7000 ns=a to=b count=20
	files=("$DEBUGFS"/*)
	((EVERY)) || files=("$DEBUGFS"/{drops,stacks,history,device_events})
	for file in "${files[@]}"; do
		cause_events
		whole=$(wc -l <"$file")
		diag "$file"
		sweep try_open 3
	done
	want_sum "no drop was lost" "$sent" drops COUNT REASON=OTHERHOST
	want_sum "nor its past" "$sent" history COUNT REASON=OTHERHOST
}

try_parameter() {
	local before

	write_param "$name" 0
	read -r before <"$PARAMETERS/$name"
	failing write_param "$name" "$value" && before=$value
	[[ $(<"$PARAMETERS/$name") == "$before" ]] || echo "$name is not $before"
}

case_parameters() {
	local name=snaplen value=256

	module_loaded || must load || return
	sweep try_parameter 3
	name=latency value=1
	sweep try_parameter 12
	want_still_exact
}

# The module's failure must not become the device's.
try_namespace() {
	failing unshare --net "$BASH" -c : || echo "no namespace was made"
}

try_device() {
	failing ip -n a -b - <<-END || echo "no device was made"
		link add one type veth peer name two
		link set one name moved netns b
		link del two
	END
}

# The notifier of memory allocates nothing, and that of modules only beside a reader.
case_notifiers() {
	reload && aim_at_own_module || return
	sweep try_namespace 3
	sweep try_device 3
	want_min "the devices left out are counted" "$(status lost_devices)" 1
	want_still_exact
}

case_leaks() {
	want_nothing_left
}

[[ -e ${FAULTS[0]}/require-start && -e ${FAULTS[1]} ]] ||
	skip_all "the kernel cannot fail allocations by their caller"
use_module
ns_add a b
wire a b 1
aim_faults
run_cases
