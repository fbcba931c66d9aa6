// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>

#include "core/packing.h"

#define DIGIT_BITS	7
#define MORE_DIGITS	BIT(DIGIT_BITS)

/* Without @to, this only counts. */
struct packer {
	u8 *to;
	size_t size;
};

static u32 words_of(const struct ndm_row_type *type)
{
	return type->size / sizeof(u64);
}

static bool is_sum(const struct ndm_row_type *type, u32 word)
{
	u32 first = type->key_size / sizeof(u64);

	return word >= first && word < first + type->sums;
}

static void put_byte(struct packer *packer, u8 byte)
{
	if (packer->to)
		packer->to[packer->size] = byte;
	packer->size++;
}

static void put_sum(struct packer *packer, u64 sum)
{
	for (; sum >= MORE_DIGITS; sum >>= DIGIT_BITS)
		put_byte(packer, sum | MORE_DIGITS);
	put_byte(packer, sum);
}

static u64 get_sum(struct ndm_unpacker *from)
{
	u32 shift = 0;
	u64 sum = 0;

	do {
		sum |= (u64)(*from->at % MORE_DIGITS) << shift;
		shift += DIGIT_BITS;
	} while (*from->at++ & MORE_DIGITS);
	return sum;
}

static void put_change(struct packer *packer, u64 change)
{
	u8 present = 0;
	u32 i;

	for (i = 0; i < sizeof(change); i++)
		if ((u8)(change >> i * BITS_PER_BYTE))
			present |= BIT(i);
	put_byte(packer, present);
	for (; change; change >>= BITS_PER_BYTE)
		if ((u8)change)
			put_byte(packer, change);
}

static u64 get_change(struct ndm_unpacker *from)
{
	u8 present = *from->at++;
	u64 change = 0;
	u32 i;

	for (i = 0; i < sizeof(change); i++)
		if (present & BIT(i))
			change |= (u64)*from->at++ << i * BITS_PER_BYTE;
	return change;
}

static void put_row(struct packer *packer, const struct ndm_row_type *type,
		    const u64 *row, const u64 *before)
{
	u32 present = 0, i;

	for (i = 0; i < words_of(type); i++)
		if (row[i] != (is_sum(type, i) ? 0 : before[i]))
			present |= BIT(i);
	for (i = 0; i < words_of(type); i += BITS_PER_BYTE)
		put_byte(packer, present >> i);

	for (i = 0; i < words_of(type); i++) {
		if (!(present & BIT(i)))
			continue;
		if (is_sum(type, i))
			put_sum(packer, row[i]);
		else
			put_change(packer, row[i] ^ before[i]);
	}
}

/**
 * ndm_pack() - pack the rows of one step, in their order
 * @tally: holds them
 * @step: which step
 * @to: where they go, or NULL to learn only their size
 *
 * Return: their size, which is less than 5/4 of the tally's memory.
 */
size_t ndm_pack(const struct ndm_tally *tally, unsigned int step, u8 *to)
{
	static const u64 zeros[NDM_MAX_ROW_WORDS];
	struct packer packer = { .to = to };
	const struct ndm_entry *entry;
	const u64 *before = zeros;

	ndm_table_for_each(entry, &tally->table) {
		if (entry->step != step)
			continue;
		put_row(&packer, tally->type, entry->row, before);
		before = entry->row;
	}
	return packer.size;
}

/* Read the next row into @from. Return false if there is none. */
bool ndm_unpack(struct ndm_unpacker *from)
{
	u32 present = 0, i;

	if (from->at == from->end)
		return false;
	for (i = 0; i < words_of(from->type); i += BITS_PER_BYTE)
		present |= (u32)*from->at++ << i;

	for (i = 0; i < words_of(from->type); i++) {
		if (is_sum(from->type, i))
			from->row[i] = present & BIT(i) ? get_sum(from) : 0;
		else if (present & BIT(i))
			from->row[i] ^= get_change(from);
	}
	return true;
}
