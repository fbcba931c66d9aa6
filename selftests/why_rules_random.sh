#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Random packets meet random rulesets of nft, iptables-nft and iptables-legacy, and
# the rule that the reporter names must be the one whose counter rose.
# SEED and ROUNDS choose other rulesets, and more; see rulesets/trial.py.
# kernels: 5.10 6.12 7
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"

case_never_the_wrong_rule() {
	local view exact one_of unnamed wrong views=0

	must python3 -B "$SELFTESTS/rulesets/trial.py" "$NETDROPMON" "${SEED:-0}" "${ROUNDS:-4}" \
		>"$TMP/results" || return
	diag "$(<"$TMP/results")"
	while read -r view exact one_of unnamed wrong; do
		views=$((views + 1))
		want "$view: wrong answers" "${wrong#*=}" 0
		want "$view: drops with no answer" "${unnamed#*=}" 0
		[[ $view != full ]] ||
			want_min "most are named exactly" "${exact#*=}" $((${one_of#*=} + 1))
	done < <(grep 'exact=' "$TMP/results")
	want_min "views" "$views" 2
}

need_guest || finish
need_reporter || finish
need_command python3 nft ipset iptables-nft iptables-legacy || finish
for module in br_netfilter ip_set nft_compat iptable_filter; do
	need_kmod $module || finish
done
use_module latency=0 sample=1
run_cases
