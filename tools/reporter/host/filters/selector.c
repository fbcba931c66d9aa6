// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <linux/if_ether.h>

#include "host/filters/selector.h"
#include "model/address.h"
#include "model/flows.h"

bool span_is_zero(struct span span)
{
	for (size_t i = 0; i < span.len; i++)
		if (span.data[i])
			return false;
	return true;
}

struct masked masked_field(struct masked whole, size_t offset, size_t len)
{
	if (offset + len > whole.value.len || offset + len > whole.mask.len)
		return (struct masked){};
	return (struct masked){
		{ whole.value.data + offset, len }, { whole.mask.data + offset, len },
	};
}

static void add_words(struct selector *selector, const char *label, const char *value)
{
	selector->words = strf("%s %s%s", selector->words, label, value);
}

void select_other(struct selector *selector, const char *words)
{
	selector->is_partial = true;
	if (words)
		add_words(selector, "", words);
	else
		selector->has_unnamed = true;
}

/* Returns -1 if the ones of @mask are not all at its start. */
static int leading_ones(struct span mask)
{
	size_t ones = 0;

	for (size_t bit = 0; bit < 8 * mask.len; bit++) {
		if (!(mask.data[bit / 8] & 0x80 >> bit % 8))
			continue;
		if (ones++ != bit)
			return -1;
	}
	return ones;
}

void select_address(struct selector *selector, const char *label, const char *column,
		    struct masked field)
{
	int bits = 8 * field.value.len, length = field.mask.len ? leading_ones(field.mask) : bits;
	const char *address = span_address(field.value);

	if (!length || !is_known(address))
		return;
	if (length < 0) {
		select_other(selector, strf("%s%s/%s", label, address, span_address(field.mask)));
		return;
	}
	row_set(selector->row, column, prefix_of(address, length));
	add_words(selector, label, length == bits ? address : cell(selector->row, column));
}

static unsigned int span_be16(struct span span)
{
	return ntohs(span_u16(span));
}

static void select_ports(struct selector *selector, const char *label, const char *column,
			 unsigned int low, unsigned int high)
{
	const char *range = strf("%u-%u", low, high);

	row_set(selector->row, column, range);
	add_words(selector, label, low == high ? strf("%u", low) : range);
}

void select_port(struct selector *selector, const char *label, const char *column,
		 struct masked field)
{
	unsigned int bits = field.mask.len ? span_be16(field.mask) : UINT16_MAX;
	unsigned int low = span_be16(field.value) & bits;

	if (!field.value.len || !bits)
		return;
	if (leading_ones(field.mask) < 0)
		select_other(selector, strf("%s%u/%#x", label, low, bits));
	else
		select_ports(selector, label, column, low, low | (bits ^ UINT16_MAX));
}

void select_port_range(struct selector *selector, const char *label, const char *column,
		       struct span low, struct span high)
{
	if (span_be16(high))
		select_ports(selector, label, column, span_be16(low), span_be16(high));
}

void select_l4proto(struct selector *selector, const char *label, uint8_t protocol)
{
	row_set(selector->row, "ONLY_L4PROTO", protocol_name(protocol));
	add_words(selector, label, protocol_name(protocol));
}

void select_ethertype(struct selector *selector, uint16_t ethertype)
{
	if (ethertype == ETH_P_IP)
		row_set(selector->row, "ONLY_PROTO", "ipv4");
	else if (ethertype == ETH_P_IPV6)
		row_set(selector->row, "ONLY_PROTO", "ipv6");
	else if (ethertype == ETH_P_ARP)
		row_set(selector->row, "ONLY_PROTO", "arp");
	else if (ethertype != ETH_P_ALL)
		selector->is_partial = true;
}

void selector_finish(struct selector *selector, const char *name)
{
	row_set_u64(selector->row, "EXACT", !selector->is_partial);
	row_set_raw(selector->row, "FILTER",
		    strf("%s%s%s", name, selector->words, selector->has_unnamed ? " ..." : ""));
}
