// SPDX-License-Identifier: GPL-2.0
#include <net/ip.h>

#include "core/alloc.h"
#include "drops/match.h"
#include "drops/pkt_counters.h"
#include "drops/reasons.h"
#include "drops/shortcut.h"

struct ndm_shortcuts __percpu *ndm_shortcuts __read_mostly;
DEFINE_PER_CPU(struct ndm_shortcut, ndm_latest_shortcut);
DEFINE_PER_CPU(u32, ndm_shortcut_jiffy);

/* Return whether ndm_drop_place() and skb_iif say that @skb belongs to @iface. */
static bool decides_iface(const struct sk_buff *skb,
			  const struct ndm_iface *iface)
{
	if (skb->dev)
		return iface->address == skb->dev;
	return skb->protocol && iface->ifindex;
}

/* Return the IP header of a TCP or UDP packet that has plain ends, or NULL. */
static const struct iphdr *plain_header(const struct sk_buff *skb)
{
	const struct iphdr *ip = ip_hdr(skb);

	if (skb->protocol != htons(ETH_P_IP) ||
	    (const u8 *)ip + sizeof(struct ndm_ipv4_ends) > skb_tail_pointer(skb) ||
	    ip->version != 4 || ip->ihl != 5 || ip->frag_off & htons(IP_OFFSET))
		return NULL;
	return ip->protocol == IPPROTO_TCP || ip->protocol == IPPROTO_UDP ? ip : NULL;
}

/*
 * Return how alike drops must be to have the packet flags of @key, or -1 if that
 * has to be worked out for each. @ip is from plain_header().
 */
static int likeness_for_flags(const struct sk_buff *skb, const struct iphdr *ip,
			      const struct ndm_drop_key *key)
{
	u32 tested = ndm_reason_flags(key->reason);

	if (tested & NDM_PKT_CONNTRACK && ndm_conntrack_is_dropping())
		return -1;
	if (!NDM_HAS_REASONS)
		return ndm_address_flags(skb) ? NDM_ANY_PACKET : -1;
	if (key->pkt_flags & NDM_PKT_RARE)
		return -1;

	tested &= ~NDM_PKT_RARE;
	if (!tested)
		return NDM_ANY_PACKET;
	if (ip && ip->protocol != IPPROTO_TCP)
		tested &= ~NDM_PKT_TCP;
	return ip && !(tested & ~NDM_PKT_OF_SERVICE) ? NDM_SAME_SERVICE : -1;
}

static void note_ends(struct ndm_shortcut *shortcut, const struct iphdr *ip)
{
	const struct ndm_ipv4_ends *ends = (const void *)ip;

	shortcut->addresses = ends->addresses;
	shortcut->ttl_and_protocol = ends->ttl_and_protocol;
	shortcut->sport = ends->sport;
	shortcut->dport = ends->dport;
}

/*
 * The probe's own test leaves out skb_iif and the socket. Nor does it ask
 * ndm_is_rare(), so at a firewall it takes only the source and the service of
 * this drop, which has just been found common.
 */
static void make_latest(const struct ndm_shortcut *shortcut,
			const struct sk_buff *skb, bool has_ends)
{
	struct ndm_shortcut *latest = this_cpu_ptr(&ndm_latest_shortcut);
	bool firewall = shortcut->reason == ndm_firewall_reason;

	if ((!skb->dev && (skb->skb_iif || !skb->_skb_refdst)) ||
	    (firewall && !has_ends))
		return;
	*latest = *shortcut;
	if (firewall)
		latest->likeness = NDM_SAME_SERVICE;
}

/**
 * ndm_shortcut_make() - let more drops like this one find their row, if safe
 * @row: the row of this CPU in which the drop was counted. Its sampler has just
 *	been offered the drop.
 * @skb: the dropped packet
 * @rx_sk: the receiving socket or NULL; may be stale
 * @iface: its interface, or NULL
 * @generation: the registry's generation from before @iface was looked up
 *
 * Context: interrupts off.
 */
void ndm_shortcut_make(struct ndm_drop_count *row, const struct sk_buff *skb,
		       const struct sock *rx_sk, const struct ndm_iface *iface,
		       u32 generation)
{
	unsigned long place = ndm_drop_place(skb, rx_sk);
	const struct ndm_drop_key *key = &row->key;
	const struct iphdr *ip = plain_header(skb);
	struct ndm_shortcut *shortcut;
	int likeness;

	if (static_branch_unlikely(&ndm_match_active) || !iface ||
	    key->iface != iface->id || !decides_iface(skb, iface))
		return;
	likeness = likeness_for_flags(skb, ip, key);
	if (likeness >= 0 && !skb->dev && !skb->_skb_refdst)
		likeness = ip ? NDM_SAME_CONNECTION : -1;
	if (likeness < 0)
		return;

	shortcut = ndm_shortcut_slot(skb, key->location, key->reason, place);
	shortcut->row = row;
	shortcut->location = key->location;
	shortcut->place = place;
	shortcut->stamp = row->sampler.tick + generation;
	shortcut->reason = key->reason;
	shortcut->iif = skb->skb_iif;
	shortcut->proto = skb->protocol;
	shortcut->likeness = likeness;
	if (ip)
		note_ends(shortcut, ip);
	make_latest(shortcut, skb, ip);
	__this_cpu_write(ndm_shortcut_jiffy, row->sampler.tick);
}

/* End the shortcuts of @cpu, on which no probe may be running. */
void ndm_shortcuts_forget(int cpu)
{
	struct ndm_shortcuts *shortcuts = per_cpu_ptr(ndm_shortcuts, cpu);
	int i;

	per_cpu(ndm_latest_shortcut, cpu).location = 0;
	for (i = 0; i < ARRAY_SIZE(shortcuts->slots); i++)
		shortcuts->slots[i].location = 0;
}

static int shortcut_init(void)
{
	ndm_shortcuts = ndm_alloc_percpu(sizeof(struct ndm_shortcuts));
	return ndm_shortcuts ? 0 : -ENOMEM;
}

static void shortcut_exit(void)
{
	ndm_free_percpu(ndm_shortcuts, sizeof(struct ndm_shortcuts));
}

struct ndm_component ndm_shortcut_component = {
	.init = shortcut_init,
	.exit = shortcut_exit,
};
