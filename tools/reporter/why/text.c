// SPDX-License-Identifier: GPL-2.0
/* The findings for people. */
#include <stdio.h>
#include <sys/param.h>

#include "match.h"
#include "model/netns.h"
#include "model/pods.h"
#include "output/text.h"
#include "why/timing.h"

#define MAX_FINDINGS	20
#define MAX_FLOWS	5
#define MAX_SIGHTINGS	3
#define MAX_EFFECTS	3
#define MIN_IN_FULL	3	/* findings, before slight ones get only a line */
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
	const char *dev = finding_device(finding), *peer = row_peer_pod(snapshot, row);

	if (finding->widespread)
		return strf("several namespaces, such as %s", netns);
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
	return strf("%s, device %s%s%s", netns, dev,
		    cell_is(row, "IFINDEX", "-") ? " (gone)" : "",
		    is_known(peer) ? strf(", the link to %s", peer) : "");
}

static void print_socket(const struct row *socket, bool is_past)
{
	const char *owner = "";

	if (is_known(cell(socket, "PID")))
		owner = strf(", held by %s (pid %s)",
			     text_spaced(cell(socket, "COMM")), cell(socket, "PID"));
	print_one("Socket", strf("%s%s%s", is_past ? "now " : "", socket_words(socket), owner));
}

/* What follows a flow's words to say whose it is. */
static const char *whose(const struct finding *finding, const struct row *flow)
{
	const char *parties = flow_parties(finding->suspect.evidence->snapshot, flow);

	return *parties ? strf(" %s", parties) : "";
}

static void print_flows(const struct finding *finding, const struct table *flows)
{
	const char *label = "Flows";

	for (size_t i = 0; i < MIN(flows->nr_rows, MAX_FLOWS); i++)
		print_field(&label, strf("%s (%s)%s", flow_words(flows->rows[i]),
					 format_count(cell_u64(flows->rows[i], "ESTIMATE")),
					 whose(finding, flows->rows[i])));
	if (flows->nr_rows > MAX_FLOWS)
		print_field(&label, strf("and %zu more: see netdropmon flows",
					 flows->nr_rows - MAX_FLOWS));
}

static const char *sighting_words(const struct sighting *sighting, uint64_t least_ms)
{
	const char *reason = cell(sighting->drop, "REASON");
	const char *module = cell(sighting->drop, "MODULE");
	const char *source = cell(sighting->drop, "SOURCE");
	uint64_t age_ms = MAX(cell_u64(sighting->drop, "AGE_MS"), least_ms);
	bool has_segments = cell_u64(sighting->drop, "PACKETS") >
			    cell_u64(sighting->drop, "COUNT");

	return strf("%s drop%s%s%s %s%s, the last %s ago",
		    format_count(sighting->events), plural(sighting->events),
		    has_segments ? " of GSO batches" : "",
		    is_known(reason) ? strf(" for %s", reason) : "",
		    is_known(source) ? strf("reported by %s", source) :
				       strf("at %s", cell(sighting->drop, "LOCATION")),
		    is_known(module) ? strf(" [%s]", module) : "",
		    format_seconds(age_ms * NS_PER_MS));
}

static void print_sightings(const struct finding *finding)
{
	const char *label = "Seen";
	size_t count = 0;

	for (const struct sighting *at = finding->sightings; at; at = at->next)
		if (++count <= MAX_SIGHTINGS)
			print_field(&label, sighting_words(at, finding->age_ms));
	if (count > MAX_SIGHTINGS)
		print_field(&label, strf("and %zu more rows: see netdropmon drops",
					 count - MAX_SIGHTINGS));
	if (suspect_is(&finding->suspect, "tcp_troubles") && is_dated(finding))
		print_field(&label, strf("by TCP, the last %s ago",
					 format_seconds(finding->age_ms * NS_PER_MS)));
	if (finding->undated && !finding->by_kernel)
		print_field(&label,
			    "Nothing shows that this is recent: it may be long over. \"netdropmon why -- sleep 10\" tells whether it goes on.");
	else if (finding->undated && finding->current)
		print_field(&label,
			    "The fault is there now. Only the kernel counts it, so the number may include older times.");
	else if (finding->undated)
		print_field(&label,
			    "Only the kernel counts this, and not when: it may be long over. \"netdropmon why -- sleep 10\" tells whether it goes on.");
	else if (finding->by_kernel && (finding->sightings || !finding->flows))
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
	const char *evidence = "Evidence", *now = "Now", *advice = "Try";

	for_each_row(line, lines) {
		const char *text = cell(line, "TEXT");

		if (cell_is(line, "KIND", "run")) {
			print_command(text);
		} else if (cell_is(line, "KIND", "risk")) {
			print_one("Risk", text);
			/* Without its label, more advice would read as more risk. */
			advice = "Try";
		} else if (cell_is(line, "KIND", "now")) {
			print_field(&now, text);
			evidence = "Evidence";
		} else {
			print_field(cell_is(line, "KIND", "try") ? &advice : &evidence,
				    text);
			now = "Now";
		}
	}
}

static const char *since_words(const struct finding *finding)
{
	if (!finding->undated)
		return "";
	return finding->by_kernel ? " since boot or creation" :
				    " since load or reset";
}

