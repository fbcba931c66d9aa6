// SPDX-License-Identifier: GPL-2.0
/* The only way from the evaluation to the kernel, so a fuzzer can replace it. */
#include <errno.h>
#include <netinet/in.h>
#include <unistd.h>
#include <linux/netfilter/ipset/ip_set.h>

#include "host/firewall/questions.h"

/* About a second's worth. */
#define MAX_QUESTIONS	200000

int ask_kernel(struct ruleset *ruleset, int bus, const struct nlmsghdr *request,
	       void (*take)(struct span payload, void *context), void *context)
{
	struct mnl_socket **socket = bus == NETLINK_ROUTE ? &ruleset->routing :
							    &ruleset->netfilter;
	int error;

	if (++ruleset->nr_questions > MAX_QUESTIONS)
		return E2BIG;
	if (!*socket)
		*socket = mnl_socket_open(bus);
	if (!*socket)
		return errno;
	error = netlink_exchange(*socket, request, take, context);
	/* The rest of a broken dump would be taken for the next answer. */
	if (error && (request->nlmsg_flags & NLM_F_DUMP)) {
		mnl_socket_close(*socket);
		*socket = NULL;
	}
	return error;
}

const char *ask_ipset_name(unsigned int index)
{
	struct ip_set_req_get_set request = {
		.op = IP_SET_OP_GET_BYINDEX,
		.version = 6,	/* the oldest protocol, which every kernel speaks */
		.set.index = index,
	};
	int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), failed;
	socklen_t size = sizeof(request);

	if (fd < 0)
		return "";
	failed = getsockopt(fd, SOL_IP, SO_IP_SET, &request, &size);
	close(fd);
	return failed ? "" : strf("%.*s", IPSET_MAXNAMELEN - 1, request.set.name);
}
