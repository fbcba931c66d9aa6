// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>

#include "model/traffic.h"

static void clear_host_bits(uint8_t address[16], unsigned int prefix_len)
{
	for (unsigned int i = prefix_len / 8; i < 16; i++)
		address[i] &= i == prefix_len / 8 ? 0xff00 >> prefix_len % 8 : 0;
}

static bool is_in_prefix(const struct traffic *traffic, const char *text)
{
	uint8_t address[16] = {};

	if (inet_pton(traffic->family, text, address) != 1)
		return false;
	clear_host_bits(address, traffic->prefix_len);
	return !memcmp(address, traffic->address, sizeof(address));
}

static bool has_type(const struct row *row, size_t i, enum column_type type)
{
	return row->table->types[i] && row->table->types[i]->type == type;
}

bool traffic_has_address(const struct traffic *traffic, const struct row *row)
{
	if (!traffic->family)
		return true;
	for (size_t i = 0; row && i < row->table->nr_columns; i++)
		if (has_type(row, i, COLUMN_ADDRESS) &&
		    is_in_prefix(traffic, row->cells[i]))
			return true;
	return false;
}

bool traffic_has_port(const struct traffic *traffic, const struct row *row)
{
	uint64_t port;

	if (!traffic->has_port)
		return true;
	for (size_t i = 0; row && i < row->table->nr_columns; i++)
		if (has_type(row, i, COLUMN_PORT) &&
		    parse_u64(row->cells[i], &port) && port == traffic->port)
			return true;
	return false;
}
