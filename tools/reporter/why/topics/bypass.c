// SPDX-License-Identifier: GPL-2.0
/* What XDP and devices reported, and how that overlaps with the other counts. */
#include "match.h"
#include "why/topic.h"

#define ABORTS		"XDP_ABORTED|XDP_INVALID_ACTION"
#define FAILURES	"XDP_TX_FAILED|XDP_REDIRECT_FAILED"
/* Where the kernel frees an skb for an XDP program's verdict. */
#define AT_VERDICT	"*generic_xdp*|do_xdp_generic*|veth_xdp_rcv*|veth_poll*"

/* The module has the same two lists, for the traps that report to it. */
#define POLICY_TRAPS	"*gress_flow_action_drop|ingress_vlan_filter|vlan_tag_mismatch|" \
			"locked_port|ingress_spanning_tree_filter|blackhole_*"
#define STRAY_TRAPS	"dmac_filter|port_list_is_empty|port_loopback_filter|non_ip|" \
			"non_routable_packet"

static const struct index reports_by_devid = { "bypass", "DEVID" };
static const struct index reports_by_ifindex = { "bypass", "NETNS IFINDEX" };
static const struct index drops_by_devid = { "drops", "DEVID" };
static const struct index traps_by_netns = { "traps", "NETNS" };

static const struct row_list *on_device(const struct suspect *suspect,
					const struct index *index)
{
	const char *devid = cell(suspect->row, "DEVID");

	return is_known(devid) ? look_up(suspect, index, "%s", devid) : NULL;
}

/* Whether @report is of packets that went on to the drop row of @suspect. */
static bool is_twin(const struct suspect *suspect, const struct row *report)
{
	if (!cell_is(report, "CLASS", "noise"))
		return false;
	if (starts_with(cell(suspect->row, "LOCATION"), "mlx5e_"))
		return cell_is(report, "SOURCE", "devlink");
	return matches(cell_is(suspect->row, "CLASS", "policy") ? ABORTS : FAILURES,
		       cell(report, "REASON"));
}

static const struct row_list *list_reports(const struct suspect *suspect)
{
	const struct row_list *twins = NULL;

	if (suspect_is(suspect, "bypass"))
		return row_list_add(NULL, suspect->row);
	for_each_in_list(item, on_device(suspect, &reports_by_devid))
		if (is_twin(suspect, item->row))
			twins = row_list_add(twins, item->row);
	return row_list_reversed(twins);
}

static const char *fact_reported(const struct suspect *suspect)
{
	return sum_cell(suspect, "bypass", list_reports(suspect), "COUNT");
}

/* All that the device's XDP program refused of skbs, by any verdict. */
static const char *fact_xdp_freed(const struct suspect *suspect)
{
	uint64_t sum = 0;

	for_each_in_list(item, on_device(suspect, &drops_by_devid))
		if (cell_is(item->row, "CLASS", "policy") &&
		    matches(AT_VERDICT, cell(item->row, "LOCATION")))
			sum = add_u64(sum, cell_u64(item->row, "COUNT"));
	return number_cell(sum);
}

/*
 * How many of the driver's xdp_drops the module may have counted too. A veth has
 * only verdicts there. Most NICs' drivers also have what failed on the spot.
 */
static uint64_t overlap_with_driver(const struct suspect *suspect)
{
	bool is_veth = streq(fact(suspect, "dev.KIND"), "veth");
	uint64_t sum = 0;

	for_each_in_list(item, look_up(suspect, &reports_by_ifindex, "%s %s", suspect->netns,
				       cell(suspect->row, "IFINDEX")))
		if (matches(is_veth ? ABORTS : ABORTS "|" FAILURES, cell(item->row, "REASON")))
			sum = add_u64(sum, cell_u64(item->row, "COUNT"));
	return sum;
}

static const char *fact_xdp_overlap(const struct suspect *suspect)
{
	return number_cell(overlap_with_driver(suspect));
}

