// SPDX-License-Identifier: GPL-2.0
/*
 * Which netfilter hook dropped a flow. One drop row can hold several hooks:
 * its stacks tell which, and the flow's addresses tell which it can have met.
 */
#include "match.h"
#include "why/topic.h"

#define MAX_CHAINS_NAMED	6

static const struct index stacks = { "stacks", "ID" };
static const struct index chains = { "chains", "NETNS HOOK" };

enum direction { INBOUND = 1, THROUGH = 2, OUTBOUND = 4, ANY_WAY = 7 };

static const struct hook {
	const char *name, *family;
	enum direction directions;
	const char *callers;
} hooks[] = {
	{ "ingress", "netdev", ANY_WAY, "__netif_receive_skb_core|nf_ingress" },
	{ "prerouting", "bridge", ANY_WAY, "br_handle_frame|nf_hook_bridge_pre" },
	{ "input", "bridge", ANY_WAY, "br_pass_frame_up" },
	{ "forward", "bridge", ANY_WAY, "__br_forward" },
	{ "postrouting", "bridge", ANY_WAY, "br_forward_finish" },
	{ "prerouting", "inet", INBOUND | THROUGH,
	  "ip_rcv|ipv6_rcv|ip*_sublist_rcv|ip*_list_rcv|br_nf_pre_routing*" },
	{ "input", "inet", INBOUND, "ip_local_deliver|ip6_input" },
	{ "forward", "inet", THROUGH, "ip_forward|ip6_forward|br_nf_forward*" },
	{ "output", "inet", OUTBOUND,
	  "*ip*_local_out|ip6_xmit|raw*_send*|ndisc_send_skb|mld_sendpack" },
	{ "postrouting", "inet", THROUGH | OUTBOUND,
	  "ip_output|ip6_output|ip_mc_output|xfrm?_output|br_nf_post_routing" },
	{ "input", "arp", ANY_WAY, "arp_rcv" },
	{ "output", "arp", ANY_WAY, "arp_xmit" },
	{ "egress", "netdev", ANY_WAY, "__dev_queue_xmit|nf_hook_egress" },
};

/* The innermost frame that runs a hook, as a bit, or 0. */
static unsigned int hook_of_stack(const char *stack)
{
	char *rest = strf("%s", stack), *frame;

	while ((frame = strsep(&rest, ";"))) {
		frame[strcspn(frame, ".+")] = '\0';
		for (size_t i = 0; i < ARRAY_SIZE(hooks); i++)
			if (matches(hooks[i].callers, frame))
				return 1 << i;
	}
	return 0;
}

static enum direction direction_of(const struct suspect *suspect)
{
	const char *from = fact(suspect, "from.TYPE");
	const char *to = fact(suspect, "to.TYPE");

	if (!is_known(from) || !is_known(to))
		return ANY_WAY;
	if (streq(from, "local"))
		return streq(to, "local") ? INBOUND | OUTBOUND : OUTBOUND;
	return matches("local|multicast", to) ? INBOUND : THROUGH;
}

static unsigned int hooks_of(const struct suspect *suspect)
{
	enum direction direction = direction_of(suspect);
	unsigned int seen = 0, possible = 0;

	for_each_in_list(item, look_up(suspect, &stacks, "%s",
				       cell(suspect->row, "ID")))
		seen |= hook_of_stack(cell(item->row, "STACK"));
	for (size_t i = 0; i < ARRAY_SIZE(hooks); i++)
		if (hooks[i].directions & direction)
			possible |= 1 << i;
	/* NAT can make a flow look as if it went another way. */
	return seen & possible ?: seen;
}

static const struct hook *first_hook(const struct suspect *suspect)
{
	unsigned int found = hooks_of(suspect);

	return found ? &hooks[__builtin_ctz(found)] : NULL;
}

/* "prerouting or input" */
static const char *fact_hooks(const struct suspect *suspect)
{
	unsigned int found = hooks_of(suspect);
	const char *names = NULL, *name;

	for (size_t i = 0; i < ARRAY_SIZE(hooks); i++) {
		if (!(found & 1 << i))
			continue;
		name = streq(hooks[i].family, "inet") ? hooks[i].name :
		       strf("%s %s", hooks[i].family, hooks[i].name);
		names = names ? strf("%s or %s", names, name) : name;
	}
	return names ?: "-";
}

static const char *fact_hook(const struct suspect *suspect)
{
	const struct hook *hook = first_hook(suspect);

	return hook ? hook->name : "-";
}

static const char *fact_family(const struct suspect *suspect)
{
	const struct hook *hook = first_hook(suspect);

	return hook ? hook->family : "-";
}

static bool chain_sees(const struct row *chain, const struct hook *hook,
		       bool v6)
{
	if (!streq(hook->family, "inet"))
		return cell_is(chain, "FAMILY", hook->family);
	return matches(v6 ? "inet|ip6" : "inet|ip", cell(chain, "FAMILY"));
}

/* "ip filter input (policy drop), inet fw in" */
static const char *fact_chains(const struct suspect *suspect)
{
	bool v6 = cell_is(suspect->row, "PROTO", "ipv6");
	const struct hook *hook = first_hook(suspect);
	const char *names = "";
	int count = 0;

	if (!hook)
		return "-";
	for_each_in_list(item, look_up(suspect, &chains, "%s %s",
				       suspect->netns, hook->name)) {
		if (!chain_sees(item->row, hook, v6))
			continue;
		if (++count > MAX_CHAINS_NAMED)
			return strf("%s and more", names + 2);
		names = strf("%s, %s%s", names,
			     row_key(item->row, "FAMILY TABLE CHAIN"),
			     cell_is(item->row, "POLICY", "drop") ?
			     " (policy drop)" : "");
	}
	return count ? names + 2 : "-";
}

/* A saved file is anyone's text, and this goes unquoted into a command. */
static bool consists_of(const char *text, const char *letters)
{
	return !text[strspn(text, letters)];
}

/* The flow's destination as an nft rule picks it. */
static const char *fact_selector(const struct suspect *suspect)
{
	const char *proto = cell(suspect->flow, "L4PROTO");
	const char *port = cell(suspect->flow, "DPORT");
	const char *to = cell(suspect->flow, "DST");
	const char *host;

	if (streq(proto, "arp") || !consists_of(to, "0123456789abcdef.:"))
		return "-";
	host = strf("%s daddr %s", strchr(to, ':') ? "ip6" : "ip", to);
	if (matches("tcp|udp|sctp", proto) && consists_of(port, "0123456789"))
		return strf("%s %s dport %s", host, proto, port);
	return host;
}

static const struct fact facts[] = {
	{ "hooks", fact_hooks },
	{ "hook", fact_hook },
	{ "family", fact_family },
	{ "chains", fact_chains },
	{ "selector", fact_selector },
	{}
};

const struct topic hooks_topic = { facts };
