/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A per-CPU log takes the place of a per-CPU table (core/cpu_table.h) where rows
 * are large and most of them are new, as flows are. It never copies a row.
 *
 * Each CPU has a ring of rows. With interrupts off, a probe writes its sample in
 * the free row at the head, which is called the draft. If a row since the last
 * drain has the same key, the probe adds the draft to that. Otherwise the draft
 * becomes a row.
 *
 * To drain a ring, the collector interrupts its CPU only to empty the index. No
 * probe can find the older rows after that, so the collector reads them in place.
 */
#ifndef NDM_CPU_LOG_H
#define NDM_CPU_LOG_H

#include "core/cpu_table.h"

#define NDM_LOG_ROWS		256
#define NDM_LOG_INDEX_BITS	9

/**
 * struct ndm_log_ring - one CPU's rows
 * @rows: the ring. A row starts with its key, a whole number of 64-bit words.
 * @head: counts the rows that were added. Only the CPU's probes write it.
 * @tail: counts the rows that were drained. Only the collector writes it.
 * @sealed: @head when the index was last emptied
 * @index: finds the rows from @sealed on. A slot has a row's place plus one, or 0.
 */
struct ndm_log_ring {
	void *rows;
	u32 head;
	u32 tail;
	u32 sealed;
	u16 index[1 << NDM_LOG_INDEX_BITS];
};

/**
 * struct ndm_cpu_log - the caller sets the first two
 * @row_size: bytes in a row
 * @merge: gets the drained rows, some at a time and in process context
 * @cpus: each CPU's ring
 * @on_crowded: asks for a drain soon; called by probes, with interrupts off
 */
struct ndm_cpu_log {
	size_t row_size;
	void (*merge)(const void *rows, u32 count);
	struct ndm_log_ring __percpu *cpus;
	void (*on_crowded)(void);
};

int ndm_cpu_log_init(struct ndm_cpu_log *log, void (*on_crowded)(void));
void ndm_cpu_log_destroy(struct ndm_cpu_log *log);

/* These need the collector's lock, and do what their namesakes for a table do. */
bool ndm_cpu_log_drain_except(struct ndm_cpu_log *log, bool (*is_spared)(int cpu));
void ndm_cpu_log_drain_crowded(struct ndm_cpu_log *log);
void ndm_cpu_log_clear(struct ndm_cpu_log *log);
void ndm_cpu_log_peek(const struct ndm_cpu_log *log, int cpu, void (*visit)(const void *row));

static __always_inline void *ndm_log_row(const struct ndm_log_ring *ring, u32 number,
					 size_t row_size)
{
	return ring->rows + number % NDM_LOG_ROWS * row_size;
}

/* Return where to write a sample. What is there is rubbish. */
static __always_inline void *ndm_log_draft(const struct ndm_log_ring *ring, size_t row_size)
{
	return ndm_log_row(ring, ring->head, row_size);
}

static __always_inline bool ndm_log_is_crowded(u32 used)
{
	return used >= NDM_LOG_ROWS / 2;
}

/**
 * ndm_cpu_log_commit() - find the row with the draft's key, or make the draft one
 * @log: the log
 * @ring: this CPU's ring
 * @row_size: the log's, as a constant
 * @key_size: bytes in a key, as a constant
 * @hash: a keyed hash of the draft's key
 * @priority: how much of the ring a new row may use
 *
 * Context: interrupts off, since before the draft was begun. Not NMI.
 * Return: an older row, or the draft, or NULL if there is no room for that.
 */
static __always_inline void *
ndm_cpu_log_commit(const struct ndm_cpu_log *log, struct ndm_log_ring *ring, size_t row_size,
		   size_t key_size, u32 hash, enum ndm_priority priority)
{
	u32 head = ring->head, at = hash >> (32 - NDM_LOG_INDEX_BITS), used;
	void *draft = ndm_log_draft(ring, row_size), *row;

	/* At least half of the slots are free, so this ends. */
	for (; ring->index[at]; at = (at + 1) % ARRAY_SIZE(ring->index)) {
		row = ndm_log_row(ring, ring->index[at] - 1, row_size);
		if (ndm_words_equal(row, draft, key_size / sizeof(u64)))
			return row;
	}

	/* Pairs with the drain's release, so the next draft is no longer being read. */
	used = head + 1 - smp_load_acquire(&ring->tail);
	if (unlikely(ndm_log_is_crowded(used))) {
		log->on_crowded();
		/* Even the highest priority leaves a row for the next draft. */
		if (used > min(NDM_LOG_ROWS / 4 * (u32)priority, NDM_LOG_ROWS - 1U))
			return NULL;
	}
	ring->index[at] = head % NDM_LOG_ROWS + 1;
	/* Pairs with ndm_cpu_log_peek(), which must see the whole row. */
	smp_store_release(&ring->head, head + 1);
	return draft;
}

#endif
