// SPDX-License-Identifier: GPL-2.0
/* How much harm a finding stands for, as far as its flows and its cause tell. */
#include <netinet/tcp.h>

#include "why/evaluate.h"
#include "why/findings.h"
#include "why/network.h"

#define SLIGHT_PACKETS	2	/* at most */
#define SMALL_PACKETS	9	/* at most */
/* A scanner tries a port once or twice, but a real client keeps trying. */
#define PERSISTENT	3

static uint64_t common_tcp_flags(const struct suspect *part)
{
	return cell_u64(related_row(part, "detail"), "TCP_ALL");
}

static bool is_chatter(const struct suspect *part)
{
	return is_known(fact(part, "chatter"));
}

static bool is_all_chatter(const struct finding *finding)
{
	for_each_flow_part(part, finding)
		if (!is_chatter(&part->suspect))
			return false;
	return finding->flows;
}

/* Adds the part to what its sender has tried to send to that service. */
static bool is_persistent(struct map *tries, const struct suspect *part)
{
	void **slot = map_slot(tries, row_key(part->flow, "L4PROTO SRC DST DPORT"));

	if (part->count >= PERSISTENT)
		return true;
	*slot = (void *)((uintptr_t)*slot + (uintptr_t)part->count);
	return (uintptr_t)*slot >= PERSISTENT;
}

/* Whether someone meant to send it, unlike a scan or a closed connection's end. */
static bool has_real_traffic(const struct finding *finding)
{
	struct map tries = {};
	bool found = false;

	for_each_flow_part(at, finding) {
		const struct suspect *part = &at->suspect;

		if (!is_known(cell(part->flow, "SRC")) || is_chatter(part) ||
		    common_tcp_flags(part) & (TH_FIN | TH_RST))
			continue;
		found = is_persistent(&tries, part) ||
			streq(fact(part, "detail.CT"), "established") ||
			address_owner(part, cell(part->flow, "SRC"));
		if (found)
			break;
	}
	map_free(&tries);
	return found;
}

/* One connection's SYN was lost, and so was the one that it sent again. */
static bool has_failed_handshake(const struct finding *finding)
{
	for_each_flow_part(part, finding)
		if (common_tcp_flags(&part->suspect) & TH_SYN &&
		    cell_u64(part->suspect.flow, "SAMPLES") > 1)
			return true;
	return false;
}

static bool has_tcp(const struct finding *finding)
{
	for_each_flow_part(part, finding)
		if (cell_is(part->suspect.flow, "L4PROTO", "tcp"))
			return true;
	return false;
}

static enum harm harm_of_loss(const struct finding *finding)
{
	if (has_failed_handshake(finding))
		return HARM_OUTAGE;
	if (finding->count > SMALL_PACKETS || finding->current)
		return HARM_LOSS;
	/* A single segment can stall or reset a connection. */
	return finding->count > SLIGHT_PACKETS || has_tcp(finding) ? HARM_SMALL_LOSS :
								     HARM_SLIGHT;
}

static enum harm harm_of(const struct finding *finding)
{
	if (any_holds(finding->cause, KEY_OUTAGE, &finding->suspect))
		return HARM_OUTAGE;
	if (streq(finding->class, "wait"))
		return HARM_WAIT;
	if (streq(finding->class, "stray"))
		return HARM_STRAY;
	if (!streq(finding->class, "policy"))
		return harm_of_loss(finding);
	if (has_real_traffic(finding))
		return HARM_BLOCKING;
	return finding->count > SLIGHT_PACKETS ? HARM_POLICY : HARM_SLIGHT;
}

static bool is_minor(const struct finding *finding)
{
	const struct cause *cause = finding->cause;

	/* A loss that the module saw is never too small to mention. */
	if (finding->current || finding->harm == HARM_OUTAGE ||
	    (finding->sightings && streq(finding->class, "loss")))
		return false;
	/* Nor is anything that kept a real client from connecting. */
	if (finding->harm == HARM_BLOCKING && has_failed_handshake(finding))
		return false;
	if (is_stale(finding) && finding->harm == HARM_STRAY)
		return true;
	if (finding->count <= SLIGHT_PACKETS && is_all_chatter(finding))
		return true;
	/* Whoever asks about one victim wants even its few lost packets. */
	if (is_known(fact(&finding->suspect, "filtered")) && finding->sightings &&
	    has_real_traffic(finding))
		return false;
	return find_line(cause->lines, KEY_SHOWN) &&
	       !any_holds(cause, KEY_SHOWN, &finding->suspect);
}

void weigh_finding(struct finding *finding)
{
	struct suspect *suspect = &finding->suspect;

	suspect->count = finding->count;
	finding->class = class_of(finding->cause, suspect);
	finding->current = any_holds(finding->cause, KEY_CURRENT, suspect) &&
			   !is_over(suspect->evidence->snapshot);
	finding->harm = harm_of(finding);
	if (finding->harm == HARM_OUTAGE && streq(finding->class, "stray"))
		finding->class = "loss";
	finding->minor = is_minor(finding);
}
