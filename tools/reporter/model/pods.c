// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "model/flows.h"
#include "model/netns.h"
#include "model/pods.h"
#include "output/text.h"

#define NS_PER_MILLI	1000000

bool has_pods(const struct snapshot *snapshot)
{
	return snapshot_table(snapshot, "pods")->nr_rows;
}

static const struct row *find_known(const struct snapshot *snapshot, const char *table,
				    const char *column, const char *value)
{
	return is_known(value) ? snapshot_find(snapshot, table, column, value) : NULL;
}

const char *netns_pod(const struct snapshot *snapshot, const char *inode)
{
	return cell(find_known(snapshot, "pods", "NETNS", inode), "NAME");
}

/* The host's own tables have no DEVID, but their devices are alive. */
static const struct row *interface_of(const struct snapshot *snapshot, const struct row *row)
{
	if (table_column(row->table, "DEVID") >= 0)
		return find_known(snapshot, "interfaces", "DEVID", cell(row, "DEVID"));
	if (!is_known(cell(row, "IFINDEX")) || is_known(cell(row, "GONE")))
		return NULL;
	return snapshot_find(snapshot, "interfaces", "NETNS IFINDEX",
			     row_key(row, "NETNS IFINDEX"));
}

static const char *pod_with_id(const struct snapshot *snapshot, const char *id)
{
	return cell(find_known(snapshot, "pods", "ID", id), "NAME");
}

const char *row_pod(const struct snapshot *snapshot, const struct row *row)
{
	const struct row *interface;

	if (!row || !has_pods(snapshot))
		return "-";
	if (table_column(row->table, "POD") >= 0)
		return cell(row, "POD");
	interface = table_column(row->table, "NETNS_ID") >= 0 ? row : interface_of(snapshot, row);
	if (interface)
		return pod_with_id(snapshot, cell(interface, "NETNS_ID"));
	/* The inode of a namespace that has ended may be another pod's by now. */
	return cell_is(row, "GONE", "netns") ? "-" : netns_pod(snapshot, cell(row, "NETNS"));
}

const char *row_peer_pod(const struct snapshot *snapshot, const struct row *row)
{
	if (!row || !has_pods(snapshot) || is_known(row_pod(snapshot, row)))
		return "-";
	if (table_column(row->table, "PEER_POD") >= 0)
		return cell(row, "PEER_POD");
	return pod_with_id(snapshot, cell(interface_of(snapshot, row), "PEER_ID"));
}

const char *row_any_pod(const struct snapshot *snapshot, const struct row *row)
{
	const char *pod = row_pod(snapshot, row);

	return is_known(pod) ? pod : row_peer_pod(snapshot, row);
}

static bool had_address_at(const struct row *lease, uint64_t ms)
{
	return ms + POD_SLACK_MS >= cell_u64(lease, "FROM_NS") / NS_PER_MILLI &&
	       (!is_known(cell(lease, "UNTIL_NS")) ||
		ms <= cell_u64(lease, "UNTIL_NS") / NS_PER_MILLI);
}

/*
 * Addresses pass from pod to pod, so the time of the flow decides. A pod's last
 * moments are not on record, but what was dropped at its own veth is its own.
 */
static const char *pod_at(const struct snapshot *snapshot, const struct row *flow,
			  const char *address)
{
	uint64_t now_ms = snapshot_u64(snapshot, "host", "realtime_ns") / NS_PER_MILLI;
	uint64_t then_ms = now_ms - MIN(now_ms, cell_u64(flow, "AGE_MS"));
	const char *near = row_any_pod(snapshot, flow), *found = "-";
	unsigned int nr_found = 0;
	const struct row *lease;

	for (unsigned int nth = 0;
	     (lease = snapshot_find(snapshot, "pod_addresses", "ADDR NTH",
				    strf("%s %u", address, nth))); nth++) {
		if (cell_is(lease, "NAME", near))
			return near;
		if (had_address_at(lease, then_ms)) {
			found = cell(lease, "NAME");
			nr_found++;
		}
	}
	return nr_found == 1 ? found : "-";
}

