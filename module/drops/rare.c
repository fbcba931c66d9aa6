// SPDX-License-Identifier: GPL-2.0
#include <linux/ip.h>
#include <net/ip.h>
#include <net/ipv6.h>

#include "core/alloc.h"
#include "drops/headers.h"
#include "drops/rare.h"

#define SLOT_BITS	6
#define SLOTS		BIT(SLOT_BITS)
/* Half of the slots stay free, so that a search is short and always ends. */
#define MAX_VALUES	(SLOTS / 2)
#define RARE_DROPS	8

/* A hash table of the drops of each value. A slot with no drops is free. */
struct tally {
	u32 value[SLOTS];
	u8 drops[SLOTS];
	u32 used;
};

/**
 * struct watch - what one CPU has seen; guarded by having interrupts off
 * @since: the jiffy at which the tallies were emptied
 * @began: the CPU has been flooded at least once
 * @sources: by source address
 * @services: by destination address, protocol and port
 */
struct watch {
	unsigned long since;
	bool began;
	struct tally sources;
	struct tally services;
};

static struct watch __percpu *watches __read_mostly;

static bool is_younger(const struct watch *watch, unsigned long age)
{
	return watch->began && jiffies - watch->since < age;
}

/* Note that this CPU's samplers pass over drops. Interrupts must be off. */
void ndm_rare_watch(void)
{
	struct watch *watch = this_cpu_ptr(watches);

	if (is_younger(watch, HZ))
		return;
	memset(watch, 0, sizeof(*watch));
	watch->since = jiffies;
	watch->began = true;
}

/* Count a drop, and return whether it is among the first of its value. */
static __always_inline bool is_among_first(struct tally *tally, u32 value)
{
	u32 slot = hash_32(value, SLOT_BITS);

	while (tally->drops[slot] && tally->value[slot] != value)
		slot = (slot + 1) % SLOTS;
	if (tally->drops[slot] == RARE_DROPS)
		return false;

	if (!tally->drops[slot]) {
		if (tally->used == MAX_VALUES)
			return false;
		tally->used++;
		tally->value[slot] = value;
	}
	tally->drops[slot]++;
	return true;
}

/*
 * Every drop of a varied flood comes here, and the full parser costs too much.
 * This reads only the linear data, and gives up on the port if it is not plain
 * to see. A mistake changes which drops are sampled, but not what they weigh.
 */
static bool read_ends(const struct sk_buff *skb, u32 *source, u32 *service)
{
	const void *network = skb_network_header(skb);
	const void *tail = skb_tail_pointer(skb);
	const struct ipv6hdr *ip6 = network;
	const struct iphdr *ip = network;
	const __be16 *ports;
	u32 l4;

	if (skb->protocol == htons(ETH_P_IP) && network + sizeof(*ip) <= tail) {
		*source = (__force u32)ip->saddr;
		*service = (__force u32)ip->daddr;
		l4 = ip->frag_off & htons(IP_OFFSET) ? 0 : ip->protocol;
		ports = network + ip->ihl * 4;
	} else if (skb->protocol == htons(ETH_P_IPV6) &&
		   network + sizeof(*ip6) <= tail) {
		*source = ipv6_addr_hash(&ip6->saddr);
		*service = ipv6_addr_hash(&ip6->daddr);
		l4 = ip6->nexthdr;
		ports = network + sizeof(*ip6);
	} else {
		return false;
	}

	if (ndm_has_ports(l4) && (const void *)(ports + 2) <= tail)
		l4 |= (__force u32)ports[1] << 8;
	*service ^= __hash_32(l4);
	return true;
}

/**
 * ndm_is_rare() - count a drop by the firewall, and say if it must be sampled
 * @skb: the dropped packet
 *
 * Context: interrupts off.
 * Return: whether this CPU is flooded, and has lately seen few like it.
 */
bool ndm_is_rare(const struct sk_buff *skb)
{
	struct watch *watch = this_cpu_ptr(watches);
	u32 source, service;
	bool rare;

	/* A flood renews the watch after a second, so the other one is slack. */
	if (!is_younger(watch, 2 * HZ) || !read_ends(skb, &source, &service))
		return false;
	rare = is_among_first(&watch->sources, source);
	return is_among_first(&watch->services, service) || rare;
}

static int rare_init(void)
{
	watches = ndm_alloc_percpu(sizeof(struct watch));
	return watches ? 0 : -ENOMEM;
}

static void rare_exit(void)
{
	ndm_free_percpu(watches, sizeof(struct watch));
}

struct ndm_component ndm_rare_component = {
	.init = rare_init,
	.exit = rare_exit,
};
