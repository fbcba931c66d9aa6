// SPDX-License-Identifier: GPL-2.0
/*
 * Connection tracking: its counters, the entries of dropped flows, and what
 * fills the table. A question to ctnetlink would load that module, so where it
 * is not loaded, /proc stands in if the kernel has it.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <linux/netfilter/nfnetlink.h>
#include <linux/netfilter/nfnetlink_conntrack.h>

#include "host/state/inquiry.h"
#include "match.h"
#include "model/address.h"
#include "model/connection.h"
#include "model/counters.h"
#include "model/file.h"

/* Entries come in the order of their hash, so the first are a fair sample. */
#define MAX_SAMPLE	10000
#define NO_READER	"conntrack (needs the module nf_conntrack_netlink)"

struct reading {
	struct inquiry *inquiry;
	struct table *drafts;
	struct map tuples;	/* that dropped flows have, or had before NAT */
	struct map kept;
	struct mnl_socket *socket;	/* or NULL, if /proc is read */
	bool is_partial;	/* @drafts are only some of the entries */
};

static bool has_ctnetlink(void)
{
	static int answer = -1;

	/* The list of what is built in is long, and so is searched only once. */
	if (answer < 0)
		answer = kernel_has("nf_conntrack_netlink");
	return answer || !access("/sys/module/nf_conntrack_netlink", F_OK);
}

/* 0 if this namespace tracks nothing. */
static uint64_t sysctl_value(const char *name)
{
	const char *text = file_read_value(strf("/proc/sys/net/netfilter/%s", name));

	return text ? strtoull(text, NULL, 10) : 0;
}

static struct nlmsghdr *request_for(int type, int flags, int family)
{
	struct nfgenmsg header = { .nfgen_family = family };

	return netlink_request(NFNL_SUBSYS_CTNETLINK << 8 | type, flags, &header,
			       sizeof(header));
}

static void add_cpu_counters(struct span message, void *context)
{
	struct span attrs = span_skip(message, sizeof(struct nfgenmsg));
	uint64_t *sums = context;

	for (int type = 0; type <= CTA_STATS_EARLY_DROP; type++)
		sums[type] += span_be32(span_attr(attrs, type));
}

void gather_conntrack_counters(struct visit *visit)
{
	uint64_t sums[CTA_STATS_EARLY_DROP + 1] = {};

	if (!access("/proc/net/stat/nf_conntrack", F_OK) ||
	    access("/proc/sys/net/netfilter/nf_conntrack_count", F_OK) || !has_ctnetlink())
		return;
	visit_failed(visit, "counters of conntrack",
		     netlink_ask(NETLINK_NETFILTER,
				 request_for(IPCTNL_MSG_CT_GET_STATS_CPU,
					     NLM_F_DUMP, AF_UNSPEC),
				 snapshot_table(visit->snapshot, "counters"),
				 add_cpu_counters, sums));
	visit_count(visit, NULL, "conntrack_drop", sums[CTA_STATS_DROP]);
	visit_count(visit, NULL, "conntrack_early_drop", sums[CTA_STATS_EARLY_DROP]);
	visit_count(visit, NULL, "conntrack_insert_failed",
		    sums[CTA_STATS_INSERT_FAILED]);
	visit_count(visit, NULL, "conntrack_invalid", sums[CTA_STATS_INVALID]);
}

static void keep_once(struct reading *reading, const struct row *entry)
{
	void **slot = map_slot(&reading->kept,
			       tuple_key(connection_tuple(entry, BEFORE_NAT)));

	if (!*slot)
		*slot = inquiry_keep(reading->inquiry, entry);
}

static void take_found(struct span message, void *context)
{
	struct reading *reading = context;
	struct row *entry = table_add(reading->drafts);

	if (parse_conntrack_message(message, entry))
		keep_once(reading, entry);
	reading->drafts->nr_rows--;
}

/*
 * The kernel finds an entry by the tuple of either direction. It marks its one
 * answer as a part of several, so only the acknowledgment tells the end.
 */
static int look_up(struct reading *reading, struct tuple tuple, uint16_t zone)
{
	struct address src = address_parse(tuple.src);
	struct address dst = address_parse(tuple.dst);
	struct nlmsghdr *request = request_for(IPCTNL_MSG_CT_GET, NLM_F_ACK, src.family);
	struct nlattr *outer = mnl_attr_nest_start(request, CTA_TUPLE_ORIG);
	struct nlattr *inner = mnl_attr_nest_start(request, CTA_TUPLE_IP);
	bool v6 = src.family == AF_INET6;
	int error;

	mnl_attr_put(request, v6 ? CTA_IP_V6_SRC : CTA_IP_V4_SRC, src.size, src.bytes);
	mnl_attr_put(request, v6 ? CTA_IP_V6_DST : CTA_IP_V4_DST, dst.size, dst.bytes);
	mnl_attr_nest_end(request, inner);
	inner = mnl_attr_nest_start(request, CTA_TUPLE_PROTO);
	mnl_attr_put_u8(request, CTA_PROTO_NUM, port_protocol(tuple.proto));
	mnl_attr_put_u16(request, CTA_PROTO_SRC_PORT, htons(atoi(tuple.sport)));
	mnl_attr_put_u16(request, CTA_PROTO_DST_PORT, htons(atoi(tuple.dport)));
	mnl_attr_nest_end(request, inner);
	mnl_attr_nest_end(request, outer);
	if (zone)
		mnl_attr_put_u16(request, CTA_ZONE, htons(zone));
	error = netlink_exchange(reading->socket, request, take_found, reading);
	return error == ENOENT ? 0 : error;
}

