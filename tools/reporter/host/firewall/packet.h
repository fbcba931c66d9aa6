/* SPDX-License-Identifier: GPL-2.0 */
/* What rules can test of a packet, as far as it is known. */
#ifndef HOST_FIREWALL_PACKET_H
#define HOST_FIREWALL_PACKET_H

#include "host/firewall/bits.h"

#define DEVICE_NAME_SIZE	16

/* All zeroes if the hook has no such device. */
struct device_fields {
	uint32_t index;
	char name[DEVICE_NAME_SIZE];
};

struct tuple_fields {
	uint8_t src[16], dst[16];
	uint16_t sport, dport;
};

/* Each field has the size and byte order that it has in an nftables register. */
struct fields {
	uint8_t nothing;	/* so that no field has the offset of NO_FIELD */
	uint8_t has_link, has_l4proto, has_transport, has_ct, has_socket;
	uint8_t has_bridge_info;
	uint8_t has_extensions;	/* of IPv6; known only if there are none */
	uint8_t nfproto, l4proto, pkttype, is_later_fragment;
	uint16_t protocol, in_type;
	uint8_t link[18], network[40], transport[20];
	uint32_t len, min_len, max_len, priority, mark, uid;
	uint8_t reverse_path;	/* only labels the tests that check it */
	uint8_t in_vrf;
	struct device_fields in, out;
	struct device_fields in_bridge, out_bridge;	/* in the bridge family */
	struct device_fields in_port, out_port;		/* under br_netfilter */
	struct {
		uint32_t state, status, mark;
		uint16_t zone;
		uint8_t direction, family, l4proto;
		struct tuple_fields tuples[2];
	} ct;
	uint32_t end;		/* lets a word be read at any field */
};

struct packet {
	struct fields value, known;
};

struct field {
	uint16_t offset, len;
};

#define FIELD(name) \
	((struct field){ offsetof(struct fields, name), \
			 sizeof(((struct fields *)0)->name) })
#define BYTES(name, offset, len) \
	((struct field){ offsetof(struct fields, name) + (offset), len })
#define NO_FIELD	((struct field){})
#define ALL_FIELDS	((struct field){ 0, sizeof(struct fields) })
#define SOURCE_PORT		BYTES(transport, 0, 2)
#define DESTINATION_PORT	BYTES(transport, 2, 2)
#define TCP_FLAGS		BYTES(transport, 13, 1)

/* Makes one of the scalar fields known. */
#define packet_set(packet, name, to) \
	((packet)->value.name = (to), (packet)->known.name = -1)

static inline bool is_part_of(struct field part, struct field whole)
{
	return part.offset >= whole.offset && part.offset < whole.offset + whole.len;
}

static inline struct bits packet_bits(const struct packet *packet,
				      struct field field)
{
	return (struct bits){ (uint8_t *)&packet->value + field.offset,
			      (uint8_t *)&packet->known + field.offset,
			      field.len };
}

/* Of a field that is 0 or 1, such as has_ct. */
static inline enum truth packet_flag(const struct packet *packet,
				     struct field field)
{
	struct bits bits = packet_bits(packet, field);

	return *bits.known ? truth_of(*bits.value) : MAYBE;
}

static inline void packet_join(struct packet *to, const struct packet *other)
{
	bits_join(packet_bits(to, ALL_FIELDS), packet_bits(other, ALL_FIELDS));
}

enum end { SOURCE, DESTINATION };

static inline struct field address_field(bool ipv6, enum end end)
{
	return ipv6 ? BYTES(network, 8 + 16 * end, 16) :
		      BYTES(network, 12 + 4 * end, 4);
}

static inline struct field port_field(enum end end)
{
	return BYTES(transport, 2 * end, 2);
}

static inline struct field ttl_field(bool ipv6)
{
	return BYTES(network, ipv6 ? 7 : 8, 1);
}

static inline struct field tuple_address(bool ipv6, bool reply, enum end end)
{
	return BYTES(ct.tuples[0].src, reply * sizeof(struct tuple_fields) + 16 * end,
		     ipv6 ? 16 : 4);
}

static inline struct field tuple_port(bool reply, enum end end)
{
	return BYTES(ct.tuples[0].sport, reply * sizeof(struct tuple_fields) + 2 * end, 2);
}

#endif
