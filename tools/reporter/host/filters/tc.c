// SPDX-License-Identifier: GPL-2.0
/*
 * The tc filters and tcx programs of the devices that dropped. A host can have
 * very many filters, so only those that can be to blame get a row.
 */
#include <arpa/inet.h>
#include <stdlib.h>
#include <linux/gen_stats.h>
#include <linux/if_ether.h>
#include <linux/pkt_cls.h>
#include <linux/rtnetlink.h>

#include "host/filters/tc.h"
#include "host/programs.h"
#include "match.h"

/* One filter of a list. */
struct tc_filter {
	const struct tc_list *list;
	const struct classifier *classifier;
	struct tcmsg header;
	struct span attrs, options;
};

static struct row *add_row(const struct tc_list *list, unsigned int order)
{
	struct row *row = visit_add(list->visit, "filters");

	row_set(row, "IFINDEX", list->ifindex);
	row_set(row, "HOOK", list->hook);
	row_set(row, "PARENT", list->parent);
	row_set_u64(row, "ORDER", order);
	return row;
}

static const char *protocol_words(uint16_t ethertype)
{
	switch (ethertype) {
	case ETH_P_ALL:
		return "all";
	case ETH_P_IP:
		return "ip";
	case ETH_P_IPV6:
		return "ipv6";
	case ETH_P_ARP:
		return "arp";
	default:
		return strf("%#06x", ethertype);
	}
}

static const char *handle_words(const struct tc_filter *filter)
{
	uint32_t handle = filter->header.tcm_handle;

	if (!streq(filter->classifier->kind, "u32"))
		return strf("%#x", handle);
	return strf("%x:%.0x:%x", TC_U32_USERHTID(handle), TC_U32_HASH(handle),
		    TC_U32_NODE(handle));
}

static struct row *add_filter(const struct tc_filter *filter, unsigned int order)
{
	struct selector selector = { add_row(filter->list, order), "" };
	uint32_t chain = span_u32(span_attr(filter->attrs, TCA_CHAIN), 0);
	uint16_t ethertype = ntohs(TC_H_MIN(filter->header.tcm_info));
	unsigned int pref = TC_H_MAJ(filter->header.tcm_info) >> 16;

	row_set_u64(selector.row, "CHAIN", chain);
	row_set_u64(selector.row, "PREF", pref);
	select_ethertype(&selector, ethertype);
	filter->classifier->select(&selector, filter->header.tcm_handle, filter->options);
	selector_finish(&selector, strf("%sprotocol %s pref %u handle %s %s",
					chain ? strf("chain %u ", chain) : "",
					protocol_words(ethertype), pref, handle_words(filter),
					filter->classifier->kind));
	return selector.row;
}

static void add_action(const struct tc_filter *filter, unsigned int order, const char *kind,
		       struct span options, uint32_t drops)
{
	struct row *row;

	if (!drops)
		return;
	row = add_filter(filter, order);
	row_set_u64(row, "DROPS", drops);
	describe_action(filter->list->visit, row, kind, options);
}

/* A redirect counts its failures as "overlimits". */
static void take_action(const struct tc_filter *filter, unsigned int order, struct span action)
{
	const char *kind = span_string(span_attr(action, TCA_ACT_KIND));
	struct span options = span_attr(action, TCA_ACT_OPTIONS);
	struct gnet_stats_queue counts;

	span_copy(span_attr(span_attr(action, TCA_ACT_STATS), TCA_STATS_QUEUE), &counts,
		  sizeof(counts));
	add_action(filter, order, kind, options,
		   is_redirect(kind, options) ? counts.overlimits : counts.drops);
}

/* "police" without "action", as libvirt writes it, counts in the filter itself. */
static void take_own_policer(const struct tc_filter *filter)
{
	struct span options = span_attr(filter->options, filter->classifier->police);
	struct tc_stats counts;

	span_copy(span_attr(filter->attrs, TCA_STATS), &counts, sizeof(counts));
	if (options.len)
		add_action(filter, 1, "police", options, counts.drops);
}

/* With "direct-action", what the program returns is the verdict. */
static void take_direct_action(const struct tc_filter *filter)
{
	struct span id = span_attr(filter->options, TCA_BPF_ID);
	struct row *row;

	if (!(span_u32(span_attr(filter->options, TCA_BPF_FLAGS), 0) & TCA_BPF_FLAG_ACT_DIRECT))
		return;
	row = add_filter(filter, 0);
	row_set(row, "KIND", "program");
	row_set_raw(row, "ACTION", id.len ? span_string(span_attr(filter->options, TCA_BPF_NAME)) :
					    "bytecode");
	if (id.len)
		row_set_u64(row, "PROG", span_u32(id, 0));
}

