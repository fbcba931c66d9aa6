# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # sets variables for the tests
#
# For the tests of "netdropmon why". Each case causes one fault in a namespace
# of its own, while healthy traffic flows beside it:
#
#	bystander <--- link 99 ---> src <--- link N ---> victim
#	reads port 7999             $NEAR, $SRC          $DEV, $DST
#
# src sends 10.9.N.0/24, where $FAR is, through the victim.

BYSTANDER_PORT=7999
link=0

# begin_why: call it once, before the cases. A busy emulator makes real waits,
# so only a test that runs under icount sets TIMED.
begin_why() {
	need_reporter || finish
	need_command jq || finish
	use_module latency="${TIMED:-0}"
	need_own_module || finish
	ns_add -6 src
	ns_add bystander
	wire src bystander 99
	daemon reader $BYSTANDER_PORT ns=bystander name=innocent
}

next_link() {
	link=$((link + 1)) FINDING=
	NEAR=src$link DEV=victim$link
	SRC=10.0.$link.1 DST=10.0.$link.2 FAR=10.9.$link.9
	SRC6=fd00:$link::1 DST6=fd00:$link::2 FAR6=fd09:$link::9
	printf -v ETHER '02000000%02d02 02000000%02d01' $link $link
}

# victim [-6] [IP-COMMAND...]: a fresh victim, with those commands run in it.
# They may use DEV, SRC and FAR for the variables of those names.
victim() {
	local ipv6=() commands IFS=$'\n'

	[[ ${1-} == -6 ]] && ipv6=(-6) && shift
	next_link
	commands=${*//DEV/$DEV}
	commands=${commands//SRC/$SRC}
	commands=${commands//FAR6/$FAR6}
	IFS=$' \t\n'
	ns_add "${ipv6[@]}" victim
	ip_in src <<-END
		link add $NEAR type veth peer name $DEV netns victim
		$(end_commands src $link 1)
		route add 10.9.$link.0/24 via $DST
		route add fd09:$link::/64 via $DST6
	END
	ip_in victim <<-END
		$(end_commands victim $link 2)
		${commands//FAR/$FAR}
	END
	links_ready src victim $link
	reset_module
}

# router [-6] [IP-COMMAND...]: a victim that forwards, and has a device "out".
router() {
	local ipv6=()

	[[ ${1-} == -6 ]] && ipv6=(-6) && shift
	need_kmod dummy || return
	victim "${ipv6[@]}" "link add out up mtu 1280 type dummy" "$@"
	sysctl_in victim net.ipv4.ip_forward=1 net.ipv6.conf.all.forwarding=1
}

# rules FAMILY HOOK RULES...: a chain of the victim's for each hook.
rules() {
	local family=$1 chains=

	shift
	while (($#)); do
		chains+="chain on_${1%% *} { type filter hook $1 priority 0; $2; }; "
		shift 2
	done
	must inside victim nft "table $family wall { $chains}"
}

# send ADDR PORT [OPTION...]: 20 datagrams from src.
send() {
	must traffic udp "$1" "$2" ns=src count=20 "${@:3}"
}

# send_frames HEX [OPTION...]: 20 frames from src, from the ethertype on.
send_frames() {
	must traffic frame "$NEAR" "$ETHER $1" ns=src count=20 "${@:2}"
}

# ipv4 PROTOCOL PAYLOAD [FRAGMENT]: a packet from $SRC to $DST, for ipsum=1.
ipv4() {
	local payload=${2// /}

	printf '0800 4500%04x 0001%s 40%02x0000 0a00%02x01 0a00%02x02 %s' \
		$((20 + ${#payload} / 2)) "${3:-0000}" "$1" $link $link "$payload"
}

# read_findings [ARGUMENT...]: leaves the JSON of "why" in $REPORT.
read_findings() {
	REPORT=$("$NETDROPMON" why --json "$@" 2>&1) && [[ $REPORT == *'"findings"'* ]]
}

# query PROGRAM: jq on $REPORT, with why.jq and the addresses of the case.
query() {
	local name variables=(--argjson DAEMON "${DAEMON:-0}")

	for name in DEV NEAR SRC DST FAR SRC6 DST6 FAR6; do
		variables+=(--arg "$name" "${!name-}")
	done
	jq -rc "${variables[@]}" "$(<"$SELFTESTS/lib/why.jq") $1" <<<"$REPORT"
}

# reports WHAT CONDITION [ARGUMENT...]: the jq condition is true of the report.
reports() {
	if read_findings "${@:3}" && [[ $(query "$2") == true ]]; then
		pass "$1"
	else
		fail "$1" "not true: $2"$'\n'"$REPORT"
	fi
}

# has_finding CAUSE CONDITION...: leaves the finding in $FINDING, and the number
# of other findings in the victim in $NR_OTHERS. jq is slow to start under
# emulation, so it runs only once the cause has appeared.
has_finding() {
	local all=true condition

	FINDING=
	read_findings "${WHY_ARGUMENTS[@]}" && [[ $REPORT == *"\"cause\": \"$1\""* ]] || return
	for condition in "${@:2}"; do
		all+=" and ($condition) == true"
	done
	read -r NR_OTHERS FINDING < <(query "
		[.findings | to_entries[] | .value + {rank: (.key + 1)}] |
		first(.[] | select(.cause == \"$1\" and $all)) as \$it |
		map(select(. != \$it and .netns_name == \"victim\")) |
		\"\\(length) \\(\$it)\"")
	[[ -n $FINDING ]]
}

# explains CAUSE [CONDITION...]: a finding has that cause, and each jq condition
# is true of it; .rank is its place from 1. Nothing else is found in the victim,
# but for $OTHERS more, and the bystander is left out of the report.
WHY_ARGUMENTS=()
explains() {
	[[ -n ${ALONE-} ]] || traffic udp 10.0.99.2 $BYSTANDER_PORT ns=src count=20
	PATIENCE=8 await has_finding "$@" ||
		fail "finds $1" "no finding with: ${*:2}"$'\n'"$REPORT" || return
	[[ -z ${WHY_SHOW-} ]] || diag "$("$NETDROPMON" why "${WHY_ARGUMENTS[@]}")"
	pass "finds $1"
	if ((NR_OTHERS > ${OTHERS:-0})) ||
		[[ $REPORT =~ bystander|innocent|(port\":\ |:)${BYSTANDER_PORT}[^0-9] ]]; then
		fail "blames nothing else" "$REPORT"
	else
		pass "blames nothing else"
	fi
}

# never_says REGEX: of the last finding. It fails if there was none.
never_says() {
	want_no_match "never says $1" "${FINDING-}" "$1"
}

# from_now: until the case ends, explain only what happens after this.
from_now() {
	must "$NETDROPMON" save "$TMP/before"
	WHY_ARGUMENTS=(--since "$TMP/before")
	defer eval 'WHY_ARGUMENTS=()'
}
