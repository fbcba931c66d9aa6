// SPDX-License-Identifier: GPL-2.0
/*
 * Which drops are no loss. Rules name reasons and functions as text, so one
 * list serves every kernel. The first that matches decides, and what no rule
 * explains is a loss.
 */
#include <linux/kernel.h>
#include <linux/string.h>

#include "core/symbols.h"
#include "drops/classes.h"

#define ANY	"*"
/* NOT_SPECIFIED, or a kernel that has no reasons. */
#define VAGUE	"-"

#define OTHERHOST	NDM_PKT_OTHERHOST
#define MULTICAST	NDM_PKT_MULTICAST
#define VERIFIED	NDM_PKT_VERIFIED
#define CLOSING		NDM_PKT_TCP_CLOSING
#define SYN		NDM_PKT_TCP_SYN
#define EMPTY		NDM_PKT_TCP_EMPTY
#define END		NDM_PKT_TCP_END
#define NO_PROTO	NDM_PKT_NO_PROTO
#define MAYBE_SENT	NDM_PKT_MAYBE_SENT
#define NOT_INET	NDM_PKT_NOT_INET

static const struct rule {
	enum ndm_class class;
	const char *reason;
	const char *function;
	u32 pkt_flags;	/* The packet must have all of these. */
} rules[] = {
	/* Pieces of another skb, whose length includes them. */
	{ NDM_NOISE, ANY, "skb_release_data" },
	{ NDM_NOISE, VAGUE, "__pskb_pull_tail" },
	{ NDM_NOISE, VAGUE, "___pskb_trim" },

	/* Not packets at all. */
	{ NDM_NOISE, ANY, "unix_*" },
	{ NDM_NOISE, ANY, "__unix_*" },
	{ NDM_NOISE, ANY, "netlink_*" },
	{ NDM_NOISE, ANY, "skb_errqueue_purge" },
	{ NDM_NOISE, ANY, "inet_rtm_getroute" },
	{ NDM_NOISE, ANY, "napi_get_frags_check" },
	{ NDM_NOISE, ANY, "napi_free_frags" },
	{ NDM_NOISE, ANY, "netif_napi_add*" },

	/*
	 * Drivers that free a packet like this once they have sent it. A free that
	 * is put off, or made without a tail call, does not name its driver.
	 */
	{ NDM_NOISE, VAGUE, "vmxnet3_unmap_pkt" },
	{ NDM_NOISE, VAGUE, "vmxnet3_tq_tx_complete" },
	{ NDM_NOISE, VAGUE, "bnx2x_free_tx_pkt" },
	{ NDM_NOISE, VAGUE, "bnx2x_tx_int" },
	{ NDM_NOISE, VAGUE, "bnxt_tx_int" },
	{ NDM_NOISE, VAGUE, "e1000_unmap_and_free_tx_resource" },
	{ NDM_NOISE, VAGUE, "e1000_clean_tx_irq" },
	{ NDM_NOISE, VAGUE, "e1000_clean" },
	{ NDM_NOISE, VAGUE, "net_tx_action", MAYBE_SENT },
	{ NDM_NOISE, VAGUE, "dev_kfree_skb_any_reason", MAYBE_SENT },
	{ NDM_NOISE, VAGUE, "__dev_kfree_skb_any", MAYBE_SENT },

	/* Messages that a task has read. */
	{ NDM_NOISE, VAGUE, "sctp_recvmsg" },
	{ NDM_NOISE, VAGUE, "sctp_ulpevent_free" },
	{ NDM_NOISE, VAGUE, "sock_recv_errqueue" },

	/* What a clean close leaves behind. */
	{ NDM_NOISE, ANY, "sk_stream_kill_queues" },
	{ NDM_NOISE, ANY, "tcp_disconnect" },
	{ NDM_NOISE, ANY, "tcp_v6_reqsk_destructor" },
	{ NDM_NOISE, ANY, "inet_sock_destruct" },
	{ NDM_NOISE, VAGUE, "tcp_v4_rcv", CLOSING | VERIFIED },
	{ NDM_NOISE, VAGUE, "tcp_v6_rcv", CLOSING | VERIFIED },

	/* Duplicates, keepalives and other segments that TCP has dealt with. */
	{ NDM_NOISE, "TCP_OLD_DATA", ANY },
	{ NDM_NOISE, "TCP_OLD_SEQUENCE", ANY },
	{ NDM_NOISE, "TCP_OLD_ACK", ANY },
	{ NDM_NOISE, "TCP_OFOMERGE", ANY },
	{ NDM_NOISE, "TCP_RFC7323_PAWS_ACK", ANY },
	{ NDM_NOISE, "TCP_RESET", ANY },
	{ NDM_NOISE, "TCP_INVALID_SEQUENCE", ANY, EMPTY },
	{ NDM_NOISE, "TCP_RFC7323_PAWS", ANY, EMPTY },
	{ NDM_NOISE, "TCP_TOO_OLD_ACK", ANY, EMPTY },
	{ NDM_NOISE, VAGUE, "tcp_drop_reason", EMPTY },
	{ NDM_NOISE, VAGUE, "tcp_rcv_state_process", EMPTY },
	{ NDM_NOISE, "DUP_FRAG", ANY },

	/* Control messages that are freed like this after they are handled. */
	{ NDM_NOISE, VAGUE, "icmpv6_rcv", VERIFIED },
	{ NDM_NOISE, VAGUE, "icmp_rcv", VERIFIED },
	{ NDM_NOISE, VAGUE, "igmp_rcv" },
	{ NDM_NOISE, VAGUE, "igmp6_event_*" },
	{ NDM_NOISE, ANY, "mld_clear_*" },
	{ NDM_NOISE, VAGUE, "br_stp_rcv" },
	{ NDM_NOISE, VAGUE, "pndisc_redo" },
	{ NDM_NOISE, VAGUE, "neigh_proxy_process" },
	/* An echo reply; a ping that uses a raw socket has its own copy. */
	{ NDM_NOISE, "NO_SOCKET", "icmp*" },
	{ NDM_NOISE, "NO_SOCKET", "ping_rcv" },

	/* A bridge has no port to flood to. The free is often a tail call. */
	{ NDM_STRAY, "NO_TX_TARGET", "br_*" },
	{ NDM_STRAY, VAGUE, "br_flood" },
	{ NDM_STRAY, VAGUE, "br_multicast_flood" },
	{ NDM_STRAY, VAGUE, "br_dev_xmit", MULTICAST },
	{ NDM_STRAY, VAGUE, "br_handle_frame_finish", MULTICAST },

	{ NDM_POLICY, "NETFILTER_DROP", ANY },
	{ NDM_POLICY, "IP_RPFILTER", ANY },
	{ NDM_POLICY, "IP_LOCAL_SOURCE", ANY },
	{ NDM_POLICY, "IP_LOCALNET", ANY },
	{ NDM_POLICY, "UNICAST_IN_L2_MULTICAST", ANY },
	{ NDM_POLICY, "SOCKET_FILTER", ANY },
	{ NDM_POLICY, "XFRM_POLICY", ANY },
	{ NDM_POLICY, "TC_INGRESS", ANY },
	{ NDM_POLICY, "TC_EGRESS", ANY },
	{ NDM_POLICY, "XDP", ANY },
	{ NDM_POLICY, "BPF_CGROUP_EGRESS", ANY },
	{ NDM_POLICY, "SECURITY_HOOK", ANY },
	{ NDM_POLICY, "TAP_*", ANY },
	{ NDM_POLICY, "TCP_MD5*", ANY },
	{ NDM_POLICY, "TCP_AO*", ANY },
	{ NDM_POLICY, "TCP_MINTTL", ANY },
	{ NDM_POLICY, "PSP_*", ANY },
	{ NDM_POLICY, "ARP_PVLAN_DISABLE", ANY },
	{ NDM_POLICY, "BRIDGE_INGRESS_STP_STATE", ANY },
	{ NDM_POLICY, "OVS_DROP_LAST_ACTION", ANY },
	{ NDM_POLICY, "OVS_DROP_EXPLICIT", ANY },
	{ NDM_POLICY, "OVS_DROP_METER", ANY },
	{ NDM_POLICY, "IPV6DISABLED", "ip6_output" },
	{ NDM_POLICY, VAGUE, "ip6_output" },
	{ NDM_POLICY, VAGUE, "nf_hook_slow" },
	{ NDM_POLICY, VAGUE, "nf_hook_bridge_pre" },
	{ NDM_POLICY, VAGUE, "netif_receive_generic_xdp" },
	{ NDM_POLICY, VAGUE, "do_xdp_generic" },
	{ NDM_POLICY, VAGUE, "dst_discard*" },
	{ NDM_POLICY, VAGUE, "br_allowed_ingress" },
	{ NDM_POLICY, VAGUE, "__allowed_ingress" },
	{ NDM_POLICY, VAGUE, "br_handle_frame_finish" },
	{ NDM_POLICY, VAGUE, "br_forward" },

	/* A bad SYN cookie, or a good one that met a full accept queue. */
	{ NDM_LOSS, "NO_SOCKET", "cookie_v*" },

	{ NDM_STRAY, "NO_SOCKET", ANY },
	{ NDM_STRAY, "OTHERHOST", ANY },
	{ NDM_STRAY, "UNHANDLED_PROTO", ANY },
	{ NDM_STRAY, "IP_NOPROTO", ANY },
	{ NDM_STRAY, "IPV6DISABLED", ANY },
	{ NDM_STRAY, "IPV6_NDISC_NS_OTHERHOST", ANY },
	{ NDM_STRAY, "MAC_IEEE_MAC_CONTROL", ANY },
	{ NDM_STRAY, "TCP_CLOSE", ANY },
	{ NDM_STRAY, "TCP_FLAGS", ANY },
	{ NDM_STRAY, "TCP_INVALID_SYN", ANY },
	{ NDM_STRAY, "TCP_ABORT_ON_DATA", ANY },
	{ NDM_STRAY, "INVALID_PROTO", "icmp_rcv" },
	/* Multicast that nobody here joined, and other subnets' broadcasts. */
	{ NDM_STRAY, "IP_INADDRERRORS", ANY, MULTICAST },
	{ NDM_STRAY, VAGUE, "ip_error", MULTICAST },
	{ NDM_STRAY, VAGUE, "ip_forward", MULTICAST },
	{ NDM_STRAY, VAGUE, "ip6_forward", MULTICAST },
	{ NDM_STRAY, VAGUE, "__netif_receive_skb_core", MULTICAST },
	{ NDM_STRAY, VAGUE, "udp_rcv", MULTICAST },
	{ NDM_STRAY, VAGUE, "udpv6_rcv", MULTICAST },
	{ NDM_STRAY, VAGUE, "ip6_mc_input" },
	{ NDM_STRAY, VAGUE, "ip_rcv_finish*", MULTICAST },
	{ NDM_STRAY, VAGUE, "__udp4_lib_mcast_deliver" },
	{ NDM_STRAY, VAGUE, "__udp6_lib_mcast_deliver" },
	{ NDM_STRAY, VAGUE, "llc_rcv" },
	{ NDM_STRAY, VAGUE, "stp_pdu_rcv" },
	{ NDM_STRAY, VAGUE, "arp_rcv" },
	{ NDM_STRAY, VAGUE, "arp_process" },
	{ NDM_STRAY, VAGUE, "tcp_v4_do_rcv", END | EMPTY | VERIFIED },
	{ NDM_STRAY, VAGUE, "tcp_v6_do_rcv", END | EMPTY | VERIFIED },

	/* The same strays, on a kernel that has no reasons for them. */
	{ NDM_STRAY, VAGUE, "ip_rcv*", OTHERHOST },
	{ NDM_STRAY, VAGUE, "ip6_rcv_core", OTHERHOST },
	{ NDM_STRAY, VAGUE, "ip6_rcv_core", MULTICAST },
	{ NDM_STRAY, VAGUE, "__netif_receive_skb_core", OTHERHOST },
	{ NDM_STRAY, VAGUE, "__netif_receive_skb_core", NOT_INET },
	{ NDM_STRAY, VAGUE, "__udp4_lib_rcv", VERIFIED },
	{ NDM_STRAY, VAGUE, "__udp4_lib_rcv", MULTICAST },
	{ NDM_STRAY, VAGUE, "__udp6_lib_rcv", VERIFIED },
	{ NDM_STRAY, VAGUE, "__udp6_lib_rcv", MULTICAST },
	{ NDM_STRAY, VAGUE, "tcp_v4_rcv", SYN | VERIFIED },
	{ NDM_STRAY, VAGUE, "tcp_v6_rcv", SYN | VERIFIED },

	/*
	 * Netlink messages are freed in hundreds of functions, and have neither
	 * protocol nor device. Nor has IP data that is not yet sent.
	 */
	{ NDM_LOSS, ANY, "ip_*" },
	{ NDM_LOSS, ANY, "__ip*" },
	{ NDM_LOSS, ANY, "ip6_*" },
	{ NDM_LOSS, ANY, "udp*" },
	{ NDM_LOSS, ANY, "raw*" },
	{ NDM_LOSS, ANY, "tcp_*" },
	{ NDM_LOSS, ANY, "tun_*" },
	{ NDM_LOSS, ANY, "tap_*" },
	{ NDM_LOSS, ANY, "packet_snd" },
	{ NDM_LOSS, ANY, "packet_sendmsg*" },
	{ NDM_NOISE, VAGUE, ANY, NO_PROTO },
	{ NDM_NOISE, "QUEUE_PURGE", ANY, NO_PROTO },
	{ NDM_NOISE, "SOCKET_CLOSE", ANY, NO_PROTO },
	{ NDM_NOISE, "UNIX_*", ANY },
};

static bool is_for_reason(const struct rule *rule, const char *reason)
{
	return ndm_function_is(strcmp(reason, "NOT_SPECIFIED") ? reason : VAGUE,
			       rule->reason);
}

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
		    is_for_reason(rule, reason) &&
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
		if (is_for_reason(rule, reason))
			pkt_flags |= rule->pkt_flags;
	return pkt_flags;
}

const char *ndm_class_name(enum ndm_class class)
{
	static const char *const names[NDM_CLASSES] = {
		[NDM_LOSS] = "loss",
		[NDM_POLICY] = "policy",
		[NDM_STRAY] = "stray",
		[NDM_NOISE] = "noise",
	};

	return names[class];
}
