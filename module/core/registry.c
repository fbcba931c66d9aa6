// SPDX-License-Identifier: GPL-2.0
/*
 * A deleted interface goes through three steps. First it lingers, and probes
 * still find it, because a device's queue is freed after NETDEV_UNREGISTER.
 * Then it is hidden from probes, and waits until a whole collection has drained
 * its id from the per-CPU tables. Then it is freed, unless a row names it. Up
 * to NDM_MAX_RETIRED of those are remembered.
 */
#include <linux/hashtable.h>
#include <linux/netdevice.h>
#include <linux/random.h>
#include <linux/string_helpers.h>
#include <linux/xarray.h>
#include <net/rtnetlink.h>

#include "core/alloc.h"
#include "core/counter.h"
#include "core/registry.h"
#include "core/text.h"

#define LINGER_NS	NSEC_PER_SEC

struct hlist_head ndm_ifaces[1 << NDM_IFACE_HASH_BITS] __read_mostly;
u32 ndm_registry_generation __read_mostly = 1;

/* Ids start again at each load, so whoever stores one must store this too. */
static u64 load_id;

static struct ndm_counter devices_seen __read_mostly = {
	.survives_reset = true,
};

static struct ndm_counter lost_devices __read_mostly = {
	.lost = "devices",
	.total = &devices_seen,
	.survives_reset = true,
};

/*
 * This lock guards the variables below and every change to an interface. It
 * nests inside RTNL and the collector's lock. It is a spinlock so that a reader
 * cannot be preempted with it, which would hold up whoever has RTNL. Only the
 * collector frees interfaces, so its lock also keeps them alive.
 */
static DEFINE_SPINLOCK(registry_lock);
static DEFINE_HASHTABLE(by_ifindex, 12);
static DEFINE_XARRAY_ALLOC(by_id);
static u32 next_id;
static LIST_HEAD(lingering);
static LIST_HEAD(hidden);
static LIST_HEAD(draining);
static LIST_HEAD(remembered);
static unsigned int live_ifaces;
static unsigned int live_devices;
static unsigned int remembered_ifaces;
static unsigned long retired_ifaces;
static unsigned long forgotten_ifaces;

static u32 ifindex_key(u32 namespace, int ifindex)
{
	return namespace * GOLDEN_RATIO_32 + ifindex;
}

/*
 * Like ndm_iface_at(), but by number. If a deleted device that still lingers
 * had the same ifindex, this finds the newer one.
 */
struct ndm_iface *ndm_iface_by_ifindex(u32 namespace, int ifindex)
{
	struct ndm_iface *iface;

	hash_for_each_possible_rcu(by_ifindex, iface, by_ifindex,
				   ifindex_key(namespace, ifindex))
		if (iface->namespace == namespace && iface->ifindex == ifindex)
			return iface;
	return NULL;
}

static struct ndm_iface *find_locked(const void *address)
{
	struct ndm_iface *iface;

	lockdep_assert_held(&registry_lock);
	rcu_read_lock();
	iface = ndm_iface_at(address);
	rcu_read_unlock();
	return iface;
}

static void hide(struct ndm_iface *iface)
{
	hash_del_rcu(&iface->by_address);
	hash_del_rcu(&iface->by_ifindex);
	list_move_tail(&iface->retired_link, &hidden);
	/* Pairs with the acquire in ndm_count_drop(), which caches look-ups. */
	smp_store_release(&ndm_registry_generation, ndm_registry_generation + 2);
}

static void retire(struct ndm_iface *iface)
{
	/* NETDEV_UNREGISTER can repeat. */
	if (!iface || iface->retired_ns)
		return;
	WRITE_ONCE(iface->retired_ns, ktime_get_ns());
	list_add_tail(&iface->retired_link, &lingering);
	WRITE_ONCE(retired_ifaces, retired_ifaces + 1);
	live_ifaces--;
	live_devices -= !!iface->ifindex;
}

/* Something new is at @address, so end any interface that was there before. */
static void vacate(const void *address)
{
	struct ndm_iface *iface;

	spin_lock(&registry_lock);
	iface = find_locked(address);
	if (iface) {
		retire(iface);
		hide(iface);
	}
	spin_unlock(&registry_lock);
}

