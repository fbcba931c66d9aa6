// SPDX-License-Identifier: GPL-2.0
/*
 * Which netfilter hook dropped a flow. Its verdict tells. A snapshot that has none
 * leaves the drop row's stacks, and the ways that the flow's addresses allow.
 */
#include "match.h"
#include "model/hooks.h"
#include "why/topic.h"

#define MAX_CHAINS_NAMED	6
#define MAX_HOOKS_NAMED		3
/* Where Linux begins to pick ports for clients. Other systems begin higher. */
#define FIRST_EPHEMERAL_PORT	32768

static const struct index stacks = { "stacks", "ID" };
static const struct index chains = { "chains", "NETNS HOOK" };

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

static unsigned int hooks_of_stacks(const struct suspect *suspect)
{
	enum direction direction = direction_of(suspect);
	unsigned int seen = 0, possible = 0;

	for_each_in_list(item, look_up(suspect, &stacks, "%s",
				       cell(suspect->row, "ID")))
		seen |= hooks_in_stack(cell(item->row, "STACK"));
	for (size_t i = 0; i < NR_HOOKS; i++)
		if (netfilter_hooks[i].directions & direction)
			possible |= 1 << i;
	/* NAT can make a flow look as if it went another way. */
	return seen & possible ?: seen;
}

static unsigned int hooks_of(const struct suspect *suspect)
{
	const char *labels = fact(suspect, "verdict.HOOKS");
	const void **slot = remembered(suspect, "hooks %s", labels);
	unsigned int *found = (unsigned int *)*slot;

	if (!found) {
		found = arena_alloc(&scratch, sizeof(*found));
		*slot = found;
		for (size_t i = 0; i < NR_HOOKS; i++)
			*found |= has_word(labels, hook_label(&netfilter_hooks[i])) << i;
	}
	if (*found && __builtin_popcount(*found) <= MAX_HOOKS_NAMED)
		return *found;
	return hooks_of_stacks(suspect);
}

static const struct hook *first_hook(const struct suspect *suspect)
{
	unsigned int found = hooks_of(suspect);

	return found ? &netfilter_hooks[__builtin_ctz(found)] : NULL;
}

/* "prerouting or input". A hook of br_netfilter follows its namesake in the list. */
static const char *fact_hooks(const struct suspect *suspect)
{
	const char *names = NULL, *name, *last = "";
	unsigned int found = hooks_of(suspect);

	for (size_t i = 0; i < NR_HOOKS; i++) {
		if (!(found & 1 << i))
			continue;
		name = hook_words(&netfilter_hooks[i]);
		if (!streq(name, last))
			names = names ? strf("%s or %s", names, name) : name;
		last = name;
	}
	return names ?: "-";
}

static const char *fact_bridged(const struct suspect *suspect)
{
	unsigned int found = hooks_of(suspect);

	for (size_t i = 0; i < NR_HOOKS; i++)
		if (found & 1 << i && !netfilter_hooks[i].bridged)
			return "-";
	return yes_if(found);
}

static const char *fact_hook(const struct suspect *suspect)
{
	const struct hook *hook = first_hook(suspect);

	return hook ? hook->name : "-";
}

static const char *fact_family(const struct suspect *suspect)
{
	const struct hook *hook = first_hook(suspect);

	return hook ? hook_family(hook) : "-";
}

static bool chain_sees(const struct row *chain, const struct hook *hook,
		       bool v6)
{
	if (hook->layer != LAYER_IP)
		return cell_is(chain, "FAMILY", hook_family(hook));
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

/* Whether the flow goes from a server to its client, whose port will not come again. */
static bool is_answer(const struct suspect *suspect)
{
	const char *segment = fact(suspect, "segment");

	if (matches("syn|syn-ack", segment))
		return streq(segment, "syn-ack");
	return streq(fact(suspect, "detail.CT_DIR"), "reply") ||
	       cell_u64(suspect->flow, "SPORT") < cell_u64(suspect->flow, "DPORT");
}

/* The flow's server as an nft rule picks it, before the NAT of its hook. */
static const char *fact_selector(const struct suspect *suspect)
{
	const char *proto = cell(suspect->flow, "L4PROTO"), *host;
	bool answer = is_answer(suspect);
	const char *address = cell(suspect->flow, answer ? "SRC" : "DST");
	const char *port = cell(suspect->flow, answer ? "SPORT" : "DPORT");
	uint64_t number;

	if (!answer && matches("prerouting|output", fact_hook(suspect)) &&
	    is_known(fact(suspect, "was_translated"))) {
		address = fact(suspect, "detail.ORIG_DST");
		port = fact(suspect, "detail.ORIG_DPORT");
	}
	if (streq(proto, "arp") || !consists_of(address, "0123456789abcdef.:"))
		return "-";
	host = strf("%s %caddr %s", strchr(address, ':') ? "ip6" : "ip", answer ? 's' : 'd',
		    address);
	if (!matches("tcp|udp|sctp", proto) || !parse_u64(port, &number) ||
	    (number >= FIRST_EPHEMERAL_PORT && !matches("syn*", fact(suspect, "segment"))))
		return host;
	return strf("%s %s %cport %s", host, proto, answer ? 's' : 'd', port);
}

static const struct fact facts[] = {
	{ "hooks", fact_hooks },
	{ "bridged", fact_bridged },
	{ "hook", fact_hook },
	{ "family", fact_family },
	{ "chains", fact_chains },
	{ "selector", fact_selector },
	{}
};

const struct topic hooks_topic = { facts };
