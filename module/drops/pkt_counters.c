// SPDX-License-Identifier: GPL-2.0
/*
 * Asking the kernel's own counters what a drop was.
 *
 * Where the kernel gives a drop no telling reason, it often raises a counter of
 * the namespace just before. Each CPU has its own copy of such a counter. So if
 * this CPU's copy has moved since we last looked, at the previous drop of that
 * kind, then it moved for the drop in hand.
 */
#include <linux/netdevice.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_conntrack_common.h>
#include <linux/rtnetlink.h>
#include <net/net_namespace.h>
#include <net/netns/hash.h>
#include <net/snmp.h>

#include "compat/nofault.h"
#include "core/alloc.h"
#include "drops/pkt_counters.h"

#define READING_BITS	6
/* Conntrack counts as dropping for this long after it last did. */
#define CONNTRACK_MEMORY (10 * HZ)

/**
 * struct cpu_readings - what one CPU last read in its copies of the counters
 * @readings: a cache by namespace and counter, of those that are not 0
 * @conntrack_until: the jiffy until which conntrack counts as dropping
 */
struct cpu_readings {
	struct reading {
		u32 key;
		u32 count;
	} readings[1 << READING_BITS];
	unsigned long conntrack_until;
};

static struct cpu_readings __percpu *cpus __read_mostly;

static u32 conntrack_drops(const struct net *net, int cpu)
{
#if IS_ENABLED(CONFIG_NF_CONNTRACK)
	struct ip_conntrack_stat __percpu *all = READ_ONCE(net->ct.stat);

	if (all && ndm_conntrack_is_loaded()) {
		const struct ip_conntrack_stat *stat = per_cpu_ptr(all, cpu);
		u32 drop, insert_failed;

		/* nf_conntrack frees these as it unloads, and leaves the pointer. */
		if (ndm_copy_nofault(&drop, &stat->drop, sizeof(drop)) &&
		    ndm_copy_nofault(&insert_failed, &stat->insert_failed, sizeof(insert_failed)))
			return drop + insert_failed;
	}
#endif
	return 0;
}

static u32 tcp_count(const struct net *net, int cpu, int field)
{
	return READ_ONCE(per_cpu_ptr(net->mib.net_statistics, cpu)->mibs[field]);
}

static u32 read_count(const struct net *net, int cpu, enum ndm_kernel_count which)
{
	switch (which) {
	case NDM_COUNT_CONNTRACK_DROP:
		return conntrack_drops(net, cpu);
	case NDM_COUNT_LISTEN_DROP:
		return tcp_count(net, cpu, LINUX_MIB_LISTENDROPS);
	case NDM_COUNT_DEFERRED_ACK:
		return tcp_count(net, cpu, LINUX_MIB_TCPDEFERACCEPTDROP);
	case NDM_COUNT_REPEATED_SYN:
		return tcp_count(net, cpu, LINUX_MIB_TCPSYNRETRANS) +
		       tcp_count(net, cpu, LINUX_MIB_TCPACKSKIPPEDSYNRECV);
	default:
		return tcp_count(net, cpu, LINUX_MIB_DELAYEDACKLOST);
	}
}

/*
 * A counter that has no reading was 0, or has lost its place in the cache. So it
 * may be from long ago, and old trouble must not show as a new loss. Conntrack
 * can count one drop twice.
 */
static bool explains_first_drop(enum ndm_kernel_count which, u32 count)
{
	if (which == NDM_COUNT_CONNTRACK_DROP)
		return count <= 2;
	return which != NDM_COUNT_LISTEN_DROP || count == 1;
}

/* Take a reading, and return whether the counter has moved since the last. */
static bool take_reading(const struct net *net, int cpu, enum ndm_kernel_count which)
{
	u32 key, count = read_count(net, cpu, which);
	struct reading *last;
	bool moved;

	if (!count)
		return false;

	/* Unlike its number or its address, a namespace's secret is not reused. */
	key = net_hash_mix(net) * NDM_KERNEL_COUNTS + which;
	last = &per_cpu_ptr(cpus, cpu)->readings[hash_32(key, READING_BITS)];
	moved = last->key == key ? last->count != count :
				   explains_first_drop(which, count);
	*last = (struct reading){ key, count };
	return moved;
}

/* A namespace keeps its counters for as long as it has a device. */
static bool has_moved(const struct net_device *dev, enum ndm_kernel_count which)
{
	return dev && take_reading(dev_net(dev), smp_processor_id(), which);
}

/* Return whether the kernel has raised that counter for @pkt. */
bool ndm_kernel_counted(const struct ndm_pkt *pkt, enum ndm_kernel_count which)
{
	return has_moved(pkt->dev, which);
}

/*
 * Return whether conntrack had no room for the packet, or another took its entry.
 * @dev is from ndm_live_device().
 */
bool ndm_conntrack_has_dropped(const struct net_device *dev)
{
	if (!has_moved(dev, NDM_COUNT_CONNTRACK_DROP))
		return false;
	__this_cpu_write(cpus->conntrack_until, jiffies + CONNTRACK_MEMORY);
	return true;
}

/*
 * Return whether conntrack has lately dropped a packet on this CPU. A shortcut
 * would then count its drops with those of a firewall rule.
 */
bool ndm_conntrack_is_dropping(void)
{
	unsigned long until = __this_cpu_read(cpus->conntrack_until);

	return until && time_in_range(jiffies, until - CONNTRACK_MEMORY, until);
}

/* What was lost before the module was loaded explains no drop that it sees. */
static void read_past_losses(void)
{
	struct net *net;
	int cpu;

	down_read(&net_rwsem);
	for_each_net(net) {
		for_each_possible_cpu(cpu) {
			take_reading(net, cpu, NDM_COUNT_CONNTRACK_DROP);
			take_reading(net, cpu, NDM_COUNT_LISTEN_DROP);
		}
		cond_resched();
	}
	up_read(&net_rwsem);
}

static int pkt_counters_init(void)
{
	cpus = ndm_alloc_percpu(sizeof(struct cpu_readings));
	if (!cpus)
		return -ENOMEM;
	read_past_losses();
	return 0;
}

static void pkt_counters_exit(void)
{
	ndm_free_percpu(cpus, sizeof(struct cpu_readings));
}

struct ndm_component ndm_pkt_counters_component = {
	.init = pkt_counters_init,
	.exit = pkt_counters_exit,
};
