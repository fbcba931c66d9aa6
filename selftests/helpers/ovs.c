// SPDX-License-Identifier: GPL-2.0
/* Drops by Open vSwitch, which has reasons of its own, without its daemons. */
#include <arpa/inet.h>
#include <errno.h>
#include <linux/genetlink.h>
#include <linux/if_ether.h>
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

static void add_port(int fd, const struct ovs_header *datapath, __u32 port,
		     const char *name)
{
	__u32 type = OVS_VPORT_TYPE_NETDEV, no_upcalls = 0;
	struct message msg;

	begin(&msg, find_family(fd, OVS_VPORT_FAMILY), OVS_VPORT_CMD_NEW);
	append(&msg, datapath, sizeof(*datapath));
	append_attr(&msg, OVS_VPORT_ATTR_NAME, name, strlen(name) + 1);
	append_attr(&msg, OVS_VPORT_ATTR_TYPE, &type, sizeof(type));
	append_attr(&msg, OVS_VPORT_ATTR_PORT_NO, &port, sizeof(port));
	append_attr(&msg, OVS_VPORT_ATTR_UPCALL_PID, &no_upcalls, sizeof(__u32));
	exchange(fd, &msg);
}

/* A flow's key, and also its mask. */
struct udp_key {
	__u32 in_port;
	__be16 ethertype;
	struct ovs_key_ipv4 ip;
	struct ovs_key_udp udp;
};

static void append_key(struct message *msg, int type, const struct udp_key *key)
{
	struct ovs_key_ethernet any_ethernet = {};
	struct message inner;

	begin(&inner, 0, 0);
	append_attr(&inner, OVS_KEY_ATTR_IN_PORT, &key->in_port, sizeof(__u32));
	append_attr(&inner, OVS_KEY_ATTR_ETHERNET, &any_ethernet, sizeof(any_ethernet));
	append_attr(&inner, OVS_KEY_ATTR_ETHERTYPE, &key->ethertype, sizeof(__be16));
	append_attr(&inner, OVS_KEY_ATTR_IPV4, &key->ip, sizeof(key->ip));
	append_attr(&inner, OVS_KEY_ATTR_UDP, &key->udp, sizeof(key->udp));
	append_attr(msg, type, inner.body,
		    inner.header.nlmsg_len - offsetof(struct message, body));
}

/* What comes to port 1 for that UDP port is sent to @out, or dropped if that is 0. */
static void add_flow(int fd, const struct ovs_header *datapath, int port, __u32 out)
{
	struct udp_key key = {
		1, htons(ETH_P_IP), { .ipv4_proto = IPPROTO_UDP }, { 0, htons(port) },
	};
	struct udp_key mask = { ~0, 0xffff, { .ipv4_proto = 0xff }, { 0, 0xffff } };
	struct {
		struct nlattr attr;
		__u32 port;
	} output = { { sizeof(output), OVS_ACTION_ATTR_OUTPUT }, out };
	struct message msg;

	begin(&msg, find_family(fd, OVS_FLOW_FAMILY), OVS_FLOW_CMD_NEW);
	append(&msg, datapath, sizeof(*datapath));
	append_key(&msg, OVS_FLOW_ATTR_KEY, &key);
	append_key(&msg, OVS_FLOW_ATTR_MASK, &mask);
	append_attr(&msg, OVS_FLOW_ATTR_ACTIONS, &output, out ? sizeof(output) : 0);
	exchange(fd, &msg);
}

static void run_ovs_switch(char **args)
{
	int fd = MUST(socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC));
	struct ovs_header datapath;

	add_datapath(fd, args[0]);
	datapath.dp_ifindex = if_nametoindex(args[0]);
	add_port(fd, &datapath, 1, args[1]);
	add_port(fd, &datapath, 2, args[2]);
	add_flow(fd, &datapath, number(args[3]), 2);
	for (args += 4; *args; args++)
		add_flow(fd, &datapath, number(*args), 0);
}

DEFINE_MODE(ovs_switch, 4, "NAME IN OUT PASSED_PORT [DROPPED_PORT...]\n"
	    "\tAdd a datapath that sends UDP for one port from IN to OUT, and drops others.")
