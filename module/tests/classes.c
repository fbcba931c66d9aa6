// SPDX-License-Identifier: GPL-2.0
#include "drops/classes.c"
#include "support.h"

static const struct example {
	const char *class;
	const char *reason;
	const char *function;
	u32 pkt_flags;
} examples[] = {
	{ "loss", "SOCKET_RCVBUFF", "udp_queue_rcv_one_skb" },
	{ "loss", "A_REASON_OF_THE_FUTURE", "anywhere" },
	{ "loss", "", "anywhere" },
	{ "loss", "-", "kfree_skb_list" },
	{ "loss", "QUEUE_PURGE", "udp_destruct_common" },
	{ "policy", "NETFILTER_DROP", "nft_do_chain" },
	{ "policy", "-", "nf_hook_slow" },
	{ "stray", "NO_SOCKET", "__udp4_lib_rcv" },
	{ "noise", "NO_SOCKET", "icmp_rcv" },
	{ "noise", "NOT_SPECIFIED", "skb_release_data" },

	/* A compiler's suffix is ignored, but a longer name is another. */
	{ "noise", "NOT_SPECIFIED", "skb_release_data.isra.0" },
	{ "loss", "NOT_SPECIFIED", "skb_release_data_x" },
	{ "loss", "OVS_DROP_EXPLICIT_WITH_ERROR", "do_execute_actions" },

	/* Where a harmless free and a real loss share reason and location. */
	{ "noise", "NOT_SPECIFIED", "tcp_v4_rcv", CLOSING | VERIFIED },
	{ "loss", "-", "tcp_v4_rcv", CLOSING | EMPTY },
	{ "loss", "NOT_SPECIFIED", "tcp_v4_rcv", EMPTY | VERIFIED },
	{ "stray", "-", "tcp_v4_rcv", SYN | VERIFIED },
	{ "loss", "-", "tcp_v4_rcv", SYN },
	{ "noise", "-", "icmpv6_rcv", VERIFIED },
	{ "loss", "-", "icmpv6_rcv" },
	{ "loss", "ICMP_CSUM", "icmpv6_rcv" },
	{ "noise", "TCP_INVALID_SEQUENCE", "tcp_validate_incoming", EMPTY },
	{ "loss", "TCP_INVALID_SEQUENCE", "tcp_validate_incoming" },
	{ "stray", "-", "ip_rcv_core.constprop.0", OTHERHOST },
	{ "loss", "-", "ip_rcv_core.constprop.0" },
	{ "stray", "NOT_SPECIFIED", "udp_rcv", MULTICAST },
	{ "stray", "IP_INADDRERRORS", "ip_error", MULTICAST },
	{ "loss", "IP_INADDRERRORS", "ip_error" },
	{ "loss", "NO_SOCKET", "cookie_v4_check" },
	{ "loss", "NOT_SPECIFIED", "tcp_v4_do_rcv", EMPTY | VERIFIED },
	{ "stray", "NOT_SPECIFIED", "br_dev_xmit", MULTICAST },
	{ "loss", "NOT_SPECIFIED", "br_dev_xmit" },
	{ "loss", "-", "br_dev_queue_push_xmit", OTHERHOST },

	/* Only for some drivers is such a free the end of a transmit. */
	{ "noise", "NOT_SPECIFIED", "net_tx_action", MAYBE_SENT | VERIFIED },
	{ "loss", "NOT_SPECIFIED", "net_tx_action", VERIFIED },
	{ "loss", "NOT_SPECIFIED", "vmxnet3_tq_xmit", MAYBE_SENT },
	{ "loss", "-", "e1000_clean_rx_irq" },
	{ "noise", "NOT_SPECIFIED", "sctp_recvmsg" },

	/* Netlink and corked IP data both have no protocol. */
	{ "noise", "NOT_SPECIFIED", "rtnl_getlink", NO_PROTO },
	{ "loss", "NOT_SPECIFIED", "__ip_flush_pending_frames", NO_PROTO },
	{ "noise", "QUEUE_PURGE", "skb_queue_purge_reason", NO_PROTO },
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

static void no_rule_is_hidden_by_an_earlier_one(struct kunit *test)
{
	const struct rule *rule;

	for (rule = rules; rule < rules + ARRAY_SIZE(rules); rule++) {
		enum ndm_class class;

		class = ndm_classify(rule->reason, rule->function, rule->pkt_flags);
		KUNIT_EXPECT_TRUE_MSG(test, class == rule->class, "%s at %s",
				      rule->reason, rule->function);
	}
}

/* A probe passes on only the flags that ndm_class_flags() asks for. */
static void untested_flags_change_no_class(struct kunit *test)
{
	const struct rule *rule;
	int round;

	for (rule = rules; rule < rules + ARRAY_SIZE(rules); rule++) {
		u32 tested = ndm_class_flags(rule->reason);

		for (round = 0; round < 4; round++) {
			u32 all = prandom_u32_state(&ndm_test_random);

			EXPECT_NUMBER(test,
				      ndm_classify(rule->reason, rule->function, all),
				      ndm_classify(rule->reason, rule->function,
						   all & tested));
		}
	}
	EXPECT_NUMBER(test, ndm_class_flags("OTHERHOST"), 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(untested_flags_change_no_class),
	KUNIT_CASE(examples_get_their_class),
	KUNIT_CASE(no_rule_is_hidden_by_an_earlier_one),
	{}
};

NDM_SUITE(classes);
