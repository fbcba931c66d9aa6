# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A Kubernetes cluster of one node, inside a guest: etcd, the control plane,
# containerd, the kubelet and kube-proxy. It trusts anyone with the token "guest",
# and has no network beyond the guest.

STATE=/run/kubernetes NODE_IP=203.0.113.1
export KUBECONFIG=$STATE/kubeconfig CONTAINERD_ADDRESS=$STATE/containerd.sock

# eventually SECONDS COMMAND...: try until it succeeds.
eventually() {
	local deadline=$((SECONDS + $1))

	until "${@:2}" &>/dev/null; do
		((SECONDS < deadline)) || return 1
		sleep 2
	done
}

start() { "$@" &>"$STATE/$1.log" & }

import_image() { ctr -n k8s.io images import "$1" >/dev/null; }

prepare_machine() {
	mount -t tmpfs none /var/log &&
		mount -t tmpfs none /var/lib &&
		mount -t cgroup2 none /sys/fs/cgroup &&
		mount -t securityfs none /sys/kernel/security &&
		mount --make-rshared / &&
		modprobe -a br_netfilter nf_conntrack &&
		hostname node1 || return
	ip -b - <<-END
		link set lo up
		link add uplink up type dummy
		address add $NODE_IP/24 dev uplink
		route add default via 203.0.113.254
	END
}

# write_settings PLUGINS
write_settings() {
	cat >containerd.toml <<-END
		version = 2
		root = "$STATE/containerd"
		grpc.address = "$CONTAINERD_ADDRESS"
		[plugins."io.containerd.grpc.v1.cri"]
		sandbox_image = "localhost/busybox:latest"
		cni = { bin_dir = "$1", conf_dir = "$STATE/cni" }
	END
	cat >cni/pods.conflist <<-END
		{"cniVersion": "1.0.0", "name": "pods", "plugins": [{
			"type": "bridge", "bridge": "cni0", "isDefaultGateway": true,
			"ipam": {"type": "host-local", "subnet": "10.244.0.0/24"}}]}
	END
	cat >kubeconfig <<-END
		apiVersion: v1
		kind: Config
		current-context: guest
		contexts: [{name: guest, context: {cluster: guest, user: guest}}]
		users: [{name: guest, user: {token: guest}}]
		clusters: [{name: guest, cluster: {server: "https://127.0.0.1:6443", insecure-skip-tls-verify: true}}]
	END
	cat >kubelet.yaml <<-END
		apiVersion: kubelet.config.k8s.io/v1beta1
		kind: KubeletConfiguration
		containerRuntimeEndpoint: unix://$CONTAINERD_ADDRESS
		authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
		authorization: {mode: AlwaysAllow}
		resolvConf: ""
		evictionHard: {memory.available: 1Mi}
		localStorageCapacityIsolation: false
		imageGCHighThresholdPercent: 100
	END
	echo guest,admin,1,system:masters >tokens
	openssl ecparam -name prime256v1 -genkey -noout -out accounts.key
}

# start_node KUBERNETES RUNTIME BUSYBOX: the folder of Kubernetes' programs, an
# unpacked root that has containerd's, and an image of busybox.
start_node() {
	local quiet=(--kubeconfig kubeconfig --leader-elect=false --secure-port 0)

	mkdir -p "$STATE"/{bin,cni} && cd "$STATE" || return
	# From memory they start far sooner than over 9p.
	cp "$1"/{etcd,kubectl,kubelet,kube-{apiserver,controller-manager,scheduler,proxy}} \
		"$2"/usr/bin/{containerd,containerd-shim-runc-v2,ctr} "$2/usr/sbin/runc" bin/ || return
	PATH=$STATE/bin:$PATH
	# containerd confines containers with AppArmor if it finds this, as on Ubuntu.
	(cd "$2" && cp -r --parents usr/sbin/apparmor_parser usr/share/apparmor* etc/apparmor* /) || return
	prepare_machine && write_settings "$2/usr/lib/cni" || return

	start containerd -c containerd.toml
	start etcd --data-dir etcd --unsafe-no-fsync
	start kube-apiserver --etcd-servers http://127.0.0.1:2379 --cert-dir certs \
		--token-auth-file tokens --service-cluster-ip-range 10.96.0.0/24 \
		--service-account-issuer guest --service-account-key-file accounts.key \
		--service-account-signing-key-file accounts.key \
		--kubelet-preferred-address-types InternalIP --enable-priority-and-fairness=false
	eventually 120 ctr version && import_image "$3" &&
		eventually 400 kubectl get --raw /readyz || return
	start kubelet --config kubelet.yaml --kubeconfig kubeconfig --node-ip $NODE_IP
	start kube-proxy --kubeconfig kubeconfig --cluster-cidr 10.244.0.0/24 --conntrack-max-per-core 0
	start kube-scheduler "${quiet[@]}"
	start kube-controller-manager "${quiet[@]}" --node-monitor-grace-period 10m \
		--controllers daemonset,endpointslice,nodelifecycle,serviceaccount
	eventually 400 kubectl wait --for condition=Ready node/node1 --timeout 0
}
