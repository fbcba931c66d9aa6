/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NDM_DROPS_ORIGIN_H
#define NDM_DROPS_ORIGIN_H

#include <linux/skbuff.h>

#include "core/registry.h"

const struct ndm_iface *ndm_origin(const struct sk_buff *skb,
				   const struct sock *rx_sk);
int ndm_route_error(const struct sk_buff *skb);
bool ndm_accept_queue_is_full(const struct sock *sk);
bool ndm_sock_in_time_wait(const struct sock *sk);
int ndm_route_ifindex(const struct sk_buff *skb);
bool ndm_socket_cgroup(const struct sk_buff *skb, const struct sock *rx_sk,
		       u64 *id);
bool ndm_sender_uid(const struct sk_buff *skb, u32 *uid);

#endif
