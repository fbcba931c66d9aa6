// SPDX-License-Identifier: GPL-2.0
/* The input is an ethertype, and the packet that follows it. */
#include "drops/headers.h"
#include "fuzz.h"

/* From a copy of just that size, so that one byte too far is caught. */
static struct ndm_flow parse(u16 ethertype, const u8 *packet, size_t len)
{
	u8 *copy = memcpy(malloc(len), packet, len);
	struct ndm_flow flow = {};

	ndm_parse_headers(&flow, ethertype, copy, len);
	free(copy);
	return flow;
}

/* A flow is a hash key, so what is unknown must be 0. */
static void check_unknown_is_zero(const struct ndm_flow *flow, size_t known)
{
	for (size_t i = known; i < sizeof(flow->src); i++)
		assert(!flow->src[i] && !flow->dst[i]);
	assert(known || !flow->l4);
	assert(flow->has & NDM_FLOW_VLAN ? flow->vlan < 4096 : !flow->vlan);
	if (flow->has & (NDM_FLOW_PORTS | NDM_FLOW_ICMP))
		assert(known);
	else
		assert(!flow->sport && !flow->dport);
}

/* Cutting a packet may hide a field, but never changes one. */
static void check_cut(const struct ndm_flow *whole, const struct ndm_flow *cut)
{
	assert(!(cut->has & ~whole->has));
	if (cut->has & NDM_FLOW_VLAN)
		assert(cut->vlan == whole->vlan);
	if (cut->has & NDM_FLOW_KNOWN)
		assert(cut->l4 == whole->l4 &&
		       !memcmp(cut->src, whole->src, sizeof(cut->src)) &&
		       !memcmp(cut->dst, whole->dst, sizeof(cut->dst)));
	if (cut->has & (NDM_FLOW_PORTS | NDM_FLOW_ICMP))
		assert(cut->sport == whole->sport && cut->dport == whole->dport);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct ndm_flow flow, cut;
	size_t address_len = 0;
	u16 ethertype;

	if (size < 2)
		return 0;
	ethertype = data[0] << 8 | data[1];
	data += 2;
	size -= 2;

	flow = parse(ethertype, data, size);
	if (flow.has & NDM_FLOW_KNOWN) {
		address_len = flow.has & NDM_FLOW_IPV4 ? 4 : 16;
		assert(memmem(data, size, flow.src, address_len));
		assert(memmem(data, size, flow.dst, address_len));
	}
	check_unknown_is_zero(&flow, address_len);
	for (size_t len = 0; len < size && len < NDM_HEADER_BYTES; len++) {
		cut = parse(ethertype, data, len);
		check_cut(&flow, &cut);
	}
	return 0;
}
