// SPDX-License-Identifier: GPL-2.0
/*
 * What the sockets and the route of a dropped packet say about it. By the time
 * of a free, any of them may be gone. So this is the only file that reads them,
 * and it does so only by a copy that survives a fault. What it has read is
 * believed only after a check, such as that the registry knows it.
 */
#include <linux/cgroup.h>
#include <linux/cred.h>
#include <linux/mm.h>
#include <net/dst.h>
#include <net/sock.h>

#include "compat/nofault.h"
#include "drops/origin.h"

#define RAM_PAGE_BITS 4

/* The last byte of some pages that each CPU has found to be RAM, or else 0. */
static DEFINE_PER_CPU(unsigned long, ram_pages[1 << RAM_PAGE_BITS]);

static __always_inline unsigned long page_end(const void *address)
{
	return (unsigned long)address | ~PAGE_MASK;
}

static __always_inline u32 page_slot(const void *address)
{
	return ((unsigned long)address >> PAGE_SHIFT) % BIT(RAM_PAGE_BITS);
}

static noinline __cold bool learn_page(const void *address)
{
	if (!virt_addr_valid(address))
		return false;
	this_cpu_write(ram_pages[page_slot(address)], page_end(address));
	return true;
}

/* virt_addr_valid() costs more than the copy, and the same objects come again. */
static __always_inline bool is_ram(const void *address)
{
	return likely(this_cpu_read(ram_pages[page_slot(address)]) == page_end(address)) ||
	       learn_page(address);
}

/* Test the address first, as the copy would even read a device's registers. */
static __always_inline bool guarded_copy(void *to, const void *object,
					 size_t offset, size_t size)
{
	return object && IS_ALIGNED((unsigned long)object, sizeof(void *)) &&
	       is_ram(object + offset) &&
	       ndm_copy_nofault(to, object + offset, size);
}

/* Copy the @member of the @type at @object to the variable @to, of its size. */
#define copy_member(to, object, type, member) \
	guarded_copy(&(to), object, offsetof(type, member), sizeof(to))

static __always_inline const struct ndm_iface *iface_behind(const void *object, size_t offset)
{
	const void *address;

	if (!guarded_copy(&address, object, offset, sizeof(address)))
		return NULL;
	return ndm_iface_at(address);
}

static const struct ndm_iface *namespace_of(const struct sock *sk)
{
	const struct ndm_iface *iface;

	if (!IS_ENABLED(CONFIG_NET_NS))
		return ndm_iface_at(&init_net);

	if (!sk)
		return NULL;
	iface = iface_behind(sk, offsetof(struct sock_common, skc_net));
	return iface && !iface->ifindex ? iface : NULL;
}

static __always_inline const struct ndm_iface *route_device(const struct sk_buff *skb)
{
	const void *dst = (const void *)(skb->_skb_refdst & SKB_DST_PTRMASK);
	const struct ndm_iface *iface;

	iface = iface_behind(dst, offsetof(struct dst_entry, dev));
	return iface && iface->ifindex ? iface : NULL;
}

/**
 * ndm_origin() - find the interface of a drop whose skb names no device
 * @skb: the dropped packet
 * @rx_sk: the receiving socket or NULL; may be stale
 *
 * Context: interrupts off.
 * Return: the device, or else the namespace, or else NULL.
 */
const struct ndm_iface *ndm_origin(const struct sk_buff *skb,
				   const struct sock *rx_sk)
{
	const struct ndm_iface *space, *route = NULL;

	space = namespace_of(rx_sk) ?: namespace_of(skb->sk);
	if (!space || !skb->skb_iif)
		route = route_device(skb);
	if (!space && !route)
		return NULL;

	/* On input, the route's device is only the loopback. */
	if (skb->skb_iif)
		return ndm_iface_by_ifindex((space ?: route)->namespace,
					    skb->skb_iif) ?: space;
	if (route && (!space || route->namespace == space->id))
		return route;
	return space;
}

/* Return the errno of a route that refuses @skb, with either sign, or 0. */
int ndm_route_error(const struct sk_buff *skb)
{
	const void *dst = (const void *)(skb->_skb_refdst & SKB_DST_PTRMASK);
	short error;

	return copy_member(error, dst, struct dst_entry, error) ? error : 0;
}

/* Return whether @sk, which may be NULL or stale, is a listener with no room. */
bool ndm_accept_queue_is_full(const struct sock *sk)
{
	u32 queued, limit;
	u8 state;

	return copy_member(state, sk, struct sock_common, skc_state) &&
	       state == TCP_LISTEN &&
	       copy_member(queued, sk, struct sock, sk_ack_backlog) &&
	       copy_member(limit, sk, struct sock, sk_max_ack_backlog) &&
	       queued > limit;
}

