// SPDX-License-Identifier: GPL-2.0
#include "drops/flow_details.c"
#include "drops/flow_read.c"
#include "drops/frame.c"
#include "drops/origin.c"
#include "support.h"

#define HEAD_SIZE SKB_DATA_ALIGN(128)

/* Make @skb a received packet with these bytes after room for a link header. */
static void fill_packet(struct kunit *test, struct sk_buff *skb, u16 ethertype, const char *hex)
{
	u32 len = strlen(hex) / 2;

	*skb = (struct sk_buff){ .head = skb->head, .data = skb->head };
	skb_reset_tail_pointer(skb);
	skb->end = skb->tail + HEAD_SIZE;
	skb->mac_header = U16_MAX;
	skb_reserve(skb, 16);
	skb_reset_network_header(skb);
	EXPECT_NUMBER(test, hex2bin(skb_put(skb, len), hex, len), 0);
	skb->protocol = htons(ethertype);
	skb->skb_iif = 7;
}

/* Return a received datagram with four bytes of padding. It is never freed. */
static struct sk_buff *udp_packet(struct kunit *test)
{
	struct sk_buff *skb = ndm_test_alloc(test, sizeof(*skb));

	skb->head = ndm_test_alloc(test, HEAD_SIZE + sizeof(struct skb_shared_info));
	fill_packet(test, skb, ETH_P_IP,
		    "45b8001c0000400009110000c0000201c00002029c4000350008000000000000");
	return skb;
}

static void read_flow(const struct sk_buff *skb, const struct sock *rx_sk,
		      struct ndm_flow *flow, struct ndm_flow_details *details)
{
	memset(flow, 0x55, sizeof(*flow));
	memset(details, 0x55, sizeof(*details));
	local_irq_disable();
	ndm_read_flow(skb, rx_sk, flow, details);
	local_irq_enable();
}

/* Return the cells as one line, in the order of NDM_FLOW_DETAILS_COLUMNS. */
static const char *cells_of(struct kunit *test, const struct sk_buff *skb,
			    const struct sock *rx_sk)
{
	struct ndm_text text = { .columns = NDM_DETAILS };
	struct ndm_flow_details details;
	struct ndm_flow flow;
	char *line;

	read_flow(skb, rx_sk, &flow, &details);
	ndm_cells_flow_details(&text, &flow, &details);
	ASSERT_NUMBER(test, ndm_text_finish(&text), 0);
	line = memcpy(ndm_test_alloc(test, text.len), text.data, text.len - 1);
	ndm_text_free(&text);
	return line;
}

#define PACKET_CELLS "7 0 host - - 0 0 9 184 df 20 28 28 0 - - "
#define TUPLES "1.1.1.1 1 2.2.2.2 2 3.3.3.3 3 4.4.4.4 4 "
#define NO_TUPLES "- - - - - - - - "

static void each_detail_has_a_column(struct kunit *test)
{
	struct ndm_text text = {};

	ndm_text_header(&text, NDM_FLOW_DETAILS_COLUMNS);
	EXPECT_NUMBER(test, text.columns, NDM_DETAILS);
	ndm_text_free(&text);
}

static void padding_is_no_part_of_the_length(struct kunit *test)
{
	KUNIT_EXPECT_STREQ(test, cells_of(test, udp_packet(test), NULL),
			   PACKET_CELLS "none - - - - " NO_TUPLES "- -");
}

static void conntrack_gives_both_tuples(struct kunit *test)
{
	struct nf_conn *ct = ndm_test_alloc(test, sizeof(*ct));
	struct nf_conntrack_tuple *orig = &ct->tuplehash[0].tuple;
	struct nf_conntrack_tuple *reply = &ct->tuplehash[1].tuple;
	struct sk_buff *skb = udp_packet(test);

	if (!IS_ENABLED(CONFIG_NF_CONNTRACK))
		return;
	orig->src.l3num = NFPROTO_IPV4;
	orig->dst.protonum = IPPROTO_UDP;
	orig->src.u3.ip = htonl(0x01010101);
	orig->src.u.all = htons(1);
	orig->dst.u3.ip = htonl(0x02020202);
	orig->dst.u.all = htons(2);
	reply->dst.u3.ip = htonl(0x03030303);
	reply->dst.u.all = htons(3);
	reply->src.u3.ip = htonl(0x04040404);
	reply->src.u.all = htons(4);
	ct->status = IPS_DST_NAT;

	nf_ct_set(skb, ct, IP_CT_RELATED_REPLY);
	KUNIT_EXPECT_STREQ(test, cells_of(test, skb, NULL),
			   PACKET_CELLS "related reply 32 0 0 " TUPLES "- -");
	orig->src.l3num = NFPROTO_IPV6;
	nf_ct_set(skb, ct, IP_CT_NEW);
	KUNIT_EXPECT_STREQ(test, cells_of(test, skb, NULL),
			   PACKET_CELLS "new original 32 0 0 " NO_TUPLES "- -");
	ct->status = IPS_TEMPLATE;
	KUNIT_EXPECT_STREQ(test, cells_of(test, skb, NULL),
			   PACKET_CELLS "- - - - - " NO_TUPLES "- -");
}

