// SPDX-License-Identifier: GPL-2.0
#include "model/kernel_names.h"
#include "model/map.h"

/* Counters of trouble, and the totals to compare them with. MIBs are as in nstat. */
static const char *const counters[] = {
	/* /proc/net/snmp */
	"IpInReceives IpInHdrErrors IpInAddrErrors IpInUnknownProtos IpInDiscards",
	"IpOutRequests IpOutDiscards IpOutNoRoutes IpReasmTimeout IpReasmFails",
	"IpFragFails IcmpInErrors IcmpInCsumErrors IcmpInTimeExcds IcmpOutErrors",
	"IcmpOutTimeExcds TcpActiveOpens TcpPassiveOpens TcpAttemptFails",
	"TcpInSegs TcpOutSegs TcpRetransSegs TcpInErrs TcpInCsumErrors UdpNoPorts",
	"UdpInErrors UdpRcvbufErrors UdpSndbufErrors UdpInCsumErrors UdpMemErrors",
	"TcpEstabResets TcpOutRsts",
	/* /proc/net/netstat */
	"TcpExtTCPDSACKRecv TcpExtTCPDSACKUndo TcpExtTCPFullUndo TcpExtTCPLossUndo",
	"TcpExtTCPSpuriousRTOs TcpExtTCPSACKReorder TcpExtTCPSynRetrans",
	"TcpExtSyncookiesSent TcpExtSyncookiesFailed TcpExtPruneCalled",
	"TcpExtRcvPruned TcpExtOfoPruned TcpExtLockDroppedIcmps TcpExtArpFilter",
	"TcpExtPAWSActive TcpExtPAWSEstab TcpExtPAWSOldAck TcpExtPAWSTimewait",
	"TcpExtListenOverflows TcpExtListenDrops TcpExtTCPTimeouts",
	"TcpExtTCPAbortOnData TcpExtTCPAbortOnClose TcpExtTCPAbortOnMemory",
	"TcpExtTCPAbortOnTimeout TcpExtTCPAbortOnLinger TcpExtTCPMemoryPressures",
	"TcpExtTCPMD5NotFound TcpExtTCPMD5Unexpected TcpExtTCPMD5Failure",
	"TcpExtTCPBacklogDrop TcpExtPFMemallocDrop TcpExtTCPMinTTLDrop",
	"TcpExtTCPDeferAcceptDrop TcpExtIPReversePathFilter",
	"TcpExtTCPTimeWaitOverflow TcpExtTCPReqQFullDrop TcpExtTCPRetransFail",
	"TcpExtTCPOFODrop TcpExtTCPFastOpenActiveFail",
	"TcpExtTCPFastOpenPassiveFail TcpExtTCPFastOpenListenOverflow",
	"TcpExtTCPACKSkippedPAWS TcpExtTCPMTUPFail TcpExtTCPZeroWindowDrop",
	"TcpExtTCPRcvQDrop IpExtInNoRoutes IpExtInTruncatedPkts IpExtInCsumErrors",
	/* /proc/net/snmp6 */
	"Ip6InReceives Ip6InHdrErrors Ip6InTooBigErrors Ip6InNoRoutes",
	"Ip6InAddrErrors Ip6InUnknownProtos Ip6InTruncatedPkts Ip6InDiscards",
	"Ip6OutRequests Ip6OutDiscards Ip6OutNoRoutes Ip6ReasmTimeout",
	"Ip6ReasmFails Ip6FragFails Icmp6InErrors Icmp6OutErrors",
	"Icmp6InCsumErrors Icmp6InPktTooBigs Icmp6InTimeExcds Icmp6OutPktTooBigs",
	"Icmp6OutTimeExcds Udp6NoPorts Udp6InErrors Udp6RcvbufErrors",
	"Udp6SndbufErrors Udp6InCsumErrors Udp6MemErrors",
	/* /proc/net/xfrm_stat */
	"XfrmInError XfrmInBufferError XfrmInHdrError XfrmInNoStates",
	"XfrmInStateProtoError XfrmInStateModeError XfrmInStateSeqError",
	"XfrmInStateExpired XfrmInStateMismatch XfrmInStateInvalid",
	"XfrmInTmplMismatch XfrmInNoPols XfrmInPolBlock XfrmInPolError",
	"XfrmOutError XfrmOutBundleGenError XfrmOutBundleCheckError",
	"XfrmOutNoStates XfrmOutStateProtoError XfrmOutStateModeError",
	"XfrmOutStateSeqError XfrmOutStateExpired XfrmOutPolBlock XfrmOutPolDead",
	"XfrmOutPolError XfrmFwdHdrError XfrmOutStateInvalid XfrmAcquireError",
	/* Connection tracking */
	"conntrack_drop conntrack_early_drop conntrack_insert_failed",
	"conntrack_invalid",
	/* Devices */
	"rx_packets tx_packets rx_errors tx_errors rx_dropped tx_dropped",
	"collisions rx_length_errors rx_over_errors rx_crc_errors rx_frame_errors",
	"rx_fifo_errors rx_missed_errors tx_aborted_errors tx_carrier_errors",
	"tx_fifo_errors rx_nohandler carrier_down_count",
	/* Drivers */
	"xdp_drops",
	/* The whole host */
	"softnet_processed softnet_dropped softnet_squeezed softnet_flow_limit",
	/* Neighbour tables */
	"arp_table_fulls ndisc_table_fulls",
};

