// SPDX-License-Identifier: GPL-2.0
/* netdropmon top: the loop that reads the module, draws a frame and takes keys. */
#include <ctype.h>
#include <stdlib.h>
#include <time.h>

#include "commands/frame.h"
#include "commands/period.h"
#include "commands/rates.h"
#include "host/live.h"
#include "model/parts.h"
#include "output/screen.h"
#include "output/text.h"

#define MIN_INTERVAL	0.1
#define MAX_INTERVAL	3600.0
#define NOTICE_NS	(5 * NS_PER_SEC)
/* A frame begins with a line each for the title, the keys and a notice. */
#define HEAD_LINES	3
#define KEY_DELETE	0x7f
#define LOSSES		"drop_rows bypass_rows tcp_rows ethertypes devices symbols " \
			LATENCY_LOSSES

/* Scratch is freed after each frame, so what must last longer is kept here. */
struct top {
	const struct options *options;
	struct filter filter;
	struct arena names;		/* of @filter */
	struct snapshot *last;		/* whole, for the next difference */
	struct snapshot *change, *totals;	/* filtered; NULL with no module */
	struct error trouble;		/* why there is no module */
	uint64_t reset_ns;
	struct rates_view view;
	char search[64];
	bool typing, paused;
};

static uint64_t interval_ns(const struct options *options)
{
	char *end;
	double seconds = strtod(options->interval ?: "1", &end);

	if (*end || !(seconds >= MIN_INTERVAL && seconds <= MAX_INTERVAL))
		bad_usage(options, "--interval is in seconds, from %g to %g",
			  MIN_INTERVAL, MAX_INTERVAL);
	return seconds * NS_PER_SEC;
}

static void check_top(struct options *options)
{
	interval_ns(options);
}

static const char *keep_name(struct top *top, const char *name)
{
	return name ? arena_strndup(&top->names, name, strlen(name)) : NULL;
}

/* Makes @now the current snapshot, and frees it later. NULL means no module. */
static void advance(struct top *top, struct snapshot *now)
{
	struct error error;

	snapshot_free(top->change);
	snapshot_free(top->totals);
	top->change = now ? snapshot_copy(now) : NULL;
	top->totals = now ? snapshot_copy(now) : NULL;
	if (now) {
		/* An epoch's first frame has no rates, rather than wrong ones. */
		if (!top->last || snapshot_subtract(top->change, top->last, &error)) {
			snapshot_subtract(top->change, now, &error);
			top->reset_ns = top->last ? clock_ns(CLOCK_MONOTONIC) : 0;
		}
		snapshot_bound_parts(top->change);
		snapshot_filter(top->change, &top->filter);
		snapshot_filter(top->totals, &top->filter);
	}
	snapshot_free(top->last);
	top->last = now;
}

static void start(struct top *top)
{
	struct snapshot *first = snapshot_take(top_command.tables, &top->trouble);

	if (!first)
		die(EXIT_TROUBLE, "%s", top->trouble.text);
	resolve_filter(&top->filter, first, top->options);
	top->filter.dev = keep_name(top, top->filter.dev);
	top->filter.netns = keep_name(top, top->filter.netns);
	top->filter.pod = keep_name(top, top->filter.pod);
	advance(top, first);
}

static const char *notice(const struct top *top)
{
	uint64_t left_out = snapshot_u64(top->change, "host", "left_out");
	const char *causes = LOSSES, *cause;

	if (top->reset_ns && clock_ns(CLOCK_MONOTONIC) < top->reset_ns + NOTICE_NS)
		return "The module was reset or reloaded.";
	while ((cause = next_word(&causes)))
		if (snapshot_u64(top->change, "status", strf("lost_%s", cause)))
			return strf("Detail is being lost (%s); see netdropmon status.",
				    cause);
	if (left_out)
		return strf("The filter left out %s drop%s with no known device or namespace.",
			    format_count(left_out), plural(left_out));
	return "";
}

static void print_head(FILE *out, const struct top *top)
{
	const char *title = "netdropmon top";

	if (top->totals)
		title = strf("%s - %s - totals %s", title,
			     snapshot_value(top->totals, "host", "name"),
			     scope_words(top->totals));
	fprintf(out, "%s%s\n", coloured(COLOUR_BOLD, title),
		top->paused ? " - paused" : "");
	if (top->typing)
		fprintf(out, "Filter (Enter keeps it, Esc clears it): %s_\n",
			top->search);
	else
		fprintf(out, "q quit   s sort: %s   / filter: %s   a noise: %s   p pause\n",
			rates_sort_name(top->view.sort),
			*top->search ? top->search : "none",
			top->view.noise ? "shown" : "hidden");
}