static void rubbish_pointers_say_nothing(struct kunit *test)
{
	unsigned long *noise = ndm_test_alloc(test, PAGE_SIZE), i;
	const unsigned long rubbish[] = {
		8, 0x1234, ULONG_MAX - 7, VMALLOC_START, (unsigned long)noise,
	};
	struct sk_buff *skb = udp_packet(test);
	struct ndm_flow_details details;
	struct ndm_flow flow;

	for (i = 0; i < PAGE_SIZE / sizeof(*noise); i++)
		noise[i] = (unsigned long)noise;
	skb->skb_iif = 0;
	skb->destructor = sock_wfree;
	for (i = 0; i < ARRAY_SIZE(rubbish); i++) {
		skb->sk = (struct sock *)rubbish[i];
		skb->_skb_refdst = rubbish[i];
		read_flow(skb, i % 2 ? skb->sk : NULL, &flow, &details);
		EXPECT_NUMBER(test, details.known &
			      (NDM_KNOWN(OIF) | NDM_KNOWN(CGROUP) | NDM_KNOWN(UID) |
			       NDM_KNOWN(TTL)),
			      NDM_KNOWN(TTL));
	}
}

#define V4_ENDS	"0000c0000201c0000202"
#define V6_ENDS	"20010db800000000000000000000000120010db8000000000000000000000002"
#define UDP	"9c40003500080000"
#define TCP	"9c40005000000001000000025012ffff00000000"

/* Make a plain packet, and then perhaps change a few of its bytes or cut it. */
static bool make_nearly_plain(struct kunit *test, struct sk_buff *skb)
{
	static const char *const packets[] = {
		"45b8001c000040000911" V4_ENDS UDP, "45000028000000004006" V4_ENDS TCP,
		"6b8fffff00081109" V6_ENDS UDP, "6000000000140640" V6_ENDS TCP,
	};
	static const u8 telling[] = { 0, 1, 3, 4, 6, 13, 14, 17, 23, 24, 0x20, 33, 34, 0x46 };
	u32 which = ndm_test_below(ARRAY_SIZE(packets)), changes = ndm_test_below(3);
	bool ipv6 = which >= 2;

	fill_packet(test, skb, ipv6 ? ETH_P_IPV6 : ETH_P_IP, packets[which]);
	if (ndm_test_below(2)) {
		skb_set_mac_header(skb, -ETH_HLEN);
		prandom_bytes_state(&ndm_test_random, eth_hdr(skb), ETH_HLEN);
		eth_hdr(skb)->h_proto = skb->protocol;
	}
	while (changes--)
		skb->data[ndm_test_below(12)] = ndm_test_below(2) ? ndm_test_below(256) :
						telling[ndm_test_below(ARRAY_SIZE(telling))];
	if (!ndm_test_below(3))
		skb_trim(skb, ndm_test_below(skb->len));
	return ipv6;
}

static void a_plain_packet_reads_as_any_other_would(struct kunit *test)
{
	struct reading {
		struct ndm_flow_details details;
		struct ndm_flow flow;
	} *quick = ndm_test_alloc(test, 2 * sizeof(*quick)), *general = quick + 1;
	struct sk_buff *skb = udp_packet(test);
	u32 round, plain = 0;
	bool ipv6;

	for (round = 0; round < 20000; round++) {
		ipv6 = make_nearly_plain(test, skb);
		memset(quick, 0, 2 * sizeof(*quick));
		quick->details.known = read_plain_packet(&quick->details, skb, &quick->flow, ipv6);
		if (quick->details.known) {
			general->details.known = read_any_packet(&general->details, skb,
								 &general->flow);
			plain++;
		}
		ASSERT_NUMBER(test, memcmp(quick, general, sizeof(*quick)), 0);
	}
	KUNIT_EXPECT_TRUE(test, plain > round / 4 && plain < round / 4 * 3);
}

static void make_sample(struct ndm_flow_details *sample)
{
	int changes = ndm_test_below(4);

	memset(sample, 0x55, sizeof(*sample));
	while (changes--)
		((u8 *)sample)[ndm_test_below(sizeof(*sample))] = ndm_test_below(256);
	sample->known = ~BIT(ndm_test_below(NDM_DETAILS));
}

#define SAMPLES 4

static bool all_agree(const struct ndm_flow_details *samples, int detail)
{
	int i;

	for (i = 0; i < SAMPLES; i++) {
		if (!(samples[i].known & BIT(detail)))
			return false;
		if (!(SUMMED_UP & BIT(detail)) &&
		    memcmp(value_of(&samples[i], detail), value_of(samples, detail),
			   members[detail].size))
			return false;
	}
	return true;
}

/* The samples are merged in pairs, as if two CPUs had taken them. */
static void only_what_held_for_every_sample_is_known(struct kunit *test)
{
	struct ndm_flow_details samples[SAMPLES], all, pair;
	int round, i;

	for (round = 0; round < 500; round++) {
		for (i = 0; i < SAMPLES; i++)
			make_sample(&samples[i]);
		all = samples[0];
		pair = samples[2];
		ndm_flow_details_merge(&all, &samples[1]);
		ndm_flow_details_merge(&pair, &samples[3]);
		ndm_flow_details_merge(&all, &pair);

		for (i = 0; i < NDM_DETAILS; i++)
			ASSERT_NUMBER(test, !!(all.known & BIT(i)),
				      all_agree(samples, i));
		for (i = 0; i < SAMPLES; i++)
			KUNIT_ASSERT_TRUE(test, all.min_len <= samples[i].min_len &&
					  all.max_len >= samples[i].max_len &&
					  all.gso_size >= samples[i].gso_size &&
					  !(all.tcp_all & ~samples[i].tcp_all) &&
					  !(samples[i].tcp_any & ~all.tcp_any));
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(each_detail_has_a_column),
	KUNIT_CASE(padding_is_no_part_of_the_length),
	KUNIT_CASE(conntrack_gives_both_tuples),
	KUNIT_CASE(rubbish_pointers_say_nothing),
	KUNIT_CASE(a_plain_packet_reads_as_any_other_would),
	KUNIT_CASE(only_what_held_for_every_sample_is_known),
	{}
};

NDM_SUITE(flow_details);
