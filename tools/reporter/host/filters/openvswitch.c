// SPDX-License-Identifier: GPL-2.0
/*
 * The flows of Open vSwitch's datapaths that drop. They are a cache, which
 * ovs-vswitchd empties of what has been idle for about ten seconds.
 */
#include <arpa/inet.h>
#include <time.h>
#include <linux/genetlink.h>
#include <linux/openvswitch.h>

#include "host/filters/openvswitch.h"
#include "host/filters/selector.h"
#include "match.h"
#include "output/text.h"

#define MAX_DATAPATHS	16

/* Actions that the headers of older distributions lack. */
enum { ACTION_METER = 19, ACTION_CLONE = 20, ACTION_CHECK_LENGTH = 21 };

struct header {
	struct genlmsghdr genl;
	struct ovs_header ovs;
};

/* Returns "drop" or "meter", or NULL for actions that drop nothing by design. */
static const char *dropping_action(struct span actions)
{
	const char *kind = "drop";
	struct span action;
	unsigned int type;

	while (span_next(&actions, &type, &action)) {
		if (type == ACTION_METER)
			return "meter";
		if (type == OVS_ACTION_ATTR_OUTPUT || type == OVS_ACTION_ATTR_USERSPACE ||
		    type == OVS_ACTION_ATTR_RECIRC || type == ACTION_CLONE ||
		    type == ACTION_CHECK_LENGTH)
			kind = NULL;
	}
	return kind;
}

/* Both IP keys begin with the addresses. */
static void select_ip(struct selector *selector, struct masked key, bool v6)
{
	size_t size = v6 ? 16 : 4;
	size_t offset = v6 ? offsetof(struct ovs_key_ipv6, ipv6_proto) :
			     offsetof(struct ovs_key_ipv4, ipv4_proto);
	struct masked protocol = masked_field(key, offset, 1);

	if (span_u8(protocol.mask) == 0xff)
		select_l4proto(selector, "nw_proto=", span_u8(protocol.value));
	select_address(selector, v6 ? "ipv6_src=" : "nw_src=", "ONLY_SRC",
		       masked_field(key, 0, size));
	select_address(selector, v6 ? "ipv6_dst=" : "nw_dst=", "ONLY_DST",
		       masked_field(key, size, size));
}

static void select_key(struct selector *selector, unsigned int type, struct masked key)
{
	switch (type) {
	case OVS_KEY_ATTR_IN_PORT:
		break;
	case OVS_KEY_ATTR_ETHERTYPE:
		select_ethertype(selector, ntohs(span_u16(key.value)));
		select_other(selector, strf("dl_type=%#06x", ntohs(span_u16(key.value))));
		break;
	case OVS_KEY_ATTR_IPV4:
	case OVS_KEY_ATTR_IPV6:
		select_ip(selector, key, type == OVS_KEY_ATTR_IPV6);
		break;
	case OVS_KEY_ATTR_TCP:
	case OVS_KEY_ATTR_UDP:
		select_port(selector, "tp_src=", "ONLY_SPORT", masked_field(key, 0, 2));
		select_port(selector, "tp_dst=", "ONLY_DPORT", masked_field(key, 2, 2));
		break;
	case OVS_KEY_ATTR_RECIRC_ID:
		if (span_u32(key.value, 0))
			select_other(selector, strf("recirc_id=%#x", span_u32(key.value, 0)));
		break;
	default:
		select_other(selector, NULL);
	}
}

static void select_keys(struct selector *selector, struct span keys, struct span masks)
{
	struct masked key;
	unsigned int type;

	while (span_next(&keys, &type, &key.value)) {
		key.mask = span_attr(masks, type);
		if (!span_is_zero(key.mask))
			select_key(selector, type, key);
	}
}

/* The kernel tells when a flow was last used in milliseconds of CLOCK_MONOTONIC. */
static void set_use(struct row *row, struct span attrs, uint64_t packets)
{
	uint64_t now = clock_ns(CLOCK_MONOTONIC) / 1000000, used;

	span_copy(span_attr(attrs, OVS_FLOW_ATTR_USED), &used, sizeof(used));
	if (used)
		row_set_u64(row, "IDLE_MS", now > used ? now - used : 0);
	/* A meter drops only some of what its flow counts. */
	if (cell_is(row, "KIND", "drop"))
		row_set_u64(row, "DROPS", packets);
}

