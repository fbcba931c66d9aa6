// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>
#include <linux/string.h>

#include "core/alloc.h"
#include "core/archive.h"
#include "core/packing.h"

/* A search for room frees this part of the archive besides, so that it is rare. */
#define SPARE_PART	64

/**
 * struct block - the rows of one history in one step
 * @step: its first tick
 * @size: bytes in @rows
 * @shelf: the number of its history
 * @cut: the first of the cuts that would fold any of its rows
 * @rows: packed, and the most valuable first
 */
struct block {
	u32 step;
	u16 size;
	u8 shelf;
	u8 cut;
	u8 rows[];
} __packed;

static_assert(NDM_MAX_TALLY_SIZE / 4 * 5 <= U16_MAX);

/*
 * The cuts by which room is made, mildest first. Each is a quota in multiples of
 * a history's assured rows. The first two touch only crowded steps, such as those
 * of a flood. Then background gives way before what an incident is made of.
 * The last cut is only for steps of an hour, which would otherwise go altogether.
 */
static const struct cut {
	u8 major, minor, trivial;
} cuts[] = {
	{ 16, 16, 16 },
	{ 8, 8, 8 },
	{ 8, 8, 0 },
	{ 4, 4, 0 },
	{ 4, 1, 0 },
	{ 2, 1, 0 },
	{ 1, 1, 0 },
	{ 0, 0, 0 },
};

static struct ndm_quota quota_of(const struct ndm_shelf *shelf, unsigned int cut)
{
	return (struct ndm_quota){ .rows = {
		[NDM_GRADE_MAJOR] = shelf->assured * cuts[cut].major,
		[NDM_GRADE_MINOR] = shelf->assured * cuts[cut].minor,
		[NDM_GRADE_TRIVIAL] = shelf->assured * cuts[cut].trivial,
	} };
}

/* Return the first cut from @cut on that would fold a row of a ranked tally. */
static unsigned int next_cut(const struct ndm_shelf *shelf, const struct ndm_tally *tally,
			     unsigned int step, unsigned int cut)
{
	struct ndm_quota quota;

	for (; cut < ARRAY_SIZE(cuts); cut++) {
		quota = quota_of(shelf, cut);
		if (!ndm_tally_is_within(tally, step, &quota))
			break;
	}
	return cut;
}

static struct block *block_at(const struct ndm_archive *archive, size_t at)
{
	return (struct block *)(archive->data + at);
}

/* Every walk takes its steps with this, and so yields. */
static size_t after(const struct ndm_archive *archive, size_t at)
{
	cond_resched();
	return at + sizeof(struct block) + block_at(archive, at)->size;
}

static size_t room(const struct ndm_archive *archive)
{
	return archive->size - archive->used;
}

/* Return the offset of the first block that is not before @step. */
static size_t seek(struct ndm_archive *archive, u32 step)
{
	size_t at = step >= archive->mark_step ? archive->mark : 0;

	if (step > archive->newest)
		return archive->used;
	while (at < archive->used && block_at(archive, at)->step < step)
		at = after(archive, at);

	/* Merging seeks the same step for each history, and then the next one. */
	if (step < archive->steps.ticks_from) {
		archive->mark = at;
		archive->mark_step = step;
	}
	return at;
}

/* Move all that is from @from on to @to, to close a gap or to open one. */
static void move_rest(struct ndm_archive *archive, size_t to, size_t from)
{
	if (to == from)
		return;
	memmove(archive->data + to, archive->data + from, archive->used - from);
	archive->used += to - from;
}

static void drop_mark(struct ndm_archive *archive)
{
	archive->mark = 0;
	archive->mark_step = 0;
}

static void visit_block(const struct ndm_archive *archive, const struct block *block,
			ndm_visit_row_t *visit, void *arg)
{
	struct ndm_unpacker from = {
		.type = archive->shelves[block->shelf]->tally.type,
		.at = block->rows,
		.end = block->rows + block->size,
	};

	while (ndm_unpack(&from))
		visit(block->step, from.row, arg);
}

/* Visit the rows of one history, oldest step first. */
void ndm_archive_walk(const struct ndm_archive *archive, const struct ndm_shelf *shelf,
		      ndm_visit_row_t *visit, void *arg)
{
	size_t at;

	for (at = 0; at < archive->used; at = after(archive, at))
		if (block_at(archive, at)->shelf == shelf->number)
			visit_block(archive, block_at(archive, at), visit, arg);
}

static void add_to_tally(u32 step, const void *row, void *tally)
{
	ndm_tally_add(tally, 0, row);
}

/* Apply a block's next cut, where it is. It never grows. */
static void cut_block(struct ndm_archive *archive, struct block *block)
{
	struct ndm_shelf *shelf = archive->shelves[block->shelf];
	struct ndm_quota quota = quota_of(shelf, block->cut);
	struct ndm_tally tally = { .type = shelf->tally.type };

	ndm_tally_init(&tally, archive->scratch, NDM_MAX_TALLY_SIZE);
	visit_block(archive, block, add_to_tally, &tally);
	ndm_tally_trim(&tally, &quota);
	block->cut++;
	if (ndm_pack(&tally, 0, NULL) >= block->size)
		return;

	block->size = ndm_pack(&tally, 0, block->rows);
	block->cut = next_cut(shelf, &tally, 0, block->cut);
	shelf->tally.folded += tally.folded;
}

