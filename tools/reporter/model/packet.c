// SPDX-License-Identifier: GPL-2.0
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <netinet/in.h>
#include <stdlib.h>

#include "model/address.h"
#include "model/packet.h"

#define VLAN_TAG_LEN	4
#define IPV4_LEN	20
#define IPV6_LEN	40
#define EXTENSION_LEN	8
#define ARP_LEN		8

/*
 * A capture knows only these five types. If the module gives another, or is too
 * old to give one, the destination's MAC address is all that there is to go by.
 */
static uint8_t packet_type(const struct row *row, const uint8_t *data, size_t len)
{
	static const char names[][10] = {
		[PACKET_HOST] = "host",
		[PACKET_BROADCAST] = "broadcast",
		[PACKET_MULTICAST] = "multicast",
		[PACKET_OTHERHOST] = "otherhost",
		[PACKET_OUTGOING] = "outgoing",
	};

	for (size_t type = 0; type < ARRAY_SIZE(names); type++)
		if (cell_is(row, "PKTTYPE", names[type]))
			return type;
	if (!cell_is(row, "LINK", "ether") || len < ETH_ALEN || !(data[0] & 1))
		return PACKET_HOST;
	return memcmp(data, "\xff\xff\xff\xff\xff\xff", ETH_ALEN) ? PACKET_MULTICAST :
								    PACKET_BROADCAST;
}

struct packet packet_decode(const struct row *row)
{
	const char *hex = cell(row, "DATA");
	size_t len = strspn(hex, "0123456789abcdefABCDEF") / 2;
	uint8_t *data = arena_alloc(&scratch, len);

	for (size_t i = 0; i < len; i++, hex += 2)
		data[i] = strtoul((char[]){ hex[0], hex[1], '\0' }, NULL, 16);
	return (struct packet){
		.data = data,
		.captured = len,
		.len = cell_u64(row, "LEN"),
		.ethertype = strtoul(cell(row, "ETHERTYPE"), NULL, 16),
		.has_ethernet = cell_is(row, "LINK", "ether"),
		.type = packet_type(row, data, len),
	};
}

/* Returns @len bytes at @offset, or NULL if the capture ends before them. */
static const uint8_t *bytes_at(const struct packet *packet, size_t offset,
			       size_t len)
{
	return offset + len <= packet->captured ? packet->data + offset : NULL;
}

static uint16_t be16(const uint8_t *bytes)
{
	return bytes[0] << 8 | bytes[1];
}

static void set_address(struct row *ends, const char *column,
			const uint8_t *bytes, size_t size)
{
	if (bytes)
		row_set(ends, column, address_text(bytes, size));
}

static void read_ports(struct row *ends, const uint8_t *ports, uint8_t protocol)
{
	if (!ports || (protocol != IPPROTO_TCP && protocol != IPPROTO_UDP &&
		       protocol != IPPROTO_UDPLITE && protocol != IPPROTO_SCTP))
		return;
	row_set_u64(ends, "SPORT", be16(ports));
	row_set_u64(ends, "DPORT", be16(ports + 2));
}

static void read_ipv4(struct row *ends, const struct packet *packet, size_t at)
{
	const uint8_t *ip = bytes_at(packet, at, IPV4_LEN);
	size_t len = ip ? (ip[0] & 0x0f) * 4 : 0;

	if (len < IPV4_LEN || ip[0] >> 4 != 4)
		return;
	set_address(ends, "SRC", ip + 12, 4);
	set_address(ends, "DST", ip + 16, 4);
	/* Only the fragment at offset 0 has the ports. */
	if (!(be16(ip + 6) & 0x1fff))
		read_ports(ends, bytes_at(packet, at + len, 4), ip[9]);
}

static void read_ipv6(struct row *ends, const struct packet *packet, size_t at)
{
	const uint8_t *ip = bytes_at(packet, at, IPV6_LEN), *extension;
	uint8_t next;

	if (!ip || ip[0] >> 4 != 6)
		return;
	set_address(ends, "SRC", ip + 8, 16);
	set_address(ends, "DST", ip + 24, 16);
	at += IPV6_LEN;
	for (next = ip[6]; next == IPPROTO_HOPOPTS || next == IPPROTO_ROUTING ||
	     next == IPPROTO_DSTOPTS || next == IPPROTO_FRAGMENT; next = extension[0]) {
		bool is_fragment = next == IPPROTO_FRAGMENT;

		extension = bytes_at(packet, at, EXTENSION_LEN);
		if (!extension || (is_fragment && be16(extension + 2) >> 3))
			return;
		at += EXTENSION_LEN * (is_fragment ? 1 : 1 + extension[1]);
	}
	read_ports(ends, bytes_at(packet, at, 4), next);
}

/* Each of the two protocol addresses follows a hardware address. */
static void read_arp(struct row *ends, const struct packet *packet, size_t at)
{
	const uint8_t *arp = bytes_at(packet, at, ARP_LEN);

	if (!arp || be16(arp + 2) != ETH_P_IP || arp[5] != 4)
		return;
	at += ARP_LEN + arp[4];
	set_address(ends, "SRC", bytes_at(packet, at, 4), 4);
	set_address(ends, "DST", bytes_at(packet, at + 4 + arp[4], 4), 4);
}

/* Returns the ethertype that ends at @offset, or 0 if it was not captured. */
static uint16_t type_before(const struct packet *packet, size_t offset)
{
	const uint8_t *type = bytes_at(packet, offset - 2, 2);

	return type ? be16(type) : 0;
}

struct row *packet_add_ends(struct table *ends, const struct row *row)
{
	struct packet packet = packet_decode(row);
	size_t at = packet.has_ethernet ? ETH_HLEN : 0;
	uint16_t type = at ? type_before(&packet, at) : packet.ethertype;
	struct row *added = table_add(ends);

	row_set(added, "ID", cell(row, "ID"));
	while (type == ETH_P_8021Q || type == ETH_P_8021AD) {
		at += VLAN_TAG_LEN;
		type = type_before(&packet, at);
	}
	if (type == ETH_P_IP)
		read_ipv4(added, &packet, at);
	else if (type == ETH_P_IPV6)
		read_ipv6(added, &packet, at);
	else if (type == ETH_P_ARP)
		read_arp(added, &packet, at);
	return added;
}
