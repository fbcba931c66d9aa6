// SPDX-License-Identifier: GPL-2.0
/*
 * The files that list the registry. "interfaces" ties each id to its namespace.
 * "netns" has the few facts by which a reader can tell that a namespace is
 * quiet. Through /proc, those cost a setns() and 400 formatted counters each.
 */
#include <linux/netdevice.h>
#include <net/ip.h>
#include <net/rtnetlink.h>

#include "core/places.h"
#include "core/registry.h"
#include "core/text.h"

#define MIB_COLUMNS \
	"IpOutNoRoutes Ip6OutNoRoutes TcpOutSegs TcpRetransSegs TcpOutRsts " \
	"TcpExtListenDrops TcpExtListenOverflows TcpExtOfoPruned " \
	"TcpExtTCPAbortOnClose TcpExtTCPOFODrop TcpExtTCPRcvQDrop " \
	"TcpExtTCPRetransFail TcpExtTCPTimeouts TcpExtTCPZeroWindowDrop"

/* In the order of their columns. */
static const u16 tcp_ext_fields[] = {
	LINUX_MIB_LISTENDROPS, LINUX_MIB_LISTENOVERFLOWS, LINUX_MIB_OFOPRUNED,
	LINUX_MIB_TCPABORTONCLOSE, LINUX_MIB_TCPOFODROP, LINUX_MIB_TCPRCVQDROP,
	LINUX_MIB_TCPRETRANSFAIL, LINUX_MIB_TCPTIMEOUTS, LINUX_MIB_TCPZEROWINDOWDROP,
};

struct signs {
	unsigned int links, opaque;
	bool has_packet_sockets;
	u64 no_routes, no_routes6, sent, retransmits, resets;
	u64 tcp_ext[ARRAY_SIZE(tcp_ext_fields)];
};

void ndm_show_interfaces(struct ndm_text *text)
{
	struct ndm_iface iface;
	u32 id = 0;

	ndm_text_header(text, NDM_IFACE_COLUMNS " NETNS_ID PEER_ID");
	while ((id = ndm_iface_after(id))) {
		/* One that is just being added has no namespace yet. */
		if (!ndm_iface_copy(id, &iface) || !iface.namespace)
			continue;
		ndm_cells_iface(text, id);
		ndm_cell_u64_if(text, iface.namespace > NDM_IFACE_MANY,
				iface.namespace);
		ndm_cell_u64_if(text, iface.peer > NDM_IFACE_MANY, iface.peer);
	}
}

/* Whether the device can drop a packet that never passes kfree_skb. */
static bool is_opaque(const struct net_device *dev)
{
	int mode;

	for (mode = 0; mode < __MAX_XDP_MODE; mode++)
		if (READ_ONCE(dev->xdp_state[mode].prog) ||
		    READ_ONCE(dev->xdp_state[mode].link))
			return true;
	return dev->dev.parent || !dev->rtnl_link_ops ||
	       !strcmp(dev->rtnl_link_ops->kind, "wireguard");
}

static void count_devices(struct signs *signs, const struct net *net)
{
	const struct net_device *dev;
	unsigned int flags;

	for_each_netdev_rcu(net, dev) {
		flags = READ_ONCE(dev->flags);
		if (flags & IFF_LOOPBACK)
			continue;
		signs->links += !!(flags & IFF_UP);
		signs->opaque += is_opaque(dev);
	}
}

/* Newer kernels do not export snmp_fold_field(). */
static unsigned long fold_field(const void __percpu *mib, int field)
{
	const unsigned long __percpu *fields = mib;
	unsigned long sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu_ptr(fields, cpu)[field]);
	return sum;
}

/* A 32-bit host may read half of an update, which does no harm to a mere sign. */
static u64 failed_lookups(struct ipstats_mib __percpu *mib)
{
	u64 sum = 0;
	int cpu;

	/* IPv6 has none until its module is loaded. */
	if (!mib)
		return 0;
	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu_ptr(mib, cpu)->mibs[IPSTATS_MIB_OUTNOROUTES]);
	return sum;
}

static void read_signs(struct signs *signs, const struct net *net)
{
	int i;

	count_devices(signs, net);
#if IS_ENABLED(CONFIG_PACKET)
	signs->has_packet_sockets = !hlist_empty(&net->packet.sklist);
#endif
#if IS_ENABLED(CONFIG_IPV6)
	signs->no_routes6 = failed_lookups(READ_ONCE(net->mib.ipv6_statistics));
#endif
	signs->no_routes = failed_lookups(net->mib.ip_statistics);
	signs->sent = fold_field(net->mib.tcp_statistics, TCP_MIB_OUTSEGS);
	signs->resets = fold_field(net->mib.tcp_statistics, TCP_MIB_OUTRSTS);
	signs->retransmits = fold_field(net->mib.tcp_statistics, TCP_MIB_RETRANSSEGS);
	for (i = 0; i < ARRAY_SIZE(tcp_ext_fields); i++)
		signs->tcp_ext[i] = fold_field(net->mib.net_statistics, tcp_ext_fields[i]);
}

/*
 * A namespace's entry lives from the registration of its loopback device, which
 * comes after its counters were allocated, to that device's removal. A grace
 * period then passes before they are freed.
 */
static void show_namespace(struct ndm_text *text, u32 id)
{
	struct signs signs = {};
	struct ndm_iface iface;
	bool is_live;
	int i;

	rcu_read_lock();
	is_live = ndm_iface_copy(id, &iface) && iface.namespace == id &&
		  !iface.retired_ns;
	if (is_live)
		read_signs(&signs, iface.address);
	rcu_read_unlock();
	if (!is_live)
		return;

	ndm_cell_u64(text, iface.netns);
	ndm_cell_u64(text, id);
	ndm_cell_u64(text, signs.links);
	ndm_cell_u64(text, signs.opaque);
	ndm_cell_u64(text, signs.has_packet_sockets);
	ndm_cell_u64(text, signs.no_routes);
	ndm_cell_u64(text, signs.no_routes6);
	ndm_cell_u64(text, signs.sent);
	ndm_cell_u64(text, signs.retransmits);
	ndm_cell_u64(text, signs.resets);
	for (i = 0; i < ARRAY_SIZE(signs.tcp_ext); i++)
		ndm_cell_u64(text, signs.tcp_ext[i]);
}

void ndm_show_netns(struct ndm_text *text)
{
	u32 id = 0;

	ndm_text_header(text, "NETNS DEVID LINKS OPAQUE PACKET " MIB_COLUMNS);
	while ((id = ndm_iface_after(id))) {
		show_namespace(text, id);
		cond_resched();
	}
}
