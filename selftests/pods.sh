#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Pods and services have their names, and a deleted pod keeps its own. The node's
# files are laid out around plain namespaces:
#
#	cni1 (shop/checkout) <--- link 1 ---> node <--- link 2 ---> cni2 (shop/cart)
# kernels: 5.10 6.12 7
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"

# pod N NAMESPACE NAME: as containerd leaves it, once the CNI has wired it up.
pod() {
	local id

	ns_add "cni$1"
	wire node "cni$1" "$1"
	ip_in "cni$1" <<<"route add default via 10.0.$1.1"
	printf -v id %012x%052d $((++nr_sandboxes)) 0
	defer rm -f "$RESULTS/$1-"*
	cat >"$RESULTS/$1-$id-eth0" <<-END
		{"containerId": "$id", "cniArgs": [["K8S_POD_NAMESPACE", "$2"], ["K8S_POD_NAME", "$3"]],
		 "result": {"interfaces": [{"name": "eth0", "sandbox": "/var/run/netns/cni$1"}],
			    "ips": [{"address": "10.0.$1.2/24"}]}}
	END
}

is_gone() {
	[[ -z $(cells interfaces DEVID "NETNS=$1" GONE=-) ]]
}

delete_pod() {
	rm "$RESULTS/$1-"*
	ns_del "cni$1"
	await is_gone "${NETNS[cni$1]}"
}

two_pods() {
	ns_add node
	sysctl_in node net.ipv4.ip_forward=1
	pod 1 shop checkout
	pod 2 shop cart
	ip_in node <<<"route add default via 10.0.2.9"
	reset_module
}

# report ARGUMENT...: on one line.
report() {
	"$NETDROPMON" "$@" 2>&1 | tr -s '[:space:]' ' '
}

check_services() {
	traffic syn 10.96.0.21 443 ns=cni1 count=3
	traffic syn 10.96.0.22 80 ns=cni1 count=4
	traffic syn 10.96.0.20 80 ns=cni1 count=5
	must "$NETDROPMON" save "$TMP/saved"
	OUT=$(report why -i "$TMP/saved" --netns checkout)
	want_match "no endpoints" "$OUT" \
		'\(3\) from pod:shop/checkout to service shop/payments, which now has no endpoints' \
		'kubectl -n shop get endpointslices -l kubernetes.io/service-name=payments'
	want_match "a wrong target port" "$OUT" \
		'4 packets: nothing listens on port 8081 of pod:shop/cart, to which service shop/basket' \
		'\(4\) from pod:shop/checkout to pod:shop/cart' \
		'Service shop/basket at (10.96.0.22:80, node port 30080|node port 30080, 10.96.0.22:80) has 10.0.2.2 port 8081'
	want_match "another service of that pod" "$OUT" \
		'5 packets: nothing listens on port 8080 of pod:shop/cart, to which service shop/other'
}

services_by() {
	need_command "$1" || return
	two_pods
	must inside node "${@:1:$#-1}" <"$SELFTESTS/rulesets/programs/${*: -1}" && check_services
}

case_iptables_nft() { services_by iptables-nft-restore services.iptables; }
case_iptables_legacy() { need_guest && services_by iptables-legacy-restore services.iptables; }
case_nftables() { services_by nft -f - services.nft; }

case_tcp_peer() {
	two_pods
	traffic syn 10.0.2.2 80 ns=cni1 count=3
	want_match "is named" "$(report tcp)" ' pod:shop/checkout to pod:shop/cart at 10.0.2.2:80'
}

case_history() {
	two_pods
	must "$NETDROPMON" metrics >/dev/null
	traffic udp 10.0.2.2 9 ns=cni1 count=14
	delete_pod 2
	want_match "keeps a deleted pod's name" "$(report drops --since 1h --netns cart)" \
		'14 [^:]* pod:shop/cart cni22\(gone\) '
}

case_veth_leads_to_pod() {
	two_pods
	traffic udp 10.0.1.9 9 ns=cni1 count=7
	want_match "in drops" "$(report drops)" ' 7 .* node node1\(pod:shop/checkout\) '
	want_match "in the metrics" "$(report metrics)" \
		'netns="node",dev="node1",[^}]*,pod="shop/checkout",[^}]*} 7 '
	reload
	traffic udp 10.0.1.9 9 ns=cni1 count=2
	want_match "also if it is older than the module" "$(report why --all)" \
		'device node1, the link to pod:shop/checkout'
}

# The reporter sees the first pod before it has lost anything, and never again.
case_deleted_pod() {
	local inode

	two_pods
	inode=${NETNS[cni2]}
	must "$NETDROPMON" metrics >/dev/null
	reset_module
	traffic udp 10.0.2.2 9 ns=cni1 count=11
	traffic udp 10.0.2.9 9 ns=cni2 count=12
	delete_pod 2
	# Its heir comes later than the slack that the reporter allows to ages.
	pause 1.2
	pod 2 bank heir
	[[ ${NETNS[cni2]} == "$inode" ]] || diag "the inode was not reused"
	traffic udp 10.0.2.2 9 ns=cni1 count=13
	want_match "each has its own rows" "$(report drops)" \
		' 11 [^:]* pod:shop/cart cni22\(gone\) ' ' 13 [^:]* pod:bank/heir cni22 ' \
		' 12 [^:]* node2\(pod:shop/cart,gone\) '
	want_match "a device that had no counts" "$(report history --all)" \
		'in pod:shop/cart, lo was removed'
	want_match "and its own flows" "$(report flows)" \
		' 11 .* from pod:shop/checkout to pod:shop/cart' \
		' 13 [^>]*> 10.0.2.2:9 from pod:shop/checkout to pod:bank/heir'
	OUT=$(report why --all --netns shop/cart)
	want_match "why follows the deleted pod" "$OUT" '11 packets' '12 packets'
	want_no_match "and not its heir" "$OUT" '13 packets'
	want_no_match "nor the heir its drops" "$(report why --all --netns heir)" '1[12] packets'
}

# As in the DaemonSet: a root and a network of its own, and the host's processes.
case_in_container() {
	need_guest || return
	defer rm -rf /run/netdropmon
	ns_add far
	must ip link add far0 up type veth peer name eth0 netns far
	defer ip link del far0
	ip_in far <<<"link set eth0 up"
	must traffic ready eth0 ns=far
	traffic frame eth0 "020000000001 020000000002 88b5" ns=far count=6
	mkdir "$TMP/root"
	# shellcheck disable=SC2016
	OUT=$(NETDROPMON_ROOT='' unshare --net --mount bash -ec '
		mount -t tmpfs root "$1" && cd "$1"
		for at in /usr /bin /lib /lib64 /proc /sys; do
			[[ ! -e $at ]] || mount -o X-mount.mkdir --rbind $at .$at
		done
		cp "$2" netdropmon && chroot . /netdropmon drops --dev far0' - "$TMP/root" "$NETDROPMON")
	want_match "the host is the host" "$OUT" ' 6 .* host +far0 '
	want_eq "and the cache is the node's" "$(ls -d /run/netdropmon)" /run/netdropmon
}

need_reporter || finish
use_module latency=0
need_own_module || finish
export NETDROPMON_ROOT=$TMP/node
RESULTS=$NETDROPMON_ROOT/var/lib/cni/results nr_sandboxes=0
mkdir -p "$RESULTS" "$NETDROPMON_ROOT/run"
run_cases
