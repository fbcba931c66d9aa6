// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "model/address.h"
#include "model/traffic.h"

/* An IPv6 socket shows its IPv4 peers within this prefix. */
#define MAPPED		"::ffff:0:0/96"
#define MAPPED_BITS	96

/* Returns the IPv4 address within a mapped one, and NULL for any other. */
static const char *unmapped(const char *text)
{
	struct address address = address_parse(text);

	if (address.family != AF_INET6 || !prefix_covers(MAPPED, text))
		return NULL;
	return address_text(address.bytes + MAPPED_BITS / 8, 4);
}

/* Reports put an IPv6 address in brackets, and people paste it from there. */
static const char *without_brackets(const char *text)
{
	int len = strlen(text);

	if (len < 2 || text[0] != '[' || text[len - 1] != ']')
		return text;
	return strf("%.*s", len - 2, text + 1);
}

static const char *address_hint(const char *text)
{
	const char *colon = strrchr(text, ':');

	if (strchr(text, '%'))
		return "give its device with --dev";
	if (colon && address_parse(without_brackets(strf("%.*s", (int)(colon - text),
							 text))).family)
		return "give its port with --port";
	return "write one such as 192.0.2.7, 192.0.2.0/24 or 2001:db8::/32";
}

int traffic_set_prefix(struct traffic *traffic, const char *typed,
		       struct error *error)
{
	const char *slash = strchrnul(typed, '/');
	const char *text = without_brackets(strf("%.*s", (int)(slash - typed), typed));
	struct address address = address_parse(text);
	uint64_t bits = 8 * address.size, length = bits;

	if (!address.family)
		return fail(error, "\"%.100s\" is not an IP address or prefix; %s",
			    typed, address_hint(text));
	if (*slash && (!parse_u64(slash + 1, &length) || length > bits))
		return fail(error, "the length of \"%.100s\" must be from 0 to %" PRIu64,
			    typed, bits);
	if (unmapped(text) && length >= MAPPED_BITS) {
		text = unmapped(text);
		length -= MAPPED_BITS;
	}
	snprintf(traffic->prefix, sizeof(traffic->prefix), "%s",
		 prefix_of(text, length));
	return 0;
}

int traffic_set_port(struct traffic *traffic, const char *typed,
		     struct error *error)
{
	uint64_t port;

	if (!parse_u64(typed, &port) || port > UINT16_MAX)
		return fail(error, "\"%.100s\" is not a number from 0 to %d", typed,
			    UINT16_MAX);
	traffic->has_port = true;
	traffic->port = port;
	return 0;
}

const char *traffic_words(const struct traffic *traffic)
{
	const char *prefix = traffic->prefix;

	if (prefix_length(prefix) == (strchr(prefix, ':') ? 128 : 32))
		prefix = strf("%.*s", (int)strcspn(prefix, "/"), prefix);
	if (!traffic->has_port)
		return prefix;
	return strf("%s%sport %u", prefix, *prefix ? " " : "", traffic->port);
}

static bool has_type(const struct row *row, size_t i, enum column_type type)
{
	return row->table->types[i] && row->table->types[i]->type == type;
}

static bool is_in_prefix(const struct traffic *traffic, const char *text)
{
	return prefix_covers(traffic->prefix, text) ||
	       prefix_covers(traffic->prefix, unmapped(text) ?: "-");
}

bool traffic_has_address(const struct traffic *traffic, const struct row *row)
{
	if (!*traffic->prefix)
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
