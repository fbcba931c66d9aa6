/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The archive holds the past steps of every history, packed, in one buffer and
 * in the order of time. A step in which a history has no rows takes no room, so
 * what one history or one night leaves unused is there for the others.
 *
 * When the buffer is full, the steps that have the most detail give some up.
 * When all are down to what their history assures them, those older than a day
 * give up the rest. Only then do the oldest go.
 *
 * Everything here needs the collector's lock.
 */
#ifndef NDM_ARCHIVE_H
#define NDM_ARCHIVE_H

#include <linux/sizes.h>

#include "core/steps.h"
#include "core/tally.h"

#define NDM_MAX_SHELVES		16
#define NDM_MAX_TALLY_SIZE	(44 * SZ_1K)

/**
 * struct ndm_shelf - one history, as the archive knows it
 * @tally: the rows that are not archived yet
 * @assured: the rows of detail that a step keeps for a day, however full the archive
 *	is, unless they are trivial. Each can cost 1,800 times its packed size.
 * @expired: the events of the steps that were given up
 * @number: its index in the archive
 */
struct ndm_shelf {
	struct ndm_tally tally;
	u32 assured;
	u64 expired;
	u8 number;
};

/**
 * struct ndm_archive - the archive
 * @shelves: the histories; the caller fills it
 * @shelves_used: how many they are
 * @steps: the lengths of the steps
 * @data: a block for each step and history that has rows
 * @size: bytes in @data
 * @used: bytes in use, all at its start
 * @newest: no block is of a later step
 * @mark: the offset of a block, from which a search can start
 * @mark_step: all the blocks before @mark are of earlier steps than this
 * @scratch: NDM_MAX_TALLY_SIZE bytes, for a tally
 */
struct ndm_archive {
	struct ndm_shelf *shelves[NDM_MAX_SHELVES];
	unsigned int shelves_used;
	struct ndm_steps steps;
	u8 *data;
	size_t size;
	size_t used;
	u32 newest;
	size_t mark;
	u32 mark_step;
	void *scratch;
};

typedef void ndm_visit_row_t(u32 step, const void *row, void *arg);

int ndm_archive_init(struct ndm_archive *archive, size_t size);
void ndm_archive_destroy(struct ndm_archive *archive);
void ndm_archive_clear(struct ndm_archive *archive, u32 now);
void ndm_archive_store(struct ndm_archive *archive, struct ndm_shelf *shelf,
		       const u32 *steps, unsigned int count);
void ndm_archive_age(struct ndm_archive *archive, u32 now);
void ndm_archive_walk(const struct ndm_archive *archive, const struct ndm_shelf *shelf,
		      ndm_visit_row_t *visit, void *arg);

#endif
