// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <sys/param.h>

#include "commands/chart.h"
#include "model/histogram.h"
#include "output/json.h"
#include "output/text.h"

#define NR_LANES	ARRAY_SIZE(lanes)
#define WANTED_LINES	20
#define LENGTH_WIDTH	6
#define COUNT_WIDTH	4
#define MAX_BAR		40

static const struct lane lanes[] = {
	{ "loss", "LOSS", "drop", "history history_bypass", "CLASS", "loss" },
	{ "policy", "POLICY", "drop", "history history_bypass", "CLASS", "policy" },
	{ "stray", "STRAY", "drop", "history history_bypass", "CLASS", "stray" },
	{ "retransmits", "RETRANS", "retransmit", "history_tcp", "EVENT",
	  "retransmit synack_retransmit" },
	{ "resets", "RESETS", "reset", "history_tcp", "EVENT", "reset_sent reset_received" },
	{ "waits", "WAIT>" LONG_WAIT_WORDS, "wait", "history_waits" },
};

struct line {
	struct period time;
	uint64_t counts[NR_LANES];
};

/**
 * struct chart - the lines, oldest first
 * @lines: in scratch
 * @count: how many there are
 * @fullest: for each lane, the highest count for each second of any line
 * @format: how a line's time is shown; a chart of many days has dates there
 * @time_width: the characters that this takes
 * @bar_width: the characters that stand for @fullest
 */
struct chart {
	struct line *lines;
	size_t count;
	double fullest[NR_LANES];
	const char *format;
	int time_width, bar_width;
};

static const struct lane *lane_of(const struct row *row)
{
	for (const struct lane *lane = lanes; lane < lanes + NR_LANES; lane++)
		if (has_word(lane->tables, row->table->name) &&
		    (!lane->column || has_word(lane->values, cell(row, lane->column))))
			return lane;
	return NULL;
}

void tally_history(const struct history *history, struct period period,
		   void (*take)(const struct tally *tally, void *context), void *context)
{
	for (const struct table *table = history->snapshot->tables; table; table = table->next) {
		if (!table->schema || !table->schema->past_of)
			continue;
		for_each_row(row, table) {
			struct tally tally = { lane_of(row), row, .count = history_amount(row) };

			if (tally.lane && tally.count &&
			    history_row_step(history, row, period, &tally.step))
				take(&tally, context);
		}
	}
}

/*
 * A round length that gives about WANTED_LINES. What is recent matters most, so
 * the lines of a long chart get shorter as they near the present.
 */
static uint64_t line_length(const struct history *history, struct period window, uint64_t time)
{
	static const unsigned int seconds[] = {
		10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 43200, SEC_PER_DAY,
	};
	uint64_t wanted = period_length(window) / WANTED_LINES;

	wanted = MIN(wanted, MAX((history->kept.to - time) / 5, 10 * NS_PER_MINUTE));
	for (size_t i = 0; i < ARRAY_SIZE(seconds); i++)
		if (seconds[i] * NS_PER_SEC >= wanted)
			return seconds[i] * NS_PER_SEC;
	return (wanted / NS_PER_DAY + 1) * NS_PER_DAY;
}

/* A line ends at a round time of the local clock, or at the next edge of a step. */
static uint64_t line_end(const struct history *history, struct period window, uint64_t from)
{
	uint64_t length = line_length(history, window, from), end;
	int64_t wall = history_wall(history, from);

	wall += clock_fields(wall).tm_gmtoff * MS_PER_SEC;
	end = from + length - (uint64_t)wall * NS_PER_MS % length;
	return history_step(history, MIN(MAX(from, end - NS_PER_MS), window.to - 1)).to;
}

static void count_in_line(const struct tally *tally, void *context)
{
	const struct chart *chart = context;
	struct line *line = chart->lines;

	while (line->time.to <= tally->step.from && line + 1 < chart->lines + chart->count)
		line++;
	line->counts[tally->lane - lanes] = add_u64(line->counts[tally->lane - lanes],
						    tally->count);
}

/* A step that has only just begun must not dwarf the others. */
static double rate_of(const struct line *line, size_t lane)
{
	return (double)line->counts[lane] * NS_PER_SEC /
	       MAX(period_length(line->time), SHORTEST_STEP);
}

/* Returns whether any lane has a count. */
static bool fill_chart(struct chart *chart, const struct history *history, struct period window)
{
	uint64_t from = window.from;
	int nr_lanes = 0;

	for (; from < window.to; from = line_end(history, window, from))
		chart->count++;
	chart->lines = arena_alloc(&scratch, chart->count * sizeof(*chart->lines));
	for (size_t i = 0; i < chart->count; i++) {
		from = i ? chart->lines[i - 1].time.to : window.from;
		chart->lines[i].time = (struct period){ from, line_end(history, window, from) };
	}
	tally_history(history, window, count_in_line, chart);
	for (size_t lane = 0; lane < NR_LANES; lane++) {
		for (size_t i = 0; i < chart->count; i++)
			chart->fullest[lane] = MAX(chart->fullest[lane],
						   rate_of(&chart->lines[i], lane));
		nr_lanes += chart->fullest[lane] > 0;
	}
	if (nr_lanes)
		chart->bar_width = MIN((CHART_WIDTH - chart->time_width - 1 - LENGTH_WIDTH) /
				       nr_lanes - COUNT_WIDTH - 2, MAX_BAR);
	return nr_lanes;
}

