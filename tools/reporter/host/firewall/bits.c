// SPDX-License-Identifier: GPL-2.0
#include "host/firewall/bits.h"

void bits_set(struct bits bits, const void *value)
{
	memcpy(bits.value, value, bits.len);
	memset(bits.known, 0xff, bits.len);
}

void bits_forget(struct bits bits)
{
	memset(bits.value, 0, bits.len);
	memset(bits.known, 0, bits.len);
}

void bits_forget_some(struct bits bits, const void *mask)
{
	const uint8_t *forgotten = mask;

	for (size_t i = 0; i < bits.len; i++) {
		bits.value[i] &= ~forgotten[i];
		bits.known[i] &= ~forgotten[i];
	}
}

void bits_copy(struct bits to, struct bits from)
{
	memmove(to.value, from.value, to.len);
	memmove(to.known, from.known, to.len);
}

void bits_join(struct bits to, struct bits other)
{
	for (size_t i = 0; i < to.len; i++) {
		to.known[i] &= other.known[i] & ~(to.value[i] ^ other.value[i]);
		to.value[i] &= to.known[i];
	}
}

bool bits_are_known(struct bits bits)
{
	for (size_t i = 0; i < bits.len; i++)
		if (bits.known[i] != 0xff)
			return false;
	return true;
}

bool bits_conflict(struct bits a, struct bits b)
{
	return bits_equal(a, b.value, b.known) == NO;
}

enum truth bits_equal(struct bits bits, const void *value, const void *mask)
{
	const uint8_t *wanted = value, *compared = mask;
	enum truth truth = YES;

	for (size_t i = 0; i < bits.len; i++) {
		uint8_t these = compared ? compared[i] : 0xff;

		if ((bits.value[i] ^ wanted[i]) & bits.known[i] & these)
			return NO;
		if (~bits.known[i] & these)
			truth = MAYBE;
	}
	return truth;
}

enum truth bits_any(struct bits bits, const void *mask)
{
	const uint8_t *tested = mask;
	enum truth truth = NO;

	for (size_t i = 0; i < bits.len; i++) {
		if (bits.value[i] & tested[i])
			return YES;
		if (~bits.known[i] & tested[i])
			truth = MAYBE;
	}
	return truth;
}

/* memcmp() with the unknown bits taken from @filler. */
static int compare(struct bits bits, uint8_t filler, const uint8_t *with)
{
	for (size_t i = 0; i < bits.len; i++) {
		int byte = bits.value[i] | (~bits.known[i] & filler);

		if (byte != with[i])
			return byte - with[i];
	}
	return 0;
}

enum truth bits_within(struct bits bits, const void *low, const void *high)
{
	if ((low && compare(bits, 0xff, low) < 0) ||
	    (high && compare(bits, 0, high) > 0))
		return NO;
	if ((low && compare(bits, 0, low) < 0) ||
	    (high && compare(bits, 0xff, high) > 0))
		return MAYBE;
	return YES;
}