void take_tc_filter(struct span message, void *context)
{
	struct tc_filter filter = { context, .attrs = span_skip(message, sizeof(struct tcmsg)) };
	struct span actions, action;
	unsigned int order;

	filter.classifier = find_classifier(span_string(span_attr(filter.attrs, TCA_KIND)));
	if (!filter.classifier)
		return;
	span_copy(message, &filter.header, sizeof(filter.header));
	filter.options = span_attr(filter.attrs, TCA_OPTIONS);
	if (streq(filter.classifier->kind, "bpf"))
		take_direct_action(&filter);
	take_own_policer(&filter);
	actions = span_attr(filter.options, filter.classifier->actions);
	while (span_next(&actions, &order, &action))
		take_action(&filter, order, action);
}

static void dump_filters(struct tc_list *list, uint32_t parent)
{
	struct table *filters = snapshot_table(list->visit->snapshot, "filters");
	struct tcmsg header = { .tcm_ifindex = atoi(list->ifindex), .tcm_parent = parent };
	struct nlmsghdr *request;

	request = netlink_request(RTM_GETTFILTER, NLM_F_DUMP, &header, sizeof(header));
	visit_failed(list->visit, "tc filters",
		     netlink_ask(NETLINK_ROUTE, request, filters, take_tc_filter, list));
}

static void read_qdisc(struct visit *visit, const struct row *qdisc)
{
	const char *ifindex = cell(qdisc, "IFINDEX"), *kind = cell(qdisc, "KIND");
	const char *handle = cell(qdisc, "HANDLE");
	uint32_t major = strtoul(handle, NULL, 16) << 16;

	if (matches("clsact|ingress", kind))
		dump_filters(&(struct tc_list){ visit, ifindex, "ingress", "-" },
			     TC_H_MAKE(TC_H_CLSACT, TC_H_MIN_INGRESS));
	else if (major && cell_u64(qdisc, "DROPS"))
		dump_filters(&(struct tc_list){ visit, ifindex, "queue", handle }, major);
	if (streq(kind, "clsact"))
		dump_filters(&(struct tc_list){ visit, ifindex, "egress", "-" },
			     TC_H_MAKE(TC_H_CLSACT, TC_H_MIN_EGRESS));
}

static void read_tcx(struct tc_list *list, enum attachment attachment)
{
	struct program_ids programs;
	struct row *row;

	visit_failed(list->visit, "tcx programs",
		     list_programs(&programs, atoi(list->ifindex), attachment));
	for (unsigned int i = 0; i < programs.count; i++) {
		row = add_row(list, i + 1);
		row_set(row, "FILTER", "tcx");
		row_set(row, "KIND", "program");
		row_set_u64(row, "PROG", programs.ids[i]);
	}
}

/* Only these rows can be tc's doing. Older kernels give no reason. */
static bool may_be_tc(const struct row *drop)
{
	return is_known(cell(drop, "IFINDEX")) && !cell_is(drop, "CLASS", "noise") &&
	       matches("TC_*|QDISC_DROP|NOT_SPECIFIED|-", cell(drop, "REASON"));
}

void gather_tc_filters(struct visit *visit)
{
	const struct table *qdiscs = snapshot_table(visit->snapshot, "qdiscs");
	struct map devices = {};
	size_t first = qdiscs->nr_rows;

	for_each_in_list(item, visit->drops) {
		const char *ifindex = cell(item->row, "IFINDEX");

		if (!may_be_tc(item->row) || map_get(&devices, ifindex))
			continue;
		*map_slot(&devices, ifindex) = visit;
		read_tcx(&(struct tc_list){ visit, ifindex, "ingress", "-" }, ATTACH_TCX_INGRESS);
		read_tcx(&(struct tc_list){ visit, ifindex, "egress", "-" }, ATTACH_TCX_EGRESS);
	}
	/* This namespace's qdiscs are the last that were added. */
	while (first && cell_is(qdiscs->rows[first - 1], "NETNS", visit->netns))
		first--;
	for (size_t i = first; i < qdiscs->nr_rows; i++)
		if (map_get(&devices, cell(qdiscs->rows[i], "IFINDEX")))
			read_qdisc(visit, qdiscs->rows[i]);
	map_free(&devices);
}
