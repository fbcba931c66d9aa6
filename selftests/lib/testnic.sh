# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The pair of NICs in testnic/, whose delays a test chooses.

first_file TESTNIC_KO {"${NETDROPMON_KO%/*}","$SELFTESTS"{,/testnic}}/netdropmon_testnic.ko

is_realtime() {
	[[ $(</proc/sys/kernel/version) == *PREEMPT_RT* ]]
}

need_testnic() {
	need_guest || return
	[[ -n $TESTNIC_KO ]] || skip "netdropmon_testnic.ko is not built" || return
	! is_realtime || skip "the test NIC does not run on PREEMPT_RT"
}

# wire_testnics A B N: like "wire", if need_testnic would pass.
wire_testnics() {
	(need_testnic) >/dev/null || return
	must insmod "$TESTNIC_KO" || return
	defer must rmmod netdropmon_testnic
	wire_devices "$@" testnic0 testnic1
}

write_testnic_param() {
	echo "$2" >"/sys/module/netdropmon_testnic/parameters/$1"
}

# testnic NAME=VALUE...: set its parameters until the case ends, or skip.
testnic() {
	local setting

	need_testnic || return
	for setting; do
		defer write_testnic_param "${setting%%=*}" 0
		must write_testnic_param "${setting%%=*}" "${setting#*=}" || return
	done
}
