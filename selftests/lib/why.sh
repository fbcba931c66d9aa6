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
	use_module latency="${TIMED:-0}"
	need_own_module || finish
	ns_add -6 src
	ns_add bystander
	wire src bystander 99
	daemon reader $BYSTANDER_PORT ns=bystander name=innocent
}

next_link() {
	link=$((link + 1))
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

# read_findings [ARGUMENT...]: fill $REPORT, and $FINDINGS with each finding on
# one line.
read_findings() {
	local word line current=

	REPORT=$("$NETDROPMON" why "$@" 2>&1) || fail "why succeeds" "$REPORT"
	FINDINGS=() WIDEST=0
	while IFS= read -r line; do
		((${#line} > WIDEST)) && WIDEST=${#line}
		read -ra word <<<"$line"
		if [[ -n $line ]]; then
			current+="${word[*]} "
			continue
		fi
		[[ $current =~ ^[0-9]+\.\  ]] && FINDINGS+=("${current//\\ /}")
		current=
	done <<<"$REPORT"$'\n'
}

# has_finding REGEX: leaves it in $FINDING.
has_finding() {
	read_findings "${WHY_ARGUMENTS[@]}"
	for FINDING in "${FINDINGS[@]}"; do
		[[ $FINDING =~ $1 ]] && return
	done
	return 1
}

# explains HEADING REGEX...: one finding has it all. Nothing else is found in
# the victim, but for $OTHERS more, and the bystander is left out of it.
WHY_ARGUMENTS=()
explains() {
	local finding others=0

	[[ -n ${ALONE-} ]] || traffic udp 10.0.99.2 $BYSTANDER_PORT ns=src count=20
	PATIENCE=8 await has_finding "$1" ||
		fail "finds the fault" "no /$1/ in:"$'\n'"$REPORT" || return
	[[ -z ${WHY_SHOW-} ]] || diag "$REPORT"
	want_match "explains the fault" "$FINDING" "$@"
	for finding in "${FINDINGS[@]}"; do
		[[ $finding != "$FINDING" &&
		   $finding == *"Where namespace victim"* ]] && others=$((others + 1))
	done
	if ((others > ${OTHERS:-0} || WIDEST > 100)) ||
		[[ $REPORT =~ bystander|innocent|:$BYSTANDER_PORT ]]; then
		fail "blames nothing else, within 100 columns" "$REPORT"
	else
		pass "blames nothing else, within 100 columns"
	fi
}

# never_says REGEX: of the last finding.
never_says() {
	want_no_match "never says $1" "$FINDING" "$1"
}

# from_now: until the case ends, explain only what happens after this.
from_now() {
	must "$NETDROPMON" save "$TMP/before"
	WHY_ARGUMENTS=(--since "$TMP/before")
	defer eval 'WHY_ARGUMENTS=()'
}
