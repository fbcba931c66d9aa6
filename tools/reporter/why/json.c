// SPDX-License-Identifier: GPL-2.0
/* The findings for programs. */
#include "model/json.h"
#include "model/netns.h"
#include "output/text.h"
#include "why/timing.h"

static void put_socket(const struct row *socket)
{
	if (!socket) {
		json_string("socket", NULL);
		return;
	}
	json_object("socket");
	json_text("proto", cell(socket, "PROTO"));
	json_text("addr", cell(socket, "ADDR"));
	json_number("port", cell(socket, "PORT"));
	json_text("peer_addr", cell(socket, "RADDR"));
	json_number("peer_port", cell(socket, "RPORT"));
	json_number("inode", cell(socket, "INODE"));
	json_number("pid", cell(socket, "PID"));
	json_text("comm", cell(socket, "COMM"));
	json_end();
}

static void put_sightings(const struct finding *finding)
{
	json_array("drops");
	for (const struct sighting *at = finding->sightings; at; at = at->next) {
		json_object(NULL);
		json_number("id", cell(at->drop, "ID"));
		json_u64("count", at->events);
		json_text("reason", cell(at->drop, "REASON"));
		json_text("location", cell(at->drop, "LOCATION"));
		json_end();
	}
	json_end();
}

static void put_lines(const char *key, const struct table *lines,
		      const char *kind)
{
	json_array(key);
	for_each_row(line, lines)
		if (cell_is(line, "KIND", kind))
			json_string(NULL, cell(line, "TEXT"));
	json_end();
}

/* The firewall rule that dropped them, or each that can have. */
static void put_rules(const struct finding *finding)
{
	const struct suspect *suspect = &finding->suspect;
	const struct snapshot *snapshot = suspect->evidence->snapshot;
	struct table *rules = table_new(&scratch, "firewall_rules",
					"TOOL FAMILY TABLE CHAIN NUMBER HANDLE ACTION PACKETS COMMENT WORDS");

	if (starts_with(finding->cause->name, "firewall"))
		for_each_in_list(item, relation_rows(relation_named("rule"), suspect))
			table_add_copy(rules, item->row);
	for_each_row(rule, rules) {
		row_set(rule, "COMMENT", text_spaced(cell(rule, "COMMENT")));
		row_set(rule, "WORDS", text_spaced(cell(rule, "WORDS")));
	}
	json_table("rules", snapshot, rules);
}

static const char *const harm_names[] = {
	[HARM_OUTAGE] = "outage",	[HARM_LOSS] = "loss",
	[HARM_BLOCKING] = "blocking",	[HARM_SMALL_LOSS] = "small-loss",
	[HARM_WAIT] = "wait",		[HARM_POLICY] = "policy",
	[HARM_SLIGHT] = "slight",	[HARM_STRAY] = "stray",
};

const char *harm_name(const struct finding *finding)
{
	return harm_names[finding->harm];
}

static void put_verdict(const struct finding *finding)
{
	json_string("cause", finding->cause->name);
	json_string("class", finding->class);
	json_string("harm", harm_name(finding));
	json_u64("count", finding->count);
	json_string("unit", finding_unit(finding));
	json_string("counted_by", finding->by_kernel ? "kernel" : "module");
	json_bool("estimated", finding->estimated);
	json_bool("undated", finding->undated);
	json_bool("current", finding->current);
	json_bool("minor", finding->minor);
	if (is_dated(finding))
		json_u64("age_ms", finding->age_ms);
	else
		json_string("age_ms", NULL);
}

static void put_finding(const struct snapshot *snapshot,
			const struct finding *finding)
{
	struct description words = describe(finding);
	const struct row *row = finding->suspect.row;

	json_object(NULL);
	put_verdict(finding);
	json_timing(finding);
	json_string("title", words.title);
	json_number("netns", cell(row, "NETNS"));
	json_text("netns_name", row_netns_label(snapshot, row));
	json_pod("", finding_pod(finding));
	json_bool("widespread", finding->widespread);
	json_text("dev", finding_device(finding));
	put_socket(words.socket);
	json_table("flows", snapshot, words.flows);
	put_sightings(finding);
	put_rules(finding);
	json_object("counters");
	for_each_row(counter, words.counters)
		json_number(cell(counter, "KEY"), cell(counter, "VALUE"));
	json_end();
	put_lines("evidence", words.lines, "evidence");
	put_lines("state_now", words.lines, "now");
	put_lines("advice", words.lines, "try");
	put_lines("commands", words.lines, "run");
	put_lines("risks", words.lines, "risk");
	json_array("effects");
	for (const struct finding *at = finding->effects; at; at = at->next_effect)
		put_finding(snapshot, at);
	json_end();
	json_end();
}

void print_findings_json(const struct evidence *evidence,
			 const struct findings *findings, bool all)
{
	json_array("findings");
	for (size_t i = 0; i < (all ? findings->count : findings->nr_major); i++)
		put_finding(evidence->snapshot, findings->all[i]);
	json_end();
	json_u64("minor_findings", findings->count - findings->nr_major);
	put_lines("gaps", describe_gaps(evidence, findings), "-");
}
