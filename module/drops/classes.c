// SPDX-License-Identifier: GPL-2.0
/*
 * Which drops are no loss. Rules name reasons and functions as text, so one
 * list serves every kernel. The first that matches decides, and what no rule
 * explains is a loss.
 *
 * A location depends on the compiler. If a function is inlined, or ends with a
 * jump to kfree_skb, the location is in its caller; with frame pointers there
 * are no such jumps. So a rule tests the packet where it can, and otherwise
 * names every function that the location can be in.
 */
#include <linux/kernel.h>

#include "core/symbols.h"
#include "drops/classes.h"

#define ANY		"*"
/* The kernel has no reasons at all. */
#define NONE		"-"
/* It has none for this drop. */
#define VAGUE		"-|NOT_SPECIFIED"
#define PURGED		VAGUE "|QUEUE_PURGE|SOCKET_CLOSE"
#define NO_ROUTE	VAGUE "|IP_INNOROUTES|IP_OUTNOROUTES"

#define TCP_RCV		"tcp_v4_rcv|tcp_v6_rcv"
#define TCP_DO_RCV	"tcp_v4_do_rcv|tcp_v6_do_rcv"
#define UDP_RCV		"udp_rcv|udpv6_rcv|__udp4_lib_rcv|__udp6_lib_rcv"
#define IP_FORWARD	"ip_forward|ip6_forward"
#define NETIF_RECEIVE	"__netif_receive_skb*"
#define GENERIC_XDP	"do_xdp_generic|netif_receive_generic_xdp"
#define NF_HOOKS	"nf_hook_slow*|nf_hook_bridge_pre"
#define NF_REINJECT	"nf_reinject|nfqnl_reinject|nfqnl_recv_verdict*"
#define BRIDGE_OUT	"br_flood|br_multicast_flood|br_forward"

