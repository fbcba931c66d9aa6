// SPDX-License-Identifier: GPL-2.0
#include "drops/classes.c"
#include "support.h"

#define NAME_BYTES	48
#define UNSAID		"NOT_SPECIFIED"
#define BARE_SEGMENT	(NDM_PKT_TCP_UNOWNED | NDM_PKT_TCP_EMPTY | NDM_PKT_VERIFIED)
#define GOOD_SYN	(NDM_PKT_TCP_UNOWNED | NDM_PKT_TCP_SYN | NDM_PKT_VERIFIED)
#define ANNOUNCEMENT	(NDM_PKT_ANNOUNCEMENT | NDM_PKT_MULTICAST)
#define SENT_BY_DRIVER	(NDM_PKT_SENT | NDM_PKT_IN_DRIVER)

static const struct example {
	const char *class;
	const char *reason;
	const char *function;
	u32 pkt_flags;
} examples[] = {
	{ "loss", "SOCKET_RCVBUFF", "udp_queue_rcv_one_skb" },
	{ "loss", "A_REASON_OF_THE_FUTURE", "anywhere" },
	{ "loss", "", "anywhere" },
	{ "loss", "QUEUE_PURGE", "udp_destruct_common", NDM_PKT_PULLED },
	{ "policy", "NETFILTER_DROP", "nft_do_chain" },
	{ "policy", "-", "nf_hook_slow" },
	{ "stray", "NO_SOCKET", "__udp4_lib_rcv" },
	{ "noise", "NO_SOCKET", "icmp_rcv" },

	/* A compiler's suffix is ignored, but a longer name is another. */
	{ "noise", UNSAID, "skb_release_data.isra.0" },
	{ "loss", UNSAID, "skb_release_data_x" },
	{ "loss", "OVS_DROP_EXPLICIT_WITH_ERROR", "do_execute_actions" },

	/* The same drop, with and without inlining or a tail call. */
	{ "noise", UNSAID, "skb_release_data", NDM_PKT_PULLED },
	{ "noise", UNSAID, "kfree_skb_list", NDM_PKT_PULLED },
	{ "loss", UNSAID, "kfree_skb_list", NDM_PKT_FRAME | NDM_PKT_SENT },
	{ "stray", UNSAID, "br_flood", NDM_PKT_MULTICAST },
	{ "stray", UNSAID, "br_dev_xmit", NDM_PKT_MULTICAST },
	{ "loss", UNSAID, "br_flood" },
	{ "loss", UNSAID, "br_dev_xmit" },
	{ "policy", UNSAID, "br_forward", NDM_PKT_OTHERHOST },
	{ "policy", UNSAID, "br_handle_frame_finish", NDM_PKT_OTHERHOST },
	{ "policy", UNSAID, "veth_xdp_rcv_skb" },
	{ "policy", UNSAID, "veth_xdp_rcv.constprop.0" },
	{ "noise", UNSAID, "xfrm_output_gso.constprop.0", NDM_PKT_GSO },
	{ "noise", UNSAID, "xfrm_output", NDM_PKT_GSO },
	{ "loss", UNSAID, "xfrm_output" },

	/* Drivers. */
	{ "noise", UNSAID, "newnic_clean_tx", SENT_BY_DRIVER },
	{ "noise", UNSAID, "__dev_kfree_skb_any", NDM_PKT_SENT },
	{ "noise", UNSAID, "dev_kfree_skb_any_reason", NDM_PKT_SENT },
	{ "noise", "-", "net_tx_action", NDM_PKT_SENT },
	{ "loss", UNSAID, "newnic_start_xmit", NDM_PKT_FRAME },
	{ "loss", UNSAID, "__dev_kfree_skb_any", NDM_PKT_FRAME },
	{ "loss", UNSAID, "validate_xmit_skb", NDM_PKT_FRAME | NDM_PKT_SENT },
	{ "loss", "QDISC_DROP", "newnic_clean_tx", SENT_BY_DRIVER },
	{ "loss", "-", "e1000_clean_rx_irq" },

	/* TCP. */
	{ "noise", UNSAID, "tcp_v4_rcv", BARE_SEGMENT },
	{ "loss", UNSAID, "tcp_v4_rcv", BARE_SEGMENT | NDM_PKT_TCP_REFUSED },
	{ "loss", "-", "tcp_v4_rcv", BARE_SEGMENT & ~NDM_PKT_VERIFIED },
	{ "loss", "-", "tcp_v4_rcv", BARE_SEGMENT & ~NDM_PKT_TCP_UNOWNED },
	{ "stray", "-", "tcp_v6_rcv", GOOD_SYN },
	{ "noise", UNSAID, "tcp_v6_rcv", GOOD_SYN },
	{ "loss", UNSAID, "tcp_v6_rcv", GOOD_SYN | NDM_PKT_TCP_REFUSED },
	{ "noise", "TCP_RFC7323_TW_PAWS", "tcp_v4_rcv" },
	{ "loss", "TCP_RFC7323_TW_PAWS", "tcp_v4_rcv", NDM_PKT_TCP_REFUSED },
	{ "noise", "TCP_OFO_DROP", "tcp_data_queue" },
	{ "loss", "TCP_OFO_QUEUE_PRUNE", "tcp_prune_ofo_queue" },
	{ "noise", "TCP_INVALID_SEQUENCE", "tcp_validate_incoming", NDM_PKT_TCP_EMPTY },
	{ "noise", "TCP_INVALID_SEQUENCE", "tcp_drop_reason", NDM_PKT_TCP_DUPLICATE },
	{ "loss", "TCP_INVALID_SEQUENCE", "tcp_validate_incoming" },
	{ "loss", "NO_SOCKET", "cookie_v4_check" },
	{ "noise", "PKT_TOO_BIG", "ip_forward", NDM_PKT_TCP_FIRST_TRY },
	{ "loss", "PKT_TOO_BIG", "ip_forward" },

	/* Links that are not ready, and multicast. */
	{ "noise", "QDISC_DROP", "__dev_queue_xmit", NDM_PKT_UNREADY },
	{ "loss", "QDISC_DROP", "__dev_queue_xmit", ANNOUNCEMENT },
	{ "loss", "-", "kfree_skb_list", ANNOUNCEMENT },
	{ "noise", "IP_OUTNOROUTES", "ip6_pkt_drop", ANNOUNCEMENT },
	{ "loss", "IP_OUTNOROUTES", "ip6_pkt_drop", NDM_PKT_MULTICAST },
	{ "policy", "-", "nf_hook_slow", ANNOUNCEMENT | NDM_PKT_UNREADY },
	{ "noise", UNSAID, "br_handle_frame", NDM_PKT_UNREADY },
	{ "noise", UNSAID, "br_pass_frame_up", NDM_PKT_MULTICAST },
	{ "noise", UNSAID, "ipvlan_process_multicast", NDM_PKT_MULTICAST },
	{ "loss", UNSAID, "ipvlan_multicast_enqueue", NDM_PKT_MULTICAST },
	{ "stray", UNSAID, "udp_rcv", NDM_PKT_MULTICAST },
	{ "stray", "IP_INADDRERRORS", "ip_error", NDM_PKT_MULTICAST },
	{ "loss", "IP_INADDRERRORS", "ip_error", NDM_PKT_REJECT_ROUTE },
	{ "stray", "-", "__netif_receive_skb_core", NDM_PKT_BOND_PORT },
	{ "stray", "-", "ip_rcv_core.constprop.0", NDM_PKT_OTHERHOST },
	{ "loss", "-", "ip_rcv_core.constprop.0" },
	{ "loss", "-", "br_dev_queue_push_xmit", NDM_PKT_OTHERHOST },
	{ "noise", "-", "icmpv6_rcv", NDM_PKT_VERIFIED },
	{ "loss", "-", "icmpv6_rcv" },

	/* Refusals, and the losses that look like them. */
	{ "policy", UNSAID, "ip_error", NDM_PKT_REJECT_ROUTE },
	{ "loss", "-", "ip_error" },
	{ "policy", UNSAID, "nf_reinject", NDM_PKT_BY_PROCESS },
	{ "loss", UNSAID, "nf_reinject", NDM_PKT_BY_PROCESS | NDM_PKT_CONNTRACK },
	{ "loss", UNSAID, "nf_queue", NDM_PKT_BY_PROCESS },
	{ "loss", "NETFILTER_DROP", "nf_hook_slow", NDM_PKT_CONNTRACK },
	{ "policy", "NETFILTER_DROP", "nft_do_chain", NDM_PKT_CONNTRACK },
	{ "policy", "SOCKET_FILTER", "tcp_v4_rcv" },
	{ "loss", "SOCKET_FILTER", "tcp_v4_rcv", NDM_PKT_PFMEMALLOC },
	{ "loss", "UNHANDLED_PROTO", "__netif_receive_skb_core", NDM_PKT_PFMEMALLOC },
	{ "loss", "PFMEMALLOC", "tcp_v4_rcv" },
	{ "loss", "TC_INGRESS", "__netif_receive_skb_core", NDM_PKT_DEAD_END },
	{ "policy", UNSAID, "do_xdp_generic" },
	{ "loss", "XDP", "do_xdp_generic" },
	{ "loss", "-", "do_xdp_generic", NDM_PKT_FRAME },
	{ "loss", "-", "__netif_receive_skb_core", NDM_PKT_FRAME },
	{ "policy", "-", "__netif_receive_skb_core" },

	/* Netlink and corked IP data both have no protocol. */
	{ "noise", UNSAID, "rtnl_getlink", NDM_PKT_NO_PACKET },
	{ "loss", UNSAID, "__ip_flush_pending_frames", NDM_PKT_NO_PACKET },
	{ "noise", "QUEUE_PURGE", "skb_queue_purge_reason", NDM_PKT_NO_PACKET },
	{ "noise", "QUEUE_PURGE", "skb_queue_purge_reason", NDM_PKT_DELIVERED },
	{ "loss", "QUEUE_PURGE", "skb_queue_purge_reason" },
};

