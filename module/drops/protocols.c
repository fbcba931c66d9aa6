// SPDX-License-Identifier: GPL-2.0
#include <linux/if_ether.h>
#include <linux/in.h>
#include <linux/in6.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "drops/headers.h"
#include "drops/key.h"
#include "drops/protocols.h"

static const struct {
	u16 ethertype;
	const char *name;
} ethertypes[] = {
	{ ETH_P_IP, "ipv4" },
	{ ETH_P_IPV6, "ipv6" },
	{ 0, "-" },
	{ ETH_P_ARP, "arp" },
	{ ETH_P_8021Q, "vlan" },
	{ ETH_P_8021AD, "qinq" },
	{ ETH_P_802_2, "llc" },
	{ ETH_P_LLDP, "lldp" },
	{ ETH_P_SLOW, "slow" },
	{ ETH_P_PAE, "eapol" },
	{ ETH_P_MPLS_UC, "mpls" },
	{ ETH_P_PPP_SES, "pppoe" },
	{ ETH_P_1588, "ptp" },
};

static const struct {
	u16 number;
	const char *name;
} l4_protocols[] = {
	{ IPPROTO_TCP, "tcp" },
	{ IPPROTO_UDP, "udp" },
	{ IPPROTO_ICMP, "icmp" },
	{ IPPROTO_ICMPV6, "icmpv6" },
	{ IPPROTO_IGMP, "igmp" },
	{ IPPROTO_IPIP, "ipip" },
	{ IPPROTO_GRE, "gre" },
	{ IPPROTO_ESP, "esp" },
	{ IPPROTO_AH, "ah" },
	{ IPPROTO_SCTP, "sctp" },
	{ IPPROTO_UDPLITE, "udplite" },
	{ NDM_L4_ARP, "arp" },
};

/* Return the name of a drop key's protocol, or NULL. Any context. */
const char *ndm_proto_name(u32 proto)
{
	int i;

	if (proto == NDM_PROTO_MANY)
		return "*";
	for (i = 0; i < ARRAY_SIZE(ethertypes); i++)
		if (ntohs((__force __be16)proto) == ethertypes[i].ethertype)
			return ethertypes[i].name;
	return NULL;
}

/* Return the name of a flow's protocol, or NULL. */
const char *ndm_l4_name(u32 l4)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(l4_protocols); i++)
		if (l4_protocols[i].number == l4)
			return l4_protocols[i].name;
	return NULL;
}

/* Return the number of a protocol named in any letter case, or -EINVAL. */
int ndm_l4_number(const char *name)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(l4_protocols); i++)
		if (!strcasecmp(l4_protocols[i].name, name))
			return l4_protocols[i].number;
	return -EINVAL;
}