/* Apply @cut to the oldest blocks that it concerns, until there is room. */
static void cut_until(struct ndm_archive *archive, unsigned int cut, size_t wanted)
{
	size_t from = 0, to = 0, next, size;
	struct block *block;

	for (; from < archive->used && room(archive) + from - to < wanted; from = next) {
		block = block_at(archive, from);
		if (!cuts[cut].major && block->step >= archive->steps.minutes_from)
			break;
		next = after(archive, from);
		if (block->cut <= cut)
			cut_block(archive, block);
		size = block->size ? sizeof(*block) + block->size : 0;
		if (to != from)
			memmove(archive->data + to, block, size);
		to += size;
	}
	move_rest(archive, to, from);
	drop_mark(archive);
}

static void count_expired(u32 step, const void *row, void *arg)
{
	struct ndm_shelf *shelf = arg;

	shelf->expired += ndm_row_events(shelf->tally.type, row);
}

/* Give up every step before the tick @end, at which one starts. */
static void expire(struct ndm_archive *archive, u32 end)
{
	const struct block *block;
	size_t at;

	for (at = 0; at < archive->used; at = after(archive, at)) {
		block = block_at(archive, at);
		if (block->step >= end)
			break;
		visit_block(archive, block, count_expired, archive->shelves[block->shelf]);
	}
	move_rest(archive, 0, at);
	drop_mark(archive);
	archive->steps.hours_from = max(archive->steps.hours_from, end);
}

static void make_room(struct ndm_archive *archive, size_t size)
{
	size_t wanted = size + archive->size / SPARE_PART;
	unsigned int cut;

	if (room(archive) >= size)
		return;
	for (cut = 0; cut < ARRAY_SIZE(cuts) && room(archive) < wanted; cut++)
		cut_until(archive, cut, wanted);
	while (room(archive) < size)
		expire(archive, ndm_step_end(&archive->steps, block_at(archive, 0)->step));
}

/* Store those rows of a ranked tally that it has under @index. */
static void store_step(struct ndm_archive *archive, struct ndm_shelf *shelf,
		       unsigned int index, u32 step)
{
	size_t size = ndm_pack(&shelf->tally, index, NULL), at;
	struct block *block;

	if (!size)
		return;
	make_room(archive, sizeof(*block) + size);
	at = seek(archive, step + 1);
	move_rest(archive, at + sizeof(*block) + size, at);

	block = block_at(archive, at);
	block->step = step;
	block->size = ndm_pack(&shelf->tally, index, block->rows);
	block->shelf = shelf->number;
	block->cut = next_cut(shelf, &shelf->tally, index, 0);
	archive->newest = max(archive->newest, step);

	/* A step of which a part has been given up must not pass for whole. */
	if (step < archive->steps.hours_from)
		expire(archive, ndm_step_end(&archive->steps, step));
}

/**
 * ndm_archive_store() - move the rows of a history's tally into the archive
 * @archive: the archive
 * @shelf: the history
 * @steps: the first tick of each step that the tally keeps apart
 * @count: how many those are
 */
void ndm_archive_store(struct ndm_archive *archive, struct ndm_shelf *shelf,
		       const u32 *steps, unsigned int count)
{
	unsigned int i;

	if (!shelf->tally.table.used)
		return;
	ndm_tally_rank(&shelf->tally);
	for (i = 0; i < count; i++)
		store_step(archive, shelf, i, steps[i]);
	ndm_tally_clear(&shelf->tally);
}

/* Make one block of each history's blocks from @start to @end. */
static void merge_step(struct ndm_archive *archive, u32 start, u32 end)
{
	size_t first = seek(archive, start), at;
	const struct block *block;
	unsigned int i;

	for (at = first; at < archive->used; at = after(archive, at)) {
		block = block_at(archive, at);
		if (block->step >= end)
			break;
		visit_block(archive, block, add_to_tally, &archive->shelves[block->shelf]->tally);
	}
	move_rest(archive, first, at);

	for (i = 0; i < archive->shelves_used; i++)
		ndm_archive_store(archive, archive->shelves[i], &start, 1);
}

/* The steps from @from to @to have become longer. */
static void merge_steps(struct ndm_archive *archive, u32 from, u32 to)
{
	size_t at;
	u32 tick;

	while (from < to) {
		at = seek(archive, from);
		if (at == archive->used || block_at(archive, at)->step >= to)
			return;
		tick = block_at(archive, at)->step;
		from = ndm_step_end(&archive->steps, tick);
		merge_step(archive, ndm_step_start(&archive->steps, tick), from);
	}
}

/* Merge and give up steps as the tick @now requires. All tallies must be empty. */
void ndm_archive_age(struct ndm_archive *archive, u32 now)
{
	struct ndm_steps old = archive->steps, new = ndm_steps_at(now);

	if (new.hours_from > old.hours_from)
		expire(archive, new.hours_from);
	archive->steps.minutes_from = new.minutes_from;
	archive->steps.ticks_from = new.ticks_from;
	merge_steps(archive, old.minutes_from, new.minutes_from);
	merge_steps(archive, max(old.ticks_from, new.minutes_from), new.ticks_from);
}

void ndm_archive_clear(struct ndm_archive *archive, u32 now)
{
	archive->steps = ndm_steps_at(now);
	archive->used = 0;
	archive->newest = 0;
	drop_mark(archive);
}

/* @size must be enough for any one block. */
int ndm_archive_init(struct ndm_archive *archive, size_t size)
{
	archive->scratch = ndm_alloc(NDM_MAX_TALLY_SIZE + size);
	if (!archive->scratch)
		return -ENOMEM;
	archive->data = archive->scratch + NDM_MAX_TALLY_SIZE;
	archive->size = size;
	return 0;
}

void ndm_archive_destroy(struct ndm_archive *archive)
{
	ndm_free(archive->scratch, NDM_MAX_TALLY_SIZE + archive->size);
	archive->scratch = NULL;
	archive->size = 0;
}
