#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# repeat: 5.10
#
# "why" names the tc filter, the BPF program or the Open vSwitch flow that dropped.
# shellcheck disable=SC2016 # the variables in conditions are jq's
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/why.sh
source "$SELFTESTS/lib/why.sh"

# filtered_victim FILTER...: a fresh victim, with those filters on its device.
filtered_victim() {
	local module

	for module in sch_ingress cls_{matchall,flower,u32,bpf} act_{gact,police,mirred} dummy; do
		need_kmod "$module" || return
	done
	victim "link add out type dummy"
	must tc -n victim -b - < <(
		echo "qdisc add dev $DEV clsact"
		(($# == 0)) || printf "filter add dev $DEV %s\n" "$@"
	)
}

case_each_hook() {
	filtered_victim "ingress pref 7 protocol ip matchall action drop" \
		"egress pref 9 protocol ip matchall action drop" || return
	send "$DST" 7000
	explains tc-ingress 'is("policy"; 20)' 'quotes("pref 7 .*matchall")' \
		'runs("tc -s filter show dev \($DEV) ingress")'
	never_says 'pref 9'
	reset_module
	traffic udp "$SRC" 7000 ns=victim count=20
	explains tc-egress 'is("policy"; 20)' 'quotes("pref 9 .*matchall")'
}

# The last filter matches all three flows, but only one gets as far.
case_three_filters() {
	filtered_victim "ingress pref 1 protocol ip flower ip_proto udp dst_port 7001 action drop" \
		"ingress pref 2 protocol ip u32 match ip src 10.0.0.0/16 match ip dport 7002 0xffff action drop" \
		"ingress pref 3 protocol ip matchall action drop" || return
	send "$DST" 7001 count=10
	send "$DST" 7002
	send "$DST" 7003 count=30
	OTHERS=2 explains tc-ingress 'is("policy"; 10)' 'quotes("pref 1 .*flower.* dst_port 7001")'
	never_says 'pref [23]'
	OTHERS=2 explains tc-ingress 'is("policy"; 20)' \
		'quotes("pref 2 .*u32 match ip src 10.0.0.0/16 match ip dport 7002")'
	OTHERS=2 explains tc-ingress 'is("policy"; 30)' 'quotes("pref 3 ")'
}

policed() {
	tc -n victim -s filter show dev "$DEV" ingress | sed -n 's/.*dropped \([0-9]*\),.*/\1/p'
}

# This is the form that libvirt gives to a guest's bandwidth limit.
case_policer() {
	filtered_victim "ingress protocol ip u32 match u32 0 0 police rate 8kbit burst 4k mtu 64k drop" ||
		return
	daemon reader 7000 ns=victim
	send "$DST" 7000 size=1000
	explains tc-ingress "is(\"policy\"; $(policed))" 'quotes("police rate 8 kbit/s burst 4.0KiB")'
}

case_policer_burst() {
	filtered_victim "ingress protocol ip matchall action police rate 1gbit burst 1k mtu 64k drop" ||
		return
	send "$DST" 7000 size=1400
	explains tc-policer-size 'is("loss"; 20)' 'quotes("burst")' 'quotes("1,428")'
}

case_policer_mtu() {
	filtered_victim "ingress protocol ip matchall action police rate 1gbit burst 1m mtu 900 drop" ||
		return
	send "$DST" 7000 size=1400
	explains tc-policer-size 'is("loss"; 20)' '.title | test("mtu")' 'quotes("\\b900\\b")'
}

case_redirect_to_dead_device() {
	filtered_victim "ingress protocol ip matchall action mirred egress redirect dev out" || return
	send "$DST" 7000
	explains tc-redirect 'is("loss"; 20)' 'runs("ip link set dev out up")'
	must ip -n victim link del out
	explains tc-redirect 'is("loss"; 20)'
	never_says 'link set'
}

# pin_program NAME [OPTION...]: leaves a tc program at $TMP/bpf/NAME.
pin_program() {
	must mount -o X-mount.mkdir -t bpf none "$TMP/bpf" || return
	defer umount "$TMP/bpf"
	must traffic tc_program "$TMP/bpf/$1" program="$1" "${@:2}"
}

case_tc_program() {
	filtered_victim && pin_program gatekeeper || return
	must tc -n victim filter add dev "$DEV" ingress protocol ip bpf da pinned "$TMP/bpf/gatekeeper"
	send "$DST" 7000
	explains tc-ingress 'is("policy"; 20)' 'quotes("gatekeeper")' 'runs("prog show id [0-9]+")'
}

case_tcx_program() {
	kernel_at_least 6 6 || skip "the kernel has no tcx" || return
	victim
	daemon tcx_drop "$DEV" ns=victim program=linked_guard
	send "$DST" 7000
	explains tc-ingress 'is("policy"; 20; 29)' 'quotes("linked_guard")'
}

case_program_redirects_nowhere() {
	filtered_victim && pin_program stale_map redirect=9999 || return
	must tc -n victim filter add dev "$DEV" ingress protocol ip bpf da pinned "$TMP/bpf/stale_map"
	send "$DST" 7000
	explains bpf-redirect 'is("loss"; 20)' 'quotes("stale_map")'
}

case_filter_of_a_qdisc() {
	need_kmod sch_prio && filtered_victim || return
	must tc -n victim -b - <<-END
		qdisc add dev $DEV root handle 5: prio
		filter add dev $DEV parent 5: pref 4 protocol ip matchall action drop
	END
	traffic udp "$SRC" 7000 ns=victim count=20
	explains tc-queue-filter 'is("policy"; 20)' 'quotes("pref 4 ")' 'runs("parent 5:")'
}

case_xdp() {
	victim
	daemon xdp_drop "$DEV" ns=victim program=ddos_shield
	send "$DST" 7000
	explains xdp 'is("policy"; 20; 29)' 'quotes("ddos_shield")' 'runs("prog show id [0-9]+")'
}

case_cgroup_egress() {
	add_cgroup other.service && add_cgroup jail.slice && add_cgroup jail.slice/inmate.service || return
	victim
	daemon cgroup_drop "$CGROUPS/other.service" program=unrelated
	daemon cgroup_drop "$CGROUPS/jail.slice" program=warden
	in_cgroup jail.slice/inmate.service traffic udp "$SRC" 7000 ns=victim count=20
	explains cgroup-egress 'is("policy"; 20)' 'quotes("warden.* /jail.slice\\b")' \
		'quotes("inmate.service")'
	never_says unrelated
}

# The cgroup's name is others' text, and must not become part of a command.
case_cgroup_ingress() {
	local name='a b;$(c).service'

	add_cgroup "$name" || return
	victim
	daemon cgroup_drop "$CGROUPS/$name" ingress=1 program=sd_fw_ingress
	in_cgroup "$name" daemon reader 7000 ns=victim name=guarded
	daemon refuser 7001 ns=victim name=picky
	send "$DST" 7000
	send "$DST" 7001 count=10
	OTHERS=1 explains cgroup-ingress 'is("policy"; 20)' '.socket.comm == "guarded"' \
		'quotes("sd_fw_ingress.* /a b;\\$\\(c\\).service")' \
		'runs("systemctl show .*\u0027a b;\\$\\(c\\).service\u0027")'
	OTHERS=1 explains socket-filter 'is("policy"; 10)' '.socket.comm == "picky"'
	never_says sd_fw_ingress
}

case_openvswitch() {
	need_ovs_reasons && need_kmod dummy || return
	victim "link add unplugged up type dummy" "link set unplugged carrier off"
	must traffic ovs_switch switch "$DEV" unplugged 7000 7001 7002 ns=victim
	send "$DST" 7000 count=5
	send "$DST" 7001 count=10
	send "$DST" 7002
	send "$DST" 7003 count=30
	OTHERS=3 explains openvswitch-port '.count == 5' 'quotes("unplugged")'
	OTHERS=3 explains openvswitch '.count == 10' 'quotes("in_port=\($DEV) .*tp_dst=7001")'
	OTHERS=3 explains openvswitch '.count == 20' 'quotes("tp_dst=7002")'
	OTHERS=3 explains openvswitch-upcall 'is("loss"; 30)'
}

begin_why
run_cases
