// SPDX-License-Identifier: GPL-2.0
#include "drops/headers.c"
#include "support.h"

#define V4_ENDS		"c0000201c0000202"
#define V4(frag, l4)	"450000280000" frag "40" l4 "0000" V4_ENDS
#define V6_END(last)	"20010db80000000000000000000000" last
#define V6(next)	"600000000100" next "40" V6_END("01") V6_END("02")
#define OPTIONS(next)	next "00000000000000"
#define PORTS		"9c4001bb"
#define TAG		"00018100"

static const struct example {
	u16 ethertype;
	const char *hex;
	const char *want;
} examples[] = {
	{ ETH_P_IP, V4("4000", "06") PORTS, "6 192.0.2.1 192.0.2.2 40000 443" },
	{ ETH_P_IP, V4("2000", "11") PORTS, "17 192.0.2.1 192.0.2.2 40000 443" },
	{ ETH_P_IP, V4("00b9", "11") PORTS, "17 192.0.2.1 192.0.2.2" },
	{ ETH_P_IP, V4("0000", "11") "9c40", "17 192.0.2.1 192.0.2.2" },
	{ ETH_P_IP, V4("0000", "01") "03040000", "1 192.0.2.1 192.0.2.2 3/4" },
	{ ETH_P_IP, "460000280000000040110000" V4_ENDS "01010101" PORTS,
	  "17 192.0.2.1 192.0.2.2 40000 443" },
	{ ETH_P_IP, "440000280000000040110000" V4_ENDS PORTS, "" },
	{ ETH_P_IP, "4f0000280000000040110000" V4_ENDS PORTS, "" },
	{ ETH_P_IP, "450000140000000040110000" V4_ENDS PORTS,
	  "17 192.0.2.1 192.0.2.2" },
	{ ETH_P_IP, "450000000000000040060000" V4_ENDS PORTS,
	  "6 192.0.2.1 192.0.2.2 40000 443" },
	{ ETH_P_IP, V6("11") PORTS, "" },
	{ ETH_P_IPV6, V6("11") PORTS, "17 2001:db8::1 2001:db8::2 40000 443" },
	{ ETH_P_IPV6, V6("00") OPTIONS("3c") OPTIONS("06") PORTS,
	  "6 2001:db8::1 2001:db8::2 40000 443" },
	{ ETH_P_IPV6, V6("2c") "110005c800000001" PORTS,
	  "17 2001:db8::1 2001:db8::2" },
	{ ETH_P_IPV6, V6("3c") "11ff000000000000" PORTS, "" },
	{ ETH_P_IPV6, V6("3c") OPTIONS("3c") OPTIONS("3c") OPTIONS("3c")
	  OPTIONS("3c") OPTIONS("3c") OPTIONS("3c") OPTIONS("3c") OPTIONS("3c")
	  OPTIONS("11") PORTS, "" },
	{ ETH_P_ARP, "0001080006040001020000000001c0000201000000000000c0000202",
	  "256 192.0.2.1 192.0.2.2" },
	{ ETH_P_ARP, "00010800ff040001020000000001c0000201", "" },
	{ ETH_P_8021AD, "e0638100000a0800" V4("0000", "11") PORTS,
	  "vlan 99 17 192.0.2.1 192.0.2.2 40000 443" },
	{ ETH_P_8021Q, TAG TAG TAG TAG "00010800" V4("0000", "11") PORTS,
	  "vlan 1" },
	{ 0x88e1, V4("0000", "11") PORTS, "" },
};

#define TEXT_SIZE 160

static const char *describe(char *text, const struct ndm_flow *flow)
{
	int len = 0;

	*text = '\0';
	if (flow->has & NDM_FLOW_VLAN)
		len += sprintf(text + len, " vlan %u", flow->vlan);
	if (flow->has & NDM_FLOW_IPV4)
		len += sprintf(text + len, " %u %pI4 %pI4", flow->l4, flow->src,
			       flow->dst);
	if (flow->has & NDM_FLOW_IPV6)
		len += sprintf(text + len, " %u %pI6c %pI6c", flow->l4,
			       flow->src, flow->dst);
	if (flow->has & NDM_FLOW_PORTS)
		sprintf(text + len, " %u %u", flow->sport, flow->dport);
	if (flow->has & NDM_FLOW_ICMP)
		sprintf(text + len, " %u/%u", flow->sport, flow->dport);
	return skip_spaces(text);
}

