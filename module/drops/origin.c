// SPDX-License-Identifier: GPL-2.0
/*
 * Finding where a drop happened when skb->dev does not say. By the time of a
 * free, the sockets and the route may be gone. So this is the only file that
 * reads them, and it does so by a copy that survives a fault. A value that it
 * reads is only looked up in the registry, and never followed.
 */
#include <linux/mm.h>
#include <linux/uaccess.h>
#include <net/dst.h>
#include <net/sock.h>

#include "drops/origin.h"

/* Test the address first, as the copy would even read a device's registers. */
static bool guarded_copy(void *to, const void *object, size_t offset,
			 size_t size)
{
	return object && virt_addr_valid(object + offset) &&
	       IS_ALIGNED((unsigned long)object, sizeof(void *)) &&
	       !copy_from_kernel_nofault(to, object + offset, size);
}

static const struct ndm_iface *iface_behind(const void *object, size_t offset)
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

	iface = iface_behind(sk, offsetof(struct sock_common, skc_net));
	return iface && !iface->ifindex ? iface : NULL;
}

static const struct ndm_iface *route_device(const struct sk_buff *skb)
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

/* Return whether @sk, which may be NULL or stale, is in TIME_WAIT. */
bool ndm_sock_in_time_wait(const struct sock *sk)
{
	u8 state;

	return guarded_copy(&state, sk, offsetof(struct sock_common, skc_state),
			    sizeof(state)) && state == TCP_TIME_WAIT;
}
