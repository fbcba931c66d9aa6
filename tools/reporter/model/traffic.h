/* SPDX-License-Identifier: GPL-2.0 */
/* Choosing traffic by an address prefix and a port. */
#ifndef MODEL_TRAFFIC_H
#define MODEL_TRAFFIC_H

#include <netinet/in.h>

#include "model/table.h"

/* A zeroed one matches all traffic. */
struct traffic {
	char prefix[INET6_ADDRSTRLEN + sizeof("/128")];	/* "" for any address */
	bool has_port;
	uint16_t port;
};

/* Each takes what the user typed, or fails with what is wrong with it. */
int traffic_set_prefix(struct traffic *traffic, const char *typed,
		       struct error *error);
int traffic_set_port(struct traffic *traffic, const char *typed,
		     struct error *error);
/* Returns "192.0.2.0/24 port 53", or the part of that which was asked for. */
const char *traffic_words(const struct traffic *traffic);

/* Each is true if any such column of @row matches, or if none was asked for. */
bool traffic_has_address(const struct traffic *traffic, const struct row *row);
bool traffic_has_port(const struct traffic *traffic, const struct row *row);

#endif
