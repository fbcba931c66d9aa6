// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <linux/if_ether.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_conntrack_common.h>

#include "host/firewall/sample.h"
#include "model/flows.h"

/* Makes a scalar field known, if the cell is a number. */
#define take_number(packet, name, text) do {		\
	uint64_t number_;				\
	if (parse_u64(text, &number_))			\
		packet_set(packet, name, number_);	\
} while (0)

/* The bits of @mask in a big-endian field of two bytes. */
static void set_word(struct packet *packet, struct field field, uint16_t value, uint16_t mask)
{
	struct bits bits = packet_bits(packet, field);

	for (int i = 0, shift = 8; i < 2; i++, shift -= 8) {
		bits.value[i] |= (value & mask) >> shift;
		bits.known[i] |= mask >> shift;
	}
}

static void take_word(struct packet *packet, struct field field, const char *text,
		      int shift, uint16_t mask)
{
	uint64_t number;

	if (parse_u64(text, &number))
		set_word(packet, field, number << shift, mask);
}

static void take_address(struct packet *packet, struct field field, const char *text)
{
	struct in6_addr address;

	if (inet_pton(field.len == 4 ? AF_INET : AF_INET6, text, &address) == 1)
		bits_set(packet_bits(packet, field), &address);
}

/* The place of @word in a list, or -1. */
static int place_in(const char *list, const char *word)
{
	const char *next;

	for (int i = 0; (next = next_word(&list)); i++)
		if (streq(next, word))
			return i;
	return -1;
}

static void take_l4proto(struct packet *packet, const char *name, bool ipv6)
{
	int protocol = protocol_named(name);

	/* In IPv6, netfilter looks behind an authentication header. */
	if (ipv6 && streq(name, "ah"))
		return;
	if (protocol >= 0)
		packet_set(packet, l4proto, protocol);
	take_number(packet, l4proto, name);
	packet_set(packet, has_l4proto, true);
	if (!ipv6)
		bits_copy(packet_bits(packet, BYTES(network, 9, 1)),
			  packet_bits(packet, FIELD(l4proto)));
}

static void has_transport_header(struct packet *packet)
{
	packet_set(packet, has_transport, true);
	packet_set(packet, is_later_fragment, false);
}

static void take_flow(struct packet *packet, const struct row *flow, bool ipv6)
{
	packet_set(packet, nfproto, ipv6 ? NFPROTO_IPV6 : NFPROTO_IPV4);
	packet_set(packet, protocol, htons(ipv6 ? ETH_P_IPV6 : ETH_P_IP));
	if (!is_known(cell(flow, "SRC")))
		return;
	set_word(packet, BYTES(network, 0, 2), ipv6 ? 0x6000 : 0x4000, 0xf000);
	take_address(packet, address_field(ipv6, SOURCE), cell(flow, "SRC"));
	take_address(packet, address_field(ipv6, DESTINATION), cell(flow, "DST"));
	take_l4proto(packet, cell(flow, "L4PROTO"), ipv6);
	take_word(packet, SOURCE_PORT, cell(flow, "SPORT"), 0, 0xffff);
	take_word(packet, DESTINATION_PORT, cell(flow, "DPORT"), 0, 0xffff);
	if (is_known(cell(flow, "DPORT")))
		has_transport_header(packet);
}

/* The module names the common ethertypes, and gives the others in hexadecimal. */
static void take_ethertype(struct packet *packet, const char *name)
{
	static const uint16_t numbers[] = {
		ETH_P_ARP, ETH_P_802_2, 0x88cc, ETH_P_SLOW, ETH_P_PAE, ETH_P_MPLS_UC,
		ETH_P_PPP_SES, ETH_P_1588,
	};
	int i = place_in("arp llc lldp slow eapol mpls pppoe ptp", name);

	if (i < 0 && !starts_with(name, "0x"))
		return;
	packet_set(packet, protocol, htons(i < 0 ? strtoul(name, NULL, 16) : numbers[i]));
	packet_set(packet, has_l4proto, false);
	packet_set(packet, has_transport, false);
}

/* The module tells no operation, and no hardware address but the frame's. */
static void take_arp(struct packet *packet, const struct sample *sample)
{
	set_word(packet, BYTES(network, 2, 2), ETH_P_IP, 0xffff);
	if (cell_is(sample->detail, "SMAC", "-"))
		return;
	set_word(packet, BYTES(network, 4, 2), ETH_ALEN << 8 | 4, 0xffff);
	take_address(packet, BYTES(network, 14, 4), cell(sample->flow, "SRC"));
	take_address(packet, BYTES(network, 24, 4), cell(sample->flow, "DST"));
}

