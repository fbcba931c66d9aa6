/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The per-CPU hash table in which probes count.
 *
 * Each CPU has its own slots and touches them only with interrupts off, so
 * there is no lock, no atomic and no shared cache line. The collector drains
 * them by interrupting that CPU, so it never sees half an update.
 *
 * A row starts with its key, a whole number of 64-bit words, of which the first
 * is never 0: that marks a free slot. Draining leaves holes, so one key can
 * come to have two rows. That is harmless, as rows are only ever added up.
 */
#ifndef NDM_CPU_TABLE_H
#define NDM_CPU_TABLE_H

#include <linux/jiffies.h>
#include <linux/log2.h>
#include <linux/percpu.h>

#define NDM_MAX_KEY_WORDS 36

/*
 * A priority is how full the table may be, in quarters, and still take a new
 * row. Rows of which a sender can make any number get the lowest. The last
 * quarter is kept for rows that add up what found no room of its own.
 */
enum ndm_priority {
	NDM_PRIORITY_LOW = 2,
	NDM_PRIORITY_NORMAL = 3,
	NDM_PRIORITY_RESERVE = 4,
};

struct ndm_cpu_rows {
	void *rows;
	u32 used;
};

/**
 * struct ndm_cpu_table - the caller sets the first six; NDM_CPU_TABLE() helps
 * @row_size: bytes in a row
 * @key_words: words in its key
 * @slots: slots for each CPU, a power of two and at least 8
 * @merge: gets a copy of each drained row, in process context
 * @keep: optional. While the table has room, a drain calls this on each row that
 *	it has copied, with interrupts off. To keep the row, zero its counts and
 *	return true.
 * @forget: optional. A drain is about to free rows of that CPU, so no pointer to
 *	one may be used again. No probe runs there meanwhile.
 * @cpus: each CPU's slots
 * @on_crowded: asks for a drain soon; called by probes, with interrupts off
 * @scratch: where a CPU hands its rows to the collector
 * @shift: of the multiply-shift hash
 * @factors: its random key
 */
struct ndm_cpu_table {
	size_t row_size;
	u32 key_words;
	u32 slots;
	void (*merge)(const void *row);
	bool (*keep)(void *row);
	void (*forget)(int cpu);
	struct ndm_cpu_rows __percpu *cpus;
	void (*on_crowded)(void);
	void *scratch;
	u32 shift;
	u64 factors[NDM_MAX_KEY_WORDS];
};

/* For a row type that starts with a member named key. */
#define NDM_CPU_TABLE(type, slot_count, merge_fn, keep_fn) {	\
	.row_size = sizeof(type),				\
	.key_words = sizeof_field(type, key) / sizeof(u64),	\
	.slots = slot_count,					\
	.merge = merge_fn,					\
	.keep = keep_fn,					\
}

int ndm_cpu_table_init(struct ndm_cpu_table *table, void (*on_crowded)(void));
void ndm_cpu_table_destroy(struct ndm_cpu_table *table);
void *ndm_cpu_table_get(struct ndm_cpu_table *table, const void *key,
			enum ndm_priority priority);
void *ndm_cpu_table_search(struct ndm_cpu_table *table, const void *key,
			   enum ndm_priority priority, u32 slot);
void *ndm_cpu_table_last_resort(struct ndm_cpu_table *table, const void *key);
bool ndm_cpu_table_drain_except(struct ndm_cpu_table *table,
				bool (*is_spared)(int cpu));
void ndm_cpu_table_drain_crowded(struct ndm_cpu_table *table);
void ndm_cpu_table_clear(struct ndm_cpu_table *table);
void ndm_between_probes(int cpu, void (*function)(void *data), void *data);

/*
 * A probe stores the time as an unsigned long of jiffies, which can wrap on a
 * 32-bit host. Turn such a time into 64 bits while it is still recent.
 */
static inline u64 ndm_widen_jiffy(unsigned long recent)
{
	u64 now = get_jiffies_64();

	return now - (unsigned long)(now - recent);
}

/*
 * Return whether this CPU's table refuses new rows of @priority. Interrupts
 * must be off.
 */
static __always_inline bool
ndm_cpu_table_is_full(const struct ndm_cpu_table *table, u32 slots,
		      enum ndm_priority priority)
{
	return unlikely(__this_cpu_read(table->cpus->used) >= slots / 4 * priority);
}

/* Compare a constant number of words, which memcmp() would do in a call. */
static __always_inline bool ndm_words_equal(const void *left, const void *right,
					    u32 words)
{
	const u64 *a = left, *b = right;
	u32 i;

#pragma GCC unroll 32
	for (i = 0; i < words; i++)
		if (a[i] != b[i])
			return false;
	return true;
}

static __always_inline u32 ndm_cpu_table_hash(const struct ndm_cpu_table *table,
					      const u64 *key, u32 words)
{
	u64 hash = 0;
	u32 i;

#pragma GCC unroll 8
	for (i = 0; i < words; i++)
		hash += key[i] * table->factors[i];
	return hash >> table->shift;
}

/*
 * Do what ndm_cpu_table_get() does, but without a call if the row is in its
 * first slot. @key_size must be a constant.
 */
static __always_inline void *
ndm_cpu_table_get_inline(struct ndm_cpu_table *table, const void *key,
			 size_t key_size, enum ndm_priority priority)
{
	u32 slot = ndm_cpu_table_hash(table, key, key_size / sizeof(u64));
	void *row = __this_cpu_read(table->cpus->rows) + slot * table->row_size;

	if (likely(ndm_words_equal(row, key, key_size / sizeof(u64))))
		return row;
	return ndm_cpu_table_search(table, key, priority, slot);
}

/* A search tries this slot after @slot, where it has made @tries already. */
static __always_inline u32 ndm_cpu_table_next(u32 slots, u32 slot, u32 tries)
{
	return (slot + tries) & (slots - 1);
}

/*
 * Return the row of a one-word @key if it is among the first few that a search
 * would try, or else NULL. @slots is the table's. Interrupts must be off.
 */
static __always_inline void *ndm_cpu_table_find_near(const struct ndm_cpu_table *table,
						     u32 slots, u64 key)
{
	u32 slot = ndm_cpu_table_hash(table, &key, 1), tries;
	u64 *row;

	for (tries = 1; tries <= 4; tries++) {
		row = __this_cpu_read(table->cpus->rows) + slot * table->row_size;
		if (*row == key)
			return row;
		slot = ndm_cpu_table_next(slots, slot, tries);
	}
	return NULL;
}

/**
 * ndm_cpu_table_first_slot() - where a row most likely is, without a call
 * @table: a table whose keys have one or two words
 * @slots: its slots, as a constant
 * @first: the key's first word
 * @second: its second, or 0 if it has none
 *
 * Context: interrupts off.
 * Return: a slot. If that holds another key, use ndm_cpu_table_get().
 */
static __always_inline void *
ndm_cpu_table_first_slot(const struct ndm_cpu_table *table, u32 slots, u64 first,
			 u64 second)
{
	u64 hash = first * table->factors[0] + second * table->factors[1];

	return __this_cpu_read(table->cpus->rows) +
	       (size_t)(hash >> (64 - ilog2(slots))) * table->row_size;
}

#endif
