// SPDX-License-Identifier: GPL-2.0
/* Qdiscs: what they dropped, what they hold, and their limits. */
#include <linux/gen_stats.h>
#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>

#include "host/netlink.h"
#include "host/visit.h"
#include "match.h"

#define NS_PER_TICK	64	/* of the packet scheduler's clock */

static void take_netem(struct row *qdisc, struct span options)
{
	struct span attrs = span_skip(options, sizeof(struct tc_netem_qopt));
	struct tc_netem_qopt netem;
	struct tc_netem_rate rate;
	uint64_t delay_ns;

	span_copy(options, &netem, sizeof(netem));
	span_copy(span_attr(attrs, TCA_NETEM_LATENCY64), &delay_ns,
		  sizeof(delay_ns));
	span_copy(span_attr(attrs, TCA_NETEM_RATE), &rate, sizeof(rate));
	row_set_u64(qdisc, "LIMIT", netem.limit);
	if (delay_ns)
		row_set_u64(qdisc, "DELAY_NS", delay_ns);
	if (rate.rate && rate.rate != UINT32_MAX)
		row_set_u64(qdisc, "RATE_BPS", 8ULL * rate.rate);
	if (netem.loss)
		row_set(qdisc, "LOSS",
			strf("%.3g%%", 100.0 * netem.loss / UINT32_MAX));
	else if (span_attr(attrs, TCA_NETEM_LOSS).len)
		row_set(qdisc, "LOSS", "some");
}

static void take_tbf(struct row *qdisc, struct span options)
{
	struct tc_tbf_qopt tbf;
	uint64_t rate;

	span_copy(span_attr(options, TCA_TBF_PARMS), &tbf, sizeof(tbf));
	span_copy(span_attr(options, TCA_TBF_RATE64), &rate, sizeof(rate));
	rate = rate ?: tbf.rate.rate;
	row_set_u64(qdisc, "LIMIT", tbf.limit);
	row_set_u64(qdisc, "RATE_BPS", 8 * rate);
	row_set_u64(qdisc, "BURST",
		    (double)rate * tbf.buffer * NS_PER_TICK / NS_PER_SEC + 0.5);
}

static void take_options(struct row *qdisc, const char *kind,
			 struct span options)
{
	struct span limit = {};

	if (streq(kind, "netem"))
		take_netem(qdisc, options);
	else if (streq(kind, "tbf"))
		take_tbf(qdisc, options);
	else if (matches("pfifo|bfifo|pfifo_head_drop", kind))
		limit = options;
	else if (streq(kind, "fq"))
		limit = span_attr(options, TCA_FQ_PLIMIT);
	else if (streq(kind, "fq_codel"))
		limit = span_attr(options, TCA_FQ_CODEL_LIMIT);
	else if (streq(kind, "codel"))
		limit = span_attr(options, TCA_CODEL_LIMIT);
	if (limit.len)
		row_set_u64(qdisc, "LIMIT", span_u32(limit, 0));
}

/* As tc writes it. */
static const char *handle_text(uint32_t handle)
{
	if (handle == TC_H_ROOT)
		return "root";
	return strf("%x:%.0x", TC_H_MAJ(handle) >> 16, TC_H_MIN(handle));
}

static void take_qdisc(struct span message, void *context)
{
	struct span attrs = span_skip(message, sizeof(struct tcmsg));
	const char *kind = span_string(span_attr(attrs, TCA_KIND));
	struct visit *visit = context;
	struct gnet_stats_queue queue;
	struct row *qdisc;
	struct tcmsg tc;

	span_copy(message, &tc, sizeof(tc));
	span_copy(span_attr(span_attr(attrs, TCA_STATS2), TCA_STATS_QUEUE),
		  &queue, sizeof(queue));
	if (streq(kind, "noqueue") ||
	    (!queue.drops && !(visit->needs & NEED_DETAIL)))
		return;
	qdisc = visit_add(visit, "qdiscs");
	row_set_u64(qdisc, "IFINDEX", tc.tcm_ifindex);
	row_set(qdisc, "HANDLE", handle_text(tc.tcm_handle));
	row_set(qdisc, "PARENT", handle_text(tc.tcm_parent));
	row_set_raw(qdisc, "KIND", kind);
	row_set_u64(qdisc, "DROPS", queue.drops);
	row_set_u64(qdisc, "QLEN", queue.qlen);
	take_options(qdisc, kind, span_attr(attrs, TCA_OPTIONS));
}

void gather_qdiscs(struct visit *visit)
{
	struct table *qdiscs = snapshot_table(visit->snapshot, "qdiscs");
	struct tcmsg all = {};
	struct nlmsghdr *request;

	request = netlink_request(RTM_GETQDISC, NLM_F_DUMP, &all, sizeof(all));
	visit_failed(visit, "qdiscs",
		     netlink_ask(NETLINK_ROUTE, request, qdiscs, take_qdisc,
				 visit));
}
