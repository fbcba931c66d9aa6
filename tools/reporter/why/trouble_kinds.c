// SPDX-License-Identifier: GPL-2.0
/*
 * What kind of trouble a connection has. A row that gets no KIND is ordinary, or
 * is told of by the connection's other end, and is left out.
 */
#include <sys/param.h>

#include "match.h"
#include "why/network.h"
#include "why/topic.h"
#include "why/troubles.h"

/* Loss is a finding from so many segments, if they are such a share of those sent. */
#define MIN_LOST		10
#define CONNECTION_PERCENT	1
#define NAMESPACE_PERCENT	2
/* Or from so many to one peer, beyond the first of each connection. */
#define MIN_REPEATS		50
#define PEER_PERCENT		2
/* Every path carries smaller segments than this. */
#define LARGE_BYTES		1000
/* What follows large segments into a black hole is the short end of a write or two. */
#define MAX_SMALL_TAILS		3

static uint64_t counter(const struct evidence *evidence, const struct row *row, const char *name)
{
	struct suspect suspect = suspect_of(evidence, row);
	uint64_t value = UINT64_MAX;

	parse_u64(fact(&suspect, name), &value);
	return value;
}

static bool is_share(uint64_t part, uint64_t whole, unsigned int percent)
{
	return 100.0 * part >= (double)percent * whole;
}

/*
 * A probe is ordinary, unless the peer keeps taking probes for new data. Its
 * report of the latest duplicate comes after the sample.
 */
static uint64_t without_needless_probes(const struct row *row)
{
	uint64_t needless = MIN(cell_u64(row, "PROBES"), add_u64(cell_u64(row, "SPURIOUS"), 1));

	return cell_u64(row, "SEGMENTS") - needless;
}

static const char *first_kind(const struct row *row)
{
	if (cell_is(row, "EVENT", "synack_retransmit"))
		return "synack";
	if (is_stall(row))
		return "stall";
	if (cell_is(row, "EVENT", "retransmit"))
		return is_known(cell(row, "ROOT")) && without_needless_probes(row) ? "resent" : "-";
	if (cell_is(row, "EVENT", "reset_received"))
		return cell_is(row, "STATE", "connecting") ? "refused" :
		       cell_is(row, "STATE", "connected") ? "reset" : "-";
	/* A reset that answers a segment is only the echo of that segment's drop. */
	return is_known(cell(row, "RETRIES")) || is_known(cell(row, "ROOT")) ? "abort" : "-";
}

static bool is_unjudged(const struct row *row)
{
	return cell_is(row, "EVENT", "retransmit") && !is_known(cell(row, "KIND"));
}

/*
 * A client with a short timeout gives up before its SYNs count as a stall. Loss
 * alone would cost a few of its attempts one retransmit each.
 */
static void judge_syns(const struct evidence *evidence, const struct row_list *rows, bool stalled)
{
	const struct row_list *syns = NULL;
	uint64_t attempts = 0, resent;

	for_each_in_list(item, rows) {
		if (!cell_is(item->row, "STATE", "connecting") || !is_unjudged(item->row))
			continue;
		syns = row_list_add(syns, item->row);
		attempts++;
	}
	resent = sum_of_rows(syns, "SEGMENTS");
	if (stalled || (attempts >= 3 && resent >= attempts * 3 / 2) ||
	    (resent >= 2 && attempts > counter(evidence, rows->row, "n.TcpActiveOpens") / 2))
		set_in_rows(syns, "KIND", "stall");
}

static void find_silent_service(const struct evidence *evidence, const struct row_list *rows)
{
	bool stalled = false;

	for_each_in_list(item, rows)
		stalled |= is_stall(item->row) && cell_is(item->row, "STATE", "connecting");
	judge_syns(evidence, rows, stalled);
}

static void find_silent_peers(const struct evidence *evidence, const struct row_list *rows)
{
	judge_syns(evidence, rows, false);
}

/*
 * Large segments vanish if small ones pass meanwhile: later ones of the same
 * connection, or the handshakes of several that never got a large one through.
 */
static void find_black_hole(const struct evidence *evidence, const struct row_list *rows)
{
	const struct row_list *large = NULL;
	unsigned int signs = 0;

	for_each_in_list(item, rows) {
		const struct row *row = item->row;
		uint64_t len = cell_u64(row, "LEN"), sacked = cell_u64(row, "SACKED");

		if (!cell_is(row, "KIND", "stall") || is_known(cell(row, "ROOT")))
			continue;
		if (len < LARGE_BYTES)
			return;
		large = row_list_add(large, row);
		signs += sacked && sacked <= MAX_SMALL_TAILS ? 2 : cell_u64(row, "ACKED") < len;
	}
	if (signs >= 2)
		set_in_rows(large, "KIND", "black-hole");
}

/*
 * Leaves in AMONG what the retransmits are a share of. That is what was sent
 * meanwhile, but for a single burst, as ends a slow start, all that was ever sent.
 */
static bool is_lossy(struct row *row)
{
	uint64_t lost = without_needless_probes(row);

	if (cell_u64(row, "AMONG") / 3 < lost || lost < 2 * MIN_LOST)
		row_set(row, "AMONG", cell(row, "SENT"));
	return lost >= MIN_LOST && is_known(cell(row, "AMONG")) &&
	       is_share(lost, cell_u64(row, "AMONG"), CONNECTION_PERCENT);
}