static const struct rule {
	enum ndm_class class;
	const char *reason;
	const char *function;
	u32 pkt_flags;	/* The packet must have all of these. */
} rules[] = {
	/* Pieces of another skb, whose length includes them. */
	{ NDM_NOISE, ANY, "skb_release_data" },
	{ NDM_NOISE, VAGUE, "__pskb_pull_tail|___pskb_trim|pskb_carve*" },
	{ NDM_NOISE, VAGUE, "kfree_skb_list*|skb_drop_*|skb_release_all", NDM_PKT_PULLED },
	{ NDM_NOISE, VAGUE, "__kfree_skb|consume_skb|pskb_expand_head", NDM_PKT_PULLED },

	/* Copies, whose original goes on. */
	{ NDM_NOISE, VAGUE, "ip_mc_check_igmp*|ipv6_mc_check_*" },
	{ NDM_NOISE, VAGUE, "packet_rcv_fanout|packet_rcv_spkt|ipvlan_process_multicast" },
	{ NDM_NOISE, VAGUE, "ip_icmp_error|ipv6_icmp_error|ip6_err_gen_icmpv6_unreach" },
	{ NDM_NOISE, VAGUE, "ip4ip6_err|ip6ip6_err" },
	{ NDM_NOISE, VAGUE, "br_pass_frame_up", NDM_PKT_MULTICAST },

	/* Originals, whose segments or copy go on. */
	{ NDM_NOISE, VAGUE, "nfqnl_enqueue_packet|xfrm_output_gso|xfrm_output", NDM_PKT_GSO },
	{ NDM_NOISE, VAGUE, "sctp_make_reassembled_event|tls_strp_*|sk_psock_backlog" },
	{ NDM_NOISE, VAGUE, "reg_vif_xmit" },

	/* Not packets at all. */
	{ NDM_NOISE, "UNIX_*", ANY },
	{ NDM_NOISE, ANY, "unix_*|__unix_*|netlink_*|inet_rtm_getroute" },
	{ NDM_NOISE, ANY, "napi_get_frags_check|napi_free_frags|netif_napi_add*" },
	/* A bridge gives up building a query while it has no IPv6 address. */
	{ NDM_NOISE, VAGUE, "br_ip6_multicast_alloc_query|br_multicast_alloc_query" },
	{ NDM_NOISE, VAGUE, "__br_multicast_send_query" },

	/* What a driver has sent. A shared helper may hide which driver it is. */
	{ NDM_NOISE, VAGUE, ANY, NDM_PKT_SENT | NDM_PKT_IN_DRIVER },
	{ NDM_NOISE, VAGUE, "net_tx_action", NDM_PKT_SENT },
	{ NDM_NOISE, VAGUE, "dev_kfree_skb_any*|__dev_kfree_skb_any", NDM_PKT_SENT },
	/* That helper's own, where the compiler has not inlined it. */
	{ NDM_NOISE, VAGUE, "kfree_skb_reason", NDM_PKT_SENT },

	/*
	 * What a socket was given, and then read or left behind. A socket map
	 * and a raw socket's checksum can still lose it after that.
	 */
	{ NDM_LOSS, VAGUE, "sk_psock_*|skb_kill_datagram|rawv6_recvmsg" },
	{ NDM_NOISE, PURGED, ANY, NDM_PKT_DELIVERED },
	{ NDM_NOISE, VAGUE, "sctp_recvmsg|sctp_ulpevent_free|sock_recv_errqueue|ppp_read" },
	{ NDM_NOISE, PURGED, "skb_errqueue_purge|skb_rbtree_purge|tls_sw_release_*" },
	{ NDM_NOISE, ANY, "sk_stream_kill_queues|tcp_disconnect|inet_sock_destruct" },
	{ NDM_NOISE, PURGED, "mptcp_destroy*|__mptcp_destroy_sock|mptcp_disconnect" },
	{ NDM_NOISE, "SOCKET_CLOSE", "mptcp_*|__mptcp_*" },
	{ NDM_NOISE, ANY, "tcp_v6_reqsk_destructor" },

	/* Losses that the kernel gives the reason or the place of a refusal. */
	{ NDM_LOSS, "SOCKET_FILTER|UNHANDLED_PROTO", ANY, NDM_PKT_PFMEMALLOC },
	{ NDM_LOSS, NONE, TCP_RCV, NDM_PKT_PFMEMALLOC },
	{ NDM_LOSS, VAGUE, NETIF_RECEIVE, NDM_PKT_PFMEMALLOC },
	{ NDM_LOSS, VAGUE "|NETFILTER_DROP", NF_HOOKS "|" NF_REINJECT, NDM_PKT_CONNTRACK },
	{ NDM_LOSS, "TC_INGRESS|TC_EGRESS", ANY, NDM_PKT_DEAD_END },
	{ NDM_LOSS, VAGUE "|TCP_RFC7323_TW_PAWS", TCP_RCV "|" TCP_DO_RCV, NDM_PKT_TCP_REFUSED },
	/* A bad SYN cookie, or a good one that met a full accept queue. */
	{ NDM_LOSS, "NO_SOCKET", "cookie_v*" },
	/* A redirect or XDP_TX that failed. XDP_DROP has no reason. */
	{ NDM_LOSS, "XDP", GENERIC_XDP "|" NETIF_RECEIVE },
	{ NDM_LOSS, VAGUE, GENERIC_XDP "|" NETIF_RECEIVE, NDM_PKT_FRAME },
	{ NDM_LOSS, VAGUE, "br_handle_frame", NDM_PKT_BAD_SOURCE },

	/* Duplicates, keepalives and other segments that TCP has dealt with. */
	{ NDM_NOISE, "TCP_OLD_DATA|TCP_OLD_SEQUENCE|TCP_OLD_ACK|TCP_RESET", ANY },
	{ NDM_NOISE, "TCP_OFOMERGE|TCP_OFO_DROP|DUP_FRAG", ANY },
	{ NDM_NOISE, "TCP_RFC7323_PAWS_ACK|TCP_RFC7323_TW_PAWS", ANY },
	{ NDM_NOISE, "TCP_INVALID_SEQUENCE|TCP_RFC7323_PAWS", ANY, NDM_PKT_TCP_DUPLICATE },
	{ NDM_NOISE, "TCP_INVALID_SEQUENCE|TCP_RFC7323_PAWS", ANY, NDM_PKT_TCP_EMPTY },
	{ NDM_NOISE, "TCP_INVALID_END_SEQUENCE|TCP_TOO_OLD_ACK", ANY, NDM_PKT_TCP_EMPTY },
	{ NDM_NOISE, "TCP_ZEROWINDOW|TCP_OVERWINDOW", ANY, NDM_PKT_TCP_EMPTY },
	{ NDM_NOISE, VAGUE, "tcp_drop_reason|tcp_rcv_state_process" },
	{ NDM_NOISE, VAGUE, TCP_RCV, NDM_PKT_TCP_UNOWNED | NDM_PKT_TCP_EMPTY | NDM_PKT_VERIFIED },
	{ NDM_NOISE, "NOT_SPECIFIED", TCP_RCV, NDM_PKT_TCP_SYN | NDM_PKT_VERIFIED },

	/* How a TCP sender learns the MTU of a path or of a tunnel. */
	{ NDM_NOISE, "PKT_TOO_BIG", ANY, NDM_PKT_TCP_FIRST_TRY },
	{ NDM_NOISE, VAGUE, IP_FORWARD "|ip_fragment|ip6_fragment", NDM_PKT_TCP_FIRST_TRY },
	{ NDM_NOISE, VAGUE, "ip_tunnel_xmit|ip_md_tunnel_xmit|sit_*", NDM_PKT_TCP_FIRST_TRY },
	{ NDM_NOISE, VAGUE, "ip6_tnl_start_xmit|vti_tunnel_xmit", NDM_PKT_TCP_FIRST_TRY },
	{ NDM_NOISE, VAGUE, "xfrmi_xmit|xfrm_output*|__xfrm6_output", NDM_PKT_TCP_FIRST_TRY },

	/* Control messages that are freed like this after they are handled. */
	{ NDM_NOISE, VAGUE, "icmp_rcv|icmpv6_rcv", NDM_PKT_VERIFIED },
	{ NDM_NOISE, VAGUE, "igmp_rcv|igmp6_event_*|pim_rcv*|pim6_rcv" },
	{ NDM_NOISE, ANY, "mld_clear_*|ipv6_mc_destroy_dev|ipv6_mc_down" },
	{ NDM_NOISE, VAGUE, "br_stp_rcv|garp_pdu_rcv|mrp_rcv|pppoe_disc_rcv" },
	{ NDM_NOISE, PURGED, "pndisc_redo|neigh_proxy_process|pneigh_queue_purge" },
	/* The keepalives of IPsec behind NAT. */
	{ NDM_NOISE, VAGUE, "xfrm4_udp_encap_rcv|xfrm6_udp_encap_rcv" },
	/* An echo reply; a ping that uses a raw socket has its own copy. */
	{ NDM_NOISE, "NO_SOCKET", "icmp*|ping_rcv" },
	/* This host's own multicast, come back through a tunnel. */
	{ NDM_NOISE, "LOCAL_MAC", ANY, NDM_PKT_MULTICAST },

	/* Firewalls, filters and programs. */
	{ NDM_POLICY, "NETFILTER_DROP|TC_INGRESS|TC_EGRESS|XDP|BPF_CGROUP_EGRESS", ANY },
	{ NDM_POLICY, "SOCKET_FILTER|SECURITY_HOOK|TAP_*|XFRM_POLICY|PSP_*", ANY },
	{ NDM_POLICY, "TCP_MD5*|TCP_AO*|TCP_MINTTL", ANY },
	{ NDM_POLICY, "OVS_DROP_LAST_ACTION|OVS_DROP_EXPLICIT|OVS_DROP_METER", ANY },
	{ NDM_POLICY, VAGUE, NF_HOOKS "|sch_handle_*" },
	{ NDM_POLICY, VAGUE, GENERIC_XDP "|veth_xdp_rcv*|veth_poll|netkit_xmit" },
	/* A verdict. What the kernel frees itself, the program has died with. */
	{ NDM_POLICY, VAGUE, NF_REINJECT, NDM_PKT_BY_PROCESS },

	/*
	 * What a link sends before it is up, or with nobody to send it to. In a
	 * queue that is full, even that is lost.
	 */
	{ NDM_NOISE, PURGED "|QDISC_DROP*|DEV_READY", ANY, NDM_PKT_UNREADY },
	{ NDM_NOISE, "BRIDGE_INGRESS_STP_STATE|IP_OUTNOROUTES", ANY, NDM_PKT_UNREADY },
	{ NDM_LOSS, NONE, "kfree_skb_list*|enqueue_to_backlog|udp*_queue_rcv*" },
	{ NDM_NOISE, PURGED "|DEV_READY|BRIDGE_INGRESS_STP_STATE", ANY, NDM_PKT_ANNOUNCEMENT },
	{ NDM_NOISE, "IPV6DISABLED|NEIGH_HH_FILLFAIL", ANY, NDM_PKT_ANNOUNCEMENT },
	{ NDM_NOISE, NO_ROUTE "|NO_TX_TARGET|TUNNEL_TXINFO", ANY, NDM_PKT_ANNOUNCEMENT },
	/* RHEL 9 keeps the name that NO_TX_TARGET first had. */
	{ NDM_NOISE, "VXLAN_NO_REMOTE", ANY, NDM_PKT_ANNOUNCEMENT },

	/* Multicast that nobody here joined, and other subnets' broadcasts. */
	{ NDM_STRAY, NO_ROUTE "|IP_INADDRERRORS", "ip_error|" IP_FORWARD, NDM_PKT_MULTICAST },
	{ NDM_STRAY, "IP_INADDRERRORS|IP_INNOROUTES", ANY, NDM_PKT_MULTICAST },
	{ NDM_STRAY, VAGUE, "ip_rcv_finish*|ip6_rcv_core|" NETIF_RECEIVE, NDM_PKT_MULTICAST },
	{ NDM_STRAY, VAGUE, UDP_RCV "|" TCP_RCV "|ip6_protocol_deliver_rcu", NDM_PKT_MULTICAST },
	{ NDM_STRAY, VAGUE, "__udp4_lib_mcast_deliver|__udp6_lib_mcast_deliver" },
	{ NDM_STRAY, VAGUE, "ip6_mc_input|ip_mr_input|ip6_mr_input|ip_mr_forward|ip6_mr_forward" },
	{ NDM_STRAY, VAGUE, "ip_mr_output*|ip6_mr_output*" },
	{ NDM_STRAY, "INVALID_PROTO", "icmp_rcv" },
	/* It was for this host alone, or for a device or a VNI that is not up. */
	{ NDM_STRAY, VAGUE, "ip_mc_output|ip6_finish_output2", NDM_PKT_MULTICAST },
	{ NDM_STRAY, VAGUE, "vlan_do_receive|internal_dev_recv", NDM_PKT_MULTICAST },
	{ NDM_STRAY, VAGUE, "macvlan_handle_frame|ipoib_ib_handle_rx_wc", NDM_PKT_MULTICAST },
	{ NDM_STRAY, VAGUE "|VXLAN_VNI_NOT_FOUND", "vxlan_rcv", NDM_PKT_MULTICAST },

	/* A bridge has no port for it. Only what the host sent itself is lost. */
	{ NDM_STRAY, VAGUE "|NO_TX_TARGET", BRIDGE_OUT "|br_dev_xmit", NDM_PKT_MULTICAST },
	{ NDM_STRAY, VAGUE "|NO_TX_TARGET", "br_handle_frame_finish", NDM_PKT_MULTICAST },
	{ NDM_POLICY, VAGUE "|NO_TX_TARGET", BRIDGE_OUT, NDM_PKT_OTHERHOST },
	{ NDM_POLICY, VAGUE "|NO_TX_TARGET", "br_handle_frame*|br_pass_frame_up" },
	{ NDM_POLICY, VAGUE, "br_allowed_ingress|__allowed_ingress|br_handle_vlan" },
	{ NDM_POLICY, "BRIDGE_INGRESS_STP_STATE", ANY },

	/* A client reads its offer from a packet socket, before it has the address. */
	{ NDM_STRAY, NO_ROUTE "|IP_INADDRERRORS", "ip_error|ip_rcv_finish*", NDM_PKT_DHCP_REPLY },
	{ NDM_STRAY, VAGUE "|IP_INHDR", IP_FORWARD, NDM_PKT_TRACEROUTE },

	/* Routes and addresses that are refused. */
	{ NDM_POLICY, NO_ROUTE, "ip_error|ip6_pkt_*|dst_discard*", NDM_PKT_REJECT_ROUTE },
	{ NDM_POLICY, "IP_RPFILTER|IP_LOCAL_SOURCE|IP_LOCALNET", ANY },
	{ NDM_POLICY, "IP_INVALID_SOURCE|IP_INVALID_DEST", ANY },
	{ NDM_POLICY, "UNICAST_IN_L2_MULTICAST|ARP_PVLAN_DISABLE", ANY },
	{ NDM_POLICY, VAGUE, "ip_rcv_finish*" },
	{ NDM_POLICY, VAGUE "|IPV6DISABLED", "ip6_output" },

	/* What nobody here wants. */
	{ NDM_STRAY, "NO_SOCKET|OTHERHOST|UNHANDLED_PROTO|IP_NOPROTO|IPV6DISABLED", ANY },
	{ NDM_STRAY, "IPV6_NDISC_NS_OTHERHOST|MAC_IEEE_MAC_CONTROL", ANY },
	{ NDM_STRAY, VAGUE, "llc_rcv|llc_station_rcv|snap_rcv|stp_pdu_rcv|arp_rcv|arp_process" },
	{ NDM_STRAY, VAGUE, "ip_rcv*|ip6_rcv_core|vlan_do_receive", NDM_PKT_OTHERHOST },
	{ NDM_STRAY, VAGUE, NETIF_RECEIVE, NDM_PKT_OTHERHOST },
	{ NDM_STRAY, VAGUE, NETIF_RECEIVE, NDM_PKT_NOT_INET },
	{ NDM_STRAY, VAGUE, NETIF_RECEIVE, NDM_PKT_BOND_PORT },
	{ NDM_STRAY, VAGUE, UDP_RCV, NDM_PKT_VERIFIED },

	/* Segments of a connection that is over, or that never began. */
	{ NDM_STRAY, "TCP_CLOSE|TCP_FLAGS|TCP_INVALID_SYN|TCP_ABORT_ON_DATA", ANY },
	{ NDM_STRAY, "TCP_INVALID_ACK_SEQUENCE", ANY, NDM_PKT_TCP_EMPTY },
	{ NDM_STRAY, VAGUE, TCP_RCV, NDM_PKT_TCP_UNOWNED | NDM_PKT_VERIFIED },
	{ NDM_STRAY, VAGUE, TCP_DO_RCV, NDM_PKT_VERIFIED },

	/* With the strays ruled out, only tc is left to drop in these. */
	{ NDM_POLICY, VAGUE, NETIF_RECEIVE },
	{ NDM_POLICY, NONE, "__dev_queue_xmit" },

	/*
	 * Netlink messages are freed in hundreds of functions, and have neither
	 * protocol nor device. Nor has IP data that is not yet sent.
	 */
	{ NDM_LOSS, ANY, "ip_*|__ip*|ip6_*|udp*|raw*|tcp_*" },
	{ NDM_LOSS, ANY, "tun_*|tap_*|packet_snd|packet_sendmsg*" },
	{ NDM_NOISE, PURGED, ANY, NDM_PKT_NO_PACKET },
};

/**
 * ndm_classify() - decide what a drop means
 * @reason: its reason's name
 * @function: its location's function
 * @pkt_flags: NDM_PKT_* bits
 *
 * Return: its class.
 */
enum ndm_class ndm_classify(const char *reason, const char *function,
			    u32 pkt_flags)
{
	const struct rule *rule;

	for (rule = rules; rule < rules + ARRAY_SIZE(rules); rule++)
		if ((pkt_flags & rule->pkt_flags) == rule->pkt_flags &&
		    ndm_function_is(reason, rule->reason) &&
		    ndm_function_is(function, rule->function))
			return rule->class;
	return NDM_LOSS;
}

/* Return the packet flags that any rule for the reason named @reason tests. */
u32 ndm_class_flags(const char *reason)
{
	const struct rule *rule;
	u32 pkt_flags = 0;

	for (rule = rules; rule < rules + ARRAY_SIZE(rules); rule++)
		if (ndm_function_is(reason, rule->reason))
			pkt_flags |= rule->pkt_flags;
	return pkt_flags;
}
