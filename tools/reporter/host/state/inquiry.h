/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The state behind a symptom. "No socket", "no route" and "no answer to ARP"
 * each have several causes, which may lie in another namespace than the drop.
 * So once every namespace's devices and addresses are known, those around such
 * a drop are visited again, with questions about the flows that were dropped.
 * Tables that can be huge are asked by key, or read up to a limit, and only
 * the rows that concern those flows are kept.
 */
#ifndef HOST_STATE_INQUIRY_H
#define HOST_STATE_INQUIRY_H

#include "host/netlink.h"
#include "host/visit.h"
#include "model/symptom.h"

#define ROUTING_SYMPTOMS (SYMPTOM_BAD_SOURCE | SYMPTOM_NO_ROUTE | SYMPTOM_NO_NEIGHBOUR)

/* A flow to ask about. @detail is its row of "flow_details", or NULL. */
struct lead {
	const struct row *flow, *detail;
	enum symptom symptom;
	const struct lead *next;
};

#define for_each_lead(lead, first) \
	for (const struct lead *lead = (first); lead; lead = lead->next)

/**
 * struct inquiry - the second round of visits
 * @visit: to the current namespace
 * @own: the flows that were dropped there
 * @leads: those, and the heaviest of the flows that were dropped elsewhere
 * @symptoms: of all @leads
 * @own_symptoms: of @own
 * @wanted: the IP and MAC addresses that matter. It lasts for all the visits,
 *	which add the gateways and servers that they come upon.
 * @walked_ns: the CPU time spent so far on tables that all namespaces share
 */
struct inquiry {
	struct visit *visit;
	const struct lead *own, *leads;
	unsigned int symptoms, own_symptoms;
	struct map wanted;
	uint64_t walked_ns;
};

void inquiry_want(struct inquiry *inquiry, const char *address);
bool inquiry_wants(const struct inquiry *inquiry, const char *address);
/* Whether it is an address of the current namespace. */
bool inquiry_owns(const struct inquiry *inquiry, const char *address);
/* The current namespace's row of "links", or NULL. */
const struct row *inquiry_link(const struct inquiry *inquiry, uint32_t ifindex);
/* An empty table in scratch, like the snapshot's of that name, to parse into. */
struct table *inquiry_drafts(const struct inquiry *inquiry, const char *table);
/* Keeps a copy of a draft. */
struct row *inquiry_keep(struct inquiry *inquiry, const struct row *draft);

/*
 * To list one namespace's connections, the kernel walks those of all. Such
 * walks share a budget of time, and once it is spent they are reported as
 * unread. inquiry_walk() returns 0 or an errno.
 */
int inquiry_walk(struct inquiry *inquiry, int (*walk)(void *context), void *context);
/* Gives @take each line of such a file of /proc/net, if the kernel has it. */
void inquiry_read_lines(struct inquiry *inquiry, const char *name,
			void (*take)(char *line, void *context), void *context);

void ask_conntrack(struct inquiry *inquiry);
void ask_ipvs(struct inquiry *inquiry);
/* The rows of "connections" from @first on are the current namespace's. */
void ask_nat_rules(struct inquiry *inquiry, size_t first);
void ask_neighbours(struct inquiry *inquiry);
void ask_paths(struct inquiry *inquiry);
void ask_routing_tables(struct inquiry *inquiry);
void ask_sockets(struct inquiry *inquiry);
/* Fills "conntrack_use" from @sample, which is some of @total entries. */
void count_connections(struct inquiry *inquiry, const struct table *sample,
		       uint64_t total);
/* Fills "neighbour_use". It suits visit_again(). */
void count_neighbours(struct visit *visit, void *unused);

/* The parsers. Each fills a row of its table, or returns false. */
bool parse_conntrack_message(struct span message, struct row *row);
bool parse_conntrack_line(char *line, struct row *row);
/* A server's line leaves the service's cells as they are. */
bool parse_ipvs_server(const char *line, struct row *row);
bool parse_ipvs_connection(const char *line, struct row *row);
bool parse_route(struct span message, struct row *row);
bool parse_ip_rule(struct span message, struct row *row);
bool parse_neighbour(struct span message, struct row *row);

#endif
