// SPDX-License-Identifier: GPL-2.0
/* Qdiscs: what they dropped, what they hold, and their limits. */
#include <linux/gen_stats.h>
#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>
#include <stddef.h>

#include "host/netlink.h"
#include "host/qdiscs.h"
#include "host/visit.h"
#include "match.h"

#define NS_PER_TICK	64	/* of the packet scheduler's clock */

/* RHEL 8's headers end just before fq's horizon, its option and its counter. */
#define FQ_HORIZON	(TCA_FQ_TIMER_SLACK + 1)

union fq_counts {
	struct tc_fq_qd_stats known;
	struct {
		uint8_t before[offsetof(struct tc_fq_qd_stats, ce_mark)];
		uint64_t ce_mark;
		uint64_t horizon_drops;
	};
};

uint64_t sent_in_ticks(uint64_t rate, uint64_t ticks)
{
	double sent = (double)rate * ticks * NS_PER_TICK / NS_PER_SEC + 0.5;

	return sent < 0x1p64 ? sent : UINT64_MAX;
}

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
	row_set_u64(qdisc, "BURST", sent_in_ticks(rate, tbf.buffer));
}

#define NS_PER_US	1000

static void set_u32(struct row *qdisc, const char *column, struct span value,
		    uint64_t scale)
{
	if (value.len)
		row_set_u64(qdisc, column, span_u32(value, 0) * scale);
}

static void take_fq(struct row *qdisc, struct span options, struct span stats)
{
	union fq_counts counts;

	set_u32(qdisc, "LIMIT", span_attr(options, TCA_FQ_PLIMIT), 1);
	set_u32(qdisc, "FLOW_LIMIT", span_attr(options, TCA_FQ_FLOW_PLIMIT), 1);
	set_u32(qdisc, "HORIZON_NS", span_attr(options, FQ_HORIZON), NS_PER_US);
	if (!stats.len)
		return;
	span_copy(stats, &counts, sizeof(counts));
	row_set_u64(qdisc, "FLOW_DROPS", counts.known.flows_plimit);
	row_set_u64(qdisc, "HORIZON_DROPS", counts.horizon_drops);
}

static void take_fq_codel(struct row *qdisc, struct span options, struct span stats)
{
	struct tc_fq_codel_xstats counts;

	set_u32(qdisc, "LIMIT", span_attr(options, TCA_FQ_CODEL_LIMIT), 1);
	set_u32(qdisc, "MEMORY", span_attr(options, TCA_FQ_CODEL_MEMORY_LIMIT), 1);
	set_u32(qdisc, "TARGET_NS", span_attr(options, TCA_FQ_CODEL_TARGET), NS_PER_US);
	if (!stats.len)
		return;
	span_copy(stats, &counts, sizeof(counts));
	row_set_u64(qdisc, "FULL_DROPS", counts.qdisc_stats.drop_overlimit);
	row_set_u64(qdisc, "MEMORY_DROPS", counts.qdisc_stats.drop_overmemory);
}

static void take_codel(struct row *qdisc, struct span options, struct span stats)
{
	struct tc_codel_xstats counts;

	set_u32(qdisc, "LIMIT", span_attr(options, TCA_CODEL_LIMIT), 1);
	set_u32(qdisc, "TARGET_NS", span_attr(options, TCA_CODEL_TARGET), NS_PER_US);
	span_copy(stats, &counts, sizeof(counts));
	if (stats.len)
		row_set_u64(qdisc, "FULL_DROPS", counts.drop_overlimit);
}

/* cake ignores the packet limit, and works out a limit in bytes from its rate. */
static void take_cake(struct row *qdisc, struct span options, struct span stats)
{
	uint64_t rate;

	span_copy(span_attr(options, TCA_CAKE_BASE_RATE64), &rate, sizeof(rate));
	if (rate)
		row_set_u64(qdisc, "RATE_BPS", 8 * rate);
	set_u32(qdisc, "MEMORY", span_attr(stats, TCA_CAKE_STATS_MEMORY_LIMIT), 1);
}

static void take_sfq(struct row *qdisc, struct span options)
{
	struct tc_sfq_qopt_v1 sfq;

	if (options.len < sizeof(sfq))
		return;
	span_copy(options, &sfq, sizeof(sfq));
	row_set_u64(qdisc, "LIMIT", sfq.v0.limit);
	row_set_u64(qdisc, "FLOW_LIMIT", sfq.depth);
}

/* The qdiscs of which only the limit is kept. Each value begins with it. */
static struct span plain_limit(const char *kind, struct span options)
{
	if (matches("pfifo|bfifo|pfifo_head_drop|skbprio", kind))
		return options;
	if (streq(kind, "red"))
		return span_attr(options, TCA_RED_PARMS);
	if (streq(kind, "choke"))
		return span_attr(options, TCA_CHOKE_PARMS);
	if (streq(kind, "pie"))
		return span_attr(options, TCA_PIE_LIMIT);
	if (streq(kind, "fq_pie"))
		return span_attr(options, TCA_FQ_PIE_LIMIT);
	/* That of what is in no class. */
	if (streq(kind, "htb"))
		return span_attr(options, TCA_HTB_DIRECT_QLEN);
	if (streq(kind, "hhf"))
		return span_attr(options, TCA_HHF_BACKLOG_LIMIT);
	return (struct span){};
}

static void take_limits(struct row *qdisc, const char *kind, struct span options,
			struct span stats)
{
	if (streq(kind, "netem"))
		take_netem(qdisc, options);
	else if (streq(kind, "tbf"))
		take_tbf(qdisc, options);
	else if (streq(kind, "fq"))
		take_fq(qdisc, options, stats);
	else if (streq(kind, "fq_codel"))
		take_fq_codel(qdisc, options, stats);
	else if (streq(kind, "codel"))
		take_codel(qdisc, options, stats);
	else if (streq(kind, "cake"))
		take_cake(qdisc, options, stats);
	else if (streq(kind, "sfq"))
		take_sfq(qdisc, options);
	else
		set_u32(qdisc, "LIMIT", plain_limit(kind, options), 1);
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
	row_set_u64(qdisc, "OVERLIMITS", queue.overlimits);
	take_limits(qdisc, kind, span_attr(attrs, TCA_OPTIONS),
		    span_attr(span_attr(attrs, TCA_STATS2), TCA_STATS_APP));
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
