// SPDX-License-Identifier: GPL-2.0
/*
 * The input is a list of netlink attributes, whose types are those of enum part.
 * They make a ruleset, and then dropped flows are followed through it.
 */
#include <errno.h>
#include <netinet/in.h>
#include <linux/netfilter.h>
#include <linux/netfilter_ipv4/ip_tables.h>

#include "cells.h"
#include "host/firewall/questions.h"
#include "host/firewall/record.h"
#include "host/firewall/services.h"
#include "host/firewall/words.h"
#include "output/text.h"

enum part {
	PART_TABLE = 1, PART_CHAIN, PART_RULE,	/* a message of nftables */
	PART_LEGACY4, PART_LEGACY6,		/* struct ipt_getinfo, and the entries */
	PART_ANSWER,				/* the kernel's, to the next question */
	PART_FLOW,				/* the cells of FLOW_COLUMNS */
	PART_LISTING,				/* what nft or iptables-save printed */
};

/* One row stands for the drop, the flow and its details. */
#define FLOW_COLUMNS \
	"PROTO IFINDEX DEV SAMPLES VLAN L4PROTO SRC SPORT DST DPORT ICMP IIF OIF PKTTYPE SMAC " \
	"DMAC MARK TTL TOS FRAG L4_OFFSET MIN_LEN MAX_LEN TCP_ALL TCP_ANY CT CT_DIR CT_STATUS " \
	"ORIG_SRC ORIG_SPORT ORIG_DST ORIG_DPORT NAT_SRC NAT_SPORT NAT_DST NAT_DPORT UID"

/* Leaves a small part of the usual limit, so that a ruleset with loops ends soon. */
#define WORK_LEFT	5000

static struct span answers;

/* These two take the place of questions.c, so the kernel is never asked. */
int ask_kernel(struct ruleset *ruleset, int bus, const struct nlmsghdr *request,
	       void (*take)(struct span payload, void *context), void *context)
{
	int error = ENOENT;
	struct span answer;
	unsigned int type;

	do {
		if (!span_next(&answers, &type, &answer))
			return error;
	} while (type != PART_ANSWER);
	/* An answer of one byte is an errno. */
	error = answer.len == 1 ? span_u8(answer) : 0;
	if (!error)
		take(answer, context);
	return error;
}

const char *ask_ipset_name(unsigned int index)
{
	return strf("set%u", index);
}

static void take_legacy(struct ruleset *ruleset, uint8_t family, struct span part)
{
	struct ipt_getinfo info;

	span_copy(part, &info, sizeof(info));
	legacy_take_table(ruleset, family, &info, span_skip(part, sizeof(info)));
}

static void read_rules(struct ruleset *ruleset, struct span list)
{
	struct span part;
	unsigned int type;

	while (span_next(&list, &type, &part)) {
		if (type == PART_TABLE)
			nft_take_table(part, ruleset);
		else if (type == PART_CHAIN)
			nft_take_chain(part, ruleset);
		else if (type == PART_RULE)
			nft_take_rule(part, ruleset);
		else if (type == PART_LEGACY4 || type == PART_LEGACY6)
			take_legacy(ruleset, type == PART_LEGACY4 ? NFPROTO_IPV4 : NFPROTO_IPV6,
				    part);
	}
	nft_find_tools(ruleset);
}

static void follow_flow(struct visit *visit, struct ruleset *ruleset, const char *cells)
{
	struct row *row = table_add(table_new(&scratch, "", FLOW_COLUMNS));
	struct sample sample = { visit, ruleset, row, row, row, true };
	struct scene scene = { ALL_HOOKS, NFTABLES_TOOLS | 1 << TOOL_IPTABLES_LEGACY };
	static struct judgement judgement;

	for (size_t i = 0; i < row->table->nr_columns; i++)
		row->cells[i] = text_escape(next_word(&cells));
	judge(&judgement, &(struct others){}, &scene, &sample);
	assert(judgement.explains != YES || judgement.search.count);
	record_judgement(&sample, &judgement);
}

static void quote_all(struct ruleset *ruleset, struct span listing)
{
	for (const struct rule_table *table = ruleset->tables; table; table = table->next) {
		quote_from_nft(ruleset, table, strf("%s", span_string(listing)));
		quote_from_iptables(ruleset, table, strf("%s", span_string(listing)));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct span list = { (const char *)data, size }, part;
	struct visit visit = { snapshot_new(), "1" };
	struct ruleset ruleset = { .work = WORK_FOR_ALL - WORK_LEFT };
	unsigned int type;

	for_each_schema(schema)
		if (schema->origin == ORIGIN_HOST)
			snapshot_add_schema(visit.snapshot, schema);
	answers = list;
	read_rules(&ruleset, list);
	record_chains(&visit, &ruleset);
	while (span_next(&list, &type, &part)) {
		if (type == PART_FLOW)
			follow_flow(&visit, &ruleset, span_string(part));
		else if (type == PART_LISTING)
			quote_all(&ruleset, part);
	}
	record_services(&visit, &ruleset);
	check_cells(visit.snapshot);
	ruleset_free(&ruleset);
	snapshot_free(visit.snapshot);
	arena_free(&scratch);
	return 0;
}
