/* SPDX-License-Identifier: GPL-2.0 */
/* Values of which only some bits are known, and the three truth values. */
#ifndef HOST_FIREWALL_BITS_H
#define HOST_FIREWALL_BITS_H

#include "util.h"

enum truth { NO, MAYBE, YES };

static inline enum truth truth_of(bool holds)
{
	return holds ? YES : NO;
}

static inline enum truth both(enum truth a, enum truth b)
{
	return a < b ? a : b;
}

static inline enum truth either(enum truth a, enum truth b)
{
	return a > b ? a : b;
}

static inline enum truth invert_if(bool invert, enum truth truth)
{
	return invert ? YES - truth : truth;
}

/* A view of @len bytes. A bit that is not set in @known is 0 in @value. */
struct bits {
	uint8_t *value, *known;
	size_t len;
};

static inline struct bits bits_part(struct bits bits, size_t offset, size_t len)
{
	return (struct bits){ bits.value + offset, bits.known + offset, len };
}

void bits_set(struct bits bits, const void *value);
void bits_forget(struct bits bits);
/* Forgets the bits that are set in @mask. */
void bits_forget_some(struct bits bits, const void *mask);
void bits_copy(struct bits to, struct bits from);
/* Leaves known in @to only what @other agrees with. */
void bits_join(struct bits to, struct bits other);

bool bits_are_known(struct bits bits);
/* Whether some bit is known in both, and differs. */
bool bits_conflict(struct bits a, struct bits b);
/* Compares the bits that are set in @mask, or all if that is NULL. */
enum truth bits_equal(struct bits bits, const void *value, const void *mask);
/* Whether any of the bits of @mask is set. */
enum truth bits_any(struct bits bits, const void *mask);
/* In the order of memcmp(), ends included. NULL leaves that end open. */
enum truth bits_within(struct bits bits, const void *low, const void *high);

#endif
