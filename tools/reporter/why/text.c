// SPDX-License-Identifier: GPL-2.0
/* The findings for people. */
#include <stdio.h>
#include <sys/param.h>

#include "match.h"
#include "model/netns.h"
#include "output/text.h"
#include "why/findings.h"

#define MAX_FINDINGS	20
#define MAX_FLOWS	5
#define MAX_SIGHTINGS	3
#define TEXT_COLUMN	13
#define COMMAND_COLUMN	(TEXT_COLUMN + 2)

/* The label is printed once, and is "" from then on. */
static void print_field(const char **label, const char *text)
{
	print_wrapped(strf("   %s", coloured(COLOUR_DIM, strf("%-10s", *label))),
		      TEXT_COLUMN, text);
	*label = "";
}

static void print_one(const char *label, const char *text)
{
	print_field(&label, text);
}

/* Up to the next space that is outside quotes. */
static int shell_word_length(const char *command)
{
	bool quoted = false;
	int len;

	for (len = 0; command[len] && (quoted || command[len] != ' '); len++)
		quoted ^= command[len] == '\'';
	return len;
}

/* Folded with backslashes, so that it can still be pasted. */
static void print_command(const char *command)
{
	int column = COMMAND_COLUMN - 1, start = column;

	printf("%*s%s", column, "", colour_code(COLOUR_GREEN));
	while (*command) {
		int len = shell_word_length(command);
		int room = TEXT_WIDTH - (command[len] ? strlen(" \\") : 0);

		if (column > start && column + 1 + len > room) {
			start = COMMAND_COLUMN + 3;
			column = start;
			printf(" \\\n%*s", column, "");
		}
		column += printf(" %.*s", len, command);
		command += len + !!command[len];
	}
	puts(colour_code(COLOUR_NONE));
}

static const char *where_words(const struct finding *finding)
{
	const struct snapshot *snapshot = finding->suspect.evidence->snapshot;
	const struct row *row = finding->suspect.row;
	const char *netns = row_netns_name(snapshot, row);
	const char *dev = finding_device(finding);

	if (streq(netns, "*"))
		return "several places, whose rows the module has folded together";
	if (!is_known(netns))
		return suspect_is(&finding->suspect, "drops") ?
		       "unknown: the packets no longer named a namespace" :
		       "the whole host";
	netns = strf("namespace %s%s", netns,
		     cell_is(row, "GONE", "netns") ? " (gone)" : "");
	if (streq(dev, "*"))
		return strf("%s, several devices", netns);
	if (!is_known(dev))
		return netns;
	return strf("%s, device %s%s", netns, dev,
		    cell_is(row, "IFINDEX", "-") ? " (gone)" : "");
}

static void print_socket(const struct row *socket)
{
	const char *owner = "";

	if (is_known(cell(socket, "PID")))
		owner = strf(", held by %s (pid %s)",
			     text_spaced(cell(socket, "COMM")), cell(socket, "PID"));
	print_one("Socket", strf("%s%s", socket_words(socket), owner));
}

static void print_flows(const struct table *flows)
{
	const char *label = "Flows";

	for (size_t i = 0; i < MIN(flows->nr_rows, MAX_FLOWS); i++)
		print_field(&label, strf("%s (%s)", flow_words(flows->rows[i]),
					 format_count(cell_u64(flows->rows[i],
							       "ESTIMATE"))));
	if (flows->nr_rows > MAX_FLOWS)
		print_field(&label, strf("and %zu more: see netdropmon flows",
					 flows->nr_rows - MAX_FLOWS));
}

static const char *sighting_words(const struct sighting *sighting)
{
	const char *reason = cell(sighting->drop, "REASON");
	const char *module = cell(sighting->drop, "MODULE");
	uint64_t age_s = cell_u64(sighting->drop, "AGE_MS") / 1000;

	return strf("%s drop%s%s at %s%s, the last %s ago",
		    format_count(sighting->events), plural(sighting->events),
		    is_known(reason) ? strf(" for %s", reason) : "",
		    cell(sighting->drop, "LOCATION"),
		    is_known(module) ? strf(" [%s]", module) : "",
		    age_s < 100 ? strf("%" PRIu64 "s", age_s) :
				  format_ns(age_s * NS_PER_SEC));
}