/* Return an interface that has an id, but that probes cannot find yet. */
static struct ndm_iface *new_iface(const void *address, const struct net *net)
{
	struct ndm_iface *iface = NULL;

	vacate(address);
	ndm_count(&devices_seen, 1);
	/* Only the notifier changes this number, and RTNL serializes it. */
	if (live_ifaces < NDM_MAX_IFACES)
		iface = ndm_alloc(sizeof(*iface));
	if (!iface ||
	    xa_alloc_cyclic(&by_id, &iface->id, iface,
			    XA_LIMIT(NDM_IFACE_MANY + 1, U32_MAX), &next_id,
			    GFP_KERNEL) < 0) {
		ndm_free(iface, sizeof(*iface));
		ndm_count(&lost_devices, 1);
		return NULL;
	}
	iface->address = address;
	iface->netns = net->ns.inum;
	INIT_LIST_HEAD(&iface->retired_link);
	return iface;
}

static void publish(struct ndm_iface *iface, const struct net *net)
{
	spin_lock(&registry_lock);
	live_ifaces++;
	if (iface->ifindex) {
		live_devices++;
		iface->namespace = ndm_iface_id(find_locked(net));
		hash_add_rcu(by_ifindex, &iface->by_ifindex,
			     ifindex_key(iface->namespace, iface->ifindex));
	} else {
		iface->namespace = iface->id;
	}
	hash_add_rcu(ndm_ifaces, &iface->by_address,
		     (unsigned long)iface->address);
	spin_unlock(&registry_lock);
}

/* A namespace's loopback device is the first to come and the last to go. */
static bool stands_for_namespace(const struct net_device *dev)
{
	return dev->flags & IFF_LOOPBACK && dev->ifindex == LOOPBACK_IFINDEX;
}

static void add_namespace(const struct net *net)
{
	struct ndm_iface *iface = new_iface(net, net);

	if (iface)
		publish(iface, net);
}

static bool hands_over(const struct net_device *dev)
{
	static const char *const kinds[] = { "veth", "netkit", "wireguard", "ifb" };

	return dev->flags & IFF_LOOPBACK ||
	       (dev->rtnl_link_ops &&
		match_string(kinds, ARRAY_SIZE(kinds), dev->rtnl_link_ops->kind) >= 0);
}

/* A NIC has a queue, and a driver that is not merely a kind of virtual link. */
static bool is_nic(const struct net_device *dev)
{
	const struct device *parent = dev->dev.parent;

	/* Xen's host side drops from a queue of its own what a guest leaves. */
	if (parent && parent->bus && !strcmp(parent->bus->name, "xen-backend"))
		return false;
	return dev->netdev_ops && !(dev->priv_flags & IFF_NO_QUEUE) &&
	       (parent || !dev->rtnl_link_ops);
}

static void add_device(const struct net_device *dev)
{
	struct ndm_iface *iface = new_iface(dev, dev_net(dev));

	if (!iface)
		return;
	iface->ifindex = dev->ifindex;
	iface->hands_over = hands_over(dev);
	if (is_nic(dev))
		iface->transmit = (unsigned long)dev->netdev_ops->ndo_start_xmit;
	strscpy(iface->name, dev->name, sizeof(iface->name));
	publish(iface, dev_net(dev));
}

void ndm_registry_add(const struct net_device *dev)
{
	if (stands_for_namespace(dev))
		add_namespace(dev_net(dev));
	add_device(dev);
	ndm_registry_pair(dev);
}

static bool is_paired(const struct net_device *dev)
{
	static const char *const kinds[] = { "veth", "netkit" };
	const struct rtnl_link_ops *ops = dev->rtnl_link_ops;

	return ops && ops->get_link_net &&
	       match_string(kinds, ARRAY_SIZE(kinds), ops->kind) >= 0;
}

/*
 * Note at both ends of a pair where the other is. A new pair is joined only
 * after both ends have been registered, so this is repeated when one comes up.
 */