void take_datapath_flow(struct span message, void *context)
{
	struct span attrs = span_skip(message, sizeof(struct header));
	struct span keys = span_attr(attrs, OVS_FLOW_ATTR_KEY);
	const char *kind = dropping_action(span_attr(attrs, OVS_FLOW_ATTR_ACTIONS));
	struct selector selector = { .words = "", .is_partial = true };
	struct datapath *datapath = context;
	struct ovs_flow_stats counts;
	const struct row *port;

	span_copy(span_attr(attrs, OVS_FLOW_ATTR_STATS), &counts, sizeof(counts));
	if (!kind || !counts.n_packets)
		return;
	port = map_get(&datapath->ports,
		       strf("%u", span_u32(span_attr(keys, OVS_KEY_ATTR_IN_PORT), 0)));
	selector.row = visit_add(datapath->visit, "filters");
	row_set(selector.row, "IFINDEX", cell(port, "IFINDEX"));
	row_set(selector.row, "HOOK", "openvswitch");
	row_set(selector.row, "KIND", kind);
	row_set(selector.row, "ACTION", kind);
	set_use(selector.row, attrs, counts.n_packets);
	select_keys(&selector, keys, span_attr(attrs, OVS_FLOW_ATTR_MASK));
	selector_finish(&selector, strf("in_port=%s", text_unescape(cell(port, "DEV"))));
}

static void take_port(struct span message, void *context)
{
	struct span attrs = span_skip(message, sizeof(struct header));
	uint32_t number = span_u32(span_attr(attrs, OVS_VPORT_ATTR_PORT_NO), 0);
	struct datapath *datapath = context;

	*map_slot(&datapath->ports, strf("%u", number)) =
		visit_link(datapath->visit, span_u32(span_attr(attrs, OVS_VPORT_ATTR_IFINDEX), 0));
}

struct datapath_list {
	int ifindex[MAX_DATAPATHS];
	unsigned int count;
};

static void take_datapath(struct span message, void *context)
{
	struct datapath_list *list = context;
	struct header header;

	span_copy(message, &header, sizeof(header));
	if (list->count < MAX_DATAPATHS)
		list->ifindex[list->count++] = header.ovs.dp_ifindex;
}

static void take_family(struct span message, void *context)
{
	span_copy(span_attr(span_skip(message, GENL_HDRLEN), CTRL_ATTR_FAMILY_ID), context,
		  sizeof(uint16_t));
}

/* Asking for a family by its name would load its module, were that not loaded. */
static void dump(struct visit *visit, const char *family, uint8_t command, int ifindex,
		 void (*take)(struct span, void *), void *context)
{
	struct table *filters = snapshot_table(visit->snapshot, "filters");
	struct header header = { { CTRL_CMD_GETFAMILY, 1 }, { ifindex } };
	struct nlmsghdr *request = netlink_request(GENL_ID_CTRL, 0, &header, GENL_HDRLEN);
	uint16_t id = 0;
	int error;

	mnl_attr_put_strz(request, CTRL_ATTR_FAMILY_NAME, family);
	error = netlink_ask(NETLINK_GENERIC, request, filters, take_family, &id);
	if (!error) {
		header.genl.cmd = command;
		request = netlink_request(id, NLM_F_DUMP, &header, sizeof(header));
		error = netlink_ask(NETLINK_GENERIC, request, filters, take, context);
	}
	visit_failed(visit, "Open vSwitch's flows", error);
}

/* A datapath has a device of its own, which shows that the module is loaded. */
static bool has_datapath(struct visit *visit)
{
	const struct table *links = snapshot_table(visit->snapshot, "links");

	for (size_t i = links->nr_rows; i-- && cell_is(links->rows[i], "NETNS", visit->netns);)
		if (cell_is(links->rows[i], "KIND", "openvswitch"))
			return true;
	return false;
}

static bool has_dropped(const struct visit *visit)
{
	for_each_in_list(item, visit->drops)
		if (cell_is(item->row, "MODULE", "openvswitch") ||
		    matches("OVS_DROP_*", cell(item->row, "REASON")))
			return true;
	return false;
}

void gather_openvswitch(struct visit *visit)
{
	struct datapath_list list = {};

	if (!has_dropped(visit) || !has_datapath(visit))
		return;
	dump(visit, OVS_DATAPATH_FAMILY, OVS_DP_CMD_GET, 0, take_datapath, &list);
	for (unsigned int i = 0; i < list.count; i++) {
		struct datapath datapath = { visit };

		dump(visit, OVS_VPORT_FAMILY, OVS_VPORT_CMD_GET, list.ifindex[i], take_port,
		     &datapath);
		dump(visit, OVS_FLOW_FAMILY, OVS_FLOW_CMD_GET, list.ifindex[i],
		     take_datapath_flow, &datapath);
		map_free(&datapath.ports);
	}
}
