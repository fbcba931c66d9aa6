// SPDX-License-Identifier: GPL-2.0
/* The IP addresses of a namespace. */
#include <sys/socket.h>
#include <linux/rtnetlink.h>

#include "host/netlink.h"
#include "host/visit.h"

static const char *scope_name(unsigned int scope)
{
	if (scope == RT_SCOPE_HOST)
		return "host";
	return scope == RT_SCOPE_LINK ? "link" : "global";
}

/* An address that failed its check for duplicates stays tentative too. */
static const char *state_name(unsigned int flags)
{
	if (flags & IFA_F_DADFAILED)
		return "dadfailed";
	if (flags & IFA_F_TENTATIVE && !(flags & IFA_F_OPTIMISTIC))
		return "tentative";
	return flags & IFA_F_DEPRECATED ? "deprecated" : "valid";
}

static void take_address(struct span message, void *context)
{
	struct span attrs = span_skip(message, sizeof(struct ifaddrmsg));
	struct span local = span_attr(attrs, IFA_LOCAL);
	struct ifaddrmsg header;
	struct row *row;

	span_copy(message, &header, sizeof(header));
	if (header.ifa_family != AF_INET && header.ifa_family != AF_INET6)
		return;
	row = visit_add(context, "addresses");
	row_set_u64(row, "IFINDEX", header.ifa_index);
	/* Where both are given, IFA_ADDRESS may be the far end's. */
	row_set(row, "ADDR",
		span_address(local.len ? local : span_attr(attrs, IFA_ADDRESS)));
	row_set_u64(row, "PREFIX", header.ifa_prefixlen);
	row_set(row, "SCOPE", scope_name(header.ifa_scope));
	row_set(row, "STATE", state_name(header.ifa_flags));
	row_set(row, "ORIGIN",
		header.ifa_flags & IFA_F_PERMANENT ? "static" : "dynamic");
}

void gather_addresses(struct visit *visit)
{
	struct ifaddrmsg all = {};
	struct nlmsghdr *request;

	request = netlink_request(RTM_GETADDR, NLM_F_DUMP, &all, sizeof(all));
	visit_failed(visit, "addresses",
		     netlink_ask(NETLINK_ROUTE, request,
				 snapshot_table(visit->snapshot, "addresses"),
				 take_address, visit));
}
