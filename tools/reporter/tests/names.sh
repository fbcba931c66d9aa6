#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Names that others chose stay text, and namespaces get theirs.
# shellcheck source=lib.sh
source "${0%/*}/lib.sh"

# A terminal escape, quotes, a backslash, a substitution and invalid UTF-8, raw.
# shellcheck disable=SC2016
raw=$'e"\e[2J\'\\$(id)\xff' shown='e"\x1b[2J'\''\x5c$(id)\xff'
sample=$(<"$SAMPLE")
for name in eth0 red SOCKET_RCVBUFF udp_rcv virtio0 slow$' ' sample; do
	sample=${sample//"$name"/"$raw${name//[^ ]/}"}
done
echo "$sample" >odd
fake_module odd

for source in "-i odd" ""; do
	out=''
	for command in drops why flows stacks "latency --all" times mem metrics status "top -d 0.1" "save -" "--dev none"; do
		# shellcheck disable=SC2086
		out+=$(netdropmon $command $source 2>&1)
	done
	omits "only printable ASCII, from ${source:-the module}" "$out" '[^ -~]'
done
want "in JSON" "$(netdropmon -j -i odd | jq -r '.drops[0] | .dev, .netns_name')" "$shown"$'\n'"$shown"
want "in metrics" "$(netdropmon metrics -i odd | promtool check metrics 2>&1; echo $?)" 0
want "--dev takes the name itself" "$(json '[.drops[].count]' -i odd --dev "$raw")" '[500,200]'
want "--dev takes it as shown" "$(json '[.drops[].count]' -i odd --dev "$shown")" '[500,200]'
omits "in a message" "$(netdropmon "$raw" 2>&1; netdropmon -i "$raw" 2>&1)" '[^ -~]'

if ! unshare --net --mount true 2>/dev/null; then
	skip "names of live namespaces" "may not create namespaces"
	exit
fi

# name_of PATH: what the reporter calls that namespace.
name_of() {
	edit "s/4026532002/$(stat -Lc %i "$1")/" >live
	fake_module live
	json '.drops[1].netns_name'
}
has_name() { [[ $(<"/proc/$1/comm") == "$2" ]]; }

cp /bin/sleep $'we b\e'
unshare --net ./$'we b\e' 100 &
pid=$!
defer "kill $pid"
eventually has_name $pid $'we b\e'
# A test that itself runs in a container shares that container's control group.
says "a namespace is named for its process" "$(name_of /proc/$pid/ns/net)" \
	'^"(we\\\\x20b\\\\x1b\['$pid'\]|[a-z]+:[^ ]+)"$'

# in_private SCRIPT: run it where mounts are its own.
export -f name_of edit fake_module json
export TMP pid
in_private() { unshare --mount bash -c "$1"; }
# shellcheck disable=SC2016
want "ip netns' name comes first" "$(in_private '
	mount -t tmpfs run /run && mkdir /run/netns && touch /run/netns/{blue,stale} &&
	mount --bind /proc/$pid/ns/net /run/netns/blue && name_of /run/netns/blue')" '"blue"'

# shellcheck disable=SC2016
omits "a container's PID 1 is not the host" \
	"$(unshare --net --pid --fork --mount-proc bash -c 'name_of /proc/self/ns/net')" '^("host"|null)$'

id=0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
while read -r expected cgroup; do
	echo "$cgroup" >cgroup
	# shellcheck disable=SC2016
	want "a container: $expected" \
		"$(in_private 'mount --bind cgroup /proc/$pid/cgroup && name_of /proc/$pid/ns/net')" "\"$expected\""
done <<EOF
docker:0123456789ab 0::/system.slice/docker-$id.scope
pod:0123456789ab 0::/kubepods.slice/kubepods-pod5a1f_77.slice/cri-containerd-$id.scope
podman:0123456789ab 0::/machine.slice/libpod-$id.scope/container
lxc:web 0::/lxc.payload.web/init.scope
EOF
