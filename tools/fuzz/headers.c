// SPDX-License-Identifier: GPL-2.0
/* The input is an ethertype, and the packet that follows it. */
#include "drops/headers.h"
#include "fuzz.h"

struct parsed {
	struct ndm_flow flow;
	struct ndm_headers headers;
};

/* From a copy of just that size, so that one byte too far is caught. */
static struct parsed parse(u16 ethertype, const u8 *packet, size_t len)
{
	u8 *copy = memcpy(malloc(len), packet, len);
	struct parsed parsed = {};

	ndm_parse_headers(&parsed.flow, &parsed.headers, ethertype, copy, len);
	free(copy);
	return parsed;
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

/* Each of the IP fields is found where the offsets say that it is. */
static void check_ip(const struct parsed *parsed, const u8 *data, size_t size)
{
	const struct ndm_headers *headers = &parsed->headers;
	size_t l4 = headers->tags_len + headers->l4_offset;
	const struct ndm_flow *flow = &parsed->flow;
	const u8 *ip = data + headers->tags_len;

	assert(l4 <= size);
	assert(headers->is_ip == (flow->has & NDM_FLOW_KNOWN && flow->l4 != NDM_L4_ARP));
	if (headers->is_ip)
		assert(headers->ttl == ip[flow->has & NDM_FLOW_IPV4 ? 8 : 7]);
	if (flow->has & NDM_FLOW_PORTS)
		assert(headers->fragment != NDM_FRAG_LATER &&
		       flow->sport == (data[l4] << 8 | data[l4 + 1]));
	if (headers->has_tcp_flags)
		assert(flow->l4 == IPPROTO_TCP && flow->has & NDM_FLOW_PORTS &&
		       headers->tcp_flags == data[l4 + 13]);
}

static void check_cut_ip(const struct ndm_headers *whole, const struct ndm_headers *cut)
{
	if (cut->is_ip)
		assert(cut->ip_len == whole->ip_len && cut->tos == whole->tos &&
		       cut->l4_offset == whole->l4_offset &&
		       cut->fragment == whole->fragment);
	assert(whole->has_tcp_flags || !cut->has_tcp_flags);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct parsed whole, cut;
	struct ndm_flow flow;
	size_t address_len = 0;
	u16 ethertype;

	if (size < 2)
		return 0;
	ethertype = data[0] << 8 | data[1];
	data += 2;
	size -= 2;

	whole = parse(ethertype, data, size);
	check_ip(&whole, data, size);
	flow = whole.flow;
	if (flow.has & NDM_FLOW_KNOWN) {
		address_len = flow.has & NDM_FLOW_IPV4 ? 4 : 16;
		assert(memmem(data, size, flow.src, address_len));
		assert(memmem(data, size, flow.dst, address_len));
	}
	check_unknown_is_zero(&flow, address_len);
	for (size_t len = 0; len < size && len < NDM_HEADER_BYTES; len++) {
		cut = parse(ethertype, data, len);
		check_ip(&cut, data, len);
		check_cut(&flow, &cut.flow);
		check_cut_ip(&whole.headers, &cut.headers);
	}
	return 0;
}