static void draw(struct top *top)
{
	char *text;
	size_t len;
	FILE *out = open_memstream(&text, &len);

	if (!out)
		out_of_memory();
	print_head(out, top);
	if (top->totals) {
		top->view.change = top->change;
		top->view.totals = top->totals;
		top->view.lines = screen_height() - HEAD_LINES ?: 1;
		fprintf(out, "%s\n", coloured(COLOUR_YELLOW, notice(top)));
		rates_print(out, &top->view);
	} else {
		fprintf(out, "\nWaiting for the module:\n%s\n",
			text_spaced(text_escape(top->trouble.text)));
	}
	if (fclose(out))
		out_of_memory();
	screen_draw(text);
	free(text);
}

static void edit_search(struct top *top, int key)
{
	size_t len = strlen(top->search);

	if (key == '\n' || key == '\r') {
		top->typing = false;
	} else if ((key == KEY_DELETE || key == '\b') && len) {
		top->search[len - 1] = '\0';
	} else if (isprint(key) && len + 1 < sizeof(top->search)) {
		top->search[len] = key;
		top->search[len + 1] = '\0';
	}
}

/* Returns false to quit. */
static bool handle_key(struct top *top, int key)
{
	if (key == KEY_ESCAPE || (key == '/' && !top->typing)) {
		top->typing = key == '/';
		top->search[0] = '\0';
		return true;
	}
	if (top->typing) {
		edit_search(top, key);
		return true;
	}
	key = tolower(key);
	top->view.sort += key == 's';
	top->view.noise ^= key == 'a';
	top->paused ^= key == 'p' || key == ' ';
	return key != 'q';
}

static void interact(struct top *top)
{
	uint64_t interval = interval_ns(top->options);
	uint64_t deadline = clock_ns(CLOCK_MONOTONIC) + interval;
	int key;

	screen_open();
	do {
		draw(top);
		arena_free(&scratch);
		key = screen_key(deadline);
		if (key != KEY_TIMEOUT)
			continue;
		if (!top->paused)
			advance(top, snapshot_take(top_command.tables,
						   &top->trouble));
		deadline = clock_ns(CLOCK_MONOTONIC) + interval;
	} while (key != KEY_HANGUP && (key < 0 || handle_key(top, key)));
	screen_close();
}

static void print_once(struct snapshot *snapshot, const struct options *options)
{
	struct rates_view view = { snapshot, snapshot, .noise = options->all };

	printf("Rates %s.\n", scope_words(snapshot));
	rates_print(stdout, &view);
}

static void json_once(struct snapshot *snapshot, const struct options *options)
{
	struct rates_view view = { snapshot, snapshot, .noise = options->all };

	rates_json(&view);
}

/* With no terminal to draw on, this waits for one interval and reports it. */
static void report_interval(struct top *top)
{
	uint64_t ns = interval_ns(top->options);
	struct timespec wait = { ns / NS_PER_SEC, ns % NS_PER_SEC };

	nanosleep(&wait, NULL);
	advance(top, snapshot_take(top_command.tables, &top->trouble));
	if (!top->change)
		die(EXIT_TROUBLE, "%s", top->trouble.text);
	if (top->reset_ns)
		die(EXIT_TROUBLE, "the module was reset or reloaded meanwhile");
	print_report(top->change, top->options);
}

static void run_top(const struct options *options)
{
	struct top top = { .options = options, .view.noise = options->all };

	if (options->input || options->since || asks_for_period(options) ||
	    options->program) {
		run_report(options);
		return;
	}
	top.view.search = top.search;
	start(&top);
	if (!options->json && screen_is_usable())
		interact(&top);
	else
		report_interval(&top);
	advance(&top, NULL);
	arena_free(&top.names);
}

const struct command top_command = {
	.name = "top",
	.summary = "drop rates and latency, live on one screen",
	.usage = "[--all] [--interval SECONDS]",
	.help = "Rates of drops, retransmits and resets, and the latest waits. Keys: q quits,\n"
		"s changes the order, / filters by text, a shows noise, p pauses. With no\n"
		"terminal, or with -j, it reports one interval. With -i, --since, --until or\n"
		"a program, it reports the rates over that period.\n\n"
		"  -d, --interval S  seconds between frames (default 1)\n"
		"  -a, --all         show noise too\n\n"
		"Examples:\n"
		"  netdropmon top\n"
		"  netdropmon top --netns web -d 5\n",
	.options = "all interval",
	.tables = "drops bypass tcp latency",
	.losses = LOSSES,
	.check = check_top,
	.has_past = true,
	.print = print_once,
	.print_json = json_once,
	.run = run_top,
};
