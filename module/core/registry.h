/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The registry of interfaces. An interface is a device during its stay in one
 * namespace. Each namespace also has an entry of its own, for events that name
 * no device.
 *
 * A probe finds an interface by the value of a pointer that it must not follow.
 * Everything else holds the interface's id, which is not reused, so neither a
 * recycled address nor a recycled name can move a count.
 */
#ifndef NDM_REGISTRY_H
#define NDM_REGISTRY_H

#include <linux/hash.h>
#include <linux/if.h>
#include <linux/rculist.h>

#include "core/component.h"

#define NDM_IFACE_NONE		1U	/* unknown, shown as - */
#define NDM_IFACE_MANY		2U	/* folded, shown as * */

#define NDM_MAX_IFACES		65536
/*
 * This many deleted interfaces keep their names, for the rows that need them.
 */
#define NDM_MAX_RETIRED		2048
#define NDM_IFACE_HASH_BITS	13

/* @losses is the low bits of the kernel's count of the times that the carrier went. */
struct ndm_link {
	bool carrier;
	u8 losses;
};

/**
 * struct ndm_iface - a device during its stay in one namespace, or a namespace
 * @by_address: in ndm_ifaces, while probes can find it
 * @address: of the net_device or the net. It may be followed only under RCU,
 *	after seeing that @retired_ns is 0.
 * @id: what rows hold
 * @namespace: the id of its namespace's entry, which holds its own id here
 * @ifindex: 0 for a namespace
 * @netns: the namespace's inode number
 * @by_ifindex: in the hash by @namespace and @ifindex
 * @retired_link: in one of the lists of deleted interfaces
 * @rcu: frees it
 * @retired_ns: when it was deleted or moved, or 0
 * @transmit: for a NIC, the address of its driver's transmit function; else 0
 * @name: the device's latest name
 * @peer: for an end of a veth or netkit pair, the other end's @namespace; else 0
 * @hands_over: transmitting passes the skb on, so nothing completes it
 * @named: a row has held @id
 * @link: the state of its link when the notifier last looked
 *
 * Probes read @name and @retired_ns without a lock; the rest of what they read
 * never changes.
 */
struct ndm_iface {
	struct hlist_node by_address;
	const void *address;
	u32 id;
	u32 namespace;
	int ifindex;
	unsigned int netns;
	struct hlist_node by_ifindex;
	struct list_head retired_link;
	struct rcu_head rcu;
	u64 retired_ns;
	unsigned long transmit;
	char name[IFNAMSIZ];
	u32 peer;
	bool hands_over;
	bool named;
	struct ndm_link link;
};

extern struct ndm_component ndm_registry_component;
extern struct hlist_head ndm_ifaces[1 << NDM_IFACE_HASH_BITS];
/*
 * This changes whenever an address stops meaning the interface that it meant.
 * It is always odd, so that 0 can stand for no generation.
 */
extern u32 ndm_registry_generation;

/**
 * ndm_iface_at() - find an interface by the address of its net_device or net
 * @address: any value at all
 *
 * Context: interrupts off, which makes the caller an RCU reader.
 * Return: the interface, or NULL.
 */
static __always_inline struct ndm_iface *ndm_iface_at(const void *address)
{
	u32 hash = hash_ptr(address, NDM_IFACE_HASH_BITS);
	struct ndm_iface *iface;

	hlist_for_each_entry_rcu(iface, &ndm_ifaces[hash], by_address)
		if (likely(iface->address == address))
			return iface;
	return NULL;
}

static __always_inline u32 ndm_iface_id(const struct ndm_iface *iface)
{
	return iface ? iface->id : NDM_IFACE_NONE;
}

struct ndm_iface *ndm_iface_by_ifindex(u32 namespace, int ifindex);

/* For the netdevice notifier. */
struct net_device;
void ndm_registry_add(const struct net_device *dev);
void ndm_registry_rename(const struct net_device *dev);
void ndm_registry_pair(const struct net_device *dev);
void ndm_registry_retire(const struct net_device *dev);
bool ndm_registry_find(const struct net_device *dev, struct ndm_iface *copy);
void ndm_registry_set_link(const struct net_device *dev, struct ndm_link link);

/* For merged tables, under the collector's lock. */
bool ndm_iface_keep_name(u32 id);
bool ndm_iface_copy(u32 id, struct ndm_iface *copy);
u32 ndm_iface_after(u32 id);
u64 ndm_iface_retired_ns(u32 id);
bool ndm_iface_forgotten(u32 id);
bool ndm_iface_is_gone(u32 id);
const char *ndm_what_went_with(u32 namespace);
unsigned long ndm_registry_retired(void);
unsigned long ndm_registry_forgotten(void);
void ndm_registry_keep_undrained(void);

#define NDM_IFACE_COLUMNS "NETNS IFINDEX DEV DEVID GONE"
void ndm_cells_iface(struct ndm_text *text, u32 id);

#define NDM_NETNS_COLUMNS "NETNS DEVID GONE"
void ndm_cells_netns(struct ndm_text *text, u32 id);

#endif
