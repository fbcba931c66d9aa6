// SPDX-License-Identifier: GPL-2.0
/* The nftables chains that are attached to a hook. */
#include <arpa/inet.h>
#include <unistd.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_tables.h>
#include <linux/netfilter/nfnetlink.h>

#include "host/netlink.h"
#include "host/visit.h"

static const char *family_name(unsigned int family)
{
	static const char names[][7] = {
		[NFPROTO_INET] = "inet",	[NFPROTO_IPV4] = "ip",
		[NFPROTO_ARP] = "arp",		[NFPROTO_NETDEV] = "netdev",
		[NFPROTO_BRIDGE] = "bridge",	[NFPROTO_IPV6] = "ip6",
	};

	return family < ARRAY_SIZE(names) ? names[family] : NULL;
}

static const char *hook_name(unsigned int family, unsigned int hook)
{
	static const char names[][12] = {
		"prerouting", "input", "forward", "output", "postrouting",
		"ingress",
	};

	if (family == NFPROTO_NETDEV)
		return hook ? "egress" : "ingress";
	if (family == NFPROTO_ARP)
		return hook ? "output" : "input";
	return hook < ARRAY_SIZE(names) ? names[hook] : NULL;
}

static uint32_t be32_attr(struct span list, unsigned int type)
{
	return ntohl(span_u32(span_attr(list, type), 0));
}

static void take_chain(struct span message, void *context)
{
	struct span attrs = span_skip(message, sizeof(struct nfgenmsg));
	struct span hook = span_attr(attrs, NFTA_CHAIN_HOOK);
	unsigned int family = span_u8(message);
	struct row *chain;

	if (!hook.len)
		return;
	chain = visit_add(context, "chains");
	row_set_raw(chain, "FAMILY", family_name(family));
	row_set_raw(chain, "TABLE",
		    span_string(span_attr(attrs, NFTA_CHAIN_TABLE)));
	row_set_raw(chain, "CHAIN",
		    span_string(span_attr(attrs, NFTA_CHAIN_NAME)));
	row_set_raw(chain, "HOOK",
		    hook_name(family, be32_attr(hook, NFTA_HOOK_HOOKNUM)));
	row_set(chain, "POLICY",
		be32_attr(attrs, NFTA_CHAIN_POLICY) == NF_DROP ? "drop" : "accept");
}

void gather_chains(struct visit *visit)
{
	struct table *chains = snapshot_table(visit->snapshot, "chains");
	int type = NFNL_SUBSYS_NFTABLES << 8 | NFT_MSG_GETCHAIN;
	struct nlmsghdr *request;
	struct nfgenmsg all = {};

	/* Asking would load nf_tables on a host that has only legacy iptables. */
	if (!(visit->needs & NEED_NFTABLES) &&
	    access("/sys/module/nf_tables", F_OK))
		return;
	request = netlink_request(type, NLM_F_DUMP, &all, sizeof(all));
	visit_failed(visit, "nftables chains",
		     netlink_ask(NETLINK_NETFILTER, request, chains, take_chain,
				 visit));
}
