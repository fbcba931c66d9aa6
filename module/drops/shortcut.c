// SPDX-License-Identifier: GPL-2.0
#include "core/alloc.h"
#include "drops/pkt_counters.h"
#include "drops/reasons.h"
#include "drops/shortcut.h"

struct ndm_shortcuts __percpu *ndm_shortcuts __read_mostly;

/* Every shortcut leads here at first. No generation of the registry is 0. */
static struct ndm_drop_count no_row;

/* Return whether ndm_dev_or_dst() alone says that @skb belongs to @iface. */
static bool decides_iface(const struct sk_buff *skb,
			  const struct ndm_iface *iface)
{
	if (skb->dev)
		return iface->address == skb->dev;
	return !skb->skb_iif && skb->protocol && iface->ifindex;
}

/* Return whether the drop can be told from others without its headers. */
static bool needs_no_headers(const struct sk_buff *skb,
			     const struct ndm_drop_key *key)
{
	u32 tested = ndm_reason_flags(key->reason);

	if (tested & NDM_PKT_CONNTRACK && ndm_conntrack_is_dropping())
		return false;
	if (!NDM_HAS_REASONS)
		return ndm_address_flags(skb);
	return !key->pkt_flags && !(tested & ~NDM_PKT_RARE);
}

/**
 * ndm_shortcut_update() - let more drops like this one find their row, if safe
 * @row: the row of this CPU in which the drop was counted
 * @skb: the dropped packet
 * @iface: its interface, or NULL
 * @generation: the registry's generation from before @iface was looked up
 *
 * Context: interrupts off.
 */
void ndm_shortcut_update(struct ndm_drop_count *row, const struct sk_buff *skb,
			 const struct ndm_iface *iface, u32 generation)
{
	u32 slot;

	row->generation = 0;
	if (!iface || row->key.iface != iface->id ||
	    !decides_iface(skb, iface) ||
	    !needs_no_headers(skb, &row->key))
		return;

	row->dev_or_dst = ndm_dev_or_dst(skb);
	row->generation = generation;
	slot = ndm_shortcut_slot(skb, row->key.location);
	__this_cpu_write(ndm_shortcuts->rows[slot], row);
}

static int shortcut_init(void)
{
	int cpu, i;

	ndm_shortcuts = ndm_alloc_percpu(sizeof(struct ndm_shortcuts));
	if (!ndm_shortcuts)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		for (i = 0; i < 1 << NDM_SHORTCUT_BITS; i++)
			per_cpu_ptr(ndm_shortcuts, cpu)->rows[i] = &no_row;
	return 0;
}

static void shortcut_exit(void)
{
	ndm_free_percpu(ndm_shortcuts, sizeof(struct ndm_shortcuts));
}

struct ndm_component ndm_shortcut_component = {
	.init = shortcut_init,
	.exit = shortcut_exit,
};
