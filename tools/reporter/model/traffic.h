/* SPDX-License-Identifier: GPL-2.0 */
/* Choosing traffic by an address prefix and a port. */
#ifndef MODEL_TRAFFIC_H
#define MODEL_TRAFFIC_H

#include "model/table.h"

/* A zeroed one matches all traffic. */
struct traffic {
	int family;		/* AF_INET, AF_INET6, or 0 for any address */
	uint8_t address[16];	/* with the bits past the prefix cleared */
	unsigned int prefix_len;
	bool has_port;
	uint16_t port;
};

/* Each is true if any such column of @row matches, or if none was asked for. */
bool traffic_has_address(const struct traffic *traffic, const struct row *row);
bool traffic_has_port(const struct traffic *traffic, const struct row *row);

#endif
