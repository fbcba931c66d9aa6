/* SPDX-License-Identifier: GPL-2.0 */
/* IP addresses and prefixes, which cells hold as text. */
#ifndef MODEL_ADDRESS_H
#define MODEL_ADDRESS_H

#include "util.h"

struct address {
	int family;		/* AF_INET, AF_INET6, or 0 if it is none */
	unsigned int size;	/* in bytes */
	uint8_t bytes[16];
};

struct address address_parse(const char *text);
/* Scratch. "-" unless @size is right for IPv4 or IPv6. */
const char *address_text(const void *bytes, size_t size);
/* "192.0.2.0/24" from any address in it; "-" if @text is no address. */
const char *prefix_of(const char *text, unsigned int length);
/* The 24 of "192.0.2.0/24". */
unsigned int prefix_length(const char *prefix);
bool prefix_covers(const char *prefix, const char *address);
/* An address that is neither multicast, all ones nor all zeroes. */
bool is_unicast(const char *address);
/* "192.0.2.1:53" or "[2001:db8::1]:53"; without a known port, the address. */
const char *address_and_port(const char *address, const char *port);

#endif
