// SPDX-License-Identifier: GPL-2.0
#include <linux/udp.h>

#include "drops/rare.c"
#include "support.h"

struct datagram {
	struct iphdr ip;
	struct udphdr udp;
};

static struct sk_buff *skb;

/* The test then stays on this CPU, until it calls put_cpu(). */
static void start(struct kunit *test, bool flooded)
{
	ndm_test_use(test, &ndm_rare_component);
	skb = ndm_test_alloc(test, sizeof(*skb));
	skb->head = ndm_test_alloc(test, sizeof(struct datagram));
	skb->data = skb->head;
	skb_set_tail_pointer(skb, sizeof(struct datagram));
	skb->protocol = htons(ETH_P_IP);

	get_cpu();
	if (!flooded)
		return;
	local_irq_disable();
	ndm_rare_watch();
	local_irq_enable();
}

/* Return how many of @drops were rare. A source or a port of 0 is random. */
static u32 rare_of(u32 drops, u32 source, u16 port)
{
	struct datagram *datagram = (void *)skb->head;
	u32 rare = 0;

	datagram->ip.ihl = 5;
	datagram->ip.protocol = IPPROTO_UDP;
	while (drops--) {
		datagram->ip.saddr = htonl(source ?: 100 + ndm_test_below(1 << 30));
		datagram->udp.source = htons(ndm_test_below(U16_MAX));
		datagram->udp.dest = htons(port ?: 100 + ndm_test_below(60000));
		/* However slow the machine, the watch does not run out. */
		this_cpu_write(watches->since, jiffies);
		local_irq_disable();
		rare += ndm_is_rare(skb);
		local_irq_enable();
	}
	return rare;
}

static void nothing_is_rare_without_a_flood(struct kunit *test)
{
	start(test, false);
	EXPECT_NUMBER(test, rare_of(5, 1, 1), 0);
	put_cpu();
}

static void another_port_or_source_stands_out(struct kunit *test)
{
	start(test, true);
	EXPECT_NUMBER(test, rare_of(500, 1, 80), RARE_DROPS);
	EXPECT_NUMBER(test, rare_of(3, 1, 22), 3);
	EXPECT_NUMBER(test, rare_of(3, 2, 80), 3);
	put_cpu();
}

static void spoofing_hides_no_service(struct kunit *test)
{
	start(test, true);
	EXPECT_NUMBER(test, rare_of(500, 0, 80), MAX_VALUES);
	EXPECT_NUMBER(test, rare_of(20, 1, 22), RARE_DROPS);
	put_cpu();
}

static void a_scan_hides_no_source(struct kunit *test)
{
	start(test, true);
	KUNIT_EXPECT_LT(test, rare_of(500, 1, 0), 2 * (u32)MAX_VALUES);
	EXPECT_NUMBER(test, rare_of(20, 2, 22), RARE_DROPS);
	put_cpu();
}

static struct kunit_case cases[] = {
	KUNIT_CASE(nothing_is_rare_without_a_flood),
	KUNIT_CASE(another_port_or_source_stands_out),
	KUNIT_CASE(spoofing_hides_no_service),
	KUNIT_CASE(a_scan_hides_no_source),
	{}
};

NDM_SUITE(rare);
