/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The rows of a past step are packed into about a quarter of their size.
 *
 * A packed row starts with a bit for each of its words, which says whether the
 * word follows. A sum follows unless it is 0, in seven bits to a byte. Any other
 * word follows if it differs from that of the row before: first a bit for each
 * of its bytes, and then the bytes that differ, XORed with the earlier ones.
 */
#ifndef NDM_PACKING_H
#define NDM_PACKING_H

#include "core/tally.h"

/**
 * struct ndm_unpacker - reads packed rows; @row starts as zeros
 * @type: what they are
 * @at: the next one
 * @end: where they end
 * @row: the one that was read last
 */
struct ndm_unpacker {
	const struct ndm_row_type *type;
	const u8 *at;
	const u8 *end;
	u64 row[NDM_MAX_ROW_WORDS];
};

size_t ndm_pack(const struct ndm_tally *tally, unsigned int step, u8 *to);
bool ndm_unpack(struct ndm_unpacker *from);

#endif