void ndm_registry_pair(const struct net_device *dev)
{
	struct ndm_iface *near, *far;
	const struct net *net;
	int ifindex;

	if (!is_paired(dev))
		return;
	net = dev->rtnl_link_ops->get_link_net(dev);
	ifindex = dev_get_iflink(dev);

	spin_lock(&registry_lock);
	near = find_locked(dev);
	rcu_read_lock();
	far = ndm_iface_by_ifindex(ndm_iface_id(find_locked(net)), ifindex);
	rcu_read_unlock();
	if (near && far && far->namespace != NDM_IFACE_NONE && !far->retired_ns) {
		near->peer = far->namespace;
		far->peer = near->namespace;
	}
	spin_unlock(&registry_lock);
}

void ndm_registry_rename(const struct net_device *dev)
{
	struct ndm_iface *iface;

	spin_lock(&registry_lock);
	iface = find_locked(dev);
	if (iface && !iface->retired_ns)
		strscpy(iface->name, dev->name, sizeof(iface->name));
	spin_unlock(&registry_lock);
}

void ndm_registry_retire(const struct net_device *dev)
{
	spin_lock(&registry_lock);
	retire(find_locked(dev));
	if (stands_for_namespace(dev))
		retire(find_locked(dev_net(dev)));
	spin_unlock(&registry_lock);
}

/* Copy the interface of a device. Return false if it has none, or is retired. */
bool ndm_registry_find(const struct net_device *dev, struct ndm_iface *copy)
{
	struct ndm_iface *iface;

	spin_lock(&registry_lock);
	iface = find_locked(dev);
	if (iface)
		*copy = *iface;
	spin_unlock(&registry_lock);
	return iface && !copy->retired_ns;
}

void ndm_registry_set_link(const struct net_device *dev, struct ndm_link link)
{
	struct ndm_iface *iface;

	spin_lock(&registry_lock);
	iface = find_locked(dev);
	if (iface)
		iface->link = link;
	spin_unlock(&registry_lock);
}

/* A new row will hold @id. Return false if that no longer names anything. */
bool ndm_iface_keep_name(u32 id)
{
	struct ndm_iface *iface = xa_load(&by_id, id);

	/* Only the collector uses this field. */
	if (iface)
		iface->named = true;
	return iface || id <= NDM_IFACE_MANY;
}

bool ndm_iface_forgotten(u32 id)
{
	return id > NDM_IFACE_MANY && !xa_load(&by_id, id);
}

bool ndm_iface_copy(u32 id, struct ndm_iface *copy)
{
	struct ndm_iface *iface;

	spin_lock(&registry_lock);
	iface = xa_load(&by_id, id);
	if (iface)
		*copy = *iface;
	spin_unlock(&registry_lock);
	return iface;
}

/* Return the next id that names an interface, or 0. Start with 0. */
u32 ndm_iface_after(u32 id)
{
	unsigned long next = id;

	return xa_find_after(&by_id, &next, U32_MAX, XA_PRESENT) ? next : 0;
}

/* Return when an interface was deleted or moved away, or 0 if it was not. */
u64 ndm_iface_retired_ns(u32 id)
{
	struct ndm_iface iface;

	return ndm_iface_copy(id, &iface) ? iface.retired_ns : 0;
}

/* Return a number that grows whenever an interface is deleted or moved away. */
unsigned long ndm_registry_retired(void)
{
	return READ_ONCE(retired_ifaces);
}

/* Return a number that grows whenever an interface with rows is forgotten. */
unsigned long ndm_registry_forgotten(void)
{
	return forgotten_ifaces;
}

bool ndm_iface_is_gone(u32 id)
{
	return ndm_iface_forgotten(id) || ndm_iface_retired_ns(id);
}

/*
 * Return GONE for a deleted device of @namespace. The kernel reuses the inode
 * number of a namespace, so a reader must be told when that has ended too.
 */
const char *ndm_what_went_with(u32 namespace)
{
	return ndm_iface_is_gone(namespace) ? "netns" : "dev";
}

static const char *what_is_gone(const struct ndm_iface *iface)
{
	return iface->retired_ns ? ndm_what_went_with(iface->namespace) : "-";
}

