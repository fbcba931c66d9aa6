// SPDX-License-Identifier: GPL-2.0
/* A tc action and its parameters, in the words that tc takes. */
#include <unistd.h>
#include <linux/pkt_cls.h>
#include <linux/tc_act/tc_bpf.h>
#include <linux/tc_act/tc_gact.h>
#include <linux/tc_act/tc_mirred.h>

#include "host/filters/tc.h"
#include "host/qdiscs.h"
#include "output/text.h"

/* Options of police that the headers of older distributions lack. */
enum { POLICE_RATE64 = 8, POLICE_PKTRATE64 = 10, POLICE_PKTBURST64 = 11 };

static uint64_t u64_option(struct span options, unsigned int type)
{
	uint64_t value;

	span_copy(span_attr(options, type), &value, sizeof(value));
	return value;
}

static void set_idle_time(struct row *row, struct span times)
{
	struct tcf_t ticks;

	span_copy(times, &ticks, sizeof(ticks));
	if (times.len)
		row_set_u64(row, "IDLE_MS", ticks.lastuse * 1000 / sysconf(_SC_CLK_TCK));
}

static const char *police_words(struct row *row, struct span options)
{
	uint64_t packet_rate = u64_option(options, POLICE_PKTRATE64), rate;
	const char *words = "police";
	struct tc_police police;

	span_copy(span_attr(options, TCA_POLICE_TBF), &police, sizeof(police));
	set_idle_time(row, span_attr(options, TCA_POLICE_TM));
	rate = u64_option(options, POLICE_RATE64) ?: police.rate.rate;
	if (rate) {
		row_set_u64(row, "RATE_BPS", 8 * rate);
		row_set_u64(row, "BURST", sent_in_ticks(rate, police.burst));
		words = strf("%s rate %s burst %s", words, format_bit_rate(8 * rate),
			     format_bytes(cell_u64(row, "BURST")));
	}
	if (packet_rate)
		words = strf("%s pkts_rate %" PRIu64 " pkts_burst %" PRIu64, words, packet_rate,
			     sent_in_ticks(packet_rate, u64_option(options, POLICE_PKTBURST64)));
	if (police.mtu != UINT32_MAX) {
		row_set_u64(row, "MTU", police.mtu);
		words = strf("%s mtu %u", words, police.mtu);
	}
	return strf("%s drop index %u", words, police.index);
}

static const char *gact_words(struct row *row, struct span options)
{
	struct tc_gact_p chance;
	struct tc_gact gact;

	span_copy(span_attr(options, TCA_GACT_PARMS), &gact, sizeof(gact));
	span_copy(span_attr(options, TCA_GACT_PROB), &chance, sizeof(chance));
	set_idle_time(row, span_attr(options, TCA_GACT_TM));
	if (chance.ptype == PGACT_NONE) {
		row_set(row, "KIND", "drop");
		return strf("drop index %u", gact.index);
	}
	return strf("%s random %s %s %u index %u", gact.action == TC_ACT_SHOT ? "drop" : "pass",
		    chance.ptype == PGACT_DETERM ? "determ" : "netrand",
		    chance.paction == TC_ACT_SHOT ? "drop" : "pass", chance.pval, gact.index);
}

static struct tc_mirred mirred_of(struct span options)
{
	struct tc_mirred mirred;

	span_copy(span_attr(options, TCA_MIRRED_PARMS), &mirred, sizeof(mirred));
	return mirred;
}

bool is_redirect(const char *kind, struct span options)
{
	int what = mirred_of(options).eaction;

	return streq(kind, "mirred") && (what == TCA_EGRESS_REDIR || what == TCA_INGRESS_REDIR);
}

/* The kernel reports a target that has been deleted as ifindex 0. */
static const char *redirect_words(struct visit *visit, struct row *row, struct span options)
{
	struct tc_mirred mirred = mirred_of(options);
	const struct row *target = visit_link(visit, mirred.ifindex);

	set_idle_time(row, span_attr(options, TCA_MIRRED_TM));
	row_set(row, "KIND", "redirect");
	row_set_u64(row, "TARGET", mirred.ifindex);
	return strf("mirred %s redirect dev %s index %u",
		    mirred.eaction == TCA_EGRESS_REDIR ? "egress" : "ingress",
		    target ? text_unescape(cell(target, "DEV")) : "*", mirred.index);
}

static const char *bpf_words(struct row *row, struct span options)
{
	struct span id = span_attr(options, TCA_ACT_BPF_ID);

	set_idle_time(row, span_attr(options, TCA_ACT_BPF_TM));
	if (!id.len)
		return "bpf bytecode";
	row_set_u64(row, "PROG", span_u32(id, 0));
	return strf("bpf %s", span_string(span_attr(options, TCA_ACT_BPF_NAME)));
}

void describe_action(struct visit *visit, struct row *row, const char *kind,
		     struct span options)
{
	const char *words = kind;

	row_set_raw(row, "KIND", kind);
	if (streq(kind, "police"))
		words = police_words(row, options);
	else if (streq(kind, "gact"))
		words = gact_words(row, options);
	else if (streq(kind, "bpf"))
		words = bpf_words(row, options);
	else if (is_redirect(kind, options))
		words = redirect_words(visit, row, options);
	row_set_raw(row, "ACTION", words);
}
