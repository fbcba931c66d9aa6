// SPDX-License-Identifier: GPL-2.0
/* netdropmon stacks: the call paths of drops. */
#include "commands/frame.h"
#include "commands/rows.h"
#include "model/json.h"

static void check_stacks(struct options *options)
{
	if (options->folded && options->json)
		bad_usage(options, "--folded cannot go with -j");
	options->for_programs = options->folded;
}

static struct table *stacks_to_show(struct snapshot *snapshot,
				    const struct options *options)
{
	struct table *stacks = snapshot_table(snapshot, "stacks");

	if (!options->all)
		hide_noise(stacks);
	rank_rows(stacks, "-ESTIMATE");
	return stacks;
}

/* Takes the next function of a stack, innermost first; NULL at its end. */
static const char *next_frame(const char **stack)
{
	const char *frame = *stack + strspn(*stack, ";");

	*stack = frame + strcspn(frame, ";");
	return *frame ? arena_strndup(&scratch, frame, *stack - frame) : NULL;
}

/* Flame graphs want the outermost first. The reason becomes the leaf. */
static void print_folded(const struct table *stacks)
{
	struct table *sums = table_group(stacks, "REASON STACK", "ESTIMATE");

	for_each_row(row, sums) {
		const char *stack = cell(row, "STACK"), *split;
		int len = strlen(stack);

		while ((split = memrchr(stack, ';', len))) {
			printf("%.*s;", (int)(stack + len - split - 1), split + 1);
			len = split - stack;
		}
		printf("%.*s", len, stack);
		if (is_known(cell(row, "REASON")))
			printf(";%s", cell(row, "REASON"));
		printf(" %s\n", cell(row, "ESTIMATE"));
	}
}

static void print_stack(const struct snapshot *snapshot, const struct row *row,
			const struct row *drop)
{
	const char *stack = cell(row, "STACK"), *class = cell(row, "CLASS");
	const char *reason = cell(row, "REASON"), *frame;
	uint64_t estimate = cell_u64(row, "ESTIMATE");
	uint64_t samples = cell_u64(row, "SAMPLES");

	printf("%s%s drop%s%s: %s%s%s\n", estimate == samples ? "" : "about ",
	       format_count(estimate), plural(estimate),
	       place_words(snapshot, drop), coloured(class_colour(class), class),
	       is_known(reason) ? strf(", %s", reason) : "",
	       estimate == samples ? "" :
	       strf(" (%s sampled)", format_count(samples)));
	while ((frame = next_frame(&stack)))
		printf("    %s\n", frame);
}

static void print_stacks(struct snapshot *snapshot,
			 const struct options *options)
{
	struct table *stacks = stacks_to_show(snapshot, options);
	struct map drops = {};

	if (options->folded) {
		print_folded(stacks);
		print_match_note(stderr, snapshot);
		return;
	}
	if (!stacks->nr_rows)
		printf("No stacks of drops %s.\n", scope_words(snapshot));
	table_index(snapshot_table(snapshot, "drops"), "ID", &drops);
	for_each_row(row, stacks) {
		if (row != stacks->rows[0])
			putchar('\n');
		print_stack(snapshot, row, map_get(&drops, cell(row, "ID")));
	}
	map_free(&drops);
	print_match_note(stdout, snapshot);
}

static void json_stacks(struct snapshot *snapshot, const struct options *options)
{
	struct table *stacks = stacks_to_show(snapshot, options);
	struct map drops = {};

	table_index(snapshot_table(snapshot, "drops"), "ID", &drops);
	json_array("stacks");
	for_each_row(row, stacks) {
		const char *stack = cell(row, "STACK"), *frame;

		json_object(NULL);
		json_cells(snapshot, row, NULL, NULL);
		json_place(snapshot, map_get(&drops, cell(row, "ID")));
		json_array("frames");
		while ((frame = next_frame(&stack)))
			json_string(NULL, frame);
		json_end();
		json_end();
	}
	json_end();
	map_free(&drops);
}

const struct command stacks_command = {
	.name = "stacks",
	.summary = "by which path through the kernel they were dropped",
	.usage = "[--all] [--folded]",
	.help = "The call paths of drops, heaviest first, from the function that dropped to\n"
		"its callers.\n\n"
		"  -a, --all         show noise too\n"
		"  --folded          one line for each path, as flame graphs take them\n\n"
		"Examples:\n"
		"  netdropmon stacks --dev eth0\n"
		"  netdropmon stacks --folded | flamegraph.pl >drops.svg\n",
	.options = "all folded",
	.tables = "stacks",
	.losses = "stacks",
	.check = check_stacks,
	.print = print_stacks,
	.print_json = json_stacks,
};
