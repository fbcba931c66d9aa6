/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a connection from what a TCP tracepoint passes. */
#ifndef NDM_TCP_CONNECTION_H
#define NDM_TCP_CONNECTION_H

#include <net/tcp.h>

#include "tcp/event.h"

/* Three timeouts in a row take 1.4 s or more, which ordinary loss does not. */
#define NDM_BACKOFF_RETRIES	3

/**
 * struct ndm_connection - part of a hash key, so it has no padding
 * @src: the local address. An IPv4 one, mapped or not, takes the first 4 bytes.
 * @dst: the peer's
 * @sport: the local port
 * @dport: the peer's
 * @ipv6: the addresses are IPv6
 * @state: the socket's TCP_* state, or 0 if there was no socket
 */
struct ndm_connection {
	u8 src[16];
	u8 dst[16];
	u16 sport;
	u16 dport;
	u16 ipv6;
	u16 state;
};

/**
 * struct ndm_socket_state - what a full socket held at an event
 * @cgroup: the id of its cgroup v2, or 0
 * @rtt_us: its smoothed round-trip time, or 0 if none was measured
 * @rto_ms: its retransmission timeout
 * @sent: the data segments that it has sent, retransmits included
 * @resent: the segments that it has retransmitted
 * @spurious: the duplicates that its peer has reported by DSACK
 * @acked: the bytes that its peer has acknowledged, or U32_MAX for more
 * @sacked: the segments beyond a gap that its peer has, or U16_MAX for more
 * @mss: its segment size
 * @len: for a retransmit, the payload of its first segment
 * @retries: its timeouts in a row
 * @waiting: it has sent data, and received none since
 * @known: all of this was read
 */
struct ndm_socket_state {
	u64 cgroup;
	u32 rtt_us;
	u32 rto_ms;
	u32 sent;
	u32 resent;
	u32 spurious;
	u32 acked;
	u16 sacked;
	u16 mss;
	u16 len;
	u8 retries;
	u8 waiting : 1;
	u8 known : 1;
};

/*
 * Each reader wants its result zeroed. It follows only what the tracepoint's
 * caller holds, and so works in any context in which that runs.
 */
void ndm_connection_of_socket(struct ndm_connection *conn, const struct sock *sk);
void ndm_connection_of_request(struct ndm_connection *conn,
			       const struct request_sock *req);
void ndm_connection_of_received(struct ndm_connection *conn,
				const struct sk_buff *skb);
void ndm_read_socket_state(struct ndm_socket_state *state, const struct sock *sk);

static inline enum ndm_retransmit_reason ndm_retransmit_reason(const struct sock *sk)
{
	const struct inet_connection_sock *icsk = inet_csk(sk);

	if (icsk->icsk_retransmits >= NDM_BACKOFF_RETRIES)
		return NDM_RETRANSMIT_BACKOFF;
	if (icsk->icsk_retransmits)
		return NDM_RETRANSMIT_TIMEOUT;
	/* Only a probe is sent again while nothing is taken to be lost. */
	if (icsk->icsk_ca_state < TCP_CA_Recovery)
		return NDM_RETRANSMIT_LOSS_PROBE;
	/*
	 * What tcp_simple_retransmit() began cannot be undone. Nor can a timeout
	 * while the window is being reduced, so an ICMP error must have come too.
	 */
	if (icsk->icsk_ca_state == TCP_CA_Loss && !tcp_sk(sk)->undo_marker &&
	    READ_ONCE(tcp_sk(sk)->mtu_info))
		return NDM_RETRANSMIT_PATH_MTU;
	return NDM_RETRANSMIT_RECOVERY;
}

#endif
