#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Pods and containers get their names from what each runtime leaves on a node, and
# the cache keeps them. The namespaces are real, and the module is made up.
# shellcheck disable=SC2016
if [[ ${PRIVATE-} != "$$" ]] && unshare --net --mount true 2>/dev/null; then
	PRIVATE=$$ exec unshare --mount bash "$0"
fi
# shellcheck source=lib.sh
source "${0%/*}/lib.sh"

if [[ ${PRIVATE-} != "$$" ]]; then
	skip "names of pods" "may not create namespaces"
	exit
fi
mount -t tmpfs run /run && mkdir /run/netns
export NETDROPMON_ROOT=$TMP/node NETDROPMON_DIR=$TMP/module
results=node/var/lib/cni/results cache=node/run/netdropmon/names
mkdir -p module $results node/{run,var/log/pods}

uid=5a1f0c3e-77aa-4b1c-9d2e-0123456789ab static=0f3c9a7be1d24c58a6b0e9f8d7c6b5a4
long_id() { printf %012x%052d "$((0xabc000 + $1))" 0; }

# load ID: a module that knows only the host.
load() {
	printf 'format: 1\nepoch: 1\nsince_ns: 0\nload_id: %s\n' "$1" >module/status
	echo "ID COUNT CLASS REASON NETNS IFINDEX DEV DEVID GONE LOCATION" >module/drops
	echo "ID ESTIMATE SAMPLES AGE_MS NETNS DEV DEVID GONE L4PROTO SRC DST" >module/flows
	echo "NETNS IFINDEX DEV DEVID GONE NETNS_ID PEER_ID
		$(stat -Lc %i /proc/self/ns/net) - - 3 - 3 -" >module/interfaces
}

# register N INODE: the namespace has the id N0, and its eth0 has N drops.
register() {
	echo "$2 - - ${1}0 - ${1}0 -
		$2 2 eth0 ${1}1 - ${1}0 3" >>module/interfaces
	echo "$1 $1 loss NO_SOCKET $2 2 eth0 ${1}1 - f" >>module/drops
}

retire() {
	sed -i -E "s/ (${1}[01]) - / \1 netns /" module/{interfaces,drops}
}

is_asleep() { [[ $(<"/proc/$1/comm") == sleep ]]; }

# space N CGROUP [NAME]: a namespace with a process in that cgroup, perhaps mounted.
space() {
	unshare --net sleep 200 &
	pid=$!
	defer "kill $pid"
	eventually is_asleep $pid
	echo "0::${2//ID/$(long_id "$1")}" >"cgroup$1"
	mount --bind "cgroup$1" /proc/$pid/cgroup
	[[ -z ${3-} ]] || ip netns attach "$3" $pid
	register "$1" "$(stat -Lc %i /proc/$pid/ns/net)"
}

# result N DEVICE NAMESPACE NAME MEMBERS: a file of libcni.
result() {
	echo '{"kind": "cniCacheV1", "containerId": "'"$(long_id "$1")"'",
		"capabilityArgs": {"note": "{\"cniArgs\": [[\"K8S_POD_NAME\", \"decoy\"]]}", "n": null},
		"cniArgs": [["K8S_POD_NAME", "'"$4"'"], ["K8S_POD_NAMESPACE", "'"$3"'"]], '"$5"'}' \
		>"$results/net-$(long_id "$1")-$2"
}
in_sandbox() { echo '"result": {"interfaces": [{"name": "x"}, {"sandbox": "/var/run/netns/'"$1"'"}]}'; }
with_address() { echo '"result": {"ips": [{"address": "'"$1"'/24"}, {"address": "FD00:0::'"${1##*.}"'/64"}]}'; }

# shown N [ARGUMENT...]: the name of the namespace that has N drops.
shown() { netdropmon drops "${@:2}" | awk -v n="$1" '$1 == n && $2 != "drops" { print $(NF - 3) }'; }
counts() { json '[.drops[].count]' "$@"; }

load a
space 11 / cni-11
result 11 lo shop cart "$(in_sandbox cni-11)"
result 11 eth0 shop cart "$(with_address 10.0.0.11)"
space 12 / cni-12
result 12 eth0 bank cart '"netns": "/var/run/netns/cni-12", '"$(with_address 10.0.0.12)"
space 13 "/kubepods.slice/kubepods-pod${uid//-/_}.slice/crio-ID.scope" "$uid"
space 14 "/../../burstable/pod$static/ID" cni-14
mkdir "node/var/log/pods/"{"shop_db-0_$uid","kube-system_etcd-node1_$static"}
space 15 "/kubepods/pod$uid/ID" blue
space 16 /system.slice/docker-ID.scope
mkdir -p node/etc/docker "node/data/containers/$(long_id 16)"
echo '{"data-root": "/data"}' >node/etc/docker/daemon.json
echo '{"Config": {"Name": "no"}, "Name": "/web"}' >"node/data/containers/$(long_id 16)/config.v2.json"
space 17 /machine.slice/libpod-ID.scope/container netns-17
result 17 eth0 old old "$(in_sandbox netns-17)"
mkdir -p node/var/lib/containers/storage/overlay-containers
echo '[{"id": "'"$(long_id 17)"'", "names": ["queue"]}, {"id": "f00", "names": ["other"]}]' \
	>node/var/lib/containers/storage/overlay-containers/containers.json
