// SPDX-License-Identifier: GPL-2.0
/* What ties rows to pods, containers and services. Read it through model/pods.h. */
#include "model/schema.h"

static const struct column interfaces[] = {
	PLACE_COLUMNS(COLUMN_KEY, 0),
	{ "NETNS_ID", COLUMN_NUMBER },
	{ "PEER_ID", COLUMN_NUMBER },
	{}
};

static const struct column netns[] = {
	{ "NETNS", COLUMN_NUMBER, COLUMN_KEY },
	{ "DEVID", COLUMN_NUMBER, COLUMN_KEY },
	{ "LINKS", COLUMN_NUMBER },
	{ "OPAQUE", COLUMN_NUMBER },
	{ "PACKET", COLUMN_NUMBER },
	{ "TcpOutSegs", COLUMN_NUMBER, COLUMN_GROWS },
	{ "TcpRetransSegs", COLUMN_NUMBER, COLUMN_GROWS },
	{ "TcpOutRsts", COLUMN_NUMBER, COLUMN_GROWS },
	{ "TcpExtTCPRetransFail", COLUMN_NUMBER, COLUMN_GROWS },
	{}
};

/* Pods and containers, live or deleted. The cache of names is this table too. */
static const struct column pods[] = {
	/* The NETNS_ID of its namespace. An older module has none. */
	{ "ID", COLUMN_NUMBER, COLUMN_KEY },
	/* Unknown once that has ended. */
	{ "NETNS", COLUMN_NUMBER },
	/* It was there from and until at least these times of CLOCK_REALTIME. */
	{ "FROM_NS", COLUMN_NUMBER },
	{ "SEEN_NS", COLUMN_NUMBER },
	/* The runtime's short id of its container, or of a pod's sandbox. */
	{ "CONTAINER", COLUMN_TEXT },
	/* Split by commas. */
	{ "ADDRS", COLUMN_TEXT },
	/* "pod:shop/cart", "docker:web" or "podman:web" */
	{ "NAME", COLUMN_TEXT },
	{}
};

/* An index of "pods". NTH counts from 0 through those that have had the address. */
static const struct column pod_addresses[] = {
	{ "ADDR", COLUMN_ADDRESS, COLUMN_KEY },
	{ "NTH", COLUMN_NUMBER, COLUMN_KEY },
	{ "FROM_NS", COLUMN_NUMBER },
	/* Unknown while the pod lives. */
	{ "UNTIL_NS", COLUMN_NUMBER },
	{ "NAME", COLUMN_TEXT },
	{}
};

/*
 * The services in kube-proxy's rules that concern the snapshot's flows. There is
 * a row with no TO_ADDR for an address that a flow has, and one for each way to
 * an endpoint that a flow has. A node port's ADDR is "*". A row with no NAME only
 * records that the namespace's rules were read.
 */
static const struct column services[] = {
	{ "NETNS", COLUMN_NUMBER, COLUMN_KEY },
	{ "L4PROTO", COLUMN_TEXT, COLUMN_KEY },
	{ "ADDR", COLUMN_ADDRESS, COLUMN_KEY },
	{ "PORT", COLUMN_PORT, COLUMN_KEY },
	{ "TO_ADDR", COLUMN_ADDRESS, COLUMN_KEY },
	{ "TO_PORT", COLUMN_PORT, COLUMN_KEY },
	/* What kube-proxy says it lacks: "endpoints", "local endpoints" or "-". */
	{ "LACKS", COLUMN_TEXT },
	/* "shop/cart" */
	{ "NAME", COLUMN_TEXT },
	{}
};

const struct schema names_tables[] = {
	{
		.name = "interfaces",
		.origin = ORIGIN_MODULE,
		.flags = TABLE_ANYWHERE | TABLE_ALWAYS_READ,
		.columns = interfaces,
	},
	{
		.name = "netns",
		.origin = ORIGIN_MODULE,
		.flags = TABLE_ANYWHERE,
		.columns = netns,
	},
	{
		.name = "pods",
		.origin = ORIGIN_SNAPSHOT,
		.flags = TABLE_ANYWHERE,
		.columns = pods,
	},
	{
		.name = "pod_addresses",
		.origin = ORIGIN_SNAPSHOT,
		.flags = TABLE_ANYWHERE,
		.columns = pod_addresses,
	},
	{
		.name = "services",
		.origin = ORIGIN_HOST,
		.flags = TABLE_ANYWHERE,
		.columns = services,
	},
	{}
};
