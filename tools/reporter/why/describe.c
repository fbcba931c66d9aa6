// SPDX-License-Identifier: GPL-2.0
/* Putting a finding into words. */
#include "match.h"
#include "model/netns.h"
#include "output/text.h"
#include "why/evaluate.h"
#include "why/findings.h"
#include "why/network.h"

#define FLOW_COLUMNS	"VLAN L4PROTO SRC SPORT DST DPORT ICMP"
#define FEW_FLOWS	5
#define MAX_LISTED	8	/* lines that one "for" may give */
/* The facts that come from the module's rows alone, and those that are about a socket. */
#define RECORDED_FACTS \
	"reason|sentence|at|via|count|size|flow.*|detail.*|over.*|segment|hooks|partial|explained"
#define SOCKET_FACTS	"socket.*|namesake.*|cgroup.*"

const char *finding_device(const struct finding *finding)
{
	const char *dev = cell(finding->suspect.row, "DEV");

	if (finding->widespread)
		return "*";
	for (const struct sighting *at = finding->sightings; at; at = at->next)
		if (!cell_is(at->drop, "DEV", dev) && !cell_is(at->drop, "DEV", "-"))
			return "*";
	return dev;
}

const char *finding_pod(const struct finding *finding)
{
	const struct snapshot *snapshot = finding->suspect.evidence->snapshot;

	if (streq(finding_device(finding), "*"))
		return row_pod(snapshot, finding->suspect.row);
	return row_any_pod(snapshot, finding->suspect.row);
}

const char *finding_unit(const struct finding *finding)
{
	return first_text(finding->cause, KEY_UNIT, &finding->suspect) ?: "packet";
}

static const char *endpoint(const char *address, const char *port)
{
	if (!is_known(port))
		return streq(address, "*") ? "many" : address;
	if (streq(address, "*"))
		return strf("many:%s", port);
	return strf(strchr(address, ':') ? "[%s]:%s" : "%s:%s", address, port);
}

const char *socket_words(const struct row *socket)
{
	const char *words = cell(socket, "PROTO");

	if (!is_known(cell(socket, "ADDR")))
		return strf("%s socket %s", words, cell(socket, "INODE"));
	words = strf("%s %s", words,
		     endpoint(cell(socket, "ADDR"), cell(socket, "PORT")));
	if (!is_known(cell(socket, "RADDR")))
		return words;
	return strf("%s connected to %s", words,
		    endpoint(cell(socket, "RADDR"), cell(socket, "RPORT")));
}

const char *flow_words(const struct row *flow)
{
	const char *vlan = cell(flow, "VLAN"), *icmp = cell(flow, "ICMP");

	vlan = is_known(vlan) ? strf("vlan %s", vlan) : "";
	if (!is_known(cell(flow, "L4PROTO")))
		return vlan;
	return strf("%s%s%s %s > %s%s", vlan, *vlan ? " " : "",
		    cell(flow, "L4PROTO"),
		    endpoint(cell(flow, "SRC"), cell(flow, "SPORT")),
		    endpoint(cell(flow, "DST"), cell(flow, "DPORT")),
		    is_known(icmp) ? strf(" type %s", icmp) : "");
}

static struct table *new_flows(void)
{
	return table_new(&scratch, "flows", FLOW_COLUMNS " ESTIMATE " PARTY_COLUMNS);
}

/* The finding's flows, each with its share of the count and with whose it is. */
static struct table *list_flows(const struct finding *finding)
{
	struct table *flows = new_flows();

	for_each_flow_part(part, finding) {
		struct parties parties;
		struct row *flow;

		if (!part->suspect.count || !*flow_words(part->suspect.flow))
			continue;
		parties = suspect_parties(&part->suspect);
		flow = table_add_copy(flows, part->suspect.flow);
		row_set_u64(flow, "ESTIMATE", part->suspect.count);
		row_set(flow, "SRC_POD", parties.src);
		row_set(flow, "DST_POD", parties.dst);
		row_set(flow, "SERVICE", parties.service);
		row_set(flow, "LACKS", parties.lacks);
	}
	return flows;
}

