// SPDX-License-Identifier: GPL-2.0
/*
 * The flags of TCP segments. TCP frees much that it has dealt with just as it
 * frees what it had to refuse, and gives neither a reason.
 */
#include <linux/tcp.h>

#include "compat/skb_events.h"
#include "drops/origin.h"
#include "drops/path_mtu.h"
#include "drops/pkt.h"
#include "drops/pkt_counters.h"

/* A keepalive or a window probe may carry one byte. */
#define PROBE_BYTES 1

/*
 * A SYN that is dropped with no reason either repeats one that the listener has
 * answered, or has met a time-wait socket that would not make way. On a kernel
 * with no reasons it far more often came to a closed port.
 */
static bool is_refused_syn(const struct ndm_pkt *pkt)
{
	if (!NDM_HAS_REASONS)
		return false;
	if (pkt->rx_sk)
		return ndm_sock_in_time_wait(pkt->rx_sk);
	return !ndm_kernel_counted(pkt, NDM_COUNT_REPEATED_SYN);
}

/*
 * The last step of a handshake is set aside both when the accept queue is full
 * and when the listener waits for data, with TCP_DEFER_ACCEPT.
 */
static bool is_refused_ack(const struct ndm_pkt *pkt, const struct tcphdr *tcp)
{
	bool dropped;

	/* Without the socket, a FIN is taken for that of a time-wait socket. */
	if (tcp->rst || (pkt->rx_sk ? ndm_sock_in_time_wait(pkt->rx_sk) : tcp->fin))
		return false;
	dropped = ndm_kernel_counted(pkt, NDM_COUNT_LISTEN_DROP) ||
		  ndm_accept_queue_is_full(pkt->rx_sk);
	if (pkt->l4_len == tcp->doff * 4 && !tcp->fin &&
	    ndm_kernel_counted(pkt, NDM_COUNT_DEFERRED_ACK))
		return false;
	return dropped;
}

static u32 local_flags(const struct ndm_pkt *pkt, const struct tcphdr *tcp)
{
	u32 pkt_flags = 0;

	if (tcp->syn)
		pkt_flags |= NDM_PKT_TCP_SYN;
	else if (pkt->l4_len <= tcp->doff * 4 + PROBE_BYTES)
		pkt_flags |= NDM_PKT_TCP_EMPTY;
	else if (pkt->wanted & NDM_PKT_TCP_DUPLICATE &&
		 ndm_kernel_counted(pkt, NDM_COUNT_DUPLICATE))
		pkt_flags |= NDM_PKT_TCP_DUPLICATE;

	/* TCP clears the device as it hands a segment to a full socket. */
	if (ndm_pkt_has_device(pkt))
		pkt_flags |= NDM_PKT_TCP_UNOWNED;
	if (pkt->wanted & NDM_PKT_TCP_REFUSED &&
	    (tcp->syn ? is_refused_syn(pkt) : is_refused_ack(pkt, tcp)))
		pkt_flags |= NDM_PKT_TCP_REFUSED;
	return pkt_flags;
}

u32 ndm_tcp_flags(const struct ndm_pkt *pkt)
{
	const struct tcphdr *tcp = ndm_pkt_transport(pkt, IPPROTO_TCP, sizeof(*tcp));

	if (!tcp || pkt->flags & (NDM_PKT_FRAME | NDM_PKT_SENT))
		return 0;
	if (pkt->flags & NDM_PKT_PULLED)
		return local_flags(pkt, tcp);
	if (pkt->wanted & NDM_PKT_TCP_FIRST_TRY && ndm_is_first_try(pkt, tcp))
		return NDM_PKT_TCP_FIRST_TRY;
	return 0;
}
