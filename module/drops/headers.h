/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a flow from a packet's bytes. */
#ifndef NDM_DROPS_HEADERS_H
#define NDM_DROPS_HEADERS_H

#include <linux/types.h>

/* How far into a packet, and past how many headers, we look for a flow. */
#define NDM_HEADER_BYTES	256
#define NDM_MAX_VLANS		4
#define NDM_MAX_EXTENSIONS	8

/* This is above any IP protocol number. */
#define NDM_L4_ARP		256

#define NDM_FLOW_IPV4		0x01
#define NDM_FLOW_IPV6		0x02
#define NDM_FLOW_PORTS		0x04
#define NDM_FLOW_ICMP		0x08	/* type and code stand in the ports */
#define NDM_FLOW_VLAN		0x10
#define NDM_FLOW_KNOWN		(NDM_FLOW_IPV4 | NDM_FLOW_IPV6)

/* A flow is part of a hash key, so it has no padding, and unknowns are 0. */
struct ndm_flow {
	u8 src[16];
	u8 dst[16];
	u16 sport;
	u16 dport;
	u16 l4 : 9;
	u16 has : 7;	/* NDM_FLOW_* */
	u16 vlan;	/* the outermost */
};

void ndm_parse_headers(struct ndm_flow *flow, u16 ethertype, const u8 *data,
		       size_t len);

#endif