space 18 / cni-18
result 18 eth0 'a b' '\u001b[2J\"$(id)' "$(in_sandbox cni-18)"
space 19 / cni-19
result 19 eth0 cut short "$(in_sandbox cni-19)"
truncate -s -2 "$results/net-$(long_id 19)-eth0"
space 20 / cni-20
result 20 eth0 too deep "$(in_sandbox cni-20), \"x\": $(printf '[%.0s' {1..99})$(printf ']%.0s' {1..99})"
mkfifo $results/pipe

netdropmon save saved
while read -r n name what; do
	want "$what" "$(shown "$n" -i saved)" "$name"
done <<'END'
11 pod:shop/cart containerd 1.x, with the namespace in another file than the address
12 pod:bank/cart containerd 2.x
13 pod:shop/db-0 CRI-O, under systemd's cgroups
14 pod:kube-system/etcd-node1 a static pod, as seen from a container
15 blue a name that someone chose stays
16 docker:web Docker
17 podman:queue Podman
18 pod:a\x20b/\x1b[2J"$(id) a name is only text
19 cni-19 a file that is cut short
20 cni-20 a file that is nested too deeply
END

want "JSON keeps its names, and gains the pod" \
	"$(json '[.drops[] | select(.count == (11, 16)) | [.netns_name, .pod, .container]]')" \
	'[["docker:000000abc010",null,"docker:web"],["cni-11","shop/cart",null]]'
says "and so do the metrics" "$(netdropmon metrics)" 'netns="cni-11",.*,pod="shop/cart",.*} 11$' \
	'netns="docker:000000abc010",.*,container="docker:web",.*} 16$' 'netns="blue",.*devid="151",class=.*} 15$'
want "which stay valid" "$(netdropmon metrics | promtool check metrics 2>&1; echo $?)" 0
for name in pod:shop/db-0 shop/db-0 db-0 "$uid"; do
	want "--netns $name" "$(counts --netns "$name")" '[13]'
done
want "--netns of a container" "$(counts --netns web)$(counts --netns docker:000000abc010)" '[16][16]'
refuses "an ambiguous name" 2 'ambiguous.*: pod:bank/cart, pod:shop/cart$' --netns cart
refuses "an unknown one" 2 'there are: .*pod:shop/db-0' --netns nobody

echo "11 1 1 0 - - - - udp 10.0.0.11 10.0.0.12
	11 2 2 0 - - - - udp fd00::12 10.0.0.99
	11 3 3 999000 - - - - udp 10.0.0.11 10.0.0.12" >>module/flows
want "an address leads to its pod, but not before the pod was there" \
	"$(json '[.flows[] | [.src_pod, .dst_pod]]' flows)" \
	'[[null,null],["bank/cart",null],["shop/cart","bank/cart"]]'

echo "99 99 loss NO_SOCKET $(stat -Lc %i /proc/self/ns/net) - - 3 - f" >>module/drops
ip netns attach cni-host $$
result 21 eth0 kube-system kube-proxy "$(in_sandbox cni-host)"
want "a pod on the host's network does not rename it" "$(json '.drops[0].pod')" null

# The pod goes, and the next one gets its inode.
rm "$results/net-$(long_id 11)-"*
retire 11
register 22 "$(stat -Lc %i /run/netns/cni-11)"
result 22 eth0 shop heir "$(in_sandbox cni-11)"
want "a deleted pod keeps its name" "$(shown 11) $(shown 22)" "pod:shop/cart pod:shop/heir"
want "and --netns finds it" "$(counts --netns shop/cart)$(counts --netns heir)" '[11][22]'
rm "$results/net-$(long_id 22)-"*
retire 22
want "--by keeps two deleted owners of an inode apart" \
	"$(json '[.drops[] | select(.count == (11, 22)) | .pod]' --by netns)" '["shop/heir","shop/cart"]'

for _ in 1 2 3 4 5 6; do netdropmon >/dev/null & others+=($!); done
wait "${others[@]}"
want "runs at the same time leave the cache whole" "$(shown 11) $(ls node/run/netdropmon)" "pod:shop/cart names"
want "and it is root's alone" "$(stat -c %a $cache)" 600
want "a run that holds its lock delays no name for long" \
	"$(flock node/run/netdropmon bash -c "$(declare -f shown); shown 11")" pod:shop/cart
mount --bind -o ro node/run node/run
want "a read-only cache is still read" "$(shown 11 2>&1)" pod:shop/cart
umount node/run

for ((i = 1000; i < 1400; i++)); do echo "$i - 1 $i - - pod:old/p$i"; done >>$cache
netdropmon >/dev/null
want "of pods that have no rows, the latest 256 are kept" \
	"$(grep -c pod:old/ $cache) $(grep -c 'p1399$' $cache) $(shown 11)" "256 1 pod:shop/cart"

cp $cache whole
head -c -3 <(grep -v pod:shop/cart whole; grep pod:shop/cart whole) >$cache
omits "a cache that is cut short gives no name" "$(shown 11)" pod:
cp whole $cache
sed -i 's/load_id: a/load_id: b/' module/status
omits "nor does that of an earlier load" "$(shown 11)" pod:

rm module/interfaces
sed -i /load_id/d module/status
want "an older module still has the live pods named" "$(shown 12)" pod:bank/cart
