// SPDX-License-Identifier: GPL-2.0
/* The stacks file: by which call paths packets were dropped. */
#include "core/alloc.h"
#include "core/sampler.h"
#include "drops/call_path.h"
#include "drops/cpu_row.h"
#include "drops/detail.h"
#include "drops/files.h"
#include "drops/top_rows.h"

#define STACK_SLOTS	64
#define STACK_ROWS	1024
#define KNOWN_SET_BITS	4
#define KNOWN_WAYS	4
/*
 * An unwind costs as much as counting 200 drops. So in a flood, only one in this
 * many of the samples whose path is not known gets one.
 */
#define FLOOD_THINNING	32

struct stack_count {
	struct stack_key {
		struct ndm_drop_key drop;
		struct ndm_call_path path;
	} key;
	struct ndm_weights weights;
	struct ndm_path_marks marks;
};

struct stack_row {
	struct ndm_drop_top_row head;
	u16 item[NDM_PATH_FRAMES];	/* symbols, up to the first NDM_SYMBOL_NONE */
};

/*
 * Each CPU's recent rows that have marks: the one that it last knew again, and others
 * by a hash of their drop. A pointer is only a guess, as a drain may have freed the
 * row or another path may have it.
 */
struct known_paths {
	struct stack_count *latest;
	struct stack_count *sets[1 << KNOWN_SET_BITS][KNOWN_WAYS];
};

static struct known_paths __percpu *known_paths __read_mostly;

static struct ndm_counter stack_samples __read_mostly;
static struct ndm_counter lost_stacks __read_mostly =
	NDM_LOST("stacks", &stack_samples);
static struct ndm_counter aged_stacks = NDM_AGED("stacks");

static void merge_stack(const void *data);

/* A path that is in use stays after a drain, so that it is still known. */
static bool keep_stack(void *data)
{
	struct stack_count *count = data;
	bool used = count->weights.samples;

	count->weights = (struct ndm_weights){};
	return used && count->marks.count;
}

static struct ndm_top stacks = {
	.cpu_table = NDM_CPU_TABLE(struct stack_count, STACK_SLOTS, merge_stack,
				   keep_stack),
	.table = NDM_TOP_TABLE(struct stack_row),
	.total = &stack_samples,
	.lost = &lost_stacks,
	.is_orphan = ndm_drop_top_is_orphan,
	.has_ended = ndm_drop_top_has_ended,
	.aged = &aged_stacks,
};

static struct stack_count **known_set(const struct ndm_drop_key *drop)
{
	return this_cpu_ptr(known_paths)->sets[ndm_drop_key_hash(drop, KNOWN_SET_BITS)];
}

/* Put @count first in its set, where it or else the oldest makes room. */
static void remember_path(struct stack_count *count)
{
	struct stack_count **set = known_set(&count->key.drop);
	struct stack_count *moved = count;
	int way;

	for (way = 0; way < KNOWN_WAYS; way++) {
		swap(set[way], moved);
		if (moved == count)
			break;
	}
}

static __always_inline bool count_if_current(struct stack_count *count,
					     const struct ndm_drop_sample *sample)
{
	if (!ndm_drop_keys_equal(&count->key.drop, &sample->key) ||
	    !ndm_path_is_current(&count->key.path, &count->marks, sample))
		return false;
	ndm_count(&stack_samples, 1);
	ndm_weights_add(&count->weights, sample->weight);
	return true;
}

static noinline u64 search_known_paths(const struct ndm_drop_sample *sample)
{
	struct stack_count **set = known_set(&sample->key);
	int way;

	for (way = 0; way < KNOWN_WAYS && set[way]; way++) {
		if (count_if_current(set[way], sample)) {
			__this_cpu_write(known_paths->latest, set[way]);
			return 0;
		}
	}
	if (!sample->flood)
		return sample->weight;
	return ndm_random_below(FLOOD_THINNING) ? 0 : (u64)sample->weight * FLOOD_THINNING;
}