static void cells_unnamed(struct ndm_text *text, u32 id, int cells)
{
	while (cells--)
		ndm_cell(text, id == NDM_IFACE_NONE ? "-" : "*");
}

/* Write the cells of NDM_IFACE_COLUMNS. */
void ndm_cells_iface(struct ndm_text *text, u32 id)
{
	struct ndm_iface iface;

	if (!ndm_iface_copy(id, &iface)) {
		cells_unnamed(text, id, 5);
		return;
	}
	ndm_cell_u64(text, iface.netns);
	ndm_cell_u64_if(text, iface.ifindex && !iface.retired_ns,
			iface.ifindex);
	ndm_cell_name(text, iface.name);
	ndm_cell_u64(text, id);
	ndm_cell_word(text, what_is_gone(&iface));
}

/* Write the cells of NDM_NETNS_COLUMNS, for the entry of a namespace. */
void ndm_cells_netns(struct ndm_text *text, u32 id)
{
	struct ndm_iface iface;

	if (!ndm_iface_copy(id, &iface)) {
		cells_unnamed(text, id, 3);
		return;
	}
	ndm_cell_u64(text, iface.netns);
	ndm_cell_u64(text, id);
	ndm_cell_word(text, what_is_gone(&iface));
}

static void free_iface(struct rcu_head *rcu)
{
	ndm_free(container_of(rcu, struct ndm_iface, rcu),
		 sizeof(struct ndm_iface));
}

static void forget(struct ndm_iface *iface)
{
	xa_erase(&by_id, iface->id);
	list_del(&iface->retired_link);
	call_rcu(&iface->rcu, free_iface);
}

/* Forget many at once, as each table then has to search all of its rows. */
static void forget_oldest(void)
{
	while (remembered_ifaces > NDM_MAX_RETIRED / 4 * 3) {
		forget(list_first_entry(&remembered, struct ndm_iface,
					retired_link));
		remembered_ifaces--;
		forgotten_ifaces++;
	}
}

static void settle_drained(void)
{
	struct ndm_iface *iface, *next;

	list_for_each_entry_safe(iface, next, &draining, retired_link) {
		if (iface->named) {
			list_move_tail(&iface->retired_link, &remembered);
			remembered_ifaces++;
		} else {
			forget(iface);
		}
	}
	if (remembered_ifaces > NDM_MAX_RETIRED)
		forget_oldest();
}

/*
 * A collection has left rows on some CPU. They may hold the id of any interface
 * that it should have drained, so remember those as if a row named them.
 */
void ndm_registry_keep_undrained(void)
{
	struct ndm_iface *iface;

	spin_lock(&registry_lock);
	list_for_each_entry(iface, &draining, retired_link)
		iface->named = true;
	spin_unlock(&registry_lock);
}

/* This runs before the per-CPU tables of the sources are drained. */
static void registry_collect(void)
{
	struct ndm_iface *iface, *next;
	u64 now = ktime_get_ns();

	spin_lock(&registry_lock);
	settle_drained();
	list_for_each_entry_safe(iface, next, &lingering, retired_link)
		if (iface->retired_ns + LINGER_NS < now)
			hide(iface);
	list_splice_tail_init(&hidden, &draining);
	spin_unlock(&registry_lock);
}

static void registry_status(struct ndm_text *text)
{
	unsigned int devices;

	spin_lock(&registry_lock);
	devices = live_devices;
	spin_unlock(&registry_lock);
	ndm_text_add(text, "load_id: %016llx\ndevices: %u\n", load_id, devices);
}

static int registry_init(void)
{
	load_id = get_random_u64();
	return 0;
}

static void registry_exit(void)
{
	struct ndm_iface *iface;
	unsigned long id;

	xa_for_each(&by_id, id, iface) {
		hash_del_rcu(&iface->by_address);
		hash_del_rcu(&iface->by_ifindex);
		forget(iface);
	}
	xa_destroy(&by_id);
	rcu_barrier();
}

struct ndm_component ndm_registry_component = {
	.counters = NDM_COUNTERS(&devices_seen, &lost_devices),
	.init = registry_init,
	.exit = registry_exit,
	.collect = registry_collect,
	.status = registry_status,
};
