// SPDX-License-Identifier: GPL-2.0
/* What each kind of tc filter matches, in the words that tc takes. */
#include <arpa/inet.h>
#include <linux/pkt_cls.h>

#include "host/filters/tc.h"

/* The kernel numbers the first hash table of each u32 filter from here. */
#define U32_ROOT_TABLES		0x800
#define U32_MAX_KEYS		128
#define U32_HEADER_BYTES	44	/* an IPv6 header and the ports */

static struct masked flower_key(struct span options, unsigned int value, unsigned int mask)
{
	return (struct masked){ span_attr(options, value), span_attr(options, mask) };
}

/* The options for the source, its mask, the destination and its mask follow each other. */
static void select_flower_addresses(struct selector *selector, struct span options,
				    unsigned int first)
{
	select_address(selector, "src_ip ", "ONLY_SRC", flower_key(options, first, first + 1));
	select_address(selector, "dst_ip ", "ONLY_DST", flower_key(options, first + 2, first + 3));
}

static void select_flower_ports(struct selector *selector, struct span options,
				unsigned int value, unsigned int mask)
{
	select_port(selector, "src_port ", "ONLY_SPORT", flower_key(options, value, mask));
	select_port(selector, "dst_port ", "ONLY_DPORT", flower_key(options, value + 1, mask + 1));
}

/* The options that select_flower() reads, and those that are no match. */
static bool is_known_to_flower(unsigned int type)
{
	return type == TCA_FLOWER_CLASSID || type == TCA_FLOWER_ACT ||
	       (type >= TCA_FLOWER_KEY_ETH_TYPE && type <= TCA_FLOWER_FLAGS) ||
	       (type >= TCA_FLOWER_KEY_TCP_SRC_MASK && type <= TCA_FLOWER_KEY_UDP_DST_MASK) ||
	       (type >= TCA_FLOWER_IN_HW_COUNT && type <= TCA_FLOWER_KEY_PORT_DST_MAX);
}

static void select_flower(struct selector *selector, uint32_t handle, struct span options)
{
	struct span protocol = span_attr(options, TCA_FLOWER_KEY_IP_PROTO), value;
	unsigned int type;

	if (protocol.len)
		select_l4proto(selector, "ip_proto ", span_u8(protocol));
	select_flower_addresses(selector, options, TCA_FLOWER_KEY_IPV4_SRC);
	select_flower_addresses(selector, options, TCA_FLOWER_KEY_IPV6_SRC);
	select_flower_ports(selector, options, TCA_FLOWER_KEY_TCP_SRC, TCA_FLOWER_KEY_TCP_SRC_MASK);
	select_flower_ports(selector, options, TCA_FLOWER_KEY_UDP_SRC, TCA_FLOWER_KEY_UDP_SRC_MASK);
	select_port_range(selector, "src_port ", "ONLY_SPORT",
			  span_attr(options, TCA_FLOWER_KEY_PORT_SRC_MIN),
			  span_attr(options, TCA_FLOWER_KEY_PORT_SRC_MAX));
	select_port_range(selector, "dst_port ", "ONLY_DPORT",
			  span_attr(options, TCA_FLOWER_KEY_PORT_DST_MIN),
			  span_attr(options, TCA_FLOWER_KEY_PORT_DST_MAX));
	while (span_next(&options, &type, &value))
		if (!is_known_to_flower(type))
			select_other(selector, NULL);
}

/* The bytes that a u32 filter compares, from the network header on. */
struct pattern {
	char value[U32_HEADER_BYTES], mask[U32_HEADER_BYTES];
};

