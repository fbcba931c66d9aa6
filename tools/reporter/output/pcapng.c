// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <linux/if_ether.h>
#include <net/if_arp.h>

#include "output/pcapng.h"

#define BLOCK_SECTION		0x0a0d0d0a
#define BLOCK_INTERFACE		1
#define BLOCK_PACKET		6
#define BYTE_ORDER_MAGIC	0x1a2b3c4d
#define OPTION_COMMENT		1
#define OPTION_TSRESOL		9
#define NANOSECONDS		9
#define LINKTYPE_LINUX_SLL2	276
#define COMMENT_MAX_BYTES	4096

/* This header is big-endian, while the blocks around it are in the host's order. */
struct sll2 {
	uint16_t protocol, reserved;
	uint32_t ifindex;	/* 0: readers would name it from their own host */
	uint16_t hardware;
	uint8_t packet_type, address_len, address[8];
};

static uint32_t padded(uint32_t len)
{
	return (len + 3) & ~3U;
}

static void put_u32(FILE *out, uint32_t value)
{
	fwrite(&value, sizeof(value), 1, out);
}

static void put_u16s(FILE *out, uint16_t first, uint16_t second)
{
	fwrite((uint16_t[]){ first, second }, sizeof(first), 2, out);
}

static void put_padded(FILE *out, const void *data, uint32_t len)
{
	fwrite(data, 1, len, out);
	fwrite("\0\0\0", 1, padded(len) - len, out);
}

/* Returns the block's whole length, which must also end it. */
static uint32_t begin_block(FILE *out, uint32_t type, uint32_t body_len)
{
	put_u32(out, type);
	put_u32(out, body_len + 12);
	return body_len + 12;
}

void pcapng_begin(FILE *out)
{
	uint32_t len = begin_block(out, BLOCK_SECTION, 16);

	put_u32(out, BYTE_ORDER_MAGIC);
	put_u16s(out, 1, 0);		/* version */
	put_u32(out, UINT32_MAX);	/* the section's length is not given */
	put_u32(out, UINT32_MAX);
	put_u32(out, len);

	len = begin_block(out, BLOCK_INTERFACE, 20);
	put_u16s(out, LINKTYPE_LINUX_SLL2, 0);
	put_u32(out, 0);		/* no snap length */
	put_u16s(out, OPTION_TSRESOL, 1);
	put_padded(out, (uint8_t[]){ NANOSECONDS }, 1);
	put_u32(out, 0);		/* no more options */
	put_u32(out, len);
}

/* Returns how many bytes of the packet's data @header stands for. */
static uint32_t fill_header(struct sll2 *header, const struct packet *packet)
{
	const uint8_t *frame = packet->data;
	uint16_t type;

	*header = (struct sll2){
		.protocol = htobe16(packet->ethertype),
		.hardware = htobe16(packet->has_ethernet ? ARPHRD_ETHER :
							   ARPHRD_NONE),
		.packet_type = packet->type,
	};
	if (!packet->has_ethernet)
		return 0;
	if (packet->captured < ETH_HLEN)
		return ETH_HLEN;
	type = frame[2 * ETH_ALEN] << 8 | frame[2 * ETH_ALEN + 1];
	header->protocol = htobe16(type < ETH_P_802_3_MIN ? ETH_P_802_2 : type);
	header->address_len = ETH_ALEN;
	memcpy(header->address, frame + ETH_ALEN, ETH_ALEN);
	return ETH_HLEN;
}

void pcapng_add(FILE *out, const struct packet *packet)
{
	uint32_t comment_len = strnlen(packet->comment, COMMENT_MAX_BYTES);
	uint32_t link_len, captured, whole, len;
	struct sll2 header;

	link_len = fill_header(&header, packet);
	captured = packet->captured > link_len ? packet->captured - link_len : 0;
	whole = packet->len > link_len + captured ? packet->len - link_len :
						    captured;
	len = begin_block(out, BLOCK_PACKET, 28 + sizeof(header) +
			  padded(captured) + padded(comment_len));
	put_u32(out, 0);		/* the interface */
	put_u32(out, packet->time_ns >> 32);
	put_u32(out, packet->time_ns);
	put_u32(out, sizeof(header) + captured);
	put_u32(out, sizeof(header) + whole);
	put_padded(out, &header, sizeof(header));
	put_padded(out, packet->data + packet->captured - captured, captured);
	put_u16s(out, OPTION_COMMENT, comment_len);
	put_padded(out, packet->comment, comment_len);
	put_u32(out, 0);		/* no more options */
	put_u32(out, len);
}