static void print_sightings(const struct finding *finding)
{
	const char *label = "Seen";
	size_t count = 0;

	for (const struct sighting *at = finding->sightings; at; at = at->next)
		if (++count <= MAX_SIGHTINGS)
			print_field(&label, sighting_words(at));
	if (count > MAX_SIGHTINGS)
		print_field(&label, strf("and %zu more rows: see netdropmon drops",
					 count - MAX_SIGHTINGS));
	if (finding->undated && !finding->by_kernel)
		print_field(&label,
			    "Nothing shows that this is recent: it may be long over. \"netdropmon why -- sleep 10\" tells whether it goes on.");
	else if (finding->undated && finding->current)
		print_field(&label,
			    "The fault is there now. Only the kernel counts it, so the number may include older times.");
	else if (finding->undated)
		print_field(&label,
			    "Only the kernel counts this, and not when: it may be long over. \"netdropmon why -- sleep 10\" tells whether it goes on.");
	else if (finding->by_kernel)
		print_field(&label,
			    "The number is the kernel's own: the module does not see all of these.");
}

static void print_counters(const struct table *counters, bool is_difference)
{
	const char *list = "";

	for_each_row(row, counters)
		list = strf("%s, %s %s", list, cell(row, "KEY"),
			    format_count(cell_u64(row, "VALUE")));
	if (*list)
		print_one("Kernel", strf("%s (%s)", list + 2, is_difference ?
					 "in the same time" :
					 "since boot or creation"));
}

static void print_lines(const struct table *lines)
{
	const char *evidence = "Evidence", *advice = "Try";

	for_each_row(line, lines) {
		const char *text = cell(line, "TEXT");

		if (cell_is(line, "KIND", "run"))
			print_command(text);
		else if (cell_is(line, "KIND", "risk"))
			print_one("Risk", text);
		else
			print_field(cell_is(line, "KIND", "try") ? &advice : &evidence,
				    text);
	}
}

static const char *since_words(const struct finding *finding)
{
	if (!finding->undated)
		return "";
	return finding->by_kernel ? " since boot or creation" :
				    " since load or reset";
}

static void print_heading(const struct finding *finding, size_t place,
			  const char *title)
{
	const char *number = strf("%zu. ", place);
	enum colour colour = streq(finding->class, "wait") ? COLOUR_YELLOW :
			     class_colour(finding->class);

	putchar('\n');
	print_wrapped(number, 3,
		      strf("%s %s", coloured(colour, strf("[%s]", finding->class)),
			   coloured(COLOUR_BOLD,
				    strf("%s%s %s%s%s: %s",
					 finding->estimated ? "about " : "",
					 format_count(finding->count),
					 finding_unit(finding),
					 plural(finding->count),
					 since_words(finding), title))));
}

static void print_finding(const struct finding *finding, size_t place)
{
	struct description words = describe(finding);

	print_heading(finding, place, words.title);
	print_one("Where", where_words(finding));
	if (words.socket)
		print_socket(words.socket);
	print_flows(words.flows);
	print_sightings(finding);
	print_counters(words.counters,
		       finding->suspect.evidence->snapshot->is_difference);
	print_lines(words.lines);
}

static bool any_is_urgent(const struct findings *findings)
{
	for (size_t i = 0; i < findings->nr_major; i++) {
		const struct finding *finding = findings->all[i];

		if (!streq(finding->class, "stray") &&
		    (!finding->undated || finding->current))
			return true;
	}
	return false;
}

static void print_summary(const struct snapshot *snapshot,
			  const struct findings *findings, size_t listed,
			  bool has_gaps)
{
	const char *span = scope_words(snapshot), *text;
	bool timed = !matches("0|N", snapshot_value(snapshot, "parameters",
						    "latency"));

	if (!listed)
		text = strf("%s: no loss%s %s%s.",
			    has_gaps ? "Nothing found" : "Healthy",
			    timed ? " and no long waits" : "", span,
			    findings->count ?
			    strf(" (--all adds %zu minor)", findings->count) : "");
	else
		text = strf("%zu finding%s %s%s.", listed, plural(listed), span,
			    !any_is_urgent(findings) ?
			    "; none is known to be a current loss" :
			    listed > 1 ? ", the most urgent first" : "");
	print_wrapped("", 0, text);
}

void print_findings(const struct snapshot *snapshot,
		    const struct findings *findings, bool all)
{
	size_t listed = all ? findings->count : findings->nr_major;
	size_t shown = all ? listed : MIN(listed, MAX_FINDINGS);
	struct table *gaps = describe_gaps(snapshot);

	print_summary(snapshot, findings, listed, gaps->nr_rows);
	for (size_t i = 0; i < shown; i++)
		print_finding(findings->all[i], i + 1);
	if (shown && (shown < findings->count || gaps->nr_rows))
		putchar('\n');
	if (shown && shown < findings->count)
		printf("--all adds %zu %s finding%s.\n", findings->count - shown,
		       shown < findings->nr_major ? "more" : "minor",
		       plural(findings->count - shown));
	for_each_row(gap, gaps)
		print_wrapped("", 2, cell(gap, "TEXT"));
}
