// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <stdlib.h>

#include "model/address.h"
#include "model/table.h"

struct address address_parse(const char *text)
{
	bool v6 = strchr(text, ':');
	struct address address = { v6 ? AF_INET6 : AF_INET, v6 ? 16 : 4 };

	if (inet_pton(address.family, text, address.bytes) != 1)
		return (struct address){};
	return address;
}

const char *address_text(const void *bytes, size_t size)
{
	char text[INET6_ADDRSTRLEN];

	if (size != 4 && size != 16)
		return "-";
	inet_ntop(size == 4 ? AF_INET : AF_INET6, bytes, text, sizeof(text));
	return strf("%s", text);
}

static struct address network_of(const char *text, unsigned int length)
{
	struct address address = address_parse(text);

	for (unsigned int i = length / 8; i < address.size; i++)
		address.bytes[i] &= i == length / 8 ? 0xff00 >> length % 8 : 0;
	return address;
}

const char *prefix_of(const char *text, unsigned int length)
{
	struct address network = network_of(text, length);

	if (!network.family)
		return "-";
	return strf("%s/%u", address_text(network.bytes, network.size), length);
}

unsigned int prefix_length(const char *prefix)
{
	const char *slash = strchr(prefix, '/');

	return slash ? strtoul(slash + 1, NULL, 10) : 128;
}

bool prefix_covers(const char *prefix, const char *address)
{
	unsigned int length = prefix_length(prefix);
	struct address ours, theirs = network_of(address, length);
	char start[INET6_ADDRSTRLEN] = "";
	size_t len = strcspn(prefix, "/");

	if (len < sizeof(start))
		memcpy(start, prefix, len);
	ours = network_of(start, length);
	return ours.family && !memcmp(&ours, &theirs, sizeof(ours));
}

bool is_unicast(const char *text)
{
	struct address address = address_parse(text);

	if (address.family == AF_INET)
		return address.bytes[0] >> 4 != 0xe && !streq(text, "0.0.0.0") &&
		       !streq(text, "255.255.255.255");
	return address.family && address.bytes[0] != 0xff && !streq(text, "::");
}

const char *address_and_port(const char *address, const char *port)
{
	if (!is_known(port) || !is_known(address))
		return address;
	return strf(strchr(address, ':') ? "[%s]:%s" : "%s:%s", address, port);
}