static void examples_get_their_class(struct kunit *test)
{
	const struct example *at;

	for (at = examples; at < examples + ARRAY_SIZE(examples); at++) {
		enum ndm_class class;

		class = ndm_classify(at->reason, at->function, at->pkt_flags);
		KUNIT_EXPECT_STREQ_MSG(test, ndm_class_name(class), at->class,
				       "%s at %s", at->reason, at->function);
	}
}

/* Copy the first of @patterns to @name, and return the others, or NULL. */
static const char *take_name(const char *patterns, char name[NAME_BYTES])
{
	size_t len = strcspn(patterns, "|");

	snprintf(name, NAME_BYTES, "%.*s", (int)len, patterns);
	return patterns[len] ? patterns + len + 1 : NULL;
}

/* Return whether the rule decides for that function, with any of its reasons. */
static bool decides(const struct rule *rule, const char *function)
{
	const char *reasons = rule->reason;
	char reason[NAME_BYTES];

	while (reasons) {
		reasons = take_name(reasons, reason);
		if (ndm_classify(reason, function, rule->pkt_flags) == rule->class)
			return true;
	}
	return false;
}

static void no_rule_is_hidden_by_an_earlier_one(struct kunit *test)
{
	char function[NAME_BYTES];
	const struct rule *rule;
	const char *functions;

	for (rule = rules; rule < rules + ARRAY_SIZE(rules); rule++) {
		for (functions = rule->function; functions;) {
			functions = take_name(functions, function);
			KUNIT_EXPECT_TRUE_MSG(test, decides(rule, function), "%s at %s",
					      rule->reason, function);
		}
	}
}

