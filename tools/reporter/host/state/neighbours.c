// SPDX-License-Identifier: GPL-2.0
/* Neighbours, and the forwarding databases of bridges and VXLAN devices. */
#include <sys/socket.h>
#include <linux/neighbour.h>
#include <linux/rtnetlink.h>

#include "host/state/inquiry.h"

#define MAX_ENTRIES	100000

struct reading {
	struct inquiry *inquiry;
	struct table *drafts;
};

static const char *state_name(unsigned int state)
{
	static const char names[][11] = {
		"incomplete", "reachable", "stale", "delay", "probe", "failed",
		"noarp", "permanent",
	};

	state &= 0xff;
	return state ? names[__builtin_ctz(state)] : "none";
}

/* In a forwarding database, ADDR is a VXLAN device's remote end. */
bool parse_neighbour(struct span message, struct row *row)
{
	struct span attrs = span_skip(message, sizeof(struct ndmsg));
	struct ndmsg header;

	span_copy(message, &header, sizeof(header));
	row_set_u64(row, "IFINDEX", header.ndm_ifindex);
	row_set(row, "ADDR", span_address(span_attr(attrs, NDA_DST)));
	row_set(row, "MAC", span_mac(span_attr(attrs, NDA_LLADDR)));
	row_set(row, "STATE", state_name(header.ndm_state));
	if (header.ndm_family == AF_BRIDGE && span_attr(attrs, NDA_MASTER).len)
		return true;
	return is_known(cell(row, "ADDR"));
}

static void take_entry(struct span message, void *context)
{
	struct reading *reading = context;
	struct row *row = table_add(reading->drafts);
	struct inquiry *inquiry = reading->inquiry;

	reading->drafts->nr_rows = 0;
	if (!parse_neighbour(message, row))
		return;
	if (!inquiry_wants(inquiry, cell(row, "ADDR")) &&
	    !inquiry_wants(inquiry, cell(row, "MAC")))
		return;
	inquiry_keep(inquiry, row);
	inquiry_want(inquiry, cell(row, "MAC"));
}

static void dump(struct visit *visit, const char *table, struct ndmsg header,
		 void (*take)(struct span, void *), void *context)
{
	struct nlmsghdr *request;

	request = netlink_request(RTM_GETNEIGH, NLM_F_DUMP, &header, sizeof(header));
	visit_failed(visit, streq(table, "fdb") ? "forwarding entries" : "neighbours",
		     netlink_ask_some(NETLINK_ROUTE, request, MAX_ENTRIES,
				      snapshot_table(visit->snapshot, table), take,
				      context));
}

static void read_table(struct inquiry *inquiry, const char *table, int family)
{
	struct reading reading = { inquiry, inquiry_drafts(inquiry, table) };

	dump(inquiry->visit, table, (struct ndmsg){ .ndm_family = family },
	     take_entry, &reading);
}

void ask_neighbours(struct inquiry *inquiry)
{
	if (inquiry->own_symptoms & SYMPTOM_NO_NEIGHBOUR ||
	    inquiry->symptoms & (SYMPTOM_WRONG_MAC | SYMPTOM_NO_ROUTE))
		read_table(inquiry, "neighbours", AF_UNSPEC);
	if (inquiry->own_symptoms & SYMPTOM_WRONG_MAC)
		read_table(inquiry, "fdb", AF_BRIDGE);
}

struct census {
	struct visit *visit;
	struct map uses;
};

static void increment(struct row *row, const char *column, bool by)
{
	row_set_u64(row, column, cell_u64(row, column) + by);
}

/* The limit does not count what is permanent, or was learned outside. */
static void count_entry(struct span message, void *context)
{
	struct census *census = context;
	const char *proto;
	struct ndmsg header;
	void **slot;

	span_copy(message, &header, sizeof(header));
	if (header.ndm_state & NUD_PERMANENT || header.ndm_flags & NTF_EXT_LEARNED)
		return;
	proto = header.ndm_family == AF_INET6 ? "ipv6" : "ipv4";
	slot = map_slot(&census->uses, strf("%d %s", header.ndm_ifindex, proto));
	if (!*slot) {
		*slot = visit_add(census->visit, "neighbour_use");
		row_set_u64(*slot, "IFINDEX", header.ndm_ifindex);
		row_set(*slot, "PROTO", proto);
	}
	increment(*slot, "ENTRIES", true);
	increment(*slot, "UNANSWERED",
		  header.ndm_state & (NUD_INCOMPLETE | NUD_FAILED));
}

void count_neighbours(struct visit *visit, void *unused)
{
	struct census census = { visit };

	dump(visit, "neighbour_use", (struct ndmsg){}, count_entry, &census);
	map_free(&census.uses);
}
