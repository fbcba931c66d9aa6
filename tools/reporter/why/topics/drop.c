// SPDX-License-Identifier: GPL-2.0
/* What the module recorded: the row, its flow, and where the kernel dropped. */
#include "match.h"
#include "model/flows.h"
#include "why/knowledge.h"

#define CALLERS		4	/* frames of the stack that "via" holds */

static const struct index stacks = { "stacks", "ID" };

/* Without its offset, or a suffix of the compiler's such as ".cold". */
static const char *function_of(const char *location)
{
	return arena_strndup(&scratch, location, strcspn(location, ".+;"));
}

static const char *fact_reason(const struct suspect *suspect)
{
	const char *reason = cell(suspect->row, "REASON");

	return streq(reason, "-") || streq(reason, "NOT_SPECIFIED") ? "none" :
								      reason;
}

static const char *fact_sentence(const struct suspect *suspect)
{
	const struct sentence *sentence = suspect->evidence->knowledge->sentences;

	for (; sentence; sentence = sentence->next)
		if (matches(sentence->patterns, cell(suspect->row, "REASON")))
			return sentence->text;
	return "-";
}

static const char *fact_at(const struct suspect *suspect)
{
	return function_of(cell(suspect->row, "LOCATION"));
}

/* Only the heaviest stack counts, since the others may be of other faults. */
static const char *fact_via(const struct suspect *suspect)
{
	const struct row *stack = first_row(look_up(suspect, &stacks, "%s",
						    cell(suspect->row, "ID")));
	const char *frame = stack ? cell(stack, "STACK") : NULL;
	const char *frames = "";

	for (int i = 0; frame && i < CALLERS; i++) {
		frames = strf("%s %s", frames, function_of(frame));
		frame = strchr(frame, ';');
		frame = frame ? frame + 1 : NULL;
	}
	return *frames ? frames + 1 : "-";
}

static const char *fact_count(const struct suspect *suspect)
{
	return number_cell(suspect->count);
}

static const char *fact_size(const struct suspect *suspect)
{
	uint64_t packets = cell_u64(suspect->row, "PACKETS"), bytes;

	if (!packets || !parse_u64(cell(suspect->row, "BYTES"), &bytes))
		return "-";
	return number_cell(bytes / packets);
}

/* What hosts send unasked: to everyone, or to find their neighbours. */
static const char *fact_chatter(const struct suspect *suspect)
{
	const struct row *flow = suspect->flow;

	return yes_if(cell_is(flow, "L4PROTO", "arp") ||
		      matches("13[0-7]/*|143/*", cell(flow, "ICMP")) ||
		      matches("ff??:*|22[4-9].*|23?.*|255.255.255.255", cell(flow, "DST")) ||
		      matches("broadcast|multicast", fact(suspect, "detail.PKTTYPE")) ||
		      streq(fact(suspect, "to.TYPE"), "multicast"));
}

static const struct row *find_row(const struct suspect *suspect)
{
	return suspect->row;
}

static const struct row *find_flow(const struct suspect *suspect)
{
	return suspect->flow;
}

static const struct row *find_detail(const struct suspect *suspect)
{
	if (!suspect->flow)
		return NULL;
	return flow_details(suspect->evidence->snapshot, suspect->flow);
}

static const struct fact facts[] = {
	{ "reason", fact_reason },
	{ "sentence", fact_sentence },
	{ "at", fact_at },
	{ "via", fact_via },
	{ "count", fact_count },
	{ "size", fact_size },
	{ "chatter", fact_chatter },
	{}
};

static const struct relation relations[] = {
	/* Its table is whichever the cause examines. */
	{ "row", .find = find_row },
	{ "flow", "flows", .find = find_flow },
	{ "detail", "flow_details", .find = find_detail },
	{}
};

const struct topic drop_topic = { facts, relations };