/* A probe passes on only the flags that ndm_class_flags() asks for. */
static void untested_flags_change_no_class(struct kunit *test)
{
	char reason[NAME_BYTES], function[NAME_BYTES];
	const struct rule *rule;
	int round;

	for (rule = rules; rule < rules + ARRAY_SIZE(rules); rule++) {
		take_name(rule->reason, reason);
		take_name(rule->function, function);
		for (round = 0; round < 4; round++) {
			u32 all = prandom_u32_state(&ndm_test_random);

			EXPECT_NUMBER(test, ndm_classify(reason, function, all),
				      ndm_classify(reason, function,
						   all & ndm_class_flags(reason)));
		}
	}
}

static void floods_keep_their_shortcut(struct kunit *test)
{
	static const char *const floods[] = {
		"OTHERHOST", "NO_SOCKET", "SOCKET_RCVBUFF", "NETFILTER_DROP",
		"QDISC_DROP", "TC_INGRESS", "UNHANDLED_PROTO", "CPU_BACKLOG",
	};
	int i;

	for (i = 0; i < ARRAY_SIZE(floods); i++)
		KUNIT_EXPECT_FALSE_MSG(test, ndm_class_flags(floods[i]) & ~NDM_PKT_RARE,
				       "%s", floods[i]);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(untested_flags_change_no_class),
	KUNIT_CASE(floods_keep_their_shortcut),
	KUNIT_CASE(examples_get_their_class),
	KUNIT_CASE(no_rule_is_hidden_by_an_earlier_one),
	{}
};

NDM_SUITE(classes);
