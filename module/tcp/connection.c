// SPDX-License-Identifier: GPL-2.0
#include <linux/cgroup.h>
#include <net/ipv6.h>

#include "tcp/connection.h"

static void set_addresses(struct ndm_connection *conn, const void *src,
			  const void *dst, size_t size)
{
	memcpy(conn->src, src, size);
	memcpy(conn->dst, dst, size);
	conn->ipv6 = size == sizeof(struct in6_addr);
}

/* An IPv6 socket that speaks IPv4 has its addresses in the IPv4 fields too. */
static void read_common(struct ndm_connection *conn, const struct sock_common *skc)
{
	conn->dport = ntohs(skc->skc_dport);
	conn->state = skc->skc_state;
#if IS_ENABLED(CONFIG_IPV6)
	if (skc->skc_family == AF_INET6 && !ipv6_addr_v4mapped(&skc->skc_v6_daddr)) {
		set_addresses(conn, &skc->skc_v6_rcv_saddr, &skc->skc_v6_daddr,
			      sizeof(struct in6_addr));
		return;
	}
#endif
	set_addresses(conn, &skc->skc_rcv_saddr, &skc->skc_daddr, sizeof(__be32));
}

/* @sk is a full socket. One that aborts has already given up its skc_num. */
void ndm_connection_of_socket(struct ndm_connection *conn, const struct sock *sk)
{
	read_common(conn, &sk->__sk_common);
	conn->sport = ntohs(inet_sk(sk)->inet_sport);
}

void ndm_connection_of_request(struct ndm_connection *conn,
			       const struct request_sock *req)
{
	read_common(conn, &req->__req_common);
	conn->sport = inet_rsk(req)->ir_num;
	conn->state = TCP_SYN_RECV;
}

/* TCP has checked the headers of @skb, and pulled them into its linear data. */
void ndm_connection_of_received(struct ndm_connection *conn,
				const struct sk_buff *skb)
{
	const struct ipv6hdr *ip6 = ipv6_hdr(skb);
	const struct iphdr *ip = ip_hdr(skb);

	if (ip->version == 6)
		set_addresses(conn, &ip6->daddr, &ip6->saddr, sizeof(ip6->saddr));
	else
		set_addresses(conn, &ip->daddr, &ip->saddr, sizeof(ip->saddr));
	conn->sport = ntohs(tcp_hdr(skb)->dest);
	conn->dport = ntohs(tcp_hdr(skb)->source);
}

/* A socket holds a reference to its cgroup for as long as it lives. */
static u64 cgroup_of(const struct sock *sk)
{
#ifdef CONFIG_SOCK_CGROUP_DATA
	struct sock_cgroup_data data = sk->sk_cgrp_data;

	return cgroup_id(sock_cgroup_ptr(&data));
#else
	return 0;
#endif
}

/* The times are in jiffies. Data that came in the jiffy of a send answers it. */
static bool is_waiting(const struct sock *sk)
{
	const struct tcp_sock *tp = tcp_sk(sk);

	return tp->data_segs_out &&
	       (!tp->data_segs_in || after(tp->lsndtime, inet_csk(sk)->icsk_ack.lrcvtime));
}

/* @sk is a full socket, which the tracepoint's caller has locked. */
void ndm_read_socket_state(struct ndm_socket_state *state, const struct sock *sk)
{
	const struct inet_connection_sock *icsk = inet_csk(sk);
	const struct tcp_sock *tp = tcp_sk(sk);

	state->cgroup = cgroup_of(sk);
	state->rtt_us = tp->srtt_us >> 3;
	state->rto_ms = jiffies_to_msecs(icsk->icsk_rto);
	state->sent = tp->data_segs_out;
	state->resent = tp->total_retrans;
	state->spurious = tp->dsack_dups;
	state->acked = min_t(u64, tp->bytes_acked, U32_MAX);
	state->sacked = min_t(u32, tp->sacked_out, U16_MAX);
	state->mss = min_t(u32, tp->mss_cache, U16_MAX);
	state->retries = icsk->icsk_retransmits;
	state->waiting = is_waiting(sk);
	state->known = true;
}