struct parsed {
	struct ndm_flow flow;
	struct ndm_headers headers;
};

/* The bytes end where their allocation does, so KASAN sees any overrun. */
static struct parsed parse(struct kunit *test, const struct example *example, size_t len)
{
	u8 *bytes = kmalloc(len, GFP_KERNEL);
	struct parsed parsed = {};

	KUNIT_ASSERT_TRUE(test, bytes);
	EXPECT_NUMBER(test, hex2bin(bytes, example->hex, len), 0);
	ndm_parse_headers(&parsed.flow, &parsed.headers, example->ethertype, bytes, len);
	kfree(bytes);
	return parsed;
}

static void examples_give_their_flow(struct kunit *test)
{
	const struct example *at;
	char text[TEXT_SIZE];

	for (at = examples; at < examples + ARRAY_SIZE(examples); at++) {
		struct ndm_flow flow = parse(test, at, strlen(at->hex) / 2).flow;

		KUNIT_EXPECT_STREQ(test, describe(text, &flow), at->want);
	}
}

static void a_cut_packet_says_less_but_nothing_else(struct kunit *test)
{
	const struct example *at;
	char text[TEXT_SIZE];
	size_t len;

	for (at = examples; at < examples + ARRAY_SIZE(examples); at++) {
		for (len = 0; len < strlen(at->hex) / 2; len++) {
			struct ndm_flow flow = parse(test, at, len).flow;

			KUNIT_EXPECT_TRUE_MSG(test,
					      strstarts(at->want, describe(text, &flow)),
					      "%zu bytes of %s", len, at->hex);
		}
	}
}

#define TCP(flags)	PORTS "000000000000000050" flags

/* Each wants the stated length, L4 offset, TTL, TOS, fragment and TCP flags. */
static const struct example ip_examples[] = {
	{ ETH_P_IP, V4("4000", "06") TCP("12"), "40 20 64 0 1 18" },
	{ ETH_P_IP, V4("0000", "06") TCP(""), "40 20 64 0 0 -1" },
	{ ETH_P_IP, V4("0000", "11") TCP("12"), "40 20 64 0 0 -1" },
	{ ETH_P_IP, V4("6000", "06") TCP("c2"), "40 20 64 0 2 194" },
	{ ETH_P_IP, V4("2001", "06") TCP("12"), "40 20 64 0 3 -1" },
	{ ETH_P_IP, "46b800000000000007060000" V4_ENDS "01010101" TCP("04"),
	  "0 24 7 184 0 4" },
	{ ETH_P_IPV6, "6b8fffff00140609" V6_END("01") V6_END("02") TCP("02"),
	  "60 40 9 184 0 2" },
	{ ETH_P_IPV6, V6("00") OPTIONS("2c") "0600000100000001" TCP("10"),
	  "296 56 64 0 2 16" },
	{ ETH_P_IPV6, V6("2c") "060005c800000001" TCP("10"), "296 48 64 0 3 -1" },
};

static void examples_give_their_ip_fields(struct kunit *test)
{
	const struct example *at;
	char text[TEXT_SIZE];

	for (at = ip_examples; at < ip_examples + ARRAY_SIZE(ip_examples); at++) {
		struct ndm_headers got = parse(test, at, strlen(at->hex) / 2).headers;

		sprintf(text, "%u %u %u %u %u %d", got.ip_len, got.l4_offset,
			got.ttl, got.tos, got.fragment,
			got.has_tcp_flags ? got.tcp_flags : -1);
		KUNIT_EXPECT_STREQ(test, (const char *)text, at->want);
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(examples_give_their_flow),
	KUNIT_CASE(a_cut_packet_says_less_but_nothing_else),
	KUNIT_CASE(examples_give_their_ip_fields),
	{}
};

NDM_SUITE(headers);