static void merge_flow(struct row *into, const struct row *flow)
{
	const char *columns = FLOW_COLUMNS " " PARTY_COLUMNS, *column;

	while ((column = next_word(&columns)))
		if (!cell_is(into, column, cell(flow, column)))
			row_set(into, column, "*");
	row_set_u64(into, "ESTIMATE",
		    add_u64(cell_u64(into, "ESTIMATE"), cell_u64(flow, "ESTIMATE")));
}

static struct table *group_flows(const struct table *flows, const char *keys)
{
	struct table *groups = new_flows();
	struct map index = {};

	for_each_row(flow, flows) {
		void **slot = map_slot(&index, row_key(flow, keys));

		if (*slot)
			merge_flow(*slot, flow);
		else
			*slot = table_add_copy(groups, flow);
	}
	map_free(&index);
	table_sort(groups, "-ESTIMATE DST DPORT SRC");
	return groups;
}

/* Merges flows that differ in source port and, if many are left, in one end. */
static struct table *summarise_flows(const struct finding *finding)
{
	static const char *const keys[] = {
		"VLAN L4PROTO SRC DST DPORT ICMP SRC_POD DST_POD", "VLAN L4PROTO DST DPORT ICMP",
		"VLAN L4PROTO SRC SPORT ICMP",
	};
	struct table *flows = list_flows(finding), *groups;

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		groups = group_flows(flows, keys[i]);
		if (groups->nr_rows <= FEW_FLOWS)
			return groups;
	}
	return group_flows(flows, keys[0]);
}

/* What goes before a command to run it in its namespace; NULL if that is gone. */
static const char *way_in(const struct line *line, const struct suspect *suspect)
{
	const struct snapshot *snapshot = suspect->evidence->snapshot;
	const struct row *netns = netns_find(snapshot, suspect->netns);

	if (line->keyword != KEY_RUN && line->keyword != KEY_IN)
		return "";
	if (line->place)
		netns = row_netns(snapshot, related_row(suspect, line->place->name));
	if (!netns)
		return NULL;
	if (cell_is(netns, "PID", "1"))
		return "";
	if (cell_is(netns, "KIND", "netns"))
		return strf("ip netns exec %s ", shell_quote(cell(netns, "NAME")));
	return strf("nsenter --net=%s ", shell_quote(cell(netns, "PATH")));
}

static void add_line(struct table *lines, const char *kind, const char *text)
{
	struct row *row = table_add(lines);

	row_set(row, "KIND", kind);
	row_set(row, "TEXT", text);
}

static bool is_recorded(const struct operand *operand, const struct suspect *suspect)
{
	return !operand || !operand->name || matches(RECORDED_FACTS, operand->name) ||
	       (starts_with(operand->name, "row.") &&
		suspect->row->table->schema->origin != ORIGIN_HOST);
}

static bool is_of_socket(const struct operand *operand)
{
	return operand && matches(SOCKET_FACTS, operand->name ?: "");
}

/**
 * struct sources - what a line's condition and text rest on
 * @host: something that was read from the host, and not recorded with the drops
 * @socket: among that, a socket or its process
 */
struct sources {
	bool host, socket;
};

static void add_source(struct sources *sources, const struct operand *operand,
		       const struct suspect *suspect)
{
	sources->host |= !is_recorded(operand, suspect);
	sources->socket |= is_of_socket(operand);
}

static struct sources sources_of(const struct line *line, const struct suspect *suspect)
{
	struct sources sources = { line->listing };

	for (const struct term *term = line->condition; term; term = term->next) {
		add_source(&sources, &term->left, suspect);
		add_source(&sources, &term->right, suspect);
	}
	for (const struct piece *piece = line->pieces; piece; piece = piece->next)
		add_source(&sources, piece->value, suspect);
	return sources;
}