/* "about 20 packets: their checksum was wrong" */
static const char *headline(const struct finding *finding, const char *title)
{
	return strf("%s%s %s%s%s: %s", finding->estimated ? "about " : "",
		    format_count(finding->count), finding_unit(finding),
		    plural(finding->count), since_words(finding), title);
}

/* The headline, the heaviest flow and the place, as one sentence. */
static const char *in_brief(const struct finding *finding)
{
	struct description words = describe(finding);
	const struct row *flow = table_row(words.flows, 0);

	return strf("%s (%s%s)", headline(finding, words.title),
		    flow ? strf("%s%s; ", flow_words(flow), whose(finding, flow)) : "",
		    where_words(finding));
}

static void print_effects(const struct finding *finding)
{
	const char *label = "Effect";
	size_t count = 0;

	for (const struct finding *at = finding->effects; at; at = at->next_effect)
		if (++count <= MAX_EFFECTS)
			print_field(&label, in_brief(at));
	if (count > MAX_EFFECTS)
		print_field(&label, strf("and %zu more: see netdropmon why --json",
					 count - MAX_EFFECTS));
}

static const char *class_words(const struct finding *finding)
{
	enum colour colour = streq(finding->class, "wait") ? COLOUR_YELLOW :
			     class_colour(finding->class);

	return coloured(colour, strf("[%s]", finding->class));
}

static void print_heading(const struct finding *finding, size_t place,
			  const char *title)
{
	putchar('\n');
	print_wrapped(strf("%zu. ", place), 3,
		      strf("%s %s", class_words(finding),
			   coloured(COLOUR_BOLD, headline(finding, title))));
}

static void print_finding(const struct finding *finding, size_t place)
{
	struct description words = describe(finding);

	print_heading(finding, place, words.title);
	print_one("Where", where_words(finding));
	if (finding->timing)
		print_one("When", timing_words(finding));
	if (words.socket)
		print_socket(words.socket, is_over(finding->suspect.evidence->snapshot));
	print_flows(finding, words.flows);
	print_sightings(finding);
	print_effects(finding);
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

/* A packet or two is worth a line, but not a page, once there is more to read. */
static bool is_folded(const struct findings *findings, size_t i)
{
	return findings->all[i]->harm == HARM_SLIGHT &&
	       (i >= MIN_IN_FULL || findings->all[0]->harm < HARM_SLIGHT);
}

/* Prints a line for the first folded finding of each cause. */
static void print_folded(const struct findings *findings)
{
	struct table *lines = table_new(&scratch, "", "TEXT MORE");
	struct map by_cause = {};

	for (size_t i = 0; i < findings->nr_major; i++) {
		const struct finding *finding = findings->all[i];
		void **line;

		if (!is_folded(findings, i))
			continue;
		line = map_slot(&by_cause, finding->cause->name);
		if (*line) {
			row_set_u64(*line, "MORE", cell_u64(*line, "MORE") + 1);
			continue;
		}
		*line = table_add(lines);
		row_set(*line, "TEXT", strf("%s %s", class_words(finding), in_brief(finding)));
	}
	map_free(&by_cause);
	if (lines->nr_rows)
		puts("\nA packet or two each (--all explains them):");
	for_each_row(line, lines)
		print_wrapped(" - ", 3, !cell_u64(line, "MORE") ? cell(line, "TEXT") :
			      strf("%s, and %s more like it", cell(line, "TEXT"),
				   cell(line, "MORE")));
}

/* Returns how many of the first @listed findings did not fit. */
static size_t print_in_full(const struct findings *findings, size_t listed, bool all)
{
	size_t place = 0;

	for (size_t i = 0; i < listed; i++)
		if ((all || !is_folded(findings, i)) && (++place <= MAX_FINDINGS || all))
			print_finding(findings->all[i], place);
	return all ? 0 : place - MIN(place, MAX_FINDINGS);
}

/* A period's heading has named the zone already. */
static void print_zone(const struct findings *findings, size_t listed)
{
	for (size_t i = 0; i < listed; i++) {
		const struct timing *timing = findings->all[i]->timing;
		const struct history *history = timing ? timing->history : NULL;

		if (!history || is_period(history->snapshot))
			continue;
		printf("\n%s Those with no date are on %s.\n",
		       history_zone_words(history, history->kept.to),
		       clock_format(history_wall(history, history->kept.to), "%F"));
		return;
	}
}

void print_findings(const struct evidence *evidence,
		    const struct findings *findings, bool all)
{
	size_t listed = all ? findings->count : findings->nr_major;
	struct table *gaps = describe_gaps(evidence, findings);
	size_t minor = findings->count - listed, cut;

	print_summary(evidence->snapshot, findings, listed, gaps->nr_rows);
	cut = print_in_full(findings, listed, all);
	if (!all)
		print_folded(findings);
	if (listed && (cut || minor || gaps->nr_rows))
		putchar('\n');
	if (listed && (cut || minor))
		printf("--all adds %zu %s finding%s.\n", cut + minor,
		       cut ? "more" : "minor", plural(cut + minor));
	for_each_row(gap, gaps)
		print_wrapped("", 2, cell(gap, "TEXT"));
	print_zone(findings, listed);
}
