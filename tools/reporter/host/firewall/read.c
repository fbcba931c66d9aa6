// SPDX-License-Identifier: GPL-2.0
/* Reading the rules of nftables and of iptables-legacy, without waking either. */
#include <errno.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <unistd.h>
#include <linux/netfilter/nf_tables.h>
#include <linux/netfilter/nfnetlink.h>
#include <linux/netfilter_ipv4/ip_tables.h>

#include "host/firewall/questions.h"
#include "model/file.h"

#define READ_TRIES	5

static void take_generation(struct span message, void *generation)
{
	struct span attrs = span_skip(message, sizeof(struct nfgenmsg));

	*(uint32_t *)generation = span_be32(span_attr(attrs, NFTA_GEN_ID));
}

static int ask_nftables(struct ruleset *ruleset, int message, int flags,
			void (*take)(struct span, void *), void *context)
{
	return ask_kernel(ruleset, NETLINK_NETFILTER,
			  netfilter_request(NFNL_SUBSYS_NFTABLES, message, flags, 0),
			  take, context);
}

static bool has_new_generation(struct ruleset *ruleset)
{
	uint32_t now = ruleset->generation;

	if (now)
		ask_nftables(ruleset, NFT_MSG_GETGEN, 0, take_generation, &now);
	return now != ruleset->generation;
}

/* Returns EINTR if a commit came between the dumps. */
static int read_nftables(struct ruleset *ruleset)
{
	int error;

	error = ask_nftables(ruleset, NFT_MSG_GETGEN, 0, take_generation,
			     &ruleset->generation);
	/* That is how a kernel without nftables answers. */
	if (error == EINVAL || error == EPROTONOSUPPORT)
		return 0;
	error = error ?:
		ask_nftables(ruleset, NFT_MSG_GETTABLE, NLM_F_DUMP, nft_take_table, ruleset) ?:
		ask_nftables(ruleset, NFT_MSG_GETCHAIN, NLM_F_DUMP, nft_take_chain, ruleset) ?:
		ask_nftables(ruleset, NFT_MSG_GETRULE, NLM_F_DUMP, nft_take_rule, ruleset);
	nft_find_tools(ruleset);
	return !error && has_new_generation(ruleset) ? EINTR : error;
}

/* IPv6 has the same requests and headers, at its own level. Returns 0 or an errno. */
static int ask_legacy(uint8_t family, int request, void *answer, socklen_t size)
{
	bool ipv4 = family == NFPROTO_IPV4;
	int fd = socket(ipv4 ? AF_INET : AF_INET6, SOCK_DGRAM | SOCK_CLOEXEC, 0), error;

	if (fd < 0)
		return errno;
	error = getsockopt(fd, ipv4 ? IPPROTO_IP : IPPROTO_IPV6, request, answer, &size) ?
		errno : 0;
	close(fd);
	return error;
}

static int describe_legacy_table(uint8_t family, const char *name, struct ipt_getinfo *info)
{
	*info = (struct ipt_getinfo){};
	snprintf(info->name, sizeof(info->name), "%s", name);
	return ask_legacy(family, IPT_SO_GET_INFO, info, sizeof(*info));
}

static int read_legacy_table(struct ruleset *ruleset, uint8_t family, const char *name)
{
	struct ipt_get_entries *table;
	struct ipt_getinfo info;
	int error = describe_legacy_table(family, name, &info);

	if (error)
		return error;
	table = xalloc(1, sizeof(*table) + info.size);
	memcpy(table->name, info.name, sizeof(table->name));
	table->size = info.size;
	error = ask_legacy(family, IPT_SO_GET_ENTRIES, table, sizeof(*table) + info.size);
	if (!error)
		legacy_take_table(ruleset, family, &info,
				  (struct span){ (char *)table->entrytable, info.size });
	free(table);
	return error == EAGAIN ? EINTR : error;
}

/* To ask for a table that is not in the list would create it. */
static int read_legacy(struct ruleset *ruleset, uint8_t family, const char *list)
{
	char *names = file_read_value(list), *name;
	int error = 0;

	if (!names || !*names)
		return names || errno == ENOENT ? 0 : errno;
	while (!error && (name = strsep(&names, "\n")))
		error = read_legacy_table(ruleset, family, name);
	return error;
}

/* iptables-legacy has no generation, so its table's size must do. */
bool table_has_moved(struct ruleset *ruleset, const struct rule_table *table)
{
	struct ipt_getinfo info;

	if (table->tool != TOOL_IPTABLES_LEGACY)
		return has_new_generation(ruleset);
	return describe_legacy_table(table->family, table->name, &info) ||
	       info.size != table->legacy_size;
}

int ruleset_read(struct ruleset *ruleset, bool nftables_is_there)
{
	int error = EINTR;

	for (int i = 0; i < READ_TRIES && error == EINTR; i++) {
		ruleset_free(ruleset);
		error = (nftables_is_there ? read_nftables(ruleset) : 0) ?:
			read_legacy(ruleset, NFPROTO_IPV4, "/proc/net/ip_tables_names") ?:
			read_legacy(ruleset, NFPROTO_IPV6, "/proc/net/ip6_tables_names");
	}
	return error;
}
