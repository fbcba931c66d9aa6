// SPDX-License-Identifier: GPL-2.0
#include "drops/filter.c"
#include "support.h"

static const struct ndm_flow v4 = {
	.src = { 192, 0, 2, 129 }, .dst = { 198, 51, 100, 7 },
	.sport = 40000, .dport = 443, .l4 = IPPROTO_TCP,
	.has = NDM_FLOW_IPV4 | NDM_FLOW_PORTS,
};

static const struct ndm_flow v6 = {
	.src = { 0x20, 0x01, 0x0d, 0xb8, [15] = 0xab }, .dst = { 0xff, 0x02 },
	.sport = 135, .l4 = IPPROTO_ICMPV6,
	.has = NDM_FLOW_IPV6 | NDM_FLOW_ICMP,
};

static const struct ndm_flow unknown;

static int parse(struct ndm_filter *filter, const char *given, char *bad_term)
{
	struct ndm_filter_error error;
	char text[NDM_FILTER_MAX_LEN];
	int err;

	strscpy(text, given, sizeof(text));
	err = ndm_filter_parse(filter, text, &error);
	if (err && bad_term)
		strscpy(bad_term, error.term, NDM_FILTER_MAX_LEN);
	return err;
}

static bool allows(const struct ndm_filter *filter, const struct ndm_flow *flow)
{
	return ndm_filter_allows(filter, flow, "eth0", 42);
}

static void filters_pick_their_flows(struct kunit *test)
{
	static const struct {
		const char *text;
		bool v4, v6, unknown;
	} filters[] = {
		{ " \r\n", true, true, true },
		{ "dev=eth0 netns=42", true, true, true },
		{ "dev=eth", false, false, false },
		{ "netns=43", false, false, false },
		{ "DEV=ETH0,Proto=TCP  PORT=443\n", true, false, false },
		{ "proto=6 port=444", false, false, false },
		{ "proto=0", false, false, false },
		{ "proto=icmpv6", false, true, false },
		{ "port=135", false, false, false },
		{ "sport=40000 dport=443", true, false, false },
		{ "sport=443", false, false, false },
		{ "addr=198.51.100.7", true, false, false },
		{ "src=198.51.100.7", false, false, false },
		{ "src=192.0.2.200/25", true, false, false },
		{ "src=192.0.2.0/25", false, false, false },
		{ "addr=0.0.0.0/0", true, false, false },
		{ "addr=2001:DB8::AB", false, true, false },
		{ "addr=2001:db8::aa/127 dst=ff00::/8", false, true, false },
		{ "addr=32.1.13.184", false, false, false },
	};
	struct ndm_filter filter;
	int i;

	for (i = 0; i < ARRAY_SIZE(filters); i++) {
		ASSERT_NUMBER(test, parse(&filter, filters[i].text, NULL), 0);
		KUNIT_EXPECT_TRUE_MSG(test, allows(&filter, &v4) == filters[i].v4 &&
				      allows(&filter, &v6) == filters[i].v6 &&
				      allows(&filter, &unknown) == filters[i].unknown,
				      "%s", filters[i].text);
	}
}

static void the_bad_term_is_named(struct kunit *test)
{
	static const char *const terms[] = {
		"port", "port=", "port=65536", "port=-1", "port=http", "dport=2",
		"colour=red", "proto=256", "proto=quic", "dev=",
		"dev=0123456789abcdef", "addr=", "addr=192.0.2", "addr=192.0.2.256",
		"addr=192.0.2.1/", "addr=192.0.2.1/33", "addr=::1/129", "addr=1::2::3",
		"addr=192.0.2.1:80", "netns=red",
	};
	char text[64], named[NDM_FILTER_MAX_LEN];
	struct ndm_filter filter;
	int i;

	for (i = 0; i < ARRAY_SIZE(terms); i++) {
		*named = '\0';
		snprintf(text, sizeof(text), "dport=1 %s sport=1", terms[i]);
		EXPECT_NUMBER(test, parse(&filter, text, named), -EINVAL);
		KUNIT_EXPECT_STREQ(test, (const char *)named, terms[i]);
	}
}

static void prefixes_agree_with_arithmetic(struct kunit *test)
{
	struct ndm_filter filter;
	char text[32];
	int round;

	for (round = 0; round < 500; round++) {
		u64 difference = BIT_ULL(ndm_test_below(32));
		__be32 address = htonl(0xc0000281 ^ difference);
		u32 bits = ndm_test_below(33);

		snprintf(text, sizeof(text), "src=%pI4/%u", &address, bits);
		ASSERT_NUMBER(test, parse(&filter, text, NULL), 0);
		EXPECT_NUMBER(test, allows(&filter, &v4),
			      !(difference >> (32 - bits)));
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(filters_pick_their_flows),
	KUNIT_CASE(the_bad_term_is_named),
	KUNIT_CASE(prefixes_agree_with_arithmetic),
	{}
};

NDM_SUITE(filter);
