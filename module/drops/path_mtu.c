// SPDX-License-Identifier: GPL-2.0
/*
 * Telling path MTU discovery that works from one that fails.
 *
 * A TCP sender learns the MTU by having its first large segments refused, and
 * at once sends their data again in smaller ones. A sender that never hears of
 * it sends them again as they were. So we remember how far each connection's
 * refused segments went, and how large they were. A segment that goes back and
 * is no smaller shows that discovery has failed.
 */
#include <linux/random.h>
#include <linux/siphash.h>
#include <net/tcp.h>

#include "core/alloc.h"
#include "drops/path_mtu.h"

#define CONNECTIONS	1024
/* This is longer than TCP ever waits to retransmit. */
#define MEMORY		(TCP_RTO_MAX + 10 * HZ)
/* Every path takes this much, so a smaller segment was dropped for other reasons. */
#define MIN_SEGMENT	TCP_MSS_DEFAULT

/**
 * struct connection - the refused segments of one TCP connection
 * @hash: of its addresses and ports; a newer connection may take its place
 * @seq: the highest sequence number at which one began
 * @size: the most data that one carried
 * @last: the low bits of the jiffy of the latest
 *
 * All CPUs share these without a lock. A race can only give one segment the
 * wrong class.
 */
struct connection {
	u32 hash;
	u32 seq;
	u32 size;
	u32 last;
};

static struct connection *connections __read_mostly;
static siphash_key_t secret __read_mostly;

static u32 hash_connection(const struct ndm_pkt *pkt, const struct tcphdr *tcp)
{
	u32 ports = (u32)ntohs(tcp->source) << 16 | ntohs(tcp->dest);
	u32 from, to;

	from = pkt->ip ? ntohl(pkt->ip->saddr) : ipv6_addr_hash(&pkt->ip6->saddr);
	to = pkt->ip ? ntohl(pkt->ip->daddr) : ipv6_addr_hash(&pkt->ip6->daddr);
	return siphash_3u32(from, to, ports, &secret);
}

/**
 * ndm_is_first_try() - note a TCP segment that may have been too big
 * @pkt: the dropped packet
 * @tcp: its header
 *
 * Context: interrupts off.
 * Return: true unless it is small, or its data was refused at this size before.
 */
bool ndm_is_first_try(const struct ndm_pkt *pkt, const struct tcphdr *tcp)
{
	int size = skb_shinfo(pkt->skb)->gso_size ?: pkt->l4_len - tcp->doff * 4;
	u32 hash, seq = ntohl(tcp->seq), now = jiffies;
	struct connection *known;
	bool is_known;

	if (size <= (int)MIN_SEGMENT)
		return false;

	hash = hash_connection(pkt, tcp);
	known = &connections[hash % CONNECTIONS];
	is_known = READ_ONCE(known->hash) == hash &&
		   now - READ_ONCE(known->last) < MEMORY;
	WRITE_ONCE(known->last, now);
	if (is_known && after(seq, READ_ONCE(known->seq)))
		size = max_t(u32, size, READ_ONCE(known->size));
	else if (is_known && size >= READ_ONCE(known->size))
		return false;

	WRITE_ONCE(known->hash, hash);
	WRITE_ONCE(known->seq, seq);
	WRITE_ONCE(known->size, size);
	return true;
}

static int path_mtu_init(void)
{
	get_random_bytes(&secret, sizeof(secret));
	connections = ndm_alloc(CONNECTIONS * sizeof(*connections));
	return connections ? 0 : -ENOMEM;
}

static void path_mtu_exit(void)
{
	ndm_free(connections, CONNECTIONS * sizeof(*connections));
}

struct ndm_component ndm_path_mtu_component = {
	.init = path_mtu_init,
	.exit = path_mtu_exit,
};