/* A packet that NAT has translated has its entry's other tuple, turned round. */
static int ask_about(struct reading *reading, const struct lead *lead)
{
	const struct tuple tuples[] = {
		flow_tuple(lead->flow),
		tuple_reversed(flow_tuple(lead->flow)),
		connection_tuple(lead->detail, BEFORE_NAT),
	};
	bool own = cell_is(lead->flow, "NETNS", reading->inquiry->visit->netns);
	uint16_t zone = own ? cell_u64(lead->detail, "CT_ZONE") : 0;
	int error = 0;

	for (size_t i = 0; i < ARRAY_SIZE(tuples) && !error; i++) {
		void **slot = map_slot(&reading->tuples, tuple_key(tuples[i]));

		if (*slot || !port_protocol(tuples[i].proto) ||
		    !is_known(tuples[i].sport) || !is_known(tuples[i].dport))
			continue;
		*slot = reading;
		if (reading->socket)
			error = look_up(reading, tuples[i], zone);
	}
	return error;
}

static void take_sampled(struct span message, void *context)
{
	struct table *drafts = context;

	if (!parse_conntrack_message(message, table_add(drafts)))
		drafts->nr_rows--;
}

static void take_line(char *line, void *context)
{
	struct reading *reading = context;
	struct row *entry = table_add(reading->drafts);
	bool valid = parse_conntrack_line(line, entry);

	for (enum stage stage = 0; valid && stage < NR_STAGES; stage++) {
		if (map_get(&reading->tuples,
			    tuple_key(connection_tuple(entry, stage))))
			keep_once(reading, entry);
	}
	reading->is_partial |= reading->drafts->nr_rows > MAX_SAMPLE;
	reading->drafts->nr_rows -= !valid || reading->is_partial;
}

static bool has_counted(const struct visit *visit, const char *counter)
{
	return !matches("0|-", counter_value(visit->snapshot, visit->netns, "-", counter));
}

/* Whether conntrack itself may have dropped here: it was full, or clashed. */
static bool is_suspected(const struct inquiry *inquiry)
{
	uint64_t limit = sysctl_value("nf_conntrack_max");

	return inquiry->own_symptoms & SYMPTOM_HOOK &&
	       ((limit && sysctl_value("nf_conntrack_count") >= limit / 2) ||
		has_counted(inquiry->visit, "conntrack_drop") ||
		has_counted(inquiry->visit, "conntrack_insert_failed"));
}

static int dump_sample(void *context)
{
	struct reading *reading = context;
	int error;

	error = netlink_ask_some(NETLINK_NETFILTER,
				 request_for(IPCTNL_MSG_CT_GET, NLM_F_DUMP, AF_UNSPEC),
				 MAX_SAMPLE, reading->drafts, take_sampled, reading->drafts);
	reading->is_partial = error == E2BIG;
	return reading->is_partial ? 0 : error;
}

static int read_by_netlink(struct reading *reading)
{
	int error = 0;

	reading->socket = mnl_socket_open(NETLINK_NETFILTER);
	if (!reading->socket)
		return errno;
	for_each_lead(lead, reading->inquiry->leads)
		error = error ?: ask_about(reading, lead);
	mnl_socket_close(reading->socket);
	if (!error && is_suspected(reading->inquiry))
		error = inquiry_walk(reading->inquiry, dump_sample, reading);
	return error;
}

static void read_from_proc(struct reading *reading)
{
	struct inquiry *inquiry = reading->inquiry;
	const struct table *unread = snapshot_table(inquiry->visit->snapshot, "unread");
	size_t nr_unread = unread->nr_rows;

	for_each_lead(lead, inquiry->leads)
		ask_about(reading, lead);
	inquiry_read_lines(inquiry, "nf_conntrack", take_line, reading);
	reading->is_partial |= unread->nr_rows > nr_unread;
}

void ask_conntrack(struct inquiry *inquiry)
{
	struct reading reading = { inquiry, inquiry_drafts(inquiry, "connections") };
	uint64_t total = sysctl_value("nf_conntrack_count");

	if (!total || !inquiry->leads)
		return;
	if (has_ctnetlink())
		visit_failed(inquiry->visit, "conntrack", read_by_netlink(&reading));
	else if (!access("/proc/net/nf_conntrack", F_OK))
		read_from_proc(&reading);
	else if (inquiry->own)
		visit_failed(inquiry->visit, NO_READER, ENOPROTOOPT);
	if (is_suspected(inquiry))
		count_connections(inquiry, reading.drafts,
				  reading.is_partial ? total : reading.drafts->nr_rows);
	map_free(&reading.tuples);
	map_free(&reading.kept);
}
