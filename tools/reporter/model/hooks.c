// SPDX-License-Identifier: GPL-2.0
#include "match.h"
#include "model/hooks.h"

const struct hook netfilter_hooks[NR_HOOKS] = {
	{ "ingress", LAYER_NETDEV, 0, ANY_WAY, false,
	  "__netif_receive_skb_core|nf_ingress" },
	{ "prerouting", LAYER_BRIDGE, 0, ANY_WAY, false,
	  "br_handle_frame|nf_hook_bridge_pre|br_nf_pre_routing_finish*" },
	{ "input", LAYER_BRIDGE, 1, ANY_WAY, false, "br_pass_frame_up" },
	{ "forward", LAYER_BRIDGE, 2, ANY_WAY, false,
	  "__br_forward|br_nf_forward_finish" },
	{ "output", LAYER_BRIDGE, 3, ANY_WAY, false, "__br_forward" },
	{ "postrouting", LAYER_BRIDGE, 4, ANY_WAY, false, "br_forward_finish" },
	{ "prerouting", LAYER_IP, 0, INBOUND | THROUGH, false,
	  "ip_rcv|ipv6_rcv|ip*_sublist_rcv|ip*_list_rcv" },
	{ "prerouting", LAYER_IP, 0, ANY_WAY, true,
	  "br_nf_pre_routing|br_nf_pre_routing_ipv6" },
	{ "input", LAYER_IP, 1, INBOUND, false, "ip_local_deliver|ip6_input" },
	{ "forward", LAYER_IP, 2, THROUGH, false,
	  "ip_forward|ip6_forward|ipmr_queue_xmit|ip6mr_forward2" },
	{ "forward", LAYER_IP, 2, ANY_WAY, true, "br_nf_forward|br_nf_forward_ip*" },
	{ "output", LAYER_IP, 3, OUTBOUND, false,
	  "*ip*_local_out|ip6_xmit|raw*_send*|ndisc_send_skb|mld_sendpack|ip_vs_*xmit*" },
	{ "postrouting", LAYER_IP, 4, THROUGH | OUTBOUND, false,
	  "ip_output|ip6_output|ip_mc_output|xfrm4_output|xfrm6_output" },
	{ "postrouting", LAYER_IP, 4, ANY_WAY, true, "br_nf_post_routing" },
	{ "input", LAYER_ARP, 0, ANY_WAY, false, "arp_rcv" },
	{ "output", LAYER_ARP, 1, ANY_WAY, false, "arp_xmit|arp_send_dst" },
	{ "egress", LAYER_NETDEV, 1, ANY_WAY, false, "__dev_queue_xmit|nf_hook_egress" },
};

/* What lies between a hook's caller and the drop. */
#define INSIDE_NETFILTER \
	"nft_*|nf_hook_slow*|nf_nat_*|nf_route_table_hook*|br_nf_hook_thresh|NF_HOOK*|nf_hook"

unsigned int hooks_in_stack(const char *stack)
{
	char *rest = strf("%s", stack), *frame;
	unsigned int found = 0;

	while ((frame = strsep(&rest, ";"))) {
		frame[strcspn(frame, ".+")] = '\0';
		if (!matches(INSIDE_NETFILTER, frame))
			break;
	}
	for (size_t i = 0; frame && i < NR_HOOKS; i++)
		if (matches(netfilter_hooks[i].callers, frame))
			found |= 1 << i;
	return found;
}

const char *hook_family(const struct hook *hook)
{
	static const char names[][7] = {
		[LAYER_NETDEV] = "netdev",	[LAYER_BRIDGE] = "bridge",
		[LAYER_IP] = "inet",		[LAYER_ARP] = "arp",
	};

	return names[hook->layer];
}

const char *hook_label(const struct hook *hook)
{
	return strf("%s/%s", hook->bridged ? "br_netfilter" : hook_family(hook), hook->name);
}

const char *hook_words(const struct hook *hook)
{
	return hook->layer == LAYER_IP ? hook->name :
	       strf("%s %s", hook_family(hook), hook->name);
}
