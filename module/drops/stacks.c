// SPDX-License-Identifier: GPL-2.0
/* The stacks file: by which call paths packets were dropped. */
#include <linux/stacktrace.h>

#include "core/sampler.h"
#include "drops/detail.h"
#include "drops/files.h"
#include "drops/top_rows.h"

#define STACK_SLOTS	64
#define STACK_ROWS	1024
#define MAX_FRAMES	32
/* The probe, the tracepoint and kfree_skb lie above the drop's location. */
#define PROBE_FRAMES	8
/*
 * An unwind costs as much as counting 100 drops, so in a flood only one sample
 * in this many gets a stack.
 */
#define FLOOD_THINNING	32

struct stack_count {
	struct stack_key {
		struct ndm_drop_key drop;
		unsigned long frames[MAX_FRAMES];
	} key;
	struct ndm_weights weights;
};

struct stack_row {
	struct ndm_drop_top_row head;
	u16 item[MAX_FRAMES];	/* symbols, up to the first NDM_SYMBOL_NONE */
};

static struct ndm_counter stack_samples __read_mostly;
static struct ndm_counter lost_stacks __read_mostly =
	NDM_LOST("stacks", &stack_samples);
static struct ndm_counter aged_stacks = NDM_AGED("stacks");

static void merge_stack(const void *data);

static struct ndm_top stacks = {
	.cpu_table = NDM_CPU_TABLE(struct stack_count, STACK_SLOTS, merge_stack, NULL),
	.table = NDM_TOP_TABLE(struct stack_row),
	.total = &stack_samples,
	.lost = &lost_stacks,
	.is_orphan = ndm_drop_top_is_orphan,
	.has_ended = ndm_drop_top_has_ended,
	.aged = &aged_stacks,
};

/*
 * This is the return address into the softirq loop, once the collector has
 * named it. A probe cuts its stack there. Otherwise each task that a softirq
 * interrupted would make another stack, and take a slot.
 */
static unsigned long softirq_frame;

static u64 stack_weight(const struct ndm_drop_sample *sample)
{
	unsigned long flags;
	bool picked;

	if (!sample->flood)
		return sample->weight;

	local_irq_save(flags);
	picked = ndm_one_in(FLOOD_THINNING);
	local_irq_restore(flags);
	return picked ? (u64)sample->weight * FLOOD_THINNING : 0;
}

static unsigned int unwind(unsigned long *frames, unsigned int most)
{
#ifdef CONFIG_STACKTRACE
	return stack_trace_save(frames, most, 0);
#else
	return 0;
#endif
}

static noinline_for_stack void record_stack(const struct ndm_drop_sample *sample,
					    u64 weight)
{
	unsigned long location = sample->key.location;
	unsigned long frames[PROBE_FRAMES + MAX_FRAMES];
	struct stack_key key = { .drop = sample->key };
	unsigned int depth, first = 0, i;
	unsigned long flags;

	depth = unwind(frames, ARRAY_SIZE(frames));
	while (first < depth && frames[first] != location)
		first++;

	/*
	 * A deferred free names a function that is not on the stack, so it gets
	 * no more frames than that one.
	 */
	key.frames[0] = location;
	for (i = 1; i < MAX_FRAMES && first + i < depth; i++) {
		key.frames[i] = frames[first + i];
		if (key.frames[i] == READ_ONCE(softirq_frame))
			break;
	}
	local_irq_save(flags);
	ndm_top_record(&stacks, &key, weight, ndm_sample_priority(sample));
	local_irq_restore(flags);
}

void ndm_sample_stack(const struct ndm_drop_sample *sample)
{
	u64 weight = stack_weight(sample);

	if (weight)
		record_stack(sample, weight);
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
	const unsigned long *frames = count->key.frames;
	struct stack_row row = {};
	unsigned int i, kept = 0;

	for (i = 0; i < MAX_FRAMES && frames[i]; i++) {
		u16 symbol = ndm_locate_frame(frames[i]);

		if (symbol == NDM_SYMBOL_NONE)
			continue;
		row.item[kept++] = symbol;
		if (is_softirq_loop(symbol)) {
			WRITE_ONCE(softirq_frame, frames[i]);
			break;
		}
	}
	ndm_drop_top_merge(&stacks, &row.head, &count->key.drop, &count->weights);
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
		for (i = 1; i < MAX_FRAMES && row->item[i]; i++)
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
	return ndm_table_init(&stacks.table, STACK_ROWS);
}

static void stacks_exit(void)
{
	ndm_table_destroy(&stacks.table);
}

struct ndm_component ndm_stacks_component = {
	.counters = NDM_COUNTERS(&stack_samples, &lost_stacks, &aged_stacks),
	.init = stacks_init,
	.exit = stacks_exit,
	.cpu_table = &stacks.cpu_table,
	.reset = stacks_reset,
};
