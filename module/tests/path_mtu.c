// SPDX-License-Identifier: GPL-2.0
#include "drops/path_mtu.c"
#include "support.h"

#define MSS 1448

static void start(struct kunit *test)
{
	ndm_test_use(test, &ndm_path_mtu_component);
}

/* Return whether a segment that is refused counts as a first try. */
static bool refuse(struct kunit *test, u16 port, u32 seq, int size)
{
	struct tcphdr tcp = { .source = htons(port), .seq = htonl(seq), .doff = 5 };
	struct ndm_pkt pkt = { .l4_len = sizeof(tcp) + size };
	struct sk_buff *skb = alloc_skb(0, GFP_KERNEL);
	struct iphdr ip = {};
	bool first;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, skb);
	pkt.skb = skb;
	pkt.ip = &ip;
	first = ndm_is_first_try(&pkt, &tcp);
	consume_skb(skb);
	return first;
}

static void only_what_is_resent_as_large_has_failed(struct kunit *test)
{
	u32 seq = U32_MAX - MSS;

	start(test);
	KUNIT_EXPECT_TRUE(test, refuse(test, 1, seq, MSS));
	KUNIT_EXPECT_TRUE(test, refuse(test, 1, seq + MSS, MSS));
	KUNIT_EXPECT_TRUE(test, refuse(test, 1, seq + 2 * MSS, MSS - 20));
	KUNIT_EXPECT_FALSE(test, refuse(test, 1, seq, MSS));
	KUNIT_EXPECT_FALSE(test, refuse(test, 1, seq, MSS));
	KUNIT_EXPECT_TRUE(test, refuse(test, 2, seq, MSS));
}

static void a_path_can_narrow_twice(struct kunit *test)
{
	start(test);
	KUNIT_EXPECT_TRUE(test, refuse(test, 1, 0, MSS));
	KUNIT_EXPECT_TRUE(test, refuse(test, 1, MSS, MSS - 120));
	KUNIT_EXPECT_TRUE(test, refuse(test, 1, 0, MSS - 100));
	KUNIT_EXPECT_FALSE(test, refuse(test, 1, 0, MSS - 100));
}

static void a_small_segment_is_no_discovery(struct kunit *test)
{
	start(test);
	KUNIT_EXPECT_FALSE(test, refuse(test, 1, 0, 100));
	KUNIT_EXPECT_FALSE(test, refuse(test, 1, 0, -4));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(only_what_is_resent_as_large_has_failed),
	KUNIT_CASE(a_path_can_narrow_twice),
	KUNIT_CASE(a_small_segment_is_no_discovery),
	{}
};

NDM_SUITE(path_mtu);