static void take_transport(struct packet *packet, const struct sample *sample)
{
	uint64_t all, any;
	uint8_t icmp[2];

	if (sscanf(cell(sample->flow, "ICMP"), "%hhu/%hhu", &icmp[0], &icmp[1]) == 2) {
		bits_set(packet_bits(packet, BYTES(transport, 0, 2)), icmp);
		has_transport_header(packet);
	}
	if (parse_u64(cell(sample->detail, "TCP_ALL"), &all) &&
	    parse_u64(cell(sample->detail, "TCP_ANY"), &any))
		set_word(packet, BYTES(transport, 12, 2), all, 0xff & ~(all ^ any));
}

/* The bits that all the numbers from @low to @high have in common. */
static uint32_t shared_bits(uint32_t low, uint32_t high)
{
	return low == high ? UINT32_MAX : ~(UINT32_MAX >> __builtin_clz(low ^ high));
}

static void take_lengths(struct packet *packet, const struct row *detail, bool ipv6)
{
	uint64_t min, max, header = ipv6 ? 40 : 0;

	if (!parse_u64(cell(detail, "MIN_LEN"), &min) ||
	    !parse_u64(cell(detail, "MAX_LEN"), &max) || min < header || min > max ||
	    max > UINT16_MAX)
		return;
	packet_set(packet, min_len, min);
	packet_set(packet, max_len, max);
	packet->known.len = shared_bits(min, max);
	packet->value.len = min & packet->known.len;
	set_word(packet, BYTES(network, ipv6 ? 4 : 2, 2), min - header,
		 shared_bits(min - header, max - header));
}

static void take_fragment(struct packet *packet, const char *kind, bool ipv6)
{
	enum { DONT = 0x4000, MORE = 0x2000, OFFSET = 0x1fff };
	struct field word = BYTES(network, 6, 2);

	if (is_known(kind))
		packet_set(packet, is_later_fragment, streq(kind, "later"));
	if (ipv6 || !is_known(kind) || streq(kind, "later"))
		return;
	if (streq(kind, "first"))
		set_word(packet, word, MORE, MORE | OFFSET);
	else
		set_word(packet, word, streq(kind, "df") ? DONT : 0, DONT | MORE | OFFSET);
}

static void take_ip_header(struct packet *packet, const struct row *detail)
{
	bool ipv6 = packet->value.nfproto == NFPROTO_IPV6;
	uint64_t header = cell_u64(detail, "L4_OFFSET");

	take_word(packet, BYTES(network, 0, 2), cell(detail, "TOS"), ipv6 ? 4 : 0,
		  ipv6 ? 0x0ff0 : 0x00ff);
	take_word(packet, BYTES(network, ipv6 ? 6 : 7, 2), cell(detail, "TTL"), 0, 0x00ff);
	take_lengths(packet, detail, ipv6);
	take_fragment(packet, cell(detail, "FRAG"), ipv6);
	if (!ipv6 && header)
		set_word(packet, BYTES(network, 0, 2), header / 4 << 8, 0x0f00);
	if (!ipv6 || header != 40)
		return;
	bits_copy(packet_bits(packet, BYTES(network, 6, 1)), packet_bits(packet, FIELD(l4proto)));
	if (has_word("tcp udp icmpv6", cell(detail, "L4PROTO")))
		packet_set(packet, has_extensions, false);
}

static void take_mac(struct packet *packet, struct field field, const char *text)
{
	uint8_t mac[ETH_ALEN];

	if (sscanf(text, "%hhx:%hhx:%hhx:%hhx:%hhx:%hhx", &mac[0], &mac[1], &mac[2],
		   &mac[3], &mac[4], &mac[5]) == ETH_ALEN)
		bits_set(packet_bits(packet, field), mac);
}

/* Rules see a VLAN tag in the header, even if the device has taken it off. */
static void take_link_header(struct packet *packet, const struct sample *sample)
{
	const char *vlan = cell(sample->flow, "VLAN");

	if (cell_is(sample->detail, "SMAC", "-"))
		return;
	packet_set(packet, has_link, true);
	take_mac(packet, BYTES(link, 0, ETH_ALEN), cell(sample->detail, "DMAC"));
	take_mac(packet, BYTES(link, ETH_ALEN, ETH_ALEN), cell(sample->detail, "SMAC"));
	take_word(packet, BYTES(link, 14, 2), vlan, 0, 0x0fff);
	/* A frame of 802.2 has its length where the others have their type. */
	if (!cell_is(sample->drop, "PROTO", "llc"))
		bits_copy(packet_bits(packet, BYTES(link, is_known(vlan) ? 16 : 12, 2)),
			  packet_bits(packet, FIELD(protocol)));
}

