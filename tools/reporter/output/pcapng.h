/* SPDX-License-Identifier: GPL-2.0 */
/*
 * pcapng with one interface, of type LINUX_SLL2: tcpdump stops at a second
 * type, and this one also suits packets that have no link header yet.
 */
#ifndef OUTPUT_PCAPNG_H
#define OUTPUT_PCAPNG_H

#include <stdio.h>

#include "util.h"

struct packet {
	uint64_t time_ns;	/* since 1970 */
	const uint8_t *data;
	uint32_t captured, len;
	uint16_t ethertype;
	bool has_ethernet;	/* otherwise @data is the network header */
	uint8_t type;		/* from PACKET_HOST to PACKET_OUTGOING */
	const char *comment;
};

void pcapng_begin(FILE *out);
void pcapng_add(FILE *out, const struct packet *packet);

#endif