/* The service that the rules of @netns have at that address. */
static const struct row *service_at(const struct snapshot *snapshot, const char *netns,
				    const char *proto, const char *address, const char *port)
{
	const char *columns = "NETNS L4PROTO ADDR PORT";
	const struct row *service;

	if (!is_known(address) || !is_known(port))
		return NULL;
	service = snapshot_find(snapshot, "services", columns,
				strf("%s %s %s %s", netns, proto, address, port));
	if (service || starts_with(address, "127.") ||
	    !snapshot_find(snapshot, "addresses", "NETNS ADDR", strf("%s %s", netns, address)))
		return service;
	return snapshot_find(snapshot, "services", columns, strf("%s %s * %s", netns, proto, port));
}

/* A cluster within a pod has services of its own, and often at the same addresses. */
static const struct row *service_of(const struct snapshot *snapshot, const struct row *flow)
{
	const char *proto = cell(flow, "L4PROTO"), *netns = cell(flow, "NETNS");
	const struct row *details;

	if (!snapshot_table(snapshot, "services")->nr_rows)
		return NULL;
	if (!snapshot_find(snapshot, "services", "NETNS", netns))
		netns = cell(netns_of_host(snapshot), "NETNS");
	/* The flows of TCP's events do not say. */
	if (table_column(flow->table, "L4PROTO") < 0)
		proto = "tcp";
	details = flow_details(snapshot, flow);
	if (cell_is(details, "CT_DIR", "reply"))
		details = NULL;
	return service_at(snapshot, netns, proto, cell(flow, "DST"), cell(flow, "DPORT")) ?:
	       service_at(snapshot, netns, proto, cell(details, "ORIG_DST"),
			  cell(details, "ORIG_DPORT"));
}

struct parties parties_of(const struct snapshot *snapshot, const struct row *flow)
{
	struct parties parties = {
		cell(flow, "SRC_POD"), cell(flow, "DST_POD"),
		cell(flow, "SERVICE"), cell(flow, "LACKS"),
	};
	const struct row *service;

	if (!flow || table_column(flow->table, "SRC_POD") >= 0)
		return parties;
	if (has_pods(snapshot)) {
		parties.src = pod_at(snapshot, flow, cell(flow, "SRC"));
		parties.dst = pod_at(snapshot, flow, cell(flow, "DST"));
	}
	service = service_of(snapshot, flow);
	parties.service = cell(service, "NAME");
	parties.lacks = cell(service, "LACKS");
	return parties;
}

const char *flow_parties(const struct snapshot *snapshot, const struct row *flow)
{
	struct parties parties = parties_of(snapshot, flow);
	const char *text = "";

	if (is_known(parties.src))
		text = strf(" from %s", parties.src);
	if (is_known(parties.dst))
		text = strf("%s to %s", text, parties.dst);
	if (is_known(parties.service))
		text = strf("%s %s service %s", text, is_known(parties.dst) ? "through" : "to",
			    parties.service);
	if (is_known(parties.service) && is_known(parties.lacks))
		text = strf("%s, which now has no %s", text, text_spaced(parties.lacks));
	return text + !!*text;
}

const char *pod_key(const char *name)
{
	return starts_with(name, POD_PREFIX) ? "pod" : "container";
}

const char *pod_value(const char *name)
{
	return starts_with(name, POD_PREFIX) ? name + strlen(POD_PREFIX) : name;
}

/* "pod:shop/cart" is also called "shop/cart" and "cart". */
static bool is_called(const char *name, const char *typed)
{
	const char *colon = strchr(name, ':'), *slash = strchr(name, '/');

	return streq(name, typed) || (colon && streq(colon + 1, typed)) ||
	       (slash && streq(slash + 1, typed));
}

int pod_resolve(const struct snapshot *snapshot, const char *typed, const char **name,
		struct error *error)
{
	struct table *found = table_new(&scratch, "", "NAME");
	const char *escaped = text_escape(typed);

	for_each_row(pod, snapshot_table(snapshot, "pods"))
		if (is_called(cell(pod, "NAME"), escaped) || is_called(cell(pod, "NAME"), typed))
			table_add_copy(found, pod);
	/* A pod that is made again keeps its name, and is one pod to the user. */
	found = table_group(found, "NAME", "");
	if (found->nr_rows > 1)
		return fail(error, "\"%.100s\" is ambiguous; say which of: %s", typed,
			    table_list(found, "NAME"));
	*name = found->nr_rows ? cell(found->rows[0], "NAME") : NULL;
	return 0;
}