/* Today's owner of a port is not blamed for a period that is over. */
static const char *title_of(const struct cause *cause, const struct suspect *suspect)
{
	const char *title;

	for_each_line(line, cause, KEY_TITLE) {
		title = line_text(line, suspect);
		if (title &&
		    !(is_over(suspect->evidence->snapshot) && sources_of(line, suspect).socket))
			return title;
	}
	return first_text(cause, KEY_TITLE, suspect) ?: cause->name;
}

/* Adds what @line says of @suspect. Returns whether it said anything. */
static bool add_text(struct table *lines, const struct line *line,
		     const struct suspect *suspect)
{
	static const char *const kinds[NR_KEYWORDS] = {
		[KEY_EVIDENCE] = "evidence", [KEY_TRY] = "try", [KEY_RUN] = "run",
		[KEY_HOST] = "run", [KEY_IN] = "run", [KEY_RISK] = "risk",
	};
	const char *prefix = way_in(line, suspect);
	const char *text = prefix ? line_text(line, suspect) : NULL;
	bool is_now = line->keyword == KEY_EVIDENCE && is_period(suspect->evidence->snapshot) &&
		      sources_of(line, suspect).host;

	if (text)
		add_line(lines, is_now ? "now" : kinds[line->keyword], strf("%s%s", prefix, text));
	return text;
}

/* The same, but once for each row if the line has a "for". */
static bool add_texts(struct table *lines, const struct line *line,
		      const struct suspect *suspect)
{
	struct suspect listing = *suspect;
	size_t count = 0;

	if (!line->listing)
		return add_text(lines, line, suspect);
	listing.listing = line->listing;
	for_each_in_list(item, relation_rows(line->listing, suspect)) {
		listing.listed = item->row;
		count += count < MAX_LISTED ? add_text(lines, line, &listing) :
					      !!line_text(line, &listing);
	}
	if (count > MAX_LISTED && line->keyword == KEY_EVIDENCE)
		add_line(lines, cell(lines->rows[lines->nr_rows - 1], "KIND"),
			 strf("And %s more.", format_count(count - MAX_LISTED)));
	return count;
}

/*
 * A line and the "else" lines below it are alternatives, of which the first
 * that says something is used. Commands and risks go with their "try".
 */
static void add_lines(struct table *lines, const struct finding *finding,
		      enum keyword keyword)
{
	bool settled = false, used = false;

	for (const struct line *line = finding->cause->lines; line;
	     line = line->next) {
		if (belongs_to_advice(line->keyword)) {
			if (used)
				add_texts(lines, line, &finding->suspect);
			continue;
		}
		settled &= line->otherwise;
		used = line->keyword == keyword && !settled &&
		       add_texts(lines, line, &finding->suspect);
		settled |= used;
	}
}

static struct table *list_counters(const struct finding *finding)
{
	const struct line *line = find_line(finding->cause->lines, KEY_KERNEL);
	struct table *counters = table_new(&scratch, "", "KEY VALUE");
	const struct suspect *suspect = &finding->suspect;

	if (is_period(suspect->evidence->snapshot))
		return counters;
	for (const struct piece *at = line ? line->pieces : NULL; at; at = at->next) {
		const struct reference *counter = &at->value->reference;
		const char *value = reference_value(counter, suspect);
		struct row *row;

		if (!is_known(value) || streq(value, "0"))
			continue;
		row = table_add(counters);
		row_set(row, "VALUE", value);
		row_set(row, "KEY", !counter->relation ? counter_name(suspect, at->text) :
			strf("%s_%s", counter->relation->name,
			     text_lower(counter->member)));
	}
	return counters;
}

struct description describe(const struct finding *finding)
{
	const struct suspect *suspect = &finding->suspect;
	struct description words = {
		.title = title_of(finding->cause, suspect),
		.flows = summarise_flows(finding),
		.counters = list_counters(finding),
		.lines = table_new(&scratch, "", "KIND TEXT"),
	};

	/* Elsewhere, the socket that a flow was heading for is a bystander. */
	if (is_per_socket(finding->cause))
		words.socket = related_row(suspect, "socket");
	add_lines(words.lines, finding, KEY_EVIDENCE);
	add_lines(words.lines, finding, KEY_TRY);
	return words;
}
