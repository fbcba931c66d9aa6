// SPDX-License-Identifier: GPL-2.0
/* What the state of a device says about a packet that is freed on it. */
#include <linux/inetdevice.h>
#include <linux/netdevice.h>
#include <net/sch_generic.h>

#include "compat/mirred.h"
#include "drops/pkt_device.h"

#define NIC_BITS 6

/*
 * How much of each NIC's tx_dropped is accounted for: the id of its interface
 * in the upper half, and the count in the lower. This is a cache.
 */
static atomic64_t accounted[1 << NIC_BITS];

/*
 * Return the device of @iface, or NULL if it may have been freed. An interface
 * is retired in the NETDEV_UNREGISTER notifier, and after that the kernel waits
 * for all who have interrupts off before it frees the device.
 */
const struct net_device *ndm_live_device(const struct ndm_iface *iface)
{
	if (!iface || !iface->ifindex || READ_ONCE(iface->retired_ns))
		return NULL;
	return iface->address;
}

/*
 * A link that has come up still has the noop qdisc, and is still disabled as a
 * bridge port, until the kernel's link watcher has run.
 */
bool ndm_link_is_ready(const struct net_device *dev)
{
	return dev && netif_running(dev) && netif_carrier_ok(dev) &&
	       rcu_access_pointer(netdev_get_tx_queue(dev, 0)->qdisc) != &noop_qdisc;
}

bool ndm_forwards_ipv4(const struct net_device *dev)
{
	struct in_device *in_dev = dev ? rcu_dereference_sched(dev->ip_ptr) : NULL;

	return in_dev && IN_DEV_FORWARD(in_dev);
}

/*
 * What a NIC sends has a link header in front of its network header. What it has
 * received has no network header yet, or else has its link header pulled.
 */
static bool is_outgoing(const struct sk_buff *skb)
{
	return skb_mac_header_was_set(skb) &&
	       skb_network_offset(skb) > 0;
}

/* The stack holds the lock of the packet's queue while it calls the driver. */
static bool is_in_transmit(const struct net_device *dev, const struct sk_buff *skb)
{
	u16 queue = skb_get_queue_mapping(skb);

	return queue < dev->num_tx_queues &&
	       READ_ONCE(netdev_get_tx_queue(dev, queue)->xmit_lock_owner) ==
	       smp_processor_id();
}

/*
 * Account for one more of the drops that the driver has counted, and return
 * false if there is none left. A driver may count a drop only after the free,
 * so one that is @certain is accounted for in advance.
 */
static bool take_counted_drop(const struct ndm_pkt *pkt, bool certain)
{
	atomic64_t *slot = &accounted[hash_32(pkt->iface->id, NIC_BITS)];
	u32 counted = READ_ONCE(pkt->dev->stats.tx_dropped), taken;
	u64 old = atomic64_read(slot), new;
	bool is_drop;

	/* At first, more than one must be from before we were watching. */
	if (upper_32_bits(old) == pkt->iface->id)
		taken = lower_32_bits(old);
	else
		taken = counted > 1 ? counted : 0;

	is_drop = certain || (s32)(counted - taken) > 0;
	new = (u64)pkt->iface->id << 32 | (is_drop ? taken + 1 : counted);
	if (new != old)
		atomic64_set(slot, new);
	return is_drop;
}

/*
 * Many drivers free what they have sent with dev_kfree_skb_any(), which says
 * "dropped". What they really drop on the way out, they drop while the stack is
 * calling them, or as they empty the ring of a link that is down. A free with
 * interrupts off is put off until that call is over, and then only the device's
 * counter tells.
 */
static bool seems_sent(const struct ndm_pkt *pkt)
{
	if (!pkt->iface->transmit || !ndm_pkt_has_device(pkt) ||
	    !is_outgoing(pkt->skb))
		return false;
	return !take_counted_drop(pkt, is_in_transmit(pkt->dev, pkt->skb)) &&
	       ndm_link_is_ready(pkt->dev);
}

/* tc's mirred action drops what it cannot redirect as if it was told to. */
static bool mirred_has_dead_end(void)
{
	const struct net_device *target;

	target = ndm_live_device(ndm_iface_at(ndm_last_mirred_target()));
	return target && !(netif_running(target) && netif_carrier_ok(target));
}

u32 ndm_device_flags(const struct ndm_pkt *pkt)
{
	u32 pkt_flags = 0;

	if (!pkt->dev)
		return 0;
	if (pkt->wanted & NDM_PKT_SENT && seems_sent(pkt))
		pkt_flags |= NDM_PKT_SENT;
	if (pkt->wanted & NDM_PKT_DEAD_END && mirred_has_dead_end())
		pkt_flags |= NDM_PKT_DEAD_END;
	if (READ_ONCE(pkt->dev->flags) & IFF_SLAVE && !(pkt->flags & NDM_PKT_FRAME))
		pkt_flags |= NDM_PKT_BOND_PORT;
	return pkt_flags;
}