/* 9999, 10k, 1.2M */
static const char *short_count(uint64_t count)
{
	const char *unit = "kMGTPE";
	double value = count / 1e3;

	if (count < 10000)
		return strf("%" PRIu64, count);
	for (; value >= 999.5; value /= 1e3)
		unit++;
	return strf("%.*f%c", value < 9.95, value, *unit);
}

static void print_trimmed(const char *text)
{
	int len = strlen(text);

	while (len && text[len - 1] == ' ')
		len--;
	printf("%.*s\n", len, text);
}

static void print_headings(const struct chart *chart)
{
	const char *text = strf("%-*s %*s", chart->time_width, "FROM", LENGTH_WIDTH, "FOR");

	for (size_t lane = 0; lane < NR_LANES; lane++)
		if (chart->fullest[lane] > 0)
			text = strf("%s %-*s", text, COUNT_WIDTH + 1 + chart->bar_width,
				    lanes[lane].heading);
	print_trimmed(text);
}

static void print_line(const struct chart *chart, const struct line *line, int64_t wall)
{
	const char *text = strf("%s %*s", clock_format(wall, chart->format), LENGTH_WIDTH,
				format_seconds(period_length(line->time)));

	for (size_t lane = 0; lane < NR_LANES; lane++) {
		uint64_t count = line->counts[lane];
		char bar[MAX_BAR + 1] = "";

		if (!(chart->fullest[lane] > 0))
			continue;
		memset(bar, '#',
		       rate_of(line, lane) / chart->fullest[lane] * chart->bar_width + 0.5);
		text = strf("%s %*s %-*s", text, COUNT_WIDTH, count ? short_count(count) : "-",
			    chart->bar_width, count && !*bar ? "." : bar);
	}
	print_trimmed(text);
}

static bool is_quiet(const struct line *line)
{
	static const struct line quiet;

	return !memcmp(line->counts, quiet.counts, sizeof(line->counts));
}

bool print_chart(const struct history *history, struct period window)
{
	bool is_long = period_length(window) > 2 * NS_PER_DAY;
	struct chart chart = { .format = is_long ? "%b %d %R" : "%T" };
	const char *day = "";

	chart.time_width = strlen(clock_format(0, chart.format));
	if (!fill_chart(&chart, history, window))
		return false;
	print_headings(&chart);
	for (size_t i = 0; i < chart.count; i++) {
		struct line line = chart.lines[i];
		int64_t wall = history_wall_from(history, line.time.from);
		const char *date = strf("%s %s", clock_format(wall, is_long ? "%Y" : "%a %F"),
					clock_zone(wall));

		if (!streq(date, day))
			puts(coloured(COLOUR_BOLD, date));
		day = date;
		while (is_quiet(&line) && i + 1 < chart.count && is_quiet(&chart.lines[i + 1]))
			line.time.to = chart.lines[++i].time.to;
		print_line(&chart, &line, wall);
	}
	puts("Numbers are counts. Bars are counts per second, to each column's own scale.");
	return true;
}

struct steps {
	struct table *table;
	struct map by_time;
};

static void count_in_step(const struct tally *tally, void *context)
{
	struct steps *steps = context;
	void **slot = map_slot(&steps->by_time, strf("%" PRIu64, tally->step.from));
	const char *lane = tally->lane->name;

	*slot = *slot ?: table_add(steps->table);
	row_set_u64(*slot, "FROM", tally->step.from);
	row_set_u64(*slot, "TO", tally->step.to);
	row_set_u64(*slot, lane, add_u64(cell_u64(*slot, lane), tally->count));
}

void json_steps(const struct history *history, struct period window)
{
	const char *columns = "FROM TO";
	struct steps steps = {};

	for (size_t lane = 0; lane < NR_LANES; lane++)
		columns = strf("%s %s", columns, lanes[lane].name);
	steps.table = table_new(&scratch, "", columns);
	tally_history(history, window, count_in_step, &steps);
	map_free(&steps.by_time);
	table_sort(steps.table, "FROM");
	json_array("steps");
	for_each_row(step, steps.table) {
		json_object(NULL);
		json_u64("from_ms", history_wall(history, cell_u64(step, "FROM")));
		json_u64("to_ms", history_wall(history, cell_u64(step, "TO")));
		for (size_t lane = 0; lane < NR_LANES; lane++)
			json_u64(lanes[lane].name, cell_u64(step, lanes[lane].name));
		json_end();
	}
	json_end();
}