/**
 * ndm_sample_known_stack() - count a sample's stack, if that takes no unwinding
 * @sample: the sample, which is also the anchor of the call path
 *
 * Context: interrupts off.
 * Return: 0, or else the weight with which to call ndm_sample_new_stack().
 */
u64 ndm_sample_known_stack(const struct ndm_drop_sample *sample)
{
	struct stack_count *latest = __this_cpu_read(known_paths->latest);

	return latest && count_if_current(latest, sample) ? 0 : search_known_paths(sample);
}

/* Unwind the stack of @sample. This is slow, so leave interrupts as they were. */
void ndm_sample_new_stack(const struct ndm_drop_sample *sample, u64 weight)
{
	struct stack_key key = { .drop = sample->key };
	struct ndm_path_marks marks = {};
	struct stack_count *count;
	unsigned long flags;

	ndm_path_unwind(&key.path, &marks, sample->key.location, sample);

	local_irq_save(flags);
	count = ndm_top_record(&stacks, &key, weight, ndm_sample_priority(sample));
	if (count && marks.count) {
		count->marks = marks;
		remember_path(count);
	}
	local_irq_restore(flags);
}

static bool is_softirq_loop(u16 symbol)
{
	const char *function = ndm_symbol_name(symbol);

	return ndm_function_is(function, "handle_softirqs") ||
	       ndm_function_is(function, "__do_softirq") ||
	       ndm_function_is(function, "__softirqentry_text_start");
}

static void merge_stack(const void *data)
{
	const struct stack_count *count = data;
	const unsigned long *frames = count->key.path.frames;
	const struct ndm_drop_row *owner;
	struct stack_row row = {};
	unsigned int i, kept = 0;

	if (!count->weights.samples)
		return;
	for (i = 0; i < NDM_PATH_FRAMES && frames[i]; i++) {
		u16 symbol = ndm_locate_frame(frames[i]);

		if (symbol == NDM_SYMBOL_NONE)
			continue;
		row.item[kept++] = symbol;
		if (is_softirq_loop(symbol)) {
			ndm_path_set_softirq_frame(frames[i]);
			break;
		}
	}
	owner = ndm_row_for(&count->key.drop);
	row.head.top.group = owner->id;
	row.head.owner = owner->key;
	ndm_top_merge(&stacks, &row.head.top, &count->weights);
}

void ndm_show_stacks(struct ndm_text *text)
{
	const struct stack_row *row;
	unsigned int i;

	ndm_text_header(text, NDM_DROP_TOP_COLUMNS " STACK");
	ndm_drop_top_sort(&stacks);
	ndm_table_for_each(row, &stacks.table) {
		ndm_cells_drop_top(text, &row->head);
		ndm_text_add(text, "%s", ndm_symbol_name(row->item[0]));
		for (i = 1; i < NDM_PATH_FRAMES && row->item[i]; i++)
			ndm_text_add(text, ";%s", ndm_symbol_name(row->item[i]));
		ndm_cell_end(text);
	}
}

static void stacks_reset(void)
{
	ndm_table_truncate(&stacks.table, 0);
}

static int stacks_init(void)
{
	int err;

	known_paths = ndm_alloc_percpu(sizeof(struct known_paths));
	if (!known_paths)
		return -ENOMEM;
	err = ndm_table_init(&stacks.table, STACK_ROWS);
	if (err)
		ndm_free_percpu(known_paths, sizeof(struct known_paths));
	return err;
}

static void stacks_exit(void)
{
	ndm_table_destroy(&stacks.table);
	ndm_free_percpu(known_paths, sizeof(struct known_paths));
}

struct ndm_component ndm_stacks_component = {
	.counters = NDM_COUNTERS(&stack_samples, &lost_stacks, &aged_stacks),
	.init = stacks_init,
	.exit = stacks_exit,
	.cpu_table = &stacks.cpu_table,
	.reset = stacks_reset,
};