/* Return whether @sk, which may be NULL or stale, is in TIME_WAIT. */
bool ndm_sock_in_time_wait(const struct sock *sk)
{
	u8 state;

	return copy_member(state, sk, struct sock_common, skc_state) &&
	       state == TCP_TIME_WAIT;
}

/*
 * Return the ifindex of the route's device, 0 if @skb has no route, or -1 if it
 * has one that names no device we know. Interrupts must be off.
 */
int ndm_route_ifindex(const struct sk_buff *skb)
{
	const struct ndm_iface *route;

	if (!skb->_skb_refdst)
		return 0;
	route = route_device(skb);
	return route ? route->ifindex : -1;
}

/*
 * Without a destructor the skb holds no socket, and sk may be anything. While a
 * received packet still has its device, no socket has taken it. One that it
 * holds then is usually its sender's, at the other end of a veth.
 */
static const struct sock *held_socket(const struct sk_buff *skb)
{
	if (!skb->destructor || (skb->skb_iif && ndm_iface_at(skb->dev)))
		return NULL;
	return skb->sk;
}

/* A request or time-wait socket ends after its struct sock_common. */
static bool has_full_state(const struct sock *sk)
{
	u8 state;

	return copy_member(state, sk, struct sock_common, skc_state) &&
	       state != TCP_TIME_WAIT && state != TCP_NEW_SYN_RECV;
}

/* Return a pointer that must not be followed, or NULL. */
static const void *cgroup_of(const struct sock *sk)
{
#ifdef CONFIG_SOCK_CGROUP_DATA
	struct sock_cgroup_data data;

	if (namespace_of(sk) && has_full_state(sk) &&
	    copy_member(data, sk, struct sock, sk_cgrp_data))
		return sock_cgroup_ptr(&data);
#endif
	return NULL;
}

static const void *directory_of(const void *cgroup)
{
	const void *directory = NULL;

#ifdef CONFIG_CGROUPS
	if (!copy_member(directory, cgroup, struct cgroup, kn))
		return NULL;
#endif
	return directory;
}

/**
 * ndm_socket_cgroup() - get the cgroup v2 id of a dropped packet's socket
 * @skb: the dropped packet
 * @rx_sk: the receiving socket or NULL; may be stale
 * @id: the result
 *
 * The id counts only if the cgroup's directory points back at the cgroup, so
 * that freed memory cannot pass a kernel address off as one.
 *
 * Context: interrupts off.
 * Return: whether @id is known.
 */
bool ndm_socket_cgroup(const struct sk_buff *skb, const struct sock *rx_sk,
		       u64 *id)
{
	const struct sock *sk = rx_sk ?: held_socket(skb);
	const void *cgroup, *directory, *owner;

	if (!sk)
		return false;
	cgroup = cgroup_of(sk);
	directory = directory_of(cgroup);
	return copy_member(*id, directory, struct kernfs_node, id) &&
	       copy_member(owner, directory, struct kernfs_node, priv) &&
	       owner == cgroup;
}

/* A tunnel or a veth can take a packet to another namespace with its socket. */
static bool was_sent_here(const struct sk_buff *skb, const struct sock *sk)
{
	const struct ndm_iface *space, *device;

	space = namespace_of(sk);
	if (!space || !has_full_state(sk))
		return false;
	device = ndm_iface_at(skb->dev) ?: route_device(skb);
	return device && device->namespace == space->id;
}

/**
 * ndm_sender_uid() - get the user who opened the socket that sent a packet
 * @skb: the dropped packet
 * @uid: the result, as the initial user namespace numbers it
 *
 * This is the user that firewall rules test, which sk_uid is not always. The
 * skb holds its socket, but not the socket's file. A close clears sk_socket
 * before it frees the file, so if that is unchanged after the copies, they were
 * all of live objects.
 *
 * Context: interrupts off.
 * Return: whether @uid is known.
 */
bool ndm_sender_uid(const struct sk_buff *skb, u32 *uid)
{
	const struct sock *sk = skb->skb_iif ? NULL : held_socket(skb);
	const void *socket, *again, *file, *cred;

	if (!sk || !was_sent_here(skb, sk) ||
	    !copy_member(socket, sk, struct sock, sk_socket) ||
	    !copy_member(file, socket, struct socket, file) ||
	    !copy_member(cred, file, struct file, f_cred) ||
	    !copy_member(*uid, cred, struct cred, fsuid))
		return false;

	/* Pairs with the locking in sock_orphan() and in the frees after it. */
	smp_rmb();
	return copy_member(again, sk, struct sock, sk_socket) && again == socket;
}