void packet_set_untracked(struct packet *packet, uint32_t state)
{
	bits_forget(packet_bits(packet, FIELD(ct)));
	packet_set(packet, has_ct, false);
	packet_set(packet, ct.state, state);
}

/* The reply's tuple is the translated connection, seen from its other end. */
static void take_tuple(struct packet *packet, const struct row *detail, bool reply)
{
	bool ipv6 = packet->value.nfproto == NFPROTO_IPV6;
	enum end initiator = reply ? DESTINATION : SOURCE;

	take_address(packet, tuple_address(ipv6, reply, initiator),
		     cell(detail, reply ? "NAT_SRC" : "ORIG_SRC"));
	take_address(packet, tuple_address(ipv6, reply, !initiator),
		     cell(detail, reply ? "NAT_DST" : "ORIG_DST"));
	if (!bits_are_known(packet_bits(packet, DESTINATION_PORT)))
		return;
	take_word(packet, tuple_port(reply, initiator),
		  cell(detail, reply ? "NAT_SPORT" : "ORIG_SPORT"), 0, 0xffff);
	take_word(packet, tuple_port(reply, !initiator),
		  cell(detail, reply ? "NAT_DPORT" : "ORIG_DPORT"), 0, 0xffff);
}

static void take_connection(struct packet *packet, const struct row *detail)
{
	int state = place_in("established related new", cell(detail, "CT"));
	int direction = place_in("original reply", cell(detail, "CT_DIR"));

	if (cell_is(detail, "CT", "none"))
		packet_set_untracked(packet, NF_CT_STATE_INVALID_BIT);
	if (cell_is(detail, "CT", "untracked"))
		packet_set_untracked(packet, NF_CT_STATE_UNTRACKED_BIT);
	if (state < 0)
		return;
	packet_set(packet, has_ct, true);
	packet_set(packet, ct.state, NF_CT_STATE_BIT(state));
	if (direction >= 0)
		packet_set(packet, ct.direction, direction);
	take_number(packet, ct.status, cell(detail, "CT_STATUS"));
	take_number(packet, ct.mark, cell(detail, "CT_MARK"));
	take_number(packet, ct.zone, cell(detail, "CT_ZONE"));
	bits_copy(packet_bits(packet, FIELD(ct.family)), packet_bits(packet, FIELD(nfproto)));
	/* An ICMP error has the entry of the connection that it is about. */
	if (state != IP_CT_RELATED)
		bits_copy(packet_bits(packet, FIELD(ct.l4proto)),
			  packet_bits(packet, FIELD(l4proto)));
	take_tuple(packet, detail, false);
	take_tuple(packet, detail, true);
}

static void take_marks(struct packet *packet, const struct row *detail)
{
	/* A looped-back packet counts as broadcast or multicast, so it stays unknown. */
	int type = place_in("host broadcast multicast otherhost outgoing", cell(detail, "PKTTYPE"));

	if (type >= 0)
		packet_set(packet, pkttype, type);
	take_number(packet, mark, cell(detail, "MARK"));
	take_number(packet, priority, cell(detail, "PRIORITY"));
}

void sample_packet(const struct sample *sample, struct packet *packet)
{
	const char *proto = cell(sample->drop, "PROTO");

	*packet = (struct packet){};
	/* Behind a second tag, rules see no IP. */
	if (has_word("vlan qinq", proto))
		return;
	take_ethertype(packet, proto);
	if (cell_is(sample->flow, "L4PROTO", "arp"))
		take_arp(packet, sample);
	if (has_word("ipv4 ipv6", proto)) {
		take_flow(packet, sample->flow, streq(proto, "ipv6"));
		take_ip_header(packet, sample->detail);
		take_transport(packet, sample);
		take_connection(packet, sample->detail);
	}
	take_link_header(packet, sample);
	take_marks(packet, sample->detail);
	if (sample->has_our_users)
		take_number(packet, uid, cell(sample->detail, "UID"));
	if (packet->known.uid)
		packet_set(packet, has_socket, true);
}