/* As tc does, this takes the ports to follow a header without options. */
static void select_pattern(struct selector *selector, struct pattern *pattern, bool v6)
{
	size_t protocol = v6 ? 6 : 9, addresses = v6 ? 8 : 12, size = v6 ? 16 : 4;
	size_t ports = addresses + 2 * size;
	const char *match = v6 ? "match ip6" : "match ip";
	struct masked whole = {
		{ pattern->value, U32_HEADER_BYTES }, { pattern->mask, U32_HEADER_BYTES },
	};

	if (pattern->mask[protocol] == (char)0xff) {
		select_l4proto(selector, strf("%s protocol ", match), pattern->value[protocol]);
		pattern->mask[protocol] = 0;
	}
	select_address(selector, strf("%s src ", match), "ONLY_SRC",
		       masked_field(whole, addresses, size));
	select_address(selector, strf("%s dst ", match), "ONLY_DST",
		       masked_field(whole, addresses + size, size));
	select_port(selector, strf("%s sport ", match), "ONLY_SPORT",
		    masked_field(whole, ports, 2));
	select_port(selector, strf("%s dport ", match), "ONLY_DPORT",
		    masked_field(whole, ports + 2, 2));
	memset(pattern->mask + addresses, 0, 2 * size + 4);
	if (!span_is_zero(whole.mask))
		select_other(selector, NULL);
}

/* Returns false if the key lies outside the pattern. */
static bool add_key(struct pattern *pattern, const struct tc_u32_key *key)
{
	if (key->offmask || key->off < 0 || key->off > U32_HEADER_BYTES - 4)
		return false;
	for (int i = 0; i < 4; i++) {
		pattern->value[key->off + i] |= ((const char *)&key->val)[i];
		pattern->mask[key->off + i] |= ((const char *)&key->mask)[i];
	}
	return true;
}

/* In a table that another links to, offsets count from wherever that one says. */
static void select_u32(struct selector *selector, uint32_t handle, struct span options)
{
	struct span keys = span_skip(span_attr(options, TCA_U32_SEL), sizeof(struct tc_u32_sel));
	bool v6 = cell_is(selector->row, "ONLY_PROTO", "ipv6");
	bool is_ip = v6 || cell_is(selector->row, "ONLY_PROTO", "ipv4");
	bool is_root = TC_U32_USERHTID(handle) >= U32_ROOT_TABLES;
	struct pattern pattern = {};
	struct tc_u32_key key;

	for (int i = 0; keys.len && i < U32_MAX_KEYS; i++) {
		span_copy(keys, &key, sizeof(key));
		keys = span_skip(keys, sizeof(key));
		if (key.mask && !(is_ip && is_root && add_key(&pattern, &key)))
			select_other(selector, strf("match u32 %#x %#x at %s%d", ntohl(key.val),
						    ntohl(key.mask),
						    key.offmask ? "nexthdr+" : "", key.off));
	}
	select_pattern(selector, &pattern, v6);
	if (!is_root || span_attr(options, TCA_U32_MARK).len ||
	    span_attr(options, TCA_U32_INDEV).len)
		select_other(selector, NULL);
}

static void select_basic(struct selector *selector, uint32_t handle, struct span options)
{
	if (span_attr(options, TCA_BASIC_EMATCHES).len)
		select_other(selector, NULL);
}

static void select_all(struct selector *selector, uint32_t handle, struct span options)
{
}

static void select_unknown(struct selector *selector, uint32_t handle, struct span options)
{
	selector->is_partial = true;
}

static const struct classifier classifiers[] = {
	{ "basic", TCA_BASIC_ACT, TCA_BASIC_POLICE, select_basic },
	{ "bpf", TCA_BPF_ACT, TCA_BPF_POLICE, select_unknown },
	{ "cgroup", TCA_CGROUP_ACT, TCA_CGROUP_POLICE, select_unknown },
	{ "flow", TCA_FLOW_ACT, TCA_FLOW_POLICE, select_unknown },
	{ "flower", TCA_FLOWER_ACT, 0, select_flower },
	{ "fw", TCA_FW_ACT, TCA_FW_POLICE, select_unknown },
	{ "matchall", TCA_MATCHALL_ACT, 0, select_all },
	{ "route", TCA_ROUTE4_ACT, TCA_ROUTE4_POLICE, select_unknown },
	{ "u32", TCA_U32_ACT, TCA_U32_POLICE, select_u32 },
};

const struct classifier *find_classifier(const char *kind)
{
	for (size_t i = 0; i < ARRAY_SIZE(classifiers); i++)
		if (streq(classifiers[i].kind, kind))
			return &classifiers[i];
	return NULL;
}