const char *const netns_sysctls[] = {
	"bridge.bridge-nf-call-iptables",
	"core.rmem_default",
	"core.rmem_max",
	"core.somaxconn",
	"ipv4.conf.all.rp_filter",
	"ipv4.ip_forward",
	"ipv4.ipfrag_high_thresh",
	"ipv4.ipfrag_time",
	"ipv4.tcp_max_syn_backlog",
	"ipv4.tcp_rmem",
	"ipv4.tcp_syncookies",
	"ipv6.conf.all.forwarding",
	"ipv6.ip6frag_high_thresh",
	"ipv6.ip6frag_time",
	"netfilter.nf_conntrack_count",
	"netfilter.nf_conntrack_max",
	NULL
};

const char *const state_sysctls[] = {
	"bridge.bridge-nf-call-ip6tables",
	"ipv4.conf.all.accept_local",
	"ipv4.conf.all.arp_announce",
	"ipv4.conf.all.arp_filter",
	"ipv4.conf.all.arp_ignore",
	"ipv4.conf.all.proxy_arp",
	"ipv4.conf.all.route_localnet",
	"ipv4.conf.all.src_valid_mark",
	"ipv4.tcp_l3mdev_accept",
	"ipv4.udp_l3mdev_accept",
	"ipv4.vs.conn_reuse_mode",
	"ipv4.vs.expire_nodest_conn",
	"ipv4.vs.expire_quiescent_template",
	"netfilter.nf_conntrack_tcp_be_liberal",
	"netfilter.nf_conntrack_tcp_timeout_established",
	"netfilter.nf_conntrack_udp_timeout",
	"netfilter.nf_conntrack_udp_timeout_stream",
	NULL
};

const char *const host_sysctls[] = {
	"core.netdev_budget",
	"core.netdev_budget_usecs",
	"core.netdev_max_backlog",
	"core.rmem_default",
	"core.rmem_max",
	"ipv4.neigh.default.gc_thresh3",
	"ipv4.tcp_mem",
	"ipv4.udp_mem",
	"ipv6.neigh.default.gc_thresh3",
	NULL
};

static const char *const levels[] = {
	"global_ipv6",
	"ipfrag_bytes",
	"listed_routes",
	"local_ports",
	"tcp_limit_bytes",
	"tcp_mem_min",
	"tcp_mem_pressure",
	"tcp_pages",
	"udp_limit_bytes",
	"udp_mem_min",
	"udp_mem_pressure",
	"udp_pages",
	NULL
};

static bool is_listed(const char *const *names, const char *name)
{
	while (*names && !streq(*names, name))
		names++;
	return *names;
}

bool is_gathered_counter(const char *name)
{
	static struct map by_name;
	const char *names, *word;

	if (!by_name.used)
		for (size_t i = 0; i < ARRAY_SIZE(counters); i++)
			for (names = counters[i]; (word = next_word(&names));)
				*map_slot(&by_name, word) = &by_name;
	return map_get(&by_name, name);
}

bool is_gathered_sysctl(const char *name)
{
	return is_listed(netns_sysctls, name) || is_listed(state_sysctls, name) ||
	       is_listed(host_sysctls, name);
}

bool is_gathered_level(const char *name)
{
	return is_listed(levels, name);
}