static const char *fact_xdp_rest(const struct suspect *suspect)
{
	uint64_t drops, overlap = overlap_with_driver(suspect);

	/* Beside a period's drops, the rest would include the same ones at other times. */
	if ((is_period(suspect->evidence->snapshot) && suspect_is_drop(suspect)) ||
	    !parse_u64(fact(suspect, "n.xdp_drops"), &drops))
		return "-";
	return number_cell(drops > overlap ? drops - overlap : 0);
}

/* The program that the kernel named, or else the one that the device has now. */
static const struct row *find_xdp_program(const struct suspect *suspect)
{
	const struct row *report = related_row(suspect, "report");

	return is_known(cell(report, "PROG")) ? report : related_row(suspect, "xdp");
}

static const struct row *find_xdp_target(const struct suspect *suspect)
{
	return link_at(suspect, fact(suspect, "report.TO_IFINDEX"));
}

static const char *trap_name(const struct suspect *suspect)
{
	return suspect_is(suspect, "traps") ? cell(suspect->row, "TRAP") :
					      fact(suspect, "report.REASON");
}

static const char *class_of_trap(const char *name)
{
	if (matches(POLICY_TRAPS, name))
		return "policy";
	return matches(STRAY_TRAPS, name) ? "stray" : "loss";
}

static const char *fact_trap_class(const struct suspect *suspect)
{
	return class_of_trap(trap_name(suspect));
}

static const struct row_list *traps_here(const struct suspect *suspect)
{
	return look_up(suspect, &traps_by_netns, "%s", suspect->netns);
}

/* The traps that can have made the suspect's report. */
static const struct row_list *list_reporting(const struct suspect *suspect)
{
	const struct row_list *found = NULL;

	for_each_in_list(item, traps_here(suspect))
		if (cell_is(item->row, "ACTION", "trap") &&
		    cell_is(item->row, "TRAP", trap_name(suspect)))
			found = row_list_add(found, item->row);
	return found;
}

/* The traps of the suspect's device and class that have dropped, the heaviest first. */
static const struct row_list *list_silent(const struct suspect *suspect)
{
	struct table *found = table_new(&scratch, "traps", "DEVLINK TRAP DROPPED");
	const struct row_list *list = NULL;

	for_each_in_list(item, traps_here(suspect))
		if (cell_is(item->row, "ACTION", "drop") && cell_u64(item->row, "DROPPED") &&
		    cell_is(item->row, "DEVLINK", cell(suspect->row, "DEVLINK")) &&
		    streq(class_of_trap(cell(item->row, "TRAP")), fact_trap_class(suspect)))
			table_add_copy(found, item->row);
	table_sort(found, "DROPPED");
	for_each_row(trap, found)
		list = row_list_add(list, trap);
	return list;
}

/* A trap that is silent, and whose driver does not count for it either. */
static const struct row *find_uncounted(const struct suspect *suspect)
{
	for_each_in_list(item, traps_here(suspect))
		if (cell_is(item->row, "ACTION", "drop") && cell_is(item->row, "DROPPED", "-"))
			return item->row;
	return NULL;
}

static const struct fact facts[] = {
	{ "reported", fact_reported },
	{ "xdp_freed", fact_xdp_freed },
	{ "xdp_overlap", fact_xdp_overlap },
	{ "xdp_rest", fact_xdp_rest },
	{ "trap_class", fact_trap_class },
	{}
};

static const struct relation relations[] = {
	{ "report", "bypass", .list = list_reports },
	{ "xdp_program", .columns = "PROG PROG_NAME", .find = find_xdp_program },
	{ "xdp_target", "links", .find = find_xdp_target },
	{ "reporting_trap", "traps", .list = list_reporting },
	{ "silent_trap", "traps", .list = list_silent },
	{ "uncounted_trap", "traps", .find = find_uncounted },
	{}
};

const struct topic bypass_topic = { facts, relations };
