// SPDX-License-Identifier: GPL-2.0
#include <linux/ctype.h>
#include <linux/uaccess.h>

#include "bypass/reasons.h"
#include "core/alloc.h"
#include "core/symbols.h"

#define TRAP_NAME_SIZE	64
#define FIRST_TRAP	(NDM_TRAP_UNNAMED + 1)

/*
 * The functions that free the skb of an event. As in drops/classes.c, each list
 * has the callers too, since the compiler may inline a function or jump from it.
 */
#define GENERIC_XDP	"netif_receive_generic_xdp|do_xdp_generic|generic_xdp_tx|" \
			"xdp_do_generic_redirect*|dev_map_*|cpu_map_*"
#define VETH		"veth_xdp_rcv*|veth_poll"
#define TRAP_HANDLERS	"mlx5e_*|dev_kfree_skb_any*|__dev_kfree_skb_any|kfree_skb_reason"

/* Traps that enforce the device's configuration, and those for unwanted frames. */
#define POLICY_TRAPS	"ingress_flow_action_drop|egress_flow_action_drop|" \
			"ingress_vlan_filter|vlan_tag_mismatch|locked_port|" \
			"ingress_spanning_tree_filter|blackhole_route|blackhole_nexthop"
#define STRAY_TRAPS	"dmac_filter|port_list_is_empty|port_loopback_filter|" \
			"non_ip|non_routable_packet"

static_assert(NDM_BYPASS_REASONS <= U8_MAX);

static const char *const names[FIRST_TRAP] = {
	[NDM_BYPASS_MANY] = "*",
	[NDM_XDP_ABORTED] = "XDP_ABORTED",
	[NDM_XDP_INVALID_ACTION] = "XDP_INVALID_ACTION",
	[NDM_XDP_TX_FAILED] = "XDP_TX_FAILED",
	[NDM_XDP_REDIRECT_FAILED] = "XDP_REDIRECT_FAILED",
	[NDM_XDP_XMIT_FAILED] = "XDP_XMIT_FAILED",
	[NDM_XDP_CPUMAP_FULL] = "XDP_CPUMAP_FULL",
	[NDM_XDP_CPUMAP_NOMEM] = "XDP_CPUMAP_NOMEM",
	[NDM_TRAP_UNNAMED] = "*",
};

/* A name is kept for good, as rows outlive the driver that it came from. */
static char (*traps)[TRAP_NAME_SIZE];
static unsigned int nr_traps;

/* Nothing obliges a driver to keep the name after it has unregistered the trap. */
static bool copy_trap_name(char *to, const char *from)
{
	int i;

	for (i = 0; i < TRAP_NAME_SIZE; i++) {
		if (copy_from_kernel_nofault(&to[i], &from[i], 1))
			return false;
		if (!to[i])
			return i;
		if (!isalnum(to[i]) && !strchr("_-.", to[i]))
			return false;
	}
	return false;
}

u8 ndm_bypass_reason(const struct ndm_bypass_key *key)
{
	char name[TRAP_NAME_SIZE];
	unsigned int i;

	if (!ndm_is_trap(key->kind))
		return key->kind;
	if (!copy_trap_name(name, key->trap))
		return NDM_TRAP_UNNAMED;

	for (i = 0; i < nr_traps; i++)
		if (!strcmp(traps[i], name))
			return FIRST_TRAP + i;
	if (nr_traps == NDM_MAX_TRAPS)
		return NDM_TRAP_UNNAMED;
	strscpy(traps[nr_traps], name, TRAP_NAME_SIZE);
	return FIRST_TRAP + nr_traps++;
}

const char *ndm_bypass_reason_name(u8 reason)
{
	return reason < FIRST_TRAP ? names[reason] : traps[reason - FIRST_TRAP];
}

const char *ndm_bypass_source_name(u8 reason)
{
	if (reason == NDM_BYPASS_MANY)
		return "*";
	return reason < NDM_TRAP_UNNAMED ? "xdp" : "devlink";
}

/* A veth has let go of the skb by the time that it sends or redirects a frame. */
static bool is_own_free(enum ndm_bypass_kind kind, const char *function)
{
	if (ndm_is_trap(kind))
		return ndm_function_is(function, TRAP_HANDLERS);
	if (ndm_function_is(function, VETH))
		return kind == NDM_XDP_ABORTED || kind == NDM_XDP_INVALID_ACTION;
	return ndm_function_is(function, GENERIC_XDP);
}

/**
 * ndm_bypass_class() - decide what an event means
 * @key: the event
 * @reason: what ndm_bypass_reason() made of it
 * @freed_in: the function that its freed_at is in, or "-"
 *
 * Return: its class. That is noise if the drops source has the packet, and for
 * an exception trap, which hands the packet to the kernel to decide on.
 */
enum ndm_class ndm_bypass_class(const struct ndm_bypass_key *key, u8 reason,
				const char *freed_in)
{
	const char *name = ndm_bypass_reason_name(reason);

	if (key->freed_at == NDM_SURELY_FREED || key->kind == NDM_TRAP_EXCEPTION ||
	    is_own_free(key->kind, freed_in))
		return NDM_NOISE;
	if (ndm_function_is(name, POLICY_TRAPS))
		return NDM_POLICY;
	return ndm_function_is(name, STRAY_TRAPS) ? NDM_STRAY : NDM_LOSS;
}

static int reasons_init(void)
{
	nr_traps = 0;
	traps = ndm_alloc(NDM_MAX_TRAPS * sizeof(*traps));
	return traps ? 0 : -ENOMEM;
}

static void reasons_exit(void)
{
	ndm_free(traps, NDM_MAX_TRAPS * sizeof(*traps));
}

struct ndm_component ndm_bypass_reasons_component = {
	.init = reasons_init,
	.exit = reasons_exit,
};