/*
 * The table has only the connections that retransmitted, so their share says
 * nothing of the namespace's: that takes the kernel's count of what it sent. And
 * a server always has some client on a bad link, who matters only if it is large.
 */
static void find_loss(const struct evidence *evidence, const struct row_list *rows)
{
	uint64_t sent = counter(evidence, rows->row, "n.TcpOutSegs"), lost = 0;
	uint64_t kept = sum_of_rows(rows, "SEGMENTS");
	bool widespread, filtered = is_known(snapshot_value(evidence->snapshot, "host", "filter"));

	for_each_in_list(item, rows)
		if (is_unjudged(item->row))
			lost = add_u64(lost, without_needless_probes(item->row));
	if (lost && cell_u64(rows->row, "ESTIMATED"))
		lost = share_of(cell_u64(rows->row, "TOTAL"), lost, kept);
	widespread = lost >= MIN_LOST && is_share(lost, sent, NAMESPACE_PERCENT);

	for_each_in_list(item, rows) {
		struct row *row = (struct row *)item->row;
		bool matters = filtered || cell_is(row, "OPENED", "here") || lost >= sent / 1000;

		if (is_unjudged(row) &&
		    ((is_lossy(row) && matters) || (widespread && without_needless_probes(row))))
			row_set(row, "KIND", "loss");
	}
}

/*
 * Short connections never lose enough one by one. Each is in the table because it
 * lost a segment, so only what it lost beyond that one tells of the path.
 */
static void find_lossy_peer(const struct evidence *evidence, const struct row_list *rows)
{
	const struct row_list *lossy = NULL;
	uint64_t repeats = 0, latest = UINT64_MAX;

	for_each_in_list(item, rows)
		latest = MIN(latest, cell_u64(item->row, "AGE_MS"));
	for_each_in_list(item, rows) {
		const struct row *row = item->row;

		if (!is_unjudged(row) || !without_needless_probes(row) ||
		    cell_u64(row, "AGE_MS") - latest > STALE_MS)
			continue;
		lossy = row_list_add(lossy, row);
		repeats = add_u64(repeats, without_needless_probes(row) - 1);
	}
	if (lossy && lossy->next && repeats >= MIN_REPEATS &&
	    is_share(repeats, sum_of_rows(lossy, "SENT"), PEER_PERCENT))
		set_in_rows(lossy, "KIND", "loss");
}

/* The same connection's row at its other end, if that is on this host. */
static struct row *other_end(const struct evidence *evidence, const struct map *ends,
			     const struct row *row, const char *event)
{
	struct suspect suspect = trouble_suspect(evidence, row);
	const struct row *conn = related_row(&suspect, "conn");
	bool translated = cell_is(conn, "WAY", "request");
	const char *owner = address_owner(&suspect, translated ? cell(conn, "NAT_DST") :
								 cell(row, "DST"));
	const char *reversed = translated ? row_key(conn, "NAT_DST NAT_DPORT NAT_SRC NAT_SPORT") :
					    row_key(row, "DST DPORT SRC SPORT");

	return owner ? map_get(ends, strf("%s %s %s", owner, event, reversed)) : NULL;
}

/* The end that aborted knows why. Otherwise the end that was reset knows more. */
static void join_resets(struct row *received, struct row *sent)
{
	if (is_known(cell(sent, "RETRIES"))) {
		row_set_u64(sent, "WAITING", cell_u64(received, "WAITING") &&
			    cell_is(received, "OPENED", "here"));
		row_set(received, "KIND", "-");
	} else if (is_known(cell(received, "KIND"))) {
		row_set(received, "REASON", cell(sent, "REASON"));
		row_set(sent, "KIND", "-");
	}
}

/* One fault troubles both ends of a connection. The client speaks for them. */
static void join_ends(const struct evidence *evidence, struct table *troubles)
{
	struct map ends = {};
	struct row *other;

	table_index(troubles, "NETNS EVENT SRC SPORT DST DPORT", &ends);
	for_each_row(row, troubles) {
		if (cell_is(row, "EVENT", "reset_received")) {
			other = other_end(evidence, &ends, row, "reset_sent");
			if (other)
				join_resets(row, other);
		} else if (matches("stall|black-hole|loss", cell(row, "KIND")) &&
			   cell_is(row, "OPENED", "here")) {
			other = other_end(evidence, &ends, row, "retransmit");
			if (other && other != row && cell_is(other, "KIND", cell(row, "KIND")))
				row_set(other, "KIND", "-");
		}
	}
	map_free(&ends);
}

void find_trouble_kinds(const struct evidence *evidence, struct table *troubles)
{
	for_each_row(row, troubles) {
		row_set(row, "KIND", first_kind(row));
		/* Only a client that is reset while it waits has lost something. */
		row_set_u64(row, "WAITING", cell_is(row, "KIND", "reset") &&
			    cell_is(row, "OPENED", "here") && cell_u64(row, "WAITING"));
	}
	visit_sets(troubles, "NETNS GONE EVENT DST DPORT", find_silent_service, evidence);
	visit_sets(troubles, "NETNS GONE EVENT", find_silent_peers, evidence);
	visit_sets(troubles, "NETNS GONE DST", find_black_hole, evidence);
	visit_sets(troubles, "NETNS GONE EVENT", find_loss, evidence);
	visit_sets(troubles, "NETNS GONE EVENT DST", find_lossy_peer, evidence);
	join_ends(evidence, troubles);
}
