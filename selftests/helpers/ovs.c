// SPDX-License-Identifier: GPL-2.0
/* Drops by Open vSwitch, which has reasons of its own, without its daemons. */
#include <errno.h>
#include <linux/genetlink.h>
#include <linux/openvswitch.h>
#include <net/if.h>
#include <string.h>

#include "traffic.h"

struct message {
	struct nlmsghdr header;
	struct genlmsghdr genl;
	char body[4096];
};

static void append(struct message *msg, const void *data, size_t len)
{
	if (len)
		memcpy((char *)msg + msg->header.nlmsg_len, data, len);
	msg->header.nlmsg_len += NLA_ALIGN(len);
}

static void append_attr(struct message *msg, int type, const void *data,
			size_t len)
{
	struct nlattr attr = { .nla_len = NLA_HDRLEN + len, .nla_type = type };

	append(msg, &attr, sizeof(attr));
	append(msg, data, len);
}

static void begin(struct message *msg, int family, int command)
{
	*msg = (struct message){
		.header.nlmsg_len = offsetof(struct message, body),
		.header.nlmsg_type = family,
		.header.nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK,
		.genl = { .cmd = command, .version = OVS_DATAPATH_VERSION },
	};
}

/* Sends @msg, and leaves the kernel's first answer in it. */
static void exchange(int fd, struct message *msg)
{
	MUST(send(fd, msg, msg->header.nlmsg_len, 0));
	MUST(recv(fd, msg, sizeof(*msg), 0));
	if (msg->header.nlmsg_type != NLMSG_ERROR)
		return;
	errno = -((struct nlmsgerr *)NLMSG_DATA(msg))->error;
	if (errno)
		err(1, "netlink");
}

static int find_family(int fd, const char *name)
{
	struct message msg;
	struct nlattr *attr;

	begin(&msg, GENL_ID_CTRL, CTRL_CMD_GETFAMILY);
	msg.header.nlmsg_flags = NLM_F_REQUEST;
	append_attr(&msg, CTRL_ATTR_FAMILY_NAME, name, strlen(name) + 1);
	exchange(fd, &msg);
	attr = (struct nlattr *)msg.body;
	while (attr->nla_type != CTRL_ATTR_FAMILY_ID)
		attr = (void *)attr + NLA_ALIGN(attr->nla_len);
	return *(__u16 *)(attr + 1);
}

static void add_datapath(int fd, const char *name)
{
	struct ovs_header none = {};
	struct message msg;
	__u32 no_upcalls = 0;

	begin(&msg, find_family(fd, OVS_DATAPATH_FAMILY), OVS_DP_CMD_NEW);
	append(&msg, &none, sizeof(none));
	append_attr(&msg, OVS_DP_ATTR_NAME, name, strlen(name) + 1);
	append_attr(&msg, OVS_DP_ATTR_UPCALL_PID, &no_upcalls, sizeof(__u32));
	exchange(fd, &msg);
}

static void run_ovs(char **args)
{
	int fd = MUST(socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC));
	int family = find_family(fd, OVS_PACKET_FAMILY);
	unsigned char frame[60] = { [12] = 0x88, 0xb5 };
	struct {
		struct nlattr attr;
		__u32 port;
	} key = { { sizeof(key), OVS_KEY_ATTR_IN_PORT }, OVSP_LOCAL };
	struct ovs_header datapath;
	struct message msg;

	add_datapath(fd, args[0]);
	datapath.dp_ifindex = if_nametoindex(args[0]);
	while (next_round()) {
		begin(&msg, family, OVS_PACKET_CMD_EXECUTE);
		append(&msg, &datapath, sizeof(datapath));
		append_attr(&msg, OVS_PACKET_ATTR_PACKET, frame, sizeof(frame));
		append_attr(&msg, OVS_PACKET_ATTR_KEY, &key, sizeof(key));
		append_attr(&msg, OVS_PACKET_ATTR_ACTIONS, NULL, 0);
		exchange(fd, &msg);
	}
}

DEFINE_MODE(ovs, 1, "NAME " ROUNDS "\n"
	    "\tAdd a datapath, and give it packets with no action to take.")
