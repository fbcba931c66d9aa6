#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: 6.12
#
# The DaemonSet's loader, on a made-up node but a real kernel, and the
# capabilities that its manifest asks for. tools/ci/kubernetes has a real node.
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"

PACKAGING=$SELFTESTS/../tools/packaging/kubernetes
RELEASE=$(uname -r)
IMAGE=$TMP/image NODE=$TMP/node
OWN=/lib/modules/$RELEASE PREBUILT=$IMAGE/modules/$RELEASE

# The capabilities of the manifest's Nth container, as setpriv names them.
capabilities_of() {
	sed -n 's/.* add: \[\(.*\)\].*/\L\1/p' "$PACKAGING/netdropmon.yaml.in" | sed -n "$1s/,//gp"
}

# with CAPABILITIES COMMAND...
with() {
	setpriv --bounding-set="-all,+${1// /,+}" "${@:2}"
}

# A node with debugfs and nothing else, and an image with no module or compiler.
new_node() {
	local dir

	mkdir -p "$IMAGE"/{bin,source} "$PREBUILT" "$NODE"/{tmp,etc/modprobe.d,sys/kernel/{debug,security}}
	defer rm -rf "$IMAGE" "$NODE"
	for dir in "$OWN" /var/lib/netdropmon; do
		must mount -o X-mount.mkdir -t tmpfs none "$dir"
		defer umount "$dir"
	done
	must mount --bind /sys/kernel/debug "$NODE/sys/kernel/debug"
	defer umount -q "$NODE/sys/kernel/debug"
	cp "$PACKAGING"/{lib.sh,*-module} "$IMAGE/"
	ln -s "${TOOLS[@]}" "$NETDROPMON" "$IMAGE/bin/"
	defer unload
}

# loader WHAT STATUS REGEX [VARIABLE=VALUE...]
loader() {
	OUT=$(with "$LOADER_MAY" env PATH="$IMAGE/bin" NODE_ROOT="$NODE" "${@:4}" "$IMAGE/load-module" 2>&1)
	want_match "$1" "$?: $OUT" "^$2: " "$3"
}

# altered KEY FOLDER: a module in which that value of modinfo's starts with X.
altered() {
	sed "s/\x00$1=./\x00$1=X/" "$NETDROPMON_KO" >"$2/netdropmon.ko"
}

drop_nine() {
	ns_add a b
	wire a b 1
	traffic udp 10.0.1.9 9 ns=a count=9
}

case_no_debugfs() {
	new_node
	umount "$NODE/sys/kernel/debug"
	loader "not mounted" 1 'debugfs is not mounted on the node.*mount -t debugfs'
}

case_cannot_build() {
	new_node
	loader "no headers" 1 "no headers.*linux-headers-${RELEASE//+/.}.*kernel-devel-"
	mkdir "$OWN/build"
	printf 'modules:\n\t@seq 5000; echo "x.c:1: error: planted"; false\n' >"$OWN/build/Makefile"
	loader "no compiler" 1 'neither the node nor the image has a compiler'
	if need_command gcc make; then
		ln -s /usr/bin/{gcc,make,seq,false} "$IMAGE/bin/"
		loader "a compiler's error" 1 'error: planted.*the node has no compiler'
		want "the message fits a pod's status" ${#OUT} 1 2048
	fi
	echo 'none [integrity] confidentiality' >"$NODE/sys/kernel/security/lockdown"
	loader "lockdown" 1 "^1: [^:]*: the kernel is locked down, as by Secure Boot.*signed"
}

case_order_of_modules() {
	new_node
	altered vermagic "$PREBUILT"
	loader "another kernel's is passed over" 1 "is for X${RELEASE:1:4}.*no headers"
	cp "$NETDROPMON_KO" "$PREBUILT/"
	loader "prebuilt" 0 "loaded the image's prebuilt module"
	unload
	cp "$NETDROPMON_KO" "$OWN/"
	must depmod 2>/dev/null
	loader "the node's own comes first" 0 "loaded the node's own module"
}

case_parameters() {
	new_node
	cp "$NETDROPMON_KO" "$PREBUILT/"
	loader "a misspelt name" 1 'no parameter "entires"' PARAMETERS=entires=4096
	loader "a bad value" 1 'refused.*dmesg.*entries=-1' PARAMETERS=entries=-1
	echo "options netdropmon entries=4096 slow_us=1" >"$NODE/etc/modprobe.d/ours.conf"
	loader "on several lines" 0 loaded PARAMETERS=$'slow-us=7\r\nsample=3\n'
	want_eq "the node's, and then the pod's" "$(cat "$PARAMETERS"/{entries,slow_us,sample} | xargs)" "4096 7 3"
}

case_upgrade() {
	new_node
	must load
	drop_nine
	cp "$NETDROPMON_KO" "$PREBUILT/"
	loader "the same module is not replaced" 0 'loaded already' REPLACE_MODULE=yes
	altered srcversion "$PREBUILT"
	loader "nor another, unasked" 0 'is loaded, and stays'
	loader "nor for an unclear word" 1 'must be yes or no' REPLACE_MODULE=maybe
	must mount -o remount,ro /var/lib/netdropmon
	loader "nor unless it is saved" 1 'could not be saved, so it stays' REPLACE_MODULE=yes
	must mount -o remount,rw /var/lib/netdropmon
	want "the counts outlast all that" "$(sum drops COUNT DEV=b1)" 9
	loader "asked to" 0 'saved.*loaded the image' REPLACE_MODULE=Yes
	want_match "the new one runs" "$(</sys/module/netdropmon/srcversion)" ^X
	want_match "the old counts are in the file" \
		"$("$NETDROPMON" drops -i /var/lib/netdropmon/before-upgrade)" ' 9 .*OTHERHOST'
}

# Prints a letter for each piece of evidence that the reporter can gather.
evidence_with() {
	local saved

	saved=$(with "$1" "$NETDROPMON" save - 2>&1)
	grep -q 'socat.* 777\b' <<<"$saved" && echo -n o
	grep -q 'dport.*7001' <<<"$saved" && echo -n n
	grep -q 'dport.*7002' <<<"$saved" && echo -n l
}

socat_listens() { [[ $(inside b ss -Hlun) ]]; }

case_reporter_capabilities() {
	local all one port

	need_command socat nft iptables-legacy && need_kmod iptable_filter || return
	must load
	defer unload
	ns_add a b
	wire a b 1
	background nsenter --net=/run/netns/b prlimit --nofile=777 \
		setpriv --reuid=65534 socat -u UDP4-RECV:7000,rcvbuf=2048 /dev/null
	must await socat_listens
	kill -STOP "$DAEMON"
	defer kill -CONT "$DAEMON"
	must inside b nft 'table ip t { chain c { type filter hook input priority 9; udp dport 7001 drop; }; }'
	must inside b iptables-legacy -A INPUT -p udp --dport 7002 -j DROP
	for port in 7000 7001 7002; do
		traffic udp 10.0.1.2 "$port" ns=a count=20 size=1000
	done
	all=$(capabilities_of 2)
	want_eq "a socket's owner, and rules of both kinds" "$(evidence_with "$all")" onl
	for one in $all; do
		want_no_match "not without $one" "-$(evidence_with "$(xargs <<<"${all/$one/}")")" onl
	done
}

need_guest || finish
need_reporter || finish
[[ -d $PACKAGING ]] || skip_all "needs the source tree"
LOADER_MAY=$(capabilities_of 1)
mapfile -t TOOLS < <(type -P chroot cp cut dirname grep insmod modinfo modprobe rmmod sed stat tail tr uname)
run_cases
