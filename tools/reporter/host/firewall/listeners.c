// SPDX-License-Identifier: GPL-2.0
/*
 * The ports on which programs wait for other hosts. They come from /proc, since a
 * drop in the firewall is not reason enough to have sock_diag's modules loaded.
 */
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>

#include "host/firewall/record.h"

/* An address is in words of the host's byte order. */
static bool is_loopback(const char *address)
{
	uint32_t last = ntohl(strtoul(address + strlen(address) - 8, NULL, 16));

	return strlen(address) == 8 ? last >> 24 == 127 : last == 1 && strspn(address, "0") >= 24;
}

static void read_ports(struct map *ports, const char *proto, const char *suffix)
{
	FILE *file = fopen(strf("/proc/net/%s%s", proto, suffix), "re");
	bool is_tcp = streq(proto, "tcp");
	char line[256], address[33];
	unsigned int port, state;

	while (file && fgets(line, sizeof(line), file)) {
		if (sscanf(line, "%*u: %32[0-9A-F]:%x %*s %x", address, &port, &state) != 3 ||
		    strlen(address) < 8)
			continue;
		/* Listeners come first, and there may be a million connections. */
		if (is_tcp && state != TCP_LISTEN)
			break;
		if (state != TCP_ESTABLISHED && !is_loopback(address))
			*map_slot(ports, strf("%s %u", proto, port)) = ports;
	}
	if (file)
		fclose(file);
}

bool has_listener(struct map *ports, const struct row *flow)
{
	const char *proto = cell(flow, "L4PROTO");

	if (!has_word("tcp udp", proto))
		return false;
	if (!map_get(ports, proto)) {
		*map_slot(ports, proto) = ports;
		read_ports(ports, proto, "");
		read_ports(ports, proto, "6");
	}
	return map_get(ports, strf("%s %s", proto, cell(flow, "DPORT")));
}
