// SPDX-License-Identifier: GPL-2.0
/* What the host tells of TCP's connections. SRC is this host's end. */
#include "model/schema.h"

/* Those that keep retransmitting now. */
static const struct column stalled[] = {
	TCP_ENDS_COLUMNS,
	{ "STATE", COLUMN_TEXT },
	{ "RETRIES", COLUMN_NUMBER },
	{ "UNACKED", COLUMN_NUMBER },
	/* "there" if a listener has its port, and otherwise "here". */
	{ "OPENED", COLUMN_TEXT },
	/* How many its namespace has in all. */
	{ "CONNECTIONS", COLUMN_NUMBER },
	{ "INODE", COLUMN_NUMBER },
	{ "PID", COLUMN_NUMBER },
	{ "COMM", COLUMN_TEXT },
	{ "TASK", COLUMN_TEXT },
	{}
};

/* Those of "tcp_flows" that are still open, and their listeners, which have no DST. */
static const struct column tcp_sockets[] = {
	TCP_ENDS_COLUMNS,
	{ "INODE", COLUMN_NUMBER },
	{ "PID", COLUMN_NUMBER },
	{ "COMM", COLUMN_TEXT },
	{}
};

/*
 * One row for each connection and event, of which why/troubles.h tells more. A
 * column that is not explained here is as in "tcp_flows" or "stalled".
 */
static const struct column tcp_troubles[] = {
	TCP_ENDS_COLUMNS,
	{ "DEVID", COLUMN_NUMBER },
	{ "GONE", COLUMN_TEXT },
	{ "EVENT", COLUMN_TEXT },
	{ "REASON", COLUMN_TEXT },
	{ "AGE_MS", COLUMN_NUMBER },
	{ "SEGMENTS", COLUMN_NUMBER },
	/* The part of SEGMENTS that was loss probes. */
	{ "PROBES", COLUMN_NUMBER },
	{ "AMONG", COLUMN_NUMBER },
	/* connecting, connected or closing. */
	{ "STATE", COLUMN_TEXT },
	{ "RETRIES", COLUMN_NUMBER },
	{ "RTO_MS", COLUMN_NUMBER },
	{ "RTT_US", COLUMN_NUMBER },
	{ "LEN", COLUMN_NUMBER },
	{ "SENT", COLUMN_NUMBER },
	{ "RESENT", COLUMN_NUMBER },
	{ "SPURIOUS", COLUMN_NUMBER },
	{ "ACKED", COLUMN_NUMBER },
	{ "SACKED", COLUMN_NUMBER },
	{ "WAITING", COLUMN_NUMBER },
	{ "CGROUP", COLUMN_NUMBER },
	{ "UNACKED", COLUMN_NUMBER },
	{ "OPENED", COLUMN_TEXT },
	{ "CONNECTIONS", COLUMN_NUMBER },
	{ "PID", COLUMN_NUMBER },
	{ "COMM", COLUMN_TEXT },
	/* 1 if it is stalled now, and unknown in a period that is over. */
	{ "LIVE", COLUMN_NUMBER },
	/* 1 if SEGMENTS is an estimate, or other connections were not kept. */
	{ "ESTIMATED", COLUMN_NUMBER },
	/* Its process, or else its systemd unit, or else "TCP". */
	{ "WHO", COLUMN_TEXT },
	/* Which of the causes in knowledge/connections.txt it is for. */
	{ "KIND", COLUMN_TEXT },
	/* The place, among the findings, of the one whose drops it follows from. */
	{ "ROOT", COLUMN_NUMBER },
	/* The peer's address, its namespace if this host has it, and the way there. */
	{ "PEER", COLUMN_TEXT },
	{ "PEER_NETNS", COLUMN_TEXT },
	{ "HOP", COLUMN_TEXT },
	{ "GATEWAY", COLUMN_TEXT },
	{ "OUT", COLUMN_TEXT },
	/* The rows with one GROUP are one finding. The rest describes them all. */
	{ "GROUP", COLUMN_TEXT },
	/* peer, prefix or hop: the narrowest that most of them share; and in words. */
	{ "GATHERS", COLUMN_TEXT },
	{ "TOWARD", COLUMN_TEXT },
	{ "PEERS", COLUMN_NUMBER },
	{ "MEMBERS", COLUMN_NUMBER },
	/* The sums of the columns of those names. */
	{ "ALL_LIVE", COLUMN_NUMBER },
	{ "ALL_WAITING", COLUMN_NUMBER },
	{ "ALL_SEGMENTS", COLUMN_NUMBER },
	{ "ALL_AMONG", COLUMN_NUMBER },
	{ "ALL_RESENT", COLUMN_NUMBER },
	{ "ALL_SPURIOUS", COLUMN_NUMBER },
	/* The exact count of the event's segments in its namespace. */
	{ "TOTAL", COLUMN_NUMBER },
	/* "packets on eth0", if this host lost some whose flows are not known. */
	{ "DOUBT", COLUMN_TEXT },
	{}
};

const struct schema connections_tables[] = {
	{
		.name = "stalled",
		.origin = ORIGIN_HOST,
		.columns = stalled,
	},
	{
		.name = "tcp_sockets",
		.origin = ORIGIN_HOST,
		.columns = tcp_sockets,
	},
	{
		.name = "tcp_troubles",
		.origin = ORIGIN_REPORT,
		.columns = tcp_troubles,
	},
	{}
};
