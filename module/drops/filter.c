// SPDX-License-Identifier: GPL-2.0
#include <linux/in.h>
#include <linux/in6.h>
#include <linux/inet.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "drops/filter.h"
#include "drops/protocols.h"

#define SEPARATORS " ,\t\r\n"

/*
 * A parser returns NULL, or a message that says what is wrong with the value.
 */
typedef const char *(*value_parser)(union ndm_value *value, const char *text);

static const char *parse_dev(union ndm_value *value, const char *text)
{
	if (strscpy(value->name, text, sizeof(value->name)) <= 0)
		return "a device's name has 1 to 15 bytes";
	return NULL;
}

static const char *parse_netns(union ndm_value *value, const char *text)
{
	if (kstrtou32(text, 10, &value->number))
		return "a namespace is a number, as in the NETNS column";
	return NULL;
}

static const char *parse_proto(union ndm_value *value, const char *text)
{
	int l4 = ndm_l4_number(text);

	if (l4 >= 0)
		value->number = l4;
	else if (kstrtou32(text, 10, &value->number) || value->number > U8_MAX)
		return "a protocol is a name such as tcp, or a number up to 255";
	return NULL;
}

static const char *parse_port(union ndm_value *value, const char *text)
{
	if (kstrtou32(text, 10, &value->number) || value->number > U16_MAX)
		return "a port is a number from 0 to 65535";
	return NULL;
}

static const char *parse_prefix(union ndm_value *value, const char *text)
{
	struct ndm_prefix *prefix = &value->prefix;
	const char *end;
	u8 most;

	if (in4_pton(text, -1, prefix->bytes, '/', &end)) {
		prefix->family = NDM_FLOW_IPV4;
		most = 32;
	} else if (in6_pton(text, -1, prefix->bytes, '/', &end)) {
		prefix->family = NDM_FLOW_IPV6;
		most = 128;
	} else {
		return "not an IPv4 or IPv6 address";
	}

	prefix->bits = most;
	if (*end && (*end != '/' || kstrtou8(end + 1, 10, &prefix->bits) ||
		     prefix->bits > most))
		return "a prefix length is at most 32 for IPv4 and 128 for IPv6";
	return NULL;
}

static const struct {
	const char *key;
	value_parser parse;
} syntax[NDM_TERMS] = {
	[NDM_TERM_DEV] = { "dev=", parse_dev },
	[NDM_TERM_NETNS] = { "netns=", parse_netns },
	[NDM_TERM_PROTO] = { "proto=", parse_proto },
	[NDM_TERM_ADDR] = { "addr=", parse_prefix },
	[NDM_TERM_SRC] = { "src=", parse_prefix },
	[NDM_TERM_DST] = { "dst=", parse_prefix },
	[NDM_TERM_PORT] = { "port=", parse_port },
	[NDM_TERM_SPORT] = { "sport=", parse_port },
	[NDM_TERM_DPORT] = { "dport=", parse_port },
};

static const char *parse_term(struct ndm_filter *filter, const char *text)
{
	int term;

	for (term = 0; term < NDM_TERMS; term++) {
		size_t len = strlen(syntax[term].key);

		if (strncasecmp(text, syntax[term].key, len))
			continue;
		if (filter->terms & BIT(term))
			return "given twice";
		filter->terms |= BIT(term);
		return syntax[term].parse(&filter->values[term], text + len);
	}
	return "use dev=, netns=, proto=, addr=, src=, dst=, port=, sport= or dport=";
}

/**
 * ndm_filter_parse() - read a filter
 * @filter: the result; it has no terms if @text is blank
 * @text: terms, split by white space or commas; cut up in place
 * @error: on failure, the term within @text and what is wrong with it
 *
 * Return: 0 or -EINVAL.
 */
int ndm_filter_parse(struct ndm_filter *filter, char *text,
		     struct ndm_filter_error *error)
{
	memset(filter, 0, sizeof(*filter));
	while (text) {
		error->term = strsep(&text, SEPARATORS);
		if (!*error->term)
			continue;
		error->problem = parse_term(filter, error->term);
		if (error->problem)
			return -EINVAL;
	}
	return 0;
}

static bool within(const struct ndm_prefix *prefix, const struct ndm_flow *flow,
		   const u8 *address)
{
	unsigned int whole = prefix->bits / 8, rest = prefix->bits % 8;

	if (!(flow->has & prefix->family) ||
	    memcmp(address, prefix->bytes, whole))
		return false;
	return !rest || !((address[whole] ^ prefix->bytes[whole]) >> (8 - rest));
}

static bool is_port(u32 port, const struct ndm_flow *flow, u16 seen)
{
	return flow->has & NDM_FLOW_PORTS && port == seen;
}

static bool term_holds(enum ndm_term term, const union ndm_value *value,
		       const struct ndm_flow *flow, const char *dev, u32 netns)
{
	switch (term) {
	case NDM_TERM_DEV:
		return !strncasecmp(value->name, dev, IFNAMSIZ);
	case NDM_TERM_NETNS:
		return value->number == netns;
	case NDM_TERM_PROTO:
		return flow->has & NDM_FLOW_KNOWN && value->number == flow->l4;
	case NDM_TERM_ADDR:
		return within(&value->prefix, flow, flow->src) ||
		       within(&value->prefix, flow, flow->dst);
	case NDM_TERM_SRC:
		return within(&value->prefix, flow, flow->src);
	case NDM_TERM_DST:
		return within(&value->prefix, flow, flow->dst);
	case NDM_TERM_PORT:
		return is_port(value->number, flow, flow->sport) ||
		       is_port(value->number, flow, flow->dport);
	case NDM_TERM_SPORT:
		return is_port(value->number, flow, flow->sport);
	case NDM_TERM_DPORT:
		return is_port(value->number, flow, flow->dport);
	default:
		return false;
	}
}

/* Return whether every term holds. @dev is empty if unknown. Any context. */
bool ndm_filter_allows(const struct ndm_filter *filter,
		       const struct ndm_flow *flow, const char *dev, u32 netns)
{
	int term;

	for (term = 0; term < NDM_TERMS; term++)
		if (filter->terms & BIT(term) &&
		    !term_holds(term, &filter->values[term], flow, dev, netns))
			return false;
	return true;
}
