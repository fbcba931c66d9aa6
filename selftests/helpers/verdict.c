// SPDX-License-Identifier: GPL-2.0
/* A program behind a firewall's "queue" rule. */
#include <netinet/in.h>
#include <unistd.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nfnetlink_queue.h>
#include <linux/netlink.h>

#include "traffic.h"

/* A message for queue 0, with one attribute. */
struct request {
	struct nlmsghdr header;
	struct nfgenmsg queue;
	struct nlattr attribute;
	union {
		struct nfqnl_msg_config_cmd command;
		struct nfqnl_msg_config_params params;
		struct nfqnl_msg_verdict_hdr verdict;
	};
};

static void tell_queue(int fd, int type, int attribute, struct request request)
{
	request.header.nlmsg_len = sizeof(request);
	request.header.nlmsg_type = NFNL_SUBSYS_QUEUE << 8 | type;
	request.header.nlmsg_flags = NLM_F_REQUEST;
	request.attribute.nla_type = attribute;
	request.attribute.nla_len = NLA_HDRLEN + sizeof(request.verdict);
	MUST(write(fd, &request, sizeof(request)));
}

static void run_verdict(char **args)
{
	int fd = MUST(socket(AF_NETLINK, SOCK_RAW, NETLINK_NETFILTER));

	tell_queue(fd, NFQNL_MSG_CONFIG, NFQA_CFG_CMD,
		   (struct request){ .command.command = NFQNL_CFG_CMD_BIND });
	tell_queue(fd, NFQNL_MSG_CONFIG, NFQA_CFG_PARAMS,
		   (struct request){ .params.copy_mode = NFQNL_COPY_META });
	become_daemon();
	if (option("stuck", 0))
		pause();
	/* A queue numbers its packets from 1. */
	for (uint32_t id = 1; read(fd, payload, sizeof(payload)) > 0; id++)
		tell_queue(fd, NFQNL_MSG_VERDICT, NFQA_VERDICT_HDR,
			   (struct request){ .verdict = { htonl(NF_DROP), htonl(id) } });
}

DEFINE_MODE(verdict, 0, "[stuck=0]\n"
	    "\tA daemon that drops what netfilter's queue 0 gets, or never answers.")
